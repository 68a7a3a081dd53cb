// What the GPU's code should take from measurement. The sweep of `tools/gpu-check` prints the rows of both tables.
// Until it has run, they are estimates from an H100's peak rates.
#pragma once

#include <cstdlib>
#include <string_view>

#include <tilework/base/number_format.hpp>

namespace tilework::gpu_tuning {

/// The rates are those of an H100, which has this many multiprocessors. On other GPUs only their ratios count.
inline constexpr int multiprocessors = 132;

struct KernelRate {
  NumberFormat format;
  std::string_view kernel;
  /// In a large product.
  double teraflops;
};

// clang-format off
inline constexpr KernelRate kernel_rates[]{
    {NumberFormat::f64, "dmma-128x64", 58},
    {NumberFormat::f64, "dmma-64x64", 50},
    {NumberFormat::f64, "mma-128x128", 40},
    {NumberFormat::f64, "mma-64x64", 35},
    {NumberFormat::f64, "fma-128x64", 20},
    {NumberFormat::f64, "fma-32x32", 10},
    {NumberFormat::f32, "wgmma-256x256", 380},
    {NumberFormat::f32, "wgmma-128x256", 350},
    {NumberFormat::f32, "wgmma-128x128", 300},
    {NumberFormat::f32, "mma-128x128", 120},
    {NumberFormat::f32, "mma-64x64", 90},
    {NumberFormat::f32, "fma-128x64", 35},
    {NumberFormat::f32, "fma-32x32", 20},
    {NumberFormat::c128, "mma-64x64", 50},
    {NumberFormat::c128, "fma-64x64", 20},
    {NumberFormat::c128, "fma-32x32", 15},
    {NumberFormat::c64, "mma-64x64", 120},
    {NumberFormat::c64, "fma-128x64", 40},
    {NumberFormat::c64, "fma-32x32", 30},
    {NumberFormat::f16, "wgmma-256x256", 750},
    {NumberFormat::f16, "wgmma-128x256", 700},
    {NumberFormat::f16, "wgmma-128x128", 600},
    {NumberFormat::f16, "mma-128x128", 250},
    {NumberFormat::f16, "mma-64x64", 180},
    {NumberFormat::bf16, "wgmma-256x256", 750},
    {NumberFormat::bf16, "wgmma-128x256", 700},
    {NumberFormat::bf16, "wgmma-128x128", 600},
    {NumberFormat::bf16, "mma-128x128", 250},
    {NumberFormat::bf16, "mma-64x64", 180},
    {NumberFormat::e4m3, "wgmma-256x256", 1300},
    {NumberFormat::e4m3, "wgmma-128x256", 1200},
    {NumberFormat::e4m3, "wgmma-128x128", 1100},
    {NumberFormat::i8, "wgmma-256x256", 1500},
    {NumberFormat::i8, "wgmma-128x256", 1400},
    {NumberFormat::i8, "wgmma-128x128", 1200},
    {NumberFormat::i8, "mma-128x128", 500},
    {NumberFormat::i8, "mma-64x64", 350},
    {NumberFormat::i32, "fma-128x64", 20},
    {NumberFormat::i32, "fma-32x32", 12},
};
// clang-format on

/// AMD's kernels have not been measured, and are taken to be as fast as NVIDIA's for a warp.
constexpr double teraflops_of(NumberFormat format, std::string_view kernel) {
  for (const KernelRate& rate : kernel_rates) {
    if (rate.format == format && rate.kernel == kernel) return rate.teraflops;
  }
  return teraflops_of(format, kernel.starts_with("fma") ? "fma-32x32" : "mma-128x128");
}

struct PanelWidths {
  Index size, lu, cholesky, qr;
};

/// A matrix takes the row whose size is nearest to its own.
inline constexpr PanelWidths panel_widths[]{
    {2048, 256, 256, 128},
    {4096, 256, 256, 128},
    {8192, 512, 512, 256},
    {16384, 512, 512, 512},
};

constexpr const PanelWidths& panel_widths_for(Index size) {
  const PanelWidths* nearest = panel_widths;
  for (const PanelWidths& row : panel_widths) {
    if (2 * size > nearest->size + row.size) nearest = &row;
  }
  return *nearest;
}

/// With TILEWORK_GPU_KERNELS=simple the library does without Hopper's instructions, and without blocks that wait for
/// each other. That tells a fault of theirs from one of an algorithm.
inline bool wants_simple_kernels() {
  const char* const choice = std::getenv("TILEWORK_GPU_KERNELS");
  return choice != nullptr && std::string_view(choice) == "simple";
}

}  // namespace tilework::gpu_tuning
