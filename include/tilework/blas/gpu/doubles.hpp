// Hopper's kernel for doubles, which have no wgmma. Bulk copies fill the ring, so that the loop holds little but loads
// of fragments and mma.sync. A block takes one job. Several share a multiprocessor, so that one's epilogue overlaps
// another's products, and a factorization's panel soon finds room beside its update.
#pragma once

#include <tilework/blas/gpu/finish.hpp>
#include <tilework/blas/gpu/tensor_maps.hpp>

namespace tilework::detail::gpu {

template <Tiling Shape, int ResidentBlocks, class Functor, class Atom = Mma<double>>
struct Doubles {
  using Sum = double;
  using Sums = TeamSums<Atom, Shape.team_rows / Atom::side, Shape.team_cols / Atom::side>;
  static constexpr int rows = Shape.rows, cols = Shape.cols, stages = Shape.stages, depth = 16;
  static constexpr int warps_across = cols / Sums::cols, warps = rows / Sums::rows * warps_across;
  static constexpr int resident_blocks = ResidentBlocks;
  static constexpr MatrixUnits units = MatrixUnits::wgmma;

  using Block = simt::Block<warps * Atom::team>;
  struct alignas(1024) Stage {
    MatrixTile<double, rows> a;
    MatrixTile<double, cols> b;
  };
  using Turn = typename Pipeline<Stage, stages>::Turn;
  struct Shared {
    Stage ring[stages];
    Pipeline<Stage, stages> pipeline;
  };

  FactorMaps<double> maps;
  GpuWork work;
  Index first_job;
  Functor functor;

  static void launch(const Context& context, const GpuWork& work, const void* functor) {
    const CurrentGpu scope(context.device());
    Doubles kernel{FactorMaps<double>(work.problem), work, 0, *static_cast<const Functor*>(functor)};
    for (; kernel.first_job < work.jobs; kernel.first_job += most_blocks)
      simt::launch(context, std::min(work.jobs - kernel.first_job, Index{most_blocks}), kernel);
  }

  TILEWORK_DEVICE void operator()([[maybe_unused]] Block block, [[maybe_unused]] Shared& shared) const {
    if constexpr (is_compiled(units)) {
      const Problem& problem = work.problem;
      const Job job = job_of(problem, first_job + block.index(), rows, cols);
      if (!job.meets(problem.band, rows, cols)) return;
      shared.pipeline.initialize(block, warps);

      const int warp = block.warp().index();
      const Place corner{warp / warps_across * Sums::rows, warp % warps_across * Sums::cols};
      Sums sums;
      with_majors(major_of(problem.a.matrix), major_of(problem.b.matrix), [&](auto of_a, auto of_b) {
        multiply<decltype(of_a)::value, decltype(of_b)::value>(block, shared, job, corner, sums);
      });
      finish(block, job, corner, sums);
    }
  }

 private:
  template <Major OfA, Major OfB>
  TILEWORK_DEVICE void multiply(Block block, Shared& shared, const Job& job, Place corner, Sums& sums) const {
    // A refill takes the stage that was used two turns ago, which the other warps have almost surely released.
    constexpr int ahead = stages > 3 ? stages - 2 : stages - 1;
    // The old C is fetched so late that it is still in the cache when it is needed.
    constexpr int tiles_after_prefetch = 4;
    const auto tiles = static_cast<int>(simt::blocks_for(job.terms.count, depth));
    Turn filling, turn;
    const auto fill = [&](int k) {
      if (k < tiles && block.thread() == 0) {
        maps.start_filling(work.problem, job, OfA, OfB, job.terms.first + k * depth, shared.ring[filling.stage],
                           shared.pipeline.start_filling(filling));
      }
      filling = filling.next();
      block.warp().barrier();
    };
    TILEWORK_UNROLL_BY(1)
    for (int k = 0; k < ahead; ++k) fill(k);

    TILEWORK_UNROLL_BY(1)
    for (int k = 0, end = tiles - tiles_after_prefetch; k < tiles; end = tiles) {
      TILEWORK_UNROLL_BY(1)
      for (; k < end; ++k, turn = turn.next()) {
        fill(k + ahead);
        shared.pipeline.wait_until_filled(turn);
        sums.template add<OfA, OfB>(block, shared.ring[turn.stage].a, shared.ring[turn.stage].b, corner);
        block.warp().barrier();
        shared.pipeline.release(block.warp(), turn);
      }
      if (end != tiles) prefetch_c(block, job);
    }
  }

  TILEWORK_DEVICE void prefetch_c(Block block, const Job& job) const {
    constexpr int line = 16, lines_across = cols / line;
    const AnyMatrix& c = work.problem.c;
    if (!reads_c(work.problem) || work.partial_sums != nullptr || c.format != NumberFormat::f64) return;
    TILEWORK_UNROLL_BY(1)
    for (int k = block.thread(); k < rows * lines_across; k += Block::threads) {
      const Index i = job.row + k / lines_across, j = job.col + k % lines_across * line;
      if (i < c.rows && j < c.cols) block.prefetch(c.address<double>(job.number) + i * c.row_stride + j * c.col_stride);
    }
  }

  /// The atom has left each lane with runs, so they need no patch.
  TILEWORK_DEVICE void finish(Block block, const Job& job, Place corner, Sums& sums) const {
    constexpr int down = Sums::rows / Atom::side, across = Sums::cols / Atom::side;
    const Finisher<double, Functor> finisher{work.problem, functor, job.number,
                                             PartialSums::of_split(work, job.number, job.split)};
    const int lane = block.warp().lane();
    const auto place_of = [&](int k) {
      return Place{lane / 4 * 2 + k % 2, k / 2 * Atom::side + lane % 4 * run_length};
    };
    TILEWORK_UNROLL_BY(1)
    for (int band = 0; band < down; ++band) {
      Run<double> runs[2 * across];
      TILEWORK_UNROLL
      for (int k = 0; k < across * Atom::sums; ++k) {
        const int j = k / Atom::sums, e = k % Atom::sums;
        runs[2 * j + e / 2 % 2].items[e % 2 * 2 + e / 4] = sums.values[0][j][e];
        TILEWORK_UNROLL
        for (int i = 1; i < down; ++i) sums.values[i - 1][j][e] = sums.values[i][j][e];
      }
      finisher.write(runs, place_of, job.row + corner.row + band * Atom::side, job.col + corner.col,
                     {Atom::side, Sums::cols});
    }
  }
};

}  // namespace tilework::detail::gpu
