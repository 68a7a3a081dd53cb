// Going through a range of a pattern's packed bytes. Seeking costs a division for each loop and a binary search for
// each table. The outermost loop runs on for as long as the range does, whatever its count.
//
// A visitor has `run(at, bytes)`. It is offered whole passes of a loop through `passes(pattern, level, count, at)`, and
// whole runs of a table through `runs(table, first, count, at)`; if it returns false it gets them in smaller parts.
#pragma once

#include <algorithm>

#include "datatype/plan/pattern.hpp"

namespace tilework::datatype {

/// For numbers that are not negative. Many processors divide 32 bits several times faster than 64.
inline Index quotient(Index a, Index b) {
  if (a < b) return 0;
  return a <= UINT32_MAX ? static_cast<std::uint32_t>(a) / static_cast<std::uint32_t>(b) : a / b;
}

template <class Visitor>
void walk_table(const Table& table, Index at, Index first, Index bytes, Visitor& visitor);

/// Visits `bytes` > 0 bytes from packed offset `first` of the innermost `level` loops, which begin at `at`.
template <class Visitor>
void walk(const Pattern& pattern, std::size_t level, Index at, Index first, Index bytes, Visitor& visitor) {
  while (level > 0 && first + bytes <= pattern.loops[level - 1].item_bytes) --level;
  if (level == 0) {
    return pattern.table ? walk_table(*pattern.table, at, first, bytes, visitor) : visitor.run(at + first, bytes);
  }

  const auto [count, stride, item_bytes] = pattern.loops[level - 1];
  const Index skipped = quotient(first, item_bytes);
  at += skipped * stride;
  if (const Index within = first - skipped * item_bytes; within > 0) {
    const Index head = std::min(bytes, item_bytes - within);
    walk(pattern, level - 1, at, within, head, visitor);
    at += stride;
    bytes -= head;
  }
  const Index whole = bytes == count * item_bytes ? count : quotient(bytes, item_bytes);
  if (whole > 1 && visitor.passes(pattern, level, whole, at)) {
    at += whole * stride;
    bytes -= whole * item_bytes;
  }
  for (; bytes > 0; bytes -= item_bytes, at += stride)
    walk(pattern, level - 1, at, 0, std::min(bytes, item_bytes), visitor);
}

template <class Visitor>
void walk_table(const Table& table, Index at, Index first, Index bytes, Visitor& visitor) {
  const Index end = first + bytes;
  const Index first_unfinished = end == table.outline.bytes ? table.size() : table.find(end);
  for (Index i = first == 0 ? 0 : table.find(first); first < end; first = table.starts[i]) {
    const Index within = first - table.starts[i];
    if (within == 0 && i < first_unfinished && table.parts.empty() &&
        visitor.runs(table, i, first_unfinished - i, at)) {
      i = first_unfinished;
      continue;
    }
    const Index taken = std::min(end, table.starts[i + 1]) - first;
    if (const Pattern* const part = table.part(i)) {
      walk(*part, part->loops.size(), at + table.offsets[i], within, taken, visitor);
    } else {
      visitor.run(at + table.offsets[i] + within, taken);
    }
    ++i;
  }
}

template <class Visit>
struct RunByRun {
  const Visit& run;
  static bool passes(const auto&... /*unused*/) { return false; }
  static bool runs(const auto&... /*unused*/) { return false; }
};

/// Calls `visit(at, bytes)` for each run, or part of a run, in a range of packed bytes.
template <class Visit>
void for_each_run(const Pattern& pattern, Index first, Index bytes, const Visit& visit) {
  RunByRun<Visit> visitor{visit};
  if (bytes > 0) walk(pattern, pattern.loops.size(), pattern.offset, first, bytes, visitor);
}

}  // namespace tilework::datatype
