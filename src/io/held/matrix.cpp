#include "io/held/matrix.hpp"

#include <fmt/ranges.h>

#include <tilework/base/detail/arithmetic.hpp>

namespace tilework::io {

HeldMatrix::HeldMatrix(const Input& input, const ReadOptions& options, HeldValues values)
    : input_(input),
      allows_non_finite_(options.allow_non_finite),
      values_(std::move(values)),
      info_{.rows = values_.extents[0],
            .cols = values_.extents[1],
            .is_complex = values_.is_complex,
            .is_vector = values_.is_vector,
            .location = input.location(0),
            .is_single = values_.is_single} {
  const Index count = std::ssize(values_.real_parts);
  const bool is_mirrored = values_.symmetry != Symmetry::general;
  if (info_.rows < 0 || info_.cols < 0)
    input.refuse(0, "the matrix is {}×{}, but no extent may be negative", info_.rows, info_.cols);
  if (is_mirrored && info_.rows != info_.cols)
    input.refuse(0, "the matrix is {}×{}, but one with a symmetry must be square", info_.rows, info_.cols);
  const bool is_whole = values_.is_sparse ? std::ssize(values_.rows) == count && std::ssize(values_.cols) == count
                                          : static_cast<__int128>(info_.rows) * info_.cols == count;
  if (!is_whole || (values_.is_complex && std::ssize(values_.imaginary_parts) != count))
    input.refuse(0, "its {} values do not match the rest of its {}×{} matrix", count, info_.rows, info_.cols);
  if (!values_.is_sparse) return;
  info_.entries = (is_mirrored ? 2 : 1) * count;
  check_positions();
}

void HeldMatrix::check_positions() const {
  bool below = false;
  bool above = false;
  for (std::size_t k = 0; k < values_.rows.size(); ++k) {
    const Index i = values_.rows[k];
    const Index j = values_.cols[k];
    if (i < 0 || i >= info_.rows || j < 0 || j >= info_.cols)
      input_.refuse(0, "the entry at ({}, {}) is outside the {}×{} matrix", i + 1, j + 1, info_.rows, info_.cols);
    below |= i > j;
    above |= i < j;
  }
  if (values_.symmetry != Symmetry::general && below && above)
    input_.refuse(0, "it declares a symmetry but lists entries in both triangles, which is ambiguous");
}

template <Scalar T>
void HeldMatrix::stream(FunctionRef<void(const MatrixEntry<T>&)> take) {
  for (Index k = 0; k < std::ssize(values_.real_parts); ++k) {
    const Index i = values_.is_sparse ? values_.rows[k] : k % info_.rows;
    const Index j = values_.is_sparse ? values_.cols[k] : k / info_.rows;
    const std::complex<double> wide(values_.real_parts[k], values_.is_complex ? values_.imaginary_parts[k] : 0);
    T value = static_cast<Real<T>>(wide.real());
    if constexpr (ComplexScalar<T>) value = static_cast<T>(wide);
    if (!is_finite(value) && (is_finite(wide) || !allows_non_finite_)) {
      input_.refuse(
          0, "the element in row {}, column {} is {}", i + 1, j + 1,
          is_finite(wide) ? fmt::format("too large for {}", scalar_name<T>) : "not a finite number (NaN or Inf)");
    }
    const T image = mirror_image(values_.symmetry, value);
    if (i == j && is_finite(value) && image != value)
      input_.refuse(0, "the element in row {0}, column {0} contradicts the symmetry that the file declares", i + 1);
    take({i, j, value});
    if (values_.symmetry != Symmetry::general && i != j) take({j, i, image, true});
  }
}

template <Scalar T>
void HeldMatrix::read(const MatrixView<T>& a) {
  stream<T>([&](const MatrixEntry<T>& entry) {
    T& sum = a(entry.row, entry.col);
    sum = sum == T{} ? entry.value : sum + entry.value;
    if (!is_finite(sum) && !allows_non_finite_)
      input_.refuse(0, "the entries at ({}, {}) add up to more than {} holds", entry.row + 1, entry.col + 1,
                    scalar_name<T>);
  });
}

std::vector<Index> expand_pointers(const Input& input, std::span<const Index> pointers, Index base, Index entries) {
  if (pointers.empty() || pointers.front() != base || pointers.back() != base + entries ||
      !std::ranges::is_sorted(pointers))
    input.refuse(0, "its pointers must rise from {} to {}, since it has {} entries", base, base + entries, entries);
  std::vector<Index> lines;
  lines.reserve(entries);
  for (Index line = 0; line + 1 < std::ssize(pointers); ++line) lines.resize(pointers[line + 1] - base, line);
  return lines;
}

std::size_t choose_variable(const Input& input, const ReadOptions& options, const std::vector<Variable>& variables) {
  if (variables.empty()) input.refuse(0, "holds no numeric matrix");
  const auto place_of = [&](std::string_view name) -> std::size_t {
    return std::ranges::find(variables, name, &Variable::name) - variables.begin();
  };
  // The collections of sparse matrices use these names. Only a right-hand side has its rows hinted at.
  const std::size_t named = place_of(options.variable.value_or(options.rows ? "Problem.b" : "Problem.A"));
  if (named < variables.size()) return named;
  const bool has_only_the_matrix = options.rows && place_of("Problem.A") < variables.size();
  if (!options.variable && !has_only_the_matrix) {
    if (variables.size() == 1) return 0;
    if (std::ranges::count(variables, false, &Variable::is_scalar) == 1)
      return std::ranges::find(variables, false, &Variable::is_scalar) - variables.begin();
  }
  constexpr std::size_t most_shown = 12;
  std::vector<std::string> names;
  for (const Variable& variable : variables | std::views::take(most_shown)) names.push_back(excerpt(variable.name));
  if (variables.size() > most_shown) names.emplace_back("…");
  if (options.variable)
    input.refuse(0, "has no matrix called {}, only {}", excerpt(*options.variable), fmt::join(names, ", "));
  input.refuse(0, "holds {}; name one with {}", fmt::join(names, ", "), options.rows ? "--b-variable" : "--variable");
}

#define INSTANTIATE(T)                                  \
  template void HeldMatrix::read(const MatrixView<T>&); \
  template void HeldMatrix::stream(FunctionRef<void(const MatrixEntry<T>&)>);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::io
