#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gpu_kernels.hpp"

namespace tilework {

void add_half_mapped_kernels(GpuKernels& kernels) {
  detail::gpu::add_mapped_kernels<NumberFormat::f16, detail::gpu::NoFunctor>(kernels);
  detail::gpu::add_mapped_kernels<NumberFormat::bf16, detail::gpu::NoFunctor>(kernels);
}

}  // namespace tilework
