#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gpu_kernels.hpp"

namespace tilework {

void add_other_warp_kernels(GpuKernels& kernels) {
  using detail::gpu::NoFunctor;
  detail::gpu::add_warp_kernels<NumberFormat::f64, NoFunctor>(kernels);
  detail::gpu::add_warp_kernels<NumberFormat::f32, NoFunctor>(kernels);
  detail::gpu::add_warp_kernels<NumberFormat::i8, NoFunctor>(kernels);
}

}  // namespace tilework
