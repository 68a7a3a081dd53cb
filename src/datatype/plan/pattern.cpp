// Measuring a pattern.
#include "datatype/plan/pattern.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include <tilework/layout/modes.hpp>

namespace tilework::datatype {
namespace {

Outline outline_of_run(Index bytes) {
  const Index runs = bytes > 0 ? 1 : 0;
  return {.bytes = bytes, .runs = runs, .segments = runs, .end = bytes, .low = 0, .high = bytes};
}

Outline outline_of(const Pattern* part, Index bytes) {
  return part != nullptr ? part->outline() : outline_of_run(bytes);
}

}  // namespace

Outline Outline::repeated(Index count, Index stride) const {
  const Index last = (count - 1) * stride;
  return {.bytes = count * bytes,
          .runs = count * runs,
          .segments = count * segments - (stride == end ? count - 1 : 0),
          .end = last + end,
          .low = low + std::min<Index>(last, 0),
          .high = high + std::max<Index>(last, 0)};
}

Outline Pattern::outline(std::size_t levels) const {
  Outline result = table ? table->outline : outline_of_run(body_bytes);
  for (std::size_t k = 0; k < levels; ++k) result = result.repeated(loops[k].count, loops[k].stride);
  return result;
}

bool Pattern::is_disjoint(std::size_t levels, Index count) const {
  // From the shortest stride up, each loop must step over all that lies within it.
  std::array<layout::Mode, layout::max_nodes> modes;
  for (std::size_t k = 0; k < levels; ++k) {
    const layout::Mode mode{k + 1 == levels ? count : loops[k].count, std::abs(loops[k].stride)};
    std::size_t place = k;
    for (; place > 0 && modes[place - 1].stride > mode.stride; --place) modes[place] = modes[place - 1];
    modes[place] = mode;
  }
  Index span = outline(0).span();
  for (std::size_t k = 0; k < levels; ++k) {
    if (modes[k].extent > 1 && modes[k].stride < span) return false;
    span += (modes[k].extent - 1) * modes[k].stride;
  }
  return !table || table->is_disjoint();
}

Table::Table(const std::vector<Piece>& pieces) {
  const bool has_parts = std::ranges::any_of(pieces, [](const Piece& piece) { return piece.part != nullptr; });
  bool is_uniform = !has_parts;
  offsets.reserve(pieces.size());
  starts.reserve(pieces.size() + 1);
  for (const auto& [position, bytes, part] : pieces) {
    const Index offset = position - pieces.front().offset;
    const Outline piece = outline_of(part.get(), bytes);
    if (!offsets.empty() && offset == outline.end) --outline.segments;
    offsets.push_back(offset);
    starts.push_back(outline.bytes);
    if (has_parts) {
      parts.push_back(part);
      segments_before.push_back(outline.segments);
    }
    outline = {.bytes = outline.bytes + bytes,
               .runs = outline.runs + piece.runs,
               .segments = outline.segments + piece.segments,
               .end = offset + piece.end,
               .low = std::min(outline.low, offset + piece.low),
               .high = std::max(outline.high, offset + piece.high)};
    is_uniform &= bytes == pieces.front().bytes;
  }
  starts.push_back(outline.bytes);
  if (is_uniform && std::in_range<std::int32_t>(outline.span())) near_offsets.assign(offsets.begin(), offsets.end());
}

Index Table::find(Index packed_offset) const {
  if (!near_offsets.empty()) return packed_offset / starts[1];
  return std::ranges::upper_bound(starts, packed_offset) - starts.begin() - 1;
}

bool Table::is_disjoint() const {
  if (verdict_ == Verdict::unknown) {
    bool holds = true;
    std::vector<std::pair<Index, Index>> spans;
    for (Index i = 0; i < size(); ++i) {
      const Pattern* const inner = part(i);
      const Outline piece = outline_of(inner, bytes(i));
      spans.emplace_back(offsets[i] + piece.low, offsets[i] + piece.high);
      if (inner == nullptr) continue;
      holds &= inner->is_disjoint(inner->loops.size(), inner->loops.empty() ? 1 : inner->loops.back().count);
    }
    if (!std::ranges::is_sorted(spans)) std::ranges::sort(spans);
    holds &= std::ranges::adjacent_find(spans, [](auto a, auto b) { return a.second > b.first; }) == spans.end();
    verdict_ = holds ? Verdict::disjoint : Verdict::overlapping;
  }
  return verdict_ == Verdict::disjoint;
}

std::string describe(const Pattern& pattern) {
  std::string text = fmt::format("{} bytes", pattern.body_bytes);
  if (pattern.table)
    text += fmt::format(" in {} {}", pattern.table->size(), pattern.table->parts.empty() ? "runs" : "parts");
  for (const Loop& loop : pattern.loops) text = fmt::format("{} × stride {} of {}", loop.count, loop.stride, text);
  return pattern.offset == 0 ? text : fmt::format("{}, from offset {}", text, pattern.offset);
}

}  // namespace tilework::datatype
