// Finds how a table is written: its delimiter, its decimal mark, and whether it is complex.
#include "io/table/survey.hpp"

namespace tilework::io {
namespace {

/// A cell or a line to quote in a message.
struct Example {
  Index line;
  std::string_view text;
};

/// Whether the cells are some names and then nothing but numbers.
bool is_clean_row(const Cells& cells) {
  const auto values = std::ranges::find_if(cells, is_value);
  return values != cells.end() &&
         std::all_of(values, cells.end(), [](const Cell& cell) { return is_number(cell.text); });
}

/// The numbers that a delimiter yields, and minus the other cells that it leaves beside them.
std::pair<Index, Index> yield_of(std::string_view line, char delimiter) {
  Cells cells = split(line, delimiter);
  std::erase_if(cells, [](const Cell& cell) { return cell.text.empty(); });
  const auto is_sign = [](const Cell& cell) { return cell.text == "+" || cell.text == "-"; };
  if (delimiter == ' ' && std::ranges::any_of(cells, is_sign)) return {};  // The spaces are those of "1 + 2i".
  // Between commas, "5 234" is not five thousand but the middle of "1,5 234,5".
  const Index numbers = std::ranges::count_if(cells, [&](const Cell& cell) {
    const bool grouped = delimiter == ',' && !cell.is_quoted && contains(cell.text, ' ') &&
                         cell.text.find_first_of("ij(") == std::string_view::npos;
    return !grouped && is_number(cell.text);
  });
  return {numbers, numbers > 0 ? numbers - std::ssize(cells) : 0};
}

bool is_one_number(std::string_view line, DecimalMark mark) {
  constexpr std::size_t longest = 64;
  double value = 0;
  return line.size() < longest && parse_number(line, mark, value) != Parsed::malformed;
}

/// Whether a comma is followed by digits such as "05", which no number of its own would start with.
bool has_padded_group(std::string_view line) {
  const std::size_t at = line.find(",0");
  return at != std::string_view::npos && at + 2 < line.size() && is_digit(line[at + 2]);
}

}  // namespace

/// Excel's "sep=;".
std::optional<char> TableSurvey::read_declared_delimiter() {
  Lines lines{layout_.body.remaining_text()};
  std::string_view line = lines.next().value_or("");
  while (line.ends_with(' ')) line.remove_suffix(1);
  if (line.size() != 5 || lowered(line.substr(0, 4)) != "sep=") return std::nullopt;
  layout_.body.next();
  return line.back();
}

/// Alone, (1,5) could be an accountant's −1.5. But spreadsheets put tabs or semicolons between cells, and no space
/// first.
bool TableSurvey::holds_pairs() const {
  return std::ranges::all_of(sample_, [](std::string_view line) {
    const Cells cells = split(line, ' ');
    const auto is_pair = [](const Cell& cell) {
      std::complex<double> value;
      return parse_pair(cell.text, value) != Parsed::malformed;
    };
    return !contains(line, '\t') && (cells.size() > 1 || line.starts_with(' ')) && std::ranges::all_of(cells, is_pair);
  });
}

char TableSurvey::likeliest_delimiter() const {
  constexpr std::size_t enough_bytes = 1024;
  // These three occur in no number and hardly in a name, so where one of them works it is meant.
  for (const char delimiter : {'\t', ';', '|'}) {
    const std::string_view last = trimmed(sample_.back());
    if (last.size() < enough_bytes && contains(last, delimiter) && is_clean_row(split(last, delimiter)))
      return delimiter;
  }
  return std::ranges::max({'\t', ';', '|', ',', ' '}, {}, [&](char delimiter) {
    std::pair<Index, Index> total{};
    for (const std::string_view line : sample_) {
      const auto [numbers, penalty] = yield_of(line.substr(0, enough_bytes), delimiter);
      total = {total.first + numbers, total.second + penalty};
    }
    return total;
  });
}

/// Commas and spaces occur within numbers too. So lines such as "1,5" or "1.234,5" are two columns, or else one.
void TableSurvey::settle_single_column() {
  if (layout_.delimiter != ',' && layout_.delimiter != ' ') return;
  bool with_comma = true;
  bool with_point = true;
  bool ragged = false;
  bool padded = false;
  std::optional<Example> example;
  for (Rows rows = layout_.body; const auto line = rows.next();) {
    const std::string_view text = trimmed(*line);
    with_comma = with_comma && is_one_number(text, DecimalMark::comma);
    with_point = with_point && is_one_number(text, DecimalMark::point);
    if (!with_comma && !with_point) return;
    ragged |= !contains(text, layout_.delimiter);
    padded |= has_padded_group(text);
    if (!example && contains(text, ',') && contains(text, layout_.delimiter)) example = {rows.line(), text};
  }
  if (!example || (options_.square && layout_.rows == 2 && !ragged)) return;
  if (layout_.delimiter == ' ') {
    input_.refuse(example->line,
                  "{} is ambiguous: its space could separate columns or thousands; use semicolons between columns, and "
                  "no spaces within numbers",
                  excerpt(example->text));
  }

  constexpr char absent = '\t';  // As a delimiter, it leaves each line whole.
  if (!with_comma) {             // "1,234.5" is two columns, as in any CSV, unless it cannot be.
    if (padded) layout_.delimiter = absent;
  } else if (options_.decimal != DecimalMark::unknown) {
    if (options_.decimal == DecimalMark::comma) layout_.delimiter = absent;
    layout_.settled_by_option = true;
  } else if (padded) {
    layout_.delimiter = absent;
  } else if (header_.size() != 2 && !(options_.square && layout_.rows == 2)) {
    input_.refuse(example->line, "{} is ambiguous: it could be two columns, or one number with a decimal comma; {}",
                  excerpt(example->text), decimal_remedy);
  }
}

void TableSurvey::find_decimal_mark() {
  const std::string_view text = layout_.body.remaining_text();
  const char delimiter = layout_.delimiter;
  // Which mark would be taken for granted here. A number such as 1,234 that has the other is in doubt.
  const bool expects_commas = delimiter == ';' || (options_.decimal == DecimalMark::comma && delimiter != ',');
  const bool has_commas = contains(text, ',') && (delimiter != ',' || contains(text, '"'));
  if (!has_commas && !(expects_commas && contains(text, '.'))) {
    if (contains(text, '.') || delimiter == ',') layout_.mark = DecimalMark::point;
    return;
  }

  std::optional<Example> doubtful;
  const bool shown = find_value([&](Index line, std::string_view cell) {
    if (!contains(cell, ',') && !contains(cell, '.')) return false;
    layout_.mark = mark_shown_by(cell);
    if (!doubtful && contains(cell, expects_commas ? '.' : ',') && is_number(cell)) doubtful = {line, cell};
    return layout_.mark != DecimalMark::unknown;
  });
  if (shown) return;
  layout_.mark = doubtful ? options_.decimal : expects_commas ? DecimalMark::comma : DecimalMark::point;
  layout_.settled_by_option |= doubtful.has_value();
  if (doubtful && layout_.mark == DecimalMark::unknown) refuse_ambiguous_number(input_, doubtful->line, doubtful->text);
}

void TableSurvey::find_complex() {
  constexpr std::string_view endings = "ijIJ)";
  const std::string_view text = layout_.body.remaining_text();
  layout_.is_complex = std::ranges::any_of(endings, [&](char ending) { return contains(text, ending); }) &&
                       find_value([&](Index /*line*/, std::string_view cell) {
                         return !cell.empty() && contains(endings, cell.back()) && is_number(cell);
                       });
}

}  // namespace tilework::io
