// Instantiates Hopper's TMA kernels for f64.
#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gemm/gpu/catalogue.hpp"

namespace tilework::blas {

void add_f64_mapped_kernels(GpuKernels& kernels) {
  detail::gpu::add_mapped_kernels<NumberFormat::f64, detail::gpu::NoFunctor>(kernels);
}

}  // namespace tilework::blas
