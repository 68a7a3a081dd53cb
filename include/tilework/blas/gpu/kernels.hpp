// The GPU's kernels, and the tiles that each is compiled with.
#pragma once

#include <tilework/blas/gpu/staged.hpp>
#if TILEWORK_HAS_MMA
#include <tilework/blas/gpu/pipelined.hpp>
#endif

namespace tilework::detail::gpu {

template <class Kernel, class Functor>
GpuKernel describe(std::string_view name, GpuKernel::Method method, NumberFormat format, double speed) {
  return {.name = name,
          .method = method,
          .format = format,
          .rows = Kernel::rows,
          .cols = Kernel::cols,
          .speed = speed,
          .runs_on = [](Device device) { return include(matrix_units(device), Kernel::units); },
          .multiply = Kernel::launch,
          .add_partial_sums = AddPartialSums<typename Kernel::Sum, Functor>::launch};
}

/// These fit the 64 KiB of shared memory that every GPU has.
template <NumberFormat Format, class Functor>
void add_fma_kernels(std::vector<GpuKernel>& kernels) {
  using T = KernelType<Format>;
  const auto add = [&]<Tiling Shape>(std::string_view name) {
    kernels.push_back(describe<Staged<Fma<T>, Shape, Functor>, Functor>(name, GpuKernel::Method::fma, Format, 1));
  };
#if defined(__HIPCC__)
  constexpr bool is_short_of_registers = true;  // hipcc keeps far more addresses in them.
#else
  constexpr bool is_short_of_registers = false;
#endif
  constexpr int team_rows = is_short_of_registers && sizeof(T) == 16 ? 16 : 32;
  if constexpr (sizeof(T) == 16 || is_short_of_registers) {
    add.template operator()<Tiling{64, 64, team_rows, 32, 2}>("fma-64x64");
  } else {
    add.template operator()<Tiling{128, 64, 64, sizeof(T) == 4 ? 64 : 32, 2}>("fma-128x64");
  }
  add.template operator()<Tiling{32, 32, team_rows, 32, 2}>("fma-32x32");
}

/// NVIDIA's fit the 99 KiB that the least of those GPUs has.
template <NumberFormat Format, class Functor>
void add_warp_kernels([[maybe_unused]] std::vector<GpuKernel>& kernels) {
  using T = KernelType<Format>;
  [[maybe_unused]] constexpr double speed = 16.0 / sizeof(T);
#if TILEWORK_HAS_MMA
  constexpr auto method = Format == NumberFormat::f32 ? GpuKernel::Method::tf32 : GpuKernel::Method::warp;
  kernels.push_back(
      describe<Staged<Mma<T>, Tiling{128, 128, 64, 32, 3}, Functor>, Functor>("mma-128x128", method, Format, speed));
  kernels.push_back(
      describe<Staged<Mma<T>, Tiling{64, 64, 32, 32, 4}, Functor>, Functor>("mma-64x64", method, Format, speed));
#endif
#if TILEWORK_HAS_MFMA
  kernels.push_back(describe<Staged<Mfma<T>, Tiling{128, 64, 64, 32, 2}, Functor>, Functor>(
      "mfma-128x64", GpuKernel::Method::warp, Format, speed));
#endif
}

template <NumberFormat Format, class Functor>
void add_warpgroup_kernels([[maybe_unused]] std::vector<GpuKernel>& kernels) {
#if TILEWORK_HAS_MMA
  using T = KernelType<Format>;
  constexpr double speed = 28.0 / sizeof(T);
  constexpr auto method = GpuKernel::Method::warpgroup;
  if constexpr (sizeof(T) == 2)
    kernels.push_back(describe<Pipelined<T, 256, Functor>, Functor>("wgmma-128x256", method, Format, speed));
  kernels.push_back(describe<Pipelined<T, 128, Functor>, Functor>("wgmma-128x128", method, Format, speed));
#endif
}

/// All that can multiply these types, the fastest first.
template <NumberFormat A, NumberFormat B, class Functor>
std::vector<GpuKernel> kernels_for() {
  std::vector<GpuKernel> kernels;
  if constexpr (sum_format(A, B).has_value() && !is_complex_format(A)) {
    if constexpr (is_float8(A)) add_warpgroup_kernels<NumberFormat::e4m3, Functor>(kernels);
    if constexpr (A == B && element_size(A) == 2) add_warpgroup_kernels<A, Functor>(kernels);
    add_warp_kernels<staged_format(A, B), Functor>(kernels);
    add_fma_kernels<*sum_format(A, B), Functor>(kernels);
  }
  return kernels;
}

}  // namespace tilework::detail::gpu
