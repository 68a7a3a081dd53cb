#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gemm/gpu/catalogue.hpp"

namespace tilework::blas {

void add_f64_warp_kernels(GpuKernels& kernels) {
  detail::gpu::add_warp_kernels<NumberFormat::f64, detail::gpu::NoFunctor>(kernels);
  detail::gpu::add_warp_kernels<NumberFormat::c128, detail::gpu::NoFunctor>(kernels);
}

}  // namespace tilework::blas
