// Eigenvalues, eigenvectors and the Schur form of any square matrix.
//
// The eigenvalues of a real matrix that are not real come in conjugate pairs, side by side, and that with the positive
// imaginary part first. They have the same bits whether or not vectors are asked for, unless `eig` has to do without
// balancing.
#pragma once

#include <tilework/linalg/arguments.hpp>
#include <tilework/linalg/detail/entries.hpp>
#include <tilework/linalg/outcome.hpp>

namespace tilework {

/// Fills the eigenvalues, and whichever vectors have columns: A·x = λ·x on the right, and yᴴ·A = λ·yᴴ on the left. Each
/// has length 1, and its largest element is real. For a pair of a real matrix, two columns hold the real and the
/// imaginary part of the first's vector. A is destroyed (LAPACK: geev).
template <WritableMatrix A>
Outcome general_eigen(const Context& context, A&& a, const VectorArgument<Complex<ValueOf<A>>>& values,
                      const MatrixArgument<ValueOf<A>>& right = {}, const MatrixArgument<ValueOf<A>>& left = {}) {
  return detail::general_eigen<ValueOf<A>>(context, as_matrix(a), values, right, left);
}

/// Converts eigenvectors from the packed form of `general_eigen` to complex columns.
template <MatrixLike A>
void unpack_eigenvectors(const Context& context, const VectorArgument<const Complex<ValueOf<A>>>& values,
                         const A& packed, const MatrixArgument<Complex<ValueOf<A>>>& vectors) {
  detail::unpack_eigenvectors<ValueOf<A>>(context, values, as_matrix(packed), vectors);
}

/// Overwrites A with T, where A = Z·T·Zᴴ and Z is unitary. T is upper triangular, but for a 2×2 block with equal
/// diagonal elements for each pair of a real matrix (LAPACK: gees).
template <WritableMatrix A>
Outcome schur_factor(const Context& context, A&& a, const VectorArgument<Complex<ValueOf<A>>>& values,
                     const MatrixArgument<ValueOf<A>>& z = {}) {
  return detail::schur_factor<ValueOf<A>>(context, as_matrix(a), values, z);
}

/// Moves the selected eigenvalues to the top of a Schur form, and counts them. One of a pair selects both. After a
/// failure the form is valid, but only partly reordered (LAPACK: trsen).
template <WritableMatrix A>
CountedOutcome reorder_schur(const Context& context, A&& t, const VectorArgument<const bool>& selected,
                             const VectorArgument<Complex<ValueOf<A>>>& values,
                             const MatrixArgument<ValueOf<A>>& z = {}) {
  return detail::reorder_schur<ValueOf<A>>(context, as_matrix(t), selected, values, z);
}

// The easy way. These throw NumericalError if A is not finite. If balancing spoils the vectors, `eig` does without.

struct GeneralEigenOptions {
  bool right = true;
  bool left = false;
};

template <Scalar T>
struct GeneralEigen {
  Vector<Complex<T>> values;
  Matrix<Complex<T>> right, left;
};

template <MatrixLike A>
GeneralEigen<ValueOf<A>> eig(const Context& context, const A& a, const GeneralEigenOptions& options = {}) {
  using T = ValueOf<A>;
  const Index n = a.view().rows();
  auto values = Vector<Complex<T>>::uninitialized({n}, context.device());
  Matrix<T> right(n, options.right ? n : 0), left(n, options.left ? n : 0);
  detail::checked_eigen<T>(context, as_matrix(a), values.view(), right.view(), left.view()).require_ok();
  GeneralEigen<T> result{std::move(values), Matrix<Complex<T>>::uninitialized(right.extents(), context.device()),
                         Matrix<Complex<T>>::uninitialized(left.extents(), context.device())};
  if (options.right) unpack_eigenvectors(context, result.values, right, result.right);
  if (options.left) unpack_eigenvectors(context, result.values, left, result.left);
  return result;
}

template <MatrixLike A>
GeneralEigen<ValueOf<A>> eig(const A& a, const GeneralEigenOptions& options = {}) {
  return eig(default_context(), a, options);
}

template <Scalar T>
struct Schur {
  Matrix<T> t, z;
  Vector<Complex<T>> values;
};

template <MatrixLike A>
Schur<ValueOf<A>> schur(const Context& context, const A& a) {
  using T = ValueOf<A>;
  const Index n = a.view().rows();
  Schur<T> result{to_array(context, as_matrix(a)), Matrix<T>::uninitialized({n, n}, context.device()),
                  Vector<Complex<T>>::uninitialized({n}, context.device())};
  schur_factor(context, result.t, result.values, result.z).require_ok();
  return result;
}

template <MatrixLike A>
Schur<ValueOf<A>> schur(const A& a) {
  return schur(default_context(), a);
}

/// The same, with the eigenvalues for which `comes_first(λ)` at the top.
template <MatrixLike A, std::predicate<Complex<ValueOf<A>>> Select>
Schur<ValueOf<A>> schur(const Context& context, const A& a, const Select& comes_first) {
  Schur<ValueOf<A>> form = schur(context, a);
  const auto values = to_host(context, form.values);
  Vector<bool> selected(values.size());
  for (Index i = 0; i < values.size(); ++i) selected(i) = comes_first(values(i));
  reorder_schur(context, form.t, selected, form.values, form.z).require_ok();
  return form;
}

template <MatrixLike A, std::predicate<Complex<ValueOf<A>>> Select>
Schur<ValueOf<A>> schur(const A& a, const Select& comes_first) {
  return schur(default_context(), a, comes_first);
}

}  // namespace tilework
