#pragma once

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
  /// Unless it is square; `reason` ends the message.
  void require_square(std::string_view reason = "");

  template <Scalar T>
  Matrix<T> load(const Context& context, Progress& progress, Structure if_random = Structure::general);

  /// Gives up the file, if it has one.
  std::optional<MatrixReader> take_reader() { return std::move(reader_); }

 private:
  std::optional<MatrixReader> reader_;
  MatrixInfo info_;
  std::uint64_t seed_ = 0;
};

}  // namespace tilework::cli
