// Orthogonal decompositions. Values and scales are stacks of columns, and None declines an output.
#include <nanobind/stl/tuple.h>

#include <tilework/linalg/hermitian_eigen.hpp>
#include <tilework/linalg/least_squares.hpp>
#include <tilework/linalg/svd.hpp>

#include "stack.hpp"

namespace tilework::python {
namespace {

void factor_qr(const Output& a, const Output& scales, const Optional& order) {
  with_scalar_of(a, [&]<class T>(T) {
    if (!order) return batched::qr_factor<T>(context_of(a), Stack<T>(a), Stack<T>(scales));
    for (Index i = 0; i < matrix_count(a); ++i) {
      pivoted_qr_factor(context_of(a), matrix_at<T>(a, i), matrix_at<T>(scales, i).col(0),
                        matrix_at<Index>(*order, i).col(0));
    }
  });
}

void decompose_qr(const Input& a, const Output& r, const Optional& q) {
  with_scalar_of(
      a, [&]<class T>(T) { batched::qr<T>(context_of(a), Stack<const T>(a), Stack<T>(r), Stack<T>(or_none(q))); });
}

void form_all_q(const Output& a, const Input& scales) {
  for_each_matrix(
      a, [&]<class T>(T, Index i) { form_q(context_of(a), matrix_at<T>(a, i), matrix_at<const T>(scales, i).col(0)); });
}

/// Returns the rank.
Index fit(const Input& a, const Input& b, std::optional<double> cutoff, const Output& x, const Output& values) {
  CountedOutcome outcome;
  with_scalar_of(a, [&]<class T>(T) {
    outcome = solve_least_squares(context_of(a), matrix_at<const T>(a), matrix_at<const T>(b), matrix_at<T>(x),
                                  matrix_at<Real<T>>(values).col(0), {cutoff});
  });
  outcome.require_ok();
  return outcome.count;
}

void decompose_hermitian(const Input& a, bool is_lower, const Output& values, const Optional& vectors) {
  with_scalar_of(a, [&]<class T>(T) {
    require_ok(batched::hermitian_eigen<T>(context_of(a), Stack<const T>(a), Stack<Real<T>>(values),
                                           Stack<T>(or_none(vectors)), triangle_of(is_lower)));
  });
}

/// Of one problem, whose matrices are destroyed. Returns how many values there are.
Index decompose_pencil(const Output& a, const Optional& b, bool is_lower, int pencil,
                       std::tuple<Index, Index, double, double> bounds, const Output& values, const Optional& vectors) {
  const auto subset = std::make_from_tuple<Subset>(bounds);
  CountedOutcome outcome;
  with_scalar_of(a, [&]<class T>(T) {
    const Triangular<T> first{matrix_at<T>(a), triangle_of(is_lower)}, second{matrix_at<T>(or_none(b)), first.triangle};
    const VectorView<Real<T>> w = matrix_at<Real<T>>(values).col(0);
    const MatrixView<T> v = matrix_at<T>(or_none(vectors));
    outcome = b ? hermitian_eigen(context_of(a), first, second, w, v, subset, static_cast<Pencil>(pencil))
                : hermitian_eigen(context_of(a), first, w, v, subset);
  });
  if (outcome.status() == Status::not_positive_definite) throw NumericalError(outcome, "b");
  outcome.require_ok();
  return outcome.count;
}

void decompose_general(const Input& a, const Output& values, const Optional& right) {
  with_scalar_of(a, [&]<class T>(T) {
    require_ok(batched::general_eigen<T>(context_of(a), Stack<const T>(a), Stack<Complex<T>>(values),
                                         Stack<Complex<T>>(or_none(right))));
  });
}

/// One matrix that is `expendable` is destroyed instead of copied.
void factor_svd(const Input& a, const Optional& expendable, const Output& values, const Optional& u,
                const Optional& vh) {
  with_scalar_of(a, [&]<class T>(T) {
    if (!expendable) {
      return require_ok(batched::svd_factor<T>(context_of(a), Stack<const T>(a), Stack<Real<T>>(values),
                                               Stack<T>(or_none(u)), Stack<T>(or_none(vh))));
    }
    svd_factor(context_of(a), matrix_at<T>(*expendable), matrix_at<Real<T>>(values).col(0), matrix_at<T>(or_none(u)),
               matrix_at<T>(or_none(vh)))
        .require_ok();
  });
}

}  // namespace

void bind_decompositions(nb::module_& core) {
  core.def("factor_qr", factor_qr);
  core.def("decompose_qr", decompose_qr);
  core.def("form_q", form_all_q);
  core.def("fit", fit, nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), nb::arg());
  core.def("default_cutoff", default_cutoff<double>);
  core.def("decompose_hermitian", decompose_hermitian);
  core.def("decompose_pencil", decompose_pencil);
  core.def("decompose_general", decompose_general);
  core.def("factor_svd", factor_svd);
}

}  // namespace tilework::python
