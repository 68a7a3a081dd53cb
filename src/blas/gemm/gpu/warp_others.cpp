// Instantiates the warp-level MMA kernels for f32, c64 and i8.
#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gemm/gpu/catalogue.hpp"

namespace tilework::blas {

void add_other_warp_kernels(GpuKernels& kernels) {
  detail::gpu::add_warp_kernels<NumberFormat::f32, detail::gpu::NoFunctor>(kernels);
  detail::gpu::add_warp_kernels<NumberFormat::c64, detail::gpu::NoFunctor>(kernels);
  detail::gpu::add_warp_kernels<NumberFormat::i8, detail::gpu::NoFunctor>(kernels);
}

}  // namespace tilework::blas
