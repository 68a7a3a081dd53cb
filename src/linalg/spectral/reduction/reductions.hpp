// Unitary reductions to the condensed forms on which the iterations run. Each matrix has contiguous columns and has
// been brought into range. It is overwritten with the reflectors' vectors.
#pragma once

#include <vector>

#include "linalg/qr/householder.hpp"

namespace tilework::linalg {

/// A real symmetric tridiagonal matrix, or an upper bidiagonal one. It is in double precision whatever it came from.
struct TwoDiagonals {
  explicit TwoDiagonals(Index n) : main(n), off(n) {}

  Index size() const { return std::ssize(main); }

  /// The last of `off` is zero.
  std::vector<double> main, off;
};

/// Reflectors that act on all but the first `bandwidth` rows, whose vectors start that far below the diagonal of `a`.
template <Scalar T>
Reflectors<T> below_band(const std::type_identity_t<MatrixView<const T>>& a, const VectorView<T>& scales,
                         Index bandwidth) {
  return {a.rows_from(bandwidth), scales.row_range(0, scales.size() - bandwidth)};
}

/// The same for a bandwidth of one.
template <Scalar T>
Reflectors<T> below_diagonal(const std::type_identity_t<MatrixView<const T>>& a, const VectorView<T>& scales) {
  return below_band(a, scales, 1);
}

/// A = Q·T·Qᴴ from the lower triangle, where Q is `below_diagonal` (LAPACK: sytrd, hetrd).
template <Scalar T>
TwoDiagonals tridiagonalize(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales);

/// A = Q·B·Pᴴ, with at least as many rows as columns. Q is as in QR, and P is `below_diagonal` of Aᵀ (LAPACK: gebrd).
template <Scalar T>
TwoDiagonals bidiagonalize(const Context& context, const MatrixView<T>& a, const VectorView<T>& left_scales,
                           const VectorView<T>& right_scales);

/// A = Q·H·Qᴴ, where H is zero below its subdiagonal and Q is `below_diagonal` (LAPACK: gehrd).
template <Scalar T>
void reduce_to_hessenberg(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales);

/// Each step multiplies by all of a panel's earlier vectors a few times, which shows unless the matrix is much larger.
/// Deep updates matter only once the matrix has left the second-level cache.
constexpr Index reduction_width(Index n) { return std::min<Index>(n, n <= 384 ? 8 : n <= 1024 ? 16 : 32); }

inline constexpr Index widest_reduction = reduction_width(std::numeric_limits<Index>::max());

/// Passes that use each element twice for one reading from memory.
template <Scalar T>
struct FusedKernels {
  /// y += A·x, for a Hermitian A that is zero but for these first columns of its lower triangle and their mirror image.
  void (*add_hermitian)(const MatrixView<const T>& a, const T* x, T* y);
  /// For each column in turn: y = τ·(aᴴ·v − y), r −= y, and sums += a·r.
  void (*project_and_add)(const MatrixView<const T>& a, const T* v, T tau, T* y, T* r, T* sums);
};

template <Scalar T>
struct TridiagonalKernels {
  /// The width of the next panel, with n rows left.
  Index (*panel_width)(Index n);
  /// Reduces as many columns as `p` has pairs. It leaves V and W in alternate columns of `p`.
  void (*reduce_panel)(const Context& context, const MatrixView<T>& a, const MatrixView<T>& p,
                       const VectorView<T>& scales);
  /// Whether the reduction in two stages runs on this device.
  bool has_two_stages;
  /// A generalized problem with more rows is made a standard one by halves.
  Index largest_unhalved;

  static const TridiagonalKernels on_cpu, on_gpu;
};

/// The files of the two reductions describe the matrices that stand for a panel's steps.
template <Scalar T>
struct BidiagonalKernels {
  /// Reduces as many rows and columns as L has pairs of columns.
  void (*reduce_panel)(const Context& context, const MatrixView<T>& a, const MatrixView<T>& l, const MatrixView<T>& r,
                       const VectorView<T>& left_scales, const VectorView<T>& right_scales);

  static const BidiagonalKernels on_cpu, on_gpu;
};

template <Scalar T>
struct HessenbergKernels {
  /// `a` is m×(m + 1): its column j + 1 belongs to row j. V and T start as zeros.
  void (*reduce_panel)(const Context& context, const MatrixView<T>& a, const MatrixView<T>& v, const MatrixView<T>& t,
                       const MatrixView<T>& y);

  static const HessenbergKernels on_cpu, on_gpu;
};

/// The real parts of two vectors on the context's device.
template <Scalar T>
TwoDiagonals fetch_diagonals(const Context& context, const VectorView<const T>& main, const VectorView<const T>& off);

}  // namespace tilework::linalg
