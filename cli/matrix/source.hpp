#pragma once

#include <variant>

#include <tilework/array/random.hpp>

#include "commands.hpp"
#include "progress.hpp"

namespace tilework::cli {

/// What a random matrix is made to be.
enum class Structure { general, hermitian, positive_definite };

/// Fills the block that starts at `origin` of the matrix that --random stands for, which has so many rows.
template <Scalar T>
void fill_random_block(const Context& context, const MatrixView<T>& block, Indices<2> origin, Index rows,
                       Structure structure, std::uint64_t seed) {
  fill_random(context, block, seed, origin);
  if (structure == Structure::general) return;
  auto mirrored = Vector<T>::uninitialized({block.rows()});
  for (Index j = 0; j < block.cols(); ++j) {
    const Index diagonal = origin[1] + j - origin[0], above = std::clamp<Index>(diagonal, 0, block.rows());
    fill_random(context, as_matrix(mirrored).row_range(0, above).transposed(), seed, {origin[1] + j, origin[0]});
    for (Index i = 0; i < above; ++i) block(i, j) = conjugate(mirrored(i));
    if (above == diagonal && diagonal < block.rows())
      block(diagonal, j) =
          structure == Structure::hermitian ? std::real(block(diagonal, j)) : static_cast<Real<T>>(2 * rows);
  }
}

/// A matrix that the command line names, opened but not yet in memory.
class MatrixSource {
 public:
  /// A, from its file or --random.
  explicit MatrixSource(const MatrixOptions& options);
  MatrixSource(const std::string& path, const ReadOptions& reading);

  const MatrixInfo& info() const { return info_; }

  /// A footer or a mistyped row makes a table the wrong shape. Reading it first names that line, not just the shape.
  [[noreturn]] void refuse_shape(const std::string& message);
  /// Throws unless the matrix is square; `reason` ends the message.
  void require_square(std::string_view reason = "");

  /// Refuses a table that could as well be triplets, unless only the table has the rows of the right-hand side.
  void require_unambiguous(std::optional<Index> rows_of_b = std::nullopt) const;

  /// Whether no column, and with `by_rows` no row, would overflow or lose its digits. It reads the file in double
  /// precision to find out.
  bool fits_single(bool is_complex, bool by_rows);

  template <Scalar T>
  Matrix<T> load(const Context& context, Progress& progress, Structure if_random = Structure::general);

  /// From now on the file is read as a sparse matrix, from which `load` can still make a dense one.
  void keep_sparse() { is_kept_sparse_ = true; }
  /// The view lasts as long as this.
  template <Scalar T>
  SparseView<T> load_sparse(const Context& context, Progress& progress, Structure if_random);

  /// Gives up the file, if it has one.
  std::optional<MatrixReader> take_reader() { return std::move(reader_); }

 private:
  template <Scalar T>
  const SparseMatrix<T>& held_sparse();

  std::optional<MatrixReader> reader_;
  MatrixInfo info_;
  std::uint64_t seed_ = 0;
  /// What `fits_single` has read.
  std::variant<std::monostate, Matrix<double>, Matrix<std::complex<double>>> wide_;
  bool is_kept_sparse_ = false;
  std::variant<std::monostate, SparseMatrix<float>, SparseMatrix<double>, SparseMatrix<std::complex<float>>,
               SparseMatrix<std::complex<double>>>
      sparse_;
};

/// Whether single precision can hold a row or column of this size. A zero one it can.
constexpr bool suits_single(double size) { return size == 0 || (size > 0x1p-120 && size < 0x1.fffffep127); }

/// Overwrites the upper triangle with the mirror image of the lower one, or the reverse if that is all zeros.
template <Scalar T>
void make_hermitian(Matrix<T>& a) {
  bool has_lower = false;
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = j + 1; i < a.rows() && !has_lower; ++i) has_lower = a(i, j) != T{};
  }
  const MatrixView<T> lower = has_lower ? a.view() : a.transposed();
  for (Index j = 0; j < a.cols(); ++j) {
    lower(j, j) = std::real(lower(j, j));
    for (Index i = j + 1; i < a.rows(); ++i) lower(j, i) = conjugate(lower(i, j));
  }
}

/// The same for a sparse matrix.
template <Scalar T>
SparseMatrix<T> made_hermitian(const SparseView<T>& a) {
  bool has_lower = false;
  a.for_each_entry([&](Index i, Index j, T value) { has_lower |= i > j && value != T{}; });
  return hermitian_from_lower(has_lower ? a : a.adjoint());
}

}  // namespace tilework::cli
