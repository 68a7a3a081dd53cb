#include <algorithm>

#include <fmt/format.h>

#include "layout/grid.hpp"

namespace tilework::layout {
namespace {

/// The characters in the widest offset or column number.
int cell_characters(const Cells& grid) {
  const auto [least, most] = std::ranges::minmax(grid.offsets());
  return static_cast<int>(
      std::max(fmt::formatted_size("{}", least), fmt::formatted_size("{}", std::max(most, grid.cols() - 1))));
}

std::string describe_conflicts(const SwizzledLayout& layout, int element_bytes) {
  const auto degree = [](int ways) { return ways == 1 ? "none" : fmt::format("{}-way", ways); };
  const auto [down, along] = bank_conflicts(layout, element_bytes);
  return fmt::format("Bank conflicts for {}-byte elements: {} down a column, {} along a row", element_bytes,
                     degree(down), degree(along));
}

/// `cell(offset)` in a ruled table with numbered rows and columns.
std::string table(const Cells& grid, int width, const auto& cell) {
  const auto margin = static_cast<int>(fmt::formatted_size("{}", grid.rows() - 1));
  std::string text = fmt::format("{:{}}  ", "", margin);
  for (Index col = 0; col < grid.cols(); ++col) text += fmt::format(" {:{}}", col, width);
  text += fmt::format("\n{:{}} +{:-<{}}\n", "", margin, "", grid.cols() * (width + 1));
  for (Index row = 0; row < grid.rows(); ++row) {
    text += fmt::format("{:{}} |", row, margin);
    for (Index col = 0; col < grid.cols(); ++col) text += fmt::format(" {:{}}", cell(grid(row, col)), width);
    text += '\n';
  }
  return text;
}

/// A pale colour, so that black text on it is readable in light and dark pages.
std::string colour(double hue) { return fmt::format("hsl({:.0f},75%,82%)", hue); }

std::string escaped(std::string_view text) {
  std::string result;
  for (const char c : text) result += c == '<' ? "&lt;" : c == '>' ? "&gt;" : std::string(1, c);
  return result;
}

}  // namespace

std::string to_grid(const SwizzledLayout& layout, const PictureOptions& options) {
  const Cells grid(layout);
  const int width = cell_characters(grid);
  std::string text = to_string(layout) + "\n" + table(grid, width, std::identity());
  if (!options.element_bytes) return text;
  const std::string conflicts = describe_conflicts(layout, *options.element_bytes);
  const auto bank = [&](Index offset) { return bank_of(offset, *options.element_bytes); };
  return fmt::format("{}\nBanks\n{}\n{}\n", text, table(grid, std::max(width, 2), bank), conflicts);
}

std::string to_svg(const SwizzledLayout& layout, const PictureOptions& options) {
  constexpr Index character = 8;  // Pixels across a character of the 13-pixel font, and down a line.
  constexpr Index line = 24;
  const Cells grid(layout);
  const std::string title = to_string(layout);
  const std::string caption = options.element_bytes ? describe_conflicts(layout, *options.element_bytes) : "";
  const Index cell_width = character * (std::max(cell_characters(grid), 2) + 2);
  const Index cell_height = options.element_bytes ? line + 12 : line + 4;
  const auto left = static_cast<Index>(character * (fmt::formatted_size("{}", grid.rows() - 1) + 2));
  const Index top = 2 * line;
  const Index bottom = top + grid.rows() * cell_height;
  const Index longest_line = std::max(std::ssize(title), std::ssize(caption));

  std::string svg =
      fmt::format(R"(<svg xmlns="http://www.w3.org/2000/svg" width="{0}" height="{1}" viewBox="0 0 {0} {1}" )"
                  R"(font-family="monospace" font-size="13" text-anchor="middle">)"
                  "\n<title>{2}</title>\n"
                  R"(<rect width="{0}" height="{1}" fill="white"/>)"
                  "\n",
                  character + std::max(left + grid.cols() * cell_width, character * (longest_line + 1)),
                  bottom + (caption.empty() ? character : line + character), escaped(title));
  const auto write = [&](Index x, Index y, const auto& text, std::string_view style = "") {
    svg += fmt::format("<text x=\"{}\" y=\"{}\"{}>{}</text>\n", x, y, style, text);
  };
  constexpr std::string_view flush_left = R"( text-anchor="start")";
  constexpr std::string_view faint = R"( fill="#555" font-size="10")";
  write(character, line - 6, escaped(title), flush_left);
  if (!caption.empty()) write(character, bottom + line - 4, caption, flush_left);

  const auto [least, most] = std::ranges::minmax(grid.offsets());
  const double range = std::max(static_cast<double>(most) - static_cast<double>(least), 1.0);
  for (Index row = 0; row < grid.rows(); ++row) {
    const Index y = top + row * cell_height;
    write(left / 2, y + cell_height / 2 + 4, row, faint);
    for (Index col = 0; col < grid.cols(); ++col) {
      const Index x = left + col * cell_width;
      const Index offset = grid(row, col);
      const int bank = bank_of(offset, options.element_bytes.value_or(bank_bytes));
      // Offsets run from blue to red. Banks go round the colour wheel.
      const double hue = options.element_bytes
                             ? 360.0 * bank / banks
                             : 240 * (static_cast<double>(most) - static_cast<double>(offset)) / range;
      if (row == 0) write(x + cell_width / 2, top - 6, col, faint);
      svg += fmt::format(R"(<rect x="{}" y="{}" width="{}" height="{}" fill="{}" stroke="white"/>)", x, y, cell_width,
                         cell_height, colour(hue));
      write(x + cell_width / 2, y + 18, offset);
      if (options.element_bytes) write(x + cell_width / 2, y + 30, fmt::format("b{}", bank), faint);
    }
  }
  return svg + "</svg>\n";
}

}  // namespace tilework::layout
