// The engine for narrow types, epilogues, weights and convolutions. It follows gemm/plan.hpp. Each block is
// encoded on its way into the cache, and each strip of sums is finished while it is still in the first level.
#include <cstring>

#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "blas/gemm/plan.hpp"
#include "blas/mixed/kernels.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::blas {
namespace {

/// The bytes of one row that a pass sums. More would leave too few rows in a block of A to repay fetching B.
constexpr Index layer_bytes = 4 * kib;
/// Where B's terms are not contiguous, this many columns are encoded together, so that whole cache lines are read.
constexpr Index transposed_cols = 96;

/// Room for a column-major matrix whose columns start on cache lines.
class DenseScratch {
 public:
  DenseScratch(const Context& context, NumberFormat format, Index rows, Index cols)
      : stride_(padded_stride<char>(rows * element_size(format)) / element_size(format)),
        bytes_(context, stride_ * element_size(format) * cols),
        format_(format) {}

  AnyMatrix block(Range rows, Range cols) const {
    return dense_matrix(bytes_.data(), format_, 0, 0, stride_).block(rows.first, cols.first, rows.count, cols.count);
  }

 private:
  Index stride_;
  ScratchBytes bytes_;
  NumberFormat format_;
};

/// Some terms of a block of C.
struct Part {
  Range rows, cols, terms;
};

/// Takes a strip of finished sums, and its place in C.
using Sink = FunctionRef<void(const AnyMatrix& sums, Index row, Index col)>;

/// The blocked loops on one thread. The cuts in depth follow from the number of terms alone.
class BlockedLoops {
 public:
  BlockedLoops(const Context& context, const PackedKernel& kernel, const Problem& problem, const Part& part,
               int threads)
      : context_(context), kernel_(kernel), problem_(problem), part_(part) {
    const Index word_size = element_size(word_format(kernel.a));
    words_ = even_block(divide_up(part.terms.count, terms_per_word(kernel.a)), layer_bytes / word_size, 16);
    layer_terms_ = words_ * terms_per_word(kernel.a);
    const Index operations = kernel.a == Encoding::c64 || kernel.a == Encoding::c128 ? 4 : 1;
    const Tuning& tuning = kernel.own_tuning != nullptr ? *kernel.own_tuning : tuning_for(context);
    const Blocking blocking(tuning, {part.rows.count, part.cols.count}, kernel.tile, operations, words_ * word_size);
    row_block_ = blocking.rows();
    slab_cols_ = blocking.cols(threads);
    // Partial sums that wait for the next pass over the depth may take as much room as B.
    const Index rows_of_sums = tuning.b_block_bytes / threads / (slab_cols_ * word_size) + 1;
    slab_rows_ = is_layered() ? round_up(rows_of_sums, row_block_) : part.rows.count;
    const bool runs_are_contiguous = problem.b.kind == Operand::Kind::patches || problem.b.matrix.col_stride == 1;
    b_chunk_ = runs_are_contiguous ? kernel.tile.cols : transposed_cols;
  }

  void run(Sink sink) const {
    const Index panel_rows = round_up(row_block_, kernel_.tile.rows);
    const NumberFormat word = word_format(kernel_.a);
    const bool a_is_encoded = problem_.a.kind == Operand::Kind::encoded;
    const ScratchBytes a(context_, a_is_encoded ? 0 : panel_rows * words_ * element_size(word));
    const DenseScratch b(context_, word, words_, keeps_b() ? slab_cols_ : b_chunk_);
    const DenseScratch sums(context_, kernel_.sums, is_layered() ? std::min(slab_rows_, part_.rows.count) : panel_rows,
                            is_layered() ? slab_cols_ : kernel_.tile.cols);
    for_each_block(part_.cols, slab_cols_, [&](Range cols) {
      for_each_block(part_.rows, slab_rows_, [&](Range slab_rows) {
        for_each_block(part_.terms, layer_terms_, [&](Range terms) {
          for_each_block(slab_rows, row_block_, [&](Range rows) {
            runtime::poll(context_);
            multiply_block({rows, cols, terms}, slab_rows, a.data(), b, sums, sink);
          });
        });
      });
    });
  }

 private:
  bool is_layered() const { return part_.terms.count > layer_terms_; }
  /// Whether B is read by more than the one block that encodes it.
  bool keeps_b() const { return part_.rows.count > row_block_; }

  /// The source of the block of A that comes after this one.
  Prefetcher next_a(const Part& block, Range slab_rows) const {
    if (problem_.a.kind != Operand::Kind::strided) return {};  // Panels are streams, which the hardware follows.
    const bool wraps = block.rows.end() == slab_rows.end();
    const Index row = wraps ? slab_rows.first : block.rows.end();
    const Index term = wraps ? block.terms.end() : block.terms.first;
    return Prefetcher(problem_.a.matrix.block(row, term, std::min(row_block_, slab_rows.end() - row),
                                              std::min(layer_terms_, part_.terms.end() - term)));
  }

  void multiply_block(const Part& block, Range slab_rows, void* a, const DenseScratch& b, const DenseScratch& sums,
                      Sink sink) const {
    const auto [rows, cols, terms] = block;
    const Range words{0, divide_up(terms.count, terms_per_word(kernel_.a))};
    Index panel_stride = kernel_.tile.rows * words.count;
    if (const AnyMatrix& panels = problem_.a.matrix; problem_.a.kind == Operand::Kind::encoded) {
      a = panels.block(rows.first, terms.first, 0, 0).data;
      panel_stride = kernel_.tile.rows * panels.row_stride / terms_per_word(kernel_.a);
    } else {
      encode_panels(context_, kernel_, problem_, rows, terms, a);
    }

    // The next A is fetched as late as leaves time for it, so that it does not crowd this one out of the cache.
    constexpr Index strips_per_fetch = 24;
    Prefetcher later_a = next_a(block, slab_rows);
    Prefetcher nothing;
    const bool encodes_b = rows.first == slab_rows.first;
    const auto b_words = [&](Range some) {
      const Index place = some.first - cols.first;
      return b.block(words, {keeps_b() ? place : place % b_chunk_, some.count}).transposed();
    };
    const auto next_after = [&](Range some, Index most) {
      return Range{some.end(), std::min(most, cols.end() - some.end())};
    };

    for_each_block(cols, b_chunk_, [&](Range chunk) {
      Prefetcher next_b;
      if (encodes_b) {
        encode_runs(context_, kernel_, problem_, chunk, terms, b_words(chunk));
        const Range next = next_after(chunk, b_chunk_);
        if (problem_.b.kind == Operand::Kind::strided) {
          next_b = Prefetcher(problem_.b.matrix.block(next.first, terms.first, next.count, terms.count));
        }
      }
      for_each_block(chunk, kernel_.tile.cols, [&](Range strip) {
        if (!encodes_b) next_b = Prefetcher(b_words(next_after(strip, kernel_.tile.cols)));
        const AnyMatrix strip_sums = is_layered() ? sums.block({rows.first - slab_rows.first, rows.count},
                                                               {strip.first - cols.first, strip.count})
                                                  : sums.block({0, rows.count}, {0, strip.count});
        const bool is_late = cols.end() - strip.first <= strips_per_fetch * kernel_.tile.cols;
        kernel_.multiply({a, panel_stride, b_words(strip), strip_sums, terms.first > part_.terms.first, next_b,
                          is_late ? later_a : nothing});
        if (terms.end() == part_.terms.end()) sink(strip_sums, rows.first, strip.first);
      });
    });
  }

  const Context& context_;
  const PackedKernel& kernel_;
  const Problem& problem_;
  Part part_;
  Index words_, layer_terms_, row_block_, slab_rows_, slab_cols_, b_chunk_;
};

/// total += part. Integers wrap around, as they do in the kernels.
void add_sums(const AnyMatrix& part, const AnyMatrix& total) {
  const auto add = [&]<class T>(T /*zero*/) {
    const Index count = total.rows * element_size(total.format) / size_of<T>;
    for (Index j = 0; j < total.cols; ++j) {
      const T* const from = static_cast<const T*>(part.block(0, j, 0, 0).data);
      T* const to = static_cast<T*>(total.block(0, j, 0, 0).data);
      for (Index i = 0; i < count; ++i) to[i] += from[i];
    }
  };
  using enum NumberFormat;
  if (total.format == i32) {
    add(std::uint32_t{});
  } else {
    if (total.format == f32 || total.format == c64) {
      add(0.0F);
    } else {
      add(0.0);
    }
  }
}

}  // namespace

const PackedKernel& find_packed_kernel(const Context& context, NumberFormat a, NumberFormat b, std::string_view name) {
  return *std::ranges::find_if(runtime::kernels<PackedKernels>(context).all, [&](const PackedKernel& kernel) {
    return kernel.takes(a, b) && (name.empty() || name == kernel.name);
  });
}

void multiply_packed(const Context& context, const PackedKernel& kernel, const Problem& problem,
                     const CustomEpilogue* custom) {
  const Index m = problem.c.rows;
  const Index n = problem.c.cols;
  const Index splits = problem.splits;
  const auto finish = [&, write = runtime::kernels<EpilogueKernels>(context).finish](
                          const AnyMatrix& sums, Index row, Index col) { write(problem, sums, row, col, custom); };
  // Encoding and finishing an element each cost about as much as a few terms.
  const double work = static_cast<double>(m * (n + 2)) * static_cast<double>(problem.depth() + 8) /
                      static_cast<double>(kernel.tile.lanes * terms_per_word(kernel.a));
  const int threads = threads_for_product(context, work);
  const auto multiply_share = [&](const Share& share, Sink sink) {
    BlockedLoops(context, kernel, problem, {share.rows, share.cols, problem.terms_of(share.sum)}, threads).run(sink);
  };

  if (problem.depth() == 0) {
    alignas(16) std::byte zeros[16 * 256]{};
    return for_each_block(
        {0, m}, 256, [&](Range rows) { finish(dense_matrix(zeros, kernel.sums, rows.count, n, 0), rows.first, 0); });
  }
  if (splits == 1) {
    return share_product(context, {m, n}, {}, kernel.tile, 1, threads,
                         [&](const Share& share) { multiply_share(share, finish); });
  }

  const DenseScratch partial(context, kernel.sums, m, n * splits);
  share_product(context, {m, n}, {}, kernel.tile, splits, threads, [&](const Share& share) {
    multiply_share(share, [&](const AnyMatrix& sums, Index row, Index col) {
      for (Index j = 0; j < sums.cols; ++j) {
        std::memcpy(partial.block({row, 0}, {share.sum * n + col + j, 0}).data, sums.block(0, j, 0, 0).data,
                    sums.rows * element_size(sums.format));
      }
    });
  });
  constexpr Index sums_per_task = 8192;
  parallel_for_blocks(threads, n, divide_up(sums_per_task, m), [&](Index col, Index count) {
    const AnyMatrix total = partial.block({0, m}, {col, count});
    for (Index split = 1; split < splits; ++split) add_sums(partial.block({0, m}, {split * n + col, count}), total);
    finish(total, 0, col);
  });
}

}  // namespace tilework::blas
