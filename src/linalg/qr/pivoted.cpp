// QR with column pivoting (Quintana-Ortí, Sun and Bischof, 1998). Choosing a pivot needs only the newest row of R, so
// the rest of a panel's update, A −= V·Fᴴ, waits until the panel ends.
#include <numeric>

#include "linalg/common/columns.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/qr/householder.hpp"

namespace tilework {

using namespace linalg;

namespace {

constexpr Index panel_width = 32;

/// The length of what is left of a column.
template <RealScalar R>
struct Length {
  R now, when_measured;

  /// Downdates the length for a removed element. Returns true if cancellation has left too few digits, so that the
  /// length must be computed again (Drmač and Bujanović, 2008).
  bool downdate(R element) {
    if (now == 0) return false;
    const R ratio = element / now;
    const R left = std::max<R>((1 + ratio) * (1 - ratio), 0);
    const R drift = now / when_measured;
    now *= std::sqrt(left);
    if (left * drift * drift > std::sqrt(unit_roundoff<R>)) return false;
    when_measured = -1;
    return true;
  }
  bool is_stale() const { return when_measured < 0; }
};

/// Factors columns until the panel is full or a length must be measured again, updates the rest, and counts them.
template <Scalar T>
Index factor_panel(const Context& context, const MatrixView<T>& whole, Index first, const VectorView<T>& scales,
                   const VectorView<Index>& order, std::span<Length<Real<T>>> lengths, Index fixed) {
  const Columns<T> columns(context);
  const MatrixView<T> a = whole.split(first).bottom_right;
  const auto [m, n] = a.extents();
  const Index width = std::min({panel_width, m, n});
  const Work<T> f(context, n, width), row(context, n);
  std::array<T, panel_width> weights;

  Index j = 0;
  for (bool goes_on = true; j < width && goes_on; ++j) {
    const auto longest = std::ranges::max_element(lengths.subspan(j), {}, &Length<Real<T>>::now);
    if (const Index p = longest - lengths.begin(); p != j && first + j >= fixed) {
      std::swap_ranges(whole.pointer(0, first + j), whole.pointer(whole.rows(), first + j),
                       whole.pointer(0, first + p));
      for (Index c = 0; c < j; ++c) std::swap(f(j, c), f(p, c));
      std::swap(order(j), order(p));
      std::swap(lengths[j], lengths[p]);
    }

    T* const v = &a(j, j);
    const MatrixView<T> earlier = a.block(j, 0, m - j, j), later = a.block(j, j + 1, m - j, n - j - 1);
    for (Index c = 0; c < j; ++c) weights[c] = conjugate(f(j, c));
    columns.subtract(earlier, weights.data(), v);
    scales(j) = make_reflector(context, m - j, v);
    const T beta = std::exchange(*v, 1);

    const MatrixView<T> f_later = f.rows_from(j + 1);  // Its new column is τ·(A − V·Fᴴ)ᴴ·v.
    unchecked::gemm<T>(context, later.adjoint(), column_major(v, m - j, 1), f_later.col_range(j, 1));
    columns.project(earlier, v, weights.data());
    columns.subtract(f_later.col_range(0, j), weights.data(), f_later.pointer(0, j));
    columns.scale(later.cols(), scales(j), f_later.pointer(0, j));

    for (Index c = 0; c <= j; ++c) weights[c] = conjugate(a(j, c));
    std::fill_n(row.data(), later.cols(), T{});
    columns.add(f_later.col_range(0, j + 1), weights.data(), row.data());
    for (Index c = 0; c < later.cols(); ++c) {
      later(0, c) -= conjugate(row(c, 0));
      if (lengths[j + 1 + c].downdate(std::abs(later(0, c)))) goes_on = false;
    }
    *v = beta;
  }
  const auto [a11, a12, a21, a22] = a.split(j);
  blas::multiply<T>(context, {-1, a21, f.block(j, 0, n - j, j).adjoint(), 1, a22});
  return j;
}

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
    first += factor_panel<T>(context, a, first, scales.rows_from(first), order.rows_from(first),
                             std::span(lengths).subspan(first), fixed);
  }
  a.write_back();
}

}  // namespace

template <Scalar T>
void unchecked::pivoted_qr_factor(const Context& context, const MatrixView<T>& matrix, const VectorView<T>& scales,
                                  const VectorView<Index>& order, Index fixed) {
  run_on_host(context, factor_with_pivoting<T>, matrix, scales, order, fixed);
}

TILEWORK_INSTANTIATE(unchecked::pivoted_qr_factor)

}  // namespace tilework
