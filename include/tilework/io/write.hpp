#pragma once

#include <filesystem>
#include <memory>
#include <optional>

#include <tilework/array/view.hpp>
#include <tilework/io/detail/entries.hpp>
#include <tilework/sparse/matrix.hpp>

namespace tilework {

/// Writes a matrix or a vector in the format that the name ends in: .mtx, .npy, .csv, .tsv, or .txt, .dat or nothing
/// for spaces; each may be followed by .gz. Every value reads back exactly. An existing file is replaced only once the
/// new one is complete. Throws FileError.
template <MatrixLike A>
void write_matrix(const std::filesystem::path& path, const A& a) {
  detail::write_matrix<ValueOf<A>>(path, as_matrix(a), ViewOf<A>::rank == 1);
}

/// Writes a sparse matrix in Matrix Market's coordinate format. The name must end in .mtx or .mtx.gz.
template <Scalar T>
TILEWORK_API void write_matrix(const std::filesystem::path& path, const SparseView<T>& a);

/// Options that affect only .npy files.
struct WriterOptions {
  /// Whether a single column is written with one axis.
  bool is_vector = false;
  bool by_columns = true;
};

/// `write_matrix` a few rows or columns at a time, for a matrix that is too large to hold.
template <Scalar T>
class TILEWORK_API MatrixWriter {
 public:
  MatrixWriter(const std::filesystem::path& path, Indices<2> extents, const WriterOptions& options = {});
  MatrixWriter(const MatrixWriter&) = delete;
  MatrixWriter& operator=(const MatrixWriter&) = delete;
  ~MatrixWriter();

  /// Whether the file's lines are the matrix's columns, or its rows.
  bool is_by_columns() const;
  /// Takes the next lines, one in each column.
  void append(const MatrixView<const T>& lines);

  /// Instead of `append`, other processes may write the elements of a plain .npy file themselves. This gives the name
  /// of the temporary file; the elements start at its present end.
  std::optional<std::filesystem::path> share();

  /// Completes the new file without replacing the old one. Several files that are all finished before any is committed
  /// change together or not at all.
  void finish();
  void commit();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

/// Throws now, rather than after long work, if write_matrix would refuse the name or could not create the file.
TILEWORK_API void require_writable(const std::filesystem::path& path);

}  // namespace tilework
