// The precompiled GPU kernels for copies, selections, partitions and adjacent differences.
#include <tilework/parallel/gpu/selections.hpp>

#include "parallel/precompiled.hpp"

namespace tilework::detail::gpu {

/// Finds the first and the last item of each run of two or more.
struct FindRunEnds {
  /// Flags the items that are heads and whose successors are not, or the reverse.
  struct Ends {
    using Value = bool;
    const std::uint8_t* heads;
    bool are_firsts;

    constexpr bool operator[](Index i) const { return heads[i] != heads[i + 1] && (heads[i] != 0) == are_firsts; }
  };

  static void run(const CheckedCall& call, const std::uint8_t* heads, Index size, Index* firsts, Index* lasts,
                  Index* counts) {
    Distribute::run(call, counting(size), Ends{heads, true}, Ends{heads, false}, Plain<Index>{firsts, size / 2},
                    Plain<Index>{lasts, size / 2}, discarded(size), counts);
  }
};

}  // namespace tilework::detail::gpu

void tilework::detail::gpu::add_moves(Catalogue& catalogue) {
  catalogue.add<FindRunEnds, const std::uint8_t*, Index, Index*, Index*, Index*>();
  catalogue.add<WriteRuns, Index*, Index*, Index*, Index, Converted<Index>, Converted<Index>>();
  for_types<std::uint8_t, std::uint16_t, std::uint32_t, std::uint64_t>([&](auto zero) {
    using Items = Plain<decltype(zero)>;
    using Flags = Plain<std::uint8_t>;
    catalogue.add<Copy, Items, Items>();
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
