// The second launch of a product whose sums were made in parts. It adds them in the order of their terms, so the result
// does not depend on which block finished first.
#pragma once

#include <tilework/blas/gpu/finish.hpp>

namespace tilework::detail::gpu {

/// The total of the runs at `address(k)`, for k from 0 to before `count`.
template <class Sum, class Address>
TILEWORK_DEVICE Run<Sum> total_of_runs(Index count, const Address& address) {
  Run<Sum> total = load_run<Sum>(address(0));
  [[maybe_unused]] constexpr int in_flight = 256 / sizeof(Run<Sum>);
  TILEWORK_UNROLL_BY(in_flight)
  for (Index k = 1; k < count; ++k) {
    const Run<Sum> part = load_run<Sum>(address(k));
    TILEWORK_UNROLL
    for (int e = 0; e < run_length; ++e) {
      if constexpr (std::integral<Sum>) {
        total.items[e] = static_cast<Sum>(static_cast<std::uint32_t>(total.items[e]) + part.items[e]);  // It wraps.
      } else {
        total.items[e] = total.items[e] + part.items[e];
      }
    }
  }
  return total;
}

/// For sums that were all split alike. A thread takes a run.
template <class Sum, class Functor>
struct AddPartialSums {
  using Block = simt::Block<64>;
  using Shared = simt::NothingShared;
  GpuWork work;
  Functor functor;

  static void launch(const Context& context, const GpuWork& work, const void* functor) {
    const AnyMatrix& c = work.problem.c;
    const Index blocks = simt::blocks_for(c.count * c.rows * simt::blocks_for(c.cols, run_length), Block::threads);
    simt::launch(context, std::min(blocks, most_blocks), AddPartialSums{work, *static_cast<const Functor*>(functor)});
  }

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const AnyMatrix& c = work.problem.c;
    const Index runs = simt::blocks_for(c.cols, run_length);
    for (Index k = block.index() * Block::threads + block.thread(); k < c.count * c.rows * runs;
         k += block.grid_size() * Block::threads) {
      const Index number = k / runs / c.rows, row = k / runs % c.rows, col = k % runs * run_length;
      const Run<Sum>* const first =
          static_cast<const Run<Sum>*>(work.partial_sums) + PartialSums::of_split(work, number, 0).run_at(row, col);
      Run<Sum> total[]{
          total_of_runs<Sum>(work.problem.splits, [&](Index split) { return first + split * c.rows * runs; })};
      const Finisher<Sum, Functor> finisher{work.problem, functor, number};
      finisher.write(total, [](int /*k*/) { return Place{0, 0}; }, row, col, {1, run_length});
    }
  }
};

/// For the tiles that Stream-K has shared. A block takes a few rows of one.
template <class Sum, class Functor>
struct AddShares {
  using Block = simt::Block<256>;
  using Shared = simt::NothingShared;
  static constexpr int rows_per_block = 16;
  GpuWork work;
  int rows, cols;
  Functor functor;

  static void launch(const Context& context, const GpuWork& work, int rows, int cols, const void* functor) {
    simt::launch(context, work.streamed * (rows / rows_per_block),
                 AddShares{work, rows, cols, *static_cast<const Functor*>(functor)});
  }

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const Index tile = block.index() / (rows / rows_per_block);
    const Job job = job_of(work.problem, work.jobs - work.streamed + tile, rows, cols);
    if (!job.meets(work.problem.band, rows, cols)) return;
    const Shares shares(work);
    const Range sharers = shares.sharers_of(tile);
    // Only the first share can have begun in an earlier tile, so the others' places are evenly spaced.
    const PartialSums first = shares.place_of(sharers.first, tile, job, rows, cols);
    const PartialSums second = shares.place_of(sharers.first + 1, tile, job, rows, cols);
    const int runs = cols / run_length;
    const Index top = job.row + block.index() % (rows / rows_per_block) * rows_per_block;
    for (int k = block.thread(); k < rows_per_block * runs; k += Block::threads) {
      const Index row = top + k / runs, col = job.col + k % runs * run_length;
      if (row >= work.problem.c.rows || col >= work.problem.c.cols) continue;
      Run<Sum> total[]{total_of_runs<Sum>(sharers.count, [&](Index s) {
        return static_cast<const Run<Sum>*>(work.partial_sums) +
               (s == 0 ? first.run_at(row, col) : second.run_at(row, col) + (s - 1) * 2 * rows * runs);
      })};
      const Finisher<Sum, Functor> finisher{work.problem, functor, job.number};
      finisher.write(total, [](int /*k*/) { return Place{0, 0}; }, row, col, {1, run_length});
    }
  }
};

}  // namespace tilework::detail::gpu
