// The constants that fit products to each instruction set's processors.
#pragma once

#include <tilework/base/detail/arithmetic.hpp>

#include "runtime/context_state.hpp"

namespace tilework::blas {

struct Tuning {
  /// The size of a packed block of A: half of the second-level cache.
  Index a_block_bytes;
  /// The same for a skinny product, which has little work to hide the next block's arrival behind.
  Index skinny_a_block_bytes = 64 * kib;
  /// All threads' copies of B together: a share of the last-level cache.
  Index b_block_bytes = 8 * mib;
  /// With many threads, a thread's copy is not cut below this many columns, for which packing A still pays.
  Index least_col_block = 96;
  /// Multiply-adds that take as long as fetching and packing one element.
  Index packing_cost = 16;
  /// Multiply-adds on vectors that repay waking a thread: about 4 µs.
  double work_per_thread = 24000;
};

/// Processors with 16 vector registers have at least 512 KiB in the second level, and those with 32 have 1 MiB.
inline constexpr Tuning baseline_tuning{.a_block_bytes = 256 * kib};
inline constexpr Tuning avx2_tuning{.a_block_bytes = 256 * kib};
inline constexpr Tuning avx512_tuning{.a_block_bytes = 512 * kib};
inline constexpr Tuning neon_tuning{.a_block_bytes = 512 * kib};
/// A's block takes half of the second-level cache that these processors have.
inline constexpr Tuning amx_tuning{.a_block_bytes = 1024 * kib, .skinny_a_block_bytes = 1024 * kib / 8};

inline const Tuning& tuning_for(const Context& context) {
  switch (context.state().isa) {
    case Isa::avx2:
      return avx2_tuning;
    case Isa::avx512:
      return avx512_tuning;
    case Isa::neon:
      return neon_tuning;
    default:
      return baseline_tuning;
  }
}

}  // namespace tilework::blas
