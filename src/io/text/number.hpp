// Numbers as programs and spreadsheets spell them, rounded correctly.
#pragma once

#include <charconv>

#include <tilework/io/read.hpp>

#include "io/file/input.hpp"
#include "io/text/cells.hpp"

namespace tilework::io {

/// Reads a finite number as C spells it from the front of [first, last), and returns its end; else null. This is the
/// fast path: whatever it does not take goes to parse_number.
template <RealScalar R>
const char* scan_plain_number(const char* first, const char* last, R& value) {
  const auto [end, error] = std::from_chars(first, last, value);
  return error == std::errc() && std::isfinite(value) ? end : nullptr;
}

enum class Parsed { finite, not_finite, too_large, malformed };

/// Reads a whole cell. Beyond C's spelling it takes a plus sign, Fortran's exponents (1.5D+03, 1.5-100), thousands in
/// groups of three, the Unicode minus, and complex numbers (1+2i, (1+2j), (1.0,2.0)) if T is complex.
template <Scalar T>
Parsed parse_number(std::string_view text, DecimalMark mark, T& value);

/// Reads (a,b) as a complex number, even if a and b are whole.
template <RealScalar R>
Parsed parse_pair(std::string_view text, std::complex<R>& value);

/// Whether the cell is a real or complex number with either decimal mark.
bool is_number(std::string_view text);

/// Whether the cell was meant to hold a number, though it may be mistyped or say "N/A", rather than a name.
bool stands_for_number(std::string_view text);

/// Whether the text starts with one of a spreadsheet's errors, such as #DIV/0!
bool is_spreadsheet_error(std::string_view text);

/// The decimal mark that a number must be using. Unknown if it has none, or reads both ways as 1,234 does.
DecimalMark mark_shown_by(std::string_view text);

/// Why the number cannot be used, as the end of a sentence about it; nothing if it can.
template <Scalar T>
std::optional<std::string> objection(Parsed parsed, const ReadOptions& options) {
  if (parsed == Parsed::malformed) return "is not a number";
  if (parsed == Parsed::too_large) return fmt::format("is too large for {}", scalar_name<T>);
  if (parsed == Parsed::not_finite && !options.allow_non_finite) return "is not a finite number";
  return std::nullopt;
}

/// How to settle an ambiguous decimal mark, for the end of a message.
inline constexpr std::string_view decimal_remedy = "set the decimal mark with --decimal point or --decimal comma";

[[noreturn]] void refuse_ambiguous_number(const Input& input, Index line, std::string_view text);

}  // namespace tilework::io
