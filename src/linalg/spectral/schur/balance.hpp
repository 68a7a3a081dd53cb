#pragma once

#include <vector>

#include "linalg/common/work.hpp"

namespace tilework::linalg {

/// An exact similarity that makes eigenvalues cheaper and more accurate to find (Parlett and Reinsch, 1969; LAPACK:
/// gebal). The matrix has contiguous columns.
template <Scalar T>
class Balance {
 public:
  /// Permutes A so that it is triangular outside `block`.
  explicit Balance(const MatrixView<T>& a, bool permutes = true);

  /// Scales the block's rows and columns by powers of two, until each row is about as long as its column.
  /// Tells whether that changed anything. The default limit leaves `undo` room for vectors that are not normalised.
  bool even_out(const Context& context, int most_exponent = std::numeric_limits<Real<T>>::max_exponent / 2);

  Range block() const { return block_; }
  const std::vector<int>& exponents() const { return exponents_; }

  /// Turns right or left vectors of the balanced matrix into the original's.
  void undo(const MatrixView<T>& vectors, bool are_left) const;
  /// Writes what `stages::Balancing` describes.
  void record(Real<T>* list) const;

 private:
  MatrixView<T> a_;
  Range block_;
  /// The row of the original that each is, the row that it came from as it left the block, and the power of two by
  /// which it has been divided.
  std::vector<Index> origins_, partners_;
  std::vector<int> exponents_;
};

}  // namespace tilework::linalg
