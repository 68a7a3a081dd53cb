#include <atomic>

#include <tilework/blas/gemm.hpp>
#include <tilework/blas/norm.hpp>
#include <tilework/linalg/detail/asymmetry.hpp>
#include <tilework/linalg/diagnostics.hpp>
#include <tilework/runtime/parallel.hpp>

#include "array/checks.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/common/work.hpp"

namespace tilework {

using namespace linalg;

namespace {

template <Scalar T>
bool equals_adjoint(const Context& context, const MatrixView<const T>& a) {
  const Index n = a.rows();
  if (a.cols() != n) return false;
  constexpr Index strip = 16;  // Columns compared together, so that the mirrored rows use whole cache lines.
  constexpr double elements_per_thread = 1 << 16;
  std::atomic<bool> differs = false;
  const int threads = threads_for(context, static_cast<double>(a.size()), elements_per_thread);
  parallel_for_blocks(threads, n, strip, [&](Index first, Index count) {
    const MatrixView<const T> own = a.col_range(first, count), image = a.adjoint().col_range(first, count);
    for (Index i = first; i < n && !differs.load(std::memory_order_relaxed); ++i) {
      bool is_equal = true;
      for (Index j = 0; j < count; ++j) is_equal &= own(i, j) == image(i, j);
      if (!is_equal) differs = true;
    }
  });
  return !differs;
}

template <Scalar T>
std::optional<Asymmetry> search_for_asymmetry(const Context& /*context*/, const MatrixView<const T>& a) {
  return find_asymmetry_on<T>(SearchOnHost<T>(), a, std::numeric_limits<double>::infinity());
}

template <Scalar T>
Real<T> measure_residual(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& x,
                         const MatrixView<const T>& b, bool is_least_squares) {
  Matrix<T> residual = to_array(context, b);
  unchecked::gemm<T>(context, a, x, residual.view(), {.alpha = -1, .beta = 1});
  // Wide, so that no partial quotient leaves the range.
  const auto norm = [&](const MatrixView<const T>& y) -> long double {
    return detail::one_norm<T>(context, is_least_squares ? y : y.transposed());
  };
  long double size = norm(residual.view()), scale = norm(a) * norm(x) * a.cols();
  if (is_least_squares && size > 0 && std::isfinite(size)) {
    shift_exponents(context, residual.view(), -std::ilogb(size));
    size = std::ldexp(norm(matmul(context, a.adjoint(), residual).view()), std::ilogb(size));
    scale = norm(a) * (norm(a) * norm(x) + norm(b)) * std::max(a.rows(), a.cols());
  }
  if (size == 0) return 0;
  return static_cast<Real<T>>(std::isinf(scale) ? std::numeric_limits<long double>::quiet_NaN() : size / scale);
}

}  // namespace

template <Scalar T>
bool detail::is_hermitian(const Context& context, const MatrixView<const T>& a) {
  array::CallChecker("is_hermitian", context).reads({{"a", a}});
  return run_on_host(context, equals_adjoint<T>, a);
}

template <Scalar T>
std::optional<Asymmetry> detail::find_asymmetry(const Context& context, const MatrixView<const T>& a) {
  const array::CallChecker call("find_asymmetry", context);
  call.require_square({"a", a});
  call.reads({{"a", a}});
  return run_on_host(context, search_for_asymmetry<T>, a);
}

template <Scalar T>
Real<T> detail::backward_error(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& x,
                               const MatrixView<const T>& b, bool is_least_squares) {
  const array::CallChecker call(is_least_squares ? "least_squares_error" : "backward_error", context);
  call.require(a.cols() == x.rows(), {"a", a}, {"x", x}, "a's columns must equal x's rows");
  call.require(a.rows() == b.rows(), {"a", a}, {"b", b}, "their rows must be equal");
  call.require(x.cols() == b.cols(), {"x", x}, {"b", b}, "their columns must be equal");
  call.reads({{"a", a}, {"x", x}, {"b", b}});
  return run_on(a.device(), context, measure_residual<T>, a, x, b, is_least_squares);
}

template <Scalar T>
bool detail::all_finite(const Context& context, const MatrixView<const T>& a) {
  array::CallChecker("all_finite", context).reads({{"a", a}});
  const bool is_by_rows = std::abs(a.col_stride()) < std::abs(a.row_stride());
  if (std::isfinite(detail::one_norm(context, is_by_rows ? a.transposed() : a)))
    return true;  // The quickest pass, but it may overflow.
  return std::isfinite(largest_part(context, a));
}

TILEWORK_INSTANTIATE(detail::all_finite)
TILEWORK_INSTANTIATE(detail::is_hermitian)
TILEWORK_INSTANTIATE(detail::find_asymmetry)
TILEWORK_INSTANTIATE(detail::backward_error)

}  // namespace tilework
