// Cutting text into lines and cells. Nothing here depends on the locale.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <tilework/base/scalar.hpp>

namespace tilework::io {

constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
constexpr bool is_digit(char c) { return '0' <= c && c <= '9'; }
constexpr bool contains(std::string_view text, char c) { return text.find(c) != std::string_view::npos; }

constexpr std::string_view trimmed(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

constexpr char lowered(char c) { return 'A' <= c && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c; }

inline std::string lowered(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = lowered(c);
  return result;
}

/// Removes `prefix` if the text starts with it.
constexpr bool consume(std::string_view& text, std::string_view prefix) {
  const bool found = text.starts_with(prefix);
  if (found) text.remove_prefix(prefix.size());
  return found;
}

/// Removes and returns the digits that the text starts with.
constexpr std::string_view consume_digits(std::string_view& text) {
  const std::string_view digits = text.substr(0, std::ranges::find_if_not(text, is_digit) - text.begin());
  text.remove_prefix(digits.size());
  return digits;
}

/// A position in a text, and the number of the line before it.
struct Lines {
  std::string_view rest;
  Index number = 0;

  std::optional<std::string_view> next() {
    if (rest.empty()) return std::nullopt;
    const std::string_view line = rest.substr(0, rest.find('\n'));
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
    ++number;
    return line;
  }
};

struct Cell {
  /// Without its quotes and the blanks around it.
  std::string_view text;
  bool is_quoted = false;
};

using Cells = std::vector<Cell>;

/// Cuts a line at each delimiter outside quotes and brackets. The delimiter ' ' stands for any run of spaces and tabs.
/// Empty cells at the end are dropped, and so is a comment that starts with " # ".
void split(std::string_view line, char delimiter, Cells& cells);

inline Cells split(std::string_view line, char delimiter) {
  Cells cells;
  split(line, delimiter, cells);
  return cells;
}

}  // namespace tilework::io
