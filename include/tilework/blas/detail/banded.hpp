// A matrix that is stored in runs, against a vector (BLAS level 2), on the CPU. One description covers BLAS's full,
// band and packed storage, so each algorithm is written once. Nothing is checked.
#pragma once

#include <tilework/array/triangular.hpp>
#include <tilework/blas/vector.hpp>

namespace tilework::detail {

/// Column j holds the rows from j − `above` to j + `below`, side by side. Each is `growth` further from the one before
/// than that was from its own. The flags say what the stored matrix stands for.
template <class T>
struct Banded {
  T* data;
  Index rows, cols;
  Index below, above;
  Index stride, growth = 0;
  bool is_transposed = false;
  bool is_conjugated = false;

  /// Where row 0 would be.
  constexpr T* column(Index j) const { return data + j * stride + growth * (j * (j - 1) / 2); }
};

/// y = α·A·x + β·y
template <Scalar T>
TILEWORK_API void multiply_banded(const Context& context, T alpha, const Banded<const T>& a, const VectorInput<T>& x,
                                  T beta, const VectorView<T>& y);

/// The same, where the stored triangle stands for a Hermitian matrix.
template <Scalar T>
TILEWORK_API void multiply_banded_hermitian(const Context& context, T alpha, const Banded<const T>& a,
                                            const VectorInput<T>& x, T beta, const VectorView<T>& y);

/// x = A·x, and x = A⁻¹·x, for a triangular A.
template <Scalar T>
TILEWORK_API void multiply_banded_triangular(const Context& context, const Banded<const T>& a, Diagonal diagonal,
                                             const VectorView<T>& x);
template <Scalar T>
TILEWORK_API void solve_banded_triangular(const Context& context, const Banded<const T>& a, Diagonal diagonal,
                                          const VectorView<T>& x);

/// A += α·x·yᵀ, where A is stored. It may not be conjugated.
template <Scalar T>
TILEWORK_API void add_outer_product(const Context& context, T alpha, const VectorInput<T>& x, const VectorInput<T>& y,
                                    const Banded<T>& a);

}  // namespace tilework::detail
