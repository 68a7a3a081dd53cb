#include <fmt/format.h>
#include <sys/uio.h>

#include <tilework/datatype/segments.hpp>
#include <tilework/runtime/memory.hpp>

#include "datatype/plan/walk.hpp"
#include "datatype/transfer/transfer.hpp"

namespace tilework {
namespace datatype {
namespace {

/// The number of the segment that holds a packed byte.
Index segment_at(const Pattern& pattern, Index offset) {
  Index number = 0;
  for (std::size_t level = pattern.loops.size(); level-- > 0;) {
    const Loop& loop = pattern.loops[level];
    const Outline item = pattern.outline(level);
    number += offset / loop.item_bytes * (item.segments - (item.end == loop.stride ? 1 : 0));
    offset %= loop.item_bytes;
  }
  if (!pattern.table) return number;
  const Table& table = *pattern.table;
  const Index i = table.find(offset);
  if (table.parts.empty()) return number + i;
  return number + table.segments_before[i] +
         (table.parts[i] ? segment_at(*table.parts[i], offset - table.starts[i]) : 0);
}

class Segments {
 public:
  Segments(const Datatype& type, Index count, const char* call)
      : call_(call), stream_(type.node().plan().stream), bytes_(type.node().packed_size(count, call)) {}

  Index count() const { return bytes_ == 0 ? 0 : segment_at(stream_, bytes_ - 1) + 1; }

  SegmentCount within(Index max_bytes) const {
    require_count("max_bytes", max_bytes);
    if (max_bytes >= bytes_) return {count(), bytes_};
    const Index unfinished = segment_at(stream_, max_bytes);
    return {unfinished, start_of(unfinished)};
  }

  /// How many segments there are from `first` on, up to `most`.
  Index available(Index first, Index most) const {
    require_count("the limit", most);
    if (first < 0 || first > count()) {
      throw Error(fmt::format("{}: segment {} is outside the {} segments", call_, first, count()));
    }
    return std::min(most, count() - first);
  }

  void for_each(Index first, Index taken, const auto& visit) const {
    const Index start = start_of(first);
    Segment open{0, 0};
    for_each_run(stream_, start, start_of(first + taken) - start, [&](Index at, Index bytes) {
      if (open.bytes > 0 && open.offset + open.bytes != at) visit(std::exchange(open, {}));
      open = {open.bytes > 0 ? open.offset : at, open.bytes + bytes};
    });
    if (open.bytes > 0) visit(open);
  }

 private:
  void require_count(const char* name, Index number) const {
    if (number < 0) throw Error(fmt::format("{}: {} is {}, but may not be negative", call_, name, number));
  }

  /// The packed offset of a segment, by bisection.
  Index start_of(Index segment) const {
    Index low = 0;
    for (Index high = segment == 0 ? 0 : bytes_; low < high;) {
      const Index middle = low + (high - low) / 2;
      if (segment_at(stream_, middle) < segment) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  const char* call_;
  const Pattern& stream_;
  Index bytes_;
};

}  // namespace
}  // namespace datatype

SegmentCount count_segments(const Datatype& type, Index count, Index max_bytes) {
  return datatype::Segments(type, count, "count_segments").within(max_bytes);
}

std::vector<Segment> segments(const Datatype& type, Index count, Index first, Index most) {
  const datatype::Segments all(type, count, "segments");
  const Index taken = all.available(first, most);
  if (taken > mib) require_memory("segments: the list", static_cast<double>(taken) * sizeof(Segment));
  std::vector<Segment> found;
  found.reserve(taken);
  all.for_each(first, taken, [&](Segment segment) { found.push_back(segment); });
  return found;
}

Index io_vectors(const Items<const void>& items, Index first, iovec* vectors, Index most) {
  const datatype::Segments all(items.type, items.count, "io_vectors");
  const Index taken = all.available(first, most);
  if (taken > 0 && vectors == nullptr) throw Error("io_vectors: the pointer to the vectors is null");
  all.for_each(first, taken, [&](Segment segment) {
    *vectors++ = {datatype::pointer_to(datatype::address_of(items.base) + segment.offset),
                  static_cast<std::size_t>(segment.bytes)};
  });
  return taken;
}

}  // namespace tilework
