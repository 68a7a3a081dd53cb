// What the text formats with a header share.
#pragma once

#include <charconv>

#include "io/text/cells.hpp"

namespace tilework::io {

/// The next line that is not blank, with its indentation.
inline std::optional<std::string_view> next_filled(Lines& lines) {
  std::optional<std::string_view> line = lines.next();
  while (line && trimmed(*line).empty()) line = lines.next();
  return line;
}

inline void split_at_blanks(std::string_view line, std::vector<std::string_view>& words) {
  words.clear();
  for (line = trimmed(line); !line.empty(); line = trimmed(line.substr(words.back().size())))
    words.push_back(line.substr(0, std::ranges::find_if(line, is_blank) - line.begin()));
}

/// A whole number from 0 up to 2⁵³.
inline std::optional<Index> parse_count(std::string_view text) {
  Index value = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  const bool is_count = error == std::errc() && end == text.end() && value >= 0 && value <= Index{1} << 53;
  return is_count ? std::optional(value) : std::nullopt;
}

}  // namespace tilework::io
