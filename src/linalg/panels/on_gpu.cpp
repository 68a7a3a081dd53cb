// Panels of columns are dealt to the GPUs in turn. A panel is copied into a panel buffer, factored there by its GPU or
// by the CPU, and sent to all. The next panel is updated first, on the urgent stream, so that it is factored while the
// bulk stream updates the rest.
//
// If the columns do not all fit, they are taken a slab at a time, and each slab first gets the updates of all earlier
// panels (Dongarra, Hammarling and Walker, 1997). Every move of a matrix goes through the panel buffers too.
#include "linalg/panels/on_gpu.hpp"

#include <deque>

#include "blas/gemm/product.hpp"
#include "blas/mixed/problems.hpp"
#include "linalg/common/gpu/launches.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/panels/endpoint.hpp"
#include "runtime/context_state.hpp"
#include "runtime/driver.hpp"

namespace tilework::linalg {
namespace {

/// Wide panels make the updates efficient, and narrow ones start them sooner.
Index gpu_panel_width(Indices<2> extents, const FactorOptions& options,
                      Index runtime::gpu_tuning::PanelWidths::*usual) {
  const runtime::gpu_tuning::PanelWidths& widths =
      runtime::gpu_tuning::panel_widths_for(std::min(extents[0], extents[1]));
  return std::min(options.panel_width > 0 ? options.panel_width : widths.*usual, extents[1]);
}

/// Whether one GPU holds the whole matrix, where the caller has it.
template <Scalar T>
bool stays_in_place(const MatrixView<T>& a, const FactorOptions& options) {
  return options.gpus == 1 && a.device().is_gpu();
}

template <Scalar T, class Result>
class Factorization {
 public:
  Factorization(const Context& context, const PanelSteps<T, Result>& steps, const MatrixView<T>& a,
                const VectorView<Result>& results, FailureSlot failure, const FactorOptions& options, Updates precision)
      : steps_(steps),
        options_(options),
        precision_(precision),
        a_(a),
        results_(results),
        failure_(failure),
        diagonal_(std::min(a.rows(), a.cols())),
        width_(gpu_panel_width(a.extents(), options, steps.width_on_gpu)),
        gpus_(static_cast<int>(std::min<Index>(options.gpus, divide_up(a.cols(), width_)))),
        is_in_place_(stays_in_place(a, options)),
        packs_panels_(!is_in_place_ || options.hybrid || a.row_stride() != 1 || a.col_stride() * size_of<T> % 16 != 0),
        band_(steps.is_lower ? Band::of(Triangle::lower) : Band()) {
    const bool uses_host = options.hybrid || a.device().is_cpu();
    if (uses_host || gpus_ > 1 || options.progress) runtime::require_able_to_wait(context);
    const Index panel_buffer_bytes = round_up(bytes_of({a.rows(), packs_panels_ ? width_ : 0}), alignment);
    for (int k = 0; k < gpus_; ++k) {
      const Device device = Device::gpu((context.device().index() + k) % gpu_count());
      workers_.emplace_back(k == 0 ? context : Context({.device = device}), panel_buffer_bytes,
                            a.cols() > width_ && !is_recording(context));
    }
    if (uses_host) host_.emplace(runtime::host_context(context), panel_buffer_bytes, false);
    make_room();
    for (Worker& worker : workers_) {
      detail::zero_bytes(worker.bulk, worker.failure.data(), size_of<Index>);
      worker.join_urgent();
    }
  }

  void run() {
    for_each_block({0, a_.cols()}, slab_width_, [&](Range slab) {
      slab_ = slab;
      if (!is_in_place_) for_each_block(slab, width_, [&](Range cols) { load(cols); });
      for_each_block({0, std::min(slab.end(), diagonal_)}, width_, [&](Range cols) {
        if (cols.first < slab.first) {
          fetch(cols);
        } else {
          factor(cols);
        }
        update(cols);
      });
      for (const Worker& worker : workers_) worker.join_urgent();
      if (!is_in_place_) for_each_block(slab, width_, [&](Range cols) { store(cols); });
    });
    if (failure_.data() != nullptr)
      detail::copy_within(first().urgent, first().failure.data(), size_of<Index>, failure_.data());
    first().join_bulk();
  }

 private:
  static constexpr Index alignment = 256;

  struct Worker : Endpoint {
    Worker(const Context& context, Index panel_buffer_bytes, bool overlaps)
        : Endpoint(context, panel_buffer_bytes, overlaps), failure(bulk, 1) {}
    Worker(const Worker&) = delete;
    Worker& operator=(const Worker&) = delete;
    ~Worker() {
      runtime::attempt_on(device(), [&] { join_bulk(); });
    }

    Scratch<Index> failure;
    std::optional<Work<T>> storage;
    /// Its share of the slab.
    MatrixView<T> columns;
  };

  Worker& first() { return workers_.front(); }
  Endpoint& home() { return a_.device().is_cpu() ? *host_ : first(); }
  Worker& owner_of(Index j) { return workers_[(j - slab_.first) / width_ % gpus_]; }

  /// How many of the slab's columns before column j are held by worker k.
  Index held_before(int k, Index j) const {
    const Index place = std::max<Index>(j - slab_.first, 0), round = width_ * gpus_;
    return place / round * width_ + std::clamp<Index>(place % round - k * width_, 0, width_);
  }

  /// Columns that have one owner, from row `top` down.
  MatrixView<T> held(Range cols, Index top) {
    const int k = static_cast<int>((cols.first - slab_.first) / width_ % gpus_);
    return workers_[k].columns.col_range(held_before(k, cols.first), cols.count).rows_from(top);
  }

  /// Takes the widest slabs for which each GPU has room, beside the scratch memory of the steps.
  void make_room() {
    slab_width_ = a_.cols();
    first().columns = a_;
    if (is_in_place_) return;
    const Index panel_bytes = padded_stride<T>(a_.rows()) * width_ * size_of<T>;
    Index panels = std::clamp<Index>(options_.slab_bytes / panel_bytes, 1, divide_up(a_.cols(), width_ * gpus_));
    for (;; panels = panels * 3 / 4) {
      try {
        for (Worker& worker : workers_) {
          worker.columns = worker.storage.emplace(worker.bulk, a_.rows(), panels * width_);
          const ScratchBytes spare(worker.bulk,
                                   2 * panel_bytes + 2 * steps_.t_blocks * width_ * panels * width_ * size_of<T>);
        }
        slab_width_ = panels * width_ * gpus_;
        return;
      } catch (const OutOfMemory&) {
        if (panels == 1) throw;
        for (Worker& worker : workers_) worker.storage.reset();
      }
    }
  }

  // A panel buffer holds a failure slot, the results, the T factor and the matrix.

  Index t_factor_offset() const { return round_up(size_of<Index> + width_ * size_of<Result>, alignment); }
  Index matrix_offset() const {
    return t_factor_offset() + round_up(steps_.t_blocks * width_ * width_ * size_of<T>, alignment);
  }
  Index bytes_of(Indices<2> extents) const {
    return matrix_offset() + padded_stride<T>(extents[0]) * extents[1] * size_of<T>;
  }

  Panel<T, Result> panel_at(const Endpoint& endpoint, Range cols, Index top) const {
    std::byte* const panel_buffer = endpoint.panel_buffer(step_);
    const Index rows = a_.rows() - top;
    const MatrixView<T> t_factor = column_major(reinterpret_cast<T*>(panel_buffer + t_factor_offset()),
                                                steps_.t_blocks * cols.count, cols.count, -1, endpoint.device());
    if (!packs_panels_) {
      return {cols.first,
              at_home(cols, top),
              results_.empty() ? results_ : results_.row_range(cols.first, cols.count),
              t_factor,
              FailureSlot(workers_.front().failure.data(), cols.first),
              cols.end() == a_.cols()};
    }
    return {cols.first,
            column_major(reinterpret_cast<T*>(panel_buffer + matrix_offset()), rows, cols.count, padded_stride<T>(rows),
                         endpoint.device()),
            vector_view(reinterpret_cast<Result*>(panel_buffer + size_of<Index>), cols.count, 1, endpoint.device()),
            t_factor,
            FailureSlot(reinterpret_cast<Index*>(panel_buffer), cols.first),
            cols.end() == a_.cols()};
  }

  /// Starts a step by copying `source` into the endpoint's panel buffer.
  Panel<T, Result> pack(const Endpoint& endpoint, const MatrixView<T>& source, Range cols, Index top) {
    endpoint.claim(++step_);
    const Panel<T, Result> panel = panel_at(endpoint, cols, top);
    copy_band<T>(endpoint.urgent, source, panel.matrix, band_);
    sent_bytes_ = bytes_of(source.extents());
    return panel;
  }

  void send(Endpoint& from, const Endpoint& to) { from.send(step_, sent_bytes_, to); }
  void broadcast(Endpoint& from) {
    for (const Worker& worker : workers_) send(from, worker);
  }

  MatrixView<T> at_home(Range cols, Index top) const { return a_.col_range(cols.first, cols.count).rows_from(top); }
  Index top_of(Range cols) const { return steps_.is_lower ? cols.first : 0; }

  void load(Range cols) {
    const Index top = top_of(cols);
    Worker& owner = owner_of(cols.first);
    pack(home(), at_home(cols, top), cols, top);
    send(home(), owner);
    copy_band<T>(owner.urgent, panel_at(owner, cols, top).matrix, held(cols, top), band_);
  }

  void store(Range cols) {
    const Index top = top_of(cols);
    Worker& owner = owner_of(cols.first);
    pack(owner, held(cols, top), cols, top);
    send(owner, home());
    copy_band<T>(home().urgent, panel_at(home(), cols, top).matrix, at_home(cols, top), band_);
  }

  /// Gives every worker a panel of an earlier slab.
  void fetch(Range cols) {
    pack(home(), at_home(cols, cols.first), cols, cols.first);
    send(home(), first());
    const Panel<T, Result> panel = panel_at(first(), cols, cols.first);
    if (!results_.empty()) unchecked::copy(first().urgent, results_.row_range(cols.first, cols.count), panel.results);
    if (steps_.restore_t_factor != nullptr) steps_.restore_t_factor(first().urgent, panel);
    broadcast(first());
  }

  /// Factors a panel, and gives it to every worker.
  void factor(Range cols) {
    Worker& owner = owner_of(cols.first);
    if (packs_panels_) {
      factor_in_panel_buffer(owner, cols);
    } else {
      owner.claim(++step_);
      steps_.factor(owner.urgent, panel_at(owner, cols, cols.first));
    }
    if (options_.progress) report(owner, cols.first);
  }

  void factor_in_panel_buffer(Worker& owner, Range cols) {
    const Panel<T, Result> panel = pack(owner, held(cols, cols.first), cols, cols.first);
    detail::copy_within(owner.urgent, owner.failure.data(), size_of<Index>, panel.failure.data());
    Endpoint& factorer = options_.hybrid ? *host_ : owner;
    send(owner, factorer);
    steps_.factor(factorer.urgent, panel_at(factorer, cols, cols.first));
    send(factorer, owner);
    broadcast(owner);

    copy_band<T>(owner.urgent, panel.matrix, held(cols, cols.first), band_);
    for (const Worker& worker : workers_)
      detail::copy_within(worker.urgent, worker.panel_buffer(step_), size_of<Index>, worker.failure.data());
    if (!results_.empty())
      unchecked::copy(first().urgent, panel_at(first(), cols, cols.first).results,
                      results_.row_range(cols.first, cols.count));
  }

  /// Applies the panel in the panel buffers to the slab's columns on its right.
  void update(Range panel) {
    const auto apply = [&](const Worker& worker, const Context& stream, const MatrixView<T>& right, Index start) {
      if (!right.empty())
        steps_.update(stream, panel_at(worker, panel, panel.first), {right, start - panel.first, precision_});
    };
    for (const Worker& worker : workers_) worker.join_bulk();

    Index rest = std::max(panel.end(), slab_.first);
    if (rest == panel.end() && rest < std::min(slab_.end(), diagonal_)) {
      const Range next{rest, std::min(width_, diagonal_ - rest)};
      const Worker& owner = owner_of(next.first);
      owner.claim(step_ + 1);  // Then those columns have had all their earlier updates.
      apply(owner, owner.urgent, held(next, panel.first), next.first);
      rest = next.end();
    }

    if (steps_.is_lower && gpus_ > 1) {  // Each block of columns starts at another place on the diagonal.
      for_each_block({rest, slab_.end() - rest}, width_, [&](Range cols) {
        apply(owner_of(cols.first), owner_of(cols.first).bulk, held(cols, panel.first), cols.first);
      });
    } else {
      for (int k = 0; k < gpus_; ++k) {
        const Index start = held_before(k, rest), end = held_before(k, slab_.end());
        apply(workers_[k], workers_[k].bulk, workers_[k].columns.col_range(start, end - start).rows_from(panel.first),
              rest);
      }
    }
    if (is_in_place_ && steps_.update_left != nullptr && panel.first > 0)
      steps_.update_left(first().bulk, panel_at(first(), panel, panel.first).results, panel.first,
                         at_home({0, panel.first}, panel.first));
    for (Worker& worker : workers_) worker.release(step_);
  }

  /// Waits for the panel before this one, so that the fraction is of work that is done, and the GPU still has more.
  void report(const Worker& owner, Index done) {
    std::exchange(last_panel_, Event(owner.urgent)).wait();
    options_.progress(1 - std::pow(1 - static_cast<double>(done) / static_cast<double>(diagonal_), 3));
  }

  const PanelSteps<T, Result>& steps_;
  const FactorOptions& options_;
  Updates precision_;
  MatrixView<T> a_;
  VectorView<Result> results_;
  FailureSlot failure_;
  Index diagonal_, width_;
  int gpus_;
  bool is_in_place_;
  /// If not, a panel buffer holds only the T factor, and a panel is factored and read where it lies.
  bool packs_panels_;
  Band band_;

  std::deque<Worker> workers_;
  std::optional<Endpoint> host_;
  Index slab_width_ = 0;
  Range slab_;
  Index step_ = 0, sent_bytes_ = 0;
  Event last_panel_;
};

void multiply_narrowly(const Context& context, const blas::Product<float>& product, Updates updates) {
  blas::Problem problem = blas::problem_of(product);
  if (updates == Updates::tf32) return blas::run_problem(context, problem, {.tf32 = true});
  const Work<Half> a(context, product.rows(), product.depth()), b(context, product.depth(), product.cols());
  gpu::narrow_to_half(context, product.a, a);
  gpu::narrow_to_half(context, product.b, b);
  problem.a = {a.view()};
  problem.b = {b.transposed()};
  blas::run_problem(context, problem);
}

/// The outcome is read when it is first looked at.
template <Scalar T, class Result>
Outcome queue_factorization(const Context& context, const PanelSteps<T, Result>& steps, const MatrixView<T>& a,
                            const VectorView<Result>& results, const FactorOptions& options, Updates precision) {
  if (steps.if_failed == Status::ok) {
    factor_on_streams(context, steps, a, results, FailureSlot(nullptr), options, precision);
    return {};
  }
  const auto failures = std::make_shared<const detail::Failures>(context, 1);
  factor_on_streams(context, steps, a, results, failures->slot(), options, precision);
  failures->drop_if_recorded();
  return {steps.if_failed, failures};
}

}  // namespace

template <Scalar T, class Result>
void factor_on_streams(const Context& context, const PanelSteps<T, Result>& steps, const MatrixView<T>& a,
                       const VectorView<Result>& results, FailureSlot failure, const FactorOptions& options,
                       Updates precision) {
  if (a.empty()) return;
  const detail::CurrentGpu scope(context.device());  // Or pinning memory would start the first GPU too.
  const Work<Result> gathered(context, results.size());
  Factorization<T, Result>(context, steps, a, gathered.col(0), failure, options, precision).run();
  unchecked::copy(context, gathered.col(0), results);
  if (options.progress) options.progress(1);
  if (steps.update_left == nullptr || stays_in_place(a, options)) return;

  std::vector<Range> panels;
  for_each_block({0, results.size()}, gpu_panel_width(a.extents(), options, steps.width_on_gpu),
                 [&](Range panel) { panels.push_back(panel); });
  run_on(a.device(), context, update_all_left<T, Result>, steps, a, VectorView<const Result>(results), panels);
}

template <Scalar T, class Result>
constinit const Scheduler<T, Result> Scheduler<T, Result>::on_gpu{queue_factorization<T, Result>};

constinit const NarrowProducts NarrowProducts::on_gpu{multiply_narrowly};

#define INSTANTIATE(T)                                                                                          \
  TILEWORK_INSTANTIATE_FOR(factor_on_streams, T, Index) template const Scheduler<T, T> Scheduler<T, T>::on_gpu; \
  template const Scheduler<T, Index> Scheduler<T, Index>::on_gpu;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::linalg
