// Multiplying and dividing by a triangular matrix, on any device.
#pragma once

#include <tilework/array/triangular.hpp>
#include <tilework/blas/detail/entries.hpp>
#include <tilework/blas/gemm.hpp>

namespace tilework {

/// Where A stands in a product with B.
enum class Side { left, right };

template <Scalar T>
struct TriangularOptions {
  Side side = Side::left;
  T alpha = 1;
};

/// Overwrites B with X, where A·X = α·B, or X·A = α·B on the right side (BLAS: trsm).
/// A zero on A's diagonal gives infinities and NaNs, as it would in a division.
template <WritableMatrix B>
void solve_triangular(const Context& context, const detail::TriangularInput<ValueOf<B>>& a, B&& b,
                      const TriangularOptions<ValueOf<B>>& options = {}) {
  detail::solve_triangular<ValueOf<B>>(context, a, as_matrix(b), options);
}

/// B = α·A·B, or α·B·A on the right side (BLAS: trmm). Zeros near the diagonal take part, so an infinity or NaN in B
/// may spread further than the triangle would carry it.
template <WritableMatrix B>
void multiply_triangular(const Context& context, const detail::TriangularInput<ValueOf<B>>& a, B&& b,
                         const TriangularOptions<ValueOf<B>>& options = {}) {
  detail::multiply_triangular<ValueOf<B>>(context, a, as_matrix(b), options);
}

/// Versions that do not check their arguments.
namespace unchecked {
template <Scalar T>
TILEWORK_API void solve_triangular(const Context& context, const detail::TriangularInput<T>& a, const MatrixView<T>& b,
                                   const TriangularOptions<T>& options = {});
template <Scalar T>
TILEWORK_API void multiply_triangular(const Context& context, const detail::TriangularInput<T>& a,
                                      const MatrixView<T>& b, const TriangularOptions<T>& options = {});
}  // namespace unchecked

}  // namespace tilework
