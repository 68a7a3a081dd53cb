// Times every product kernel and several panel widths. It ends with the rows of src/runtime/gpu_tuning.hpp.
#include <map>

#include <fmt/ranges.h>

#include <tilework/blas/detail/dispatch.hpp>

#include "gpu/factorizations.hpp"
#include "gpu/random_product.hpp"

namespace tilework::bench {
namespace {

using enum NumberFormat;

/// Whether the kernel holds these inputs as they are, so that the rate is its own.
bool is_native(std::string_view kernel, NumberFormat input) {
  if (kernel.starts_with("fma")) return input == i8 || sum_format(input, input) == input;
  return kernel.starts_with("wgmma") || detail::staged_format(input, input) == input;
}

std::string sweep_kernels(const Context& context, Index n, Table& table) {
  table.start("TFLOP/s", "");
  std::string rows;
  for (const NumberFormat input : {f64, f32, c128, c64, f16, bf16, e4m3, i8}) {
    for (const std::string_view kernel : gemm_kernels(context, input, input, true)) {
      if (!is_native(kernel, input)) continue;
      const bool is_fma = kernel.starts_with("fma");
      const NumberFormat sums = *sum_format(input, input);
      const Index side = element_size(input) <= 2 && !is_fma ? n / 2 : n / 4;
      const ProductCase what{input, sums, side, side, side, 0, input != f64, (input == f32 || input == c64) && !is_fma};
      table.row(fmt::format("Kernel {}, {}", kernel, what.title()), what.teraflops(), [&] {
        RandomProduct product(context, what);
        const Work work = [&] { product.multiply(kernel); };
        product.check(work);
        const Times times = race(context, work);
        rows += fmt::format("    {{NumberFormat::{}, \"{}\", {:.4g}}},\n", to_string(is_fma ? sums : input), kernel,
                            what.teraflops() / times.ours);
        return times;
      });
    }
  }
  return rows;
}

std::string sweep_panels(const Context& context, Index largest, Table& table) {
  using Kind = RandomFactorization::Kind;
  table.start("TFLOP/s", "");
  std::string rows;
  for (const Index n : {largest / 8, largest / 4, largest / 2, largest}) {
    std::vector<Index> winners;
    for (const Kind kind : {Kind::lu, Kind::cholesky, Kind::qr}) {
      std::optional<RandomFactorization> problem;
      std::map<double, Index> widths_by_time;
      for (const Index width : {128, 256, 384, 512, 1024}) {
        const std::string title = fmt::format("Panels of {}, {} {}", width, RandomFactorization::names[kind], n);
        table.row(title, RandomFactorization::teraflops(kind, n), [&] {
          if (!problem) problem.emplace(context, kind, n);
          return Times{widths_by_time.emplace(problem->seconds({.panel_width = width}), width).first->first, 0};
        });
      }
      if (!widths_by_time.empty()) winners.push_back(widths_by_time.begin()->second);
    }
    if (winners.size() == 3) rows += fmt::format("    {{{}, {}}},\n", n, fmt::join(winners, ", "));
  }
  return rows;
}

void fill_table(const Context& context, Index n, Table& table) {
  require(n >= 16 && n <= 1 << 15, "the size must be from 16 to 32768");
  const std::string kernels = sweep_kernels(context, n, table), panels = sweep_panels(context, n, table);
  if (!kernels.empty()) fmt::print("\n```cpp\n// kernel_rates\n{}```\n", kernels);
  if (!panels.empty()) fmt::print("\n```cpp\n// panel_widths\n{}```\n", panels);
}

}  // namespace
}  // namespace tilework::bench

int main(int count, char** arguments) {
  return tilework::bench::tabulate({arguments, arguments + count}, "the largest side", tilework::bench::fill_table);
}
