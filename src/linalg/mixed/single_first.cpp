#include "linalg/mixed/single_first.hpp"

#include <tilework/blas/vector.hpp>
#include <tilework/linalg/detail/solution_range.hpp>
#include <tilework/runtime/parallel.hpp>

#include "linalg/mixed/passes.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {
namespace {

constexpr double roundoff = unit_roundoff<double>;

/// How far one column of X is from being accepted.
///
/// The first solve is a plain one in single precision, so its backward error, times the ratio of the precisions, tells
/// what a plain solve in double would leave. The goal is half of that, unless rounding stops refinement sooner. Each
/// equation must also hold to a few roundings of its own terms, which keeps the digits of small unknowns.
template <DoubleScalar T>
class Convergence {
 public:
  void measure(const Context& host, double norm, const VectorView<const T>& b, const VectorView<const T>& x,
               const VectorView<const T>& r, const VectorView<const T>& sizes, bool is_probe) {
    const double of_b = unchecked::magnitude_sum<T>(host, b), of_r = unchecked::magnitude_sum<T>(host, r);
    const double of_ax = norm * unchecked::magnitude_sum<T>(host, x);
    const double last_error = std::exchange(error, of_r == 0 ? 0 : of_r / (of_ax + of_b));
    const double last_excess = excess;
    growth = of_ax / of_b;
    if (is_probe) {  // A singular matrix would leave about one element's worth of the probe in the residual.
      const double allowed = probe_margin<T> * of_b / static_cast<double>(b.size());
      excess = std::min(unchecked::two_norm<T>(host, r) / allowed, error / roundoff);
    } else {
      if (first_residual_.empty()) start(r);
      const double componentwise = componentwise_error(b, r, sizes) / (8 * roundoff);
      const bool has_settled = componentwise <= 1 && error > last_error / 2;
      excess = has_settled || error == 0 ? 0 : std::max(error / goal_, componentwise);
    }
    rate = excess / last_excess;
  }

  bool is_done() const { return excess <= 1; }
  bool would_finish_in(Index steps) const { return is_done() || excess * std::pow(rate, steps) <= 1; }

  double error = std::numeric_limits<double>::infinity(), excess = error, rate = 0;
  /// ‖A‖·‖x‖/‖b‖
  double growth = 0;

 private:
  void start(const VectorView<const T>& r) {
    goal_ = std::min(error * roundoff / unit_roundoff<float> / 2, 8 * roundoff);
    for (Index i = 0; i < r.size(); ++i) first_residual_.push_back(magnitude(r(i)));
  }

  /// The first residual counts as a term, because an equation whose unknowns are zero never has any other.
  double componentwise_error(const VectorView<const T>& b, const VectorView<const T>& r,
                             const VectorView<const T>& sizes) const {
    double worst = 0;
    for (Index i = 0; i < r.size(); ++i) {
      const double terms = magnitude(sizes(i)) + magnitude(b(i)) + first_residual_[i];
      if (magnitude(r(i)) > worst * terms) worst = magnitude(r(i)) / terms;
    }
    return worst;
  }

  double goal_ = 0;
  std::vector<double> first_residual_;
};

}  // namespace

bool single_precision_pays(Index n, Index columns, bool by_cholesky) {
  constexpr Index least_rows = 320, rows_per_column = 128;  // For LU. Cholesky saves half as much.
  return n >= (least_rows + rows_per_column * columns) * (by_cholesky ? 2 : 1);
}

template <DoubleScalar T>
SolveReport SingleFirst<T>::run(bool by_cholesky, const FactorOptions& options, const MatrixView<const T>& b,
                                const MatrixView<T>& x) {
  SolveReport report{{}, by_cholesky ? SolveMethod::cholesky : SolveMethod::lu};
  Fallback& fallback = report.mixed.emplace().fallback;
  fallback = this->factor(by_cholesky, options);
  if (fallback == Fallback::none) fallback = refine(b, x, report);
  return report;
}

template <DoubleScalar T>
Fallback SingleFirst<T>::refine(const MatrixView<const T>& b, const MatrixView<T>& x, SolveReport& report) {
  const auto [n, count] = b.extents();
  const Index most_steps = std::clamp<Index>(n / 64, 12, 40);  // These take about as long as a new factorization.
  const double norm = largest_of(this->column_sums());
  MixedOutcome& outcome = *report.mixed;
  std::vector<Convergence<T>> columns(count);
  const Work<T> r(host_, n, count), sizes(host_, n, count);
  unchecked::copy(host_, b, x);
  this->solve(x);
  for (;; ++outcome.steps) {
    find_residuals(b, x, r, sizes);
    for (Index j = 0; j < count; ++j) {
      if (!columns[j].is_done()) columns[j].measure(host_, norm, b.col(j), x.col(j), r.col(j), sizes.col(j), j == 0);
    }
    // For a singular matrix the probe's growth comes within a factor of about n of 1/ε.
    report.condition = outcome.condition = columns[0].growth;
    if (!(report.condition * 100 * static_cast<double>(n) * roundoff < 1)) return Fallback::nearly_singular;
    // The probe's first residual is about the factor by which each step will shrink the others.
    if (outcome.steps == 0 && !(columns[0].error * (1 + columns[0].growth) < 1)) return Fallback::ill_conditioned;
    if (std::ranges::all_of(columns, &Convergence<T>::is_done)) break;

    const auto is_slow = [&](const Convergence<T>& column) {
      return !column.would_finish_in(most_steps - outcome.steps);
    };
    if (std::ranges::any_of(columns, is_slow)) return Fallback::not_converged;
    this->solve(r);
    for (Index j = 0; j < count; ++j) {
      if (!columns[j].is_done()) unchecked::add_scaled<T>(host_, 1, r.col(j), x.col(j));
    }
  }
  for (Index j = 1; j < count; ++j) report.backward_error = std::max(report.backward_error, columns[j].error);
  return Fallback::none;
}

template <DoubleScalar T>
void SingleFirst<T>::find_residuals(const MatrixView<const T>& b, const MatrixView<const T>& x, const MatrixView<T>& r,
                                    const MatrixView<T>& sizes) const {
  const auto& kernel = runtime::kernels<MixedKernels<T>>(host_);
  const auto [n, count] = b.extents();
  const Work<T> low(host_, n, count), spare(host_, n, 1);
  unchecked::copy(host_, b, r);
  for (const MatrixView<T>& sums : {low.view(), spare.view(), sizes}) unchecked::fill(host_, sums, 0);
  const auto pair_at = [&](Index side, Index row, Index col) {
    const auto one = [&](Index j) -> Residual<T> {
      if (j == count) return {x.pointer(col, 0), &spare(row, 0), &spare(row, 0), &spare(row, 0)};
      return {x.pointer(col, j), &r(row, j), &low(row, j), &sizes(row, j)};
    };
    return std::array{one(side), one(side + 1)};
  };
  constexpr Index lines_in_cache = 8;  // Of A's columns or rows, for further pairs of residuals to find there.
  const int threads = detail::usable_threads(host_);
  parallel_for_blocks(threads, n, round_up(divide_up(n, threads), lines_in_cache), [&](Index first, Index rows) {
    const bool is_by_rows = a_.row_stride() != 1;
    for_each_block(is_by_rows ? Range{first, rows} : Range{0, n}, lines_in_cache, [&](Range lines) {
      for (Index side = 0; side < count; side += 2) {
        if (is_by_rows) {
          kernel.subtract_transposed_product(a_.row_range(lines.first, lines.count).transposed(),
                                             pair_at(side, lines.first, 0));
        } else {
          kernel.subtract_product(a_.block(first, lines.first, rows, lines.count), pair_at(side, first, lines.first));
        }
      }
    });
  });
  for (Index j = 0; j < count; ++j) unchecked::add_scaled<T>(host_, 1, low.col(j), r.col(j));
}

template class SingleFirst<double>;
template class SingleFirst<std::complex<double>>;

}  // namespace tilework::linalg
