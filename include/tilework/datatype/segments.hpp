// Items as I/O vectors. A segment is a longest stretch of packed bytes that lie one after another in memory too.
// Counting and seeking take logarithmic time.
#pragma once

#include <tilework/datatype/datatype.hpp>

struct iovec;

namespace tilework {

struct Segment {
  Index offset;
  Index bytes;
  bool operator==(const Segment&) const = default;
};

struct SegmentCount {
  Index segments;
  Index bytes;
  bool operator==(const SegmentCount&) const = default;
};

/// The segments of `count` items that end within the first `max_bytes` packed bytes.
TILEWORK_API SegmentCount count_segments(const Datatype& type, Index count, Index max_bytes = INT64_MAX);

/// Up to `most` segments, from number `first` on.
TILEWORK_API std::vector<Segment> segments(const Datatype& type, Index count, Index first = 0, Index most = INT64_MAX);

/// Like `segments`, but as addresses, for readv and writev. Returns how many were written.
TILEWORK_API Index io_vectors(const Items<const void>& items, Index first, iovec* vectors, Index most);

}  // namespace tilework
