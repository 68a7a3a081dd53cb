#pragma once

#include <tilework/blas/gemm.hpp>

namespace tilework {

enum class Side { left, right };

template <Scalar T>
struct TriangularSolveOptions {
  Side side = Side::left;
  T alpha = 1;
};

namespace detail {
TILEWORK_API void check_solve_triangular(const Context& context, const AnyView& a, const AnyView& b, Side side);

template <class T>
using TriangularInput = std::type_identity_t<Triangular<const T>>;
}  // namespace detail

namespace unchecked {
template <Scalar T>
TILEWORK_API void solve_triangular(const Context& context, const detail::TriangularInput<T>& a, const MatrixView<T>& b,
                                   const TriangularSolveOptions<T>& options = {});
}

/// Overwrites B with X, where A·X = α·B, or X·A = α·B on the right side (BLAS: trsm).
/// A zero on A's diagonal gives infinities and NaNs, as it would in a division.
template <WritableMatrix B>
void solve_triangular(const Context& context, const detail::TriangularInput<ValueOf<B>>& a, B&& b,
                      const TriangularSolveOptions<ValueOf<B>>& options = {}) {
  detail::check_solve_triangular(context, a.matrix, as_matrix(b), options.side);
  unchecked::solve_triangular<ValueOf<B>>(context, a, as_matrix(b), options);
}

}  // namespace tilework
