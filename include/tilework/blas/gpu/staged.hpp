// The kernel for any operands. A block keeps a ring of tiles in shared memory, and fills one while its teams multiply
// another with the atom.
#pragma once

#include <tilework/blas/gpu/finish.hpp>
#include <tilework/blas/gpu/source.hpp>

namespace tilework::detail::gpu {

template <class Atom, Tiling Shape, class Functor>
struct Staged {
  using T = typename Atom::Element;
  using Sum = typename Atom::Sum;
  using Sums = TeamSums<Atom, Shape.team_rows / Atom::side, Shape.team_cols / Atom::side>;
  static constexpr int rows = Shape.rows, cols = Shape.cols, stages = Shape.stages, depth = 128 / sizeof(T);
  static constexpr int teams_across = cols / Sums::cols, teams = rows / Sums::rows * teams_across;
  static constexpr MatrixUnits units = Atom::units;
  /// Whether whole tiles that need only copying get a loop of their own, without checks. It doubles the code, so only
  /// the kernels for large products have it. With tf32 it would spill on sm_80.
  static constexpr bool has_steady_loop = units == MatrixUnits::mma && rows == 128 && !std::same_as<T, float>;

  using Block = simt::Block<teams * Atom::team>;
  struct Stage {
    MatrixTile<T, rows> a;
    MatrixTile<T, cols> b;
  };
  struct Shared {
    union {
      Stage ring[stages];
      Patch<Sum, Atom::side, Sums::cols> patches[teams];
    };
    Problem problem;
  };

  GpuWork work;
  Functor functor;

  static void launch(const Context& context, const GpuWork& work, const void* functor) {
    simt::launch(context, std::min(work.jobs, most_blocks), Staged{work, *static_cast<const Functor*>(functor)});
  }

  TILEWORK_DEVICE void operator()([[maybe_unused]] Block block, [[maybe_unused]] Shared& shared) const {
    if constexpr (is_compiled(units)) {
      for (Index index = block.index(); index < work.jobs; index += block.grid_size())
        run(block, shared, take_job(block, shared, index));
    }
  }

 private:
  /// Brings the job's problem into shared memory.
  TILEWORK_DEVICE Job take_job(Block block, Shared& shared, Index index) const {
    const auto copy = [&](const Problem& problem) {
      using Word = simt::Word<8>;
      for (unsigned k = block.thread(); k < sizeof(Problem) / sizeof(Word); k += Block::threads) {
        reinterpret_cast<Word*>(&shared.problem)[k] = reinterpret_cast<const Word*>(&problem)[k];
      }
    };
    if (work.group == nullptr) {
      copy(work.problem);
    } else {
      Index member = 0;
      for (Index end = work.group_size; end - member > 1;) {
        const Index middle = (member + end) / 2;
        (work.group[middle].first_job <= index ? member : end) = middle;
      }
      copy(work.group[member]);
    }
    block.barrier();
    return job_of(shared.problem, index - shared.problem.first_job, rows, cols);
  }

  TILEWORK_DEVICE void run(Block block, Shared& shared, const Job& job) const {
    const Problem& problem = shared.problem;
    const Source<T> a(problem, problem.a, job.number, job.row);
    const Source<T> b(problem, problem.b, job.number, job.col);
    const bool meets_band = job.meets(problem.band, rows, cols);
    const Index tiles = meets_band ? simt::blocks_for(job.terms.count, depth) : 0;
    const int team = block.thread() / Atom::team;
    const Place corner{team / teams_across * Sums::rows, team % teams_across * Sums::cols};

    // At each turn the stage that was multiplied last is filled again, and the next is multiplied.
    Sums sums;
    int stage = 0;
    const auto take_turn = [&](const auto& fill) -> const Stage& {
      block.template wait_for_batches<stages - 2>();
      block.barrier();
      fill(shared.ring[stage]);
      block.end_batch_of_copies();
      stage = stage + 1 < stages ? stage + 1 : 0;
      return shared.ring[stage];
    };
    const auto multiply = [&](auto of_a, auto of_b, const Stage& ready) {
      sums.template add<decltype(of_a)::value, decltype(of_b)::value>(block, ready.a, ready.b, corner);
    };
    const auto with_own_majors = [&](const auto& visit) {
      if constexpr (sizeof(T) == 1) {
        visit(MajorIs<Major::terms>(), MajorIs<Major::terms>());
      } else {
        with_majors(a.major(), b.major(), visit);
      }
    };

    TILEWORK_UNROLL_BY(1)
    for (Index k = 1 - stages; k < tiles; ++k) {
      if constexpr (has_steady_loop) {
        const Index turns = k == 0 && tiles > 0 && a.has_whole_tiles(rows) && b.has_whole_tiles(cols)
                                ? std::min<Index>(job.terms.count / depth - (stages - 1), 1 << 30)
                                : 0;
        if (turns > 0) {
          with_own_majors([&](auto of_a, auto of_b) {
            const Index first = job.terms.first + (stages - 1) * depth;
            auto left = a.template whole_tiles<decltype(of_a)::value>(block, first);
            auto right = b.template whole_tiles<decltype(of_b)::value>(block, first);
            TILEWORK_UNROLL_BY(1)
            for (auto turn = static_cast<int>(turns); turn > 0; --turn) {
              multiply(of_a, of_b, take_turn([&](Stage& next) {
                         left.start_copy(block, next.a);
                         right.start_copy(block, next.b);
                       }));
            }
          });
          k += turns;
        }
      }
      const Stage& ready = take_turn([&](Stage& next) {
        if (k + stages - 1 >= tiles) return;
        const Index done = (k + stages - 1) * depth;
        const Range terms{job.terms.first + done, job.terms.count - done};
        a.start_filling(block, next.a, terms);
        b.start_filling(block, next.b, terms);
      });
      if (k >= 0) with_own_majors([&](auto of_a, auto of_b) { multiply(of_a, of_b, ready); });
    }

    auto& patch = shared.patches[team];
    TILEWORK_UNROLL_BY(1)
    for (int band = 0; band < Sums::rows / Atom::side && meets_band; ++band) {
      block.barrier();
      // A register cannot be chosen by a run-time index.
      TILEWORK_UNROLL
      for (int i = 0; i < Sums::rows / Atom::side; ++i) {
        if (i != band) continue;
        TILEWORK_UNROLL
        for (int k = 0; k < Sums::cols / Atom::side * Atom::sums; ++k) {
          patch[Sums::place(block, a.major(), b.major(), 0, k / Atom::sums, k % Atom::sums)] =
              sums.values[i][k / Atom::sums][k % Atom::sums];
        }
      }
      block.barrier();
      patch.template write<Atom::team>(
          Finisher<Sum, Functor>{problem, functor, job.number, PartialSums::of_split(work, job.number, job.split)},
          Sums::lane_of(block), job.row + corner.row + band * Atom::side, job.col + corner.col);
    }
    block.barrier();
  }
};

}  // namespace tilework::detail::gpu
