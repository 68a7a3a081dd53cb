#include "linalg/spectral/schur/balance.hpp"

#include <numeric>

#include <tilework/blas/vector.hpp>

namespace tilework::linalg {
namespace {

/// The k for which row/(4ᵏ·col) is above ½ and at most 2.
int evening_exponent(double col, double row) {
  if (col < 2 * row && row <= 2 * col) return 0;
  int col_exponent = 0, row_exponent = 0;
  const bool rounds_up = std::frexp(row, &row_exponent) > std::frexp(col, &col_exponent);
  return (row_exponent - col_exponent + (rounds_up ? 1 : 0)) >> 1;
}

}  // namespace

template <Scalar T>
Balance<T>::Balance(const MatrixView<T>& a, bool permutes)
    : a_(a), block_{0, a.rows()}, origins_(a.rows()), partners_(a.rows()), exponents_(a.rows()) {
  const Index n = a.rows();
  std::iota(origins_.begin(), origins_.end(), 0);
  if (!permutes) return;
  std::vector<Index> in_row(n), in_col(n);  // Elements of the block that are neither zero nor on the diagonal.
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      const Index counts = i != j && a(i, j) != T{} ? 1 : 0;
      in_row[i] += counts;
      in_col[j] += counts;
    }
  }

  const auto isolate = [&](Index i, Index k) {
    partners_[k] = i;
    --block_.count;
    if (i != k) {
      std::swap_ranges(a.pointer(0, i), a.pointer(n, i), a.pointer(0, k));
      for (Index j = 0; j < n; ++j) std::swap(a(i, j), a(k, j));
      for (auto* list : {&in_row, &in_col, &origins_}) std::swap((*list)[i], (*list)[k]);
    }
    for (Index j = block_.first; j < block_.end(); ++j) {
      in_row[j] -= a(j, k) != T{};
      in_col[j] -= a(k, j) != T{};
    }
  };
  // The rows that have none go to the bottom, the last first. Then the columns that have none go to the top.
  for (Index i = n - 1; i >= 0 && block_.count > 1; --i) {
    if (in_row[i] > 0) continue;
    isolate(i, block_.end() - 1);
    i = block_.end();
  }
  for (Index j = 0; j < block_.end() && block_.count > 1; ++j) {
    if (in_col[j] > 0) continue;
    isolate(j, block_.first++);
    j = block_.first - 1;
  }
}

// The lengths include the diagonal, which keeps scaling from spoiling the vectors (James, Langou and Lowery, 2014).
template <Scalar T>
bool Balance<T>::even_out(const Context& context, int most_exponent) {
  constexpr int most_passes = 100;
  const auto [first, count] = block_;
  bool changed = true;
  for (int pass = 0; changed && pass < most_passes; ++pass) {
    changed = false;
    for (Index i = first; i < first + count; ++i) {
      const double col = unchecked::two_norm<T>(context, a_.col(i).row_range(first, count));
      const double row = unchecked::two_norm<T>(context, a_.row(i).row_range(first, count));
      if (col == 0 || row == 0 || !std::isfinite(col + row)) continue;
      const int wanted = evening_exponent(col, row);
      const int step = std::clamp(exponents_[i] + wanted, -most_exponent, most_exponent) - exponents_[i];
      if (std::ldexp(col, step) + std::ldexp(row, -step) >= 0.95 * (col + row)) continue;
      const Real<T> growing = largest_part<T>(step > 0 ? a_.col_range(i, 1) : a_.row_range(i, 1));
      if (!std::isfinite(std::ldexp(growing, std::abs(step)))) continue;
      const T diagonal = a_(i, i);
      shift_exponents(a_.col_range(i, 1), step);
      shift_exponents(a_.row_range(i, 1), -step);
      a_(i, i) = diagonal;
      exponents_[i] += step;
      changed = true;
    }
  }
  return std::ranges::count(exponents_, 0) < std::ssize(exponents_);
}

template <Scalar T>
void Balance<T>::undo(const MatrixView<T>& vectors, bool are_left) const {
  const Index n = vectors.rows();
  std::vector<Real<T>> factors(n);
  for (Index i = 0; i < n; ++i) factors[i] = std::ldexp(Real<T>{1}, are_left ? -exponents_[i] : exponents_[i]);
  std::vector<T> column(n);
  for (Index j = 0; j < vectors.cols(); ++j) {
    for (Index i = 0; i < n; ++i) column[origins_[i]] = vectors(i, j) * factors[i];
    for (Index i = 0; i < n; ++i) vectors(i, j) = column[i];
  }
}

template <Scalar T>
void Balance<T>::record(Real<T>* list) const {
  for (Index i = 0; i < a_.rows(); ++i) {
    const bool is_inside = block_.first <= i && i < block_.end();
    list[i] = is_inside ? std::ldexp(Real<T>{1}, exponents_[i]) : static_cast<Real<T>>(partners_[i] + 1);
  }
}

#define INSTANTIATE(T) template class Balance<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::linalg
