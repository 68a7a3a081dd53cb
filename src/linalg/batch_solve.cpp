// Batched factorizations and solves. Small members go through the lanes, and others through the usual routines.
#include <tilework/linalg/band.hpp>
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/triangular.hpp>

#include "linalg/batch_lanes.hpp"
#include "linalg/batch_on_gpu.hpp"
#include "linalg/triangular_factor.hpp"

namespace tilework {
namespace {

using batched::Outcomes;
using Shapes = BatchPlan::Shapes;

/// Calls `together` on each group of which `fits` holds for the first member, and `alone` on each other member.
template <Scalar T>
void run(const Context& context, const BatchPlan& plan, FunctionRef<bool(Index)> fits,
         FunctionRef<void(Group)> together, FunctionRef<void(Index)> alone) {
  const Index lanes = plan.size() >= least_batch_for_lanes ? kernels<LaneKernels<T>>(context).lanes : 0;
  plan.for_each_group([&](Index k) { return lanes > 0 && fits(k) ? lanes : 1; },
                      [&](Group group) {
                        if (group.count > 1 || (lanes > 0 && fits(group[0]))) {
                          together(group);
                        } else {
                          alone(group[0]);
                        }
                      });
}

template <class T>
bool is_small_square(const MatrixView<T>& a) {
  return a.rows() == a.cols() && 0 < a.rows() && a.rows() <= most_rows_in_lanes;
}

/// The LU of a copy.
template <Scalar T>
struct Factored {
  Factored(const Context& context, const MatrixView<const T>& a)
      : matrix(context, a), pivots(context, a.rows()), outcome(unchecked::lu_factor(context, matrix, pivots.col(0))) {}

  LuFactors<T> factors() const { return {matrix, pivots.col(0)}; }

  Work<T> matrix;
  Work<Index> pivots;
  Outcome outcome;
};

/// Without `b`, for the identity.
template <Scalar T>
Outcomes solve_all(const Context& context, const BatchPlan& plan, const Batch<const T>& a, const Batch<const T>* b,
                   const Batch<T>& x) {
  if (TILEWORK_ON_GPU(context)) return gpu::Batched<T>{context}.solve(a, b, x);
  std::vector<Outcome> outcomes(plan.size());
  const auto together = [&](Group group) {
    const auto [n, sides] = extents_of(x, group[0]);
    Lanes<T> lanes(context, group, n, n + sides);
    lanes.load(a, 0);
    if (b != nullptr) {
      lanes.load(*b, n);
    } else {
      lanes.set_identity(n);
    }
    lanes.kernel.eliminate(lanes.matrix, nullptr, lanes.failures);
    lanes.store(x, n);
    lanes.report(Status::singular, outcomes);
  };
  const auto alone = [&](Index k) {
    const Factored<T> lu(context, a[k]);
    outcomes[k] = lu.outcome;
    if (b == nullptr) return unchecked::copy(context, lu_inverse(context, lu.factors()).view(), x[k]);
    unchecked::copy(context, (*b)[k], x[k]);
    unchecked::lu_solve(context, lu.factors(), x[k]);
  };
  run<T>(
      context, plan, [&](Index k) { return is_small_square(a[k]) && x[k].cols() <= most_sides_in_lanes; }, together,
      alone);
  return outcomes;
}

constexpr auto any_shape = [](Index m, Index n, Index) { return Shapes{{{{m, n}}}}; };

}  // namespace

template <Scalar T>
Outcomes batched::lu_factor(const Context& context, const Batch<T>& a, const Batch<Index>& pivots) {
  const BatchPlan plan("batched::lu_factor", context, {{"a", a}, {"pivots", pivots}}, matrix_and_diagonal);
  if (TILEWORK_ON_GPU(context)) return gpu::Batched<T>{context}.lu_factor(a, pivots);
  std::vector<Outcome> outcomes(plan.size());
  const auto together = [&](Group group) {
    const Index n = a[group[0]].rows();
    Lanes<T> lanes(context, group, n, n);
    std::array<PerLane, most_rows_in_lanes> found;
    lanes.load(a, 0);
    lanes.kernel.eliminate(lanes.matrix, found.data(), lanes.failures);
    lanes.store(a, 0);
    for (Index lane = 0; lane < group.count; ++lane) {
      const MatrixView<Index> column = pivots[group[lane]];
      for (Index i = 0; i < n; ++i) column(i, 0) = found[i][lane];
    }
    lanes.report(Status::singular, outcomes);
  };
  run<T>(
      context, plan, [&](Index k) { return is_small_square(a[k]); }, together,
      [&](Index k) { outcomes[k] = unchecked::lu_factor(context, a[k], pivots[k].col(0)); });
  return outcomes;
}

template <Scalar T>
void batched::lu_solve(const Context& context, const Batch<const T>& factors, const Batch<const Index>& pivots,
                       const Batch<T>& b, Transpose transpose) {
  const BatchPlan plan("batched::lu_solve", context, {{"factors", factors}, {"pivots", pivots}, {"b", b}},
                       [](Index n, Index, Index sides) {
                         return Shapes{{{{n, n}}, {{n, 1}}, {{n, sides}}}};
                       });
  if (TILEWORK_ON_GPU(context)) return gpu::Batched<T>{context}.lu_solve(factors, pivots, b, transpose);
  for (Index k = 0; k < plan.size(); ++k) {
    const MatrixView<const Index> rows = pivots[k];
    for (Index i = 0; i < rows.size(); ++i) {
      if (0 <= rows(i, 0) && rows(i, 0) < rows.size()) continue;
      Call("batched::lu_solve", context)
          .refuse("pivots[{}]({}) is {}, but must be a row from 0 to {}", k, i, rows(i, 0), rows.size() - 1);
    }
  }
  plan.for_each_member([&](Index k) {
    unchecked::lu_solve<T>(context, {factors[k], pivots[k].col(0)}, b[k], transpose);
  });
}

template <Scalar T>
Outcomes batched::cholesky_factor(const Context& context, const Batch<T>& a, Triangle triangle) {
  const BatchPlan plan("batched::cholesky_factor", context, {{"a", a}}, [](Index n, Index, Index) {
    return Shapes{{{{n, n}}}};
  });
  if (TILEWORK_ON_GPU(context)) return gpu::Batched<T>{context}.cholesky_factor(a, triangle);
  std::vector<Outcome> outcomes(plan.size());
  const auto together = [&](Group group) {
    const Index n = a[group[0]].rows();
    Lanes<T> lanes(context, group, n, n);
    lanes.load(a, 0, Band::of(Triangle::lower), triangle == Triangle::upper);
    lanes.kernel.factor_cholesky(lanes.matrix, lanes.failures);
    lanes.store(a, 0, Band::of(Triangle::lower), triangle == Triangle::upper);
    lanes.report(Status::not_positive_definite, outcomes);
  };
  run<T>(
      context, plan, [&](Index k) { return is_small_square(a[k]); }, together,
      [&](Index k) {
        outcomes[k] = unchecked::cholesky_factor<T>(context, {a[k], triangle});
      });
  return outcomes;
}

template <Scalar T>
void batched::cholesky_solve(const Context& context, const Batch<const T>& factors, const Batch<T>& b,
                             Triangle triangle) {
  const BatchPlan plan("batched::cholesky_solve", context, {{"factors", factors}, {"b", b}},
                       [](Index n, Index, Index sides) {
                         return Shapes{{{{n, n}}, {{n, sides}}}};
                       });
  if (TILEWORK_ON_GPU(context)) return gpu::Batched<T>{context}.cholesky_solve(factors, b, triangle);
  plan.for_each_member([&](Index k) { unchecked::cholesky_solve<T>(context, {factors[k], triangle}, b[k]); });
}

template <Scalar T>
Outcome solve_one_triangle(const Context& context, const MatrixView<const T>& a, const MatrixView<T>& b,
                           const batched::TriangularOptions<T>& options) {
  const Triangular<const T> stored{a.conjugated(options.transpose == Transpose::adjoint), options.triangle,
                                   options.diagonal};
  unchecked::solve_triangular<T>(context, options.transpose == Transpose::none ? stored : stored.transposed(), b,
                                 {options.side, options.alpha});
  return find_zero_pivot(context, stored);
}

template <Scalar T>
Outcomes batched::solve_triangular(const Context& context, const Batch<const T>& a, const Batch<T>& b,
                                   const TriangularOptions<T>& options) {
  const bool is_left = options.side == Side::left;  // On the right, only b's columns are bound.
  const BatchPlan plan("batched::solve_triangular", context, {{"a", a}, {"b", b}}, [&](Index n, Index, Index sides) {
    return Shapes{{{{n, n}}, {is_left ? Indices<2>{n, sides} : Indices<2>{BatchPlan::any, n}}}};
  });
  if (TILEWORK_ON_GPU(context)) return gpu::Batched<T>{context}.solve_triangular(a, b, options);
  std::vector<Outcome> outcomes(plan.size());
  plan.for_each_member([&](Index k) { outcomes[k] = solve_one_triangle(context, a[k], b[k], options); });
  return outcomes;
}

template <Scalar T>
void batched::set_identity(const Context& context, const Batch<T>& a) {
  const BatchPlan plan("batched::set_identity", context, {{"a", a}}, any_shape);
  if (TILEWORK_ON_GPU(context)) return gpu::set_to_identity<T>(context, {a.size()}, gpu::Table(context, a));
  plan.for_each_member([&](Index k) { tilework::set_identity(context, a[k]); });
}

template <Scalar T>
void batched::keep_triangle(const Context& context, const Batch<T>& a, Triangle triangle) {
  const BatchPlan plan("batched::keep_triangle", context, {{"a", a}}, any_shape);
  if (TILEWORK_ON_GPU(context)) return gpu::Batched<T>{context}.keep_triangle(a, triangle);
  plan.for_each_member(
      [&](Index k) { clear_band(context, a[k], triangle == Triangle::lower ? strictly_upper : strictly_lower); });
}

template <Scalar T>
Outcomes batched::solve(const Context& context, const Batch<const T>& a, const Batch<const T>& b, const Batch<T>& x) {
  const BatchPlan plan("batched::solve", context, {{"a", a}, {"x", x}, {"b", b}}, [](Index n, Index, Index sides) {
    return Shapes{{{{n, n}}, {{n, sides}}, {{n, sides}}}};
  });
  return solve_all(context, plan, a, &b, x);
}

template <Scalar T>
Outcomes batched::inverse(const Context& context, const Batch<const T>& a, const Batch<T>& x) {
  const BatchPlan plan("batched::inverse", context, {{"a", a}, {"x", x}}, [](Index n, Index, Index) {
    return Shapes{{{{n, n}}, {{n, n}}}};
  });
  return solve_all<T>(context, plan, a, nullptr, x);
}

template <Scalar T>
std::vector<LogDeterminant<T>> batched::log_determinant(const Context& context, const Batch<const T>& a) {
  const BatchPlan plan("batched::log_determinant", context, {{"a", a}}, [](Index n, Index, Index) {
    return Shapes{{{{n, n}}}};
  });
  if (TILEWORK_ON_GPU(context)) return gpu::Batched<T>{context}.log_determinant(a);
  std::vector<LogDeterminant<T>> results(plan.size());
  const auto together = [&](Group group) {
    const Index n = a[group[0]].rows();
    Lanes<T> lanes(context, group, n, n);
    std::array<PerLane, most_rows_in_lanes> pivots;
    std::array<T, most_rows_in_lanes> diagonal;
    lanes.load(a, 0);
    lanes.kernel.eliminate(lanes.matrix, pivots.data(), lanes.failures);
    for (Index lane = 0; lane < group.count; ++lane) {
      for (Index i = 0; i < n; ++i)
        diagonal[i] = pivots[i][lane] == i ? lanes.element(i, i, lane) : -lanes.element(i, i, lane);
      results[group[lane]] = log_product<T>(vector_view(diagonal.data(), n));
    }
  };
  run<T>(
      context, plan, [&](Index k) { return is_small_square(a[k]); }, together,
      [&](Index k) { results[k] = lu_log_determinant(context, Factored<T>(context, a[k]).factors()); });
  return results;
}

template <Scalar T>
Outcomes batched::solve_tridiagonal(const Context& context, const Batch<const T>& below, const Batch<const T>& diagonal,
                                    const Batch<const T>& above, const Batch<T>& b) {
  const BatchPlan plan("batched::solve_tridiagonal", context,
                       {{"diagonal", diagonal}, {"below", below}, {"above", above}, {"b", b}},
                       [](Index n, Index, Index sides) {
                         const Index fewer = std::max<Index>(n - 1, 0);
                         return Shapes{{{{n, 1}}, {{fewer, 1}}, {{fewer, 1}}, {{n, sides}}}};
                       });
  if (TILEWORK_ON_GPU(context)) return gpu::Batched<T>{context}.solve_tridiagonal(below, diagonal, above, b);
  std::vector<Outcome> outcomes(plan.size());
  const auto together = [&](Group group) {
    const auto [n, sides] = b[group[0]].extents();
    Lanes<T> lanes(context, group, n, 3 + sides);
    lanes.load(below, 0);
    lanes.load(diagonal, 1);
    lanes.load(above, 2);
    lanes.load(b, 3);
    lanes.kernel.solve_tridiagonal(lanes.matrix, lanes.failures);
    lanes.store(b, 3);
    lanes.report(Status::singular, outcomes);
  };
  const auto alone = [&](Index k) {
    const Work<T> l(context, below[k]), d(context, diagonal[k]), u(context, above[k]);
    outcomes[k] = detail::solve_tridiagonal(context, l.col(0), d.col(0), u.col(0), b[k]);
  };
  run<T>(
      context, plan, [&](Index k) { return !b[k].empty() && b[k].size() <= mib; }, together, alone);
  return outcomes;
}

TILEWORK_INSTANTIATE(batched::lu_factor)
TILEWORK_INSTANTIATE(batched::lu_solve)
TILEWORK_INSTANTIATE(batched::cholesky_factor)
TILEWORK_INSTANTIATE(batched::cholesky_solve)
TILEWORK_INSTANTIATE(solve_one_triangle)
TILEWORK_INSTANTIATE(batched::solve_triangular)
TILEWORK_INSTANTIATE(batched::set_identity)
TILEWORK_INSTANTIATE(batched::keep_triangle)
TILEWORK_INSTANTIATE(batched::solve)
TILEWORK_INSTANTIATE(batched::inverse)
TILEWORK_INSTANTIATE(batched::log_determinant)
TILEWORK_INSTANTIATE(batched::solve_tridiagonal)

}  // namespace tilework
