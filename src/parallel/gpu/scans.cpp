#include <tilework/parallel/gpu/folds.hpp>

#include "parallel/precompiled.hpp"

void tilework::detail::gpu::add_scans(Catalogue& catalogue) {
  for_each_accumulator([&](auto zero) {
    using T = decltype(zero);
    catalogue.add<Scan, Converted<T>, Converted<T>, Seed<T>, RuntimeFold<T>>();
  });
}
