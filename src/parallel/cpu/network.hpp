// A bitonic sorting network for keys held in 2ʳ vectors of 2ˡ lanes.
//
// Each bit of a key's index lives either in its row number or in its lane number. Comparing along a row bit is one
// minimum and one maximum of whole vectors, so the network only ever does that, and first exchanges a lane bit with a
// row bit if need be. The compiler plans those exchanges as a cache would: it evicts the bit needed furthest ahead.
#pragma once

#include <array>
#include <span>

#include "runtime/cpu/lanes.hpp"

namespace tilework::parallel {

struct NetworkStep {
  enum class Kind { compare, exchange, mirror };
  Kind kind;
  /// Steps pair the rows that differ in this bit, or else mirror those that have it.
  int row_bit;
  /// The lane bit to exchange; or the lane and row bits to invert.
  int lane_mask = 0;
  int row_mask = 0;
};

struct NetworkPlan {
  constexpr NetworkPlan(int row_bit_count, int lane_bit_count)
      : lane_bits(lane_bit_count), bits(row_bit_count + lane_bits) {
    for (int bit = 0; bit < bits; ++bit) home[bit] = (bit + lane_bits) % bits;
    // Sorted runs of 2ᵏ merge by comparing along bits k down to 0. At the end, the high bits must be the rows.
    std::array<int, 128> needs{};
    int need_count = 0;
    for (int k = 0; k < bits; ++k) {
      for (int bit = k; bit >= 0; --bit) needs[need_count++] = bit;
    }
    const int comparisons = need_count;
    for (int i = 0; i < 2 * row_bit_count; ++i) needs[need_count++] = lane_bits + i % row_bit_count;

    for (int i = 0; i < comparisons + row_bit_count; ++i) {
      const int bit = needs[i];
      if (home[bit] < lane_bits) bring_to_rows(bit, {&needs[i], &needs[need_count]});
      if (i >= comparisons) continue;
      if (i > 0 && needs[i - 1] == 0) mirror_upper_runs(bit);
      steps[step_count++] = {NetworkStep::Kind::compare, row_mask_of(bit)};
    }
  }

  /// Where the key of some index ends up: its lane, and above that its row.
  constexpr int place_of(int index) const {
    int place = 0;
    for (int bit = 0; bit < bits; ++bit) place |= (index >> bit & 1) << home[bit];
    return place;
  }

  int lane_bits;
  int bits;
  /// For each bit of the index, the bit of the place that holds it.
  std::array<int, 12> home{};
  std::array<NetworkStep, 128> steps{};
  int step_count = 0;

 private:
  constexpr int row_mask_of(int bit) const { return 1 << home[bit] >> lane_bits; }

  constexpr void bring_to_rows(int bit, std::span<const int> needs) {
    const auto next_need = [&](int b) { return std::ranges::find(needs, b) - needs.begin(); };
    int evicted = bit;
    for (int b = 0; b < bits; ++b) {
      if (home[b] >= lane_bits && next_need(b) > next_need(evicted)) evicted = b;
    }
    steps[step_count++] = {NetworkStep::Kind::exchange, row_mask_of(evicted), 1 << home[bit]};
    std::swap(home[bit], home[evicted]);
  }

  /// An ascending run and a descending one make a bitonic sequence.
  constexpr void mirror_upper_runs(int bit) {
    const int lower = place_of((1 << bit) - 1);
    steps[step_count++] = {NetworkStep::Kind::mirror, row_mask_of(bit), lower % (1 << lane_bits), lower >> lane_bits};
  }
};

}  // namespace tilework::parallel

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

template <class Key, int Rows>
class Network {
 public:
  using Row = Lanes<Key>;

  static HWY_INLINE void sort(Row (&rows)[Rows]) {
    run(rows, std::make_integer_sequence<int, plan.step_count>());
    Row sorted[Rows];
    arrange(rows, sorted, std::make_integer_sequence<int, Rows>());
    TILEWORK_UNROLL_FULLY
    for (int r = 0; r < Rows; ++r) rows[r] = sorted[r];
  }

 private:
  using Kind = parallel::NetworkStep::Kind;
  static constexpr int width = lane_count<Row>;
  static constexpr parallel::NetworkPlan plan{std::countr_zero(unsigned{Rows}), std::countr_zero(unsigned{width})};

  template <int Mask>
  struct Inverted {
    constexpr int operator()(int lane, int /*lanes*/) const { return lane ^ Mask; }
  };
  /// The lanes of two rows that have Bit equal to Value.
  template <int Bit, int Value>
  struct Exchanged {
    constexpr int operator()(int lane, int lanes) const {
      return ((lane & Bit) != 0 ? lanes : 0) + ((lane & ~Bit) | Value);
    }
  };
  struct InOrder {
    constexpr int operator()(int lane, int /*lanes*/) const { return plan.place_of(lane); }
  };

  template <parallel::NetworkStep Step>
  static HWY_INLINE void apply(Row (&rows)[Rows]) {
    Row old[Rows];
    TILEWORK_UNROLL_FULLY
    for (int r = 0; r < Rows; ++r) old[r] = rows[r];
    TILEWORK_UNROLL_FULLY
    for (int upper = 0; upper < Rows; ++upper) {
      if ((upper & Step.row_bit) == 0) continue;
      const int lower = upper ^ Step.row_bit;
      const Row a = old[lower];
      const Row b = old[upper ^ Step.row_mask];
      if constexpr (Step.kind == Kind::compare) {
        rows[lower] = a < b ? a : b;
        rows[upper] = a < b ? b : a;
      } else if constexpr (Step.kind == Kind::exchange) {
        rows[lower] = permute<Exchanged<Step.lane_mask, 0>{}>(a, b);
        rows[upper] = permute<Exchanged<Step.lane_mask, Step.lane_mask>{}>(a, b);
      } else {
        rows[upper] = permute<Inverted<Step.lane_mask>{}>(b, b);
      }
    }
  }

  template <int... Step>
  static HWY_INLINE void run(Row (&rows)[Rows], std::integer_sequence<int, Step...> /*steps*/) {
    (apply<plan.steps[Step]>(rows), ...);
  }

  template <int... R>
  static HWY_INLINE void arrange(const Row (&rows)[Rows], Row (&sorted)[Rows],
                                 std::integer_sequence<int, R...> /*rows*/) {
    constexpr int from[]{plan.place_of(R * width) / width...};
    ((sorted[R] = permute<InOrder{}>(rows[from[R]], rows[from[R]])), ...);
  }
};

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
