// Which products skip the engine's planning. This is inline because at 8×8×8 even copying the views costs time.
#pragma once

#include "blas/gemm/kernels.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::blas {

/// Whether `count` runs of memory, `stride` bytes apart, would pile up in a few sets of the first-level cache.
inline bool collide_in_cache(Index stride, Index count) {
  constexpr Index way_bytes = 4 * kib;
  constexpr Index spare_ways = 4;
  const auto period = [=](Index bytes) { return std::min(bytes & -bytes, way_bytes); };
  // A stride just beside a round one creeps through the sets so slowly that it is nearly as bad.
  const Index round = (std::abs(stride) + 256) & -512, creep = std::abs(std::abs(stride) - round);
  const bool creeps = creep * spare_ways * way_bytes < cache_line * period(round);
  return period(creeps ? round : stride) * count > spare_ways * way_bytes;
}

/// Whether contiguous columns stay in the first-level cache, beside the other operands, without being packed.
template <Scalar T>
bool stays_in_cache(const MatrixView<const T>& a) {
  if (std::max(a.rows(), std::abs(a.col_stride())) * a.cols() * size_of<T> <= small_a_bytes) return true;
  return a.size() * size_of<T> <= small_a_bytes && !collide_in_cache(a.col_stride() * size_of<T>, a.cols());
}

/// Whether the product is one for the small kernel.
template <Scalar T>
[[gnu::always_inline]] inline bool is_small_product(const SmallProduct<T>& product) {
  const auto& [a, b, c, scalars] = product;
  const auto is_small = [](Index extent) { return 0 < extent && extent <= small_extent; };
  if (!is_small(c.rows()) || !is_small(c.cols()) || !is_small(a.cols())) return false;
  if (c.row_stride() != 1 || scalars.alpha == T{}) return false;
  // Any other A is copied, which a single column does not repay.
  return a.row_stride() == 1 ? stays_in_cache(a) : c.cols() > 1 && a.size() * size_of<T> <= small_a_bytes;
}

/// If the product is small, multiplies it and returns true.
template <Scalar T>
[[gnu::always_inline]] inline bool multiply_if_small(const Context& context, const SmallProduct<T>& product) {
  if (!is_small_product(product)) return false;
  runtime::kernels<SmallGemmKernels<T>>(context).multiply(product);
  return true;
}

}  // namespace tilework::blas
