#include <csignal>

#include <sys/resource.h>

#include <tilework/io/write.hpp>

#include "io/files.hpp"

namespace tilework::test {
namespace {

namespace fs = std::filesystem;

template <class T>
class Write : public testing::Test {};
TYPED_TEST_SUITE(Write, Scalars);

/// Any bits but a NaN's, and often a value at the edge of what text can say.
template <Scalar T>
Matrix<T> awkward_values(Index rows, Index cols, Dice& dice) {
  using R = Real<T>;
  using Limits = std::numeric_limits<R>;
  Matrix<T> a(rows, cols);
  for (R& x : std::span(reinterpret_cast<R*>(a.data()), a.size() * sizeof(T) / sizeof(R))) {
    for (std::byte& byte : std::as_writable_bytes(std::span(&x, 1)))
      byte = static_cast<std::byte>(dice.between(0, 255));
    if (std::isnan(x) || dice.one_in(2)) {
      x = dice.pick<R>({0, -0.0, 1, 2, -7, 1e22F, Limits::max(), -Limits::denorm_min(), Limits::infinity()});
    }
  }
  return a;
}

TYPED_TEST(Write, ReadsBackBitForBitInEveryFormat) {
  using T = TypeParam;
  const Folder folder;
  Dice dice(1);
  for (const char* name : {"x.mtx", "x.npy", "x.csv", "x.tsv", "x.txt", "x", "X.MTX.GZ", "x.npy.gz", "x.csv.gz"}) {
    for (int trial = 0; trial < 25; ++trial) {
      const Index rows = trial == 0 ? 300 : dice.between(1, 4);
      const Scattered<T> stored(awkward_values<T>(rows, trial == 0 ? 150 : dice.between(1, 4), dice), dice);
      const auto a = stored.view().conjugated(dice.one_in(2));
      write_matrix(folder.path() / name, a);
      ASSERT_TRUE(same_bits(read_matrix<T>(folder.path() / name, {.allow_non_finite = true}), a)) << name;
    }
  }
}

TEST(WriteMatrix, KeepsAnEmptyShapeOrSaysThatItCannot) {
  const Folder folder;
  for (const char* name : {"x.mtx", "x.npy"}) {
    write_matrix(folder.path() / name, Matrix<float>(0, 3));
    EXPECT_TRUE(equal(read_matrix<float>(folder.path() / name), Matrix<float>(0, 3)));
  }
  EXPECT_THAT([&] { write_matrix(folder.path() / "x.csv", Matrix<float>(0, 3)); }, refuses("cannot hold a 0×3"));
}

TEST(WriteMatrix, LeavesTheOldFileWhenTheNewOneDoesNotFit) {
  const Folder folder;
  const fs::path path = folder.write("x.txt", "42\n");
  std::signal(SIGXFSZ, SIG_IGN);
  rlimit limit{};
  getrlimit(RLIMIT_FSIZE, &limit);
  const rlimit small{100, limit.rlim_max};
  for (const Index n : {10, 1000}) {
    std::string message;
    setrlimit(RLIMIT_FSIZE, &small);
    try {
      write_matrix(path, Matrix<double>(n, n));
    } catch (const FileError& error) {
      message = error.what();
    }
    setrlimit(RLIMIT_FSIZE, &limit);
    EXPECT_THAT(message, testing::HasSubstr("x.txt: cannot be written: File too large"));
    EXPECT_EQ(read_matrix<double>(path)(0, 0), 42);
    EXPECT_EQ(std::distance(fs::directory_iterator(folder.path()), {}), 1);
  }
}

TEST(WriteMatrix, FollowsALinkAndKeepsPermissions) {
  const Folder folder;
  const fs::path target = folder.write("target.txt", "42\n");
  permissions(target, fs::perms::owner_read | fs::perms::owner_write);
  create_symlink(target, folder.path() / "link.txt");
  write_matrix(folder.path() / "link.txt", Vector<double>::from_values({7}));
  EXPECT_EQ(read_matrix<double>(target)(0, 0), 7);
  EXPECT_EQ(status(target).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  remove(target);
  write_matrix(folder.path() / "link.txt", Vector<double>::from_values({8}));
  EXPECT_EQ(read_matrix<double>(target)(0, 0), 8);
}

TEST(RequireWritable, RefusesEarlyAndLeavesNothing) {
  const Folder folder;
  require_writable(folder.path() / "x.npy");
  EXPECT_TRUE(is_empty(folder.path()));
  EXPECT_THAT([&] { require_writable(folder.path() / "no/x.npy"); }, refuses("No such file or directory"));
  EXPECT_THAT([&] { require_writable(folder.path()); }, refuses("Is a directory"));
  EXPECT_THAT([&] { require_writable(folder.path() / "x.xlsx"); }, refuses("must end in .mtx"));
}

TEST(Gzip, IsRefusedWhenTruncatedAnywhere) {
  const Folder folder;
  for (const char* name : {"x.mtx.gz", "x.npy.gz", "x.csv.gz"}) {
    const fs::path path = folder.path() / name;
    write_matrix(path, identity<double>(5));
    for (auto size = file_size(path); size-- > 2;) {
      resize_file(path, size);
      EXPECT_THAT([&] { read_matrix<double>(path); }, refuses("gzip data is truncated")) << name << size;
    }
  }
}

}  // namespace
}  // namespace tilework::test
