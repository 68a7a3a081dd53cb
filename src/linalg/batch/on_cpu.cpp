// Batches on the CPU. Small members go through the lanes, and others through the usual routines.
#include <tilework/array/random.hpp>
#include <tilework/linalg/band.hpp>
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/qr.hpp>

#include "linalg/batch/kernels.hpp"
#include "linalg/batch/lane_groups.hpp"
#include "linalg/batch/screen.hpp"
#include "linalg/common/triangular_factor.hpp"
#include "linalg/lu/steps.hpp"

namespace tilework::linalg {
namespace {

using batched::Outcomes;

/// Calls `together` on each group of which `fits` holds for the first member, and `alone` on each other member.
template <Scalar T>
void run(const Context& context, const BatchPlan& plan, FunctionRef<bool(Index)> fits,
         FunctionRef<void(Group)> together, FunctionRef<void(Index)> alone) {
  const Index lanes = plan.size() >= least_batch_for_lanes ? runtime::kernels<LaneKernels<T>>(context).lanes : 0;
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

/// A null `b` stands for the identity, which gives the inverse.
template <Scalar T>
Outcomes solve_each(const BatchPlan& plan, const Batch<const T>& a, const Batch<const T>* b, const Batch<T>& x) {
  const Context& context = plan.context();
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
    if (b == nullptr) return write_inverse(context, lu.factors(), x[k]);
    unchecked::copy(context, (*b)[k], x[k]);
    unchecked::lu_solve(context, lu.factors(), x[k]);
  };
  run<T>(
      context, plan, [&](Index k) { return is_small_square(a[k]) && x[k].cols() <= most_sides_in_lanes; }, together,
      alone);
  return outcomes;
}

template <Scalar T>
Outcomes lu_factor_each(const BatchPlan& plan, const Batch<T>& a, const Batch<Index>& pivots) {
  const Context& context = plan.context();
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
void lu_solve_each(const BatchPlan& plan, const Batch<const T>& factors, const Batch<const Index>& pivots,
                   const Batch<T>& b, Transpose transpose) {
  const Context& context = plan.context();
  for (Index k = 0; k < plan.size(); ++k) {
    const MatrixView<const Index> rows = pivots[k];
    for (Index i = 0; i < rows.size(); ++i) {
      if (0 <= rows(i, 0) && rows(i, 0) < rows.size()) continue;
      array::CallChecker("batched::lu_solve", context)
          .refuse("pivots[{}]({}) is {}, but must be a row from 0 to {}", k, i, rows(i, 0), rows.size() - 1);
    }
  }
  plan.for_each_member([&](Index k) {
    unchecked::lu_solve<T>(context, {factors[k], pivots[k].col(0)}, b[k], transpose);
  });
}

template <Scalar T>
Outcomes cholesky_factor_each(const BatchPlan& plan, const Batch<T>& a, Triangle triangle) {
  const Context& context = plan.context();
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
void cholesky_solve_each(const BatchPlan& plan, const Batch<const T>& factors, const Batch<T>& b, Triangle triangle) {
  const Context& context = plan.context();
  plan.for_each_member([&](Index k) { unchecked::cholesky_solve<T>(context, {factors[k], triangle}, b[k]); });
}

template <Scalar T>
Outcomes solve_triangular_each(const BatchPlan& plan, const Batch<const T>& a, const Batch<T>& b,
                               const batched::TriangularOptions<T>& options) {
  const Context& context = plan.context();
  std::vector<Outcome> outcomes(plan.size());
  plan.for_each_member([&](Index k) { outcomes[k] = solve_one_triangle(context, a[k], b[k], options); });
  return outcomes;
}

template <Scalar T>
void set_identity_each(const BatchPlan& plan, const Batch<T>& a) {
  const Context& context = plan.context();
  plan.for_each_member([&](Index k) { set_identity(context, a[k]); });
}

template <Scalar T>
void keep_triangle_each(const BatchPlan& plan, const Batch<T>& a, Triangle triangle) {
  const Context& context = plan.context();
  plan.for_each_member(
      [&](Index k) { clear_band(context, a[k], triangle == Triangle::lower ? strictly_upper : strictly_lower); });
}

template <Scalar T>
std::vector<LogDeterminant<T>> log_determinant_each(const BatchPlan& plan, const Batch<const T>& a) {
  const Context& context = plan.context();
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
Outcomes solve_tridiagonal_each(const BatchPlan& plan, const Batch<const T>& below, const Batch<const T>& diagonal,
                                const Batch<const T>& above, const Batch<T>& b) {
  const Context& context = plan.context();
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

template <Scalar T>
void qr_factor_each(const BatchPlan& plan, const Batch<T>& a, const Batch<T>& scales) {
  const Context& context = plan.context();
  plan.for_each_member([&](Index k) { unchecked::qr_factor(context, a[k], scales[k].col(0)); });
}

/// One problem of up to this many rows is quickest in a lane too.
constexpr Index most_rows_alone = 8;

template <Scalar T>
void screen_in_lanes(const Context& context, Group group, const Batch<const T>& a, const Batch<const T>& b,
                     const Batch<T>& x, std::span<char> passed) {
  static const auto probe = [&] {
    std::array<T, most_rows_in_lanes> random;
    fill_random(context, column_major(random.data(), most_rows_in_lanes, 1), 1);
    return random;
  }();
  const auto [n, sides] = extents_of(x, group[0]);
  Lanes<T> lanes(context, group, n, n + sides + 1);
  lanes.load(a, 0);
  lanes.load(b, n);
  LaneSizes<T> sizes;
  lanes.kernel.solve_with_probe(lanes.matrix, probe.data(), lanes.failures, sizes);
  lanes.store(x, n);
  const auto& [of_a, of_u, of_probe, of_x] = sizes;
  for (Index k = 0; k < group.count; ++k)
    passed[group[k]] = lanes.failures[k] < 0 && passes_screen<T>(n, of_a[k], of_u[k], of_probe[k], of_x[k]);
}

template <Scalar T>
Outcomes checked_solve_each(const BatchPlan& plan, const Batch<const T>& a, const Batch<const T>& b,
                            const Batch<T>& x) {
  const Context& context = plan.context();
  std::vector<char> passed(plan.size());
  const Index most_rows = plan.size() >= least_batch_for_lanes ? most_rows_in_lanes : most_rows_alone;
  const auto fits = [&](Index k) {
    const auto [n, sides] = extents_of(x, k);
    return 0 < n && n <= most_rows && sides <= most_sides_in_lanes;
  };
  const Index lanes = runtime::kernels<LaneKernels<T>>(context).lanes;
  plan.for_each_group([&](Index k) { return fits(k) ? lanes : 1; },
                      [&](Group group) {
                        if (fits(group[0])) screen_in_lanes(context, group, a, b, x, passed);
                      });
  if (std::ranges::count(passed, 0) == 0) return Outcomes(plan.size());
  std::vector<Outcome> outcomes(plan.size());
  plan.for_each_member([&](Index k) {
    if (passed[k] == 0) outcomes[k] = solve_with_care(context, a[k], b[k], x[k]);
  });
  return outcomes;
}

template <class From, class To>
void convert_each(const BatchPlan& plan, const Batch<const From>& from, const Batch<To>& to, Index offset) {
  plan.for_each_member([&](Index k) {
    const MatrixView<const From> source = from[k];
    const MatrixView<To> result = to[k];
    for (Index i = 0; i < source.rows(); ++i) result(i, 0) = static_cast<To>(source(i, 0) + offset);
  });
}

}  // namespace

template <Scalar T>
constinit const BatchKernels<T> BatchKernels<T>::on_cpu{.lu_factor = lu_factor_each<T>,
                                                        .lu_solve = lu_solve_each<T>,
                                                        .cholesky_factor = cholesky_factor_each<T>,
                                                        .cholesky_solve = cholesky_solve_each<T>,
                                                        .solve_triangular = solve_triangular_each<T>,
                                                        .qr_factor = qr_factor_each<T>,
                                                        .solve = solve_each<T>,
                                                        .checked_solve = checked_solve_each<T>,
                                                        .log_determinant = log_determinant_each<T>,
                                                        .solve_tridiagonal = solve_tridiagonal_each<T>,
                                                        .set_identity = set_identity_each<T>,
                                                        .keep_triangle = keep_triangle_each<T>};

constinit const IntegerKernels IntegerKernels::on_cpu{.narrow = convert_each<Index, std::int32_t>,
                                                      .widen = convert_each<std::int32_t, Index>};

TILEWORK_INSTANTIATE_TABLE(BatchKernels, on_cpu)

}  // namespace tilework::linalg
