// Radix selection (Alabi et al., 2012). Counting one digit after another, from the highest, finds the key of a given
// rank in each row. One stable pass then moves the keys that are less than it to the front, then its equals, then the
// rest.
#include <tilework/simt/fold.hpp>

#include "parallel/keys.hpp"
#include "parallel/precompiled.hpp"

namespace tilework::detail::gpu {
namespace {

constexpr int digit_bits = 8;
constexpr int digits = 1 << digit_bits;
/// A thread for each digit.
using Block = simt::Block<digits>;

/// What is known of the wanted key of a row.
struct Pivot {
  /// Its leading digits, and how many keys are less than any that has them.
  std::uint64_t prefix;
  Index less;
  /// Once it is whole, how many keys equal it.
  Index equal;
};

/// The rows, each cut into parts for as many blocks.
template <class Code>
struct Parts {
  const Code* keys;
  Index length, parts, part_length;
  parallel::KeyCode code;

  constexpr Index start_of(Index part) const { return std::min(part * part_length, length); }
  TILEWORK_DEVICE std::uint64_t rank_at(Index row, Index i) const { return code.rank(keys[row * length + i]); }

  /// Returns how many keys of a part have the pivot's prefix above `shift`, and this thread's digit there.
  TILEWORK_DEVICE std::uint32_t count_digits(Block block, Index row, Index part, std::uint64_t prefix, int shift,
                                             std::uint32_t* counts) const {
    counts[block.thread()] = 0;
    block.barrier();
    for (Index i = start_of(part) + block.thread(); i < start_of(part + 1); i += Block::threads) {
      const std::uint64_t leading = rank_at(row, i) >> shift;
      if (leading >> digit_bits == prefix) block.atomic_add(&counts[leading % digits], 1U);
    }
    block.barrier();
    return counts[block.thread()];
  }
};

struct SelectShared {
  std::uint32_t counts[digits];
  simt::WarpTotals<Index, digits> totals;
  Pivot pivot;
};

/// For rows of several parts: adds each part's counts to its row's.
template <class Code>
struct CountDigits {
  using Block = gpu::Block;
  using Shared = SelectShared;
  Parts<Code> rows;
  const Pivot* pivots;
  int shift;
  std::uint64_t* row_counts;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const Index row = block.index() / rows.parts;
    const std::uint32_t count =
        rows.count_digits(block, row, block.index() % rows.parts, pivots[row].prefix, shift, shared.counts);
    if (count > 0) block.atomic_add(&row_counts[row * digits + block.thread()], std::uint64_t{count});
  }
};

/// Extends each row's pivot by the digit at `shift`, from counts that it then clears. Without any, it counts by itself
/// and finds all the digits.
template <class Code>
struct ChooseDigits {
  using Block = gpu::Block;
  using Shared = SelectShared;
  Parts<Code> rows;
  Index first_row, rank;
  Pivot* pivots;
  int first_shift;
  std::uint64_t* row_counts;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const Index row = first_row + block.index();
    Pivot pivot = pivots[row];
    for (int shift = first_shift; shift >= (row_counts == nullptr ? 0 : first_shift); shift -= digit_bits) {
      Index count = 0;
      if (row_counts == nullptr) {
        count = rows.count_digits(block, row, 0, pivot.prefix, shift, shared.counts);
      } else {
        count = static_cast<Index>(row_counts[row * digits + block.thread()]);
        row_counts[row * digits + block.thread()] = 0;
      }
      const auto scanned = simt::scan(block, count, Sum(), shared.totals);
      const Index less = pivot.less + (block.thread() > 0 ? scanned.before : 0);
      if (less <= rank && rank < less + count)
        shared.pivot = {pivot.prefix << digit_bits | block.thread(), less, count};
      block.barrier();
      pivot = shared.pivot;
    }
    if (block.thread() == 0) pivots[row] = pivot;
  }
};

/// Two counts in one word: of lesser keys in the lower half, and of equal ones in the upper. A part has under 2³¹ keys.
constexpr Index tally_of(std::uint64_t rank, std::uint64_t pivot) {
  return rank < pivot ? 1 : rank == pivot ? Index{1} << 32 : 0;
}

template <class Code>
struct TallyParts {
  using Block = gpu::Block;
  using Shared = SelectShared;
  Parts<Code> rows;
  const Pivot* pivots;
  Index* tallies;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const Index row = block.index() / rows.parts, part = block.index() % rows.parts;
    Index tally = 0;
    for (Index i = rows.start_of(part) + block.thread(); i < rows.start_of(part + 1); i += Block::threads) {
      tally += tally_of(rows.rank_at(row, i), pivots[row].prefix);
    }
    tally = simt::reduce(block, tally, Sum(), shared.totals);
    if (block.thread() == 0) tallies[block.index()] = tally;
  }
};

/// Writes the first `kept` keys of each partitioned row, and any `places` that they come from.
template <class Code>
struct Scatter {
  using Block = gpu::Block;
  using Shared = SelectShared;
  static constexpr int per_thread = 4;
  Parts<Code> rows;
  Index first_block;
  const Pivot* pivots;
  const Index* tallies;
  Index kept;
  Code* keys;
  Index* places;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const Index row = (first_block + block.index()) / rows.parts, part = (first_block + block.index()) % rows.parts;
    const Pivot pivot = pivots[row];
    const auto total_before_part = [&](int shift) {
      Index count = 0;
      for (Index k = block.thread(); k < part; k += Block::threads)
        count += tallies[row * rows.parts + k] >> shift & 0xffffffff;
      count = simt::reduce(block, count, Sum(), shared.totals);
      block.barrier();
      return count;
    };
    const Index earlier_less = part > 0 ? total_before_part(0) : 0;
    const Index earlier_equal = part > 0 ? total_before_part(32) : 0;

    const Index end = rows.start_of(part + 1);
    Index carry = 0;
    for (Index tile = rows.start_of(part); tile < end; tile += per_thread * Block::threads) {
      const Index first = tile + block.thread() * per_thread;
      Index own[per_thread], sum = 0;
      TILEWORK_UNROLL
      for (int k = 0; k < per_thread; ++k) {
        own[k] = first + k < end ? tally_of(rows.rank_at(row, first + k), pivot.prefix) : 0;
        sum += own[k];
      }
      const auto scanned = simt::scan(block, sum, Sum(), shared.totals);
      Index before = carry + (block.thread() > 0 ? scanned.before : 0);
      TILEWORK_UNROLL
      for (int k = 0; k < per_thread; ++k) {
        const Index less = earlier_less + (before & 0xffffffff), equal = earlier_equal + (before >> 32);
        const Index to =
            own[k] == 1 ? less : pivot.less + (own[k] != 0 ? equal : pivot.equal + first + k - less - equal);
        before += own[k];
        if (first + k >= end || to >= kept) continue;
        keys[row * kept + to] = rows.keys[row * rows.length + first + k];
        if (places != nullptr) places[row * kept + to] = first + k;
      }
      carry += scanned.total;
      block.barrier();
    }
  }
};

template <class Code>
void select(const Context& context, const KeyOrder& order, const Selection& selection) {
  constexpr Index least_part = 8192, longest_part = Index{1} << 30, most_launched = Index{1} << 22;
  const auto [keys, rows, length, rank, kept, keys_out, places] = selection;
  const Index wanted_blocks = Index{8} * gpu_info(context.device()).multiprocessors;
  const Index parts =
      std::max(std::min(length / least_part, wanted_blocks / rows), simt::blocks_for(length, longest_part));
  const Parts<Code> all{static_cast<const Code*>(keys), length, parts, simt::blocks_for(length, parts),
                        parallel::KeyCode(order)};
  const Scratch<Pivot> pivots(context, rows);
  const Scratch<Index> tallies(context, parts > 1 ? rows * parts : 0);
  zero_bytes(context, pivots.data(), rows * Index{sizeof(Pivot)});

  constexpr int top_shift = 8 * sizeof(Code) - digit_bits;
  if (parts > 1) {
    const Scratch<std::uint64_t> counts(context, rows * digits);
    zero_bytes(context, counts.data(), rows * digits * Index{sizeof(std::uint64_t)});
    for (int shift = top_shift; shift >= 0; shift -= digit_bits) {
      simt::launch(context, rows * parts, CountDigits<Code>{all, pivots.data(), shift, counts.data()});
      simt::launch(context, rows, ChooseDigits<Code>{all, 0, rank, pivots.data(), shift, counts.data()});
    }
    simt::launch(context, rows * parts, TallyParts<Code>{all, pivots.data(), tallies.data()});
  }
  for (Index first = 0; first < rows * parts; first += most_launched) {
    const Index blocks = std::min(most_launched, rows * parts - first);
    if (parts == 1)
      simt::launch(context, blocks, ChooseDigits<Code>{all, first, rank, pivots.data(), top_shift, nullptr});
    simt::launch(context, blocks,
                 Scatter<Code>{all, first, pivots.data(), tallies.data(), kept, static_cast<Code*>(keys_out), places});
  }
}

}  // namespace

struct SelectRanks {
  static void run(const CheckedCall& call, const KeyOrder& order, const Selection& selection) {
    parallel::with_code_type(parallel::KeyCode(order).bytes,
                             [&](auto zero) { select<decltype(zero)>(call.context(), order, selection); });
  }
};

struct CountOffsets {
  static void run(const CheckedCall& call, Index count, Index step, Index* offsets) {
    simt::for_each(call.context(), count, [step, offsets] TILEWORK_DEVICE(Index k) { offsets[k] = k * step; });
  }
};

void add_radix_select(Catalogue& catalogue) {
  catalogue.add<SelectRanks, KeyOrder, Selection>();
  catalogue.add<CountOffsets, Index, Index, Index*>();
}

}  // namespace tilework::detail::gpu
