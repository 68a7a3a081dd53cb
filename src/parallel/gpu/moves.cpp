// The precompiled GPU kernels for copies, gathers, selections, partitions and adjacent differences.
#include <tilework/parallel/gpu/selections.hpp>

#include "parallel/precompiled.hpp"

void tilework::detail::gpu::add_moves(Catalogue& catalogue) {
  for_types<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>([&](auto zero) {
    using Items = Plain<decltype(zero)>;
    using Flags = Plain<std::uint8_t>;
    catalogue.add<Copy, Items, Items>();
    catalogue.add<Gather, Items, Index*, Items>();
    catalogue.add<Expand, Items, Segments, Items>();
    catalogue.add<CountChosen, Items, Flags, Never, Index*>();
    catalogue.add<CountChosen, Items, Flags, Flags, Index*>();
    catalogue.add<Distribute, Items, Flags, Never, Items, Items, Items, Index*>();
    catalogue.add<Distribute, Items, Flags, Flags, Items, Items, Items, Index*>();
    catalogue.add<Partition, Items, Flags, Items, Index*>();
  });
  for_each_number([&](auto zero) {
    using T = decltype(zero);
    catalogue.add<Copy, Converted<T>, Converted<T>>();
    catalogue.add<Differences, Converted<T>, Converted<T>, std::minus<>>();
  });
}
