#include "sparse/solve/checked_solver.hpp"

#include <tilework/array/random.hpp>
#include <tilework/linalg/condition.hpp>
#include <tilework/linalg/detail/solution_range.hpp>

#include "linalg/common/work.hpp"

namespace tilework::sparse {
namespace {

/// The 1-norm of each column, once row i is multiplied by two to the power sign·exponents[i].
template <Scalar T>
std::vector<double> scaled_sums(const MatrixView<const T>& x, const std::vector<int>& exponents, int sign) {
  std::vector<double> sums(x.cols());
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = 0; i < x.rows(); ++i) sums[j] += shifted<double>(magnitude(x(i, j)), sign * exponents[i]);
  }
  return sums;
}

/// The largest ‖r‖ / (‖A‖·‖x‖ + ‖b‖) of any column.
double largest_ratio(std::vector<double> r, double norm, const std::vector<double>& x, const std::vector<double>& b) {
  for (std::size_t j = 0; j < r.size(); ++j) r[j] = r[j] == 0 ? 0 : r[j] / (norm * x[j] + b[j]);
  return largest_of(r);
}

}  // namespace

template <Scalar T>
CheckedSolver<T>::CheckedSolver(const Context& context, const Columns<T>& a, const Factorer<T>& factorer)
    : context_(context),
      measures_(context),
      a_(a),
      factors_(factorer.factors()),
      scales_(factorer.scales()),
      spread_(linalg::spread_of(scales_.rows) + linalg::spread_of(scales_.cols)) {
  norms_ = {largest_of(measures_.column_sums(a)), largest_of(measures_.row_sums(a))};
  std::vector<double> cols(a.cols());
  std::vector<double> rows(a.rows());
  a.for_each_entry([&](Index i, Index j, T value) {
    const double size = std::abs(shifted(value, scales_.rows[i] + scales_.cols[j]));
    cols[j] += size;
    rows[i] += size;
  });
  scaled_norms_ = {largest_of(cols), largest_of(rows)};
  probe();
}

// (R·A·C)⁻¹ = C⁻¹·A⁻¹·R⁻¹
template <Scalar T>
void CheckedSolver<T>::solve_scaled(const MatrixView<T>& x, Transpose transpose) const {
  const auto divide = [&](const std::vector<int>& exponents) {
    for (Index i = 0; i < x.rows(); ++i) x(i, 0) = shifted(x(i, 0), -exponents[i]);
  };
  divide(transpose == Transpose::none ? scales_.rows : scales_.cols);
  substitute(context_, factors_, x, transpose);
  divide(transpose == Transpose::none ? scales_.cols : scales_.rows);
}

template <Scalar T>
double CheckedSolver<T>::condition(bool is_scaled) const {
  const auto apply_inverse = [&](const MatrixView<T>& x, Transpose transpose) {
    if (is_scaled) return solve_scaled(x, transpose);
    if (least_steps_.value_or(0) == 0) return substitute(context_, factors_, x, transpose);
    solve_and_refine(linalg::Work<T>(context_, x), x, transpose, 0);
  };
  return estimate_condition<T>(a_.rows(), static_cast<Real<T>>(is_scaled ? scaled_norms_[0] : norms_[0]),
                               apply_inverse);
}

template <Scalar T>
void CheckedSolver<T>::probe() {
  const linalg::Work<T> b(context_, a_.rows());
  const linalg::Work<T> x(context_, a_.rows());
  fill_random(context_, b.view(), 1);
  for (Index i = 0; i < b.rows(); ++i) b(i, 0) = shifted(b(i, 0), -scales_.rows[i]);
  least_steps_ = solve_and_refine(b, x, Transpose::none, 0);
  // One step makes each equation hold by itself, as a scaled system needs (Skeel, 1980).
  if (least_steps_ == 0 && std::ldexp(linalg::grading_ratio<double>, spread_) > 1) least_steps_ = 1;

  constexpr double epsilon = 2 * unit_roundoff<T>;
  constexpr double margin = 8;
  const double growth = scaled_norms_[0] * scaled_sums<T>(x, scales_.cols, -1)[0];
  is_far_from_singular_ = growth * epsilon < linalg::probe_margin<T> || condition(true) * epsilon * margin < 1;
}

template <Scalar T>
double CheckedSolver<T>::backward_error(const MatrixView<const T>& b, const MatrixView<const T>& x,
                                        const MatrixView<const T>& residual, Transpose transpose) const {
  const int side = transpose == Transpose::none ? 0 : 1;
  const double by_sums =
      largest_ratio(measures_.column_sums(residual), norms_[side], measures_.column_sums(x), measures_.column_sums(b));
  const double plain = largest_of<double>({by_sums, measures_.largest_ratio(residual, norms_[1 - side], x) / 2});
  constexpr int harmless_spread = 4;
  if (spread_ <= harmless_spread && std::isfinite(norms_[side])) return plain;
  const std::vector<int>& of_b = side == 0 ? scales_.rows : scales_.cols;
  const std::vector<int>& of_x = side == 0 ? scales_.cols : scales_.rows;
  const double scaled = largest_ratio(scaled_sums(residual, of_b, 1), scaled_norms_[side], scaled_sums(x, of_x, -1),
                                      scaled_sums(b, of_b, 1));
  return largest_of<double>({plain, scaled});
}

template <Scalar T>
bool CheckedSolver<T>::solve(const MatrixView<const T>& b, const MatrixView<T>& x, Transpose transpose) const {
  return least_steps_ && solve_and_refine(b, x, transpose, *least_steps_) &&
         linalg::is_in_range<T>(measures_, a_, b, x);
}

template <Scalar T>
std::optional<int> CheckedSolver<T>::solve_and_refine(const MatrixView<const T>& b, const MatrixView<T>& x,
                                                      Transpose transpose, int least_steps) const {
  constexpr int most_steps = 6;
  constexpr double stable = Measures<T>::stable_error;
  measures_.copy(b, x);
  substitute(context_, factors_, x, transpose);
  const linalg::Work<T> residual(context_, b.rows(), b.cols());
  double last_error = std::numeric_limits<double>::infinity();
  for (int step = 0;; ++step) {
    measures_.copy(b, residual);
    measures_.gemm(operand_of(a_.view, transpose), x, residual, -1, 1);
    const double error = backward_error(b, x, residual, transpose);
    const bool may_improve = error > stable && error < last_error / 2 && step < most_steps;
    if (!may_improve && step >= least_steps) return error <= 4 * stable ? std::optional(step) : std::nullopt;
    last_error = error;
    substitute<T>(context_, factors_, residual, transpose);
    measures_.add(residual, x);
  }
}

#define INSTANTIATE(T) template class CheckedSolver<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::sparse
