#include "io/text/number.hpp"

#include <array>

#include <tilework/base/detail/arithmetic.hpp>

namespace tilework::io {
namespace {

constexpr std::string_view no_break_space = "\u00A0";

bool consume_any(std::string_view& text, std::initializer_list<std::string_view> prefixes) {
  return std::ranges::any_of(prefixes, [&](std::string_view prefix) { return consume(text, prefix); });
}

/// Removes a sign, and returns whether it was a minus.
bool consume_sign(std::string_view& text) {
  consume(text, "+");  // NumPy has written "1+-2j".
  return consume_any(text, {"-", "−"});
}

void skip_spaces(std::string_view& text) {
  while (consume_any(text, {" ", no_break_space})) {
  }
}

/// Moves the digits before the decimal mark to `plain`, without the separators between groups of three.
void consume_whole_part(std::string_view& text, DecimalMark mark, std::string& plain) {
  const std::string_view leading = consume_digits(text);
  plain += leading;
  if (leading.empty() || leading.size() > 3 || leading.front() == '0') return;
  for (std::string_view rest = text;
       consume_any(rest, {mark == DecimalMark::comma ? "." : ",", " ", "'", "’", no_break_space, "\u202F"});
       text = rest) {
    const std::string_view group = consume_digits(rest);
    if (group.size() != 3) return;
    plain += group;
  }
}

void consume_exponent(std::string_view& text, bool after_fraction, std::string& plain) {
  std::string_view rest = text;
  const bool has_letter = !rest.empty() && contains("edq", lowered(rest.front()));
  if (has_letter) rest.remove_prefix(1);
  const bool negative = !consume(rest, "+") && consume_any(rest, {"-", "−"});
  const std::string_view digits = consume_digits(rest);
  // Fortran drops the letter to make room for a third digit. Followed by anything, that is an imaginary part instead.
  if (has_letter ? digits.empty() : !(after_fraction && digits.size() == 3 && digits.front() != '0' && rest.empty()))
    return;
  plain.append(negative ? "e-" : "e").append(digits);
  text = rest;
}

/// Reads an unsigned real number from the front of the text.
template <RealScalar R>
Parsed consume_magnitude(std::string_view& text, DecimalMark mark, R& value) {
  if (!text.empty() && contains("in", lowered(text.front()))) {
    const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
    text = {end, text.end()};
    return error == std::errc() ? Parsed::not_finite : Parsed::malformed;
  }

  std::string plain;
  plain.reserve(text.size() + 1);
  consume_whole_part(text, mark, plain);
  const bool has_fraction = consume(text, mark == DecimalMark::comma ? "," : ".");
  if (has_fraction) plain.append(".").append(consume_digits(text));
  // Without digits on both sides, a comma is a delimiter.
  if (mark == DecimalMark::comma && (plain.starts_with('.') || plain.ends_with('.'))) return Parsed::malformed;
  consume_exponent(text, has_fraction, plain);

  const char* const last = plain.data() + plain.size();
  const std::errc error = std::from_chars(plain.data(), last, value).ec;
  if (error != std::errc::result_out_of_range) return error == std::errc() ? Parsed::finite : Parsed::malformed;

  // Underflow is only rounding, but from_chars reports it just as it does overflow.
  long double wide = contains(plain, '-') ? 0 : 1;
  std::from_chars(plain.data(), last, wide);
  if (wide >= 1) return Parsed::too_large;
  value = static_cast<R>(wide);
  return Parsed::finite;
}

template <RealScalar R>
Parsed consume_real(std::string_view& text, DecimalMark mark, R& value) {
  const bool negative = consume_sign(text);
  const Parsed parsed = consume_magnitude(text, mark, value);
  if (negative) value = -value;
  return parsed;
}

bool consume_imaginary_unit(std::string_view& text) { return consume_any(text, {"i", "j", "I", "J"}); }

/// Reads a, bi or a±bi.
template <RealScalar R>
Parsed consume_complex(std::string_view& text, DecimalMark mark, std::complex<R>& value) {
  R first = 0;
  const Parsed first_parsed = consume_real(text, mark, first);
  if (consume_imaginary_unit(text)) {
    value = {0, first};
    return first_parsed;
  }
  value = first;
  skip_spaces(text);
  const std::size_t with_sign = text.size();
  if (consume(text, "+")) skip_spaces(text);
  const bool negative = consume_sign(text);
  if (text.size() == with_sign) return first_parsed;

  skip_spaces(text);
  R second = 1;  // Spreadsheets write 3+i.
  const Parsed second_parsed = text == "i" || text == "j" ? Parsed::finite : consume_magnitude(text, mark, second);
  value = {first, negative ? -second : second};
  return consume_imaginary_unit(text) ? std::max(first_parsed, second_parsed) : Parsed::malformed;
}

template <RealScalar R>
Parsed parse_parts(const Cells& parts, std::complex<R>& value) {
  if (parts.size() != 2) return Parsed::malformed;
  auto* const numbers = reinterpret_cast<R*>(&value);
  return std::max(parse_number(parts[0].text, DecimalMark::point, numbers[0]),
                  parse_number(parts[1].text, DecimalMark::point, numbers[1]));
}

/// Reads NumPy's (a+bj) or Fortran's (a.0,b.0), without the brackets. Around a real number they would be an
/// accountant's minus sign, so nothing else is taken: not (1,5), nor (1,234.5).
template <RealScalar R>
Parsed parse_bracketed(std::string_view text, DecimalMark mark, std::complex<R>& value) {
  if (text.ends_with('j') && !text.starts_with('(')) return parse_number(text, mark, value);
  const Cells parts = split(text, ',');
  const auto has_point = [](const Cell& part) { return contains(part.text, '.'); };
  return mark == DecimalMark::comma || !std::ranges::all_of(parts, has_point) ? Parsed::malformed
                                                                              : parse_parts(parts, value);
}

template <Scalar T>
bool parses_as(std::string_view text, DecimalMark mark) {
  T value{};
  return parse_number(text, mark, value) != Parsed::malformed;
}

}  // namespace

template <Scalar T>
Parsed parse_number(std::string_view text, DecimalMark mark, T& value) {
  skip_spaces(text);
  Parsed parsed{};
  if constexpr (ComplexScalar<T>) {
    if (text.starts_with('(') && text.ends_with(')'))
      return parse_bracketed(text.substr(1, text.size() - 2), mark, value);
    parsed = consume_complex(text, mark, value);
  } else {
    parsed = consume_real(text, mark, value);
  }
  skip_spaces(text);
  return text.empty() ? parsed : Parsed::malformed;
}

template <RealScalar R>
Parsed parse_pair(std::string_view text, std::complex<R>& value) {
  if (!text.starts_with('(') || !text.ends_with(')')) return Parsed::malformed;
  return parse_parts(split(text.substr(1, text.size() - 2), ','), value);
}

TILEWORK_INSTANTIATE_REAL(parse_pair)

bool is_number(std::string_view text) {
  using Widest = std::complex<double>;
  return parses_as<Widest>(text, DecimalMark::point) || parses_as<Widest>(text, DecimalMark::comma);
}

bool is_spreadsheet_error(std::string_view text) {
  // In every language they end in ! or ?, but for "not available" and the hashes of a column too narrow.
  const std::string_view cell = text.substr(0, text.find_first_of(" \t,;|"));
  if (cell.size() < 3 || cell.front() != '#') return false;
  const bool too_narrow = cell.find_first_not_of('#') == std::string_view::npos &&
                          contains("\t,;", text.substr(cell.size()).empty() ? ' ' : text[cell.size()]);
  return too_narrow || contains("!?", cell.back()) || consume_any(text, {"#N/A", "#N/D", "#N/B", "#NV"});
}

bool stands_for_number(std::string_view text) {
  constexpr std::array missing{"na", "n/a", "<na>", "null", "none", "-", "?"};
  if (is_number(text) || is_spreadsheet_error(text)) return true;
  if (std::ranges::find(missing, lowered(text)) != missing.end()) return true;
  while (consume_any(text, {"(", "[", "\"", "+", "-", "−", "－", ".", ",", "$", "€", "£"})) {
  }
  const std::string_view wide = text.substr(0, std::string_view("０").size());  // As East Asian keyboards type digits.
  return !consume_digits(text).empty() || (wide >= "０" && wide <= "９");
}

DecimalMark mark_shown_by(std::string_view text) {
  const bool with_point = parses_as<std::complex<double>>(text, DecimalMark::point);
  const bool with_comma = parses_as<std::complex<double>>(text, DecimalMark::comma);
  return with_point == with_comma ? DecimalMark::unknown : with_point ? DecimalMark::point : DecimalMark::comma;
}

void refuse_ambiguous_number(const Input& input, Index line, std::string_view text) {
  input.refuse(line, "{} is ambiguous: its {} could mark decimals or thousands; {}", excerpt(text),
               contains(text, ',') ? "comma" : "point", decimal_remedy);
}

#define INSTANTIATE(T) template Parsed parse_number(std::string_view, DecimalMark, T&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::io
