// The extend-add: how a child's contribution block reaches its parent's front.
#pragma once

#include <tilework/runtime/parallel.hpp>

#include "sparse/analysis/analysis.hpp"
#include "sparse/factor/kernels.hpp"

namespace tilework::sparse {

/// A22 − L21·U12 of a front.
template <Scalar T>
struct Contribution {
  /// Element i of the result is row i, for the rows that are stored.
  T* column(Index j) const {
    if (!is_symmetric || j < strip_width) return data + j * size;
    const Index first = round_down(j, strip_width);
    return data + elements_before_strip(size, first) + (j - first) * (size - first) - first;
  }

  T* data;
  Index size;
  bool is_symmetric;
};

/// Where the rows of one child's contribution lie in the parent's front. Both are in ascending order.
template <Scalar T>
class ExtendAdd {
 public:
  ExtendAdd(const Context& context, const FrontKernels<T>& kernel) : context_(context), kernel_(kernel) {}

  /// Adds the elements that lie in a row or a column of the parent's pivots.
  void add_to_pivots(const Contribution<T>& child, std::span<const Id> unknowns, const Id* places,
                     const DenseFront<T>& front) {
    const Index count = count_pivots(unknowns, places, front.pivots());
    locate(unknowns, places, 0, 0);
    add_columns(child, {0, count}, [&](Index j) { return front.panel.pointer(0, rows_[j]); });
    if (child.is_symmetric) return;
    // A12 is stored transposed.
    share(child.size - count, count, [&](Index first, Index cols) {
      for (Index j = count + first; j < count + first + cols; ++j) {
        const T* const from = child.column(j);
        T* const to = front.upper.pointer(rows_[j] - front.pivots(), 0);
        for (Index i = 0; i < count; ++i) to[rows_[i] * front.border()] += from[i];
      }
    });
  }

  /// Adds the others.
  void add_to_border(const Contribution<T>& child, std::span<const Id> unknowns, const Id* places, Index pivots,
                     const Contribution<T>& parent) {
    const Index count = count_pivots(unknowns, places, pivots);
    locate(unknowns, places, count, pivots);
    add_columns(child, {count, child.size - count}, [&](Index j) { return parent.column(rows_[j]); });
  }

 private:
  static Index count_pivots(std::span<const Id> unknowns, const Id* places, Index pivots) {
    return std::ranges::partition_point(unknowns, [&](Id unknown) { return places[unknown] < pivots; }) -
           unknowns.begin();
  }

  /// Finds the rows from `first` on, counted from the parent's row `origin`, and their runs if those are long.
  void locate(std::span<const Id> unknowns, const Id* places, Index first, Index origin) {
    const Index size = std::ssize(unknowns);
    if (std::ssize(rows_) < size) rows_.resize(size);
    for (Index i = first; i < size; ++i) rows_[i] = static_cast<Id>(places[unknowns[i]] - origin);
    runs_.clear();
    constexpr Index least_mean_run = 8;
    if (size - first < 4 * least_mean_run) return;
    for (Index i = first; i < size; ++i) {
      if (i == first || rows_[i] != rows_[i - 1] + 1) runs_.push_back({static_cast<Id>(i), rows_[i], 0});
      ++runs_.back().count;
    }
    if (least_mean_run * std::ssize(runs_) > size - first) runs_.clear();
  }

  template <class Work>
  void share(Index cols, Index rows, const Work& work) const {
    constexpr double elements_per_thread = 20'000;
    constexpr Index cols_per_task = 32;
    const int threads = threads_for(context_, static_cast<double>(cols * rows), elements_per_thread);
    if (threads == 1) return work(0, cols);
    parallel_for_blocks(threads, cols, cols_per_task, work);
  }

  /// Adds the rows from `cols.first` on, or from the diagonal on in a symmetric block.
  template <class Target>
  void add_columns(const Contribution<T>& child, detail::Range cols, const Target& target) const {
    share(cols.count, child.size - cols.first, [&](Index offset, Index count) {
      std::span<const Run> runs = runs_;
      const Id* const rows = rows_.data();
      for (Index j = cols.first + offset; j < cols.first + offset + count; ++j) {
        const Index first = child.is_symmetric ? j : cols.first;
        const T* const from = child.column(j);
        T* const to = target(j);
        if (runs.empty()) {
          for (Index i = first; i < child.size; ++i) to[rows[i]] += from[i];
          continue;
        }
        while (runs[0].from + runs[0].count <= first) runs = runs.subspan(1);
        kernel_.add_runs(runs, first, from, to);
      }
    });
  }

  const Context& context_;
  const FrontKernels<T>& kernel_;
  std::vector<Id> rows_;
  std::vector<Run> runs_;
};

}  // namespace tilework::sparse
