// Cholesky and LU in a front. LU has threshold partial pivoting, and delays a column that has no acceptable pivot in
// A11 (Duff and Reid, 1984).
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/lu.hpp>

#include "blas/vector/kernels.hpp"
#include "linalg/common/work.hpp"
#include "runtime/dispatch.hpp"
#include "sparse/factor/front.hpp"

namespace tilework::sparse {
namespace {

template <Scalar T>
void swap_columns(const MatrixView<T>& a, Index j, Index k) {
  if (!a.empty()) std::swap_ranges(a.pointer(0, j), a.pointer(a.rows(), j), a.pointer(0, k));
}

/// U12ᵀ = A12ᵀ·L11⁻ᵀ, and the delayed rows of A12 lose L·U12.
template <Scalar T>
void finish_upper(const Context& context, const DenseFront<T>& front, Index count) {
  if (front.border() == 0 || count == 0) return;
  const MatrixView<T> done = front.upper.col_range(0, count);
  const MatrixView<T> l11 = front.panel.block(0, 0, count, count);
  if (count > 1)
    unchecked::solve_triangular<T>(context, lower(l11, Diagonal::unit).transposed(), done, {.side = Side::right});
  const MatrixView<T> delayed = front.panel.block(count, 0, front.pivots() - count, count);
  blas::multiply<T>(context, {-1, done, delayed.transposed(), 1, front.upper.cols_from(count)});
}

/// Within a block of pivots, a column is brought up to date in a copy, so that rejecting it costs nothing.
template <Scalar T>
class ThresholdLu {
 public:
  ThresholdLu(const Context& context, const DenseFront<T>& front, double threshold)
      : context_(context),
        kernel_(runtime::kernels<blas::VectorKernels<T>>(context)),
        front_(front),
        a_(front.panel),
        threshold_(threshold),
        column_(context, a_.rows()) {}

  Elimination run() {
    constexpr Index block = 32;
    const Index p = front_.pivots();
    for (Index before = -1; before < done_ && done_ < p;) {  // A rejected column may pass after other pivots.
      before = done_;
      for (Index candidates = p; done_ < candidates;) {
        if (!try_pivot()) {
          if (is_singular_) return {done_, Outcome(Status::singular, front_.cols[done_], Culprit::column)};
          swap_columns(a_, done_, --candidates);
          std::swap(front_.cols[done_], front_.cols[candidates]);
        }
        if (done_ - applied_ == block) apply_block();
      }
      apply_block();
    }
    finish_upper(context_, front_, done_);
    return {done_};
  }

 private:
  bool try_pivot() {
    const Index k = done_;
    const Index m = a_.rows();
    const Index p = front_.pivots();
    T* const w = column_.data();
    std::copy(a_.pointer(applied_, k), a_.pointer(m, k), w + applied_);
    for (Index j = applied_; j < k; ++j) {
      for (Index i = j + 1; i < k; ++i) w[i] -= times(a_(i, j), w[j]);
    }
    if (k > applied_) kernel_.add_columns(a_.block(k, applied_, m - k, k - applied_), -1, w + applied_, w + k);

    const auto [size, offset] = kernel_.largest_magnitude(p - k, w + k);
    const Real<T> in_border = m > p ? kernel_.largest_magnitude(m - p, w + p).magnitude : 0;
    is_singular_ = size == 0 && in_border == 0;
    if (!(size > 0 && size >= threshold_ * in_border)) return false;

    std::copy(w + applied_, w + m, a_.pointer(applied_, k));
    if (offset > 0) {
      for (Index j = 0; j < p; ++j) std::swap(a_(k, j), a_(k + offset, j));
      swap_columns(front_.upper, k, k + offset);
      std::swap(front_.rows[k], front_.rows[k + offset]);
    }
    divide(a_.pointer(k + 1, k), m - k - 1, a_(k, k));
    ++done_;
    return true;
  }

  /// A true division, so that equal rows cancel exactly.
  static void divide(T* x, Index count, T pivot) {
    for (Index i = 0; i < count; ++i) x[i] /= pivot;
  }

  void apply_block() {
    const Index first = std::exchange(applied_, done_);
    if (first == done_ || done_ == front_.pivots()) return;
    const auto [a11, a12, a21, a22] = a_.rows_from(first).cols_from(first).split(done_ - first);
    unchecked::solve_triangular<T>(context_, lower(a11, Diagonal::unit), a12);
    blas::multiply<T>(context_, {-1, a21, a12, 1, a22});
  }

  const Context& context_;
  const blas::VectorKernels<T>& kernel_;
  const DenseFront<T>& front_;
  const MatrixView<T>& a_;
  const double threshold_;
  const Scratch<T> column_;
  /// The columns from `done_` on have been updated by the pivots before `applied_`.
  Index done_ = 0, applied_ = 0;
  bool is_singular_ = false;
};

}  // namespace

template <Scalar T>
Elimination eliminate_cholesky(const Context& context, const DenseFront<T>& front) {
  const MatrixView<T> a11 = front.panel.row_range(0, front.pivots());
  const Outcome outcome = unchecked::cholesky_factor<T>(context, lower(a11), {});
  if (!outcome.ok()) return {0, Outcome(outcome.status(), front.cols[outcome.index()])};
  const MatrixView<T> a21 = front.panel.rows_from(front.pivots());
  unchecked::solve_triangular<T>(context, lower(a11).adjoint(), a21, {.side = Side::right});  // L21 = A21·L11⁻ᴴ
  return {front.pivots()};
}

template <Scalar T>
Elimination eliminate_lu(const Context& context, const DenseFront<T>& front, double threshold) {
  return ThresholdLu<T>(context, front, threshold).run();
}

template <Scalar T>
bool try_eliminating_all(const Context& context, const DenseFront<T>& front, double threshold) {
  const Index p = front.pivots();
  const MatrixView<T> a11 = front.panel.row_range(0, p);
  const MatrixView<T> a21 = front.panel.rows_from(p);
  const Scratch<Index> swaps(context, p);
  if (!unchecked::lu_factor<T>(context, a11, vector_view(swaps.data(), p), {}).ok()) return false;
  unchecked::solve_triangular<T>(context, upper(a11), a21, {.side = Side::right});  // L21 = A21·U11⁻¹
  const auto& kernel = runtime::kernels<blas::VectorKernels<T>>(context);
  for (Index j = 0; j < p && !a21.empty(); ++j) {
    const Real<T> largest = kernel.largest_magnitude(a21.rows(), a21.pointer(0, j)).magnitude;
    if (!(largest >= 0 && largest * threshold <= 1)) return false;
  }
  for (Index k = 0; k < p; ++k) {
    const Index other = swaps.data()[k];
    if (other == k) continue;
    swap_columns(front.upper, k, other);
    std::swap(front.rows[k], front.rows[other]);
  }
  finish_upper(context, front, p);
  return true;
}

TILEWORK_INSTANTIATE(eliminate_cholesky)
TILEWORK_INSTANTIATE(eliminate_lu)
TILEWORK_INSTANTIATE(try_eliminating_all)

}  // namespace tilework::sparse
