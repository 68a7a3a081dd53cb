// Pictures of a layout: a grid of offsets, with its first mode down and all the others across.
#pragma once

#include <optional>
#include <string>

#include <tilework/layout/swizzle.hpp>

namespace tilework::layout {

/// The largest size of a layout that is drawn or checked for bank conflicts.
inline constexpr Index max_picture_size = Index{1} << 16;

/// The most words that one bank must serve in one request; 1 means no conflict. A warp's 32 threads each read one
/// element, and together they read consecutive ones down a column or along a row.
struct BankConflicts {
  int down_columns;
  int along_rows;
};

/// For a GPU's shared memory of 32 banks, each 4 bytes wide. `element_bytes` is 1, 2, 4, 8 or 16. One request serves
/// 128 bytes at most, so a warp's 8-byte elements go in two halves and its 16-byte elements in four quarters.
TILEWORK_API BankConflicts bank_conflicts(const SwizzledLayout& layout, int element_bytes);

struct PictureOptions {
  /// Also shows each element's bank, and the conflicts, for elements of this many bytes.
  std::optional<int> element_bytes = std::nullopt;
};

TILEWORK_API std::string to_grid(const SwizzledLayout& layout, const PictureOptions& options = {});
TILEWORK_API std::string to_svg(const SwizzledLayout& layout, const PictureOptions& options = {});

}  // namespace tilework::layout
