// The precompiled GPU kernels for scans by key and by segment.
#include <tilework/parallel/gpu/folds.hpp>

#include "parallel/precompiled.hpp"

void tilework::detail::gpu::add_run_scans(Catalogue& catalogue) {
  for_each_accumulator([&](auto zero) {
    using T = decltype(zero);
    catalogue
        .add<ScanRuns, const std::uint8_t*, Segments, Converted<T>, Converted<T>, std::optional<T>, RuntimeFold<T>>();
  });
}
