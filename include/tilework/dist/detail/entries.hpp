// The compiled functions that the templates in dist/ call, once they have deduced the scalar type.
#pragma once

#include <tilework/dist/matrix.hpp>

namespace tilework::dist {

namespace detail {

// blas.hpp

template <Scalar T>
TILEWORK_API std::vector<double> column_norms(const View<const T>& a, int p,
                                              std::optional<Triangle> triangle = std::nullopt);
template <Scalar T>
TILEWORK_API double one_norm(const View<const T>& a);
template <Scalar T>
TILEWORK_API bool is_hermitian(const View<const T>& a);

// linalg.hpp

template <Scalar T>
TILEWORK_API double lu_condition(const View<const T>& factors, const VectorView<const Index>& pivots, double norm);
template <Scalar T>
TILEWORK_API double cholesky_condition(const Triangular<const T>& factor, double norm);
template <Scalar T>
TILEWORK_API double triangular_condition(const Triangular<const T>& a);

}  // namespace detail
}  // namespace tilework::dist
