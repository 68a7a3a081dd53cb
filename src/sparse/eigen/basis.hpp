// A Krylov decomposition Op·V = V·H + U·B, in which [X V U] is orthonormal, X holds vectors that have converged, and U
// the few that Op has yet to multiply.
#pragma once

#include <tilework/sparse/eigen.hpp>

#include "sparse/iteration/space.hpp"

namespace tilework::sparse {

/// The operator whose eigenvalues θ the iteration finds, and the inner product in which it works.
template <Scalar T>
struct Transformation {
  Index size;
  /// Y = Op·X. It is also given M·X, or X again if there is no inner product.
  std::function<void(const MatrixView<const T>& x, const MatrixView<const T>& mx, const MatrixView<T>& y)> apply;
  /// Whether Op is self-adjoint in that inner product.
  bool is_hermitian;
  /// Whether it is (A − σ·M)⁻¹·M.
  bool is_inverse;
  /// It may be semidefinite.
  LinearOperator<T> m = {};
  /// M's diagonal, if it is known. It tells a vector that M annihilates from one that is short.
  std::vector<T> m_diagonal = {};
  /// The vectors that Op multiplies together.
  Index block_size = 1;
  /// After shift and invert, how far rounding the matrices may move an eigenvalue λ.
  double resolution = 0;
};

/// Overwrites the first columns of V with V·Z, where Z has a row for each column that it combines.
template <Scalar T>
void transform_columns(const Context& host, const MatrixView<T>& v, const MatrixView<const T>& z) {
  constexpr Index rows_per_pass = 4096;
  for_each_block({0, v.rows()}, rows_per_pass, [&](Range rows) {
    const Work<T> product(host, rows.count, z.cols());
    blas::multiply<T>(host, {1, v.block(rows.first, 0, rows.count, z.rows()), z, 0, product});
    unchecked::copy(host, product.view(), v.block(rows.first, 0, rows.count, z.cols()));
  });
}

template <Scalar T>
class KrylovBasis {
 public:
  /// V may grow to `capacity` columns. U starts with the columns of `start`, and then random ones.
  KrylovBasis(const Context& host, const Transformation<T>& op, const MatrixView<const T>& locked, Index capacity,
              const MatrixView<const T>& start, std::uint64_t seed);

  Index size() const { return size_; }
  /// Whether X and V span the whole space.
  bool is_exhausted() const { return pending_ == 0; }
  bool is_full() const { return is_exhausted() || size_ + pending_ > capacity_; }
  MatrixView<const T> vectors() const { return v_.col_range(locked_, size_); }
  MatrixView<const T> projection() const { return h_.block(locked_, 0, size_, size_); }
  MatrixView<const T> coupling() const { return h_.block(locked_ + size_, 0, pending_, size_); }

  /// Moves U into V. Returns the number of products. Throws NumericalError on NaN, or if M is indefinite.
  Index extend();
  /// V becomes V·Z, for orthonormal columns with H·Z = Z·S.
  void restart(const MatrixView<const T>& z, const MatrixView<const T>& s);

 private:
  Index end() const { return locked_ + size_ + pending_; }
  /// Takes from Y its parts along the columns from `first` to before `last`, and adds them to `coefficients`. Returns
  /// the length of what each column has lost.
  std::vector<double> project(Index first, Index last, const MatrixView<T>& y, const MatrixView<T>& coefficients) const;
  /// Makes the next column of U from `y`, which has just lost a part of length `removed`, unless it is dependent.
  bool append(const MatrixView<T>& y, double removed, const MatrixView<T>& coefficients);
  bool append_new(const MatrixView<const T>& x);
  void append_random();
  /// The length of the column at `end()`, whose product with M it stores. It is 0 if rounding could explain it.
  double measure() const;

  const Space<T> space_;
  const Transformation<T>& op_;
  const Index locked_, capacity_;
  Index size_ = 0, pending_ = 0;
  std::uint64_t seed_;
  const Work<T> v_, own_mv_, h_, block_;
  const MatrixView<T> mv_;
};

}  // namespace tilework::sparse
