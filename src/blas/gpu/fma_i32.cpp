#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gpu_kernels.hpp"

namespace tilework {

void add_i32_fma_kernels(GpuKernels& kernels) {
  detail::gpu::add_fma_kernels<NumberFormat::i32, detail::gpu::NoFunctor>(kernels);
}

}  // namespace tilework
