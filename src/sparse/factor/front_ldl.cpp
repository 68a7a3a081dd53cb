// LDL in a front, with the threshold tests of Duff and Reid (1983) for pivots of one and two rows. Within a block of
// pivots, a column is brought up to date in W = L·D, so that rejecting it costs nothing.
#include "blas/vector/kernels.hpp"
#include "linalg/common/work.hpp"
#include "runtime/dispatch.hpp"
#include "sparse/factor/front.hpp"
#include "sparse/factor/two_by_two.hpp"

namespace tilework::sparse {
namespace {

template <Scalar T>
class ThresholdLdl {
 public:
  ThresholdLdl(const Context& context, const DenseFront<T>& front, const Pivoting& pivoting, DiagonalRow<T>* d)
      : context_(context),
        kernel_(runtime::kernels<blas::VectorKernels<T>>(context)),
        a_(front.panel),
        unknowns_(front.cols),
        pivoting_(pivoting),
        d_(d),
        w_(context, a_.rows(), std::min(a_.cols(), block + 1)) {}

  Elimination run() {
    const Index p = a_.cols();
    for (Index before = -1; before < done_ && done_ < p;) {  // A rejected column may pass after other pivots.
      before = done_;
      for (Index candidates = p; done_ < candidates;) {
        if (!try_pivot()) exchange(done_, --candidates);
        if (done_ - applied_ >= block) apply_block();
      }
      apply_block();
    }
    return {done_, outcome_};
  }

 private:
  static constexpr Index block = 32;
  /// A pivot with no larger multipliers is taken without looking for a better one.
  static constexpr double mild_growth = 4;

  T image(T x) const { return image_of(x, pivoting_.is_hermitian); }

  /// Fills the rows from `done_` on of W's next column, or of the one after it.
  T* load_column(Index j, Index slot) const {
    const Index pending = done_ - applied_;
    T* const w = w_.pointer(0, pending + slot);
    for (Index i = done_; i < j; ++i) w[i] = image(a_(j, i));
    std::copy(a_.pointer(j, j), a_.pointer(a_.rows(), j), w + j);
    if (pending > 0) {
      std::array<T, block> factors;
      for (Index t = 0; t < pending; ++t) factors[t] = image(w_(j, t));
      kernel_.add_columns(a_.block(done_, applied_, a_.rows() - done_, pending), -1, factors.data(), w + done_);
    }
    if (pivoting_.is_hermitian) w[j] = std::real(w[j]);
    return w;
  }

  /// The largest element of a column outside the rows of the pivot.
  double largest_beside(T* w, Index i, Index j) const {
    const T saved_i = std::exchange(w[i], T{});
    const T saved_j = std::exchange(w[j], T{});
    const double largest = kernel_.largest_magnitude(a_.rows() - done_, w + done_).magnitude;
    w[j] = saved_j;
    w[i] = saved_i;
    return largest;
  }

  bool try_pivot() {
    const Index k = done_;
    T* const first = load_column(k, 0);
    const double largest = largest_beside(first, k, k);
    const double own_growth = largest == 0 ? 0 : largest / magnitude(first[k]);
    if (own_growth <= mild_growth) return take_one();
    const double most_growth = 1 / pivoting_.threshold;
    const auto [coupling, offset] = kernel_.largest_magnitude(a_.cols() - k - 1, first + k + 1);
    if (!(coupling > 0)) return own_growth <= most_growth && take_one();

    const Index t = k + 1 + offset;
    T* const second = load_column(t, 1);
    const double beside_first = largest_beside(first, k, t);
    const double beside_second = largest_beside(second, k, t);
    const double other_growth = std::max<double>(beside_second, coupling) / magnitude(second[t]);
    const TwoByTwo<T> pair(first[k], image(first[t]), first[t], second[t]);
    const double pair_growth = pair.growth(beside_first, beside_second);
    const double least = std::min({own_growth, other_growth, pair_growth});
    if (!(least <= most_growth)) return false;
    if (least == own_growth) return take_one();
    if (least == pair_growth) {
      exchange(k + 1, t, 2);
      return take_two();
    }
    std::copy(second + k, second + a_.rows(), first + k);
    exchange(k, t, 1);
    return take_one();
  }

  bool take_one() {
    const Index k = done_++;
    const T* const w = w_.pointer(0, k - applied_);
    const T pivot = w[k];
    d_[unknowns_[k]] = {pivot};
    if (pivot == T{} && outcome_.ok()) outcome_ = Outcome(Status::singular, unknowns_[k], Culprit::column);
    const T divisor = pivot == T{} ? T{1} : pivot;
    T* const l = a_.pointer(0, k);
    if (std::imag(divisor) == 0) {
      for (Index i = k + 1; i < a_.rows(); ++i) l[i] = w[i] / std::real(divisor);
    } else {
      for (Index i = k + 1; i < a_.rows(); ++i) l[i] = w[i] / divisor;
    }
    return true;
  }

  bool take_two() {
    const Index k = std::exchange(done_, done_ + 2);
    const T* const first = w_.pointer(0, k - applied_);
    const T* const second = w_.pointer(0, k + 1 - applied_);
    const T below = first[k + 1];
    d_[unknowns_[k]] = {first[k], image(below), unknowns_[k + 1]};
    d_[unknowns_[k + 1]] = {second[k + 1], below, unknowns_[k]};
    const TwoByTwo<T> transposed(first[k], below, image(below), second[k + 1]);  // L·D = W, so Dᵀ·Lᵀ = Wᵀ.
    a_(k + 1, k) = 0;
    for (Index i = k + 2; i < a_.rows(); ++i) std::tie(a_(i, k), a_(i, k + 1)) = transposed.solve(first[i], second[i]);
    return true;
  }

  /// Exchanges two rows and columns, of which only the lower triangle is stored, and those rows of W.
  void exchange(Index j, Index k, Index loaded = 0) const {
    if (j == k) return;
    for (Index t = 0; t < j; ++t) std::swap(a_(j, t), a_(k, t));
    for (Index t = 0; t < done_ - applied_ + loaded; ++t) std::swap(w_(j, t), w_(k, t));
    for (Index i = j + 1; i < k; ++i) a_(i, j) = image(std::exchange(a_(k, i), image(a_(i, j))));
    a_(k, j) = image(a_(k, j));
    std::swap(a_(j, j), a_(k, k));
    std::swap_ranges(a_.pointer(k + 1, j), a_.pointer(a_.rows(), j), a_.pointer(k + 1, k));
    std::swap(unknowns_[j], unknowns_[k]);
  }

  void apply_block() {
    const Index first = std::exchange(applied_, done_);
    const Index rest = a_.cols() - done_;
    if (first == done_ || rest == 0) return;
    const MatrixView<T> below = a_.rows_from(done_);
    const MatrixView<const T> w = w_.block(done_, 0, rest, done_ - first).conjugated(pivoting_.is_hermitian);
    blas::multiply<T>(context_, {-1, below.col_range(first, done_ - first), w.transposed(), 1, below.cols_from(done_),
                                 Band::of(Triangle::lower)});
  }

  const Context& context_;
  const blas::VectorKernels<T>& kernel_;
  const MatrixView<T> a_;
  Id* const unknowns_;
  const Pivoting pivoting_;
  DiagonalRow<T>* const d_;
  const linalg::Work<T> w_;
  /// The columns from `done_` on have been updated by the pivots before `applied_`.
  Index done_ = 0, applied_ = 0;
  Outcome outcome_;
};

}  // namespace

template <Scalar T>
Elimination eliminate_ldl(const Context& context, const DenseFront<T>& front, const Pivoting& pivoting,
                          DiagonalRow<T>* d) {
  return ThresholdLdl<T>(context, front, pivoting, d).run();
}

TILEWORK_INSTANTIATE(eliminate_ldl)

}  // namespace tilework::sparse
