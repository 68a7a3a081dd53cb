#pragma once

#include "blas/product.hpp"

namespace tilework {

/// Multiplies and returns true if C is a vector, and the matrix can be streamed through once where it lies.
template <Scalar T>
bool multiply_if_vector(const Context& context, const Product<T>& product);

}  // namespace tilework
