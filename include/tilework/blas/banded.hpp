// BLAS level 2 on the CPU, for a matrix whose columns are each contiguous. One description covers BLAS's full, band and
// packed storage, so each algorithm is written once. Nothing is checked.
#pragma once

#include <tilework/array/triangular.hpp>
#include <tilework/blas/vector.hpp>

namespace tilework::unchecked {

/// Column j holds the rows from j − `above` to j + `below`, contiguously. Column j + 1 starts `stride` + j·`growth`
/// elements after column j, which allows packed storage. The flags say what the stored matrix stands for.
template <class T>
struct Banded {
  T* data;
  Index rows, cols;
  Index below, above;
  Index stride, growth = 0;
  bool is_transposed = false;
  bool is_conjugated = false;

  /// The address that row 0 of column j would have, even if that row is not stored.
  constexpr T* column(Index j) const { return data + j * stride + growth * (j * (j - 1) / 2); }
};

/// y = α·A·x + β·y
template <Scalar T>
TILEWORK_API void multiply_banded(const Context& context, T alpha, const Banded<const T>& a,
                                  const detail::VectorInput<T>& x, T beta, const VectorView<T>& y);

/// y = α·A·x + β·y, where the stored triangle stands for a Hermitian matrix.
template <Scalar T>
TILEWORK_API void multiply_banded_hermitian(const Context& context, T alpha, const Banded<const T>& a,
                                            const detail::VectorInput<T>& x, T beta, const VectorView<T>& y);

/// x = A·x, and x = A⁻¹·x, for a triangular A.
template <Scalar T>
TILEWORK_API void multiply_banded_triangular(const Context& context, const Banded<const T>& a, Diagonal diagonal,
                                             const VectorView<T>& x);
template <Scalar T>
TILEWORK_API void solve_banded_triangular(const Context& context, const Banded<const T>& a, Diagonal diagonal,
                                          const VectorView<T>& x);

/// A += α·x·yᵀ, where A is stored. It may not be conjugated.
template <Scalar T>
TILEWORK_API void add_outer_product(const Context& context, T alpha, const detail::VectorInput<T>& x,
                                    const detail::VectorInput<T>& y, const Banded<T>& a);

}  // namespace tilework::unchecked
