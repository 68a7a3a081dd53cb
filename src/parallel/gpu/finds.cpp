// The precompiled GPU kernels for linear searches.
#include <tilework/parallel/find.hpp>

#include "parallel/precompiled.hpp"

void tilework::detail::gpu::add_finds(Catalogue& catalogue) {
  for_each_number([&](auto zero) {
    using Items = Plain<decltype(zero)>;
    catalogue.add<Find, EqualNeighbours, Items, Nothing, Same, Index*>();
    catalogue.add<Find, AnyKey, Items, Items, Same, Index*>();
    catalogue.add<Find, FirstPattern, Items, Items, Same, Index*>();
    catalogue.add<Find, LastPattern, Items, Items, Same, Index*>();
    catalogue.add<Find, RunOfValue, Items, Repeats<decltype(zero)>, Same, Index*>();
  });
}
