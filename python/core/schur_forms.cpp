// Schur forms of matrices and pencils, and what leads to them and follows from them. Values are stacks of columns.
#include <tilework/linalg/condensed.hpp>
#include <tilework/linalg/pencil.hpp>

#include "stack.hpp"

namespace tilework::python {
namespace {

void reduce_hessenberg(const Output& a, const Optional& q) {
  for_each_matrix(a, [&]<class T>(T, Index i) {
    require_ok(detail::hessenberg(context_of(a), matrix_at<T>(a, i), matrix_at<T>(or_none(q), i)), i, matrix_count(a));
  });
}

void factor_schur(const Output& a, const Output& values, const Output& z) {
  for_each_matrix(a, [&]<class T>(T, Index i) {
    require_ok(
        schur_factor(context_of(a), matrix_at<T>(a, i), matrix_at<Complex<T>>(values, i).col(0), matrix_at<T>(z, i)), i,
        matrix_count(a));
  });
}

// The rest take one problem.

/// Returns how many are selected.
Index sort_schur(const Output& t, const Input& selected, const Output& values, const Output& z) {
  CountedOutcome outcome;
  with_scalar_of(t, [&]<class T>(T) {
    outcome = reorder_schur(context_of(t), matrix_at<T>(t), matrix_at<const bool>(selected).col(0),
                            matrix_at<Complex<T>>(values).col(0), matrix_at<T>(z));
  });
  outcome.require_ok();
  return outcome.count;
}

/// With `selected`, reorders the form that is already there.
void factor_qz(const Output& a, const Output& b, const Output& q, const Output& z, const Output& alpha,
               const Output& beta, const std::optional<Input>& selected) {
  with_scalar_of(a, [&]<class T>(T) {
    const MatrixView<T> s = matrix_at<T>(a), t = matrix_at<T>(b), left = matrix_at<T>(q), right = matrix_at<T>(z);
    const VectorView<Complex<T>> above = matrix_at<Complex<T>>(alpha).col(0);
    const VectorView<Real<T>> below = matrix_at<Real<T>>(beta).col(0);
    if (!selected) return qz_factor(context_of(a), s, t, above, below, left, right).require_ok();
    reorder_qz(context_of(a), s, t, matrix_at<const bool>(*selected).col(0), above, below, left, right).require_ok();
  });
}

/// Without B, β is left alone. The vectors are complex.
void find_eigenpairs(const Input& a, const std::optional<Input>& b, const Output& alpha, const Output& beta,
                     const Optional& left, const Optional& right) {
  with_scalar_of(a, [&]<class T>(T) {
    const Context& context = context_of(a);
    const MatrixView<const T> first = matrix_at<const T>(a);
    const VectorView<Complex<T>> values = matrix_at<Complex<T>>(alpha).col(0);
    Matrix<T> x(first.rows(), right ? first.cols() : 0), y(first.rows(), left ? first.cols() : 0);
    const Outcome outcome =
        b ? pencil_eigen(context, first, matrix_at<const T>(*b), values, matrix_at<Real<T>>(beta).col(0), x, y)
          : detail::checked_eigen<T>(context, first, values, x.view(), y.view());
    outcome.require_ok();
    if (right) unpack_eigenvectors(context, values, x, matrix_at<Complex<T>>(*right));
    if (left) unpack_eigenvectors(context, values, y, matrix_at<Complex<T>>(*left));
  });
}

}  // namespace

void bind_schur_forms(nb::module_& core) {
  core.def("reduce_hessenberg", reduce_hessenberg);
  core.def("factor_schur", factor_schur);
  core.def("sort_schur", sort_schur);
  core.def("factor_qz", factor_qz);
  core.def("find_eigenpairs", find_eigenpairs);
}

}  // namespace tilework::python
