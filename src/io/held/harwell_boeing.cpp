// The Harwell-Boeing and Rutherford-Boeing formats (Duff, Grimes and Lewis, 1989 and 1997): a title, counts of lines,
// the type and shape, Fortran formats, and then compressed columns in fields of fixed width, which may touch.
#include <cmath>

#include "io/held/matrix.hpp"
#include "io/held/words.hpp"
#include "io/text/number.hpp"

namespace tilework::io {
namespace {

struct Header {
  /// As "rsa": the values, the symmetry, and whether the matrix is assembled.
  std::string type;
  Index rows, cols, entries;
  bool has_right_sides;
  std::string_view formats;
};

/// Moves past the line of formats. The title may be missing, since a blank one is no line.
std::optional<Header> find_header(Lines& lines) {
  std::vector<std::string_view> counts;
  std::vector<std::string_view> words;
  for (int seen = 0; seen < 3; ++seen) {
    counts.swap(words);
    split_at_blanks(next_filled(lines).value_or(""), words);
    if (words.size() < 4 || counts.size() < 3 ||
        !std::ranges::all_of(counts, [](std::string_view word) { return parse_count(word).has_value(); }))
      continue;
    const std::string type = lowered(words[0]);
    const std::array extents{parse_count(words[1]), parse_count(words[2]), parse_count(words[3])};
    const bool is_type =
        type.size() == 3 && contains("rcipq", type[0]) && contains("urszh", type[1]) && contains("ae", type[2]);
    if (!is_type || !extents[0] || !extents[1] || !extents[2]) continue;
    const std::string_view formats = trimmed(next_filled(lines).value_or(""));
    if (!formats.starts_with('(')) break;
    return Header{type,   *extents[0], *extents[1], *extents[2], counts.size() > 4 && parse_count(counts[4]) > 0,
                  formats};
  }
  return std::nullopt;
}

/// As (1P,4E20.12) or (16I5).
struct Format {
  Index per_line = 1, width = 0;
  /// A number without an exponent is divided by ten to this power.
  Index scale = 0;
  /// Where a number of the F format without a point has it.
  Index implied_decimals = 0;
};

class Parser {
 public:
  Parser(Input& input, const ReadOptions& options) : input_(input), options_(options), lines_{input.take_all_lines()} {}

  HeldValues run() {
    const std::optional<Header> header = find_header(lines_);
    if (!header) refuse("the header of a Harwell-Boeing file is damaged");
    const char field = header->type[0];
    if (header->type[2] == 'e') refuse("the matrix is a sum of elements; only an assembled one can be read");
    if (field == 'q') refuse("the file holds only a pattern, whose values are in another");
    std::string_view formats = header->formats;
    const Format of_pointers = take_format(formats);
    const Format of_rows = take_format(formats);
    const Format of_values = field == 'p' ? Format() : take_format(formats);
    if (header->has_right_sides) next_filled(lines_);

    constexpr std::string_view symmetries = "uszh";  // In the order of the enumeration.
    HeldValues values{.extents = {header->rows, header->cols}, .is_sparse = true, .is_complex = field == 'c'};
    if (header->type[1] != 'r') values.symmetry = static_cast<Symmetry>(symmetries.find(header->type[1]));
    std::vector<Index> pointers;
    read_fields("pointers", of_pointers, header->cols + 1,
                [&](std::string_view text) { pointers.push_back(integer(text)); });
    read_fields("rows", of_rows, header->entries,
                [&](std::string_view text) { values.rows.push_back(integer(text) - 1); });
    values.cols = expand_pointers(input_, pointers, 1, header->entries);
    if (field == 'p') values.real_parts.assign(header->entries, 1);
    const Index count = field == 'p' ? 0 : (values.is_complex ? 2 : 1) * header->entries;
    read_fields("values", of_values, count, [&](std::string_view text) {
      const bool is_imaginary = values.is_complex && values.imaginary_parts.size() < values.real_parts.size();
      (is_imaginary ? values.imaginary_parts : values.real_parts).push_back(real(text, of_values));
    });
    if (!header->has_right_sides && next_filled(lines_))
      refuse("more follows the {} entries that the header declares", header->entries);
    return values;
  }

 private:
  template <class... Arguments>
  [[noreturn]] void refuse(fmt::format_string<Arguments...> cause, Arguments&&... arguments) const {
    input_.refuse(lines_.number, cause, std::forward<Arguments>(arguments)...);
  }

  Format take_format(std::string_view& formats) const {
    std::string compact;
    std::size_t length = 0;
    for (int depth = 0; length < formats.size() && (length == 0 || depth > 0); ++length) {
      const char c = lowered(formats[length]);
      depth += (c == '(' ? 1 : 0) - (c == ')' ? 1 : 0);
      if (!contains(" \t)", c)) compact += c == '(' ? ',' : c;
    }
    const std::string_view given = formats.substr(0, length);
    formats = trimmed(formats.substr(length));

    Format format;
    std::string_view rest = compact;
    while (!rest.empty() && (rest.front() == ',' || is_digit(rest.front()))) {
      if (consume(rest, ",")) continue;
      const Index number = parse_count(consume_digits(rest)).value_or(0);
      Index& role = consume(rest, "p") ? format.scale : format.per_line;
      role = number;
    }
    const bool is_fixed = consume(rest, "f");
    const bool is_known = is_fixed || consume(rest, "es") || consume(rest, "en") || consume(rest, "e") ||
                          consume(rest, "d") || consume(rest, "g") || consume(rest, "i");
    format.width = parse_count(consume_digits(rest)).value_or(0);
    if (is_fixed && consume(rest, ".")) format.implied_decimals = parse_count(consume_digits(rest)).value_or(0);
    constexpr Index most = 999;
    if (!is_known || format.width < 1 || format.per_line < 1 ||
        std::max({format.width, format.per_line, format.scale, format.implied_decimals}) > most)
      refuse("the Fortran format {} should be like (16I5) or (4E20.12)", excerpt(given));
    return format;
  }

  /// Some programs write other widths than they declare, so blanks decide wherever they part the right number.
  template <class Take>
  void read_fields(std::string_view role, const Format& format, Index count, const Take& take) {
    std::vector<std::string_view> words;
    for (Index done = 0; done < count;) {
      const std::optional<std::string_view> line = next_filled(lines_);
      if (!line) refuse("the file ends after {} of its {} {}", done, count, role);
      const Index expected = std::min(format.per_line, count - done);
      split_at_blanks(*line, words);
      for (Index k = 0; k < expected; ++k, ++done) {
        if (std::ssize(words) == expected) {
          take(words[k]);
          continue;
        }
        std::string field(line->substr(std::min<std::size_t>(k * format.width, line->size()), format.width));
        std::erase_if(field, is_blank);
        if (field.empty()) refuse("this line has {} of the {} {} that its format calls for", k, expected, role);
        take(field);
      }
    }
  }

  Index integer(std::string_view text) const {
    const std::optional<Index> value = parse_count(text);
    if (!value) refuse("{} is not an index", excerpt(text));
    return *value;
  }

  double real(std::string_view text, const Format& format) const {
    const bool has_exponent = text.find_first_of("eEdD+-", 1) != std::string_view::npos;
    const Index shift = has_exponent ? 0 : format.scale + (contains(text, '.') ? 0 : format.implied_decimals);
    double value = 0;
    const Parsed parsed =
        parse_number(shift == 0 ? text : fmt::format("{}e-{}", text, shift), DecimalMark::point, value);
    if (const auto fault = objection<double>(contains(text, ',') ? Parsed::malformed : parsed, options_))
      refuse("{} {}", excerpt(text), *fault);
    return value;
  }

  const Input& input_;
  const ReadOptions& options_;
  Lines lines_;
};

}  // namespace

bool is_harwell_boeing(std::string_view start) {
  Lines lines{start};
  return find_header(lines).has_value();
}

HeldValues read_harwell_boeing(Input& input, const ReadOptions& options) { return Parser(input, options).run(); }

}  // namespace tilework::io
