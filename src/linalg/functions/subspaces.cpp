// The polar decomposition, the null space and the pseudo-inverse of a Hermitian matrix.
#include <tilework/linalg/functions.hpp>
#include <tilework/linalg/hermitian_eigen.hpp>
#include <tilework/linalg/svd.hpp>
#include <tilework/linalg/triangular.hpp>

#include "array/checks.hpp"
#include "linalg/common/grading.hpp"
#include "linalg/common/placement.hpp"

namespace tilework {

using namespace linalg;

namespace {

void check_rank_options(const array::CallChecker& call, const RankOptions& options) {
  if (!(options.absolute >= 0 && options.relative.value_or(0) >= 0)) call.refuse("a tolerance is negative or NaN");
}

template <Scalar T>
double cutoff_for(const MatrixView<const T>& a, const RankOptions& options, double largest) {
  return options.absolute +
         largest * options.relative.value_or(static_cast<double>(std::max(a.rows(), a.cols())) * 2 * unit_roundoff<T>);
}

/// X = Z·diag(weight(j))·Zᴴ
template <Scalar T, class Weight>
void assemble_hermitian(const Context& context, const MatrixView<const T>& z, const Weight& weight,
                        const MatrixView<T>& x) {
  const Work<T> weighted(context, z);
  for (Index j = 0; j < z.cols(); ++j) unchecked::scale<T>(context, weight(j), weighted.col(j));
  blas::multiply<T>(context, {1, weighted, z.adjoint(), 0, x, Band::of(Triangle::lower)});
  mirror_lower(context, x);
}

template <Scalar T>
CountedOutcome invert_hermitian(const Context& context, const MatrixView<const T>& a, const RankOptions& options,
                                const MatrixView<T>& x) {
  const Index n = a.rows();
  if (n == 0) return {};
  const Work<T> copy(context, a), z(context, n, n);
  Vector<Real<T>> values(n);
  CountedOutcome outcome = hermitian_eigen(context, lower(copy), values, z);
  if (!outcome.ok()) return outcome;
  const double cutoff = cutoff_for(a, options, std::max(-values(0), values(n - 1)));
  const auto is_kept = [&](Real<T> value) { return std::abs(value) > cutoff; };
  assemble_hermitian<T>(
      context, z, [&](Index j) { return is_kept(values(j)) ? 1 / values(j) : 0; }, x);
  if (!std::isfinite(largest_part<T>(x))) return {Outcome(Status::out_of_range)};
  return {{}, std::ranges::count_if(values.elements(), is_kept)};
}

/// With A = W·Σ·Vᴴ, U is W·Vᴴ, and P is V·Σ·Vᴴ or W·Σ·Wᴴ.
template <Scalar T>
Outcome decompose_polar(const Context& context, const MatrixView<const T>& a, Side side, const MatrixView<T>& u,
                        const MatrixView<T>& p) {
  const Index k = std::min(a.rows(), a.cols());
  const Work<T> w(context, a.rows(), k), conjugate_v(context, a.cols(), k);
  Vector<Real<T>> values(k);
  if (k > 0) {
    unchecked::copy(context, a, u);
    if (Outcome outcome = unchecked::svd_factor<T>(context, u, values.view(), w, conjugate_v.transposed());
        !outcome.ok())
      return outcome;
  }
  blas::multiply<T>(context, {1, w, conjugate_v.transposed(), 0, u});
  assemble_hermitian<T>(
      context, side == Side::right ? conjugate_v.conjugated() : MatrixView<const T>(w),
      [&](Index j) { return values(j); }, p);
  return {};
}

template <Scalar T>
double frobenius_norm(const Context& context, const MatrixView<const T>& a) {
  double norm = 0;
  for (Index j = 0; j < a.cols(); ++j) norm = std::hypot(norm, unchecked::two_norm<T>(context, a.col(j)));
  return norm;
}

/// With Aᴴ·P = Q·[R11 R12; 0 R22], the last columns of Q span the null space if R22 is no more than rounding, and R11
/// is clearly above the cutoff. The rank is then that which the SVD would find, for a tenth of its work.
template <Scalar T>
std::optional<Matrix<T>> try_pivoted_qr(const Context& context, const MatrixView<const T>& a,
                                        const RankOptions& options) {
  const auto [m, n] = a.extents();
  const Index k = std::min(m, n);
  const Work<T> factors(context, a.adjoint()), scales(context, k);
  const Work<Index> order(context, m);
  unchecked::pivoted_qr_factor<T>(context, factors, scales.col(0), order.col(0));
  Matrix<T> r = detail::upper_part<T>(context, factors, k);
  const double norm = frobenius_norm<T>(context, r.view());
  const double least = cutoff_for(a, options, std::abs(r(0, 0))), most = cutoff_for(a, options, norm);
  Index rank = 0;
  while (rank < k && std::abs(r(rank, rank)) > most) ++rank;
  if (!(frobenius_norm<T>(context, r.view().rows_from(rank)) <= std::min(least, 16 * unit_roundoff<T> * norm)))
    return std::nullopt;
  const MatrixView<T> r11 = r.block(0, 0, rank, rank);
  if (!invert_triangular(context, upper(r11)).ok() || !(frobenius_norm<T>(context, r11) * most < 1))
    return std::nullopt;
  Matrix<T> basis(n, n - rank);
  set_identity(context, basis.view().rows_from(rank));
  unchecked::apply_q<T>(context, {factors, scales.col(0).row_range(0, rank)}, basis.view());
  return basis;
}

template <Scalar T>
Matrix<T> find_null_space(const Context& context, const MatrixView<const T>& a, const RankOptions& options) {
  const Index n = a.cols();
  const Real<T> largest = largest_part(a);
  if (!std::isfinite(largest)) throw NumericalError(Outcome(Status::not_finite));
  if (!a.empty() && excess_exponent(largest) == 0) {
    if (std::optional<Matrix<T>> basis = try_pivoted_qr(context, a, options)) return std::move(*basis);
  }
  const Work<T> copy(context, a), conjugate_v(context, n, n);
  Vector<Real<T>> values(std::min(a.rows(), n));
  unchecked::svd_factor<T>(context, copy, values.view(), {}, conjugate_v.transposed()).require_ok();
  const Index rank =
      std::ranges::count_if(values.elements(), [&](double value) { return value > cutoff_for(a, options, values(0)); });
  return to_array(context, conjugate_v.cols_from(rank).conjugated());
}

}  // namespace

template <Scalar T>
CountedOutcome detail::pinvh(const Context& context, const MatrixView<const T>& a, const RankOptions& options,
                             const MatrixView<T>& x) {
  const array::CallChecker call("pinvh", context);
  call.require_square({"a", a});
  call.writes({"x", x}, {{"a", a}});
  check_rank_options(call, options);
  return run_on_host(context, invert_hermitian<T>, a, options, x);
}

template <Scalar T>
Matrix<T> detail::null_space(const Context& context, const MatrixView<const T>& a, const RankOptions& options) {
  const array::CallChecker call("null_space", context);
  call.reads({{"a", a}});
  check_rank_options(call, options);
  Matrix<T> basis = run_on_host(context, find_null_space<T>, a, options);
  return context.device().is_cpu() ? std::move(basis) : to_array(context, basis);
}

template <Scalar T>
Outcome detail::polar(const Context& context, const MatrixView<const T>& a, Side side, const MatrixView<T>& u,
                      const MatrixView<T>& p) {
  array::CallChecker("polar", context).reads({{"a", a}});
  return run_on_host(context, decompose_polar<T>, a, side, u, p);
}

TILEWORK_INSTANTIATE(detail::pinvh)
TILEWORK_INSTANTIATE(detail::null_space)
TILEWORK_INSTANTIATE(detail::polar)

}  // namespace tilework
