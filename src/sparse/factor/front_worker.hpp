// One thread's work on a front: assemble the pivots' rows and columns where the factors will stay, eliminate, write the
// contribution block as a product, and only then add the children's to it. So no contribution is zeroed or moved.
#pragma once

#include <numeric>

#include "linalg/common/work.hpp"
#include "runtime/dispatch.hpp"
#include "sparse/factor/assembly.hpp"
#include "sparse/factor/factorization.hpp"
#include "sparse/factor/stack.hpp"

namespace tilework::sparse {

/// What all the threads of a factorization share.
template <Scalar T>
struct SharedState {
  /// A contribution block that waits for its parent. It lies on a stack, or owns its memory.
  struct Waiting {
    T* data = nullptr;
    Stack* stack = nullptr;
    Stack::Mark below = {};
    detail::Allocation memory = {};
  };

  const Context& context;
  std::span<const T> values;
  Pivoting pivoting;
  Factorization<T>& factors;
  std::vector<Waiting> waiting;
  /// A child and its parent use different stacks.
  std::vector<std::uint8_t> depth_parities;
  std::mutex lock = {};
};

template <Scalar T>
class FrontWorker {
 public:
  explicit FrontWorker(SharedState<T>& shared)
      : shared_(shared),
        context_(shared.context),
        factors_(shared.factors),
        analysis_(*factors_.analysis),
        kernel_(runtime::kernels<FrontKernels<T>>(context_)),
        extend_add_(context_, kernel_),
        places_(analysis_.size()) {}

  /// `is_parent_ours` says that this worker will take the parent, after the fronts between.
  Outcome factor(Id f, bool is_parent_ours) {
    const DenseFront<T> front = allocate(f);
    if (front.panel.size() * size_of<T> > most_stacked_bytes) trim();
    const Elimination elimination = eliminate(f, front);
    factors_.fronts[f].eliminated = static_cast<Id>(elimination.count);
    if (!elimination.outcome.ok() && !has_diagonal()) return elimination.outcome;
    if (front.border() == 0 && elimination.count < front.pivots()) return Outcome(Status::out_of_range);
    if (front.border() > 0) contribute(f, front, elimination.count, is_parent_ours);
    analysis_.for_each_child(f, [&](Id child) {
      auto& waiting = shared_.waiting[child];
      if (waiting.stack != nullptr) waiting.stack->pop_to(waiting.below);
      waiting.memory.reset();
    });
    return elimination.outcome;
  }

  void trim() {
    for (Stack& stack : stacks_) stack.trim();
  }

 private:
  /// A larger contribution gets memory of its own, which the system has back as soon as the parent is done.
  static constexpr Index most_stacked_bytes = 2 * mib;
  /// From here on, the dense LU is faster than the one that tests each pivot.
  static constexpr Index least_blocked_lu = 16;

  bool has_diagonal() const { return !factors_.diagonal.empty(); }

  Contribution<T> contribution_of(Id f) const {
    return {shared_.waiting[f].data, analysis_.fronts[f].border, analysis_.is_symmetric};
  }

  DenseFront<T> allocate(Id f) {
    const Front& front = analysis_.fronts[f];
    StoredFront<T>& stored = factors_.fronts[f];
    stored = {reinterpret_cast<T*>(factors_.storage.get()) + front.storage, factors_.row_unknowns.data() + front.first,
              factors_.col_unknowns.data() + front.first, front.pivots};
    analysis_.for_each_child(
        f, [&](Id child) { stored.pivots += factors_.fronts[child].pivots - factors_.fronts[child].eliminated; });
    if (stored.pivots > front.pivots) {
      const Index elements = factor_elements(stored.pivots, front.border, analysis_.is_symmetric);
      const Index bytes = elements * size_of<T> + 2 * stored.pivots * size_of<Id>;
      if (bytes > 16 * mib)
        require_memory("a sparse factor that delayed pivots have grown", static_cast<double>(bytes));
      detail::Allocation memory = detail::allocate(Device::cpu(), bytes, detail::Contents::unspecified);
      stored.data = reinterpret_cast<T*>(memory.get());
      stored.cols = reinterpret_cast<Id*>(stored.data + elements);
      stored.rows = stored.cols + stored.pivots;
      const std::lock_guard guard(shared_.lock);
      factors_.grown_fronts.push_back(std::move(memory));
    }
    if (analysis_.is_symmetric) stored.rows = stored.cols;
    for (Id k = 0; k < front.pivots; ++k) places_[front.first + k] = k;
    for (Id place = stored.pivots; const Id unknown : analysis_.border_of(front)) places_[unknown] = place++;
    return factors_.dense(f);
  }

  Elimination eliminate(Id f, const DenseFront<T>& front) {
    assemble(f, front);
    if (has_diagonal()) return eliminate_ldl(context_, front, shared_.pivoting, factors_.diagonal.data());
    if (analysis_.is_symmetric) {
      if (!is_small(front)) return eliminate_cholesky(context_, front);
      const Index count = kernel_.cholesky(front.panel);
      return {count, count == front.pivots() ? Outcome() : Outcome(Status::not_positive_definite, front.cols[count])};
    }
    const double threshold = shared_.pivoting.threshold;
    if (is_small(front) || front.pivots() >= least_blocked_lu) {
      // Without exchanges the multipliers are larger, so that way has a stricter test.
      const bool is_done = is_small(front)
                               ? kernel_.try_lu(front, front.pivots() == 1 ? threshold : std::sqrt(threshold))
                               : try_eliminating_all(context_, front, threshold);
      if (is_done) return {front.pivots()};
      assemble(f, front);
    }
    return eliminate_lu(context_, front, threshold);
  }

  void assemble(Id f, const DenseFront<T>& front) {
    const Front& own = analysis_.fronts[f];
    const Index elements = front.panel.size() + front.upper.size();
    constexpr Index zeros_per_task = 1 << 15;
    parallel_for_blocks(threads_for(context_, static_cast<double>(elements), zeros_per_task), elements, zeros_per_task,
                        [&](Index first, Index count) { std::fill_n(front.panel.data() + first, count, T{}); });
    add_entries(own, front);
    Index next = own.pivots;
    analysis_.for_each_child(f, [&](Id child) {
      extend_add_.add_to_pivots(contribution_of(child), analysis_.border_of(analysis_.fronts[child]), places_.data(),
                                front);
      if (factors_.fronts[child].eliminated < factors_.fronts[child].pivots) next += add_delayed(child, next, front);
    });
  }

  /// An element in a row of the pivots.
  T& in_pivot_row(const DenseFront<T>& front, Index i, Index j) const {
    return j < front.pivots() ? front.panel(i, j) : front.upper(j - front.pivots(), i);
  }

  void add_entries(const Front& own, const DenseFront<T>& front) const {
    const int* const row_scales = factors_.scales.rows.data();
    const int* const col_scales = factors_.scales.cols.data();
    const EntryLists& lower = analysis_.lower;
    const EntryLists& upper = analysis_.upper;
    for (Id j = 0; j < own.pivots; ++j) {
      const Id unknown = own.first + j;
      front.rows[j] = front.cols[j] = unknown;
      T* const column = front.panel.pointer(0, j);
      for (Index k = lower.starts[unknown]; k < lower.starts[unknown + 1]; ++k) {
        const Id row = lower.others[k];
        column[places_[row]] = shifted(shared_.values[lower.sources[k]], row_scales[row] + col_scales[unknown]);
      }
      if (analysis_.is_symmetric) continue;
      for (Index k = upper.starts[unknown]; k < upper.starts[unknown + 1]; ++k) {
        const Id col = upper.others[k];
        in_pivot_row(front, j, places_[col]) =
            shifted(shared_.values[upper.sources[k]], row_scales[unknown] + col_scales[col]);
      }
    }
  }

  /// Copies the rows and columns that a child delayed to those from `first` on, and returns their number.
  Index add_delayed(Id child, Index first, const DenseFront<T>& front) const {
    const DenseFront<T> from = factors_.dense(child);
    const Index done = factors_.fronts[child].eliminated;
    const Index shift = first - done;
    const std::span<const Id> border = analysis_.border_of(analysis_.fronts[child]);
    for (Index j = done; j < from.pivots(); ++j) {
      front.rows[j + shift] = from.rows[j];
      front.cols[j + shift] = from.cols[j];
      for (Index i = analysis_.is_symmetric ? j : done; i < from.pivots(); ++i)
        front.panel(i + shift, j + shift) = from.panel(i, j);
      for (Index i = 0; i < from.border(); ++i) {
        const Index place = places_[border[i]];
        const T value = from.panel(from.pivots() + i, j);
        if (analysis_.is_symmetric && place < first) {
          front.panel(j + shift, place) = image_of(value, shared_.pivoting.is_hermitian);
        } else {
          front.panel(place, j + shift) = value;
        }
        if (!analysis_.is_symmetric) in_pivot_row(front, j + shift, place) = from.upper(i, j);
      }
    }
    return from.pivots() - done;
  }

  void contribute(Id f, const DenseFront<T>& front, Index count, bool is_parent_ours) {
    auto& waiting = shared_.waiting[f];
    const Index bytes = contribution_elements(front.border(), analysis_.is_symmetric) * size_of<T>;
    if (bytes > most_stacked_bytes) {
      waiting.memory = detail::allocate(Device::cpu(), bytes, detail::Contents::unspecified);
      waiting.data = reinterpret_cast<T*>(waiting.memory.get());
    } else if (is_parent_ours) {
      waiting.stack = &stacks_[shared_.depth_parities[f]];
      waiting.below = waiting.stack->mark();
      waiting.data = reinterpret_cast<T*>(waiting.stack->push(bytes));
    } else {
      waiting.data = reinterpret_cast<T*>(kept_.push(bytes));
    }
    const Contribution<T> own = contribution_of(f);
    multiply_factors(front, count, own);
    analysis_.for_each_child(f, [&](Id child) {
      extend_add_.add_to_border(contribution_of(child), analysis_.border_of(analysis_.fronts[child]), places_.data(),
                                front.pivots(), own);
    });
  }

  /// C = −L21·U12, where U12 is L21ᴴ for Cholesky and (L21·D)ᴴ for LDL.
  void multiply_factors(const DenseFront<T>& front, Index count, const Contribution<T>& c) const {
    const MatrixView<const T> l21 = front.panel.block(front.pivots(), 0, c.size, count);
    const Index width = c.is_symmetric ? std::min(strip_width, c.size) : c.size;
    const linalg::Work<T> scaled(context_, has_diagonal() ? width : 0, count);
    for_each_block({0, c.size}, width, [&](Range cols) {
      MatrixView<const T> u12 = (c.is_symmetric ? l21 : front.upper).block(cols.first, 0, cols.count, count);
      if (has_diagonal()) {
        multiply_by_diagonal(u12, front.cols, scaled.row_range(0, cols.count));
        u12 = scaled.row_range(0, cols.count);
      }
      u12 = u12.conjugated(factors_.is_hermitian());
      if (is_small(front)) return kernel_.negated_product(l21, u12, c.is_symmetric, c.data);
      const MatrixView<T> strip = column_major(c.column(cols.first) + cols.first, c.size - cols.first, cols.count);
      const Band band = c.is_symmetric ? Band::of(Triangle::lower) : Band();
      blas::multiply<T>(context_, {-1, l21.rows_from(cols.first), u12.transposed(), 0, strip, band});
    });
  }

  /// W = L·D
  void multiply_by_diagonal(const MatrixView<const T>& l, const Id* unknowns, const MatrixView<T>& w) const {
    for (Index j = 0; j < l.cols(); ++j) {
      const DiagonalRow<T>& d = factors_.diagonal[unknowns[j]];
      const T* const own = l.pointer(0, j);
      T* const result = w.pointer(0, j);
      if (d.partner == none) {
        for (Index i = 0; i < l.rows(); ++i) result[i] = times(own[i], d.diagonal);
        continue;
      }
      const T* const other = l.pointer(0, j > 0 && unknowns[j - 1] == d.partner ? j - 1 : j + 1);
      const T cross = factors_.diagonal[d.partner].cross;
      for (Index i = 0; i < l.rows(); ++i) result[i] = times(own[i], d.diagonal) + times(other[i], cross);
    }
  }

  SharedState<T>& shared_;
  const Context& context_;
  Factorization<T>& factors_;
  const Analysis& analysis_;
  const FrontKernels<T>& kernel_;
  ExtendAdd<T> extend_add_;
  /// The row of each unknown in the present front.
  std::vector<Id> places_;
  std::array<Stack, 2> stacks_;
  /// For contributions to another worker's fronts.
  Stack kept_;
};

}  // namespace tilework::sparse
