// Products, triangular solves and norms. The operands may have any distributions, and may not overlap.
#pragma once

#include <tilework/blas/triangular.hpp>
#include <tilework/dist/detail/entries.hpp>
#include <tilework/dist/matrix.hpp>

namespace tilework::dist {

/// C = α·A·B + β·C (PBLAS: gemm).
template <Scalar T>
TILEWORK_API void gemm(const Input<T>& a, const Input<T>& b, const View<T>& c,
                       const Coefficients<T>& coefficients = {});

/// Overwrites B with A⁻¹·B. For the right side, transpose both (PBLAS: trsm).
template <Scalar T>
TILEWORK_API void solve_triangular(const TriangularInput<T>& a, const View<T>& b);

/// Overwrites the upper triangle of a square matrix on the host with the mirror image of the lower one.
template <Scalar T>
TILEWORK_API void make_hermitian(const View<T>& a);

/// The Euclidean length of each column, on every rank.
template <class T>
std::vector<double> column_lengths(const View<T>& a) {
  return detail::column_norms<std::remove_const_t<T>>(a, 2);
}

/// The largest column sum of absolute values; NaN if any element is NaN.
template <class T>
double one_norm(const View<T>& a) {
  return detail::one_norm<std::remove_const_t<T>>(a);
}
template <class T>
double infinity_norm(const View<T>& a) {
  return dist::one_norm(a.transposed());
}

/// Whether A = Aᴴ exactly.
template <class T>
bool is_hermitian(const View<T>& a) {
  return detail::is_hermitian<std::remove_const_t<T>>(a);
}

}  // namespace tilework::dist
