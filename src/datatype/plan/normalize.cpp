// Building patterns in normal form, so that one sequence of bytes gets one plan however it was spelled.
#include <algorithm>
#include <ranges>

#include <tilework/layout/modes.hpp>

#include "datatype/plan/walk.hpp"

namespace tilework::datatype {
namespace {

/// A pattern of at most this many runs is listed in the table around it. That bounds a table by a multiple of its
/// description, and leaves enough work in any other part to pay for entering it.
constexpr Index most_listed_runs = 16;

bool are_alike(const Piece& a, const Piece& b) {
  return a.bytes == b.bytes && (a.part == b.part || (a.part && b.part && *a.part == *b.part));
}

/// Whether the pieces are the first `period` of them, again and again at a constant stride.
bool have_period(const std::vector<Piece>& pieces, std::size_t period) {
  const Index stride = pieces[period].offset - pieces[0].offset;
  const auto repeats = [&](std::size_t i) {
    return pieces[i].offset - pieces[i - period].offset == stride && are_alike(pieces[i], pieces[i - period]);
  };
  // Trying the end first is quick to reject a list that is regular but for its tail.
  return repeats(pieces.size() - 1) && std::ranges::all_of(std::views::iota(period, pieces.size()), repeats);
}

/// Cuts the pieces down to their shortest period, again and again, and notes the loops from the outermost in.
void fold(std::vector<Piece>& pieces, std::vector<layout::Mode>& loops) {
  for (std::size_t period = 1; 2 * period <= pieces.size(); ++period) {
    if (pieces.size() % period != 0 || !have_period(pieces, period)) continue;
    loops.push_back({static_cast<Index>(pieces.size() / period), pieces[period].offset - pieces[0].offset});
    pieces.resize(period);
    return fold(pieces, loops);
  }
}

void merge_touching_runs(std::vector<Piece>& pieces) {
  std::size_t last = 0;
  for (std::size_t i = 1; i < pieces.size(); ++i) {
    if (!pieces[last].part && !pieces[i].part && pieces[last].offset + pieces[last].bytes == pieces[i].offset) {
      pieces[last].bytes += pieces[i].bytes;
    } else {
      pieces[++last] = pieces[i];
    }
  }
  pieces.resize(last + 1);
}

}  // namespace

Pattern repeat(const Pattern& pattern, Index count, Index stride) {
  if (count == 0 || pattern.body_bytes == 0) return {};

  // Loops around a run are a layout of bytes, whose fastest mode is the run. Coalescing gives its normal form.
  layout::Modes modes;
  if (!pattern.table) modes.append({pattern.body_bytes, 1});
  for (const Loop& loop : pattern.loops) modes.append({loop.count, loop.stride});
  modes.coalesce({count, stride});

  Pattern result{pattern.offset, pattern.table ? pattern.body_bytes : modes[0].extent, pattern.table};
  for (int k = pattern.table ? 0 : 1; k < modes.size(); ++k) {
    result.loops.push_back({modes[k].extent, modes[k].stride, result.size()});
  }
  return result;
}

std::vector<Piece> pieces_of(const Pattern& pattern) {
  if (pattern.outline().runs > most_listed_runs) {
    const auto part = std::make_shared<Pattern>(pattern);
    return {{std::exchange(part->offset, 0), pattern.size(), part}};
  }
  std::vector<Piece> runs;
  for_each_run(pattern, 0, pattern.size(), [&](Index at, Index bytes) { runs.push_back({at, bytes}); });
  return runs;
}

Pattern join(std::vector<Piece> pieces) {
  if (pieces.empty()) return {};

  // Merging can hide a period, where the last field of a struct touches the first of the next; and it can reveal one.
  std::vector<layout::Mode> loops;
  fold(pieces, loops);
  merge_touching_runs(pieces);
  fold(pieces, loops);

  Pattern pattern{.body_bytes = pieces[0].bytes};
  if (pieces.size() > 1) {
    pattern.table = std::make_shared<const Table>(pieces);
    pattern.body_bytes = pattern.table->outline.bytes;
  } else if (pieces[0].part) {
    pattern = *pieces[0].part;
  }
  pattern.offset = pieces[0].offset;
  for (; !loops.empty(); loops.pop_back()) pattern = repeat(pattern, loops.back().extent, loops.back().stride);
  return pattern;
}

}  // namespace tilework::datatype
