// Every triangular solve is turned into X·U = B with U upper triangular, by transposing and reversing views. In that
// form vectors run across right-hand sides, so the kernel needs no shuffles and shares GEMM's register tile.
#include "blas/solve_triangular.hpp"

#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "array/checks.hpp"
#include "blas/kernels.hpp"
#include "blas/triangles.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {
namespace {

enum class Method { substitution, strips };

/// The largest triangle of each method. For strips it is read from the second-level cache.
template <Scalar T>
Index leaf_size(const Context& context, Method method) {
  if (context.state().device.is_gpu())
    return method == Method::substitution ? gpu_triangle_size_for_few : gpu_triangle_size<sizeof(T)>;
  return method == Method::substitution ? 16 : sizeof(T) == 16 ? 128 : 256;
}

/// Finds the reciprocals of the diagonal, unless one overflows or loses digits.
template <Scalar T>
bool invert_diagonal(const MatrixView<const T>& u, T* reciprocals) {
  constexpr Real<T> least = 4 * std::numeric_limits<Real<T>>::min();
  for (Index j = 0; j < u.cols(); ++j) {
    if (const Real<T> size = magnitude(u(j, j)); !(size >= least && size <= 1 / least)) return false;
    reciprocals[j] = Real<T>{1} / u(j, j);
  }
  return true;
}

template <Scalar T>
void solve_leaf(const Context& context, Triangular<const T> a, MatrixView<T> b, Method method) {
  if (a.triangle == Triangle::lower) {  // With the unknowns in reverse order, a lower triangle is an upper one.
    a = upper(a.matrix.reversed(0).reversed(1), a.diagonal);
    b = b.reversed(1);
  }
  if (TILEWORK_ON_GPU(context)) return substitute_on_gpu(context, a, b, method == Method::substitution);
  const auto& kernel = kernels<TriangularKernels<T>>(context);
  if (method == Method::substitution) return kernel.substitute(a, b);

  const Index n = b.cols();
  const bool unit = a.diagonal == Diagonal::unit;
  constexpr Index largest_unpacked = 16;  // Stays in the first-level cache whatever its strides.
  const bool pack = n > largest_unpacked;
  const Index stride = padded_stride<T>(n);
  const Scratch<T> storage(context, stride * (pack ? n + 1 : 1));
  T* const reciprocals = unit ? nullptr : storage.data();
  if (!unit && !invert_diagonal(a.matrix, reciprocals)) return kernel.substitute(a, b);

  MatrixView<const T> u = a.matrix;
  if (pack) {
    const auto packed = column_major(storage.data() + stride, n, n, stride);
    kernel.pack_triangle(u, packed);
    u = packed.conjugated(u.is_conjugated());
  }

  constexpr double work_per_thread = 200000;  // Multiply-adds that repay waking a thread.
  const int threads = threads_for(context, static_cast<double>(b.size() * n * real_operations<T>), work_per_thread);
  const Index rows_per_task =
      threads == 1 ? b.rows() : round_up(divide_up(b.rows(), 2 * Index{threads}), kernel.strip_rows);
  parallel_for_blocks(threads, b.rows(), rows_per_task, [&](Index first, Index count) {
    const Scratch<T> strip(context, kernel.strip_rows * n);
    kernel.solve_strips(u, reciprocals, b.row_range(first, count), strip.data());
  });
}

/// Overwrites B with B·A⁻¹.
template <Scalar T>
void solve_right(const Context& context, const Triangular<const T>& a, const MatrixView<T>& b, Method method) {
  if (b.empty()) return;
  if (b.cols() <= leaf_size<T>(context, method)) return solve_leaf(context, a, b, method);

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

void detail::check_triangular(const char* operation, const Context& context, const AnyView& a, const AnyView& b,
                              Side side) {
  const Call call(operation, context);
  call.require_square({"a", a});
  if (side == Side::left) call.require(a.rows() == b.rows(), {"a", a}, {"b", b}, "their rows must be equal");
  if (side == Side::right) call.require(a.cols() == b.cols(), {"a", a}, {"b", b}, "their columns must be equal");
  call.writes_there({"b", b}, {{"a", a}});
}

template <Scalar T>
void solve_triangular_block(const Context& context, const detail::TriangularInput<T>& a, const MatrixView<T>& b) {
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

#define INSTANTIATE(T)                                                                                               \
  template void solve_triangular_block(const Context&, const detail::TriangularInput<T>&, const MatrixView<T>&);     \
  template void unchecked::solve_triangular(const Context&, const detail::TriangularInput<T>&, const MatrixView<T>&, \
                                            const TriangularOptions<T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
