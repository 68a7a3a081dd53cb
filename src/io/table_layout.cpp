#include "io/table_layout.hpp"

#include <deque>

#include "io/number.hpp"

namespace tilework::io {
namespace {

bool is_word(const Cell& cell) { return !cell.text.empty() && !stands_for_number(cell.text); }
bool is_value(const Cell& cell) { return stands_for_number(cell.text); }

/// Whether the cells from `first` on are 0, 1, 2, …: the names that pandas gives to columns.
bool counts_from_zero(const Cells& cells, Index first) {
  for (Index j = first; j < std::ssize(cells); ++j) {
    if (cells[j].text != std::to_string(j - first)) return false;
  }
  return std::ssize(cells) > first;
}

/// Whether a line is a whole number, or two joined by a comma: "−12,5" or "1,5e−03".
bool could_be_one_number(std::string_view line) {
  return line.size() < 64 && line.find_first_of(".\" \t") == std::string_view::npos &&
         std::ranges::count(line, ',') <= 1 && is_number(line);
}

class Survey {
 public:
  Survey(const Input& input, std::string_view text, const ReadOptions& options)
      : input_(input), options_(options), layout_{.body = Rows(text)} {}

  TableLayout run() {
    const std::optional<char> declared = read_declared_delimiter();
    sample_last_rows();
    layout_.delimiter = declared ? *declared : likeliest_delimiter();
    skip_titles();
    if (layout_.delimiter == ',' && !declared) settle_lone_commas();
    skip_numbered_header();
    find_labels();
    find_decimal_mark();
    find_complex();
    return layout_;
  }

 private:
  Cells cells_of(std::string_view line) const { return split(line, layout_.delimiter); }

  /// The cells of the body's row `i`, if it has one.
  Cells row(int i) const {
    Rows rows = layout_.body;
    for (; i > 0; --i) rows.next();
    return cells_of(rows.next().value_or(""));
  }

  void drop_first_row() {
    header_ = row(0);
    layout_.body.next();
    if (--layout_.rows == 0) input_.refuse(layout_.body.line(), "the file ends without a row of numbers");
  }

  Index first_line() const {
    Rows rows = layout_.body;
    rows.next();
    return rows.line();
  }

  /// Excel's "sep=;".
  std::optional<char> read_declared_delimiter() {
    Lines lines{layout_.body.remaining_text()};
    std::string_view line = lines.next().value_or("");
    while (line.ends_with(' ')) line.remove_suffix(1);
    if (line.size() != 5 || lowered(line.substr(0, 4)) != "sep=") return std::nullopt;
    layout_.body.next();
    return line.back();
  }

  /// Counts the rows and keeps the last few, which cannot be titles.
  void sample_last_rows() {
    constexpr std::size_t count = 8;
    for (Rows rows = layout_.body; const auto line = rows.next(); ++layout_.rows) {
      if (sample_.size() == count) sample_.pop_front();
      sample_.push_back(*line);
    }
    if (sample_.empty()) input_.refuse(0, "holds no numbers");
  }

  /// The one that yields the most numbers, and then the fewest cells beside them that are not.
  char likeliest_delimiter() const {
    constexpr std::size_t enough_bytes = 1024;
    const auto score = [&](char delimiter) {
      std::pair<Index, Index> total{};
      for (const std::string_view line : sample_) {
        Cells cells = split(line.substr(0, enough_bytes), delimiter);
        std::erase_if(cells, [](const Cell& cell) { return cell.text.empty(); });
        const auto is_sign = [](const Cell& cell) { return cell.text == "+" || cell.text == "-"; };
        if (delimiter == ' ' && std::ranges::any_of(cells, is_sign)) continue;  // The spaces are those of "1 + 2i".
        // Between commas, "5 234" is not five thousand but the middle of "1,5 234,5".
        const Index numbers = std::ranges::count_if(cells, [&](const Cell& cell) {
          const bool grouped = delimiter == ',' && !cell.is_quoted && contains(cell.text, ' ') &&
                               cell.text.find_first_of("ij") == std::string_view::npos;
          return !grouped && is_number(cell.text);
        });
        total.first += numbers;
        if (numbers > 0) total.second -= std::ssize(cells) - numbers;
      }
      return total;
    };
    return std::ranges::max({'\t', ';', '|', ',', ' '}, {}, score);
  }

  /// A line is a title or a header if words dominate it. One that could be a row with a slip in it is kept, so that it
  /// is refused rather than lost.
  void skip_titles() {
    const Cells last = cells_of(sample_.back());
    const bool labelled = std::ranges::any_of(last, is_word);
    const Index labels = std::ranges::find_if(last, is_value) - last.begin();
    const auto is_title = [&](const Cells& cells) {
      const Index values = std::ranges::count_if(cells, is_value);
      if (values == 0) return true;
      const auto first = std::ranges::find_if(cells, [](const Cell& cell) { return !cell.text.empty(); });
      if (!is_word(*first)) return false;
      const Index words = std::ranges::count_if(cells, is_word);
      if (labelled) return words > std::max(values, labels);
      return words > values || (cells.size() != last.size() && values < std::ssize(last));
    };
    while (is_title(row(0))) drop_first_row();
  }

  /// "1,5" alone on each line is two columns, or one with decimal commas.
  void settle_lone_commas() {
    bool ragged = false;
    bool padded_with_zero = false;
    std::optional<std::pair<Index, std::string_view>> example;
    for (Rows rows = layout_.body; const auto line = rows.next();) {
      const std::string_view text = trimmed(*line);
      if (!could_be_one_number(text)) return;
      const std::size_t comma = text.find(',');
      ragged |= comma == std::string_view::npos;
      if (comma == std::string_view::npos) continue;
      padded_with_zero |= text[comma + 1] == '0' && comma + 2 < text.size() && is_digit(text[comma + 2]);
      if (!example) example = {rows.line(), text};
    }
    if (!example || header_.size() == 2 || (options_.square && layout_.rows == 2 && !ragged)) return;
    if (padded_with_zero || options_.decimal == DecimalMark::comma) {
      layout_.delimiter = ';';
    } else if (options_.decimal == DecimalMark::unknown && !(options_.square && layout_.rows > 1)) {
      input_.refuse(example->first, "{} is ambiguous: it could be two columns, or one number with a decimal comma; {}",
                    excerpt(example->second), decimal_remedy);
    }
  }

  void skip_numbered_header() {
    const Cells first = row(0);
    const Cells second = row(1);
    const bool has_names = header_.size() == first.size();
    if (has_names || options_.header == false) return;
    const bool above_index =
        !second.empty() && first[0].text.empty() && second[0].text == "0" && counts_from_zero(first, 1);
    if (above_index || options_.header == true) return drop_first_row();

    const Index n = std::ssize(first);
    if (layout_.delimiter == ' ' || n < 2 || layout_.rows == n || second.empty() || !counts_from_zero(first, 0)) return;
    const bool one_row_too_many = layout_.rows == n + 1;
    const bool unlike_the_rest = std::ranges::all_of(
        second, [](const Cell& cell) { return cell.text.find_first_of(".,e") != std::string_view::npos; });
    if (options_.square && one_row_too_many && unlike_the_rest) return drop_first_row();
    if (one_row_too_many || unlike_the_rest) {
      input_.refuse(first_line(),
                    "0, 1, … is ambiguous: it could be a row, or the column numbers that pandas writes; "
                    "say which with --no-header or --header");
    }
  }

  void find_labels() {
    const Cells first = row(0);
    const Cells last = cells_of(sample_.back());
    const auto leading_labels = [](const Cells& cells) {
      return std::ranges::find_if(cells, is_value) - cells.begin();
    };
    // A single row cannot show that its first cell is a label and not a slip.
    if (layout_.rows > 1 || !header_.empty())
      layout_.label_cols = std::min(leading_labels(first), leading_labels(last));

    // pandas and R leave the corner above the row names empty. R's write.table omits it, but quotes the names.
    const bool empty_corner = header_.size() == first.size() && header_[0].text.empty();
    const bool no_corner =
        header_.size() + 1 == first.size() && !header_.empty() && first[0].is_quoted && !first[1].is_quoted;
    layout_.labels_may_be_numbers = layout_.label_cols == 0 && (empty_corner || no_corner);
    if (layout_.labels_may_be_numbers) layout_.label_cols = 1;
    layout_.cols = std::ssize(first) - layout_.label_cols;
    layout_.first_line = first_line();
  }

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

  void find_decimal_mark() {
    const std::string_view text = layout_.body.remaining_text();
    const char delimiter = layout_.delimiter;
    const bool commas = contains(text, ',') && (delimiter != ',' || contains(text, '"'));
    if (!commas && !(delimiter == ';' && layout_.cols > 1 && contains(text, '.'))) {
      if (contains(text, '.') || (delimiter == ',' && layout_.cols > 1)) layout_.mark = DecimalMark::point;
      return;
    }
    std::optional<std::pair<Index, std::string_view>> doubtful;
    const bool shown = find_value([&](Index line, std::string_view cell) {
      if (!contains(cell, ',') && !contains(cell, '.')) return false;
      layout_.mark = mark_shown_by(cell);
      // The mark that is in doubt is the one that is unusual with this delimiter.
      const char unusual = delimiter == ';' ? '.' : ',';
      if (!doubtful && contains(cell, unusual) && is_number(cell)) doubtful = {line, cell};
      return layout_.mark != DecimalMark::unknown;
    });
    if (shown) return;
    layout_.mark = doubtful ? options_.decimal : delimiter == ';' ? DecimalMark::comma : DecimalMark::point;
    if (doubtful && layout_.mark == DecimalMark::unknown)
      refuse_ambiguous_number(input_, doubtful->first, doubtful->second);
  }

  void find_complex() {
    const auto has_unit = [](std::string_view text) {
      return std::ranges::any_of(std::string_view("ijIJ"), [&](char unit) { return contains(text, unit); });
    };
    layout_.is_complex =
        has_unit(layout_.body.remaining_text()) && find_value([&](Index /*line*/, std::string_view cell) {
          return contains("ijIJ)", cell.empty() ? ' ' : cell.back()) && is_number(cell);
        });
  }

  const Input& input_;
  const ReadOptions& options_;
  TableLayout layout_;
  std::deque<std::string_view> sample_;
  /// The last line above the body.
  Cells header_;
};

}  // namespace

std::optional<std::string_view> Rows::next() {
  while (std::optional<std::string_view> line = lines_.next()) {
    const std::string_view text = trimmed(*line);
    if (text.empty()) continue;
    if (!is_digit(text.front()) && text.front() != '-') {
      const bool is_comment =
          text.front() == '%' || text.starts_with("```") || (text.front() == '#' && !is_spreadsheet_error(text));
      if (is_comment || text.find_first_not_of(" \t,;|\"") == std::string_view::npos) continue;
    }
    // MATLAB ends rows with a semicolon, whatever separates their cells.
    return line->substr(0, text.end() - line->begin() - (text.back() == ';' ? 1 : 0));
  }
  return std::nullopt;
}

TableLayout find_layout(const Input& input, std::string_view text, const ReadOptions& options) {
  return Survey(input, text, options).run();
}

}  // namespace tilework::io
