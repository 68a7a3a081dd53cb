// Every triangular solve is turned into X·U = B with U upper triangular, by transposing and reversing views. In that
// form vectors run across right-hand sides, so the kernel needs no shuffles and shares GEMM's register tile.
#include "blas/triangular/solve.hpp"

#include "array/checks.hpp"
#include "blas/triangular/diagonal_blocks.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {

using namespace blas;

namespace {

/// Overwrites B with B·A⁻¹.
template <Scalar T>
void solve_right(const Context& context, const Triangular<const T>& a, const MatrixView<T>& b, Method method) {
  if (b.empty()) return;
  const auto& kernel = runtime::kernels<DiagonalBlockKernels<T>>(context);
  if (b.cols() <= (method == Method::substitution ? kernel.substitution_size : kernel.strips_size)) {
    if (a.triangle == Triangle::upper) return kernel.solve(context, a, b, method);
    // With the unknowns in reverse order, a lower triangle is an upper one.
    return kernel.solve(context, upper(a.matrix.reversed(0).reversed(1), a.diagonal), b.reversed(1), method);
  }

  const Index half = round_up(b.cols() / 2, 16);
  const auto [a11, a12, a21, a22] = a.matrix.split(half);
  const MatrixView<T> b1 = b.col_range(0, half);
  const MatrixView<T> b2 = b.cols_from(half);
  if (a.triangle == Triangle::upper) {
    solve_right(context, upper(a11, a.diagonal), b1, method);  // X1 = B1·A11⁻¹
    multiply<T>(context, {-1, b1, a12, 1, b2});                // B2 −= X1·A12
    solve_right(context, upper(a22, a.diagonal), b2, method);
  } else {
    solve_right(context, lower(a22, a.diagonal), b2, method);  // X2 = B2·A22⁻¹
    multiply<T>(context, {-1, b2, a21, 1, b1});                // B1 −= X2·A21
    solve_right(context, lower(a11, a.diagonal), b1, method);
  }
}

}  // namespace

void blas::check_triangular(const char* operation, const Context& context, const detail::AnyView& a,
                            const detail::AnyView& b, Side side) {
  const array::CallChecker call(operation, context);
  call.require_square({"a", a});
  if (side == Side::left) call.require(a.rows() == b.rows(), {"a", a}, {"b", b}, "their rows must be equal");
  if (side == Side::right) call.require(a.cols() == b.cols(), {"a", a}, {"b", b}, "their columns must be equal");
  call.writes_on_device({"b", b}, {{"a", a}});
}

template <Scalar T>
void blas::solve_triangular_block(const Context& context, const detail::TriangularInput<T>& a, const MatrixView<T>& b) {
  solve_right(context, a.transposed(), b.transposed(), Method::strips);
}

template <Scalar T>
void unchecked::solve_triangular(const Context& context, const detail::TriangularInput<T>& a, const MatrixView<T>& b,
                                 const TriangularOptions<T>& options) {
  scale_matrix(context, options.alpha, b);
  if (options.alpha == T{}) return;
  const bool right = options.side == Side::right;
  const Index systems = right ? b.rows() : b.cols();
  solve_right(context, right ? a : a.transposed(), right ? b : b.transposed(),
              systems <= 2 ? Method::substitution : Method::strips);
}

template <Scalar T>
void detail::solve_triangular(const Context& context, const TriangularInput<T>& a, const MatrixView<T>& b,
                              const TriangularOptions<T>& options) {
  blas::check_triangular("solve_triangular", context, a.matrix, b, options.side);
  unchecked::solve_triangular<T>(context, a, b, options);
}

TILEWORK_INSTANTIATE(detail::solve_triangular)
TILEWORK_INSTANTIATE(blas::solve_triangular_block)
TILEWORK_INSTANTIATE(unchecked::solve_triangular)

}  // namespace tilework
