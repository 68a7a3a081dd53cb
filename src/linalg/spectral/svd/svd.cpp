#include <tilework/linalg/svd.hpp>

#include "array/checks.hpp"
#include "linalg/common/bandwidth.hpp"
#include "linalg/common/grading.hpp"
#include "linalg/common/offload.hpp"
#include "linalg/spectral/divide_and_conquer/solvers.hpp"
#include "linalg/spectral/two_stage/two_stage.hpp"

namespace tilework {

using namespace linalg;

namespace {

// Every operand lies on the host, as does `context`. `reducer` is the caller's context, which may be a GPU's.

/// A = Q·B·Pᴴ and B = X·Σ·Yᵀ, so U = Q·X and V = P·Y.
template <Scalar T>
bool decompose_directly(const Context& context, const Context& reducer, const MatrixView<T>& matrix,
                        const VectorView<Real<T>>& values, const MatrixView<T>& u, const MatrixView<T>& vh,
                        Accuracy accuracy = Accuracy::absolute) {
  const Staged<T> a(context, matrix);
  const Index n = a.cols();
  const Work<T> scales(context, n, 2);
  const bool takes_two_stages = accuracy == Accuracy::absolute && !is_offloaded(reducer, a) &&
                                prefers_two_stages(n * n * size_of<T>, !(u.empty() && vh.empty()));
  const ChaseReflectors<T> left(context, takes_two_stages && !u.empty() ? n : 0),
      right(context, takes_two_stages && !vh.empty() ? n : 0);
  if (takes_two_stages) reduce_to_upper_band<T>(context, a, scales.col(0), scales.col(1));
  TwoDiagonals b = takes_two_stages ? chase_to_bidiagonal<T>(context, a.row_range(0, n), left, right)
                                    : run_beside(a, reducer, bidiagonalize<T>, a.view(), scales.col(0), scales.col(1));
  const MatrixView<T> v = vh.transposed();  // Its conjugate, in fact.
  {
    const bool needs_both = accuracy == Accuracy::absolute && !(u.empty() && v.empty());
    const RealBasis<T> x(context, needs_both || !u.empty() ? n : 0, u), y(context, needs_both || !v.empty() ? n : 0, v);
    if (!decompose_bidiagonal(context, b, x, y, accuracy)) return false;
    embed(context, x, u);
    embed(context, y, v);
  }
  for (Index j = 0; j < n; ++j) values(j) = static_cast<Real<T>>(b.main[j]);
  if (!u.empty()) {
    left.apply(u.block(0, 0, n, n));
    unchecked::apply_q<T>(context, {a, scales.col(0)}, u);
  }
  if (!v.empty()) {
    right.apply(v);
    const Index bandwidth = takes_two_stages ? stage_bandwidth : 1;
    const Reflectors<T> p = below_band(a.transposed(), scales.col(1), bandwidth);
    unchecked::apply_q<T>(context, {p.vectors.conjugated(), p.scales.conjugated()}, v.rows_from(bandwidth));
  }
  return true;
}

/// The SVD of a tall matrix through that of its R. For each further row, QR takes half the work of bidiagonalization,
/// and all of it in matrix products (Chan, 1982).
template <Scalar T>
bool decompose_by_way_of_qr(const Context& context, const Context& reducer, const MatrixView<T>& a,
                            const VectorView<Real<T>>& values, const MatrixView<T>& u, const MatrixView<T>& vh) {
  if (u.empty()) return decompose_directly(context, reducer, detail::qr_triangle<T>(context, a).view(), values, u, vh);
  const Index n = a.cols();
  const Work<T> scales(context, n);
  unchecked::qr_factor(context, a, scales.col(0));
  const auto [u11, u12, u21, u22] = u.split(n);
  if (!decompose_directly(context, reducer, detail::upper_part<T>(context, a, n).view(), values, u11, vh)) return false;
  unchecked::fill(context, u12, 0);
  unchecked::fill(context, u21, 0);
  set_identity(context, u22);
  unchecked::apply_q<T>(context, {a, scales.col(0)}, u);
  return true;
}

/// With its rows sorted and its columns pivoted, QR is accurate in each row and column, and leaves all the grading in
/// R's rows (Cox and Higham, 1998). The reduction of Rᵀ keeps that (Drmač, 2017; LAPACK: gesvdq).
template <Scalar T>
bool decompose_graded(const Context& context, const Context& reducer, const MatrixView<T>& matrix,
                      const VectorView<Real<T>>& values, const MatrixView<T>& u, const MatrixView<T>& vh) {
  const Staged<T> a(context, matrix);
  const Index n = a.cols();
  const std::vector<Index> rows = order_of_rows<T>(a);
  std::vector<Index> cols(n);
  const Work<T> scales(context, n);
  gather_rows(a.view(), rows);
  unchecked::pivoted_qr_factor<T>(reducer, a, scales.col(0), vector_view(cols.data(), n));

  const Work<T> transposed(context, n, n);
  unchecked::fill(context, transposed.view(), 0);
  copy_band<T>(context, a.row_range(0, n).transposed(), transposed, Band::of(Triangle::lower));
  const auto [u11, u12, u21, u22] = u.split(u.empty() ? 0 : n);
  if (!decompose_directly<T>(context, reducer, transposed, values, vh.transposed(), u11.transposed(),
                             Accuracy::relative))
    return false;
  if (!vh.empty()) scatter_rows(vh.transposed(), cols);
  if (u.empty()) return true;
  unchecked::fill(context, u12, 0);
  unchecked::fill(context, u21, 0);
  set_identity(context, u22);
  unchecked::apply_q<T>(context, {a, scales.col(0)}, u);
  scatter_rows(u, rows);
  return true;
}

enum class Kind { plain, graded, upper_bidiagonal, lower_bidiagonal };

/// A bidiagonal matrix determines all its values, however small, and needs no reduction.
template <Scalar T>
Kind kind_of(const MatrixView<const T>& a, Real<T> largest) {
  if (largest == 0 || a.cols() == 1) return Kind::plain;
  const Index below = lower_bandwidth(a), above = lower_bandwidth(a.transposed());
  if (below == 0 && above <= 1) return Kind::upper_bidiagonal;
  if (below == 1 && above == 0 && a.rows() == a.cols()) return Kind::lower_bidiagonal;
  const Real<T> small = grading_ratio<T> * largest;
  if (has_small_column(a, small)) return Kind::graded;

  // A few small rows of a tall matrix decide no value.
  Index large_rows = 0;
  for (Index i = 0; i < a.rows() && large_rows < 2 * a.cols(); ++i) {
    Index j = 0;
    while (j < a.cols() && magnitude(a(i, j)) <= small) ++j;
    if (j < a.cols()) ++large_rows;
  }
  return large_rows < 2 * a.cols() && has_small_column(a.transposed(), small) ? Kind::graded : Kind::plain;
}

template <Scalar T>
bool decompose(const Context& context, const Context& reducer, Kind kind, const MatrixView<T>& a,
               const VectorView<Real<T>>& values, const MatrixView<T>& u, const MatrixView<T>& vh) {
  if (kind == Kind::graded) return decompose_graded(context, reducer, a, values, u, vh);
  if (kind == Kind::upper_bidiagonal) return decompose_directly(context, reducer, a, values, u, vh, Accuracy::relative);
  if (kind == Kind::lower_bidiagonal)
    return decompose_directly(context, reducer, a.transposed(), values, vh.transposed(), u.transposed(),
                              Accuracy::relative);
  const bool is_tall = 2 * a.rows() >= 3 * a.cols();
  return is_tall ? decompose_by_way_of_qr(context, reducer, a, values, u, vh)
                 : decompose_directly(context, reducer, a, values, u, vh);
}

void check_svd_factor(const Context& context, const detail::AnyView& a, const detail::AnyView& values,
                      const detail::AnyView& u, const detail::AnyView& vh) {
  const array::CallChecker call("svd_factor", context);
  const Index m = a.rows(), n = a.cols(), k = std::min(m, n);
  call.require(values.rows() == k, {"a", a}, {"values", values}, "there is one value for each element of a's diagonal");
  call.require(u.cols() == 0 || (u.rows() == m && (u.cols() == k || u.cols() == m)), {"a", a}, {"u", u},
               "u must have a's rows, and be square or have a column for each value");
  call.require(vh.rows() == 0 || (vh.cols() == n && (vh.rows() == k || vh.rows() == n)), {"a", a}, {"vh", vh},
               "vh must have a's columns, and be square or have a row for each value");
  call.writes({"a", a}, {{"values", values}, {"u", u}, {"vh", vh}});
  call.writes({"values", values}, {{"u", u}, {"vh", vh}});
  call.writes({"u", u}, {{"vh", vh}});
  call.writes({"vh", vh});
}

template <Scalar T>
Outcome decompose_any_shape(const Context& context, const Context& reducer, const MatrixView<T>& a,
                            const VectorView<Real<T>>& values, const MatrixView<T>& u, const MatrixView<T>& vh) {
  if (a.rows() < a.cols())
    return decompose_any_shape(context, reducer, a.transposed(), values, vh.transposed(), u.transposed());
  if (a.empty()) {
    set_identity(context, u);
    return Outcome();
  }
  const Real<T> largest = largest_part<T>(a);
  if (!std::isfinite(largest)) return Outcome(Status::not_finite);
  const Kind kind = kind_of<T>(a, largest);
  const int exponent = kind == Kind::plain ? excess_exponent(largest) : exponent_above_top(largest);
  shift_exponents(a, -exponent);
  if (!decompose(context, reducer, kind, a, values, u, vh)) return Outcome(Status::not_converged);
  shift_exponents(values.as_matrix(), exponent);
  return {};
}

}  // namespace

template <Scalar T>
Outcome unchecked::svd_factor(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& values,
                              const MatrixView<T>& u, const MatrixView<T>& vh) {
  return run_on_host(context, decompose_any_shape<T>, context, a, values, u, vh);
}

template <Scalar T>
Outcome detail::svd_factor(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& values,
                           const MatrixView<T>& u, const MatrixView<T>& vh) {
  check_svd_factor(context, a, values, u, vh);
  return unchecked::svd_factor<T>(context, a, values, u, vh);
}

TILEWORK_INSTANTIATE(detail::svd_factor)
TILEWORK_INSTANTIATE(unchecked::svd_factor)

}  // namespace tilework
