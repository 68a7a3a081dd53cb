#pragma once

#include "blas/gemm/product.hpp"

namespace tilework::blas {

/// Multiplies and returns true if C is a vector, and the matrix can be streamed through once where it lies.
template <Scalar T>
bool multiply_if_vector(const Context& context, const Product<T>& product);

}  // namespace tilework::blas
