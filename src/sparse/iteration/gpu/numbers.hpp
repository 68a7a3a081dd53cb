// The scalars of the BLAS kernels, which these kernels use too.
#pragma once

#include <tilework/simt/fold.hpp>

#include "blas/common/gpu/strided.hpp"
#include "sparse/iteration/gpu/launches.hpp"

namespace tilework::sparse::gpu {

using blas::gpu::Add;
using blas::gpu::multiply_add;
using blas::gpu::Number;

template <class T>
const Number<T>* in_kernel(const T* p) {
  return reinterpret_cast<const Number<T>*>(p);
}
template <class T>
Number<T>* in_kernel(T* p) {
  return reinterpret_cast<Number<T>*>(p);
}
template <Scalar T>
Number<T> number_of(T x) {
  return blas::gpu::number<Number<T>>(std::real(x), std::imag(x));
}

template <class K>
TILEWORK_DEVICE K product(K x, K y) {
  return multiply_add(x, y, K{});
}

}  // namespace tilework::sparse::gpu
