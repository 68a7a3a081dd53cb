// The library's entries that functions.hpp, equations.hpp and the easy calls of condensed.hpp use, once they have
// deduced the scalar type.
#pragma once

#include <optional>

#include <tilework/blas/triangular.hpp>
#include <tilework/linalg/arguments.hpp>
#include <tilework/linalg/outcome.hpp>

namespace tilework {

struct HermitianEigenOptions;
struct RankOptions;
template <Scalar T>
struct HermitianEigen;
template <Scalar T>
struct RiccatiOptions;

namespace detail {

/// A new matrix, which `fill` gives its values or else fails.
template <Scalar T, class Fill>
Matrix<T> computed(const Context& context, Indices<2> extents, const Fill& fill) {
  auto x = Matrix<T>::uninitialized(extents, context.device());
  fill(x.view()).require_ok();
  return x;
}

enum class Function { root, logarithm };
enum class Time { continuous, discrete };

/// X is filled even if it is `out_of_range`.
template <Scalar T>
TILEWORK_API Outcome expm(const Context& context, const MatrixView<const T>& a, const MatrixView<T>& x);
/// For a real A, `imaginary` may be room for X's imaginary part, which is written only if X has one. X is filled even
/// if A is `nearly_singular`.
template <Scalar T>
TILEWORK_API Outcome principal_function(const Context& context, Function function, const MatrixView<const T>& a,
                                        const MatrixView<T>& x, const MatrixView<T>& imaginary);
/// Counts the rank.
template <Scalar T>
TILEWORK_API CountedOutcome pinvh(const Context& context, const MatrixView<const T>& a, const RankOptions& options,
                                  const MatrixView<T>& x);
template <Scalar T>
TILEWORK_API Matrix<T> null_space(const Context& context, const MatrixView<const T>& a, const RankOptions& options);
template <Scalar T>
TILEWORK_API Outcome polar(const Context& context, const MatrixView<const T>& a, Side side, const MatrixView<T>& u,
                           const MatrixView<T>& p);

template <Scalar T>
TILEWORK_API Outcome solve_sylvester(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                                     const MatrixView<const T>& q, const MatrixView<T>& x);
template <Scalar T>
TILEWORK_API Outcome solve_lyapunov(const Context& context, Time time, const MatrixView<const T>& a,
                                    const MatrixView<const T>& q, const MatrixView<T>& x);
template <Scalar T>
TILEWORK_API Outcome solve_riccati(const Context& context, Time time, const MatrixView<const T>& a,
                                   const MatrixView<const T>& b, const MatrixView<const T>& q,
                                   const MatrixView<const T>& r, const RiccatiOptions<T>& options,
                                   const MatrixView<T>& x);

template <RealScalar R>
TILEWORK_API HermitianEigen<R> eigh_tridiagonal(const Context& context, const VectorView<const R>& diagonal,
                                                const VectorView<const R>& off_diagonal,
                                                const HermitianEigenOptions& options);
/// Overwrites A with H, and fills Q if it has columns.
template <Scalar T>
TILEWORK_API Outcome hessenberg(const Context& context, const MatrixView<T>& a, const MatrixView<T>& q);

}  // namespace detail
}  // namespace tilework
