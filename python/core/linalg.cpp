// Solvers. Each fills its last arguments, which may be the very array that they are computed from.
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/diagnostics.hpp>

#include "stack.hpp"

namespace tilework::python {
namespace {

/// `to`, with the values of `from`.
template <class T>
Stack<T> copied(const Input& from, const Output& to) {
  const Stack<const T> source(from);
  Stack<T> destination(to);
  if (from.data() == to.data()) return destination;
  const Batch<const T> a = source;
  const Batch<T> b = destination;
  if (!a.is_list() && !b.is_list()) {
    copy(context_of(to), a.whole(), b.whole());
    return destination;
  }
  for (Index k = 0; k < a.size(); ++k) copy(context_of(to), a[k], b[k]);
  return destination;
}

/// Returns the first matrix whose solution is in doubt, and why. Only a zero pivot is an error.
std::optional<std::pair<Index, std::string>> solve(const Input& a, const Input& b, const Output& x) {
  std::optional<std::pair<Index, std::string>> doubt;
  with_scalar_of(a, [&]<class T>(T) {
    const auto outcomes = batched::checked_solve<T>(context_of(a), Stack<const T>(a), Stack<const T>(b), Stack<T>(x));
    for (Index k = outcomes.first_failed(); 0 <= k && k < outcomes.size(); ++k) {
      const Status status = outcomes[k].status();
      if (status == Status::singular) require_ok(outcomes[k], k, outcomes.size());
      if (!doubt && !outcomes[k].ok() && status != Status::not_finite) doubt.emplace(k, outcomes[k].message());
    }
  });
  return doubt;
}

void invert(const Input& a, const Output& inverse) {
  with_scalar_of(
      a, [&]<class T>(T) { require_ok(batched::inverse<T>(context_of(a), Stack<const T>(a), Stack<T>(inverse))); });
}

/// The results are stacks of 1×1 matrices on the host.
void log_determinant(const Input& a, const Output& signs, const Output& logarithms) {
  with_scalar_of(a, [&]<class T>(T) {
    for (Index i = 0; const auto& [sign, log_abs] : batched::log_determinant<T>(context_of(a), Stack<const T>(a))) {
      matrix_at<T>(signs, i)(0, 0) = sign;
      matrix_at<Real<T>>(logarithms, i++)(0, 0) = log_abs;
    }
  });
}

/// The same for one matrix, without arrays for the results.
std::pair<std::complex<double>, double> log_determinant_of_one(const Input& a) {
  std::pair<std::complex<double>, double> result;
  with_scalar_of(a, [&]<class T>(T) {
    const auto [sign, log_abs] = batched::log_determinant<T>(context_of(a), Stack<const T>(a)).at(0);
    result = {sign, log_abs};
  });
  return result;
}

/// Returns the first zero pivot of any matrix, or −1. The pivots are a stack of columns.
Index factor_lu(const Input& a, const Output& factors, const Output& pivots) {
  Index first_zero = -1;
  with_scalar_of(a, [&]<class T>(T) {
    const auto outcomes = batched::lu_factor<T>(context_of(a), copied<T>(a, factors), Stack<Index>(pivots));
    if (const Index k = outcomes.first_failed(); k >= 0) first_zero = outcomes[k].index();
  });
  return first_zero;
}

void solve_lu(const Input& factors, const Input& pivots, int transpose, const Input& b, const Output& x) {
  with_scalar_of(factors, [&]<class T>(T) {
    batched::lu_solve<T>(context_of(x), Stack<const T>(factors), Stack<const Index>(pivots), copied<T>(b, x),
                         static_cast<Transpose>(transpose));
  });
}

/// The other triangle of the factor is set to zero.
void factor_cholesky(const Input& a, bool is_lower, const Output& factor) {
  with_scalar_of(a, [&]<class T>(T) {
    const Stack<T> stack = copied<T>(a, factor);
    require_ok(batched::cholesky_factor<T>(context_of(a), stack, triangle_of(is_lower)));
    batched::keep_triangle<T>(context_of(a), stack, triangle_of(is_lower));
  });
}

void keep_upper(const Output& a) {
  with_scalar_of(a, [&]<class T>(T) { batched::keep_triangle<T>(context_of(a), Stack<T>(a), Triangle::upper); });
}

bool is_all_finite(const Input& a) {
  bool result = true;
  with_scalar_of(a, [&]<class T>(T) { result = all_finite(context_of(a), matrix_at<const T>(a)); });
  return result;
}

void solve_cholesky(const Input& factor, bool is_lower, const Input& b, const Output& x) {
  with_scalar_of(factor, [&]<class T>(T) {
    batched::cholesky_solve<T>(context_of(x), Stack<const T>(factor), copied<T>(b, x), triangle_of(is_lower));
  });
}

void solve_triangle(const Input& a, bool is_lower, bool is_unit, int transpose, const Input& b, const Output& x) {
  with_scalar_of(a, [&]<class T>(T) {
    require_ok(batched::solve_triangular<T>(
        context_of(a), Stack<const T>(a), copied<T>(b, x),
        {triangle_of(is_lower), is_unit ? Diagonal::unit : Diagonal::stored, static_cast<Transpose>(transpose)}));
  });
}

/// All are stacks of columns, and `x` holds B.
void solve_tridiagonal(const Input& below, const Input& diagonal, const Input& above, const Output& x) {
  with_scalar_of(x, [&]<class T>(T) {
    require_ok(batched::solve_tridiagonal<T>(context_of(x), Stack<const T>(below), Stack<const T>(diagonal),
                                             Stack<const T>(above), Stack<T>(x)));
  });
}

}  // namespace

void bind_linalg(nb::module_& core) {
  core.def("solve", solve);
  core.def("invert", invert);
  core.def("log_determinant", log_determinant);
  core.def("log_determinant_of_one", log_determinant_of_one);
  core.def("factor_lu", factor_lu);
  core.def("solve_lu", solve_lu);
  core.def("factor_cholesky", factor_cholesky);
  core.def("keep_upper", keep_upper);
  core.def("all_finite", is_all_finite);
  core.def("solve_cholesky", solve_cholesky);
  core.def("solve_triangle", solve_triangle);
  core.def("solve_tridiagonal", solve_tridiagonal);
}

}  // namespace tilework::python
