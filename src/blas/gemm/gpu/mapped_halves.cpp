// Instantiates Hopper's TMA kernels for f16 and bf16.
#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gemm/gpu/catalogue.hpp"

namespace tilework::blas {

void add_half_mapped_kernels(GpuKernels& kernels) {
  detail::gpu::add_mapped_kernels<NumberFormat::f16, detail::gpu::NoFunctor>(kernels);
  detail::gpu::add_mapped_kernels<NumberFormat::bf16, detail::gpu::NoFunctor>(kernels);
}

}  // namespace tilework::blas
