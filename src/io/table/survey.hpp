#pragma once

#include <deque>

#include "io/table/layout.hpp"
#include "io/text/number.hpp"

namespace tilework::io {

/// The steps that find a table's layout. Each relies on those before it.
class TableSurvey {
 public:
  TableSurvey(const Input& input, const TableLayout& known, const ReadOptions& options)
      : input_(input), options_(options), layout_(known) {}

  TableLayout run();
  /// Only the steps that later rows can change.
  TableLayout revise();

 private:
  void refuse_foreign_formats() const;
  /// Returns the rows as they stand after the last.
  Rows sample_last_rows();

  // How cells and numbers are written: spelling.cpp.
  std::optional<char> read_declared_delimiter();
  bool holds_pairs() const;
  char likeliest_delimiter() const;
  void settle_single_column();
  void find_decimal_mark();
  void find_complex();

  // Titles, headers and row labels: margins.cpp.
  void skip_titles();
  void skip_numbered_header();
  void find_labels();
  void refuse_empty_last_column() const;
  bool has_unnamed_index(const Cells& first) const;
  bool first_column_counts(Index from_row) const;
  void drop_first_row();

  Cells cells_of(std::string_view line) const { return split(line, layout_.delimiter); }
  /// The cells of the body's row `i`, if it has one.
  Cells row(int i) const;
  Index first_line() const;

  /// Calls `visit(line, cell)` on the values in order until it returns true, and returns whether it did.
  template <class Visit>
  bool find_value(const Visit& visit) const {
    Cells cells;
    for (Rows rows = layout_.body; const auto line = rows.next();) {
      split(*line, layout_.delimiter, cells);
      for (Index j = layout_.label_cols; j < std::ssize(cells); ++j) {
        if (visit(rows.line(), cells[j].text)) return true;
      }
    }
    return false;
  }

  const Input& input_;
  const ReadOptions& options_;
  TableLayout layout_;
  /// The last few rows, which cannot all be titles.
  std::deque<std::string_view> sample_;
  /// The last row above the body, and its line.
  Cells header_;
  Index header_line_ = 0;
};

inline bool is_value(const Cell& cell) { return stands_for_number(cell.text); }
inline bool is_word(const Cell& cell) { return !cell.text.empty() && !is_value(cell); }

}  // namespace tilework::io
