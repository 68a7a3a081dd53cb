// What the files under gpu/ provide. The kernels are spread over them so that none takes long to compile. The files are
// named for a `Method` and its formats: fma (multiply-adds), warp (MMA) and mapped (Hopper, with TMA).
#pragma once

#include "blas/mixed/problems.hpp"

namespace tilework::blas {

using GpuKernels = std::vector<detail::GpuKernel>;

void add_f64_mapped_kernels(GpuKernels& kernels);
void add_half_mapped_kernels(GpuKernels& kernels);
void add_other_mapped_kernels(GpuKernels& kernels);
void add_half_warp_kernels(GpuKernels& kernels);
void add_f64_warp_kernels(GpuKernels& kernels);
void add_other_warp_kernels(GpuKernels& kernels);
void add_sparse_kernels(GpuKernels& kernels);
void add_f64_fma_kernels(GpuKernels& kernels);
void add_f32_fma_kernels(GpuKernels& kernels);
void add_i32_fma_kernels(GpuKernels& kernels);
void add_complex_fma_kernels(GpuKernels& kernels);

/// Queues a copy of problems to a GPU's memory. They travel as kernels' arguments, which a graph can record.
void send_problems(const Context& context, std::span<const Problem> problems, Problem* to);

}  // namespace tilework::blas
