#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gpu_kernels.hpp"

namespace tilework {

void add_other_mapped_kernels(GpuKernels& kernels) {
  detail::gpu::add_mapped_kernels<NumberFormat::e4m3, detail::gpu::NoFunctor>(kernels);
  detail::gpu::add_mapped_kernels<NumberFormat::i8, detail::gpu::NoFunctor>(kernels);
  detail::gpu::add_mapped_kernels<NumberFormat::f32, detail::gpu::NoFunctor>(kernels);
}

}  // namespace tilework
