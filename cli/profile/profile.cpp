// tilework profile gemm. Everything that was asked for is checked before anything is measured.
#include <charconv>
#include <set>

#include <fmt/ranges.h>

#include "commands.hpp"
#include "profile/trial.hpp"

namespace tilework::cli {
namespace {

using Types = std::pair<NumberFormat, NumberFormat>;

/// The words between each x, X or ×, in lower case.
std::vector<std::string> factors_of(std::string text) {
  for (std::size_t at = 0; (at = text.find("×")) != std::string::npos;)
    text.erase(at, 1)[at] = 'x';  // It is two bytes.
  std::vector<std::string> words(1);
  for (const unsigned char letter : text) {
    if (std::tolower(letter) == 'x') {
      words.emplace_back();
    } else if (letter != ' ') {
      words.back() += static_cast<char>(std::tolower(letter));
    }
  }
  return words;
}

Indices<3> parse_shape(const std::string& text) {
  const std::vector<std::string> words = factors_of(text);
  Indices<3> shape{};
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::string& word = words[axis % words.size()];
    const char* const end = word.data() + word.size();
    const bool is_number = std::from_chars(word.data(), end, shape[axis]).ptr == end;
    if ((words.size() != 1 && words.size() != 3) || !is_number || shape[axis] < 1 || shape[axis] > Index{1} << 30) {
      throw Error(fmt::format("'{}' is not a shape; give N or MxNxK, each from 1 to 2³⁰", text));
    }
  }
  return shape;
}

Types parse_types(const std::string& text) {
  const std::vector<std::string> words = factors_of(text);
  const auto format_named = [&](const std::string& word) {
    const auto* const found = std::ranges::find(detail::number_format_names, word);
    if (found == detail::number_format_names.end() || words.size() > 2) {
      throw Error(fmt::format("'{}' is not a type; choose from {}, or join two with an x", text,
                              fmt::join(std::span(detail::number_format_names).first(9), ", ")));
    }
    return static_cast<NumberFormat>(found - detail::number_format_names.begin());
  };
  const Types types{format_named(words.front()), format_named(words.back())};
  if (!sum_format(types.first, types.second))
    throw Error(fmt::format("{} cannot be multiplied by {}", words.front(), words.back()));
  return types;
}

/// Those of the wanted kernels that take these types. The library's own choice has no name.
std::vector<std::string_view> kernels_for(const Context& context, const ProfileOptions& options, Types types) {
  const auto is_wanted = [&](std::string_view name) { return std::ranges::count(options.kernels, name) > 0; };
  std::vector<std::string_view> names = gemm_kernels(context, types.first, types.second, options.tf32);
  std::erase_if(names, [&](std::string_view name) { return !is_wanted(name) && !is_wanted("all"); });
  if (options.kernels.empty() || is_wanted("auto")) names.emplace(names.begin());
  return names;
}

std::vector<Trial::Setting> plan(const Context& context, const ProfileOptions& options) {
  std::vector<Types> all_types(options.types.size());
  std::ranges::transform(options.types, all_types.begin(), parse_types);
  for (const char* name : std::span(detail::number_format_names).first(options.types.empty() ? 9 : 0))
    all_types.push_back(parse_types(name));

  std::set<std::string_view> known;
  for (const auto& [a, b] : all_types) {
    for (const std::string_view name : gemm_kernels(context, a, b, options.tf32)) known.insert(name);
  }
  for (const std::string& name : options.kernels) {
    if (name == "all" || name == "auto" || known.contains(name)) continue;
    throw Error(fmt::format("there is no kernel '{}'; for these types {} has {}", name, to_string(context.device()),
                            fmt::join(known, ", ")));
  }

  std::vector<Trial::Setting> settings;
  for (const std::string& text : options.shapes) {
    const auto [m, n, k] = parse_shape(text);
    for (const Types& types : all_types) {
      for (const std::string& layout : options.layouts) {
        if (kernels_for(context, options, types).empty()) continue;
        settings.push_back({m, n, k, options.batch, types.first, types.second, layout[0] == 't', layout[1] == 't'});
        require_memory(fmt::format("a product of shape {}", text), Trial::bytes_for(settings.back()));
      }
    }
  }
  return settings;
}

void print_row(bool csv, const std::array<std::string, 11>& cells) {
  constexpr std::array widths{6, 6, 6, 5, 4, 4, 6, 13, 10, 10, 6};
  for (std::size_t k = 0; k < cells.size(); ++k)
    fmt::print("{}{:>{}}", k == 0 ? "" : csv ? "," : "  ", cells[k], csv ? 0 : widths[k]);
  fmt::print("\n");
  std::fflush(stdout);
}

}  // namespace

void profile_gemm(const ProfileOptions& options) {
  const Context context(options.context);
  const std::vector<Trial::Setting> settings = plan(context, options);
  print_row(options.csv, {"m", "n", "k", "batch", "a", "b", "layout", "kernel", "seconds",
                          options.csv ? "gflops" : "GFLOP/s", "result"});
  Index wrong = 0;
  for (const Trial::Setting& setting : settings) {
    const auto& [m, n, k, batch, a, b, a_is_row_major, b_is_row_major] = setting;
    const double operations =
        (is_complex_format(a) ? 8 : 2) * static_cast<double>(m * n) * static_cast<double>(k * batch);
    Trial trial(context, setting);
    for (const std::string_view kernel : kernels_for(context, options, {a, b})) {
      const GemmOptions product{.tf32 = options.tf32, .kernel = kernel};
      const double seconds = best_seconds(context, [&] { gemm(context, trial.a(), trial.b(), trial.c(), product); });
      const bool is_right = trial.take_result();
      wrong += is_right ? 0 : 1;
      const double rate = operations / seconds / 1e9;
      print_row(options.csv, {fmt::to_string(m),
                              fmt::to_string(n),
                              fmt::to_string(k),
                              fmt::to_string(batch),
                              std::string(to_string(a)),
                              std::string(to_string(b)),
                              {a_is_row_major ? 't' : 'n', b_is_row_major ? 't' : 'n'},
                              kernel.empty() ? "auto" : std::string(kernel),
                              fmt::format("{:.4e}", seconds),
                              options.csv ? fmt::format("{:.6g}", rate) : fmt::format("{:.1f}", rate),
                              is_right ? "right" : "WRONG"});
    }
  }
  if (wrong > 0) throw Unsolvable(fmt::format("{} of the results are wrong", wrong));
}

}  // namespace tilework::cli
