// The precompiled GPU kernels that compare numbers: marking runs, searching, merging and histograms.
#include <tilework/parallel/gpu/folds.hpp>
#include <tilework/parallel/gpu/kernels/histogram.hpp>
#include <tilework/parallel/gpu/sorts.hpp>

#include "parallel/precompiled.hpp"

void tilework::detail::gpu::add_comparisons(Catalogue& catalogue) {
  for_each_number([&](auto zero) {
    using Items = Plain<decltype(zero)>;
    catalogue.add<MarkRuns, Items, Same, std::uint8_t*>();
    catalogue.add<Search, Items, Items, Converted<Index>, RuntimeOrder, std::integral_constant<Bound, Bound::lower>>();
    catalogue.add<Search, Items, Items, Converted<Index>, RuntimeOrder, std::integral_constant<Bound, Bound::upper>>();
    catalogue.add<Search, Items, Items, Converted<Index>, RuntimeOrder, std::integral_constant<Bound, Bound::is_met>>();
    catalogue.add<Merge, Items, Items, Items, RuntimeOrder>();
  });
  catalogue.add<Histogram, Converted<double>, double*, Index, Index*>();
}
