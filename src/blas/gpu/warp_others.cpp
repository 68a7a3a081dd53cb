#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gpu_kernels.hpp"

namespace tilework {

void add_other_warp_kernels(GpuKernels& kernels) {
  detail::gpu::add_warp_kernels<NumberFormat::f32, detail::gpu::NoFunctor>(kernels);
  detail::gpu::add_warp_kernels<NumberFormat::c64, detail::gpu::NoFunctor>(kernels);
  detail::gpu::add_warp_kernels<NumberFormat::i8, detail::gpu::NoFunctor>(kernels);
}

}  // namespace tilework
