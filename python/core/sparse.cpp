// Sparse products and solvers, on the caller's compressed arrays.
#include <variant>

#include <nanobind/stl/array.h>
#include <nanobind/stl/optional.h>
#include <nanobind/stl/pair.h>
#include <nanobind/stl/tuple.h>

#include <tilework/sparse.hpp>

#include "compressed.hpp"

namespace tilework::python {
namespace {

void multiply(const Compressed& a, const Input& x, const Output& y) {
  with_view(a, [&]<class T>(const SparseView<T>& view) {
    sparse_multiply<T>(context_on(Device::cpu()), view, matrix_at<const T>(x), matrix_at<T>(y));
  });
}

void solve(const Compressed& a, const Input& b, int ordering, bool allows_singular, const Output& x) {
  with_view(a, [&]<class T>(const SparseView<T>& view) {
    solve_system<T>(context_on(Device::cpu()), view, matrix_at<const T>(b), matrix_at<T>(x),
                    {.allows_singular = allows_singular}, {static_cast<Ordering>(ordering)})
        .require_ok();
  });
}

/// Python's lock on the object lets one call in at a time.
class AnyFactors {
 public:
  AnyFactors(const Compressed& a, int method, int ordering, bool allows_singular) {
    begin_call();
    const auto poll = [this] {
      if (is_interruptible_) check_signals();
    };
    const SparseFactorOptions options{static_cast<SparseMethod>(method), static_cast<Ordering>(ordering),
                                      allows_singular};
    with_view(a, [&](const auto& view) { factors_.emplace(factorize(Context({.poll = poll}), view, options)); });
  }

  /// Calls `work(factors)` without the GIL.
  template <class Work>
  auto visit(const Work& work) {
    begin_call();
    const nb::gil_scoped_release released;
    return std::visit(work, *factors_);
  }

  void refactor(const Compressed& a) {
    begin_call();
    with_view(a,
              [&]<class T>(const SparseView<T>& view) { (void)std::get<SparseFactors<T>>(*factors_).refactor(view); });
  }

 private:
  void begin_call() {
    context_on(Device::cpu());  // It forgets the last interrupt.
    is_interruptible_ = is_main_thread();
  }

  bool is_interruptible_ = false;
  std::optional<std::variant<SparseFactors<float>, SparseFactors<double>, SparseFactors<std::complex<float>>,
                             SparseFactors<std::complex<double>>>>
      factors_;
};

void solve_with(AnyFactors& any, const Input& b, int transpose, const Output& x) {
  any.visit([&]<class T>(const SparseFactors<T>& factors) {
    factors.solve_into(matrix_at<const T>(b), matrix_at<T>(x), static_cast<Transpose>(transpose));
  });
}

auto summary_of(AnyFactors& any) {
  return any.visit([](const auto& factors) {
    const SparseCost cost = factors.cost();
    return std::tuple(static_cast<int>(factors.method()), static_cast<int>(cost.ordering), cost.factor_entries);
  });
}

std::optional<Indices<3>> inertia_of(AnyFactors& any) {
  const std::optional<Inertia> inertia = any.visit([](const auto& factors) { return factors.inertia(); });
  if (!inertia) return std::nullopt;
  return Indices<3>{inertia->negative, inertia->zero, inertia->positive};
}

auto log_determinant_of(AnyFactors& any) {
  return any.visit([](const auto& factors) {
    const auto [sign, log_abs] = factors.log_determinant();
    return std::pair<std::complex<double>, double>(sign, log_abs);
  });
}

double condition_of(AnyFactors& any) {
  return any.visit([](const auto& factors) -> double { return factors.condition(); });
}

/// A singular matrix still has an inertia and a determinant.
void require_factored(AnyFactors& any, bool allows_singular) {
  const Outcome outcome = any.visit([](const auto& factors) { return factors.outcome(); });
  if (!allows_singular || outcome.status() != Status::singular) outcome.require_ok();
}

}  // namespace

void bind_sparse(nb::module_& core) {
  core.def("sparse_multiply", multiply);
  core.def("sparse_solve", solve);
  nb::class_<AnyFactors>(core, "SparseFactors")
      .def(nb::init<const Compressed&, int, int, bool>())
      .def("refactor", &AnyFactors::refactor)
      .def("require_factored", require_factored)
      .def("solve", solve_with)
      .def("summary", summary_of)
      .def("inertia", inertia_of)
      .def("log_determinant", log_determinant_of)
      .def("condition", condition_of);
}

}  // namespace tilework::python
