// Operators, Krylov solvers and a few eigenvalues.
#include <mutex>
#include <variant>

#include <nanobind/stl/function.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include <tilework/sparse.hpp>

#include "compressed.hpp"

namespace tilework::python {
namespace {

const Context& host() { return context_on(Device::cpu()); }

struct AnyOperator {
  std::variant<LinearOperator<float>, LinearOperator<double>, LinearOperator<std::complex<float>>,
               LinearOperator<std::complex<double>>>
      typed;
};

/// None is an operator that is absent.
using MaybeOperator = std::optional<AnyOperator>;

template <Scalar T>
LinearOperator<T> typed(const MaybeOperator& a) {
  return a ? std::get<LinearOperator<T>>(a->typed) : LinearOperator<T>();
}

/// Calls `work(operator)` without the GIL.
template <class Work>
void with_operator(const AnyOperator& a, const Work& work) {
  const nb::gil_scoped_release released;
  std::visit(work, a.typed);
}

/// It is given a copy of X, and returns the product, whose type and shape have been checked.
using Function = std::function<Input(nb::object)>;

template <Scalar T>
typename LinearOperator<T>::Product product_by(const Function& function) {
  return [function](const MatrixView<const T>& x, const MatrixView<T>& y) {
    const nb::gil_scoped_acquire gil;
    copy(default_context(), matrix_at<const T>(function(adopted(to_array(x)))), y);
  };
}

AnyOperator from_functions(const Input& like, Indices<2> extents, const Function& apply, const Function& adjoint) {
  AnyOperator result;
  with_scalar_of(like, [&]<class T>(T) {
    result.typed = LinearOperator<T>{extents[0], extents[1], product_by<T>(apply), product_by<T>(adjoint)};
  });
  return result;
}

AnyOperator from_matrix(const Compressed& a) {
  AnyOperator result;
  with_view(a, [&](const auto& view) { result.typed = to_operator(default_context(), view); });
  return result;
}

/// Several of Python's threads may share the result.
AnyOperator precondition(const Compressed& a, const std::string& kind, Index block_size, double drop_tolerance,
                         double fill, const std::optional<Input>& near_null_space) {
  AnyOperator result;
  with_view(a, [&]<class T>(const SparseView<T>& view) {
    const auto build = [&] {
      if (kind == "jacobi") return jacobi(host(), view);
      if (kind == "block_jacobi") return block_jacobi(host(), view, block_size);
      if (kind == "incomplete_cholesky") return incomplete_cholesky(host(), view, {drop_tolerance, fill});
      if (kind == "incomplete_lu") return incomplete_lu(host(), view, {drop_tolerance, fill});
      return multigrid(host(), view, {matrix_at<const T>(near_null_space.value_or(Input())), block_size});
    };
    const auto apply = [built = build(), lock = std::make_shared<std::mutex>()](const auto& x, const auto& y) {
      const std::lock_guard guard(*lock);
      built.apply(x, y);
    };
    result.typed = LinearOperator<T>{view.rows(), view.cols(), apply};
  });
  return result;
}

/// Both have contiguous columns.
void apply(const AnyOperator& a, const Input& x, const Output& y) {
  with_operator(a,
                [&]<class T>(const LinearOperator<T>& typed) { typed.apply(matrix_at<const T>(x), matrix_at<T>(y)); });
}

/// The name of the outcome, and its message.
std::tuple<const char*, std::string> told(const Outcome& outcome) {
  constexpr std::array<std::pair<Status, const char*>, 8> names{
      {{Status::ok, "converged"},
       {Status::not_converged, "not_converged"},
       {Status::stagnated, "stagnated"},
       {Status::breakdown, "breakdown"},
       {Status::indefinite, "indefinite"},
       {Status::indefinite_preconditioner, "indefinite_preconditioner"},
       {Status::not_a_number, "not_a_number"},
       {Status::nearly_singular, "nearly_singular"}}};
  const auto* const named = std::ranges::find(names, outcome.status(), &std::pair<Status, const char*>::first);
  return {named != names.end() ? named->second : "failed", outcome.message()};
}

auto krylov(const AnyOperator& a, const MaybeOperator& preconditioner, const Input& b, const Output& x, int method,
            std::array<double, 2> tolerances, Index max_iterations, Index restart,
            const std::optional<IterationCallback>& on_iteration, const std::optional<IterationCallback>& on_restart) {
  const KrylovOptions options{.method = static_cast<KrylovMethod>(method),
                              .tolerance = tolerances[0],
                              .absolute_tolerance = tolerances[1],
                              .max_iterations = max_iterations,
                              .restart = restart,
                              .uses_guess = true,
                              .on_iteration = on_iteration.value_or(nullptr),
                              .on_restart = on_restart.value_or(nullptr)};
  KrylovReport report;
  with_operator(a, [&]<class T>(const LinearOperator<T>& matrix) {
    report = krylov_solve<T>(host(), matrix, matrix_at<const T>(b).col(0), matrix_at<T>(x).col(0), options,
                             typed<T>(preconditioner));
  });
  return std::tuple(told(report), report.iterations, report.residual);
}

auto least_squares(const AnyOperator& a, const Input& b, const Output& x, std::array<double, 4> numbers,
                   Index max_iterations, const Output& variances) {
  const auto [damping, a_tolerance, b_tolerance, condition_limit] = numbers;
  const LsqrOptions options{
      damping,        a_tolerance, b_tolerance, condition_limit,
      max_iterations, true,        nullptr,     {static_cast<double*>(variances.data()), variances.size()}};
  LsqrReport r;
  with_operator(a, [&]<class T>(const LinearOperator<T>& matrix) {
    r = lsqr<T>(host(), matrix, matrix_at<const T>(b).col(0), matrix_at<T>(x).col(0), options);
  });
  return std::tuple(told(r), r.is_consistent, r.iterations,
                    std::array{r.residual_norm, r.damped_residual_norm, r.matrix_norm, r.condition, r.gradient_norm,
                               r.solution_norm});
}

/// The count, which, the shift, the tolerance, the size of the basis, the limit on restarts, the first vector and the
/// seed.
using Request = std::tuple<Index, int, std::optional<std::complex<double>>, double, Index, std::optional<Index>,
                           std::optional<Input>, std::uint64_t>;

template <Scalar T>
FewEigenOptions<T> options_of(const Request& request) {
  const auto& [count, which, shift, tolerance, basis_size, max_restarts, start, seed] = request;
  FewEigenOptions<T> options{.count = count,
                             .which = static_cast<Which>(which),
                             .tolerance = tolerance,
                             .basis_size = basis_size,
                             .seed = seed};
  options.max_restarts = max_restarts.value_or(options.max_restarts);
  if (start) options.start = matrix_at<const T>(*start).col(0);
  if constexpr (ComplexScalar<T>) {
    if (shift) options.shift = static_cast<T>(*shift);
  } else {
    if (shift) options.shift = static_cast<T>(shift->real());
  }
  return options;
}

// These take the GIL, and leave the outcome and the arrays in `result`.

template <class Value, Scalar Element>
void hand_over(Eigenpairs<Value, Element> pairs, nb::object& result) {
  const nb::gil_scoped_acquire gil;
  result =
      nb::make_tuple(told(pairs.report), adopted(to_array(as_matrix(pairs.values))), adopted(std::move(pairs.vectors)));
}

template <Scalar T>
void hand_over(SingularTriplets<T> found, nb::object& result) {
  const nb::gil_scoped_acquire gil;
  result = nb::make_tuple(told(found.report), adopted(to_array(as_matrix(found.values))), adopted(std::move(found.u)),
                          adopted(std::move(found.v)));
}

nb::object eigen_of_matrices(const Compressed& a, const std::optional<Compressed>& m, bool is_hermitian,
                             const Request& request) {
  nb::object result;
  with_view(a, [&]<class T>(const SparseView<T>& view) {
    const SparseView<T> mass = m ? view_of<T>(*m) : SparseView<T>();
    if (is_hermitian) return hand_over(eigsh(host(), view, m ? &mass : nullptr, options_of<T>(request)), result);
    hand_over(eigs(host(), view, m ? &mass : nullptr, options_of<T>(request)), result);
  });
  return result;
}

nb::object eigen_of_operators(const AnyOperator& a, const MaybeOperator& m, const MaybeOperator& inverse,
                              bool is_hermitian, const Request& request) {
  nb::object result;
  with_operator(a, [&]<class T>(const LinearOperator<T>& matrix) {
    const EigenOperators<T> problem{matrix, typed<T>(m), typed<T>(inverse)};
    if (is_hermitian) return hand_over(eigsh(host(), problem, options_of<T>(request)), result);
    hand_over(eigs(host(), problem, options_of<T>(request)), result);
  });
  return result;
}

nb::object singular_values(const std::variant<AnyOperator, Compressed>& a, const Request& request) {
  nb::object result;
  const auto find = [&]<template <Scalar> class Kind, Scalar T>(const Kind<T>& matrix) {
    hand_over(svds(host(), matrix, options_of<T>(request)), result);
  };
  if (const auto* const matrix = std::get_if<Compressed>(&a)) {
    with_view(*matrix, find);
  } else {
    with_operator(std::get<AnyOperator>(a), find);
  }
  return result;
}

nb::object run_lobpcg(const AnyOperator& a, const MaybeOperator& m, const MaybeOperator& preconditioner,
                      const Input& guess, const std::optional<Input>& constraints, bool finds_largest,
                      std::optional<double> tolerance, std::optional<Index> max_iterations,
                      const std::function<void(std::vector<double>, std::vector<double>)>& record) {
  nb::object result;
  with_operator(a, [&]<class T>(const LinearOperator<T>& matrix) {
    LobpcgOptions<T> options{.finds_largest = finds_largest,
                             .tolerance = tolerance,
                             .preconditioner = typed<T>(preconditioner),
                             .constraints = matrix_at<const T>(constraints.value_or(Input()))};
    options.max_iterations = max_iterations.value_or(options.max_iterations);
    options.on_iteration = [&](std::span<const double> values, std::span<const double> residuals) {
      record({values.begin(), values.end()}, {residuals.begin(), residuals.end()});
    };
    hand_over(lobpcg<T>(host(), {matrix, typed<T>(m)}, matrix_at<const T>(guess), options), result);
  });
  return result;
}

}  // namespace

void bind_iterations(nb::module_& core) {
  nb::class_<AnyOperator>(core, "SparseOperator")
      .def_static("from_matrix", from_matrix)
      .def_static("from_functions", from_functions)
      .def_static("precondition", precondition)
      .def("apply", apply);
  core.def("krylov_solve", krylov);
  core.def("lsqr", least_squares);
  core.def("eigen_of_matrices", eigen_of_matrices);
  core.def("eigen_of_operators", eigen_of_operators);
  core.def("svds", singular_values);
  core.def("lobpcg", run_lobpcg);
}

}  // namespace tilework::python
