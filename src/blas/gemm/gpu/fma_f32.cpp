#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gemm/gpu/catalogue.hpp"

namespace tilework::blas {

void add_f32_fma_kernels(GpuKernels& kernels) {
  detail::gpu::add_fma_kernels<NumberFormat::f32, detail::gpu::NoFunctor>(kernels);
}

}  // namespace tilework::blas
