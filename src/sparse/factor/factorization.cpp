// Runs the fronts on threads. Each front adds its children in the order of the tree, so any schedule gives one result.
#include <list>

#include <fmt/format.h>

#include "sparse/factor/front_worker.hpp"
#include "sparse/factor/schedule.hpp"

namespace tilework::sparse {
namespace {

template <Scalar T>
class TreeRun {
 public:
  TreeRun(SharedState<T>& shared, const NumericOptions& options)
      : shared_(shared),
        fronts_(shared.factors.analysis->fronts),
        options_(options),
        schedule_(schedule_fronts(shared.context, *shared.factors.analysis,
                                  real_operations<T> * (shared.factors.analysis->is_symmetric ? 1 : 2))) {}

  /// The failure that a single thread would have met first.
  Outcome run() {
    std::atomic<std::size_t> next = 0;
    const auto count = static_cast<int>(std::min<Index>(schedule_.threads, std::ssize(schedule_.subtrees)));
    detail::run_team(count, [&](bool is_caller) {
      Member member{new_worker(), is_caller};
      try {
        for (std::size_t k = 0; (k = next++) < schedule_.subtrees.size();) {
          const Range range = schedule_.subtrees[k];
          for (auto f = static_cast<Id>(range.first); f < range.end() && f < stop_at_; ++f)
            take(member, f, fronts_[f].parent < range.end());
        }
      } catch (...) {
        stop_at_ = 0;
        throw;
      }
    });
    for (FrontWorker<T>& worker : workers_) worker.trim();
    Member member{workers_.front(), true};
    for (const Id f : schedule_.top) {
      if (f < stop_at_) take(member, f, true);
    }
    if (options_.progress) options_.progress(1);
    return outcome_;
  }

 private:
  struct Member {
    FrontWorker<T>& worker;
    bool is_caller;
    double unreported = 0;
  };

  FrontWorker<T>& new_worker() {
    std::list<FrontWorker<T>> own;
    own.emplace_back(shared_);
    const std::lock_guard guard(shared_.lock);
    workers_.splice(workers_.end(), own);
    return workers_.back();
  }

  void take(Member& member, Id f, bool is_parent_ours) {
    if (const Outcome outcome = member.worker.factor(f, is_parent_ours); !outcome.ok())
      record(f, outcome.status() == Status::singular && shared_.factors.diagonal.empty() && has_grown(f)
                    ? Outcome(Status::out_of_range)
                    : outcome);
    constexpr double work_between_reports = 2e7;
    member.unreported += work_of(fronts_[f]);
    if (member.unreported < work_between_reports) return;
    const double done = done_ += std::exchange(member.unreported, 0);
    runtime::poll(shared_.context);
    if (member.is_caller && options_.progress) options_.progress(std::min(done / schedule_.work, 1.0));
  }

  /// A zero pivot of LU means nothing if it comes from the cancellation of elements that had grown. A is scaled to 1.
  bool has_grown(Id root) const {
    constexpr Real<T> most_growth = 1e4;
    for (Id f = fronts_[root].first_descendant; f <= root; ++f) {
      const DenseFront<T> front = shared_.factors.dense(f);
      const std::span elements(front.panel.data(), front.panel.size() + front.upper.size());
      if (!std::ranges::all_of(elements, [](T x) { return magnitude(x) <= most_growth; })) return true;
    }
    return false;
  }

  /// LDL goes on past a zero pivot, so that it has the whole inertia. A failure that stops it outranks those.
  void record(Id f, const Outcome& outcome) {
    const bool stops = shared_.factors.diagonal.empty() || outcome.status() != Status::singular;
    const std::lock_guard guard(shared_.lock);
    if (std::pair(!stops, f) > rank_of_outcome_) return;
    rank_of_outcome_ = {!stops, f};
    outcome_ = outcome;
    if (stops && f < stop_at_) stop_at_ = f;
  }

  SharedState<T>& shared_;
  const std::vector<Front>& fronts_;
  const NumericOptions& options_;
  const Schedule schedule_;
  std::list<FrontWorker<T>> workers_;
  std::atomic<Id> stop_at_ = std::numeric_limits<Id>::max();
  std::atomic<double> done_ = 0;
  Outcome outcome_;
  std::pair<bool, Id> rank_of_outcome_{true, std::numeric_limits<Id>::max()};
};

}  // namespace

template <Scalar T>
Factorization<T>::Factorization(std::shared_ptr<const Analysis> of_pattern)
    : analysis(std::move(of_pattern)), outcome(analysis->outcome) {
  const Id n = analysis->size();
  constexpr double always_fits = 16 * mib;  // Asking the system would take as long as factoring.
  if (analysis->cost.bytes > always_fits) {
    require_memory(fmt::format("factoring a sparse {0}×{0} {1} matrix into {2} entries", n, scalar_name<T>,
                               analysis->cost.factor_entries),
                   analysis->cost.bytes);
  }
  storage = detail::allocate(Device::cpu(), analysis->storage * size_of<T>, detail::Contents::unspecified);
  scales = linalg::Scales(n, n);
  fronts.resize(analysis->fronts.size());
  coupling.resize(analysis->coupling.others.size());
  row_unknowns.resize(n);
  col_unknowns.resize(n);
}

template <Scalar T>
void factor(const Context& context, std::span<const T> values, const linalg::Scales& scales,
            const NumericOptions& options, Factorization<T>& factors) {
  const Analysis& analysis = *factors.analysis;
  factors.method = options.method;
  if (!analysis.outcome.ok() || analysis.size() == 0) return;
  factors.outcome = Outcome(Status::not_converged);  // In case of an exception.
  factors.grown_fronts.clear();
  const bool has_diagonal = options.method == SparseMethod::ldl || options.method == SparseMethod::symmetric_ldl;
  factors.diagonal.resize(has_diagonal ? analysis.size() : 0);
  for (Id k = 0; k < analysis.size(); ++k) {
    factors.scales.rows[k] = scales.rows[analysis.row_order[k]];
    factors.scales.cols[k] = scales.cols[analysis.col_order[k]];
  }
  const EntryLists& coupling = analysis.coupling;
  for (Id j = 0; j < analysis.size() && !coupling.others.empty(); ++j) {
    for (Index k = coupling.starts[j]; k < coupling.starts[j + 1]; ++k)
      factors.coupling[k] =
          shifted(values[coupling.sources[k]], factors.scales.rows[coupling.others[k]] + factors.scales.cols[j]);
  }

  const double threshold = !options.is_strict ? Pivoting().threshold : has_diagonal ? 0.25 : 1;
  SharedState<T> shared{context, values, {threshold, factors.is_hermitian()}, factors, {}, {}};
  shared.waiting.resize(analysis.fronts.size());
  shared.depth_parities.resize(analysis.fronts.size());
  for (Index f = std::ssize(analysis.fronts) - 1; f >= 0; --f) {
    const Id parent = analysis.fronts[f].parent;
    shared.depth_parities[f] = parent == none ? 0 : 1 - shared.depth_parities[parent];
  }
  const Outcome outcome = TreeRun<T>(shared, options).run();
  factors.outcome =
      outcome.index() < 0 ? outcome : Outcome(outcome.status(), analysis.col_order[outcome.index()], outcome.culprit());
}

#define INSTANTIATE(T) template struct Factorization<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
TILEWORK_INSTANTIATE(factor)

}  // namespace tilework::sparse
