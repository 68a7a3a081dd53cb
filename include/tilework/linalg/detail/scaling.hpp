// Scaling by powers of two, which rounds nothing. The scales are kept as exponents, so none can leave the range.
//
// A `Machine` is where the matrices lie: one host, or a grid of ranks. It visits the blocks that this process holds
// with `for_each_block(matrix, visit)`, and merges what all have found with `keep_largest(vector)` and
// `add_up(vector)`.
#pragma once

#include <bit>
#include <optional>
#include <vector>

#include <tilework/array/view.hpp>
#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/base/detail/shifted.hpp>

namespace tilework::linalg {

/// Far below any sum of real exponents.
inline constexpr int exponent_of_zero = -(1 << 24);

/// The exponent of the larger of a finite number's real and imaginary parts.
template <Scalar T>
int exponent_of(T x) {
  const double size = std::max(std::abs(std::real(x)), std::abs(std::imag(x)));
  const auto field = static_cast<int>(std::bit_cast<std::uint64_t>(size) >> 52);
  return field > 0 ? field - 1023 : size == 0 ? exponent_of_zero : std::ilogb(size);
}

/// Element (i, j) is multiplied by two to the power rows[i] + cols[j].
struct Scales {
  Scales(Index m, Index n, int exponent = 0) : rows(m, exponent), cols(n, exponent) {}
  Scales(std::vector<int> of_rows, std::vector<int> of_cols) : rows(std::move(of_rows)), cols(std::move(of_cols)) {}

  std::vector<int> rows, cols;
};

inline int spread_of(const std::vector<int>& exponents) {
  return exponents.empty() ? 0 : std::ranges::max(exponents) - std::ranges::min(exponents);
}

inline std::vector<int> negated(std::vector<int> exponents) {
  for (int& exponent : exponents) exponent = -exponent;
  return exponents;
}

/// Calls `visit(row, col, element)` on this process's part, in the order of its memory.
template <class Machine, class Matrix, class Visit>
void for_each_element(const Machine& machine, const Matrix& a, const Visit& visit) {
  machine.for_each_block(a, [&](const auto& block, Indices<2> origin) {
    const bool by_rows = std::abs(block.col_stride()) < std::abs(block.row_stride());
    for (Index i = 0; by_rows && i < block.rows(); ++i) {
      for (Index j = 0; j < block.cols(); ++j) visit(origin[0] + i, origin[1] + j, block(i, j));
    }
    for (Index j = 0; !by_rows && j < block.cols(); ++j) {
      for (Index i = 0; i < block.rows(); ++i) visit(origin[0] + i, origin[1] + j, block(i, j));
    }
  });
}

template <class Machine, class Matrix>
void apply_scales(const Machine& machine, const Matrix& a, const Scales& scales) {
  for_each_element(machine, a, [&](Index i, Index j, auto& x) { x = shifted(x, scales.rows[i] + scales.cols[j]); });
}

/// The exponent of the largest element of each row and column of the scaled matrix, or 0 if there is none.
template <class Machine, class Matrix>
Scales largest_exponents(const Machine& machine, const Matrix& a, const Scales& scales) {
  Scales largest(a.rows(), a.cols(), exponent_of_zero);
  for_each_element(machine, a, [&]<class T>(Index i, Index j, T x) {
    if (x == T{}) return;
    const int exponent = exponent_of(x) + scales.rows[i] + scales.cols[j];
    if (exponent > largest.rows[i]) largest.rows[i] = exponent;
    if (exponent > largest.cols[j]) largest.cols[j] = exponent;
  });
  for (std::vector<int>* exponents : {&largest.rows, &largest.cols}) {
    machine.keep_largest(*exponents);
    std::ranges::replace(*exponents, exponent_of_zero, 0);
  }
  return largest;
}

/// The scales that bring the largest element of every row and column near 1. Each pass divides them by about its square
/// root, which halves the spread of the exponents (Ruiz, 2001).
template <class Machine, class Matrix>
Scales equilibrating_scales(const Machine& machine, const Matrix& a, bool symmetrically,
                            const std::optional<Scales>& start = std::nullopt) {
  constexpr int most_passes = 12;
  Scales scales = start.value_or(Scales(a.rows(), a.cols()));
  bool changes = true;
  for (int pass = 0; changes && pass < most_passes; ++pass) {
    Scales largest = largest_exponents(machine, a, scales);
    for (Index i = 0; i < a.rows() && symmetrically; ++i)
      largest.rows[i] = largest.cols[i] = std::max(largest.rows[i], largest.cols[i]);
    changes = false;
    const auto step = [&](std::vector<int>& so_far, const std::vector<int>& exponents) {
      for (std::size_t i = 0; i < so_far.size(); ++i) {
        so_far[i] -= exponents[i] / 2;
        changes = changes || exponents[i] / 2 != 0;
      }
    };
    step(scales.rows, largest.rows);
    step(scales.cols, largest.cols);
  }
  return scales;
}

/// The scales that make the geometric mean of each row and column 1, zeros apart (Curtis and Reid, 1972). A sparse
/// matrix has many equilibrations, and the one found depends on how it came scaled. These scales do not.
template <class Machine, class Matrix>
Scales centring_scales(const Machine& machine, const Matrix& a) {
  constexpr int most_passes = 100;
  constexpr double settled = 0.05;
  std::array exponents{std::vector<double>(a.rows()), std::vector<double>(a.cols())};
  double change = 1;
  for (int pass = 0; pass < 2 || (change > settled && pass < most_passes); ++pass) {
    std::vector<double>& own = exponents[pass % 2];
    std::vector<double> sums(own.size()), counts(own.size());
    for_each_element(machine, a, [&]<class T>(Index i, Index j, T x) {
      if (x == T{}) return;
      sums[pass % 2 == 0 ? i : j] += exponent_of(x) + exponents[0][i] + exponents[1][j];
      ++counts[pass % 2 == 0 ? i : j];
    });
    machine.add_up(sums);
    machine.add_up(counts);
    change = 0;
    for (std::size_t k = 0; k < own.size(); ++k) {
      const double mean = sums[k] / std::max(counts[k], 1.0);
      own[k] -= mean;
      change = std::max(change, std::abs(mean));
    }
  }
  Scales scales(a.rows(), a.cols());
  const auto rounded = [](double x) { return static_cast<int>(std::lround(x)); };
  std::ranges::transform(exponents[0], scales.rows.begin(), rounded);
  std::ranges::transform(exponents[1], scales.cols.begin(), rounded);
  return scales;
}

/// The `Machine` of one process.
struct OnHost {
  template <class T, class Visit>
  void for_each_block(const MatrixView<T>& a, const Visit& visit) const {
    visit(a, Indices<2>{});
  }
  void keep_largest(std::vector<int>& /*exponents*/) const {}
  void add_up(std::vector<double>& /*sums*/) const {}
};

/// Rows whose sizes are within this ratio are not treated as graded: ordinary methods, whose errors are relative to the
/// largest row, then lose at most about a quarter of the digits.
template <Scalar T>
inline constexpr Real<T> grading_ratio = std::same_as<Real<T>, float> ? 0x1p-8 : 0x1p-13;

/// Whether a tall matrix with rows of these sizes has small ones that may decide its least-squares solution.
template <Scalar T, RealScalar R>
bool has_graded_rows(const std::vector<R>& sizes, Index cols) {
  const R threshold = static_cast<R>(grading_ratio<T>) * std::ranges::max(sizes);
  const Index small = std::ranges::count_if(sizes, [&](R size) { return 0 < size && size < threshold; });
  const Index large = std::ranges::count_if(sizes, [&](R size) { return size >= threshold; });
  return cols > 1 && small > 0 && (large < 2 * cols || 100 * small > large);
}

}  // namespace tilework::linalg
