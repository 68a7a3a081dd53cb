#include <tilework/parallel/reduce.hpp>

#include "parallel/precompiled.hpp"

void tilework::detail::gpu::add_reductions(Catalogue& catalogue) {
  for_each_accumulator([&](auto zero) {
    using T = decltype(zero);
    catalogue.add<Reduce, Converted<T>, Seed<T>, RuntimeFold<T>, T*>();
    catalogue.add<FindBest, Converted<T>, Preferred<Min>, Index*>();
    catalogue.add<FindBest, Converted<T>, Preferred<Max>, Index*>();
    catalogue.add<FindBestOfRows, Converted<T>, Index, Preferred<Min>, Index*>();
    catalogue.add<FindBestOfRows, Converted<T>, Index, Preferred<Max>, Index*>();
  });
}
