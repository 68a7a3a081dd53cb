// Batches under the policy of `solve`. Plain LU is tried on all members together, and screened by the growth of U and
// by the solution for a random vector. Only the members that fail the screen are solved again, each with full care.
#include <tilework/array/random.hpp>
#include <tilework/linalg/solve.hpp>

#include "blas/column_sizes.hpp"
#include "linalg/batch_lanes.hpp"
#include "linalg/relocation.hpp"
#include "linalg/solution_range.hpp"

namespace tilework {
namespace {

/// One problem of up to this many rows is quickest in a lane too.
constexpr Index most_rows_alone = 8;

/// The largest elements of A, of U, and of the solutions for the probe and for B.
template <Scalar T>
bool passes_screen(Index n, double of_a, double of_u, double of_probe, double of_x) {
  constexpr double margin = probe_margin<T>;  // Such a condition also shows that the matrix is not badly scaled.
  const double least_normal = std::sqrt(std::numeric_limits<Real<T>>::min());
  const double most_growth = 8 + static_cast<double>(n) / 4;
  return of_u <= most_growth * of_a && of_a * of_probe * 2 * unit_roundoff<T> < margin && of_a > least_normal &&
         of_a * least_normal < 1 && std::isfinite(of_x);
}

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
void screen_on_gpu(const Context& context, const Batch<const T>& a, const Batch<const T>& b, const Batch<T>& x,
                   std::span<char> passed) {
  if (!TILEWORK_HAS_GPU) return;
  const Index count = a.size(), n = a[0].rows(), sides = x[0].cols();
  auto factors = Array<T, 3>::uninitialized({n, n, count}, context.device());
  auto solutions = Array<T, 3>::uninitialized({n, sides, count}, context.device());
  auto probes = Matrix<T>::uninitialized({n, count}, context.device());
  auto pivots = Matrix<Index>::uninitialized({n, count}, context.device());
  const auto copy_all = [&](const Batch<const T>& from, const Batch<T>& to) {
    if (!from.is_list() && !to.is_list()) return unchecked::copy(context, from.whole(), to.whole());
    for (Index k = 0; k < count; ++k) unchecked::copy(context, from[k], to[k]);
  };
  const auto largest_in_each = [&](const auto& stack) {
    const Index size = stack.size() / count;
    return measure_columns_on_gpu<T>(context, column_major(stack.data(), size, count, size, context.device()),
                                     Measure::largest_part);
  };
  copy_all(a, factors);
  copy_all(b, solutions);
  Vector<T> probe(n);
  fill_random(host_side(context), as_matrix(probe), 1);
  const Vector<T> uploaded = to_array(context, probe);
  unchecked::copy(context, MatrixView<const T>(uploaded.data(), {n, count}, {1, 0}, context.device()), probes.view());

  const std::vector<Real<T>> of_a = largest_in_each(factors);
  const batched::Outcomes outcomes = batched::lu_factor<T>(context, factors, pivots);
  batched::lu_solve<T>(context, factors, pivots, solutions);
  batched::lu_solve<T>(context, factors, pivots, probes);
  batched::keep_triangle<T>(context, factors, Triangle::upper);
  copy_all(solutions, x);
  const std::vector<Real<T>> of_u = largest_in_each(factors), of_x = largest_in_each(solutions),
                             of_probe = largest_in_each(probes);
  for (Index k = 0; k < count; ++k)
    passed[k] = outcomes[k].ok() && passes_screen<T>(n, of_a[k], of_u[k], of_probe[k], of_x[k]);
}

/// NaN spreads to the solution, as it would through LU.
template <Scalar T>
Outcome solve_with_care(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                        const MatrixView<T>& x) {
  SolveReport report = detail::solve_system<T>(context, a, b, x, {.allows_singular = true});
  if (report.ok()) return report.is_nearly_singular ? Outcome(Status::nearly_singular) : Outcome();
  if (report.status() == Status::singular) return report;
  Outcome plain = batched::solve<T>(context, std::span(&a, 1), std::span(&b, 1), std::span(&x, 1))[0];
  return plain.ok() ? Outcome(report.status()) : plain;
}

}  // namespace

template <Scalar T>
batched::Outcomes batched::checked_solve(const Context& context, const Batch<const T>& a, const Batch<const T>& b,
                                         const Batch<T>& x) {
  const BatchPlan plan("batched::checked_solve", context, {{"a", a}, {"x", x}, {"b", b}},
                       [](Index n, Index, Index sides) {
                         return BatchPlan::Shapes{{{{n, n}}, {{n, sides}}, {{n, sides}}}};
                       });
  std::vector<Outcome> outcomes;
  std::vector<char> passed(plan.size());
  if (TILEWORK_ON_GPU(context)) {
    const std::vector<MatrixView<const T>> all_a = a.members(context), all_b = b.members(context);
    const std::vector<MatrixView<T>> all_x = x.members(context);
    const auto is_like_first = [&](const MatrixView<T>& member) { return member.extents() == all_x[0].extents(); };
    const bool has_pointers = !a.pointers().empty() || !b.pointers().empty() || !x.pointers().empty();
    if (plan.size() > 0 && !all_x[0].empty() && !has_pointers && std::ranges::all_of(all_x, is_like_first))
      screen_on_gpu(context, a, b, x, passed);
    outcomes.resize(plan.size());
    for (Index k = 0; k < plan.size(); ++k) {
      if (passed[k] == 0) outcomes[k] = solve_with_care(context, all_a[k], all_b[k], all_x[k]);
    }
    return outcomes;
  }

  const Index most_rows = plan.size() >= least_batch_for_lanes ? most_rows_in_lanes : most_rows_alone;
  const auto fits = [&](Index k) {
    const auto [n, sides] = extents_of(x, k);
    return 0 < n && n <= most_rows && sides <= most_sides_in_lanes;
  };
  const Index lanes = kernels<LaneKernels<T>>(context).lanes;
  plan.for_each_group([&](Index k) { return fits(k) ? lanes : 1; },
                      [&](Group group) {
                        if (fits(group[0])) screen_in_lanes(context, group, a, b, x, passed);
                      });
  if (std::ranges::count(passed, 0) == 0) return Outcomes(plan.size());
  outcomes.resize(plan.size());
  plan.for_each_member([&](Index k) {
    if (passed[k] == 0) outcomes[k] = solve_with_care(context, a[k], b[k], x[k]);
  });
  return outcomes;
}

TILEWORK_INSTANTIATE(batched::checked_solve)

}  // namespace tilework
