// Bunch and Kaufman (1977). A pivot may come from any column, so within a panel the matrix stands as A − L·Wᴴ, where
// W = L·D, and a column is brought up to date when it is looked at (LAPACK: lasyf).
#include "array/checks.hpp"
#include "linalg/common/columns.hpp"
#include "linalg/common/failure.hpp"
#include "linalg/common/offload.hpp"
#include "linalg/ldl/format.hpp"

namespace tilework {

using namespace linalg;

namespace {

template <Scalar T>
class PanelFactorizer {
 public:
  PanelFactorizer(const Context& context, const MatrixView<T>& a, Symmetry symmetry)
      : context_(context),
        columns_(context),
        a_(a),
        m_(a.rows()),
        w_(context, m_, ldl_panel_width + 1),
        symmetry_(symmetry) {}

  /// Factors some columns, updates the rest, and counts them.
  Index factor(Index* pivots, FailureSlot failure) {
    while (k_ < std::min(ldl_panel_width, m_)) {
      const Index pivot = choose_pivot();
      const PivotBlock block(k_, pivot);
      std::fill_n(pivots + k_, block.size, pivot);
      exchange(block.last, block.partner);
      if (block.size == 1) {
        divide_one(failure);
      } else {
        divide_two();
      }
      k_ += block.size;
    }
    update_after_panel<T>(context_, a_, w_, k_, symmetry_);

    for (Index end = k_; end > 0;) {  // In LAPACK's format, an exchange leaves earlier columns alone.
      end -= pivots[end - 1] < 0 ? 2 : 1;
      const PivotBlock block(end, pivots[end]);
      swap_rows(a_.col_range(0, end), block.last, block.partner);
    }
    return k_;
  }

 private:
  /// Puts column j, up to date and from row k down, in column `slot` of W.
  void fetch(Index j, Index slot) {
    for (Index i = k_; i < j; ++i) w_(i, slot) = mirrored(a_(j, i), symmetry_);
    std::copy_n(&a_(j, j), m_ - j, &w_(j, slot));
    std::array<T, ldl_panel_width> weights;
    for (Index c = 0; c < k_; ++c) weights[c] = mirrored(w_(j, c), symmetry_);
    columns_.subtract(a_.block(k_, 0, m_ - k_, k_), weights.data(), &w_(k_, slot));
    if (symmetry_ == Symmetry::hermitian) w_(j, slot) = std::real(w_(j, slot));
  }

  /// Leaves the pivot's columns in W.
  Index choose_pivot() {
    fetch(k_, k_);
    const Real<T> diagonal = magnitude(w_(k_, k_));
    const auto [in_column, place] = columns_.largest(m_ - k_ - 1, w_.pointer(k_ + 1, k_));
    if (!(diagonal < ldl_threshold * in_column)) return k_;

    const Index r = k_ + 1 + place;
    fetch(r, k_ + 1);
    const Real<T> in_row = std::max(columns_.largest(r - k_, w_.pointer(k_, k_ + 1)).magnitude,
                                    columns_.largest(m_ - r - 1, w_.pointer(r + 1, k_ + 1)).magnitude);
    if (diagonal > 0 && diagonal >= ldl_threshold * in_column * (in_column / in_row)) return k_;
    if (magnitude(w_(r, k_ + 1)) < ldl_threshold * in_row) return ~r;
    std::copy_n(&w_(k_, k_ + 1), m_ - k_, &w_(k_, k_));
    return r;
  }

  /// What was in row and column r is in W by now, so those of j only have to move there.
  void exchange(Index j, Index r) {
    if (j == r) return;
    a_(r, r) = a_(j, j);
    for (Index i = j + 1; i < r; ++i) a_(r, i) = mirrored(a_(i, j), symmetry_);
    std::copy_n(a_.pointer(r + 1, j), m_ - r - 1, a_.pointer(r + 1, r));
    swap_rows(a_.col_range(0, k_), j, r);
    swap_rows(w_.col_range(0, j + 1), j, r);
  }

  void divide_one(FailureSlot failure) {
    const T d = a_(k_, k_) = w_(k_, k_);
    if (!(magnitude(d) > 0)) failure.record(k_);
    const T* const from = w_.pointer(0, k_);
    T* const to = a_.pointer(0, k_);
    if (std::imag(d) == 0) {
      const Real<T> divisor = d == T{} ? 1 : std::real(d);
      for (Index i = k_ + 1; i < m_; ++i) to[i] = from[i] / divisor;
    } else {
      for (Index i = k_ + 1; i < m_; ++i) to[i] = quotient(from[i], d);
    }
  }

  void divide_two() {
    for (Index j = k_; j < k_ + 2; ++j) std::copy_n(&w_(j, j), m_ - j, &a_(j, j));
    const T below = a_(k_ + 1, k_);
    const PairSolver<T> transposed(a_(k_, k_), below, mirrored(below, symmetry_), a_(k_ + 1, k_ + 1));
    for (Index i = k_ + 2; i < m_; ++i) transposed.solve(a_(i, k_), a_(i, k_ + 1));
  }

  const Context& context_;
  Columns<T> columns_;
  MatrixView<T> a_;
  Index m_, k_ = 0;
  Work<T> w_;
  Symmetry symmetry_;
};

template <Scalar T>
Outcome factor_bunch_kaufman(const Context& context, const Triangular<T>& triangle, const VectorView<Index>& result,
                             Symmetry symmetry, const FactorOptions& options) {
  const Index n = triangle.matrix.rows();
  const MatrixView<T> stored = in_order_of_elimination(triangle);
  const Staged<T> a(context, stored, Staged<T>::discarded);
  const bool is_copy = a.data() != stored.data(), is_upper = triangle.triangle == Triangle::upper;
  if (is_copy) copy_band<T>(context, stored, a, Band::of(Triangle::lower));

  const auto& kernel = runtime::kernels<LdlKernels<T>>(context);
  std::vector<Index> pivots(n);
  Index first_failure = FailureSlot::none;
  const FailureSlot failure(&first_failure);
  for (Index first = 0; first < n;) {
    std::array<Index, ldl_panel_width + 1> found;
    const Index count =
        kernel.factor_panel(context, a.split(first).bottom_right, symmetry, found.data(), failure.shifted_by(first));
    for (Index k = 0; k < count; ++k) {
      const Index pivot = found[k] + (found[k] < 0 ? -first : first);
      pivots[is_upper ? n - 1 - first - k : first + k] = is_upper ? from_the_end(pivot, n) : pivot;
    }
    first += count;
    if (options.progress) options.progress(1 - std::pow(static_cast<double>(n - first) / static_cast<double>(n), 3));
  }
  if (is_copy) copy_band<T>(context, a, stored, Band::of(Triangle::lower));
  unchecked::copy(context, vector_view(pivots.data(), n), result);
  if (is_upper && failure.is_set()) first_failure = n + 1 - first_failure;
  return failure.outcome(Status::singular);
}

}  // namespace

namespace linalg {

template <Scalar T>
constinit const LdlKernels<T> LdlKernels<T>::on_cpu{.factor_panel = [](const Context& context, const MatrixView<T>& a,
                                                                       Symmetry symmetry, Index* pivots,
                                                                       FailureSlot failure) {
  return PanelFactorizer<T>(context, a, symmetry).factor(pivots, failure);
}};

TILEWORK_INSTANTIATE_TABLE(LdlKernels, on_cpu)

}  // namespace linalg

template <Scalar T>
Outcome detail::ldl_factor(const Context& context, const Triangular<T>& triangle, const VectorView<Index>& pivots,
                           Symmetry symmetry, const FactorOptions& options) {
  const array::CallChecker call("ldl_factor", context);
  const Index n = triangle.matrix.rows();
  call.require_hermitian({"a", triangle.matrix}, triangle.diagonal);
  call.require(pivots.size() == n, {"a", triangle.matrix}, {"pivots", pivots}, "there must be one pivot for each row");
  call.writes({"a", triangle.matrix});
  call.writes({"pivots", pivots}, {{"a", triangle.matrix}});
  return run_beside(triangle.matrix, context, factor_bunch_kaufman<T>, triangle, pivots, symmetry, options);
}

TILEWORK_INSTANTIATE(detail::ldl_factor)

}  // namespace tilework
