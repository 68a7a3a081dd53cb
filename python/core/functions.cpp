// Functions of matrices, and matrix equations. All are on the host, and each fills its last arguments.
#include <tilework/linalg/equations.hpp>
#include <tilework/linalg/functions.hpp>

#include "stack.hpp"

namespace tilework::python {
namespace {

/// Returns whether all the results are finite.
bool exponentiate(const Input& a, const Output& x) {
  bool is_finite = true;
  for_each_matrix(a, [&]<class T>(T, Index i) {
    const Outcome outcome = detail::expm(context_of(a), matrix_at<const T>(a, i), matrix_at<T>(x, i));
    if (outcome.status() != Status::out_of_range) return require_ok(outcome, i, matrix_count(a));
    is_finite = false;
  });
  return is_finite;
}

/// Returns whether a matrix is singular to working precision.
bool take_principal(bool is_logarithm, const Input& a, const Output& x, const Optional& imaginary) {
  bool is_singular = false;
  const auto function = is_logarithm ? detail::Function::logarithm : detail::Function::root;
  for_each_matrix(a, [&]<class T>(T, Index i) {
    const Outcome outcome = detail::principal_function(context_of(a), function, matrix_at<const T>(a, i),
                                                       matrix_at<T>(x, i), matrix_at<T>(or_none(imaginary), i));
    if (outcome.status() != Status::nearly_singular) return require_ok(outcome, i, matrix_count(a));
    is_singular = true;
  });
  return is_singular;
}

void decompose_polar(const Input& a, bool is_right, const Output& u, const Output& p) {
  for_each_matrix(a, [&]<class T>(T, Index i) {
    require_ok(detail::polar(context_of(a), matrix_at<const T>(a, i), is_right ? Side::right : Side::left,
                             matrix_at<T>(u, i), matrix_at<T>(p, i)),
               i, matrix_count(a));
  });
}

/// The ranks are a stack of 1×1 matrices.
void invert_hermitian(const Input& a, bool is_lower, double absolute, std::optional<double> relative, const Output& x,
                      const Output& ranks) {
  for_each_matrix(a, [&]<class T>(T, Index i) {
    const MatrixView<const T> matrix = matrix_at<const T>(a, i);
    const CountedOutcome outcome =
        detail::pinvh(context_of(a), is_lower ? matrix : matrix.adjoint(), {absolute, relative}, matrix_at<T>(x, i));
    require_ok(outcome, i, matrix_count(a));
    matrix_at<Index>(ranks, i)(0, 0) = outcome.count;
  });
}

nb::object find_null_space(const Input& a, std::optional<double> relative) {
  nb::object result;
  with_scalar_of(a, [&]<class T>(T) {
    Matrix<T> basis = null_space(context_of(a), matrix_at<const T>(a), {.relative = relative});
    const nb::gil_scoped_acquire acquired;
    result = adopted(std::move(basis));
  });
  return result;
}

detail::Time time_of(bool is_discrete) { return is_discrete ? detail::Time::discrete : detail::Time::continuous; }

/// Without B, it is Lyapunov's.
void solve_linear_equation(bool is_discrete, const Input& a, const std::optional<Input>& b, const Input& q,
                           const Output& x) {
  for_each_matrix(a, [&]<class T>(T, Index i) {
    const auto at = [i](const Input& stack) { return matrix_at<const T>(stack, i); };
    require_ok(b ? detail::solve_sylvester(context_of(a), at(a), at(*b), at(q), matrix_at<T>(x, i))
                 : detail::solve_lyapunov(context_of(a), time_of(is_discrete), at(a), at(q), matrix_at<T>(x, i)),
               i, matrix_count(a));
  });
}

/// E and S may be empty.
void solve_riccati(bool is_discrete, bool balances, const Input& a, const Input& b, const Input& q, const Input& r,
                   const Input& e, const Input& s, const Output& x) {
  for_each_matrix(a, [&]<class T>(T, Index i) {
    const auto at = [i](const Input& stack) { return matrix_at<const T>(stack, i); };
    require_ok(detail::solve_riccati<T>(context_of(a), time_of(is_discrete), at(a), at(b), at(q), at(r),
                                        {at(e), at(s), balances}, matrix_at<T>(x, i)),
               i, matrix_count(a));
  });
}

}  // namespace

void bind_functions(nb::module_& core) {
  core.def("exponentiate", exponentiate);
  core.def("take_principal", take_principal);
  core.def("decompose_polar", decompose_polar);
  core.def("invert_hermitian", invert_hermitian);
  core.def("find_null_space", find_null_space);
  core.def("solve_linear_equation", solve_linear_equation);
  core.def("solve_riccati", solve_riccati);
}

}  // namespace tilework::python
