// The kernels of a least-significant-digit radix sort that reads and writes the keys once for each digit (Adinets and
// Merrill, "Onesweep", 2022). One kernel counts every digit beforehand. Then each tile of a pass finds where its keys
// go by a look-back for each digit.
#pragma once

#include <tilework/simt/launch.hpp>
#include <tilework/simt/look_back.hpp>
#include <tilework/simt/sort.hpp>

#include "parallel/keys.hpp"

namespace tilework::parallel {

using simt::radix;
using simt::radix_bits;

template <class Code>
struct CountDigitsKernel {
  using Block = simt::Block<radix>;
  static constexpr int in_flight = 16;
  /// Repays adding a block's counts to the totals.
  static constexpr int tile = 8 * in_flight * Block::threads;
  struct Shared {
    std::uint32_t counts[sizeof(Code)][radix];
  };

  const Code* keys;
  Index size;
  KeyCode code;
  int passes;
  std::uint64_t* totals;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const simt::TileRange range(size, tile, block.index());
    for (int pass = 0; pass < passes; ++pass) shared.counts[pass][block.thread()] = 0;
    block.barrier();
    for (int first = 0; first < range.count; first += in_flight * Block::threads) {
      simt::Slots<Code, in_flight> x;
      simt::load<simt::Arrangement::striped>(block, keys + range.first + first, range.count - first, x);
      TILEWORK_UNROLL
      for (int k = 0; k < in_flight; ++k) {
        if (first + k * Block::threads + block.thread() >= range.count) break;
        const auto rank = static_cast<std::make_unsigned_t<Code>>(code.rank(x[k]));
        TILEWORK_UNROLL
        for (int pass = 0; pass < int{sizeof(Code)}; ++pass) {
          if (pass < passes) block.atomic_add(&shared.counts[pass][(rank >> pass * radix_bits) % radix], 1U);
        }
      }
    }
    block.barrier();
    for (int pass = 0; pass < passes; ++pass) {
      block.atomic_add(&totals[pass * radix + block.thread()], std::uint64_t{shared.counts[pass][block.thread()]});
    }
  }
};

struct NoValue {};

template <class Code, class Value>
struct SweepKernel {
  static constexpr bool has_values = !std::same_as<Value, NoValue>;
  using Block = simt::Block<384>;
  /// The more keys a tile has with each digit, the longer the stretches that it writes. Registers set the limit.
  static constexpr int per_thread = std::max(sizeof(Code), sizeof(Value)) <= 4 ? (has_values ? 16 : 20) : 10;
  static constexpr int tile = per_thread * Block::threads;
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 1000
  static constexpr int resident_blocks = 1;  // Blackwell's code takes a few more registers than two would leave.
#else
  static constexpr int resident_blocks = 2;
#endif
  struct Shared {
    union {
      simt::Tile<Code, tile> keys;
      simt::Tile<Value, tile> values;
    };
    simt::RankShared<Block::threads> rank;
    simt::WarpTotals<Index, Block::threads> totals;
    /// From a place in the ranked tile to one in the output, for each digit.
    Index shifts[radix];
    Index ticket;
  };

  const Code* keys;
  /// Null stands for each key's place.
  const Value* values;
  Code* keys_out;
  Value* values_out;
  Index size;
  KeyCode code;
  int pass;
  /// Of each digit, in this pass.
  const std::uint64_t* totals;
  std::uint64_t* tickets;
  /// For each tile and digit, a count below a tag. Each pass has its own tags, so this is cleared only once.
  std::uint64_t* counts;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    constexpr auto warp_striped = simt::Arrangement::warp_striped;
    const Index number = simt::take_ticket(block, tickets, shared.ticket);
    const simt::TileRange range(size, tile, number);

    simt::Slots<Code, per_thread> x;
    simt::Slots<std::uint32_t, per_thread> ranks;
    simt::load<warp_striped>(block, keys + range.first, range.count, x);
    TILEWORK_UNROLL
    for (int k = 0; k < per_thread; ++k) {  // What lies past the end is ranked last.
      ranks[k] = simt::place_of<warp_striped, per_thread>(block, k) < range.count ? digit_of(x[k]) : radix - 1;
    }
    const simt::DigitRange own = simt::radix_rank(block, ranks, shared.rank);
    const int digit = block.thread();
    if (digit < radix && number > 0) publish(block, number, own_count, own.count);
    TILEWORK_UNROLL
    for (int k = 0; k < per_thread; ++k) shared.keys[ranks[k]] = x[k];

    Index start = 0;
    if (number == 0) {
      const Index before =
          simt::scan(block, static_cast<Index>(totals[digit % radix]), std::plus<>(), shared.totals).before;
      start = digit > 0 ? before : 0;
    }
    if (digit < radix) {
      start += look_back(block, number);
      publish(block, number, running_count, start + own.count);
      shared.shifts[digit] = start - own.first;
    }
    block.barrier();

    std::uint32_t digits[(per_thread + 3) / 4]{};  // A byte for each key, which tells its value where to go.
    TILEWORK_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      const int i = k * Block::threads + block.thread();
      const Code key = shared.keys[i];
      digits[k / 4] |= digit_of(key) << k % 4 * radix_bits;
      if (i < range.count) keys_out[shared.shifts[digit_of(key)] + i] = key;
    }

    if constexpr (has_values) {
      simt::Slots<Value, per_thread> y;
      if (values != nullptr) {
        simt::load<warp_striped>(block, values + range.first, range.count, y);
      } else {
        simt::load<warp_striped>(block, counting(range.count, static_cast<Value>(range.first)), range.count, y);
      }
      block.barrier();
      TILEWORK_UNROLL
      for (int k = 0; k < per_thread; ++k) shared.values[ranks[k]] = y[k];
      block.barrier();
      TILEWORK_UNROLL
      for (int k = 0; k < per_thread; ++k) {
        const int i = k * Block::threads + block.thread();
        if (i < range.count)
          values_out[shared.shifts[(digits[k / 4] >> k % 4 * radix_bits) % radix] + i] = shared.values[i];
      }
    }
  }

 private:
  enum Status { own_count = 1, running_count };
  static constexpr int count_bits = 56;

  TILEWORK_DEVICE std::uint32_t digit_of(Code key) const {
    return (static_cast<std::make_unsigned_t<Code>>(code.rank(key)) >> pass * radix_bits) % radix;
  }

  TILEWORK_DEVICE void publish(Block block, Index number, Status status, std::uint64_t count) const {
    block.atomic_store(&counts[number * radix + block.thread()],
                       static_cast<std::uint64_t>(2 * pass + status) << count_bits | count);
  }

  /// Where this thread's digit has got to in the output after all earlier tiles.
  TILEWORK_DEVICE Index look_back(Block block, Index number) const {
    Index sum = 0;
    while (number > 0) {
      const std::uint64_t word = block.atomic_load(&counts[(number - 1) * radix + block.thread()]);
      const int status = static_cast<int>(word >> count_bits) - 2 * pass;
      if (status < own_count) {
        block.pause();
        continue;
      }
      sum += static_cast<Index>(word & ((std::uint64_t{1} << count_bits) - 1));
      number = status == running_count ? 0 : number - 1;
    }
    return sum;
  }
};

}  // namespace tilework::parallel
