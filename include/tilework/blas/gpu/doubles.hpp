// Hopper's kernel for doubles, which have no wgmma. One producer warp keeps the ring of stages full with TMA copies, so
// the loop of the four consumer warps holds little but loads of fragments and mma.sync. A block takes one job. Two
// blocks share a multiprocessor, so that one's epilogue overlaps the other's products, and a factorization's panel soon
// finds room.
#pragma once

#include <tilework/blas/gpu/finish.hpp>
#include <tilework/blas/gpu/tensor_maps.hpp>

namespace tilework::detail::gpu {

template <Tiling Shape, class Functor>
struct Doubles {
  using Sum = double;
  using Atom = Mma<double>;
  using Sums = TeamSums<Atom, Shape.team_rows / Atom::side, Shape.team_cols / Atom::side>;
  static constexpr int rows = Shape.rows, cols = Shape.cols, stages = Shape.stages, depth = 16;
  static constexpr int warps_across = cols / Sums::cols, warps = rows / Sums::rows * warps_across;
  static constexpr int resident_blocks = 2;
  static constexpr MatrixUnits units = MatrixUnits::wgmma;

  using Block = simt::Block<2 * warpgroup_threads>;
  static_assert(warps * Atom::team == warpgroup_threads);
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

      const int own = block.warp().shuffle(block.warp().index(), 0);  // Then the compiler knows that all lanes agree.
      // Consumer warps take registers that the producer gives up, out of those that the block was launched with.
      if (own < warps) {
        take_registers<216>();
        const Place corner{own / warps_across * Sums::rows, own % warps_across * Sums::cols};
        Sums sums;
        with_majors(major_of(problem.a.matrix), major_of(problem.b.matrix), [&](auto of_a, auto of_b) {
          multiply<decltype(of_a)::value, decltype(of_b)::value>(block, shared, job, corner, sums);
        });
        finish(block, job, corner, sums);
      } else {
        give_up_registers<40>();
        if (own == warps) produce(block, shared, job);
      }
    }
  }

 private:
  TILEWORK_DEVICE void produce(Block block, Shared& shared, const Job& job) const {
    const Problem& problem = work.problem;
    const simt::Warp warp = block.warp();
    Turn turn;
    for (auto term = static_cast<int>(job.terms.first); term < job.terms.end() && warp.lane() == 0; term += depth) {
      maps.start_filling(problem, job, major_of(problem.a.matrix), major_of(problem.b.matrix), term,
                         shared.ring[turn.stage], shared.pipeline.start_filling(turn));
      turn = turn.next();
    }
    warp.barrier();

    // The old C is fetched while the last stages are multiplied, so it is still in the cache when it is needed.
    constexpr int line = 16, lines_across = cols / line;
    const AnyMatrix& c = problem.c;
    if (!reads_c(problem) || problem.addend.data != nullptr || problem.splits > 1 || c.format != NumberFormat::f64)
      return;
    const double* const first = c.address<double>(job.number);
    TILEWORK_UNROLL_BY(1)
    for (int k = warp.lane(); k < rows * lines_across; k += Atom::team) {
      const Index i = job.row + k / lines_across, j = job.col + k % lines_across * line;
      if (i < c.rows && j < c.cols) block.prefetch(first + i * c.row_stride + j * c.col_stride);
    }
  }

  template <Major OfA, Major OfB>
  TILEWORK_DEVICE static void multiply(Block block, Shared& shared, const Job& job, Place corner, Sums& sums) {
    const auto tiles = static_cast<int>(simt::blocks_for(job.terms.count, depth));
    Turn turn, previous;
    TILEWORK_UNROLL_BY(1)
    for (int k = 0; k < tiles; ++k) {
      shared.pipeline.wait_until_filled(turn);
      // Only now has every load from the last stage been used, and so arrived.
      if (k > 0) shared.pipeline.release(block.warp(), previous);
      sums.template add<OfA, OfB>(block, shared.ring[turn.stage].a, shared.ring[turn.stage].b, corner);
      previous = turn;
      turn = turn.next();
    }
  }

  /// Each lane already holds neighbours in a row of C, so the sums need no `Patch` of shared memory.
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
