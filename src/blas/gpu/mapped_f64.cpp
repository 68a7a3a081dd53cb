#include <tilework/blas/gpu/kernels.hpp>

#include "blas/gpu_kernels.hpp"

namespace tilework {

void add_f64_mapped_kernels(GpuKernels& kernels) {
  detail::gpu::add_mapped_kernels<NumberFormat::f64, detail::gpu::NoFunctor>(kernels);
}

}  // namespace tilework
