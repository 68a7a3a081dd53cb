// Distributed LU, Cholesky and QR, in place and in the same storage formats as on one machine. Every rank gets all the
// pivots and Householder scales, on the host, and the same outcome. Only the options `progress` and `panel_width` are
// used.
#pragma once

#include <tilework/dist/detail/entries.hpp>
#include <tilework/dist/matrix.hpp>
#include <tilework/linalg/qr.hpp>
#include <tilework/linalg/solve.hpp>

namespace tilework::dist {

/// LU with partial pivoting on a grid of one row, and otherwise with tournament pivoting in each panel. It stops at the
/// first panel that has a zero pivot (ScaLAPACK: getrf).
template <Scalar T>
TILEWORK_API Outcome lu_factor(const View<T>& a, const VectorArgument<Index>& pivots,
                               const FactorOptions& options = {});
template <Scalar T>
TILEWORK_API void lu_solve(const Input<T>& factors, const VectorArgument<const Index>& pivots, const View<T>& b,
                           Transpose transpose = Transpose::none);

template <Scalar T>
TILEWORK_API Outcome cholesky_factor(const Triangular<T>& a, const FactorOptions& options = {});
template <Scalar T>
TILEWORK_API void cholesky_solve(const TriangularInput<T>& factor, const View<T>& b);

template <Scalar T>
TILEWORK_API void qr_factor(const View<T>& a, const VectorArgument<T>& scales, const FactorOptions& options = {});
/// C = Q·C, Qᵀ·C or Qᴴ·C.
template <Scalar T>
TILEWORK_API void apply_q(const Input<T>& factors, const VectorArgument<const T>& scales, const View<T>& c,
                          Transpose transpose = Transpose::none);

/// Least squares for a matrix of full rank, which is overwritten with the QR factors of A, or of Aᵀ if it is wide. `b`
/// has max(m, n) rows: B in the first m, and then X in the first n. Only a zero on R's diagonal is reported.
template <Scalar T>
TILEWORK_API Outcome solve_full_rank(const View<T>& a, const View<T>& b, const FactorOptions& options = {});

/// Solves A·X = B, choosing the method as `tilework::solve` does, but without LDL and band solvers. A least-squares
/// problem that needs the SVD or pivoting is solved on rank 0, or is `nearly_singular` if rank 0 lacks the memory. The
/// factors lie on the device of `worker`, by default A's.
template <Scalar T>
TILEWORK_API SolveReport solve_system(const Input<T>& a, const Input<T>& b, const View<T>& x,
                                      const SolveOptions& options = {},
                                      const std::optional<Context>& worker = std::nullopt);

// Estimates of ‖A‖₁·‖A⁻¹‖₁ from below, given the norm of A before it was factored.

template <class T>
double lu_condition(const View<T>& factors, const VectorArgument<const Index>& pivots, double norm) {
  return detail::lu_condition<std::remove_const_t<T>>(factors, pivots, norm);
}
template <class T>
double cholesky_condition(const Triangular<T>& factor, double norm) {
  return detail::cholesky_condition<std::remove_const_t<T>>(factor, norm);
}
template <class T>
double triangular_condition(const Triangular<T>& a) {
  return detail::triangular_condition<std::remove_const_t<T>>(a);
}

}  // namespace tilework::dist
