#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gemm/gpu/catalogue.hpp"

namespace tilework::blas {

void add_complex_fma_kernels(GpuKernels& kernels) {
  using detail::gpu::NoFunctor;
  detail::gpu::add_fma_kernels<NumberFormat::c128, NoFunctor>(kernels);
  detail::gpu::add_fma_kernels<NumberFormat::c64, NoFunctor>(kernels);
}

}  // namespace tilework::blas
