// Products with weights of 2:4 sparsity, by mma.sp. The instruction's sparse factor is its left one, so each warp forms
// a square of weights × activations, and turns it if the problem has them the other way round.
#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gemm/gpu/catalogue.hpp"

namespace tilework::blas {

#if TILEWORK_HAS_MMA
namespace {

using namespace detail::gpu;

template <class T>
struct TwoOfFour {
  using Atom = Mma<T>;
  using Sum = float;
  using Tile = MatrixTile<T, 64>;
  static constexpr int rows = 64, cols = 64, team_side = 32, stages = 3;
  /// One tile of kept elements spans two of the other factor.
  static constexpr int depth = 2 * Tile::depth;
  static constexpr MatrixUnits units = MatrixUnits::mma;

  using Block = simt::Block<128>;
  struct Stage {
    Tile kept, dense[2];
    /// For each row, two bits for each kept element.
    alignas(16) std::uint16_t positions[rows][depth / 16];
  };
  struct Shared {
    union {
      Stage ring[stages];
      Patch<float, team_side, team_side> patches[4];
    };
  };

  detail::GpuWork work;

  static void launch(const Context& context, const detail::GpuWork& work, const void* /*functor*/) {
    simt::launch(context, std::min(work.jobs, detail::most_blocks), TwoOfFour{work});
  }

  TILEWORK_DEVICE void operator()([[maybe_unused]] Block block, [[maybe_unused]] Shared& shared) const {
    if constexpr (is_compiled(units)) {
      for (Index index = block.index(); index < work.jobs; index += block.grid_size()) {
        run(block, shared, job_of(work.problem, index, rows, cols));
      }
    }
  }

 private:
  TILEWORK_DEVICE bool are_weights_left() const { return work.problem.a.kind == Operand::Kind::weights; }

  /// Rows beyond the last have no elements, and repeat its positions.
  TILEWORK_DEVICE void start_filling_weights(Block block, Stage& stage, Index row, detail::Range terms) const {
    const Problem& problem = work.problem;
    const AnyMatrix& weights = (are_weights_left() ? problem.a : problem.b).matrix;
    const auto row_count = static_cast<int>(std::min<Index>(weights.rows - row, rows));
    const auto kept_count = static_cast<int>(std::min<Index>(simt::blocks_for(terms.count, 4) * 2, Tile::depth));
    const T* const first = static_cast<const T*>(weights.data) + row * weights.row_stride + terms.first / 2;
    stage.kept.template start_copy<Major::terms>(block, first, weights.row_stride, row_count, kept_count);
    if (block.thread() < rows) {
      const Index own = row + std::min(block.thread(), row_count - 1);
      block.start_copy(problem.quantization.positions + own * problem.quantization.stride + terms.first / 8,
                       stage.positions[block.thread()]);
    }
  }

  template <Major OfDense>
  TILEWORK_DEVICE static void multiply(Block block, const Stage& stage, Place corner, float (&sums)[2][2][Atom::sums]) {
    const int lane = block.thread() % Atom::team;
    TILEWORK_UNROLL
    for (int term = 0; term < depth; term += 32) {
      typename Atom::Fragment dense[2][2];
      TILEWORK_UNROLL
      for (int k = 0; k < 4; ++k) {
        dense[k / 2][k % 2] = Atom::template load<OfDense, true>(
            block, lane, stage.dense[term / Tile::depth], corner.col + k / 2 * 16, term % Tile::depth + k % 2 * 16);
      }
      TILEWORK_UNROLL
      for (int i = 0; i < 2; ++i) {
        const int row = corner.row + 16 * i;
        const auto kept = Atom::template load<Major::terms, false>(block, lane, stage.kept, row, term / 2);
        const int word = term / 16 + lane % 2;
        const std::uint32_t positions =
            stage.positions[row + lane / 4][word] | std::uint32_t{stage.positions[row + lane / 4 + 8][word]} << 16;
        TILEWORK_UNROLL
        for (int k = 0; k < 4; ++k) {
          const int j = k / 2, half = k % 2;
          const std::uint32_t right[]{dense[j][0].registers[2 * half], dense[j][0].registers[2 * half + 1],
                                      dense[j][1].registers[2 * half], dense[j][1].registers[2 * half + 1]};
          sparse_mma<T>(kept.registers, right, positions, sums[i][j] + 4 * half);
        }
      }
    }
  }

  TILEWORK_DEVICE void run(Block block, Shared& shared, const Job& job) const {
    const Problem& problem = work.problem;
    const bool is_left = are_weights_left();
    const Source<T> dense(problem, is_left ? problem.b : problem.a, job.number, is_left ? job.col : job.row);
    const Index tiles = simt::blocks_for(job.terms.count, depth);
    const int team = block.thread() / Atom::team;
    const int lane = block.thread() % Atom::team;
    const Place corner{team / 2 * team_side, team % 2 * team_side};

    float sums[2][2][Atom::sums]{};
    int stage = 0;
    TILEWORK_UNROLL_BY(1)
    for (Index k = 1 - stages; k < tiles; ++k) {
      block.template wait_for_batches<stages - 2>();
      block.barrier();
      if (const Index done = (k + stages - 1) * depth; done < job.terms.count) {
        const detail::Range terms{job.terms.first + done, job.terms.count - done};
        start_filling_weights(block, shared.ring[stage], is_left ? job.row : job.col, terms);
        TILEWORK_UNROLL_BY(1)
        for (int half = 0; half < 2; ++half) {
          const Index skipped = std::min<Index>(half * Tile::depth, terms.count);
          dense.start_filling(block, shared.ring[stage].dense[half], {terms.first + skipped, terms.count - skipped});
        }
      }
      block.end_batch_of_copies();
      stage = stage + 1 < stages ? stage + 1 : 0;
      if (k < 0) continue;
      if (dense.major() == Major::terms) {
        multiply<Major::terms>(block, shared.ring[stage], corner, sums);
      } else {
        multiply<Major::rows>(block, shared.ring[stage], corner, sums);
      }
    }

    block.barrier();
    auto& patch = shared.patches[team];
    TILEWORK_UNROLL
    for (int e = 0; e < 4 * Atom::sums; ++e) {
      const int i = e / Atom::sums / 2, j = e / Atom::sums % 2;
      const Place within = Atom::place(lane, e % Atom::sums);
      const Place place{16 * i + within.row, 16 * j + within.col};
      patch[is_left ? place : Place{place.col, place.row}] = sums[i][j][e % Atom::sums];
    }
    block.barrier();
    const NoFunctor none;
    const Finisher<float, NoFunctor> finisher{problem, none, job.number,
                                              PartialSums::of_split(work, job.number, job.split)};
    patch.template write<Atom::team>(finisher, lane, job.row + (is_left ? corner.row : corner.col),
                                     job.col + (is_left ? corner.col : corner.row));
    block.barrier();
  }
};

}  // namespace
#endif

void add_sparse_kernels([[maybe_unused]] GpuKernels& kernels) {
#if TILEWORK_HAS_MMA
  constexpr auto sparse = detail::GpuKernel::Method::sparse;
  kernels.push_back(describe<TwoOfFour<Half>, NoFunctor>("mma.sp-64x64", sparse, NumberFormat::f16));
  kernels.push_back(describe<TwoOfFour<BFloat16>, NoFunctor>("mma.sp-64x64", sparse, NumberFormat::bf16));
#endif
}

}  // namespace tilework::blas
