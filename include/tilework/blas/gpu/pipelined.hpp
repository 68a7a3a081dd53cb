// Hopper's kernel for wgmma. Each multiprocessor has one block for the whole launch. One of its threads keeps the
// pipeline full, and runs ahead into the next job while the two warpgroups that multiply are finishing this one. The
// blocks of a cluster take tiles one below the other, and fetch their common tile of B once.
#pragma once

#include <tilework/blas/gpu/box_epilogue.hpp>

namespace tilework::detail::gpu {

/// T is a 16-bit float, float for tf32, int8_t, or Float8E4M3 for either 8-bit float.
template <class T, int Cols, int Cluster, class Functor>
struct Pipelined {
  using Sum = SumOf<T>;
  using Sums = WarpgroupSums<Cols, Sum>;
  static constexpr int cluster = Cluster, block_rows = 128, rows = block_rows * cluster, cols = Cols;
  static constexpr int depth = 128 / sizeof(T), user_warps = 8, patch_cols = 32;
  static constexpr MatrixUnits units = MatrixUnits::wgmma;

  using Block = simt::Block<3 * warpgroup_threads>;
  struct Factors {
    MatrixTile<T, block_rows> a;
    MatrixTile<T, cols> b;
  };
  /// After a job's terms the old C passes through the ring too, so that it arrives before it is needed.
  union alignas(1024) Stage {
    Factors factors;
    Lines<block_rows> old[2];
  };
  union alignas(1024) Outlet {
    Lines<piece_rows> buffers[2];
    Patch<Sum, piece_rows, patch_cols> patch;
  };
  /// As many stages as fit in the shared memory that the outlets leave.
  static constexpr int stages = 192 * 1024 / sizeof(Stage);
  using Turn = typename Pipeline<Stage, stages, cluster>::Turn;
  struct Shared {
    Stage ring[stages];
    Outlet outlets[user_warps];
    Pipeline<Stage, stages, cluster> pipeline;
  };

  FactorMaps<T> maps;
  TensorMap old_c, new_c;
  /// Tiles that end within so many columns use `BoxEpilogue`.
  Index boxed_cols;
  /// What the epilogue needs for every piece, computed once.
  float alpha, beta;
  bool has_old, is_plain;
  GpuWork work;
  Functor functor;

  static void launch(const Context& context, const GpuWork& work, const void* functor) {
    const Problem& problem = work.problem;
    const CurrentGpu scope(context.device());
    const bool has_maps = std::same_as<Functor, NoFunctor> && suits_box_epilogue(problem);
    // A bulk store would write on to the end of a chunk.
    const bool has_whole_chunks = problem.c.cols * element_size(problem.c.format) % 16 == 0;
    const Pipelined kernel{FactorMaps<T>(problem),
                           has_maps && reads_c(problem) ? map_of(problem.old(), {block_rows}) : TensorMap(),
                           has_maps ? map_of(problem.c, {piece_rows}) : TensorMap(),
                           has_maps ? problem.c.cols + (has_whole_chunks ? cols : 0) : 0,
                           static_cast<float>(problem.alpha.real()),
                           static_cast<float>(problem.beta.real()),
                           reads_c(problem),
                           !problem.has_epilogue(),
                           work,
                           *static_cast<const Functor*>(functor)};
    const Index clusters = std::max(gpu_info(context.device()).multiprocessors / cluster, 1);
    simt::launch(context, (work.streamed > 0 ? work.sharers : std::min(work.jobs, clusters)) * cluster, kernel);
  }

  TILEWORK_DEVICE void operator()([[maybe_unused]] Block block, [[maybe_unused]] Shared& shared) const {
    if constexpr (is_compiled(units)) {
      shared.pipeline.initialize(block, user_warps);
      // A shuffle tells the compiler that all lanes agree, so that descriptors can stay in uniform registers.
      const int warp = block.warp().shuffle(block.warp().index(), 0);
      // Consumer warps take registers that the producer gives up, out of those that the block was launched with.
      if (warp < user_warps) {
        take_registers<232>();
        Consumer self{block.warp(), warp};
        for_each_job(block, [&](const Task& job) { consume(self, shared, job); });
        wait_for_box_stores<0>();
        shared.pipeline.finish();
      } else {
        give_up_registers<40>();
        Turn turn;
        if (block.thread() == 2 * warpgroup_threads)
          for_each_job(block, [&](const Task& job) { produce(shared, job, turn); });
        block.warp().barrier();
        shared.pipeline.finish();
      }
    }
  }

 private:
  /// What a warp that multiplies keeps from job to job.
  struct Consumer {
    simt::Warp warp;
    int index;
    Turn turn = {};
    int stores = 0;

    /// The first row of this warp's warpgroup, and of the warp itself, within the block's tile.
    constexpr int group_row() const { return index / 4 * 64; }
    constexpr int own_row() const { return index * piece_rows; }
  };

  /// This block's part of a job.
  struct Task : Job {
    PartialSums partial;
    bool by_boxes;
  };

  /// The whole jobs, and then this cluster's share of the streamed ones. A cluster's blocks decide everything alike.
  template <class Visit>
  TILEWORK_DEVICE void for_each_job(Block block, const Visit& visit) const {
    const Band& band = work.problem.band;
    const auto own = static_cast<int>(block.index()) / cluster,
               clusters = static_cast<int>(block.grid_size()) / cluster;
    const Index whole = work.jobs - work.streamed;
    for (Index index = own; index < whole + 2 * work.sharers; index += clusters) {
      const bool is_shared = index >= whole;
      const Index tile = is_shared ? Shares(work).first_tile_of(own) + (index - whole >= clusters ? 1 : 0) : 0;
      Task job{job_of(work.problem, is_shared ? whole + tile : index, rows, cols), {}, false};
      if (is_shared) job.terms = Shares(work).terms_of(own, tile);
      if (job.terms.count <= 0 || !job.meets(band, rows, cols)) continue;
      job.partial = is_shared ? Shares(work).place_of(own, tile, job, rows, cols)
                              : PartialSums::of_split(work, job.number, job.split);
      job.by_boxes = job.col + cols <= boxed_cols && !is_shared && band.from(job.row, job.col).covers(rows, cols);
      job.row += block.index() % cluster * block_rows;
      visit(job);
    }
  }

  /// The columns of C in one of a stage's two boxes.
  TILEWORK_DEVICE int old_box_cols() const { return element_size(work.problem.c.format) == 2 ? 64 : 32; }

  TILEWORK_DEVICE void produce(Shared& shared, const Task& job, Turn& turn) const {
    for (auto term = static_cast<int>(job.terms.first); term < job.terms.end(); term += depth, turn = turn.next()) {
      maps.template start_filling<cluster>(work.problem, job, major_of(work.problem.a.matrix),
                                           major_of(work.problem.b.matrix), term, shared.ring[turn.stage].factors,
                                           shared.pipeline.start_filling(turn));
    }
    if (!job.by_boxes || !has_old) return;
    for (int col = 0; col < cols; turn = turn.next()) {
      std::uint64_t* const barrier = shared.pipeline.start_filling(turn, sizeof(Stage::old));
      for (Lines<block_rows>& box : shared.ring[turn.stage].old) {
        start_box_copy(old_c, static_cast<int>(job.col) + col, static_cast<int>(job.row), static_cast<int>(job.number),
                       &box, barrier);
        col += old_box_cols();
      }
    }
  }

  /// One batch is always running, and a stage is released once the batch after it has started.
  template <Major OfA, Major OfB>
  TILEWORK_DEVICE static void multiply(Consumer& self, Shared& shared, int tiles, Sums& sums) {
    Turn& turn = self.turn;
    Turn previous = turn;
    pin(sums.values);
    TILEWORK_UNROLL_BY(1)
    for (int k = 0; k < tiles; ++k) {
      shared.pipeline.wait_until_filled(turn);
      const Factors& stage = shared.ring[turn.stage].factors;
      sums.template start<T, T, OfA, OfB>(stage.a, self.group_row(), stage.b, true);
      wgmma_wait<1>();
      if (k > 0) shared.pipeline.release(self.warp, previous);
      previous = turn;
      turn = turn.next();
    }
    wgmma_wait<0>();
    pin(sums.values);
    shared.pipeline.release(self.warp, previous);
  }

  /// The tensor cores keep only some 14 bits of a sum of 8-bit floats' products, so each tile's is added to a float of
  /// our own. Meanwhile the other warpgroup keeps them busy.
  template <class A, class B>
  TILEWORK_DEVICE static void multiply_and_promote(Consumer& self, Shared& shared, int tiles, Sums& sums) {
    Turn& turn = self.turn;
    constexpr int part_cols = 128;
    WarpgroupSums<part_cols> part{};
    TILEWORK_UNROLL_BY(1)
    for (int k = 0; k < tiles; ++k, turn = turn.next()) {
      shared.pipeline.wait_until_filled(turn);
      const Factors& stage = shared.ring[turn.stage].factors;
      TILEWORK_UNROLL
      for (int col = 0; col < cols; col += part_cols) {
        pin(part.values);
        part.template start<A, B, Major::terms, Major::terms>(stage.a, self.group_row(), stage.b, false, col);
        wgmma_wait<0>();
        pin(part.values);
        if (col + part_cols == cols) shared.pipeline.release(self.warp, turn);
        TILEWORK_UNROLL
        for (int e = 0; e < part_cols / 2; ++e) sums.values[col / 2 + e] += part.values[e];
      }
    }
  }

  TILEWORK_DEVICE void consume(Consumer& self, Shared& shared, const Task& job) const {
    const Problem& problem = work.problem;
    const auto tiles = static_cast<int>(simt::blocks_for(job.terms.count, depth));
    Sums sums{};
    if constexpr (sizeof(T) == 2) {
      with_majors(major_of(problem.a.matrix), major_of(problem.b.matrix), [&](auto of_a, auto of_b) {
        multiply<decltype(of_a)::value, decltype(of_b)::value>(self, shared, tiles, sums);
      });
    } else if constexpr (std::same_as<T, Float8E4M3>) {
      visit_format<float8_formats>(problem.a.matrix.format, [&]<class A>(A /*zero*/) {
        visit_format<float8_formats>(problem.b.matrix.format, [&]<class B>(B /*zero*/) {
          multiply_and_promote<A, B>(self, shared, tiles, sums);
        });
      });
    } else {
      multiply<Major::terms, Major::terms>(self, shared, tiles, sums);
    }
    if constexpr (std::same_as<Functor, NoFunctor>) {
      if (job.by_boxes) return finish_by_boxes(self, shared, job, sums);
    }
    finish_by_patches(self, shared, job, sums);
  }

  /// Calls `visit(k, sum)` for the lane's sums in `Width` columns from `col`.
  template <int Width, class Visit>
  TILEWORK_DEVICE static void for_each_sum(const Sums& sums, int col, const Visit& visit) {
    // A register cannot be chosen by a run-time index.
    TILEWORK_UNROLL
    for (int j = 0; j < cols; j += Width) {
      if (j != col) continue;
      TILEWORK_UNROLL
      for (int k = 0; k < Width / 2; ++k) visit(k, sums.values[j / 2 + k]);
    }
  }

  /// Adds β times the piece of the old C that starts at `col` of the tile.
  template <class C>
  TILEWORK_DEVICE static void add_old(Consumer& self, Shared& shared, const BoxEpilogue& epilogue, int col, float beta,
                                      PieceSums& x) {
    constexpr int stage_cols = 2 * 128 / sizeof(C);
    if (col % stage_cols == 0) shared.pipeline.wait_until_filled(self.turn);
    epilogue.add_old<C>(x, beta, &shared.ring[self.turn.stage].old[col % stage_cols / piece_cols], self.own_row());
    if ((col + piece_cols) % stage_cols != 0) return;
    fence_for_boxes();
    self.warp.barrier();
    shared.pipeline.release(self.warp, self.turn);
    self.turn = self.turn.next();
  }

  /// With only α and β. The tensor cores are idle meanwhile, so this has no loop, and few branches.
  template <class C>
  TILEWORK_DEVICE void finish_plainly(Consumer& self, Shared& shared, const Task& job, const Sums& sums) const {
    TILEWORK_UNROLL
    for (int col = 0; col < cols; col += piece_cols) {
      PieceSums x;
      TILEWORK_UNROLL
      for (int k = 0; k < piece_items; ++k) x[k] = alpha * sums.values[col / 2 + k];
      const BoxEpilogue epilogue{work.problem, self.warp, job.number, job.row + self.own_row(), job.col + col};
      if (has_old) add_old<C>(self, shared, epilogue, col, beta, x);
      epilogue.store<C>(x, new_c, shared.outlets[self.index].buffers, self.stores);
    }
  }

  TILEWORK_DEVICE void finish_by_boxes(Consumer& self, Shared& shared, const Task& job, const Sums& sums) const {
    const Problem& problem = work.problem;
    if constexpr (!std::integral<Sum>) {
      using Usual = std::conditional_t<sizeof(T) == 1, BFloat16, T>;
      if (is_plain && problem.c.format == kernel_format<Usual>) return finish_plainly<Usual>(self, shared, job, sums);
    }
    const bool keeps_bits = problem.c.format == NumberFormat::i32;
    const NumberFormat format = keeps_bits ? NumberFormat::f32 : problem.c.format;
    TILEWORK_UNROLL_BY(1)
    for (int col = 0; col < cols; col += piece_cols) {
      PieceSums x{};
      for_each_sum<piece_cols>(sums, col, [&](int k, Sum sum) { x[k] = std::bit_cast<float>(sum); });
      if (std::integral<Sum> && !keeps_bits) {
        TILEWORK_UNROLL
        for (float& item : x) item = static_cast<float>(std::bit_cast<Sum>(item));
      }
      const BoxEpilogue epilogue{problem, self.warp, job.number, job.row + self.own_row(), job.col + col};
      epilogue.scale(x);
      if (has_old) {
        visit_format<common_formats<float>>(
            format, [&]<class C>(C /*zero*/) { add_old<C>(self, shared, epilogue, col, beta, x); });
      }
      epilogue.add_bias_and_activate(x);
      visit_format<common_formats<float>>(format, [&]<class C>(C /*zero*/) {
        epilogue.store<C>(x, new_c, shared.outlets[self.index].buffers, self.stores);
      });
    }
  }

  TILEWORK_DEVICE void finish_by_patches(const Consumer& self, Shared& shared, const Task& job,
                                         const Sums& sums) const {
    const simt::Warp& warp = self.warp;
    const Finisher<Sum, Functor> finisher{work.problem, functor, job.number, job.partial};
    auto& patch = shared.outlets[self.index].patch;
    wait_for_box_stores<0>();
    warp.barrier();
    TILEWORK_UNROLL_BY(1)
    for (int col = 0; col < cols; col += patch_cols) {
      for_each_sum<patch_cols>(sums, col, [&](int k, Sum sum) { patch[Sums::place(warp.lane(), k)] = sum; });
      warp.barrier();
      patch.template write<32>(finisher, warp.lane(), job.row + self.own_row(), job.col + col);
      warp.barrier();
    }
  }

  static constexpr unsigned float8_formats = formats_where(is_float8);
};

}  // namespace tilework::detail::gpu
