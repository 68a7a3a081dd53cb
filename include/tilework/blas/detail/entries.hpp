// The library's entries that this layer's templates call, once they have deduced the scalar type.
#pragma once

#include <vector>

#include <tilework/array/detail/any_view.hpp>
#include <tilework/array/triangular.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework {

template <RealScalar R>
struct PlaneMap;
template <Scalar T>
struct RankUpdateOptions;
template <Scalar T>
struct SymmetricOptions;
template <Scalar T>
struct TriangularOptions;

namespace detail {

// gemm.hpp

TILEWORK_API void check_product_shapes(const Context& context, const AnyView& a, const AnyView& b);

/// A read-only operand, whose type follows from the output's.
template <class T>
using Input = std::type_identity_t<MatrixView<const T>>;

// norm.hpp

template <Scalar T>
TILEWORK_API std::vector<Real<T>> column_sums(const Context& context, const MatrixView<const T>& a);
template <Scalar T>
TILEWORK_API Real<T> one_norm(const Context& context, const MatrixView<const T>& a);
template <Scalar T>
TILEWORK_API Real<T> hermitian_norm(const Context& context, const Triangular<const T>& a);

// vector.hpp

template <class T>
using VectorInput = std::type_identity_t<VectorView<const T>>;
template <Scalar T>
TILEWORK_API void scale(const Context& context, T alpha, const VectorView<T>& y);
template <Scalar T>
TILEWORK_API void add_scaled(const Context& context, T alpha, const VectorInput<T>& x, const VectorView<T>& y);
template <Scalar T>
TILEWORK_API void swap_elements(const Context& context, const VectorView<T>& x, const VectorView<T>& y);
template <Scalar T>
TILEWORK_API void rotate(const Context& context, const PlaneMap<Real<T>>& map, const VectorView<T>& x,
                         const VectorView<T>& y);
template <Scalar T>
TILEWORK_API T dot(const Context& context, const VectorInput<T>& x, const VectorInput<T>& y);
template <Scalar T>
TILEWORK_API Real<T> two_norm(const Context& context, const VectorInput<T>& x);
template <Scalar T>
TILEWORK_API Real<T> magnitude_sum(const Context& context, const VectorInput<T>& x);
template <Scalar T>
TILEWORK_API Index largest_magnitude(const Context& context, const VectorInput<T>& x);

// triangular.hpp

template <class T>
using TriangularInput = std::type_identity_t<Triangular<const T>>;
template <Scalar T>
TILEWORK_API void solve_triangular(const Context& context, const TriangularInput<T>& a, const MatrixView<T>& b,
                                   const TriangularOptions<T>& options);
template <Scalar T>
TILEWORK_API void multiply_triangular(const Context& context, const TriangularInput<T>& a, const MatrixView<T>& b,
                                      const TriangularOptions<T>& options);

// symmetric.hpp

template <Scalar T>
TILEWORK_API void multiply_symmetric(const Context& context, const TriangularInput<T>& a, const Input<T>& b,
                                     const MatrixView<T>& c, const SymmetricOptions<T>& options);
template <Scalar T>
TILEWORK_API void rank_k_update(const Context& context, const Input<T>& a, const Triangular<T>& c,
                                const RankUpdateOptions<T>& options);
template <Scalar T>
TILEWORK_API void rank_2k_update(const Context& context, const Input<T>& a, const Input<T>& b, const Triangular<T>& c,
                                 const RankUpdateOptions<T>& options);

}  // namespace detail
}  // namespace tilework
