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

/// A `KeyCode` in the width of its keys, for the digit of one pass. Integers need only a shift and a mask.
template <class Code>
class Digit {
  using Word = std::conditional_t<sizeof(Code) <= 4, std::uint32_t, std::uint64_t>;

 public:
  Digit(const KeyCode& code, int pass)
      : is_floating(code.is_floating()),
        flip_(static_cast<Code>(code.flip)),
        magnitude_(static_cast<Code>(code.magnitude)),
        nans_(static_cast<Code>(code.nans)),
        lower_zero_(code.lower_zero<Code>()),
        first_nan_(static_cast<Code>(code.first_nan)),
        shift_(code.first_bit + pass * radix_bits),
        mask_(static_cast<std::uint64_t>(code.rank_mask) >> pass * radix_bits & (radix - 1)),
        toggled_(static_cast<std::uint32_t>(word_of(std::numeric_limits<Code>::min() ^ (is_floating ? 0 : flip_)) >>
                                            shift_)) {}

  template <bool IsFloating>
  TILEWORK_DEVICE std::uint32_t of(Code key) const {
    if constexpr (IsFloating) {
      key ^= flip_;
      key = static_cast<Code>(word_of(key ^ (key >> (8 * sizeof(Code) - 1) & magnitude_)) - word_of(nans_));
      key = std::min<Code>(key + (key == lower_zero_), Code{first_nan_});
    }
    return (static_cast<std::uint32_t>(word_of(key) >> shift_) ^ toggled_) & mask_;
  }

  bool is_floating;

 private:
  static constexpr Word word_of(Code code) { return static_cast<std::make_unsigned_t<Code>>(code); }

  Code flip_, magnitude_, nans_, lower_zero_, first_nan_;
  int shift_;
  std::uint32_t mask_, toggled_;
};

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
  using Block = simt::Block<radix>;
  /// The more keys a tile has with each digit, the longer the stretches that it writes. Registers set the limit.
  static constexpr int per_thread = std::max(sizeof(Code), sizeof(Value)) <= 4 ? (has_values ? 24 : 40) : 16;
  static constexpr int tile = per_thread * Block::threads;
  static constexpr int resident_blocks = 2;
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
  Digit<Code> digit;
  int pass;
  /// The number of keys with each digit, in this pass.
  const std::uint64_t* totals;
  std::uint64_t* tickets;
  /// For each tile and digit, a count below a tag. Each pass has its own tags, so this is cleared only once.
  std::uint64_t* counts;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    if (digit.is_floating) {
      sweep<true>(block, shared);
    } else {
      sweep<false>(block, shared);
    }
  }

 private:
  enum Status { own_count = 1, running_count };
  static constexpr int count_bits = 56;
  static constexpr auto warp_striped = simt::Arrangement::warp_striped;

  /// A byte for each of a thread's keys.
  struct Digits {
    TILEWORK_DEVICE void set(int k, std::uint32_t value) { words[k / 4] |= value << k % 4 * radix_bits; }
    TILEWORK_DEVICE std::uint32_t operator()(int k) const { return (words[k / 4] >> k % 4 * radix_bits) % radix; }

    std::uint32_t words[per_thread / 4]{};
  };

  template <bool IsFloating>
  TILEWORK_DEVICE void sweep(Block block, Shared& shared) const {
    const Index number = simt::take_ticket(block, tickets, shared.ticket);
    const simt::TileRange range(size, tile, number);
    simt::Slots<Code, per_thread> x;
    simt::load<warp_striped>(block, keys + range.first, range.count, x);
    Digits digits;
    TILEWORK_UNROLL
    for (int k = 0; k < per_thread; ++k) digits.set(k, digit.template of<IsFloating>(x[k]));
    if (range.count < tile) {  // What lies past the end is ranked last.
      TILEWORK_UNROLL
      for (int k = 0; k < per_thread; ++k) {
        if (simt::place_of<warp_striped, per_thread>(block, k) >= range.count) digits.set(k, radix - 1);
      }
    }

    // Later tiles wait for the counts, so those go out before the keys are ranked.
    const simt::DigitRange own = simt::count_digits<per_thread>(block, digits, shared.rank, [&](std::uint32_t count) {
      if (number > 0) publish(block, number, own_count, count);
    });
    simt::Slots<std::uint32_t, per_thread> ranks;
    TILEWORK_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      ranks[k] = simt::take_place(block, digits(k), shared.rank);
      shared.keys[ranks[k]] = x[k];
    }

    Index start = look_back(block, number);
    if (number == 0) {
      const Index before =
          simt::scan(block, static_cast<Index>(totals[block.thread()]), std::plus<>(), shared.totals).before;
      start = block.thread() > 0 ? before : 0;
    }
    publish(block, number, running_count, start + own.count);
    shared.shifts[block.thread()] = start - own.first;
    block.barrier();

    Digits sorted;
    for_each_place(block, range.count, [&](int k, int i) {
      const Code key = shared.keys[i];
      const std::uint32_t its = digit.template of<IsFloating>(key);
      if (has_values) sorted.set(k, its);
      (keys_out + i)[shared.shifts[its]] = key;
    });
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
      for_each_place(block, range.count,
                     [&](int k, int i) { (values_out + i)[shared.shifts[sorted(k)]] = shared.values[i]; });
    }
  }

  /// Calls `visit(k, i)` for this thread's places i of the ranked tile. A whole tile has no branches.
  template <class Visit>
  TILEWORK_DEVICE static void for_each_place(Block block, int count, const Visit& visit) {
    if (count == tile) {
      TILEWORK_UNROLL
      for (int k = 0; k < per_thread; ++k) visit(k, k * Block::threads + block.thread());
      return;
    }
    TILEWORK_UNROLL
    for (int k = 0; k < per_thread; ++k) {
      if (const int i = k * Block::threads + block.thread(); i < count) visit(k, i);
    }
  }

  TILEWORK_DEVICE void publish(Block block, Index number, Status status, std::uint64_t count) const {
    block.atomic_store(&counts[number * radix + block.thread()],
                       static_cast<std::uint64_t>(2 * pass + status) << count_bits | count);
  }

  /// Where this thread's digit has got to in the output after all earlier tiles.
  TILEWORK_DEVICE Index look_back(Block block, Index number) const {
    constexpr int in_flight = 4;
    Index sum = 0;
    while (number > 0) {
      std::uint64_t words[in_flight];
      TILEWORK_UNROLL
      for (int k = 0; k < in_flight; ++k)
        words[k] = block.atomic_load(&counts[std::max<Index>(number - 1 - k, 0) * radix + block.thread()]);
      TILEWORK_UNROLL
      for (const std::uint64_t word : words) {
        const int status = static_cast<int>(word >> count_bits) - 2 * pass;
        if (status < own_count) {
          block.pause();
          break;
        }
        sum += static_cast<Index>(word & ((std::uint64_t{1} << count_bits) - 1));
        if (status == running_count) return sum;
        --number;
      }
    }
    return sum;
  }
};

}  // namespace tilework::parallel
