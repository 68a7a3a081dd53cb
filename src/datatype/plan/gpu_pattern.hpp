// A pattern as a GPU reads it. Each thread follows it from a packed offset down to an address, with no state, no stack
// and no division.
#pragma once

#include <tilework/base/operation.hpp>
#include <tilework/datatype/datatype.hpp>
#include <tilework/runtime/context.hpp>
#include <tilework/runtime/memory.hpp>
#include <tilework/simt/divisor.hpp>

namespace tilework::datatype {

/// One level of a pattern: some loops, the outermost first, and then perhaps a table. Each piece of the table is a run,
/// or else another level.
struct Level {
  static constexpr int most_loops = 4;
  static constexpr Index none = -1;

  struct Loop {
    simt::Divisor item_bytes;
    Index stride;
  };

  Index offset = 0;
  Loop loops[most_loops] = {};
  int loop_count = 0;
  /// Set where items of one element type begin.
  int element_bytes = 0;
  Element element = {};

  Index pieces = 0;
  /// Where the table's arrays start in `GpuPattern::words`. If all pieces have one length, there is no `starts`.
  Index offsets = none;
  Index starts = none;
  Index parts = none;
  simt::Divisor piece_bytes = {};
};

struct Destination {
  Index offset = 0;
  Element element = {};
  bool starts_element = false;
};

/// The first level is a kernel's argument, so a pattern of loops alone needs no memory on the GPU.
struct GpuPattern {
  Level first;
  const Level* levels;
  const Index* words;

  constexpr Destination follow(Index packed) const {
    Destination found;
    for (Index next = take(first, packed, found); next != Level::none;) next = take(levels[next], packed, found);
    found.offset += packed;
    return found;
  }

 private:
  constexpr Index take(const Level& level, Index& packed, Destination& found) const {
    if (level.element_bytes > 0) found = {found.offset, level.element, (packed & (level.element_bytes - 1)) == 0};
    found.offset += level.offset;
    for (int k = 0; k < Level::most_loops; ++k) {
      if (k < level.loop_count) found.offset += level.loops[k].item_bytes.divide(packed) * level.loops[k].stride;
    }
    if (level.pieces == 0) return Level::none;

    Index piece = 0;
    if (level.starts == Level::none) {
      piece = level.piece_bytes.divide(packed);
    } else {
      for (Index span = level.pieces; span > 1; span -= span / 2) {
        if (words[level.starts + piece + span / 2] <= packed) piece += span / 2;
      }
      packed -= words[level.starts + piece];
    }
    found.offset += words[level.offsets + piece];
    return level.parts == Level::none ? Level::none : words[level.parts + piece];
  }
};

/// A pattern, with its tables in the memory of one GPU.
struct GpuPlan {
  GpuPattern pattern;
  /// Every offset, stride and length, ORed together.
  Index offsets;
  detail::Allocation memory;
};

/// Made at first use. One that is `typed` also tells the elements of a mixed datatype apart.
const GpuPlan& gpu_plan(const Context& context, const Datatype::Node& type, bool is_typed);

}  // namespace tilework::datatype
