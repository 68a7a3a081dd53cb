// Each allocation of an operation fails in turn. This is a program of its own, since it replaces the allocator.
#include <thread>

#include <tilework/tilework.hpp>

#include "support/folder.hpp"
#include "support/oracle.hpp"

namespace {

/// Counts down, and the allocation that meets 0 fails.
std::atomic<long> allocations_left = -1;
std::atomic<long> live_objects = 0;

void* allocate(std::size_t bytes, std::size_t alignment) {
  if (allocations_left.fetch_sub(1) == 0) return nullptr;
  return std::aligned_alloc(alignment, (bytes / alignment + 1) * alignment);
}

}  // namespace

// Arrays and scratch memory of under 1 MiB come from here.
extern "C" TILEWORK_API int posix_memalign(
    void** memory, std::size_t alignment,
    std::size_t bytes) noexcept {  // NOLINT(readability-inconsistent-declaration-parameter-name)
  *memory = allocate(bytes, alignment);
  return *memory != nullptr ? 0 : ENOMEM;
}

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  void* const memory = allocate(bytes, alignof(std::max_align_t));
  if (memory == nullptr) throw std::bad_alloc();
  ++live_objects;
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept {
  live_objects -= memory != nullptr ? 1 : 0;
  std::free(memory);
}
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

extern "C" void dgesv_(const int*, const int*, double*, const int*, int*, double*, const int*,
                       int*);  // NOLINT(readability-identifier-naming)

namespace tilework::test {
namespace {

/// `work(context)` gives a matrix. With any one allocation failing it throws or gives the same bits, and leaks nothing.
template <class Work>
void expect_survives_each_failure(const Work& work) {
  for (const int threads : {1, 3}) {
    const Context context({.threads = threads});
    const Matrix<double> expected = work(context);
    long refusals = 0;
    for (long place = 0, has_failed = 1; has_failed != 0; ++place) {
      const long live_before = live_objects;
      std::jthread([&] {  // A new thread has kept no scratch memory.
        Matrix<double> found;
        allocations_left = place;
        bool is_refused = true;
        try {
          found = work(context);
          is_refused = false;
        } catch (const OutOfMemory&) {
        } catch (const std::bad_alloc&) {
        }
        has_failed = allocations_left.exchange(-1) < 0 ? 1 : 0;
        refusals += is_refused ? 1 : 0;
        EXPECT_TRUE(is_refused ? has_failed != 0 : same_bits(found, expected)) << "allocation " << place;
      })
          .join();
      if (threads == 1) {  // The pool's threads keep what they first allocate.
        ASSERT_EQ(live_objects, live_before) << "allocation " << place;
      }
    }
    EXPECT_GT(refusals, 0);
  }
}

class Allocations : public testing::Test {
 protected:
  static constexpr Index n = 100;
  const Matrix<double> a = random_matrix<double>(n, n), b = random_matrix<double>(n, 3, 1);
  const Matrix<double> definite = matmul(a, a.transposed());
};

TEST_F(Allocations, MayFailInProducts) {
  expect_survives_each_failure([&](const Context& c) { return matmul(c, a.transposed(), a); });
  expect_survives_each_failure([&](const Context& c) { return matmul(c, a, a, {.activation = Activation::gelu}); });
}

TEST_F(Allocations, MayFailInSolvers) {
  expect_survives_each_failure([&](const Context& c) { return lu(c, a).inverse(); });
  expect_survives_each_failure([&](const Context& c) { return cholesky(c, definite).solve(b); });
  expect_survives_each_failure([&](const Context& c) { return ldl(c, a).solve(b); });
  expect_survives_each_failure([&](const Context& c) { return qr(c, a, {.pivoting = true}).q(); });
  expect_survives_each_failure([&](const Context& c) { return least_squares(c, a.block(0, 0, n, 40), b).x; });
  expect_survives_each_failure([&](const Context& c) {
    Matrix<double> x(n, 3);
    solve_mixed(c, a, b, x).require_ok();
    return x;
  });
}

TEST_F(Allocations, MayFailInDecompositions) {
  expect_survives_each_failure([&](const Context& c) { return eigh(c, a, definite).vectors; });
  expect_survives_each_failure([&](const Context& c) { return svd(c, a).u; });
  expect_survives_each_failure([&](const Context& c) { return schur(c, a).z; });
}

TEST_F(Allocations, MayFailInBatches) {
  expect_survives_each_failure([&](const Context& c) {
    Matrix<double> x(n, n);
    const auto members = [](auto* data) {
      return View<std::remove_pointer_t<decltype(data)>, 3>(data, {10, 10, n}, {1, 10, n});
    };
    static_cast<void>(batched::inverse<double>(c, members(a.data()), members(x.data())));
    return x;
  });
}

TEST_F(Allocations, MayFailInPrimitives) {
  expect_survives_each_failure([&](const Context& c) {
    Matrix<double> x = random_matrix<double>(30000, 3);
    sort_pairs(c, x.col(0), x.col(1));
    merge_sort(c, x.col(1), std::greater());
    inclusive_scan(c, x.col(1), x.col(2));
    return x;
  });
}

TEST_F(Allocations, MayFailInDatatypes) {
  const Datatype f64 = Datatype::of<double>();
  expect_survives_each_failure([&](const Context& c) {
    const Datatype some = Datatype::indexed_block(2, {0, 7, 3, 20}, Datatype::vector(3, 1, 5, f64));
    Matrix<double> x(24, 1);
    pack(c, {a.data(), 1, Datatype::unflatten(some.flatten())}, std::as_writable_bytes(x.elements()));
    return x;
  });
}

TEST_F(Allocations, MayFailInFilesAndLeaveNoOtherBehind) {
  for (const char* name : {"b.mtx", "b.npy", "b.csv.gz"}) {
    const Folder folder;
    const std::filesystem::path path = folder.path() / name;
    expect_survives_each_failure([&](const Context& /*unused*/) {
      write_matrix(path, b);
      return read_matrix<double>(path);
    });
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(folder.path()), {}), 1);
  }
}

TEST_F(Allocations, MayFailBehindTheFortranInterface) {
  testing::internal::CaptureStderr();
  expect_survives_each_failure([&](const Context& context) {
    set_num_threads(context.threads());
    Matrix<double> factors = to_array(a), x = to_array(b);
    const int size = n, sides = 3;
    int pivots[n], info = 0;
    [&]() noexcept { dgesv_(&size, &sides, factors.data(), &size, pivots, x.data(), &size, &info); }();
    if (info == -1010) throw std::bad_alloc();
    return x;
  });
  set_num_threads(0);
  EXPECT_THAT(testing::internal::GetCapturedStderr(), testing::HasSubstr("dgesv_: out of memory"));
}

}  // namespace
}  // namespace tilework::test
