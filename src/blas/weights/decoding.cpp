// With few activations each weight is used once or twice, so it goes from memory to the multiplier without a stop.
#include "blas/weights/decoding.hpp"

#include <tilework/runtime/scratch.hpp>

#include "runtime/dispatch.hpp"

namespace tilework::blas {

bool multiply_while_decoding(const Context& context, const Problem& problem, const CustomEpilogue* custom) {
  if (problem.quantization.coding == Coding::plain || problem.c.cols > most_decoding_cols || problem.depth() == 0)
    return false;
  constexpr Index task_rows = 256;
  /// Sums of this many terms are added to the total, which keeps long ones accurate.
  constexpr Index layer_terms = 1024;
  const Index m = problem.c.rows;
  const Index n = problem.c.cols;
  const Index height = problem.a.matrix.col_stride;
  const auto cols = static_cast<Index>(std::bit_ceil(static_cast<std::uint64_t>(n)));
  const Index padded_depth = round_up(problem.depth(), decoding_step);

  const Scratch<float> factors(context, cols * padded_depth);
  std::fill_n(factors.data(), cols * padded_depth, 0.0F);
  runtime::kernels<EncodingKernels>(context).encode(
      problem.b.matrix, Encoding::f32, dense_matrix(factors.data(), NumberFormat::f32, n, problem.depth(), cols));

  // A group's sums are scaled only at its end, and until then are up to 2⁶⁰ times the factors.
  int are_huge = 0;
  for (const float x : std::span(factors.data(), cols * padded_depth)) are_huge |= std::abs(x) > 0x1p64F ? 1 : 0;
  if (are_huge != 0) return false;

  const auto multiply = runtime::kernels<DecodingKernels>(context).multiply;
  const auto finish = runtime::kernels<EpilogueKernels>(context).finish;
  const int threads = threads_for_product(context, static_cast<double>(m * (cols + 1) * padded_depth) / 8);
  const Index block = std::min(round_up(divide_up(m, threads), height), task_rows);
  parallel_for_blocks(threads, m, block, [&](Index first, Index count) {
    alignas(cache_line) float sums[task_rows * most_decoding_cols]{};
    for_each_block({first, count}, height, [&](Range rows) {
      const CodedPanel panel(problem, rows.first);
      for_each_block({0, padded_depth}, layer_terms, [&](Range terms) {
        multiply(panel, terms, factors.data(), cols, sums + (rows.first - first), task_rows);
      });
    });
    finish(problem, dense_matrix(sums, NumberFormat::f32, count, n, task_rows), first, 0, custom);
  });
  return true;
}

}  // namespace tilework::blas
