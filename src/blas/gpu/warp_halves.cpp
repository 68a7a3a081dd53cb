#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gpu_kernels.hpp"

namespace tilework {

void add_half_kernels(GpuKernels& kernels) {
  using detail::gpu::NoFunctor;
  detail::gpu::add_warp_kernels<NumberFormat::f16, NoFunctor>(kernels);
  detail::gpu::add_warp_kernels<NumberFormat::bf16, NoFunctor>(kernels);
}

}  // namespace tilework
