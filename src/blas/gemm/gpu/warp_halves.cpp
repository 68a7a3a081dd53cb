#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gemm/gpu/catalogue.hpp"

namespace tilework::blas {

void add_half_warp_kernels(GpuKernels& kernels) {
  using detail::gpu::NoFunctor;
  detail::gpu::add_warp_kernels<NumberFormat::f16, NoFunctor>(kernels);
  detail::gpu::add_warp_kernels<NumberFormat::bf16, NoFunctor>(kernels);
}

}  // namespace tilework::blas
