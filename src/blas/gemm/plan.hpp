// How a product on the CPU is split in depth, shared among threads and cut into blocks for the caches (Goto and van de
// Geijn, 2008). The plain engine and the one for encoded operands both follow this plan. Only the cuts in depth affect
// rounding, and they follow from the whole product's shape.
#pragma once

#include <tilework/base/function_ref.hpp>
#include <tilework/runtime/parallel.hpp>

#include "blas/gemm/product.hpp"
#include "blas/gemm/tuning.hpp"

namespace tilework::blas {

/// The part of C that an inner kernel holds in registers.
struct RegisterTile {
  /// Elements in one vector.
  Index lanes;
  Index rows, cols;
};

/// With so few columns each element of A is used only briefly, and the product runs at the speed of memory.
/// `operations` is the number of real multiply-adds in one term.
constexpr bool is_skinny(Index cols, Index operations) { return cols * operations <= 64; }

/// How many threads repay waking, for so many multiply-adds on vectors.
inline int threads_for_product(const Context& context, double vector_work) {
  return threads_for(context, vector_work, tuning_for(context).work_per_thread);
}

/// A small C cannot be shared out, so a deep product is cut into this many partial sums instead.
Index count_partial_sums(Index c_bytes, Index depth);

/// What one thread computes: a block of C, for one of the partial sums.
struct Share {
  Range rows, cols;
  Index sum = 0;
};

/// Calls `multiply` on shares that cover each of `sums` partial sums of C, within its band. A share has whole tiles.
void share_product(const Context& context, Indices<2> extents, Band band, RegisterTile tile, Index sums, int threads,
                   FunctionRef<void(const Share&)> multiply);

/// The blocks of one share. Each pass over a block sums `pass_bytes` of every row of A and column of B.
class Blocking {
 public:
  Blocking(const Tuning& tuning, Indices<2> extents, RegisterTile tile, Index operations, Index pass_bytes)
      : tuning_(tuning), extents_(extents), tile_(tile), pass_bytes_(pass_bytes) {
    // Each block of A passes over all of B, so small blocks pay only while B is as small.
    const bool is_b_small = extents[1] * pass_bytes <= tuning.skinny_a_block_bytes;
    a_bytes_ = is_skinny(extents[1], operations) && is_b_small ? tuning.skinny_a_block_bytes : tuning.a_block_bytes;
  }

  /// The rows of A that stay in the second-level cache.
  Index rows() const { return even_block(extents_[0], round_up(a_bytes_ / pass_bytes_, tile_.rows), tile_.rows); }
  /// The columns of B that stay in a thread's part of the last-level cache.
  Index cols(int threads) const { return cols_within(tuning_.b_block_bytes / threads); }
  /// The columns of B that stay in the second level, beside A.
  Index cols_beside_a() const { return cols_within(tuning_.a_block_bytes / 2); }

 private:
  Index cols_within(Index bytes) const {
    return even_block(extents_[1], std::max(bytes / pass_bytes_, tuning_.least_col_block), tile_.cols);
  }

  const Tuning& tuning_;
  Indices<2> extents_;
  RegisterTile tile_;
  Index pass_bytes_, a_bytes_;
};

}  // namespace tilework::blas
