// Instantiates Hopper's TMA kernels for 8-bit floats, i8 and tf32.
#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gemm/gpu/catalogue.hpp"

namespace tilework::blas {

void add_other_mapped_kernels(GpuKernels& kernels) {
  detail::gpu::add_mapped_kernels<NumberFormat::e4m3, detail::gpu::NoFunctor>(kernels);
  detail::gpu::add_mapped_kernels<NumberFormat::i8, detail::gpu::NoFunctor>(kernels);
  detail::gpu::add_mapped_kernels<NumberFormat::f32, detail::gpu::NoFunctor>(kernels);
}

}  // namespace tilework::blas
