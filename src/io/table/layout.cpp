#include "io/table/layout.hpp"

#include "io/table/survey.hpp"

namespace tilework::io {
namespace {

void refuse_gap_in_single_column(const Input& input, const TableLayout& layout, const Rows& passed, Index header_line) {
  if (layout.label_cols + layout.cols == 1 && passed.empty_cell_line() > header_line)
    input.refuse(passed.empty_cell_line(), "column 1 is empty; write 0 if that is meant");
}

}  // namespace

std::optional<std::string_view> Rows::next() {
  while (std::optional<std::string_view> line = lines_.next()) {
    const std::string_view text = trimmed(*line);
    if (text.empty()) continue;
    if (!is_digit(text.front()) && text.front() != '-') {
      const bool is_comment =
          text.front() == '%' || text.starts_with("```") || (text.front() == '#' && !is_spreadsheet_error(text));
      if (text == R"("")") empty_cell_line_ = lines_.number;
      if (is_comment || text.find_first_not_of(" \t,;|\"") == std::string_view::npos) continue;
    }
    // MATLAB ends rows with a semicolon, whatever separates their cells.
    return line->substr(0, text.end() - line->begin() - (text.back() == ';' ? 1 : 0));
  }
  return std::nullopt;
}

Cells TableSurvey::row(int i) const {
  Rows rows = layout_.body;
  for (; i > 0; --i) rows.next();
  return cells_of(rows.next().value_or(""));
}

Index TableSurvey::first_line() const {
  Rows rows = layout_.body;
  rows.next();
  return rows.line();
}

/// These look like tables, but their numbers are not the matrix's elements.
void TableSurvey::refuse_foreign_formats() const {
  constexpr Index lines_above_the_numbers = 8;
  for (Lines lines{layout_.body.remaining_text()}; lines.number < lines_above_the_numbers && !lines.rest.empty();) {
    std::string_view line = trimmed(*lines.next());
    if (line.ends_with(" *") && is_number(trimmed(line.substr(0, line.size() - 1)))) {
      input_.refuse(lines.number, "{} is the scale factor of a matrix as MATLAB displays it; save it with writematrix",
                    excerpt(line));
    }
    const auto mentions = [&](std::string_view word) { return line.find(word) != std::string_view::npos; };
    if (consume(line, "# type: ") && std::ranges::any_of(std::array{"diagonal", "permutation", "range"}, mentions)) {
      input_.refuse(lines.number, "Octave's {} is not a table; save full(A) instead", excerpt(line));
    }
  }
}

Rows TableSurvey::sample_last_rows() {
  constexpr std::size_t count = 8;
  Rows rows = layout_.body;
  for (; const auto line = rows.next(); ++layout_.rows) {
    if (sample_.size() == count) sample_.pop_front();
    sample_.push_back(*line);
  }
  if (sample_.empty()) input_.refuse(0, "holds no numbers");
  return rows;
}

TableLayout TableSurvey::run() {
  refuse_foreign_formats();
  const std::optional<char> declared = read_declared_delimiter();
  const Rows passed = sample_last_rows();
  layout_.has_pairs = !declared && holds_pairs();
  layout_.is_complex = layout_.has_pairs;
  layout_.delimiter = declared ? *declared : layout_.has_pairs ? ' ' : likeliest_delimiter();
  skip_titles();
  if (!declared) settle_single_column();
  skip_numbered_header();
  find_labels();
  refuse_gap_in_single_column(input_, layout_, passed, header_line_);
  refuse_empty_last_column();
  if (layout_.has_pairs) {
    layout_.mark = DecimalMark::point;
    return layout_;
  }
  find_decimal_mark();
  find_complex();
  return layout_;
}

TableLayout TableSurvey::revise() {
  if (layout_.mark == DecimalMark::unknown) find_decimal_mark();
  if (!layout_.is_complex) find_complex();
  return layout_;
}

TableLayout find_layout(const Input& input, std::string_view text, const ReadOptions& options) {
  return TableSurvey(input, {.body = Rows(text)}, options).run();
}

void extend_layout(const Input& input, TableLayout& layout, Rows& more, const ReadOptions& options) {
  const Rows start = std::exchange(layout.body, more);
  layout = TableSurvey(input, layout, options).revise();
  layout.body = start;
  while (more.next()) ++layout.rows;
  refuse_gap_in_single_column(input, layout, more, layout.first_line);
}

}  // namespace tilework::io
