#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gpu_kernels.hpp"

namespace tilework {

void add_real_fma_kernels(GpuKernels& kernels) {
  using detail::gpu::NoFunctor;
  detail::gpu::add_fma_kernels<NumberFormat::f64, NoFunctor>(kernels);
  detail::gpu::add_fma_kernels<NumberFormat::f32, NoFunctor>(kernels);
  detail::gpu::add_fma_kernels<NumberFormat::i32, NoFunctor>(kernels);
}

}  // namespace tilework
