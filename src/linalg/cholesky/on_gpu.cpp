#include "linalg/cholesky/gpu/launches.hpp"
#include "linalg/cholesky/kernels.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

template <Scalar T>
constinit const CholeskyKernels<T> CholeskyKernels<T>::on_gpu{.leaf_size = gpu::cholesky_leaf_size<T>,
                                                              .factor_leaf = gpu::factor_cholesky_leaf<T>};

TILEWORK_INSTANTIATE_TABLE(CholeskyKernels, on_gpu)

}  // namespace tilework::linalg
