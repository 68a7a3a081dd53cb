// The tree is cut at the height for which the predicted time is least (Geist and Ng, 1989).
#include "sparse/factor/schedule.hpp"

#include <numeric>
#include <queue>

#include <tilework/runtime/parallel.hpp>

#include "sparse/ordering/orderings.hpp"

namespace tilework::sparse {
namespace {

constexpr double work_per_thread = 5e5;
/// The share of their time that threads use inside one front.
constexpr double efficiency_in_front = 0.8;

struct Cut {
  Schedule schedule;
  double time = 0;
};

Cut cut_at(double limit, const std::vector<double>& work_before, const Analysis& analysis, int threads) {
  const auto work_in = [&](Index first, Index end) { return work_before[end] - work_before[first]; };
  Cut cut{{.subtrees = {}, .top = {}, .threads = threads, .work = work_before.back()}};
  std::vector<detail::Range>& subtrees = cut.schedule.subtrees;
  for (Id f = static_cast<Id>(analysis.fronts.size()) - 1; f >= 0; --f) {
    const Id first = analysis.fronts[f].first_descendant;
    if (work_in(first, f + 1) > limit) {
      const double own = work_in(f, f + 1);
      cut.time += own / std::clamp(own / (8 * work_per_thread), 1.0, efficiency_in_front * threads);
      cut.schedule.top.push_back(f);
      continue;
    }
    if (!subtrees.empty() && subtrees.back().first == f + 1 && work_in(first, subtrees.back().end()) < limit / 8) {
      subtrees.back() = {first, subtrees.back().end() - first};
    } else {
      subtrees.push_back({first, f + 1 - first});
    }
    f = first;
  }
  std::ranges::reverse(cut.schedule.top);
  std::ranges::sort(subtrees, std::greater(), [&](detail::Range range) { return work_in(range.first, range.end()); });

  std::priority_queue loads{std::greater<>(), std::vector<double>(threads)};
  double longest = 0;
  for (const detail::Range range : subtrees) {
    const double load = loads.top() + work_in(range.first, range.end());
    loads.pop();
    loads.push(load);
    longest = std::max(longest, load);
  }
  // The predicted work of a task may be a tenth off, which shorter tasks would even out.
  cut.time += longest + (subtrees.empty() ? 0 : 0.1 * work_in(subtrees[0].first, subtrees[0].end()));
  return cut;
}

}  // namespace

double work_of(const Front& front) {
  return front_operations(front.pivots, front.border) + overhead_of_front(front.border);
}

Schedule schedule_fronts(const Context& context, const Analysis& analysis, double work_factor) {
  std::vector<double> work_before(analysis.fronts.size() + 1);
  for (std::size_t f = 0; f < analysis.fronts.size(); ++f)
    work_before[f + 1] = work_before[f] + work_of(analysis.fronts[f]);
  const double work = work_before.back();
  const int threads = threads_for(context, work * work_factor, work_per_thread);
  if (threads == 1) return {{{0, std::ssize(analysis.fronts)}}, {}, 1, work};
  Cut best = cut_at(1.1 * work / threads, work_before, analysis, threads);
  for (const double share : {0.55, 0.3, 0.15, 0.05}) {
    Cut other = cut_at(share * work / threads, work_before, analysis, threads);
    if (other.time < best.time) best = std::move(other);
  }
  return std::move(best.schedule);
}

}  // namespace tilework::sparse
