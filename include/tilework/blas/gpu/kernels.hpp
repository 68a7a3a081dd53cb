// The GPU's kernels, and the tiles that each is compiled with.
#pragma once

#include <tilework/blas/gpu/partial_sums.hpp>
#include <tilework/blas/gpu/staged.hpp>
#if TILEWORK_HAS_MMA
#include <tilework/blas/gpu/doubles.hpp>
#include <tilework/blas/gpu/pipelined.hpp>
#endif

namespace tilework::detail::gpu {

template <class Kernel, class Functor>
GpuKernel describe(std::string_view name, GpuKernel::Method method, NumberFormat format) {
  int cluster = 1;
  decltype(GpuKernel::add_shares) add_shares = nullptr;
  if constexpr (requires { Kernel::cluster; }) {
    cluster = Kernel::cluster;
    add_shares = AddShares<typename Kernel::Sum, Functor>::launch;
  }
  return {.name = name,
          .method = method,
          .format = format,
          .rounds_to_tf32 =
              (format == NumberFormat::f32 || format == NumberFormat::c64) && include(Kernel::units, MatrixUnits::mma),
          .rows = Kernel::rows,
          .cols = Kernel::cols,
          .cluster = cluster,
          .runs_on = [](Device device) { return include(matrix_units(device), Kernel::units); },
          .multiply = Kernel::launch,
          .add_partial_sums = AddPartialSums<typename Kernel::Sum, Functor>::launch,
          .add_shares = add_shares};
}

/// These fit the 64 KiB of shared memory that every GPU has.
template <NumberFormat Format, class Functor>
void add_fma_kernels(std::vector<GpuKernel>& kernels) {
  using T = KernelType<Format>;
  const auto add = [&]<Tiling Shape>(std::string_view name) {
    kernels.push_back(describe<Staged<Fma<T>, Shape, Functor>, Functor>(name, GpuKernel::Method::fma, Format));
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
  using T [[maybe_unused]] = KernelType<Format>;
  [[maybe_unused]] const auto add = [&]<class Atom, Tiling Shape>(std::string_view name) {
    kernels.push_back(describe<Staged<Atom, Shape, Functor>, Functor>(name, GpuKernel::Method::warp, Format));
  };
#if TILEWORK_HAS_MMA
  if constexpr (!is_pair<T>) add.template operator()<Mma<T>, Tiling{128, 128, 64, 32, 3}>("mma-128x128");
  add.template operator()<Mma<T>, Tiling{64, 64, 32, 32, 4}>("mma-64x64");
  if constexpr (Format == NumberFormat::f32) {
    using Split = Staged<SplitMma, Tiling{64, 64, 32, 32, 4}, Functor>;
    kernels.push_back(describe<Split, Functor>("tf32x3-64x64", GpuKernel::Method::tf32x3, Format));
  }
#endif
#if TILEWORK_HAS_MFMA
  if constexpr (!is_pair<T>) add.template operator()<Mfma<T>, Tiling{128, 64, 64, 32, 2}>("mfma-128x64");
#endif
}

template <NumberFormat Format, class Functor>
void add_mapped_kernels([[maybe_unused]] std::vector<GpuKernel>& kernels) {
#if TILEWORK_HAS_MMA
  using T = KernelType<Format>;
  const auto add = [&]<class Kernel>(std::string_view name) {
    kernels.push_back(describe<Kernel, Functor>(name, GpuKernel::Method::mapped, Format));
  };
  if constexpr (Format == NumberFormat::f64) {
    add.template operator()<Doubles<Tiling{128, 64, 64, 32, 4}, Functor>>("dmma-128x64");
    add.template operator()<Doubles<Tiling{64, 64, 32, 32, 4}, Functor>>("dmma-64x64");
  } else {
    add.template operator()<Pipelined<T, 256, 2, Functor>>("wgmma-256x256");
    add.template operator()<Pipelined<T, 256, 1, Functor>>("wgmma-128x256");
    add.template operator()<Pipelined<T, 128, 1, Functor>>("wgmma-128x128");
  }
#endif
}

/// All that can multiply these types, the fastest first.
template <NumberFormat A, NumberFormat B, class Functor>
std::vector<GpuKernel> kernels_for() {
  std::vector<GpuKernel> kernels;
  if constexpr (sum_format(A, B).has_value() && !is_complex_format(A)) {
    if constexpr (is_float8(A) || A == B) add_mapped_kernels<is_float8(A) ? NumberFormat::e4m3 : A, Functor>(kernels);
    add_warp_kernels<staged_format(A, B), Functor>(kernels);
    add_fma_kernels<*sum_format(A, B), Functor>(kernels);
  }
  return kernels;
}

}  // namespace tilework::detail::gpu
