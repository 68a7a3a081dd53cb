// Two rank-revealing steps leave a pair of triangles, the second of them nonsingular (Bai and Zha, 1993). Their GSVD
// comes from the CS decomposition of an orthonormal basis for both (Van Loan, 1985).
#include <tilework/blas/norm.hpp>
#include <tilework/linalg/stages/systems.hpp>
#include <tilework/linalg/svd.hpp>

#include "linalg/spectral/schur/schur.hpp"

namespace tilework::stages {

using namespace linalg;

namespace {

/// Overwrites A with R, zeros included, and multiplies `basis` by Q. A basis that is not wanted has no rows.
template <Scalar T>
void triangularize(const Context& context, const MatrixView<T>& a, std::initializer_list<MatrixView<T>> bases) {
  if (a.empty()) return;
  const Work<T> factors(context, a), scales(context, std::min(a.rows(), a.cols()));
  unchecked::qr_factor<T>(context, factors, scales.col(0));
  for (const MatrixView<T>& basis : bases) {
    const Work<T> product(context, basis);
    unchecked::apply_q<T>(context, {factors.col_range(0, scales.rows()), scales.col(0)}, product,
                          {.side = Side::right});
    unchecked::copy(context, product, basis);
  }
  clear_band<T>(context, factors, strictly_lower);
  unchecked::copy(context, factors, a);
}

/// Overwrites a wide A with [0 R] = A·Z, and multiplies the others by Z.
template <Scalar T>
void triangularize_to_right(const Context& context, const MatrixView<T>& a, const MatrixView<T>& first,
                            const MatrixView<T>& second) {
  const Work<T> flipped(context, a.adjoint().reversed(0).reversed(1));
  triangularize<T>(context, flipped, {first.reversed(1), second.reversed(1)});
  unchecked::copy(context, flipped.adjoint().reversed(0).reversed(1), a);
}

/// Overwrites A with [0 R; 0 0] = Uᴴ·A·Z, and returns the rows of R. The columns `beside` A are multiplied by Uᴴ,
/// `left` by U, and the last two by Z.
template <Scalar T>
Index reveal_rank(const Context& context, const MatrixView<T>& a, Real<T> tolerance, const MatrixView<T>& beside,
                  const MatrixView<T>& left, const MatrixView<T>& first, const MatrixView<T>& second) {
  if (a.empty()) return 0;
  const Work<T> factors(context, a), scales(context, std::min(a.rows(), a.cols()));
  const Work<Index> order(context, a.cols());
  unchecked::pivoted_qr_factor<T>(context, factors, scales.col(0), order.col(0));
  const Reflectors<T> u{factors.col_range(0, scales.rows()), scales.col(0)};
  unchecked::apply_q<T>(context, u, beside, {.transpose = Transpose::adjoint});
  unchecked::apply_q<T>(context, u, left, {.side = Side::right});
  Index rank = 0;
  while (rank < scales.rows() && std::abs(factors(rank, rank)) > tolerance) ++rank;
  unchecked::fill(context, a, 0);
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < std::min(j + 1, rank); ++i) a(i, order(j, 0)) = factors(i, j);
  }
  triangularize_to_right(context, a.row_range(0, rank), first, second);
  return rank;
}

/// Makes the first `count` elements of a triangle's diagonal positive, by scaling columns of `basis`, and keeps them.
template <Scalar T>
void take_diagonal(const Context& context, const MatrixView<T>& r, Index count, const MatrixView<T>& basis,
                   Real<T>* sizes) {
  for (Index j = 0; j < count; ++j) {
    sizes[j] = std::abs(r(j, j));
    if (sizes[j] > 0) unchecked::scale<T>(context, r(j, j) / sizes[j], basis.col(j));
  }
}

/// Q₁ = U·C·Wᴴ and Q₂ = V·S·Wᴴ, where Q₂ is square, and the two together have orthonormal columns. The cosines descend.
/// U and V are multiplied into the bases. Wherever an SVD gives a small sine or cosine, a QR gives its large partner.
template <Scalar T>
Outcome decompose_cs(const Context& context, const MatrixView<T>& q1, const MatrixView<T>& q2, const MatrixView<T>& u,
                     const MatrixView<T>& v, const MatrixView<T>& w, Real<T>* cosines, Real<T>* sines) {
  const auto [m, n] = q1.extents();
  const Work<T> left(context, n, n), right(context, n, n);
  if (Outcome outcome = unchecked::svd_factor<T>(context, q2, vector_view(sines, n), left, right); !outcome.ok())
    return outcome;
  std::reverse(sines, sines + n);
  multiply_on_right<T>(context, v, Work<T>(context, left.reversed(1)));
  unchecked::copy(context, right.adjoint().reversed(1), w);
  const Index small = std::min<Index>(std::lower_bound(sines, sines + n, std::sqrt(Real<T>{0.5})) - sines, m);

  multiply_on_right(context, q1, w);
  triangularize(context, q1, {u});
  take_diagonal(context, q1, small, u, cosines);
  std::fill(cosines + small, cosines + n, Real<T>{});
  if (small == m) return {};

  const Index rows = m - small, cols = n - small;
  const MatrixView<T> inner_u = left.block(0, 0, rows, rows), inner_wh = right.block(0, 0, cols, cols);
  if (Outcome outcome = unchecked::svd_factor<T>(context, q1.split(small).bottom_right,
                                                 vector_view(cosines + small, rows), inner_u, inner_wh);
      !outcome.ok())
    return outcome;
  multiply_on_right(context, u.cols_from(small), inner_u);
  const Work<T> turned(context, inner_wh.adjoint());
  multiply_on_right<T>(context, w.cols_from(small), turned);
  for (Index i = 0; i < cols; ++i) unchecked::scale<T>(context, sines[small + i], turned.row(i));
  triangularize<T>(context, turned, {v.cols_from(small)});
  take_diagonal<T>(context, turned, cols, v.cols_from(small), sines + small);
  return {};
}

/// Brings the largest element near 1, and returns the power of two that undoes that.
template <Scalar T>
int normalize(const MatrixView<T>& a) {
  const Real<T> largest = largest_part<T>(a);
  const int exponent = largest == 0 ? 0 : std::ilogb(largest);
  shift_exponents(a, -exponent);
  return exponent;
}

/// The last l columns, of A's rows after the first k and of B's first l. Each has its own scale, so that its backward
/// error is relative to its own norm.
template <Scalar T>
Outcome decompose_triangles(const Context& context, const GeneralizedSvd<T>& g) {
  const Index n = g.a.cols(), k = g.k, l = g.l, rows = std::min(g.a.rows() - k, l);
  const MatrixView<T> a = g.a.block(k, n - l, rows, l), b = g.b.block(0, n - l, l, l);
  const Work<T> stacked(context, rows + l, l), scales(context, l), r(context, l, l), w(context, l, l);
  // With the nonsingular triangle first, the rows of A that are zero stay so.
  const MatrixView<T> of_a = stacked.rows_from(l), of_b = stacked.row_range(0, l);
  unchecked::copy(context, a, of_a);
  unchecked::copy(context, b, of_b);
  const int a_exponent = normalize(of_a), b_exponent = normalize(of_b);
  unchecked::qr_factor<T>(context, stacked, scales.col(0));
  unchecked::copy(context, stacked.row_range(0, l), r.view());
  clear_band<T>(context, r, strictly_lower);
  unchecked::form_q<T>(context, stacked, scales.col(0));

  Real<T>*const cosines = g.alpha + k, *const sines = g.beta + k;
  if (Outcome outcome =
          decompose_cs<T>(context, of_a, of_b, g.u.col_range(k, rows), g.v.col_range(0, l), w, cosines, sines);
      !outcome.ok())
    return outcome;
  multiply_on_left<T>(context, r, w);
  triangularize_to_right<T>(context, r, g.a.block(0, n - l, k, l), g.q.cols_from(n - l));
  for (Index i = 0; i < l; ++i) {
    const double c = std::ldexp(double{cosines[i]}, a_exponent), s = std::ldexp(double{sines[i]}, b_exponent);
    const double length = std::hypot(c, s);
    cosines[i] = static_cast<Real<T>>(length > 0 ? c / length : 0);
    sines[i] = static_cast<Real<T>>(length > 0 ? s / length : 1);
    unchecked::scale<T>(context, static_cast<Real<T>>(length), r.row(i));
  }
  unchecked::copy(context, r.row_range(0, rows), a);
  unchecked::copy(context, r.view(), b);
  return {};
}

}  // namespace

template <Scalar T>
Outcome generalized_svd(const Context& context, GeneralizedSvd<T>& problem) {
  auto& [a, b, u, v, q, alpha, beta, k, l] = problem;
  const Index m = a.rows(), p = b.rows(), n = a.cols();
  if (!std::isfinite(largest_part<T>(a)) || !std::isfinite(largest_part<T>(b))) return Outcome(Status::not_finite);
  const auto tolerance = [&](const MatrixView<T>& x) {
    using Limits = std::numeric_limits<Real<T>>;
    return static_cast<Real<T>>(std::max(x.rows(), n)) * Limits::epsilon() *
           std::max(one_norm(context, x), Limits::min());
  };
  const Real<T> a_tolerance = tolerance(a);
  for (const MatrixView<T>& basis : {u, v, q}) set_identity(context, basis);
  u = with_columns(u, m);
  v = with_columns(v, p);
  q = with_columns(q, n);

  l = reveal_rank(context, b, tolerance(b), b.col_range(0, 0), v, a, q);
  const MatrixView<T> front = a.col_range(0, n - l), back = a.cols_from(n - l);
  k = reveal_rank(context, front, a_tolerance, back, u, front.row_range(0, 0), q.col_range(0, n - l));
  triangularize(context, back.rows_from(k), {u.cols_from(k)});
  std::fill_n(alpha, n, Real<T>{});
  std::fill_n(alpha, k, Real<T>{1});
  std::fill_n(beta, n, Real<T>{});
  return l == 0 ? Outcome() : decompose_triangles(context, problem);
}

TILEWORK_INSTANTIATE(generalized_svd)

}  // namespace tilework::stages
