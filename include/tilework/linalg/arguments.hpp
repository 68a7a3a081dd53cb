// Parameters that take a view or an owning array alike. Their element type follows from another argument's.
#pragma once

#include <tilework/array/array.hpp>
#include <tilework/linalg/detail/argument.hpp>

namespace tilework {

template <Scalar T>
using Complex = std::complex<Real<T>>;

/// A vector counts as one column. Pass `{}` for an optional output that is not wanted.
template <class T>
using MatrixArgument = std::type_identity_t<detail::Argument<T, 2>>;
template <class T>
using VectorArgument = std::type_identity_t<detail::Argument<T, 1>>;

}  // namespace tilework
