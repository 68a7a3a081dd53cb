// Octave's text format. Each variable has comments that give its name, type and shape, and then its rows, or for a
// sparse one "i j value". A file of one dense matrix is also a table, and is read as that.
#include <map>

#include "io/held/matrix.hpp"
#include "io/held/words.hpp"
#include "io/text/number.hpp"

namespace tilework::io {
namespace {

/// "# rows: 3" gives "rows" and "3".
std::optional<std::pair<std::string, std::string_view>> keyword_of(std::string_view line) {
  line = trimmed(line);
  const std::size_t colon = line.find(':');
  if (line.empty() || !contains("#%", line.front()) || colon == std::string_view::npos) return std::nullopt;
  return std::pair(lowered(trimmed(line.substr(1, colon - 1))), trimmed(line.substr(colon + 1)));
}

struct Section {
  std::string name;
  std::map<std::string, std::string> keywords = {};
  /// From its name to the next.
  Lines body;

  bool mentions(std::string_view word) const {
    return keywords.contains("type") && keywords.at("type").find(word) != std::string::npos;
  }
  bool is_scalar() const { return mentions("scalar") && !mentions("struct"); }
  bool is_matrix() const {
    return mentions("matrix") && !mentions("diagonal") && !mentions("permutation") && !keywords.contains("ndims");
  }
};

std::vector<Section> find_sections(std::string_view text) {
  std::vector<Section> sections;
  for (Lines lines{text}; const auto line = lines.next();) {
    const auto keyword = keyword_of(*line);
    if (keyword && keyword->first == "name") {
      if (!sections.empty()) sections.back().body.rest = {sections.back().body.rest.begin(), line->begin()};
      sections.push_back({.name = std::string(keyword->second), .body = lines});
    } else if (keyword && !sections.empty()) {
      sections.back().keywords.emplace(keyword->first, lowered(keyword->second));
    }
  }
  std::erase_if(sections, [](const Section& section) { return !section.is_scalar() && !section.is_matrix(); });
  return sections;
}

HeldValues read_section(const Input& input, const ReadOptions& options, Section section) {
  Lines& lines = section.body;
  const auto count_of = [&](const std::string& keyword) {
    const std::optional<Index> count = section.is_scalar() ? 1 : parse_count(section.keywords[keyword]);
    if (!count) input.refuse(lines.number, "{} has no line like '# {}: 3'", excerpt(section.name), keyword);
    return *count;
  };
  const auto position = [&](std::string_view text) {
    const std::optional<Index> index = parse_count(text);
    if (!index) input.refuse(lines.number, "{} is not an index", excerpt(text));
    return *index - 1;
  };
  HeldValues values{
      .extents = {count_of("rows"), count_of("columns")}, .is_sparse = true, .is_complex = section.mentions("complex")};
  const auto add = [&](Index row, Index col, std::string_view text) {
    std::complex<double> value;
    double real = 0;
    const Parsed parsed = values.is_complex     ? parse_pair(text, value)
                          : contains(text, ',') ? Parsed::malformed
                                                : parse_number(text, DecimalMark::point, real);
    if (const auto fault = objection<double>(parsed, options))
      input.refuse(lines.number, "{} {}", excerpt(text), *fault);
    values.rows.push_back(row);
    values.cols.push_back(col);
    values.real_parts.push_back(values.is_complex ? value.real() : real);
    if (values.is_complex) values.imaginary_parts.push_back(value.imag());
  };

  const bool lists_entries = section.mentions("sparse");
  const Index total = lists_entries ? count_of("nnz") : values.extents[1] == 0 ? 0 : values.extents[0];
  const Index width = lists_entries ? 3 : values.extents[1];
  Index done = 0;
  std::vector<std::string_view> words;
  while (const auto line = next_filled(lines)) {
    split_at_blanks(*line, words);
    if (contains("#%", words[0].front())) continue;
    if (done == total)
      input.refuse(lines.number, "there are more lines than the {} that {} declares", total, excerpt(section.name));
    if (std::ssize(words) != width)
      input.refuse(lines.number, "this line has {} numbers, but should have {}", words.size(), width);
    if (lists_entries) add(position(words[0]), position(words[1]), words[2]);
    for (Index j = 0; j < width && !lists_entries; ++j) add(done, j, words[j]);
    ++done;
  }
  if (done < total) input.refuse(lines.number, "{} ends after {} of its {} lines", excerpt(section.name), done, total);
  return values;
}

}  // namespace

bool is_octave_text(std::string_view start, const ReadOptions& options) {
  for (Lines lines{start}; const auto line = lines.next();) {
    const auto keyword = keyword_of(*line);
    if (keyword && keyword->first == "type" &&
        (options.variable || lowered(keyword->second).find("sparse") != std::string::npos))
      return true;
  }
  return false;
}

HeldValues read_octave_text(Input& input, const ReadOptions& options) {
  const std::vector<Section> sections = find_sections(input.take_all_lines());
  std::vector<Variable> variables;
  variables.reserve(sections.size());
  for (const Section& section : sections) variables.push_back({section.name, section.is_scalar()});
  return read_section(input, options, sections[choose_variable(input, options, variables)]);
}

}  // namespace tilework::io
