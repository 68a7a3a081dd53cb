// Scaling makes the backward error small beside the scaled matrix. Undoing it can magnify that of a vector without
// bound (Watkins, 2006), so the vectors are checked.
#include <tilework/blas/vector.hpp>

#include "linalg/spectral/schur/schur.hpp"

namespace tilework::linalg {
namespace {

/// A lower bound of the 2-norm.
template <Scalar T>
double longest_line(const Context& context, const MatrixView<const T>& a) {
  double norm = 0;
  for (Index j = 0; j < a.cols(); ++j)
    norm =
        std::max<double>({norm, unchecked::two_norm<T>(context, a.col(j)), unchecked::two_norm<T>(context, a.row(j))});
  return norm;
}

template <Scalar T>
bool check_side(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                const VectorView<const Complex<T>>& alpha, const VectorView<const Real<T>>& beta,
                const MatrixView<const T>& x, bool is_left) {
  if (x.empty()) return true;
  const Index n = a.rows();
  const Work<T> ax(context, n, n), product(context, n, b.cols());
  unchecked::gemm<T>(context, is_left ? a.adjoint() : a, x, ax);
  if (!b.empty()) unchecked::gemm<T>(context, is_left ? b.adjoint() : b, x, product);
  const MatrixView<const T> bx = b.empty() ? x : product.view();
  const double of_a = longest_line(context, a), of_b = longest_line(context, b);
  for (Index j = 0; j < n; ++j) {
    using Wide = long double;  // So that no product leaves the range.
    const std::complex<Wide> value = is_left ? std::conj(alpha(j)) : alpha(j);
    const Wide weight = beta.empty() ? 1 : beta(j);
    const Index partner = RealScalar<T> && value.imag() != 0 ? j + (alpha(j).imag() > 0 ? 1 : -1) : j;
    Wide squares = 0;
    for (Index i = 0; i < n; ++i) {
      const std::complex<Wide> first = ax(i, j), second = bx(i, j), other = bx(i, partner);
      const std::complex<Wide> rest = weight * first - value.real() * second;
      squares += std::norm(RealScalar<T> ? rest + value.imag() * other
                                         : rest - value.imag() * std::complex(-other.imag(), other.real()));
    }
    const Wide allowed = 16 * std::sqrt(n + 8) * unit_roundoff<T> * (weight * of_a + std::abs(value) * of_b);
    if (!(std::sqrt(squares) <= allowed)) return false;
  }
  return true;
}

}  // namespace

template <Scalar T>
bool has_small_residuals(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                         const VectorView<const Complex<T>>& alpha, const VectorView<const Real<T>>& beta,
                         const MatrixView<const T>& right, const MatrixView<const T>& left) {
  return check_side(context, a, b, alpha, beta, right, false) && check_side(context, a, b, alpha, beta, left, true);
}

TILEWORK_INSTANTIATE(has_small_residuals)

}  // namespace tilework::linalg
