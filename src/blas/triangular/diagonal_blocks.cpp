#include "blas/triangular/diagonal_blocks.hpp"

#include <tilework/runtime/parallel.hpp>

#include "runtime/dispatch.hpp"

namespace tilework::blas {
namespace {

/// Writes out the full matrix that a lower triangle stands for, by halving it into rectangles.
template <Scalar T>
void expand_lower(const Context& context, const Triangular<const T>& a, Mirror mirror, const MatrixView<T>& full) {
  constexpr Index small = 16;
  const Index n = full.rows();
  if (n > small) {
    const auto [a11, a12, a21, a22] = a.matrix.split(round_up(n / 2, small));
    const auto [f11, f12, f21, f22] = full.split(a11.rows());
    expand_lower(context, lower(a11, a.diagonal), mirror, f11);
    unchecked::copy(context, a21, f21);
    if (mirror == Mirror::zeros) {
      unchecked::fill(context, f12, 0);
    } else {
      unchecked::copy(context, a21.transposed().conjugated(mirror == Mirror::adjoint), f12);
    }
    return expand_lower(context, lower(a22, a.diagonal), mirror, f22);
  }
  for (Index j = 0; j < n; ++j) {
    full(j, j) = a.diagonal == Diagonal::unit ? T{1}
                 : mirror == Mirror::adjoint  ? std::real(a.matrix(j, j))
                                              : a.matrix(j, j);
    for (Index i = j + 1; i < n; ++i) {
      const T x = full(i, j) = a.matrix(i, j);
      full(j, i) = mirror == Mirror::zeros ? T{} : mirror == Mirror::adjoint ? conjugate(x) : x;
    }
  }
}

/// A triangle with contiguous columns, and its zeros.
template <Scalar T>
void expand_columns(const Triangular<const T>& a, const MatrixView<T>& full) {
  const Index n = full.rows();
  std::fill_n(full.data(), n * n, T{});
  for (Index j = 0; j < n; ++j) {
    const Range rows = a.triangle == Triangle::lower ? Range{j, n - j} : Range{0, j + 1};
    std::copy_n(a.matrix.pointer(rows.first, j), rows.count, full.pointer(rows.first, j));
    if (a.diagonal == Diagonal::unit) full(j, j) = 1;
  }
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
void solve_upper(const Context& context, const Triangular<const T>& a, const MatrixView<T>& b, Method method) {
  const auto& kernel = runtime::kernels<StripKernels<T>>(context);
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

}  // namespace

template <Scalar T>
constinit const DiagonalBlockKernels<T> DiagonalBlockKernels<T>::on_cpu{
    .expand =
        [](const Context& context, const Triangular<const T>& a, Mirror mirror, const MatrixView<T>& full) {
          if (mirror == Mirror::zeros && a.matrix.row_stride() == 1 && !a.matrix.is_conjugated())
            return expand_columns(a, full);
          expand_lower(context, a.as_lower(), mirror, a.triangle == Triangle::lower ? full : full.transposed());
        },
    .substitution_size = 16,
    .strips_size = sizeof(T) == 16 ? 128 : 256,  // It is read from the second-level cache.
    .solve = solve_upper<T>,
    // Large enough for the engine to run at speed, unless B is too thin to repay writing it out.
    .hermitian_size = [](Index cols) { return std::clamp<Index>(round_up(2 * cols, 32), 32, 4 * uncut_depth); },
    // Short strips leave out nearly all the zeros, and the copy of B's columns stays in cache.
    .strip_rows = [](Index /*rows*/) { return Index{32}; },
    .strip_cols = [](Index cols, Index column_bytes) { return even_block(cols, 192 * kib / column_bytes, 24); }};

TILEWORK_INSTANTIATE_TABLE(DiagonalBlockKernels, on_cpu)

template <Scalar T>
FullMatrix<T>::FullMatrix(const Context& context, const Triangular<const T>& a, Mirror mirror)
    : storage_(context, a.matrix.size()),
      view_(column_major(storage_.data(), a.matrix.rows(), a.matrix.cols(), a.matrix.rows(), context.device())) {
  runtime::kernels<DiagonalBlockKernels<T>>(context).expand(context, a, mirror, view_);
}

#define INSTANTIATE(T) template class FullMatrix<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::blas
