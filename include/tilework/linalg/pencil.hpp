// Eigenvalues, eigenvectors and the Schur form of any square pencil, A·x = λ·B·x, by the QZ algorithm.
//
// An eigenvalue is α/β, where β is not negative, and is zero for an infinite one. Conjugate pairs are as in eigen.hpp.
// A pencil for which A − λ·B is singular for every λ has no eigenvalues to find, and gives `singular_pencil`.
#pragma once

#include <tilework/linalg/detail/pencil_entries.hpp>
#include <tilework/linalg/eigen.hpp>

namespace tilework {

/// Overwrites A and B with S and T, where A = Q·S·Zᴴ and B = Q·T·Zᴴ. T is upper triangular, with a real diagonal that
/// is not negative. So is S triangular, but for a 2×2 block for each pair of a real pencil, where T is diagonal
/// (LAPACK: gges).
template <WritableMatrix A>
Outcome qz_factor(const Context& context, A&& a, const MatrixArgument<ValueOf<A>>& b,
                  const VectorArgument<Complex<ValueOf<A>>>& alpha, const VectorArgument<Real<ValueOf<A>>>& beta,
                  const MatrixArgument<ValueOf<A>>& q = {}, const MatrixArgument<ValueOf<A>>& z = {}) {
  return detail::qz_factor<ValueOf<A>>(context, as_matrix(a), b, alpha, beta, q, z);
}

/// As `reorder_schur`, for what `qz_factor` left (LAPACK: tgsen).
template <WritableMatrix A>
CountedOutcome reorder_qz(const Context& context, A&& s, const MatrixArgument<ValueOf<A>>& t,
                          const VectorArgument<const bool>& selected, const VectorArgument<Complex<ValueOf<A>>>& alpha,
                          const VectorArgument<Real<ValueOf<A>>>& beta, const MatrixArgument<ValueOf<A>>& q = {},
                          const MatrixArgument<ValueOf<A>>& z = {}) {
  return detail::reorder_qz<ValueOf<A>>(context, as_matrix(s), t, selected, alpha, beta, q, z);
}

/// Fills the eigenvalues, and whichever vectors have columns, as `general_eigen` does: `unpack_eigenvectors` takes α
/// for the values. A graded pencil is scaled first (LAPACK: ggev).
template <MatrixLike A>
Outcome pencil_eigen(const Context& context, const A& a, const MatrixArgument<const ValueOf<A>>& b,
                     const VectorArgument<Complex<ValueOf<A>>>& alpha, const VectorArgument<Real<ValueOf<A>>>& beta,
                     const MatrixArgument<ValueOf<A>>& right = {}, const MatrixArgument<ValueOf<A>>& left = {}) {
  return detail::pencil_eigen<ValueOf<A>>(context, as_matrix(a), b, alpha, beta, right, left);
}

// The easy way. These throw NumericalError if a matrix is not finite, or the pencil is singular.

/// α/β, which is +∞ if β is zero.
template <RealScalar R>
std::complex<R> eigenvalue(std::complex<R> alpha, R beta) {
  return beta == 0 ? std::numeric_limits<R>::infinity() : alpha / beta;
}

template <Scalar T>
struct PencilEigen {
  Vector<Complex<T>> alpha;
  Vector<Real<T>> beta;
  Matrix<Complex<T>> right, left;
};

template <MatrixLike A, MatrixOf<ValueOf<A>> B>
PencilEigen<ValueOf<A>> eig(const Context& context, const A& a, const B& b, const GeneralEigenOptions& options = {}) {
  using T = ValueOf<A>;
  const Index n = a.view().rows();
  const Device device = context.device();
  Matrix<T> right(n, options.right ? n : 0), left(n, options.left ? n : 0);
  PencilEigen<T> result{Vector<Complex<T>>::uninitialized({n}, device), Vector<Real<T>>::uninitialized({n}, device),
                        Matrix<Complex<T>>::uninitialized(right.extents(), device),
                        Matrix<Complex<T>>::uninitialized(left.extents(), device)};
  pencil_eigen(context, a, b, result.alpha, result.beta, right, left).require_ok();
  if (options.right) unpack_eigenvectors(context, result.alpha, right, result.right);
  if (options.left) unpack_eigenvectors(context, result.alpha, left, result.left);
  return result;
}
template <MatrixLike A, MatrixOf<ValueOf<A>> B>
PencilEigen<ValueOf<A>> eig(const A& a, const B& b, const GeneralEigenOptions& options = {}) {
  return eig(default_context(), a, b, options);
}

template <Scalar T>
struct Qz {
  Matrix<T> s, t, q, z;
  Vector<Complex<T>> alpha;
  Vector<Real<T>> beta;
};

template <MatrixLike A, MatrixOf<ValueOf<A>> B>
Qz<ValueOf<A>> qz(const Context& context, const A& a, const B& b) {
  using T = ValueOf<A>;
  const Index n = a.view().rows();
  const Device device = context.device();
  Qz<T> form{to_array(context, as_matrix(a)),
             to_array(context, as_matrix(b)),
             Matrix<T>::zeros({n, n}, device),
             Matrix<T>::zeros({n, n}, device),
             Vector<Complex<T>>::uninitialized({n}, device),
             Vector<Real<T>>::uninitialized({n}, device)};
  qz_factor(context, form.s, form.t, form.alpha, form.beta, form.q, form.z).require_ok();
  return form;
}
template <MatrixLike A, MatrixOf<ValueOf<A>> B>
Qz<ValueOf<A>> qz(const A& a, const B& b) {
  return qz(default_context(), a, b);
}

/// The same, with the eigenvalues for which `comes_first(α, β)` at the top.
template <MatrixLike A, MatrixOf<ValueOf<A>> B, std::predicate<Complex<ValueOf<A>>, Real<ValueOf<A>>> Select>
Qz<ValueOf<A>> ordqz(const Context& context, const A& a, const B& b, const Select& comes_first) {
  Qz<ValueOf<A>> form = qz(context, a, b);
  const auto alpha = to_host(context, form.alpha);
  const auto beta = to_host(context, form.beta);
  Vector<bool> selected(alpha.size());
  for (Index i = 0; i < alpha.size(); ++i) selected(i) = comes_first(alpha(i), beta(i));
  reorder_qz(context, form.s, form.t, selected, form.alpha, form.beta, form.q, form.z).require_ok();
  return form;
}
template <MatrixLike A, MatrixOf<ValueOf<A>> B, std::predicate<Complex<ValueOf<A>>, Real<ValueOf<A>>> Select>
Qz<ValueOf<A>> ordqz(const A& a, const B& b, const Select& comes_first) {
  return ordqz(default_context(), a, b, comes_first);
}

}  // namespace tilework
