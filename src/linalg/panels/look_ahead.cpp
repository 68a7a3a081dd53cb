#include "linalg/panels/look_ahead.hpp"

#include <mutex>
#include <optional>
#include <vector>

#include <tilework/runtime/parallel.hpp>

#include "runtime/spin.hpp"

namespace tilework::linalg {
namespace {

/// Multiply-adds that keep a thread busy for long enough to repay sharing the matrix with it.
constexpr double work_per_thread = 100000;
/// How far the factored panels may run ahead of the rest of the matrix.
constexpr Index most_panels_ahead = 2;
/// Half of so many columns still repay packing a panel.
constexpr Index wide_share = 384;

/// Wide panels make the updates efficient, and narrow ones keep the threads from waiting for them. So a panel is a
/// fixed fraction of what is left, and a matrix too small to share is a single one.
Index panel_width(Index columns, Index first, Index widest) {
  constexpr Index widest_single = 64;
  constexpr Index fraction = 6;
  constexpr Index narrowest = 48;
  if (columns <= widest_single) return columns;
  return std::min(std::clamp(round_down((columns - first) / fraction, 16), narrowest, widest), columns - first);
}

/// Either factors the panel `source`, or applies it to the panels `targets`.
struct Task {
  Index source;
  Range targets;

  bool factors() const { return targets.first == source; }
};

/// Which tasks are ready. Not thread-safe.
class Schedule {
 public:
  Schedule(const std::vector<Range>& panels, int threads, int stages) : threads_(threads), stages_(stages) {
    for (const Range panel : panels) panels_.push_back({panel});
    wanted_ = std::ssize(panels_);
  }

  Range columns_of(Range panels) const {
    const Index first = panels_[panels.first].columns.first;
    return {first, panels_[panels.end() - 1].columns.end() - first};
  }

  std::optional<Task> claim() {
    const std::optional<Task> task = most_urgent();
    if (task) {
      for (Index j = task->targets.first; j < task->targets.end(); ++j) panels_[j].busy = true;
      ++running_;
    }
    return task;
  }

  void complete(const Task& task) {
    for (Index j = task.targets.first; j < task.targets.end(); ++j) {
      panels_[j].busy = false;
      ++panels_[j].updates;
    }
    if (task.factors()) ++factored_;
    --running_;
  }

  /// Factors no more panels. Those already factored are still applied, so the result does not depend on timing.
  void stop() { wanted_ = factored_; }

  /// To be asked when nothing could be claimed.
  bool finished() const { return running_ == 0; }

  double fraction_done() const {
    const double left = factored_ == std::ssize(panels_) ? 0
                                                         : 1 - static_cast<double>(panels_[factored_].columns.first) /
                                                                   static_cast<double>(panels_.back().columns.end());
    return 1 - left * left * left;
  }

 private:
  struct PanelState {
    Range columns;
    Index updates = 0;
    bool busy = false;
  };

  bool can_update(Index j) const { return !panels_[j].busy && panels_[j].updates < factored_; }

  std::optional<Task> most_urgent() const {
    const Index count = std::ssize(panels_);
    const Index next = factored_;
    if (next < wanted_ && !panels_[next].busy && panels_[next].updates == next) return Task{next, {next, 1}};
    const auto stage_of = [&](Index j) { return panels_[j].columns.first * stages_ / panels_.back().columns.end(); };
    for (Index end = next + 1; end <= count; ++end) {
      if (end < count && stage_of(end) == stage_of(end - 1)) continue;
      if (const std::optional<Task> task = most_urgent_update(end)) return task;
    }
    return std::nullopt;
  }

  /// Among the first `count` panels.
  std::optional<Task> most_urgent_update(Index count) const {
    const Index next = factored_;
    Index oldest = -1;
    for (Index j = next; j < count; ++j) {
      if (can_update(j) && (oldest < 0 || panels_[j].updates < panels_[oldest].updates)) oldest = j;
    }
    if (oldest < 0) return std::nullopt;
    const Index source = panels_[oldest].updates;
    if (threads_ == 1) return Task{source, {oldest, count - oldest}};

    // The next panel comes first, unless that would leave the rest of the matrix ever further behind.
    if (next < wanted_ && can_update(next) && source + most_panels_ahead >= factored_)
      return Task{panels_[next].updates, {next, 1}};

    // Each update packs its source again, so it takes a thread's whole share of the columns at once; but half of a wide
    // one, since the first columns of a triangle are most of its work.
    const Index first_open = stages_ == 1 ? source + 1 : next;
    const Index whole_share = columns_of({first_open, count - first_open}).count / threads_;
    const Index share = whole_share > wide_share ? whole_share / 2 : whole_share;
    Range targets{oldest, 1};
    while (targets.end() < count && can_update(targets.end()) && panels_[targets.end()].updates == source &&
           columns_of(targets).count < share) {
      ++targets.count;
    }
    return Task{source, targets};
  }

  std::vector<PanelState> panels_;
  int threads_, stages_;
  Index factored_ = 0;
  Index wanted_ = 0;
  int running_ = 0;
};

/// Tasks last microseconds and the schedule is held for nanoseconds, too briefly to sleep on.
class SpinLock {
 public:
  void lock() {
    runtime::wait_until(
        [&] { return !held_.test(std::memory_order_relaxed) && !held_.test_and_set(std::memory_order_acquire); });
  }
  void unlock() { held_.clear(std::memory_order_release); }

 private:
  std::atomic_flag held_;
};

}  // namespace

bool is_single_panel(Index columns) { return panel_width(columns, 0, uncut_depth) == columns; }

std::vector<Range> panels_of(Index columns, Index widest) {
  std::vector<Range> panels;
  for (Index first = 0; first < columns; first = panels.back().end())
    panels.push_back({first, panel_width(columns, first, widest)});
  return panels;
}

void factor_with_look_ahead(const Context& context, const ColumnTasks& steps, const FactorOptions& options) {
  if (steps.columns == 0) return;
  if (is_single_panel(steps.columns)) {
    steps.factor_panel({0, steps.columns});  // Outside a team, so its own kernels may use the threads.
    if (options.progress) options.progress(1);
    return;
  }

  const int threads = threads_for(context, steps.work, work_per_thread);
  Schedule schedule(panels_of(steps.columns, steps.widest), threads, steps.stages);
  SpinLock mutex;
  std::atomic<Index> completed = 0;
  std::atomic<bool> abandoned = false;

  const auto work = [&](bool is_caller) {
    std::unique_lock lock(mutex);
    while (!abandoned) {
      const std::optional<Task> task = schedule.claim();
      if (!task && schedule.finished()) return;
      const Index seen = completed;
      const double fraction = schedule.fraction_done();
      lock.unlock();
      if (!task) {
        runtime::wait_until([&] { return completed != seen || abandoned; });
        lock.lock();
        continue;
      }
      if (is_caller && options.progress) options.progress(fraction);
      const Range source = schedule.columns_of({task->source, 1});
      if (task->factors()) {
        steps.factor_panel(source);
      } else {
        steps.update(source, schedule.columns_of(task->targets));
      }
      lock.lock();
      schedule.complete(*task);
      if (task->factors() && steps.stop_on != nullptr && steps.stop_on->is_set()) schedule.stop();
      ++completed;
    }
  };
  detail::run_team(threads, [&](bool is_caller) {
    try {
      work(is_caller);
    } catch (...) {
      abandoned = true;
      throw;
    }
  });
  if (options.progress) options.progress(1);
}

}  // namespace tilework::linalg
