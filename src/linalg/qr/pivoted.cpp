// QR with column pivoting (Businger and Golub, 1965), in blocks. Reflectors only shorten what is left of a column, so
// its last known length is an upper bound. A step brings columns up to date, longest first, only until the longest is
// one that is. That gives the usual pivots, and leaves most of the work to the products at the end of each panel.
#include <queue>

#include "linalg/common/columns.hpp"
#include "linalg/common/offload.hpp"
#include "linalg/qr/kernels.hpp"

namespace tilework {
namespace linalg {
namespace {

constexpr Index panel_width = 32;

/// The length of what is left of a column.
template <RealScalar R>
struct Length {
  R now, when_measured;

  /// Downdates the length for a removed element. If cancellation leaves too few digits, it becomes stale: an upper
  /// bound, which must be measured again (Drmač and Bujanović, 2008).
  void downdate(R element) {
    if (now == 0 || is_stale()) return;
    const R ratio = element / now;
    const R left = std::max<R>((1 + ratio) * (1 - ratio), 0);
    const R drift = now / when_measured;
    if (left * drift * drift > std::sqrt(unit_roundoff<R>)) {
      now *= std::sqrt(left);
    } else {
      now = std::min(now, 2 * when_measured * std::sqrt(std::sqrt(unit_roundoff<R>)));
      when_measured = -1;
    }
  }
  bool is_stale() const { return when_measured < 0; }
};

/// Within a panel, column c stands as A(:, c) − V·F(:, c), for as many reflectors as it has been brought up to.
template <Scalar T>
class PivotedPanel {
 public:
  PivotedPanel(const Context& context, const MatrixView<T>& whole, Index first, const VectorView<T>& scales,
               std::span<Length<Real<T>>> lengths)
      : context_(context),
        columns_(context),
        whole_(whole.cols_from(first)),
        a_(whole_.rows_from(first)),
        scales_(scales),
        lengths_(lengths),
        v_(context, a_.rows(), std::min(panel_width, scales.size())),
        f_(context, v_.cols(), a_.cols()),
        gram_(context, v_.cols(), v_.cols()),
        done_(a_.cols()) {
    unchecked::fill<T>(context, gram_, 0);
    for (Index c = 0; c < a_.cols(); ++c) enqueue(c);
  }

  /// Factors columns until the panel is full or the longest may be a stale one, updates the rest, and counts them.
  /// The first `fixed` stay in their places.
  Index factor(const VectorView<Index>& order, Index fixed) {
    for (; k_ < v_.cols(); ++k_) {
      const Index p = k_ < fixed ? k_ : find_longest();
      if (p < 0) break;
      catch_up(p);
      if (p != k_) {
        exchange(p);
        std::swap(order(k_), order(p));
      }
      reflect();
    }
    update_rest();
    return k_;
  }

 private:
  void enqueue(Index c) {
    queue_.emplace(std::isnan(lengths_[c].now) ? std::numeric_limits<Real<T>>::infinity() : lengths_[c].now, -c);
  }

  /// The first of the longest columns, or −1 if that is not known.
  Index find_longest() {
    constexpr double work_per_thread = 30000;
    for (std::size_t most = 2;; most *= 2) {
      behind_.clear();
      while (!queue_.empty() && behind_.size() < most) {
        const Index c = -queue_.top().second;
        const bool is_known = c >= k_ && (done_[c] == k_ || lengths_[c].is_stale());
        if (is_known && !behind_.empty()) break;
        queue_.pop();
        if (is_known) return lengths_[c].is_stale() ? -1 : c;
        if (c >= k_) behind_.push_back(c);
      }
      const int threads = threads_for(context_, static_cast<double>(std::ssize(behind_) * a_.rows()), work_per_thread);
      parallel_for_blocks(threads, std::ssize(behind_), 8, [&](Index first, Index count) {
        for (Index i = first; i < first + count; ++i) catch_up(behind_[i]);
      });
      for (const Index c : behind_) enqueue(c);
    }
  }

  /// Extends the column's F, and finds the elements of R that shorten it.
  void catch_up(Index c) {
    const Index first = std::exchange(done_[c], k_), rows = a_.rows() - first;
    T* const f = f_.pointer(0, c);
    if (first + 1 == k_) {
      f[first] = columns_.inner(rows, a_.pointer(first, c), v_.pointer(first, first));
    } else {
      columns_.project(v_.block(first, first, rows, k_ - first), a_.pointer(first, c), f + first);
    }
    for (Index j = first; j < k_; ++j) {
      T product = first + 1 == k_ ? conjugate(f[j]) : f[j], element = a_(j, c);
      for (Index i = 0; i < j; ++i) {
        product -= times(conjugate(gram_(i, j)), f[i]);
        element -= times(v_(j, i), f[i]);
      }
      f[j] = times(conjugate(scales_(j)), product);
      lengths_[c].downdate(std::abs(element - f[j]));
    }
  }

  void exchange(Index p) {
    std::swap_ranges(whole_.pointer(0, k_), whole_.pointer(whole_.rows(), k_), whole_.pointer(0, p));
    std::swap_ranges(f_.pointer(0, k_), f_.pointer(k_, k_), f_.pointer(0, p));
    std::swap(lengths_[k_], lengths_[p]);
    std::swap(done_[k_], done_[p]);
    enqueue(p);
  }

  void reflect() {
    const Index m = a_.rows() - k_;
    columns_.subtract(v_.col_range(0, k_), f_.pointer(0, k_), a_.pointer(0, k_));
    scales_(k_) = make_reflector(context_, m, &a_(k_, k_));
    std::fill_n(v_.pointer(0, k_), k_, T{});
    std::copy_n(&a_(k_, k_), m, &v_(k_, k_));
    v_(k_, k_) = 1;
    columns_.project(v_.block(k_, 0, m, k_), &v_(k_, k_), gram_.pointer(0, k_));
  }

  void update_rest() {
    const Work<T> t(context_, k_, k_);
    t_from_gram<T>(context_, gram_.block(0, 0, k_, k_), scales_.row_range(0, k_), t);
    const BlockReflector<T> q{v_.block(0, 0, k_, k_), v_.col_range(0, k_).rows_from(k_), t};
    q.apply(context_, true, a_.cols_from(k_));
    parallel_for_blocks(detail::usable_threads(context_), a_.cols() - k_, 128, [&](Index first, Index count) {
      for (Index j = 0; j < k_; ++j) {
        for (Index c = k_ + first; c < k_ + first + count; ++c) {
          if (j >= done_[c]) lengths_[c].downdate(std::abs(a_(j, c)));
        }
      }
    });
  }

  const Context& context_;
  Columns<T> columns_;
  MatrixView<T> whole_, a_;
  VectorView<T> scales_;
  std::span<Length<Real<T>>> lengths_;
  Work<T> v_, f_, gram_;
  Index k_ = 0;
  std::vector<Index> done_, behind_;
  /// Each column's length, and its place negated. Places that have been factored are skipped.
  std::priority_queue<std::pair<Real<T>, Index>> queue_;
};

template <Scalar T>
void factor_with_pivoting(const Context& context, const MatrixView<T>& matrix, const VectorView<T>& scales,
                          const VectorView<Index>& order, Index fixed) {
  const Staged<T> a(context, matrix);
  for (Index j = 0; j < a.cols(); ++j) order(j) = j;
  std::vector<Length<Real<T>>> lengths(a.cols(), {0, -1});
  for (Index first = 0; first < scales.size();) {
    for (Index j = first; j < a.cols(); ++j) {
      if (!lengths[j].is_stale()) continue;
      lengths[j].now = lengths[j].when_measured = unchecked::two_norm<T>(context, a.col(j).rows_from(first));
    }
    PivotedPanel<T> panel(context, a, first, scales.rows_from(first), std::span(lengths).subspan(first));
    first += panel.factor(order.rows_from(first), fixed - first);
  }
  a.write_back();
}

}  // namespace

template <Scalar T>
constinit const PivotedQrKernels<T> PivotedQrKernels<T>::on_cpu{.factor = factor_with_pivoting<T>};

TILEWORK_INSTANTIATE_TABLE(PivotedQrKernels, on_cpu)

}  // namespace linalg

template <Scalar T>
void unchecked::pivoted_qr_factor(const Context& context, const MatrixView<T>& matrix, const VectorView<T>& scales,
                                  const VectorView<Index>& order, Index fixed) {
  const auto factor = [](const Context& worker, const auto&... operands) {
    runtime::kernels<linalg::PivotedQrKernels<T>>(worker).factor(worker, operands...);
  };
  linalg::run_beside(matrix, context, factor, matrix, scales, order, fixed);
}

TILEWORK_INSTANTIATE(unchecked::pivoted_qr_factor)

}  // namespace tilework
