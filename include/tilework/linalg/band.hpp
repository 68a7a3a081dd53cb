// Band and tridiagonal systems, in LAPACK's storage: each diagonal is a row, and each element keeps its column.
#pragma once

#include <tilework/linalg/arguments.hpp>
#include <tilework/linalg/detail/entries.hpp>
#include <tilework/linalg/lu.hpp>

namespace tilework {

/// A matrix with `below` diagonals under the main one, and room for LU's fill: element (i, j) is in row
/// `below` + `above` + i − j of column j, so the storage has 2·`below` + `above` + 1 rows. The first `below` are not
/// read.
template <class T>
struct BandMatrix {
  MatrixView<T> storage;
  Index below = 0, above = 0;
  /// By default, as many as there are columns.
  Index rows = storage.cols();

  /// An element inside the band.
  decltype(auto) operator()(Index i, Index j) const { return storage(below + above + i - j, j); }

  template <std::same_as<const T> U>
  operator BandMatrix<U>() const {  // NOLINT(google-explicit-constructor)
    return {storage, below, above, rows};
  }
};

/// One triangle of a Hermitian band matrix. Its main diagonal is the first row of a lower one, and the last of an
/// upper.
template <class T>
struct HermitianBand {
  MatrixView<T> storage;
  Triangle triangle = Triangle::lower;

  template <std::same_as<const T> U>
  operator HermitianBand<U>() const {  // NOLINT(google-explicit-constructor)
    return {storage, triangle};
  }
};

/// LU with partial pivoting, as `lu_factor`, but an exchange leaves the earlier columns alone (LAPACK: gbtrf).
template <Scalar T>
TILEWORK_API Outcome band_lu_factor(const Context& context, const BandMatrix<T>& a,
                                    const VectorArgument<Index>& pivots);

/// Overwrites B with the solution (LAPACK: gbtrs).
template <WritableMatrix B>
void band_lu_solve(const Context& context, const BandMatrix<const ValueOf<B>>& factors,
                   const VectorArgument<const Index>& pivots, B&& b, Transpose transpose = Transpose::none) {
  detail::band_lu_solve(context, factors, pivots, as_matrix(b), transpose);
}

/// As `cholesky_factor` (LAPACK: pbtrf).
template <Scalar T>
TILEWORK_API Outcome band_cholesky_factor(const Context& context, const HermitianBand<T>& a);

/// Overwrites B with the solution (LAPACK: pbtrs).
template <WritableMatrix B>
void band_cholesky_solve(const Context& context, const HermitianBand<const ValueOf<B>>& factor, B&& b) {
  detail::band_cholesky_solve(context, factor, as_matrix(b));
}

/// Overwrites B with the solution, by elimination with partial pivoting. The diagonals have n − 1, n and n − 1
/// elements, and are overwritten with U's: `below` gets U's second superdiagonal (LAPACK: gtsv).
template <WritableMatrix B>
Outcome solve_tridiagonal(const Context& context, const VectorArgument<ValueOf<B>>& below,
                          const VectorArgument<ValueOf<B>>& diagonal, const VectorArgument<ValueOf<B>>& above, B&& b) {
  return detail::solve_tridiagonal<ValueOf<B>>(context, below, diagonal, above, as_matrix(b));
}

}  // namespace tilework
