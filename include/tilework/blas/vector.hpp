// Operations on vectors (BLAS level 1), on the CPU. Sums have the same bits for every stride and thread count.
#pragma once

#include <tilework/array/detail/any_view.hpp>
#include <tilework/blas/detail/entries.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework {

template <class A>
concept VectorLike = MatrixLike<A> && (ViewOf<A>::rank == 1);
template <class A, class T>
concept VectorOf = VectorLike<A> && std::same_as<ValueOf<A>, T>;

/// The real 2×2 matrix that takes (x, y) to (xx·x + xy·y, yx·x + yy·y).
template <RealScalar R>
struct PlaneMap {
  R xx, xy, yx, yy;
};

/// y = α·y (BLAS: scal). NaN stays NaN even if α is 0.
template <VectorLike Y>
void scale(const Context& context, ValueOf<Y> alpha, Y&& y) {
  detail::scale(context, alpha, y.view());
}

/// y += α·x (BLAS: axpy).
template <VectorLike Y, VectorOf<ValueOf<Y>> X>
void add_scaled(const Context& context, ValueOf<Y> alpha, const X& x, Y&& y) {
  detail::add_scaled(context, alpha, x.view(), y.view());
}

template <VectorLike Y, VectorOf<ValueOf<Y>> X>
void swap_elements(const Context& context, X&& x, Y&& y) {
  detail::swap_elements(context, x.view(), y.view());
}

/// Maps each pair (xᵢ, yᵢ) (BLAS: rot, rotm).
template <VectorLike Y, VectorOf<ValueOf<Y>> X>
void rotate(const Context& context, const PlaneMap<Real<ValueOf<Y>>>& map, X&& x, Y&& y) {
  detail::rotate(context, map, x.view(), y.view());
}

/// Σ xᵢ·yᵢ. For the inner product of complex vectors, pass `x.conjugated()`.
template <VectorLike X, VectorOf<ValueOf<X>> Y>
ValueOf<X> dot(const Context& context, const X& x, const Y& y) {
  return detail::dot<ValueOf<X>>(context, x.view(), y.view());
}

/// ‖x‖₂, which overflows or underflows only if the result does (BLAS: nrm2).
template <VectorLike X>
Real<ValueOf<X>> two_norm(const Context& context, const X& x) {
  return detail::two_norm<ValueOf<X>>(context, x.view());
}

/// The sum of the magnitudes |re xᵢ| + |im xᵢ| (BLAS: asum).
template <VectorLike X>
Real<ValueOf<X>> magnitude_sum(const Context& context, const X& x) {
  return detail::magnitude_sum<ValueOf<X>>(context, x.view());
}

/// The index of the first largest |re xᵢ| + |im xᵢ|, or −1 if x is empty (BLAS: iamax). A NaN counts only at index 0.
template <VectorLike X>
Index largest_magnitude(const Context& context, const X& x) {
  return detail::largest_magnitude<ValueOf<X>>(context, x.view());
}

/// Versions that do not check their arguments.
namespace unchecked {
template <Scalar T>
TILEWORK_API void scale(const Context& context, T alpha, const VectorView<T>& y);
template <Scalar T>
TILEWORK_API void add_scaled(const Context& context, T alpha, const detail::VectorInput<T>& x, const VectorView<T>& y);
template <Scalar T>
TILEWORK_API void swap_elements(const Context& context, const VectorView<T>& x, const VectorView<T>& y);
template <Scalar T>
TILEWORK_API void rotate(const Context& context, const PlaneMap<Real<T>>& map, const VectorView<T>& x,
                         const VectorView<T>& y);
template <Scalar T>
TILEWORK_API T dot(const Context& context, const detail::VectorInput<T>& x, const detail::VectorInput<T>& y);
template <Scalar T>
TILEWORK_API Real<T> two_norm(const Context& context, const detail::VectorInput<T>& x);
template <Scalar T>
TILEWORK_API Real<T> magnitude_sum(const Context& context, const detail::VectorInput<T>& x);
template <Scalar T>
TILEWORK_API Index largest_magnitude(const Context& context, const detail::VectorInput<T>& x);
}  // namespace unchecked

}  // namespace tilework
