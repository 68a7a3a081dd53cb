// Finds what is above and beside a table's numbers: titles, column names and row names. Whatever might instead be data
// with a slip in it is kept, so that it is refused rather than lost.
#include "io/table/survey.hpp"

namespace tilework::io {
namespace {

/// Whether the cells from `first` on are `start`, `start` + 1, …: the names that pandas and R give to columns.
bool counts_up(const Cells& cells, Index first, Index start) {
  for (Index j = first; j < std::ssize(cells); ++j) {
    if (cells[j].text != std::to_string(start + j - first)) return false;
  }
  return std::ssize(cells) > first;
}

bool has_fraction(const Cell& cell) {
  return cell.text.find_first_of(".,e") != std::string_view::npos && is_number(cell.text);
}

Index leading_labels(const Cells& cells) { return std::ranges::find_if(cells, is_value) - cells.begin(); }

}  // namespace

void TableSurvey::drop_first_row() {
  header_ = row(0);
  layout_.body.next();
  header_line_ = layout_.body.line();
  if (--layout_.rows == 0) input_.refuse(header_line_, "the file ends without a row of numbers");
}

/// Whether the first cells of the rows count up from 0 or from 1, as an index does.
bool TableSurvey::first_column_counts(Index from_row) const {
  Rows rows = layout_.body;
  for (Index i = 0; i < from_row; ++i) rows.next();
  std::optional<Index> expected;
  while (const auto line = rows.next()) {
    const Cells cells = cells_of(line->substr(0, 32));
    if (cells.empty()) return false;
    if (!expected) expected = cells[0].text == "0" ? 0 : 1;
    if (cells[0].text != std::to_string((*expected)++)) return false;
  }
  return expected.has_value();
}

void TableSurvey::skip_titles() {
  const Cells last = cells_of(sample_.back());
  const bool labelled = std::ranges::any_of(last, is_word);
  const Index labels = leading_labels(last);
  const auto is_title = [&](const Cells& cells) {
    const Index values = std::ranges::count_if(cells, is_value);
    if (values == 0) return true;
    if (!is_word(*std::ranges::find_if(cells, [](const Cell& cell) { return !cell.text.empty(); }))) return false;
    const Index words = std::ranges::count_if(cells, is_word);
    if (labelled) return words > std::max(values, labels);
    return words > values || (cells.size() != last.size() && values < std::ssize(last));
  };
  while (is_title(row(0))) drop_first_row();
}

void TableSurvey::skip_numbered_header() {
  const Cells first = row(0);
  const Cells second = row(1);
  const Index n = std::ssize(first);
  const bool has_names = !header_.empty() && header_.size() + 1 >= first.size();
  if (has_names && (header_.size() == first.size() || first_column_counts(0))) return;
  if (options_.header == false || second.empty()) return;

  if (first[0].text.empty()) {
    const bool numbered = counts_up(first, 1, 0) || counts_up(first, 1, 1);
    if (is_word(second[0]) || (numbered && first_column_counts(1))) return drop_first_row();
  }
  const bool fits_as_it_is = (options_.square && layout_.rows == n) || layout_.rows == options_.rows;
  if (fits_as_it_is) return;
  if (options_.header == true) return drop_first_row();

  if (layout_.delimiter == ' ' || n < 2 || layout_.rows == n || !counts_up(first, 0, 0)) return;
  const bool one_row_too_many = layout_.rows == n + 1;
  const bool unlike_the_rest = std::ranges::all_of(second, has_fraction);
  if (options_.square && one_row_too_many && unlike_the_rest) return drop_first_row();
  if (one_row_too_many || unlike_the_rest) {
    input_.refuse(first_line(),
                  "0, 1, … is ambiguous: it could be a row, or the column numbers that pandas writes; say which with "
                  "--no-header or --header");
  }
}

/// R, and pandas between spaces, write one name fewer than there are cells. But so might a title.
bool TableSurvey::has_unnamed_index(const Cells& first) const {
  const Index n = std::ssize(first);
  if (n < 2 || layout_.rows < 2) return false;
  if (first[0].is_quoted && !first[1].is_quoted && !has_fraction(first[0]) && first_column_counts(0)) return true;
  if (std::ssize(header_) != n - 1 || options_.header == false || !first_column_counts(0)) return false;
  if (options_.square && (layout_.rows == n - 1 || layout_.rows == n)) return layout_.rows == n - 1;
  if (options_.header == true) return true;
  input_.refuse(header_line_,
                "this line is ambiguous: it could be a title, or column names with row numbers below; say which with "
                "--no-header or --header");
}

/// A delimiter at the end of each row is harmless, unless the header names a column after it.
void TableSurvey::refuse_empty_last_column() const {
  const auto filled = static_cast<std::size_t>(layout_.label_cols + layout_.cols);
  if (header_.size() <= filled || layout_.delimiter == ' ') return;
  Rows rows = layout_.body;
  if (std::ranges::count(rows.next().value_or(""), layout_.delimiter) + 1 < std::ssize(header_)) return;
  input_.refuse(layout_.first_line, "column {}, {}, is empty; write 0 if that is meant", filled + 1,
                excerpt(header_[filled].text));
}

void TableSurvey::find_labels() {
  const Cells first = row(0);
  const Cells last = cells_of(sample_.back());
  // A single row cannot show that its first cell is a label and not a slip.
  if (layout_.rows > 1 || !header_.empty()) layout_.label_cols = std::min(leading_labels(first), leading_labels(last));

  // pandas and R leave the corner above the row names empty.
  Index corner = 0;
  const auto is_unnamed = [&](Index j) {
    return (header_[j].text.empty() || header_[j].text.starts_with("Unnamed: ")) && !has_fraction(first[j]);
  };
  while (header_.size() == first.size() && corner + 1 < std::ssize(first) && is_unnamed(corner)) ++corner;
  if (layout_.label_cols == 0 && corner == 0 && has_unnamed_index(first)) corner = 1;

  layout_.labels_may_be_numbers = corner > layout_.label_cols;
  layout_.label_cols = std::max(layout_.label_cols, corner);
  layout_.cols = std::ssize(first) - layout_.label_cols;
  layout_.first_line = first_line();
}

}  // namespace tilework::io
