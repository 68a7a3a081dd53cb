#include "io/matrix_market.hpp"

#include <fmt/ranges.h>

#include <tilework/base/detail/arithmetic.hpp>

#include "io/text/number.hpp"

namespace tilework::io {
namespace {

/// Completes each pair of elements across the diagonal from the one that was given.
template <Scalar T>
void mirror(Symmetry symmetry, const MatrixView<T>& a) {
  constexpr Index strip = 16;  // Columns taken together, so that the mirrored rows use whole cache lines.
  for (Index first = 0; first < a.cols(); first += strip) {
    for (Index i = first; i < a.rows(); ++i) {
      for (Index j = first; j < std::min(first + strip, i); ++j) {
        if (a(i, j) != T{}) {
          a(j, i) = mirror_image(symmetry, a(i, j));
        } else if (a(j, i) != T{}) {
          a(i, j) = mirror_image(symmetry, a(j, i));
        }
      }
    }
  }
}

}  // namespace

bool is_matrix_market_banner(std::string_view line) {
  line = trimmed(line);
  return consume(line, "%") && lowered(line.substr(0, 13)).find("matrixmarket") <= 1;
}

MatrixMarketReader::MatrixMarketReader(Input& input, const ReadOptions& options) : input_(input), options_(options) {
  read_banner();
  read_size();
}

void MatrixMarketReader::read_banner() {
  lines_.rest = input_.take_lines();
  std::optional<std::string_view> line = lines_.next();
  while (line && !is_matrix_market_banner(*line)) line = lines_.next();
  if (!line)
    input_.refuse(1, "the banner is missing; it should be like '%%MatrixMarket matrix coordinate real general'");

  Cells words = split(*line, ' ');
  constexpr std::array symmetries{"general", "symmetric", "skew-symmetric"};
  if (words.size() == 4 && std::ranges::count(symmetries, lowered(words[3].text)) > 0)
    words.insert(words.begin() + 3, Cell{"real"});  // An entry with another count of values is then refused.
  if (words.size() != 5)
    refuse("the banner must have four words, as in '%%MatrixMarket matrix coordinate real general'");
  const auto choice = [&](std::size_t position, std::string_view role, std::initializer_list<std::string_view> names) {
    const auto* const found = std::ranges::find(names, lowered(words[position].text));
    if (found == names.end()) {
      refuse("the {} is {}, but must be one of: {}", role, excerpt(words[position].text), fmt::join(names, ", "));
    }
    return static_cast<std::size_t>(found - names.begin());
  };
  constexpr std::array fields{Field::real, Field::real, Field::integer, Field::integer, Field::complex, Field::pattern};
  info_.is_vector = choice(1, "object", {"matrix", "vector"}) == 1;
  is_coordinate_ = choice(2, "format", {"array", "coordinate"}) == 1;
  field_ = fields[choice(3, "field", {"real", "double", "integer", "unsigned-integer", "complex", "pattern"})];
  symmetry_ = static_cast<Symmetry>(choice(4, "symmetry", {"general", "symmetric", "skew-symmetric", "hermitian"}));
  info_.is_complex = field_ == Field::complex;
  if (field_ == Field::pattern && !is_coordinate_) refuse("a pattern must be in coordinate format, not array");
}

void MatrixMarketReader::read_size() {
  const std::optional<std::string_view> line = next_line();
  if (!line) refuse("the file ends before its size line");
  std::vector<std::string_view> roles{"rows"};
  if (!info_.is_vector) roles.emplace_back("columns");
  if (is_coordinate_) roles.emplace_back("entries");
  split(*line, ' ', cells_);
  if (cells_.size() != roles.size())
    refuse("the size line is {}, but must give {}", excerpt(*line), fmt::join(roles, ", "));

  const auto count = [&](std::size_t position) {
    const Index value = parse_integer(cells_[position].text, fmt::format("number of {}", roles[position]));
    if (value < 0) refuse("the number of {} is {}, but cannot be negative", roles[position], value);
    return value;
  };
  info_.rows = count(0);
  info_.cols = info_.is_vector ? 1 : count(1);
  entries_ = is_coordinate_ ? count(roles.size() - 1) : 0;
  if (is_coordinate_) info_.entries = (symmetry_ == Symmetry::general ? 1 : 2) * entries_;
  size_line_ = lines_.number;
  info_.location = input_.location(size_line_);
  if (symmetry_ != Symmetry::general && info_.rows != info_.cols) {
    refuse("the matrix is {}×{}, but one with a symmetry must be square", info_.rows, info_.cols);
  }
}

std::optional<std::string_view> MatrixMarketReader::next_line() {
  while (true) {
    if (lines_.rest.empty()) lines_.rest = input_.take_lines();
    const std::optional<std::string_view> line = lines_.next();
    if (!line) return std::nullopt;
    if (const std::string_view text = trimmed(*line); !text.empty() && text.front() != '%') return text;
  }
}

Index MatrixMarketReader::parse_integer(std::string_view text, std::string_view role) const {
  double value = 0;
  const Parsed parsed = contains(text, ',') ? Parsed::malformed : parse_number(text, DecimalMark::point, value);
  if (parsed != Parsed::finite || value != std::floor(value))
    refuse("the {} is {}, but must be a whole number", role, excerpt(text));
  if (std::abs(value) > 0x1p53) refuse("the {} is {}, which is too large", role, excerpt(text));
  return static_cast<Index>(value);
}

template <RealScalar R>
R MatrixMarketReader::parse_value(std::string_view text) {
  // A program that prints in its user's locale writes decimal commas.
  DecimalMark mark = DecimalMark::point;
  if (contains(text, ',')) {
    mark = mark_shown_by(text);
    has_decimal_commas_ |= mark == DecimalMark::comma;
    if (mark == DecimalMark::unknown) mark = has_decimal_commas_ ? DecimalMark::comma : options_.decimal;
    if (mark == DecimalMark::unknown && is_number(text)) refuse_ambiguous_number(input_, lines_.number, text);
  }
  R value = 0;
  if (const auto fault = objection<R>(parse_number(text, mark, value), options_))
    refuse("{} {}", excerpt(text), *fault);
  return value;
}

template <Scalar T>
void MatrixMarketReader::parse_entry(std::string_view line, Entry<T>& entry) {
  split(line, ' ', cells_);
  const int indices = indices_per_line();
  if (const int expected = indices + values_per_line(); std::ssize(cells_) != expected) {
    refuse("the entry {} has {} number{}, but the banner calls for {}", excerpt(line), cells_.size(),
           cells_.size() == 1 ? "" : "s", expected);
  }
  if (indices >= 1) entry.row = parse_integer(cells_[0].text, "row");
  if (indices == 2) entry.col = parse_integer(cells_[1].text, "column");
  auto* const parts = reinterpret_cast<Real<T>*>(&entry.value);
  for (int part = 0; part < values_per_line(); ++part) parts[part] = parse_value<Real<T>>(cells_[indices + part].text);
}

template <Scalar T>
bool MatrixMarketReader::scan_plain_entry(std::string_view line, Entry<T>& entry) const {
  const char* next = line.begin();
  const auto ends_field = [&](const char* end) {
    if (end == nullptr || (end != line.end() && !is_blank(*end))) return false;
    for (next = end; next != line.end() && is_blank(*next);) ++next;
    return true;
  };
  const auto scan_index = [&](Index& index) {
    const auto [end, error] = std::from_chars(next, line.end(), index);
    return error == std::errc() && ends_field(end);
  };
  if (indices_per_line() >= 1 && !scan_index(entry.row)) return false;
  if (indices_per_line() == 2 && !scan_index(entry.col)) return false;
  auto* const parts = reinterpret_cast<Real<T>*>(&entry.value);
  for (int part = 0; part < values_per_line(); ++part) {
    if (!ends_field(scan_plain_number(next, line.end(), parts[part]))) return false;
  }
  return next == line.end();
}

template <Scalar T>
void MatrixMarketReader::read_entry(Index done, Index total, Entry<T>& entry) {
  const std::optional<std::string_view> line = next_line();
  if (!line) refuse("the file ends after {} of the {} entries declared on line {}", done, total, size_line_);
  if (!scan_plain_entry(*line, entry)) parse_entry(*line, entry);

  const auto require_within = [&](std::string_view axis, Index position, Index extent) {
    if (1 <= position && position <= extent) return;
    refuse("{} {} is outside the {}×{} matrix declared on line {}{}", axis, position, info_.rows, info_.cols,
           size_line_, position == 0 ? "; indices start at 1" : "");
  };
  require_within("row", entry.row, info_.rows);
  require_within("column", entry.col, info_.cols);
  if (field_ == Field::integer && std::real(entry.value) != std::floor(std::real(entry.value))) {
    refuse("{} is not a whole number, but the banner says integer", std::real(entry.value));
  }
  if (entry.row == entry.col && is_finite(entry.value) && mirror_image(symmetry_, entry.value) != entry.value) {
    refuse("the diagonal of a {}",
           symmetry_ == Symmetry::skew ? "skew-symmetric matrix must be zero" : "Hermitian matrix must be real");
  }
}

void MatrixMarketReader::require_end(Index total) {
  if (next_line()) refuse("there are more entries than the {} declared on line {}", total, size_line_);
}

template <Scalar T, class Visit>
void MatrixMarketReader::for_each_entry(const Visit& visit) {
  const bool whole = symmetry_ == Symmetry::general;
  const Index skipped = symmetry_ == Symmetry::skew ? 1 : 0, size = info_.rows * info_.cols;
  const Index total = is_coordinate_ ? entries_ : whole ? size : (size + info_.rows) / 2 - skipped * info_.rows;
  for (Index done = 0, i = skipped, j = 0; done < total; ++done) {
    Entry<T> entry{i + 1, j + 1};
    read_entry(done, total, entry);
    visit(entry);
    if (!is_coordinate_ && ++i == info_.rows) {
      ++j;
      i = whole ? 0 : j + skipped;
    }
  }
  require_end(total);
}

template <Scalar T>
void MatrixMarketReader::read_coordinates(const MatrixView<T>& a) {
  bool below = false;
  bool above = false;
  for_each_entry<T>([&](const Entry<T>& entry) {
    const auto [row, col, value] = entry;
    below |= row > col;
    above |= row < col;
    if (symmetry_ != Symmetry::general && below && above && row != col && a(col - 1, row - 1) != T{}) {
      refuse(
          "({}, {}) and ({}, {}) are both listed, which is ambiguous with a symmetry: list one, or declare it general",
          col, row, row, col);
    }
    T& sum = a(row - 1, col - 1);
    sum += value;
    if (!is_finite(sum) && !options_.allow_non_finite) {
      refuse("the entries at ({}, {}) add up to more than {} holds", row, col, scalar_name<T>);
    }
  });
}

template <Scalar T>
void MatrixMarketReader::read(const MatrixView<T>& a) {
  if (is_coordinate_) {
    read_coordinates(a);
  } else {
    for_each_entry<T>([&](const Entry<T>& entry) { a(entry.row - 1, entry.col - 1) = entry.value; });
  }
  if (symmetry_ != Symmetry::general) mirror(symmetry_, a);
}

template <Scalar T>
void MatrixMarketReader::stream(FunctionRef<void(const MatrixEntry<T>&)> take) {
  for_each_entry<T>([&](const Entry<T>& entry) {
    const auto [row, col, value] = entry;
    take({row - 1, col - 1, value});
    if (symmetry_ != Symmetry::general && row != col) take({col - 1, row - 1, mirror_image(symmetry_, value), true});
  });
}

#define INSTANTIATE(T)                                          \
  template void MatrixMarketReader::read(const MatrixView<T>&); \
  template void MatrixMarketReader::stream(FunctionRef<void(const MatrixEntry<T>&)>);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::io
