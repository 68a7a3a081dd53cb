#include <tilework/blas/gemm.hpp>
#include <tilework/blas/norm.hpp>
#include <tilework/linalg/diagnostics.hpp>

#include "array/checks.hpp"
#include "base/arithmetic.hpp"

namespace tilework {

template <Scalar T>
bool detail::is_hermitian(const Context& context, const MatrixView<const T>& a) {
  Call("is_hermitian", context).reads({{"a", a}});
  const Index n = a.rows();
  if (a.cols() != n) return false;
  constexpr Index strip = 16;  // Columns compared together, so that the mirrored rows use whole cache lines.
  for (Index first = 0; first < n; first += strip) {
    for (Index i = first; i < n; ++i) {
      for (Index j = first; j < std::min(first + strip, i + 1); ++j) {
        if (a(i, j) != conjugate(a(j, i))) return false;
      }
    }
  }
  return true;
}

template <Scalar T>
Real<T> detail::backward_error(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& x,
                               const MatrixView<const T>& b) {
  const Call call("backward_error", context);
  call.require(a.cols() == x.rows(), {"a", a}, {"x", x}, "a's columns must equal x's rows");
  call.require(a.rows() == b.rows(), {"a", a}, {"b", b}, "their rows must be equal");
  call.require(x.cols() == b.cols(), {"x", x}, {"b", b}, "their columns must be equal");
  call.reads({{"a", a}, {"x", x}, {"b", b}});
  Matrix<T> residual = to_array(context, b);
  unchecked::gemm<T>(context, a, x, residual.view(), {.alpha = -1, .beta = 1});
  const long double size = infinity_norm(context, residual);  // Wide, so that no partial quotient leaves the range.
  if (size == 0) return 0;
  const long double scale = static_cast<long double>(infinity_norm(context, a)) * infinity_norm(context, x) * a.cols();
  return static_cast<Real<T>>(std::isinf(scale) ? std::numeric_limits<long double>::quiet_NaN() : size / scale);
}

#define INSTANTIATE(T)                                                                                            \
  template bool detail::is_hermitian(const Context&, const MatrixView<const T>&);                                 \
  template Real<T> detail::backward_error(const Context&, const MatrixView<const T>&, const MatrixView<const T>&, \
                                          const MatrixView<const T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
