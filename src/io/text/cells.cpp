#include "io/text/cells.hpp"

namespace tilework::io {
namespace {

constexpr std::size_t longest_complex = 100;

/// The length of the quoted text at the front of `line`, with its quotes; 0 if there is none.
std::size_t quoted_length(std::string_view line) {
  if (!line.starts_with('"')) return 0;
  std::size_t close = line.find('"', 1);
  while (close != std::string_view::npos && line.substr(close).starts_with("\"\"")) close = line.find('"', close + 2);
  return close == std::string_view::npos ? 0 : close + 1;
}

}  // namespace

void split(std::string_view line, char delimiter, Cells& cells) {
  const bool by_blanks = delimiter == ' ';
  const auto ends_cell = [&](char c) { return by_blanks ? is_blank(c) : c == delimiter; };
  cells.clear();
  for (bool more = true; more;) {
    while (!line.empty() && is_blank(line.front()) && (by_blanks || line.front() != delimiter)) line.remove_prefix(1);
    if (line.starts_with("# ")) break;
    const std::size_t in_quotes = quoted_length(line);
    const std::size_t in_brackets = line.starts_with('(') ? line.substr(0, longest_complex).find(')') + 1 : 0;
    const auto size = static_cast<std::size_t>(
        std::find_if(line.begin() + in_quotes + in_brackets, line.end(), ends_cell) - line.begin());
    const std::size_t comment = line.substr(0, size).find(" # ", in_quotes);
    const std::string_view text = trimmed(line.substr(0, std::min(size, comment)));
    cells.push_back(in_quotes > 0 && text.size() == in_quotes ? Cell{trimmed(text.substr(1, in_quotes - 2)), true}
                                                              : Cell{text});
    more = size < line.size() && comment == std::string_view::npos;
    if (more) line.remove_prefix(size + 1);
  }
  while (!cells.empty() && cells.back().text.empty()) cells.pop_back();
}

}  // namespace tilework::io
