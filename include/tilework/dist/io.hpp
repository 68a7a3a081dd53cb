// Reading and writing the formats of <tilework/io/…>, without any rank holding the whole matrix. All ranks access a
// plain .npy file at once, so they must share its file system. Other files stream through rank 0.
#pragma once

#include <tilework/dist/detail/io.hpp>
#include <tilework/dist/matrix.hpp>
#include <tilework/dist/sparse.hpp>
#include <tilework/io/read.hpp>
#include <tilework/io/write.hpp>

namespace tilework::dist {

/// Reads a file in two steps, so that its shape and type can decide on a grid.
class TILEWORK_API MatrixReader {
 public:
  MatrixReader(const mpi::Communicator& ranks, const std::filesystem::path& path, const ReadOptions& options = {});
  /// Takes over a file that rank 0 has opened. The other ranks pass std::nullopt.
  MatrixReader(const mpi::Communicator& ranks, std::optional<tilework::MatrixReader> opened);

  /// The shape, the type and the location.
  const MatrixInfo& info() const { return info_; }

  /// Reads the file into `a`, which must have the shape in `info()`. It can be called once.
  template <Scalar T>
  void read(const View<T>& a);
  /// The same for a square matrix that stays sparse. Its rows are dealt as by `row_ranges`.
  template <Scalar T>
  SparseMatrix<T> read_sparse(const mpi::Communicator& ranks);

 private:
  std::optional<tilework::MatrixReader> reader_;
  MatrixInfo info_;
  bool allows_non_finite_ = false;
};

template <Scalar T>
Matrix<T> read_matrix(const Grid& grid, const std::filesystem::path& path, const ReadOptions& options = {}) {
  MatrixReader reader(grid.everyone(), path, options);
  Matrix<T> a(grid, {reader.info().rows, reader.info().cols});
  reader.read(a);
  return a;
}

namespace detail {
template <Scalar T>
TILEWORK_API void write_matrix(const std::filesystem::path& path, const View<const T>& a, bool is_vector);
}

struct WriteOptions {
  /// Whether a single column is written to .npy with one axis.
  bool is_vector = false;
};

/// An existing file is replaced only once all ranks have finished the new one. An .npy file is written in row-major
/// order if the matrix is tall, and otherwise in column-major order.
template <class T>
void write_matrix(const std::filesystem::path& path, const View<T>& a, const WriteOptions& options = {}) {
  detail::write_matrix<std::remove_const_t<T>>(path, a, options.is_vector);
}

}  // namespace tilework::dist
