// The two stages of the eigensolvers and of the SVD: a unitary reduction to a condensed form, and an iteration on that.
// Each reports `not_finite`, and then changes nothing, if the matrix or the form holds a NaN or an infinity.
#pragma once

#include <tilework/linalg/detail/function_entries.hpp>
#include <tilework/linalg/eigen.hpp>
#include <tilework/linalg/hermitian_eigen.hpp>
#include <tilework/linalg/qr.hpp>

namespace tilework {

/// A = Q·T·Qᴴ for the Hermitian matrix with A's lower triangle and real diagonal, where T is real and tridiagonal.
/// `diagonal` has n elements, and the other two n − 1. Q leaves the first row alone, and on the others is
/// `reflectors(a.rows_from(1), scales)` (LAPACK: sytrd, hetrd).
template <WritableMatrix A>
Outcome tridiagonalize(const Context& context, A&& a, const VectorArgument<Real<ValueOf<A>>>& diagonal,
                       const VectorArgument<Real<ValueOf<A>>>& off_diagonal, const VectorArgument<ValueOf<A>>& scales) {
  return detail::tridiagonalize<ValueOf<A>>(context, as_matrix(a), diagonal, off_diagonal, scales);
}

/// A = Q·B·Pᴴ for an m×n matrix with m ≥ n, where B is real and upper bidiagonal. Q is `reflectors(a, left_scales)`,
/// with n scales. P leaves the first row alone, and on the others is `reflectors(a.transposed().rows_from(1),
/// right_scales)`, with n − 1 (LAPACK: gebrd, which stores the conjugates of P's vectors).
template <WritableMatrix A>
Outcome bidiagonalize(const Context& context, A&& a, const VectorArgument<Real<ValueOf<A>>>& diagonal,
                      const VectorArgument<Real<ValueOf<A>>>& off_diagonal,
                      const VectorArgument<ValueOf<A>>& left_scales, const VectorArgument<ValueOf<A>>& right_scales) {
  return detail::bidiagonalize<ValueOf<A>>(context, as_matrix(a), diagonal, off_diagonal, left_scales, right_scales);
}

/// A = Q·H·Qᴴ. H takes the place of A on and above the subdiagonal, and Q is as in `tridiagonalize` (LAPACK: gehrd).
template <WritableMatrix A>
Outcome reduce_to_hessenberg(const Context& context, A&& a, const VectorArgument<ValueOf<A>>& scales) {
  return detail::reduce_to_hessenberg<ValueOf<A>>(context, as_matrix(a), scales);
}

/// T = Z·Λ·Zᵀ. The eigenvalues take the place of the diagonal, in ascending order. `z` is n×n, or empty
/// (LAPACK: stedc, sterf).
template <WritableArray D>
  requires RealScalar<ValueOf<D>>
Outcome tridiagonal_eigen(const Context& context, D&& diagonal, const VectorArgument<const ValueOf<D>>& off_diagonal,
                          const MatrixArgument<ValueOf<D>>& z = {}) {
  return detail::tridiagonal_eigen<ValueOf<D>>(context, diagonal.view(), off_diagonal, z);
}

/// B = U·Σ·Vᵀ for an upper bidiagonal B. The singular values take the place of the diagonal, largest first. `u` and
/// `vh` are both n×n, or both empty (LAPACK: bdsdc).
template <WritableArray D>
  requires RealScalar<ValueOf<D>>
Outcome bidiagonal_svd(const Context& context, D&& diagonal, const VectorArgument<const ValueOf<D>>& off_diagonal,
                       const MatrixArgument<ValueOf<D>>& u = {}, const MatrixArgument<ValueOf<D>>& vh = {}) {
  return detail::bidiagonal_svd<ValueOf<D>>(context, diagonal.view(), off_diagonal, u, vh);
}

/// Overwrites H with its Schur form T, as `schur_factor` gives it, where H = U·T·Uᴴ. What lies below H's subdiagonal is
/// not read. If `z` has columns it is n×n, and is multiplied by U (LAPACK: hseqr).
template <WritableMatrix A>
Outcome hessenberg_schur(const Context& context, A&& h, const VectorArgument<Complex<ValueOf<A>>>& values,
                         const MatrixArgument<ValueOf<A>>& z = {}) {
  return detail::hessenberg_schur<ValueOf<A>>(context, as_matrix(h), values, z);
}

// The easy way. These throw NumericalError if the matrix is not finite.

/// The eigenvalues and vectors of a tridiagonal matrix. If a subset has few, each costs O(n) (LAPACK: stevd, stevx).
template <ArrayLike D>
  requires RealScalar<ValueOf<D>>
HermitianEigen<ValueOf<D>> eigh_tridiagonal(const Context& context, const D& diagonal,
                                            const VectorArgument<const ValueOf<D>>& off_diagonal,
                                            const HermitianEigenOptions& options = {}) {
  return detail::eigh_tridiagonal<ValueOf<D>>(context, diagonal.view(), off_diagonal, options);
}
template <ArrayLike D>
  requires RealScalar<ValueOf<D>>
HermitianEigen<ValueOf<D>> eigh_tridiagonal(const D& diagonal, const VectorArgument<const ValueOf<D>>& off_diagonal,
                                            const HermitianEigenOptions& options = {}) {
  return eigh_tridiagonal(default_context(), diagonal, off_diagonal, options);
}

/// A = Q·H·Qᴴ
template <Scalar T>
struct Hessenberg {
  Matrix<T> h, q;
};

template <MatrixLike A>
Hessenberg<ValueOf<A>> hessenberg(const Context& context, const A& a) {
  using T = ValueOf<A>;
  Hessenberg<T> form{to_array(context, as_matrix(a)),
                     Matrix<T>::uninitialized(as_matrix(a).extents(), context.device())};
  detail::hessenberg<T>(context, form.h.view(), form.q.view()).require_ok();
  return form;
}
template <MatrixLike A>
Hessenberg<ValueOf<A>> hessenberg(const A& a) {
  return hessenberg(default_context(), a);
}

}  // namespace tilework
