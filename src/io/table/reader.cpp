#include "io/table/reader.hpp"

#include "io/fill_by_rows.hpp"
#include "io/text/number.hpp"

namespace tilework::io {

TableReader::TableReader(Input& input, const ReadOptions& options)
    : input_(input),
      options_(options),
      layout_(survey()),
      info_{.rows = layout_.rows,
            .cols = layout_.cols,
            .is_complex = layout_.is_complex,
            .delimiter = layout_.delimiter,
            .decimal = layout_.mark,
            .settled_by_decimal_option = layout_.settled_by_option,
            .location = input.location(layout_.first_line)} {
  if (options.triplets == true) read_triplets();
  if (!options.triplets) info_.triplet_shape = shape_as_triplets();
}

TableLayout TableReader::survey() {
  if (!options_.most_text_bytes || !input_.is_file()) return find_layout(input_, input_.take_all_lines(), options_);
  constexpr Index least_lines = 32;
  Input again(input_.path());
  again.begin_text();
  Index lines = 0;
  while (std::ssize(start_) < *options_.most_text_bytes || lines < least_lines) {
    const std::string_view text = input_.take_lines(true);
    if (text.empty()) break;
    again.take_lines(true);
    start_.insert(start_.end(), text.begin(), text.end());
    lines += std::ranges::count(text, '\n');
  }
  TableLayout layout = find_layout(input_, {start_.data(), start_.size()}, options_);
  for (Rows more(again.take_lines(true), lines); !more.remaining_text().empty();
       more = Rows(again.take_lines(true), more.line()))
    extend_layout(input_, layout, more, options_);
  return layout;
}

/// The fast path, for a row of plain real numbers. Whatever it does not take goes to parse_row.
template <Scalar T>
bool TableReader::scan_plain_row(std::string_view line, T* row) {
  const char delimiter = layout_.delimiter;
  for (Index j = 0; j < layout_.label_cols; ++j) {
    const std::size_t end = line.find(delimiter);
    const std::string_view label = trimmed(line.substr(0, end));
    if (delimiter == ' ' || end == std::string_view::npos || label.starts_with('(') ||
        std::ranges::count(label, '"') % 2 != 0)
      return false;
    if (!layout_.labels_may_be_numbers && (label.starts_with('"') || is_number(label))) return false;
    line.remove_prefix(end + 1);
  }
  if (layout_.mark == DecimalMark::comma) {
    if (delimiter == ',' || contains(line, '.')) return false;
    respelled_ = line;
    for (char& c : respelled_) c = c == ',' ? '.' : c;
    line = respelled_;
  }

  const char* next = line.begin();
  const auto skip_padding = [&] {
    while (next != line.end() && (*next == ' ' || (*next == '\t' && delimiter != '\t'))) ++next;
  };
  for (Index j = 0; j < layout_.cols; ++j) {
    skip_padding();
    Real<T> value = 0;
    next = scan_plain_number(next, line.end(), value);
    if (next == nullptr) return false;
    row[j] = value;
    if (delimiter != ' ') skip_padding();
    if (next != line.end() && *next++ != delimiter) return false;
  }
  return next == line.end();
}

void TableReader::check_labels(Index number) const {
  for (Index j = 0; j < layout_.label_cols && !layout_.labels_may_be_numbers; ++j) {
    if (is_number(cells_[j].text)) {
      input_.refuse(layout_.first_line, "column {} has no number here, but has one on line {}", j + 1, number);
    }
  }
}

template <Scalar T>
Parsed TableReader::parse_cell(std::string_view text, T& value) const {
  if constexpr (ComplexScalar<T>) {
    if (layout_.has_pairs) return parse_pair(text, value);
  }
  return parse_number(text, layout_.mark, value);
}

template <Scalar T>
void TableReader::parse_row(std::string_view line, Index number, T* row) {
  split(line, layout_.delimiter, cells_);
  const Index count = std::max<Index>(std::ssize(cells_) - layout_.label_cols, 0);
  for (Index j = 0; j < std::min(count, layout_.cols); ++j) {
    const Index column = layout_.label_cols + j;
    const std::string_view text = cells_[column].text;
    if (text.empty()) input_.refuse(number, "column {} is empty; write 0 if that is meant", column + 1);
    if (const auto fault = objection<T>(parse_cell(text, row[j]), options_)) {
      const bool other_mark = mark_shown_by(text) != DecimalMark::unknown && mark_shown_by(text) != layout_.mark;
      const bool maybe_title = number == layout_.first_line && !stands_for_number(text);
      input_.refuse(number, "{} in column {} {}{}", excerpt(text), column + 1,
                    other_mark ? "does not use the decimal mark of the numbers before it" : *fault,
                    maybe_title ? "; if this line is a title, start it with #" : "");
    }
  }
  if (count != layout_.cols) {
    input_.refuse(number, "this row has {} value{}, but the one on line {} has {}", count, count == 1 ? "" : "s",
                  layout_.first_line, layout_.cols);
  }
  check_labels(number);
}

template <Scalar T>
void TableReader::read_row(T* row) {
  std::optional<std::string_view> line = unread_.next();
  for (; !line; line = unread_.next()) {
    unread_ = Rows(input_.take_lines(true), unread_.line());
    if (unread_.remaining_text().empty()) input_.refuse(0, "became shorter while it was being read");
  }
  if (!scan_plain_row(*line, row)) parse_row(*line, unread_.line(), row);
}

template <Scalar T>
void TableReader::read(const MatrixView<T>& a) {
  if (options_.triplets == true)
    return stream<T>([&](const MatrixEntry<T>& entry) { a(entry.row, entry.col) += entry.value; });
  fill_by_rows(a, [&](Index /*i*/, T* row) { read_row(row); });
}

template <Scalar T>
void TableReader::stream(FunctionRef<void(const MatrixEntry<T>&)> take) {
  if (options_.triplets == true) {
    for (const auto& [i, j, value, is_image] : triplets_) {
      T narrow = static_cast<Real<T>>(value.real());
      if constexpr (ComplexScalar<T>) narrow = static_cast<T>(value);
      if (is_finite(value) && !is_finite(narrow))
        input_.refuse(0, "the entry at ({}, {}) is too large for {}", i + 1, j + 1, scalar_name<T>);
      take({i, j, narrow});
    }
    return;
  }
  auto row = Vector<T>::uninitialized({info_.cols});
  for (Index i = 0; i < info_.rows && !row.empty(); ++i) {
    read_row(row.data());
    for (Index j = 0; j < info_.cols; ++j) take({i, j, row(j)});
  }
}

#define INSTANTIATE(T)                                   \
  template void TableReader::read(const MatrixView<T>&); \
  template void TableReader::stream(FunctionRef<void(const MatrixEntry<T>&)>);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
template void TableReader::read_row(std::complex<double>*);

}  // namespace tilework::io
