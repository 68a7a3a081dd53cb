// Linear searches, of the kinds in detail/find.hpp. The blocks take tiles of candidates in turn, and each stops at its
// first find, or when it sees that another has found an earlier one. A second launch picks the lowest.
#pragma once

#include <tilework/parallel/gpu/kernels/tiles.hpp>
#include <tilework/runtime/gpu.hpp>
#include <tilework/simt/fold.hpp>

namespace tilework::detail::gpu {

template <class Kind, class S, class Wanted, class Equal>
struct FindKernel {
  using Block = simt::Block<256>;
  using Shared = simt::WarpTotals<Index, Block::threads>;
  static constexpr Index none = std::numeric_limits<Index>::max();

  S items;
  Wanted wanted;
  Equal equal;
  /// One more than some candidate that has succeeded, or 0. It only saves time.
  std::uint64_t* bound;
  /// Each block's lowest find. With a `place`, this is the second launch, which reads `blocks` of them.
  Index* lowest;
  Index blocks;
  Index* place;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    Index found = none;
    Index hint = 0;
    if (place != nullptr) {
      for (Index k = block.thread(); k < blocks; k += Block::threads) found = std::min(found, lowest[k]);
    }
    const Index candidates = place != nullptr ? 0 : Kind::candidates(items, wanted);
    Index k = block.index() * Block::threads + block.thread();
    for (int turn = 1; k < candidates && found == none; k += blocks * Block::threads, ++turn) {
      if (Kind::test(items, wanted, equal, k, hint) >= 0) found = k;
      if (found == none && turn % 8 != 0) continue;
      const auto known = static_cast<Index>(block.atomic_load(bound));
      if (known != 0 && known <= k) break;
      if (found != none) block.atomic_store(bound, static_cast<std::uint64_t>(k + 1));
    }
    found = simt::reduce(block, found, Min(), shared);
    if (block.thread() != 0) return;
    if (place == nullptr) {
      lowest[block.index()] = found;
    } else {
      *place = found == none ? items.size() : Kind::test(items, wanted, equal, found, hint);
    }
  }
};

struct Find {
  template <class Kind, class S, class Wanted, class Equal>
  static void run(const CheckedCall& call, Kind /*kind*/, const S& items, const Wanted& wanted, const Equal& equal,
                  Index* place) {
    using Kernel = FindKernel<Kind, S, Wanted, Equal>;
    const Context& context = call.context();
    const Index resident = Index{8} * gpu_info(context.device()).multiprocessors;
    const Index blocks =
        std::clamp<Index>(simt::blocks_for(Kind::candidates(items, wanted), Kernel::Block::threads), 1, resident);
    const Scratch<Index> words(context, blocks + 1);
    auto* const bound = reinterpret_cast<std::uint64_t*>(words.data() + blocks);
    zero_bytes(context, bound, sizeof(*bound));
    simt::launch(context, blocks, Kernel{items, wanted, equal, bound, words.data(), blocks, nullptr});
    simt::launch(context, 1, Kernel{items, wanted, equal, bound, words.data(), blocks, place});
  }
};

}  // namespace tilework::detail::gpu
