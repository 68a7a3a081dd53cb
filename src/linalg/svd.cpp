#include <tilework/linalg/svd.hpp>

#include "array/checks.hpp"
#include "linalg/divide_and_conquer.hpp"
#include "linalg/relocation.hpp"

namespace tilework {
namespace {

/// A = Q·B·Pᴴ and B = X·Σ·Yᵀ, so U = Q·X and V = P·Y.
template <Scalar T>
bool decompose_directly(const Context& context, const MatrixView<T>& matrix, const VectorView<Real<T>>& values,
                        const MatrixView<T>& u, const MatrixView<T>& vh) {
  const Staged<T> a(context, matrix);
  const Index n = a.cols();
  const Work<T> scales(context, n, 2);
  TwoDiagonals b = bidiagonalize<T>(context, a, scales.col(0), scales.col(1));
  const MatrixView<T> v = vh.transposed();  // Its conjugate, in fact.
  {
    const Index side = u.empty() && vh.empty() ? 0 : n;
    const RealBasis<T> x(context, side, u), y(context, side, v);
    if (!decompose_bidiagonal(context, b, x, y)) return false;
    embed(context, x, u), embed(context, y, v);
  }
  for (Index j = 0; j < n; ++j) values(j) = static_cast<Real<T>>(b.main[j]);
  if (!u.empty()) unchecked::apply_q<T>(context, {a, scales.col(0)}, u);
  if (!v.empty()) {
    const Reflectors<T> p = below_diagonal(a.transposed(), scales.col(1));
    unchecked::apply_q<T>(context, {p.vectors.conjugated(), p.scales.conjugated()}, v.rows_from(1));
  }
  return true;
}

/// QR takes half the work of the reduction for each further row, and all of it in matrix products (Chan, 1982).
template <Scalar T>
bool decompose_by_way_of_qr(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& values,
                            const MatrixView<T>& u, const MatrixView<T>& vh) {
  if (u.empty()) return decompose_directly(context, detail::qr_triangle<T>(context, a).view(), values, u, vh);
  const Index n = a.cols();
  const Work<T> scales(context, n);
  unchecked::qr_factor(context, a, scales.col(0));
  const auto [u11, u12, u21, u22] = u.split(n);
  if (!decompose_directly(context, detail::upper_part<T>(context, a, n).view(), values, u11, vh)) return false;
  unchecked::fill(context, u12, 0), unchecked::fill(context, u21, 0);
  set_identity(context, u22);
  unchecked::apply_q<T>(context, {a, scales.col(0)}, u);
  return true;
}

}  // namespace

void detail::check_svd_factor(const Context& context, const AnyView& a, const AnyView& values, const AnyView& u,
                              const AnyView& vh) {
  const Call call("svd_factor", context);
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
Outcome unchecked::svd_factor(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& values,
                              const MatrixView<T>& u, const MatrixView<T>& vh) {
  if (TILEWORK_ON_GPU(context)) return run_on_host(context, unchecked::svd_factor<T>, a, values, u, vh);
  if (a.rows() < a.cols())
    return unchecked::svd_factor(context, a.transposed(), values, vh.transposed(), u.transposed());
  if (a.empty()) return set_identity(context, u), Outcome();
  const std::optional<int> exponent = bring_into_range(context, a);
  if (!exponent) return Outcome(Status::not_finite);
  const bool is_tall = 2 * a.rows() >= 3 * a.cols();
  if (!(is_tall ? decompose_by_way_of_qr<T> : decompose_directly<T>)(context, a, values, u, vh)) {
    return Outcome(Status::not_converged);
  }
  shift_exponents(values.as_matrix(), *exponent);
  return {};
}

TILEWORK_INSTANTIATE(unchecked::svd_factor)

}  // namespace tilework
