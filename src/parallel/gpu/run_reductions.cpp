// The precompiled GPU kernels for reductions by key and by segment.
#include <tilework/parallel/reduce.hpp>

#include "parallel/precompiled.hpp"

void tilework::detail::gpu::add_run_reductions(Catalogue& catalogue) {
  using Heads = const std::uint8_t*;
  for_each_accumulator([&](auto zero) {
    using T = decltype(zero);
    catalogue.add<ReduceRuns, Heads, Converted<T>, Converted<T>, RuntimeFold<T>>();
    catalogue.add<ReduceSegments, Heads, Segments, Converted<T>, Converted<T>, T, RuntimeFold<T>>();
  });
  catalogue.add<MeasureRuns, Heads, Index, Converted<Index>>();
}
