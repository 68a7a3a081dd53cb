// The scan, in one pass. A tile is read before it publishes anything, and written after all earlier ones have
// published, so the output may be the input.
#pragma once

#include <tilework/parallel/gpu/kernels/reduce.hpp>
#include <tilework/simt/look_back.hpp>

namespace tilework::detail::gpu {

template <class S, class Out, class Fold, class T = typename Fold::Value>
struct ScanKernel {
  /// Large tiles keep the look-back short.
  using Tiles = Shape<T, 128>;
  using Block = typename Tiles::Block;
  static constexpr int resident_blocks =
      std::same_as<Fold, FixedFold<T, Operation::sum>> ? Tiles::most_resident_blocks : Tiles::resident_blocks;
  struct Shared {
    typename Tiles::Tile tile;
    simt::WarpTotals<T, Block::threads> warps;
    typename simt::LookBack<T>::Shared look_back;
  };

  S items;
  Out out;
  Index size;
  Fold fold;
  /// With a seed, the scan is exclusive.
  Seed<T> seed;
  simt::LookBack<T> look_back;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const Index number = look_back.claim_tile(block, shared.look_back);
    const simt::TileRange range(size, Tiles::size, number);
    read_tile(block, items, range, shared.tile);
    const Share<Tiles::per_thread> share(block.thread(), range.count);
    const simt::Scanned<T> threads =
        simt::scan(block, share.total(shared.tile, fold), fold, shared.warps, share.holders);

    const bool is_seeded = number == 0 && seed;
    T carry = look_back.exchange(block, number, is_seeded ? fold(*seed, threads.total) : threads.total, fold,
                                 shared.look_back);
    if (is_seeded) carry = *seed;
    if (share.count > 0) {
      const bool has_carry = number > 0 || is_seeded;
      if (block.thread() > 0) carry = has_carry ? fold(carry, threads.before) : threads.before;
      T* const own = &shared.tile[share.first];
      T running = has_carry || block.thread() > 0 ? fold(carry, own[0]) : own[0];
      own[0] = seed ? carry : running;
      const bool is_exclusive = static_cast<bool>(seed);
      const auto step = [&](int k) {
        const T next = fold(running, own[k]);
        own[k] = is_exclusive ? running : next;
        running = next;
      };
      if (std::is_arithmetic_v<T> && share.count == Tiles::per_thread) {
        TILEWORK_UNROLL
        for (int k = 1; k < Tiles::per_thread; ++k) step(k);
      } else {
        for (int k = 1; k < share.count; ++k) step(k);
      }
    }
    write_tile(block, shared.tile, range, out);
  }
};

template <class S, class Out, class Fold, class T = typename Fold::Value>
void scan_items(const Context& context, const S& items, const Out& out, Index size,
                const std::type_identity_t<Seed<T>>& seed, const Fold& fold) {
  using Kernel = ScanKernel<S, Out, Fold>;
  const Index tiles = simt::blocks_for(size, Kernel::Tiles::size);
  const typename simt::LookBack<T>::Memory memory(context, tiles);
  simt::launch(context, tiles, Kernel{items, out, size, fold, seed, memory.look_back()});
}

struct Scan {
  template <class S, class Out, class T, class Fold>
  static void run(const CheckedCall& call, const S& items, const Out& out, const Seed<T>& seed, const Fold& fold) {
    with_fixed_sum(
        fold, [&](const auto& chosen) { gpu::scan_items(call.context(), items, out, items.size(), seed, chosen); });
  }
};

}  // namespace tilework::detail::gpu
