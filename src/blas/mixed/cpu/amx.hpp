// Products on the matrix unit of Intel's Xeons (AMX). It has eight registers of 16 rows of 16 words, and one
// instruction that adds the product of two to a third. Its rows are the columns of our sums. So its left factor is our
// B, with contiguous terms, and its right factor is a piece of a panel of A: both just as the vector kernels read them.
#pragma once

#include "blas/mixed/cpu/dot_products.hpp"

#if HWY_TARGET == HWY_AVX3
#include <sys/syscall.h>
#include <unistd.h>

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE::amx {

using namespace blas;

inline constexpr Index side = 16;
/// Four registers hold sums, and two hold each factor.
inline constexpr Index tile_side = 2 * side;
/// The words of B that one pass over A uses: 32 KiB, which stay in the first-level cache.
inline constexpr Index pass_words = 256;
/// The cache lines of the next operands that each step requests: few beside the 64 that it loads.
inline constexpr int lines_per_step = 4;

/// Linux lends the registers only to a process that asks, because they enlarge every signal's frame. It refuses if
/// some thread's signal stack is too small.
template <Encoding E>
bool is_available() {
  if (!has_feature < 0, 3, E == Encoding::bf16_pairs ? 22 : 25 > ()) return false;
  constexpr int request_permission = 0x1023, tile_data = 18;
  static const bool is_granted = syscall(SYS_arch_prctl, request_permission, tile_data) == 0;
  return is_granted;
}

enum Register { sums_00, sums_10, sums_01, sums_11, b_0, b_1, a_0, a_1 };

/// Shapes the registers for so many columns of sums, until the end of the scope.
class Registers {
 public:
  explicit Registers(Index cols) {
    const auto first = static_cast<std::uint8_t>(std::min(cols, side));
    const auto second = static_cast<std::uint8_t>(std::max<Index>(cols - side, 1));
    const struct alignas(64) {
      std::uint8_t palette[16];
      std::uint16_t row_bytes[16];
      std::uint8_t rows[16];
    } shapes{{1}, {64, 64, 64, 64, 64, 64, 64, 64}, {first, first, second, second, first, second, side, side}};
    asm volatile("ldtilecfg %0" : : "m"(shapes));
  }
  ~Registers() { asm volatile("tilerelease"); }
  Registers(const Registers&) = delete;
  Registers& operator=(const Registers&) = delete;
};

/// Words whose rows, in a register's sense, are `stride` apart.
struct Block {
  const float* words;
  Index stride;

  Block from(Index row, Index word) const { return {words + row * stride + word, stride}; }
};

template <Register R>
HWY_INLINE void clear() {
  asm volatile("tilezero %%tmm%c0" : : "i"(R));
}
template <Register R>
HWY_INLINE void load(Block x) {
  asm volatile("tileloadd (%1,%2,4), %%tmm%c0" : : "i"(R), "r"(x.words), "r"(x.stride) : "memory");
}
/// Loads with a non-temporal hint, which leaves the first-level cache to B.
template <Register R>
HWY_INLINE void stream(Block x) {
  asm volatile("tileloaddt1 (%1,%2,4), %%tmm%c0" : : "i"(R), "r"(x.words), "r"(x.stride) : "memory");
}
template <Register R>
HWY_INLINE void store(Block x) {
  asm volatile("tilestored %%tmm%c0, (%1,%2,4)" : : "i"(R), "r"(x.words), "r"(x.stride) : "memory");
}
template <Encoding E, Register Sums, Register B, Register A>
HWY_INLINE void add_products() {
  if constexpr (E == Encoding::bf16_pairs) {  // NOLINT(bugprone-branch-clone): the instructions differ.
    asm volatile("tdpbf16ps %%tmm%c0, %%tmm%c1, %%tmm%c2" : : "i"(A), "i"(B), "i"(Sums));
  } else {
    asm volatile("tdpbssd %%tmm%c0, %%tmm%c1, %%tmm%c2" : : "i"(A), "i"(B), "i"(Sums));
  }
}

/// Adds some steps of `side` words to one tile of sums, of two registers down if it is tall, and across if it is wide.
template <Encoding E, bool IsTall, bool IsWide>
void multiply_tile(Block a, Block b, Index steps, Block sums, bool adds, Prefetcher& next) {
  const auto for_each_register = [&](auto visit) TILEWORK_INLINED {
    visit.template operator()<sums_00>(sums);
    if (IsTall) visit.template operator()<sums_10>(sums.from(0, side));
    if (IsWide) visit.template operator()<sums_01>(sums.from(side, 0));
    if (IsTall && IsWide) visit.template operator()<sums_11>(sums.from(side, side));
  };
  for_each_register([&]<Register R>(Block place) TILEWORK_INLINED {
    if (adds) {
      stream<R>(place);
    } else {
      clear<R>();
    }
  });
  Prefetcher ahead = next;
  for (; steps > 0; --steps) {
    load<b_0>(b);
    stream<a_0>(a);
    add_products<E, sums_00, b_0, a_0>();
    if (IsTall) {
      stream<a_1>(a.from(0, side));
      add_products<E, sums_10, b_0, a_1>();
    }
    if (IsWide) {
      load<b_1>(b.from(side, 0));
      add_products<E, sums_01, b_1, a_0>();
    }
    if (IsTall && IsWide) add_products<E, sums_11, b_1, a_1>();
    if (!ahead.done()) ahead.step<lines_per_step>();
    a = a.from(side, 0);
    b = b.from(0, side);
  }
  next = ahead;
  for_each_register([]<Register R>(Block place) TILEWORK_INLINED { store<R>(place); });
}

/// Copies the words that do not fill a last step, and pads them with zeros.
HWY_INLINE Block padded(Block x, Index rows, Index words, Index padded_rows, Index padded_words, float* room) {
  for (Index i = 0; i < padded_rows; ++i) {
    for (Index j = 0; j < padded_words; j += side) {
      const bool exists = i < rows && j < words;
      HWY_NAMESPACE::store(exists ? load_up_to(x.from(i, j).words, words - j) : zero<float>(),
                           room + i * padded_words + j);
    }
  }
  return {room, padded_words};
}

template <Encoding E, bool IsWide>
void multiply_columns(const Strip& strip) {
  const Block b{static_cast<const float*>(strip.b.data), strip.b.row_stride};
  const Block sums{static_cast<const float*>(strip.sums.data), strip.sums.col_stride};
  const auto pass = [&](Index first_word, Block some_b, Index steps, const auto& prepare_a) TILEWORK_INLINED {
    for (Index row = 0; row < strip.sums.rows; row += tile_side) {
      const Block panel{static_cast<const float*>(strip.a) + row / tile_rows<float> * strip.panel_stride,
                        tile_rows<float>};
      const auto multiply =
          strip.sums.rows - row > side ? multiply_tile<E, true, IsWide> : multiply_tile<E, false, IsWide>;
      multiply(prepare_a(panel.from(first_word, row % tile_rows<float>)), some_b, steps, sums.from(0, row),
               strip.adds_to_sums || first_word > 0, strip.next_b.done() ? strip.next_a : strip.next_b);
    }
  };

  const Index whole = round_down(strip.b.cols, side);
  for (Index p = 0; p < whole; p += pass_words)
    pass(p, b.from(0, p), std::min(pass_words, whole - p) / side, std::identity());
  if (const Index rest = strip.b.cols - whole; rest > 0) {
    HWY_ALIGN float a_room[side * tile_side], b_room[tile_side * side];
    pass(whole, padded(b.from(0, whole), strip.b.rows, rest, strip.b.rows, side, b_room), 1,
         [&](Block a) TILEWORK_INLINED { return padded(a, rest, tile_side, side, tile_side, a_room); });
  }
}

template <Encoding E>
void multiply_strip(const Strip& strip) {
  const Registers registers(strip.sums.cols);
  if (strip.sums.cols > side) {
    multiply_columns<E, true>(strip);
  } else {
    multiply_columns<E, false>(strip);
  }
}

template <Encoding E>
constexpr PackedKernel kernel(std::string_view name) {
  const NumberFormat sums = E == Encoding::bf16_pairs ? NumberFormat::f32 : NumberFormat::i32;
  return {name, sums, E, E, {side, tile_rows<float>, tile_side}, is_available<E>, multiply_strip<E>, &amx_tuning};
}

}  // namespace tilework::HWY_NAMESPACE::amx
HWY_AFTER_NAMESPACE();
#endif
