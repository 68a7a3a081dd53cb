#include "linalg/mixed/single_copy.hpp"

#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/detail/asymmetry.hpp>

#include "linalg/cholesky/steps.hpp"
#include "linalg/lu/steps.hpp"
#include "linalg/mixed/narrowing.hpp"
#include "linalg/mixed/passes.hpp"
#include "runtime/denormals.hpp"

namespace tilework::linalg {
namespace {

/// Unless the matrix is badly scaled, its first column and its diagonal show its size.
template <DoubleScalar T>
double scale_for(const MatrixView<const T>& a) {
  const double size = std::max(largest_part(a.col_range(0, 1)), largest_part(a.diagonal().as_matrix()));
  return std::isnormal(size) ? std::ldexp(1.0, -std::ilogb(size)) : 1;
}

/// Whether refinement is likely to converge quickly, from the first `done` pivots. Pivots that fall are taken to go on
/// falling at their latest rate, while stopping would still save most of the work. `power` is 2 for Cholesky's.
template <Scalar S>
bool is_promising(const VectorView<const S>& diagonal, Index done, int power) {
  constexpr double most_bits_lost = 13.5;  // About that of a condition number of 10⁷.
  const Index n = diagonal.size(), window = std::min(done / 4, n / 16);
  const auto bits_before = [&](Index end) {
    double sum = 0;
    for (Index i = end - window; i < end; ++i) sum += std::log2(magnitude(diagonal(i)));
    return power * sum / static_cast<double>(window);
  };
  const double latest = bits_before(done);
  double lost = 0;
  for (Index end = window; end < done; end += window) lost = std::max(lost, bits_before(end) - latest);
  if (16 * done < n || 2 * done > n) return lost <= most_bits_lost;
  const double rate = (bits_before(done - window) - latest) / static_cast<double>(window);
  return lost + std::max(rate, 0.0) * static_cast<double>(n - done) <= most_bits_lost;
}

/// The steps of a factorization, without subnormal numbers. They throw the `Fallback` if there is no point in going on.
template <Scalar S, const PanelSteps<S, Index>& (*Plain)()>
PanelSteps<S, Index> watched_steps() {
  PanelSteps<S, Index> steps = Plain();
  steps.stages = 5;
  steps.factor = [](const Context& context, const Panel<S, Index>& panel) {
    const runtime::FlushDenormals flushing;
    Plain().factor(context, panel);
    if (panel.failure.is_set()) throw Fallback::factorization_failed;
    const Index step = panel.matrix.diagonal().stride(0);
    const auto diagonal =
        vector_view(panel.matrix.data() - panel.first * step, panel.first + panel.matrix.rows(), step);
    if (!is_promising<S>(diagonal, panel.first + panel.matrix.cols(), Plain().is_lower ? 2 : 1))
      throw Fallback::ill_conditioned;
  };
  steps.update = [](const Context& context, const Panel<S, Index>& panel, const Trailing<S>& right) {
    const runtime::FlushDenormals flushing;
    Plain().update(context, panel, right);
  };
  return steps;
}

}  // namespace

template <DoubleScalar T>
SingleCopy<T>::SingleCopy(const Context& host, const MatrixView<const T>& a, bool tries_half)
    : host_(host),
      is_by_rows_(a.row_stride() != 1),
      scale_(scale_for(a)),
      storage_(host, a.rows(), a.cols()),
      pivots_(host, a.rows()) {
  const MatrixView<const T> stored = is_by_rows_ ? a.transposed() : a;
  is_half_ = tries_half && load(stored, true);
  if (!is_half_) load(stored, false);
}

template <DoubleScalar T>
bool SingleCopy<T>::load(const MatrixView<const T>& stored, bool is_half) {
  constexpr Index side = 128, parts = size_of<T> / size_of<double>;  // A square and its image stay in cache.
  const auto& kernel = runtime::kernels<MixedKernels<T>>(host_);
  const Index n = stored.rows();
  std::vector<double> roots(is_half ? n : 0), limits(is_half ? parts * n : 0), down(n);
  for (Index i = 0; i < std::ssize(roots); ++i) {
    roots[i] = std::sqrt(magnitude(stored(i, i)));
    std::fill_n(&limits[parts * i], parts, roots[i] * AsymmetrySearch<T>::tolerance / parts);
  }
  const Work<double> across(host_, parts * n, divide_up(n, side));  // Each block of columns has its own row sums.
  std::atomic<bool> differs = false;
  parallel_for_blocks(detail::usable_threads(host_), n, side, [&](Index j, Index width) {
    if (differs) return;
    double* const row_sums = across.pointer(0, j / side);
    std::fill_n(row_sums, parts * n, 0);
    if (!is_half)
      return kernel.narrow(stored.col_range(j, width), scale_, storage_.col_range(j, width), &down[j], row_sums);
    const Work<T> image(host_, side, width);
    for (Index i = j; i < n && !differs; i += side) {
      const Index height = std::min(side, n - i);
      const MatrixView<const T> square = stored.block(i, j, height, width);
      kernel.narrow(square, scale_, storage_.block(i, j, height, width), &down[j], row_sums + parts * i);
      unchecked::copy(host_, stored.adjoint().block(i, j, height, width), image.row_range(0, height));
      if (!kernel.agrees(square, image, &limits[parts * i], &roots[j])) differs = true;
    }
    std::fill_n(row_sums + parts * j, parts * width, 0);  // The square on the diagonal is its own image.
  });
  if (differs) return false;

  column_sums_ = is_half || !is_by_rows_ ? std::move(down) : std::vector<double>(n);
  for (Index block = 0; block < across.cols() && (is_half || is_by_rows_); ++block) {
    for (Index i = 0; i < n; ++i) column_sums_[i] += across(parts * i, block);
  }
  for (double& sum : column_sums_) sum /= scale_;
  return true;
}

template <DoubleScalar T>
Fallback SingleCopy<T>::factor(bool by_cholesky, const FactorOptions& options) {
  by_cholesky_ = by_cholesky;
  try {
    const Outcome outcome =
        by_cholesky ? run_panel_steps(host_, watched_steps<S, cholesky_steps<S>>(), storage_.view(), {}, options)
                    : run_panel_steps(host_, watched_steps<S, lu_steps<S>>(), matrix(), pivots_.col(0), options);
    return outcome.ok() ? Fallback::none : Fallback::factorization_failed;
  } catch (const Fallback reason) {
    return reason;
  }
}

template <DoubleScalar T>
void SingleCopy<T>::solve(const MatrixView<T>& r, Transpose transpose) const {
  solve_narrowed(r, scale_, [&](const MatrixView<S>& b) {
    if (!by_cholesky_) return unchecked::lu_solve<S>(host_, {matrix(), pivots_.col(0)}, b, transpose);
    unchecked::cholesky_solve<S>(host_, {matrix(), is_by_rows_ ? Triangle::upper : Triangle::lower}, b);
  });
}

template class SingleCopy<double>;
template class SingleCopy<std::complex<double>>;

}  // namespace tilework::linalg
