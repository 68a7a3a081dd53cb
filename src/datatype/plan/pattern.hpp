// The normal form of a datatype: which bytes, in which order, with the element types and the spelling forgotten.
//
// A pattern is a nest of loops around a body. The body is one run of bytes, or a table of pieces if no loop can
// describe them. A piece is a run, or else a pattern of its own that has too many runs to list.
#pragma once

#include <atomic>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include <tilework/base/scalar.hpp>

namespace tilework::datatype {

struct Loop {
  Index count;
  Index stride;
  /// Packed bytes in one pass.
  Index item_bytes;
  bool operator==(const Loop&) const = default;
};

/// Totals for part of a pattern. Positions are relative to its first packed byte.
struct Outline {
  Index bytes = 0;
  Index runs = 0;
  /// Runs that do not continue the one before.
  Index segments = 0;
  /// Just past the last packed byte.
  Index end = 0;
  /// All its bytes lie in [low, high).
  Index low = 0;
  Index high = 0;

  Index span() const { return high - low; }
  Outline repeated(Index count, Index stride) const;
};

struct Table;

struct Pattern {
  /// Where the first packed byte lies.
  Index offset = 0;
  Index body_bytes = 0;
  /// Null if the body is one run.
  std::shared_ptr<const Table> table = nullptr;
  /// The innermost first.
  std::vector<Loop> loops = {};

  Index size() const { return loops.empty() ? body_bytes : loops.back().count * loops.back().item_bytes; }
  bool is_run() const { return !table && loops.empty(); }

  /// The outline of the body together with its innermost `levels` loops.
  Outline outline(std::size_t levels) const;
  Outline outline() const { return outline(loops.size()); }

  /// Whether it is certain that no byte occurs twice in the innermost `levels` loops, if the last makes `count` passes.
  bool is_disjoint(std::size_t levels, Index count) const;

  bool operator==(const Pattern&) const = default;
};

struct Piece {
  Index offset;
  Index bytes;
  /// Null for a run. Its own offset is 0.
  std::shared_ptr<const Pattern> part = nullptr;
};

struct Table {
  explicit Table(const std::vector<Piece>& pieces);

  Index size() const { return std::ssize(offsets); }
  Index bytes(Index i) const { return starts[i + 1] - starts[i]; }
  const Pattern* part(Index i) const { return parts.empty() ? nullptr : parts[i].get(); }

  /// The piece that holds a packed byte.
  Index find(Index packed_offset) const;

  /// Whether it is certain that no byte occurs twice. This may have to sort, so it is worked out on demand.
  bool is_disjoint() const;

  /// The offset of each piece in memory, from the first piece.
  std::vector<Index> offsets;
  /// The packed offset of each piece, and of the end.
  std::vector<Index> starts;
  /// The offsets again, if the pieces are runs of one length that all lie within 2 GiB.
  std::vector<std::int32_t> near_offsets;
  /// These two are empty if all pieces are runs. The second counts the segments that end before each piece.
  std::vector<std::shared_ptr<const Pattern>> parts;
  std::vector<Index> segments_before;
  Outline outline;

 private:
  enum class Verdict : char { unknown, disjoint, overlapping };
  mutable std::atomic<Verdict> verdict_ = Verdict::unknown;
};

/// `count` copies of a pattern, `stride` bytes apart.
Pattern repeat(const Pattern& pattern, Index count, Index stride);

/// The pattern as its runs if they are few, and otherwise as one piece.
std::vector<Piece> pieces_of(const Pattern& pattern);

/// The pattern of one piece after another.
Pattern join(std::vector<Piece> pieces);

std::string describe(const Pattern& pattern);

}  // namespace tilework::datatype
