// A text table does not say how it is written, so that is worked out from the whole of it before any value is read.
#pragma once

#include <tilework/io/read.hpp>

#include "io/file/input.hpp"
#include "io/text/cells.hpp"

namespace tilework::io {

/// The lines of a table that hold something: not comments, blank lines, or a spreadsheet's empty rows.
class Rows {
 public:
  explicit Rows(std::string_view text, Index lines_before = 0) : lines_{text, lines_before} {}

  std::optional<std::string_view> next();
  /// The number of the line last returned.
  Index line() const { return lines_.number; }
  std::string_view remaining_text() const { return lines_.rest; }
  /// The last line passed over that is only `""`, or 0. In a single column, that is how pandas writes a missing value.
  Index empty_cell_line() const { return empty_cell_line_; }

 private:
  Lines lines_;
  Index empty_cell_line_ = 0;
};

struct TableLayout {
  /// What follows the titles and column names.
  Rows body;
  /// The line of its first row.
  Index first_line = 0;
  char delimiter = ' ';
  DecimalMark mark = DecimalMark::unknown;
  bool settled_by_option = false;
  /// Cells at the start of each row that name it, or are empty.
  Index label_cols = 0;
  /// Whether they are known to be labels, so that they may hold numbers.
  bool labels_may_be_numbers = false;
  Index rows = 0;
  Index cols = 0;
  bool is_complex = false;
  /// Whether every value is (real,imaginary), as Octave writes them.
  bool has_pairs = false;
};

/// Throws if the text holds no table, or could be read in two ways.
TableLayout find_layout(const Input& input, std::string_view text, const ReadOptions& options);

/// Takes account of more rows, which may be the first to show the decimal mark or a complex number.
void extend_layout(const Input& input, TableLayout& layout, Rows& more, const ReadOptions& options);

}  // namespace tilework::io
