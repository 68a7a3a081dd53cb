#include <fcntl.h>
#include <unistd.h>

#include <tilework/dist/io.hpp>
#include <tilework/io/write.hpp>

#include "dist/io/slabs.hpp"

namespace tilework::dist {
namespace {

/// A rank's handle on the temporary file that rank 0 has created. Errors give the file's final name.
class SharedFile {
 public:
  SharedFile(const std::string& temporary, const std::filesystem::path& name)
      : name_(name), descriptor_(open(temporary.c_str(), O_WRONLY | O_CLOEXEC)) {
    require(descriptor_ >= 0);
    start_ = lseek(descriptor_, 0, SEEK_END);
  }
  SharedFile(const SharedFile&) = delete;
  SharedFile& operator=(const SharedFile&) = delete;
  ~SharedFile() { close(descriptor_); }

  void write(Index offset, std::span<const std::byte> bytes) const {
    for (std::size_t done = 0; done < bytes.size();) {
      const ssize_t count = pwrite(descriptor_, &bytes[done], bytes.size() - done, start_ + offset + done);
      require(count > 0);
      done += count;
    }
  }

  void finish() const { require(fsync(descriptor_) == 0); }

 private:
  void require(bool succeeded) const {
    if (!succeeded)
      throw FileError(fmt::format("{}: cannot be written: {}", name_.native(), std::generic_category().message(errno)));
  }

  const std::filesystem::path& name_;
  int descriptor_;
  Index start_ = 0;
};

}  // namespace

template <Scalar T>
void detail::write_matrix(const std::filesystem::path& path, const View<const T>& a, bool is_vector) {
  if (is_vector && a.cols() != 1)
    throw Error(fmt::format("dist::write_matrix: a is {}×{}, but a vector has one column", a.rows(), a.cols()));
  as_team(a.grid().everyone(), [&](Team& team) {
    std::optional<MatrixWriter<T>> writer;
    std::string shared;
    std::array is_by_columns{false};
    team.run_locally([&] {
      if (team.ranks().rank() != 0) return;
      writer.emplace(path, a.extents(), WriterOptions{is_vector, a.rows() <= a.cols()});  // Short lines share evenly.
      is_by_columns[0] = writer->is_by_columns();
      shared = writer->share().value_or("");
    });
    team.agree();
    team.ranks().broadcast(is_by_columns, 0);
    broadcast_text(team.ranks(), shared, 0);
    std::optional<SharedFile> file;
    if (!shared.empty()) team.run_locally([&] { file.emplace(shared, path); });

    const View<const T> lines = is_by_columns[0] ? a : a.transposed();
    Slabs<T> slabs(team, lines.extents(), shared.empty() ? 1 : team.ranks().size());
    slabs.for_each_round([&](const typename Slabs<T>::Round& round) {
      const View<const T> part = lines.col_range(round.lines.first, round.lines.count);
      slabs.mover.move(Placement::of(part), part.local(), round.placement, round.slab);
      team.run_locally([&] {
        if (round.slab.empty()) return;
        if (a.local().is_conjugated()) conjugate_in_place(default_context(), round.slab);
        if (file) {
          file->write(round.first * size_of<T>, bytes_of(flat(round.slab)));
        } else {
          writer->append(round.slab);
        }
      });
    });
    if (file) team.run_locally([&] { file->finish(); });
    team.agree();
    if (writer) team.run_locally([&] { writer->commit(); });
  });
}

TILEWORK_INSTANTIATE(detail::write_matrix)

}  // namespace tilework::dist
