// Measured tuning data for GPUs, from an H100 SXM. The sweep of `tools/gpu-check` prints the rows of both tables.
#pragma once

#include <cstdlib>
#include <string_view>

#include <tilework/base/number_format.hpp>

namespace tilework::runtime::gpu_tuning {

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
    {NumberFormat::f64, "dmma-128x64", 59.1},
    {NumberFormat::f64, "dmma-64x64", 55.7},
    {NumberFormat::f64, "mma-128x128", 51.5},
    {NumberFormat::f64, "mma-64x64", 32.2},
    {NumberFormat::f64, "fma-128x64", 11.9},
    {NumberFormat::f64, "fma-32x32", 10.6},
    {NumberFormat::f32, "wgmma-256x256", 402},
    {NumberFormat::f32, "wgmma-128x256", 368},
    {NumberFormat::f32, "wgmma-128x128", 260},
    {NumberFormat::f32, "mma-128x128", 81.4},
    {NumberFormat::f32, "mma-64x64", 64.5},
    {NumberFormat::f32, "fma-128x64", 31},
    {NumberFormat::f32, "fma-32x32", 21.4},
    {NumberFormat::c128, "mma-64x64", 42.8},
    {NumberFormat::c128, "fma-64x64", 14.4},
    {NumberFormat::c128, "fma-32x32", 16.8},
    {NumberFormat::c64, "mma-64x64", 82.3},
    {NumberFormat::c64, "fma-128x64", 36},
    {NumberFormat::c64, "fma-32x32", 29.7},
    {NumberFormat::f16, "wgmma-256x256", 743},
    {NumberFormat::f16, "wgmma-128x256", 708},
    {NumberFormat::f16, "wgmma-128x128", 474},
    {NumberFormat::f16, "mma-128x128", 328},
    {NumberFormat::f16, "mma-64x64", 163},
    {NumberFormat::bf16, "wgmma-256x256", 778},
    {NumberFormat::bf16, "wgmma-128x256", 741},
    {NumberFormat::bf16, "wgmma-128x128", 480},
    {NumberFormat::bf16, "mma-128x128", 342},
    {NumberFormat::bf16, "mma-64x64", 164},
    {NumberFormat::e4m3, "wgmma-256x256", 1340},
    {NumberFormat::e4m3, "wgmma-128x256", 1220},
    {NumberFormat::e4m3, "wgmma-128x128", 928},
    {NumberFormat::i8, "wgmma-256x256", 1530},
    {NumberFormat::i8, "wgmma-128x256", 1460},
    {NumberFormat::i8, "wgmma-128x128", 1010},
    {NumberFormat::i8, "mma-128x128", 623},
    {NumberFormat::i8, "mma-64x64", 355},
    {NumberFormat::i32, "fma-128x64", 8.1},
    {NumberFormat::i32, "fma-32x32", 6.67},
};
// clang-format on

/// A kernel that is not in the table, such as AMD's, gets the rate of fma-32x32 or of mma-128x128.
constexpr double teraflops_of(NumberFormat format, std::string_view kernel) {
  for (const KernelRate& rate : kernel_rates) {
    if (rate.format == format && rate.kernel == kernel) return rate.teraflops;
  }
  if (kernel.starts_with("tf32x3")) return teraflops_of(format, "mma-128x128") / 2;  // Unmeasured. It is asked for.
  return teraflops_of(format, kernel.starts_with("fma") ? "fma-32x32" : "mma-128x128");
}

struct PanelWidths {
  Index size, lu, cholesky, qr;
};

/// A matrix takes the row whose size is nearest to its own.
inline constexpr PanelWidths panel_widths[]{
    {2048, 128, 128, 512},
    {4096, 128, 128, 512},
    {8192, 512, 256, 256},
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
/// each other. This helps to tell whether a fault lies in those features or in an algorithm.
inline bool wants_simple_kernels() {
  const char* const choice = std::getenv("TILEWORK_GPU_KERNELS");
  return choice != nullptr && std::string_view(choice) == "simple";
}

}  // namespace tilework::runtime::gpu_tuning
