#include "datatype/plan/plan.hpp"

#include <tilework/base/detail/arithmetic.hpp>

#include "datatype/plan/walk.hpp"

namespace tilework::datatype {
namespace {

/// A loop of fewer passes costs more to enter than to run.
constexpr Index shortest_loop = 16;
/// Keeps an unrolled table to a small part of the first-level cache.
constexpr Index most_unrolled_runs = 512;
/// Beside a longer run, the cost of a loop does not show.
constexpr Index longest_unrolled_run = 128;
/// A shuffle costs about as much as two plain moves.
constexpr Index least_shuffled_runs = 3;

Index max_count_of(const Pattern& item, Index extent) {
  const Outline outline = item.outline();
  const Index reach =
      std::max({std::abs(item.offset + outline.low), std::abs(item.offset + outline.high), outline.span()});
  return std::min((offset_limit - 1) / std::max<Index>(outline.bytes, 1),
                  (offset_limit - 1 - reach) / std::max<Index>(std::abs(extent), 1) + 1);
}

Pattern unroll(const Pattern& pattern) {
  const Outline body = pattern.outline(0);
  if (pattern.loops.size() < 2 || pattern.loops[0].count >= shortest_loop) return pattern;
  std::size_t levels = 0;
  while (levels + 1 < pattern.loops.size() && pattern.outline(levels + 1).runs <= most_unrolled_runs) ++levels;
  if (levels == 0 || body.bytes / body.runs > longest_unrolled_run) return pattern;

  const Index bytes = pattern.loops[levels].item_bytes;
  std::vector<Piece> runs;
  for_each_run(pattern, 0, bytes, [&](Index at, Index length) { runs.push_back({at, length}); });
  const auto outer_loops = pattern.loops.begin() + static_cast<Index>(levels);
  return {pattern.offset, bytes, std::make_shared<const Table>(runs), {outer_loops, pattern.loops.end()}};
}

/// A shuffle of lanes of `lane` bytes in a vector of `width` bytes; one of no items if that is not worth it.
Shuffle plan_shuffle(const Pattern& pattern, Index width, Index lane) {
  if (pattern.loops.empty()) return {};
  const Outline body = pattern.outline(0);
  const Index stride = pattern.loops[0].stride;
  const Index step = std::abs(stride);
  if (step == 0 || step > width || body.span() > width || stride % lane != 0) return {};
  const Index items = std::min({(width - body.span()) / step + 1, width / body.bytes, pattern.loops[0].count});
  if (items * body.runs < least_shuffled_runs) return {};

  // The vector reaches past its items only in the direction of the later ones.
  Shuffle shuffle{.items = items,
                  .spare_items = divide_up(width, std::min(step, body.bytes)),
                  .window = stride > 0 ? body.low : body.high - width,
                  .memory_step = items * stride,
                  .packed_step = items * body.bytes};
  std::uint8_t packed_lane = 0;
  bool is_in_lanes = true;
  for_each_run(pattern, 0, shuffle.packed_step, [&](Index at, Index bytes) {
    const Index start = at - pattern.offset - shuffle.window;
    is_in_lanes &= start % lane == 0 && bytes % lane == 0;
    for (Index k = start / lane; is_in_lanes && k < (start + bytes) / lane; ++k) {
      shuffle.from_memory[packed_lane] = static_cast<std::uint8_t>(k);
      shuffle.from_packed[k] = packed_lane++;
      shuffle.written |= 1U << k;
    }
  });
  return is_in_lanes ? shuffle : Shuffle{};
}

}  // namespace

Plan::Plan(const Pattern& item, Index extent)
    : max_count(max_count_of(item, extent)),
      stream(repeat(item, max_count, extent)),
      unrolled(unroll(stream)),
      shuffles{plan_shuffle(unrolled, 16, 1), plan_shuffle(unrolled, 32, 4), plan_shuffle(unrolled, 64, 4)} {}

bool Plan::is_disjoint(Index bytes) const {
  return stream.is_disjoint(stream.loops.size(),
                            stream.loops.empty() ? 1 : divide_up(bytes, stream.loops.back().item_bytes));
}

}  // namespace tilework::datatype
