// Selection and partition in one pass. A look-back over the tiles' counts says where a tile's items go, and ballots
// rank them, so that a warp writes one stretch of each output. As in the scan, an output may be the input.
#pragma once

#include <tilework/parallel/gpu/kernels/map.hpp>
#include <tilework/parallel/gpu/kernels/reduce.hpp>
#include <tilework/simt/look_back.hpp>

namespace tilework::detail::gpu {

/// Sorts items into one or two chosen kinds, and the others.
template <class First, class Second>
struct Choices {
  static constexpr int kinds = std::same_as<Second, Never> ? 1 : 2;
  First first;
  Second second;

  /// 0 for the first choice, 1 for the second, and `kinds` for an item that is not chosen.
  template <class T>
  TILEWORK_DEVICE int kind_of(Index i, const T& item) const {
    return takes(first, i, item) ? 0 : kinds == 1 || takes(second, i, item) ? 1 : 2;
  }

 private:
  template <class Choice, class T>
  TILEWORK_DEVICE static bool takes(const Choice& choice, [[maybe_unused]] Index i, [[maybe_unused]] const T& item) {
    if constexpr (std::same_as<Choice, Never>) {
      return false;
    } else if constexpr (requires { typename Choice::Value; }) {
      return static_cast<bool>(choice[i]);
    } else {
      return static_cast<bool>(apply_to(choice, item));
    }
  }
};

template <int Kinds>
struct Tally {
  using Value = Tally;
  Index of[Kinds];

  /// Adds two tallies, so that the type serves as its own reduction operator.
  constexpr Tally operator()(Tally a, const Tally& b) const {
    for (int kind = 0; kind < Kinds; ++kind) a.of[kind] += b.of[kind];
    return a;
  }
};

template <class S, class Choose, class First, class Second, class Others, class T = typename S::Value>
struct DistributeKernel {
  static constexpr int kinds = Choose::kinds;
  using Tiles = Shape<T, 128>;
  using Block = typename Tiles::Block;
  using Counts = Tally<kinds>;
  static constexpr int resident_blocks = kinds == 1 && std::same_as<Others, Discarded>
                                             ? std::min(int{Tiles::most_resident_blocks}, 5)
                                             : Tiles::resident_blocks;
  struct Shared {
    typename Tiles::Tile tile;
    int warp_counts[kinds][Block::most_warps];
    typename simt::LookBack<Counts>::Shared look_back;
  };

  S items;
  Choose choose;
  First first;
  Second second;
  Others others;
  Index* counts;
  simt::LookBack<Counts> look_back;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    constexpr int n = Tiles::per_thread;
    const simt::Warp warp = block.warp();
    const Index number = look_back.claim_tile(block, shared.look_back);
    const simt::TileRange range(items.size(), Tiles::size, number);
    const int start = simt::place_of<simt::Arrangement::warp_striped, n>(block, 0);
    read_tile(block, items, range, shared.tile);

    std::uint32_t chosen[kinds]{};  // Bit k is for this thread's item k.
    TILEWORK_UNROLL_BY(8)
    for (int k = 0; k < n; ++k) {
      const int place = start + k * warp.lanes();
      const int within = std::min(place, range.count - 1);
      const int found = choose.kind_of(range.first + within, shared.tile[within]);
      for (int kind = 0; kind < kinds; ++kind) chosen[kind] |= std::uint32_t{found == kind && place == within} << k;
    }
    for (int kind = 0; kind < kinds; ++kind) {
      const int count = warp.reduce(block.count_bits(chosen[kind]), std::plus<>());
      if (warp.lane() == 0) shared.warp_counts[kind][warp.index()] = count;
    }
    block.barrier();

    Counts own{};
    Counts next{};  // Where this warp's next item of each kind goes.
    for (int w = 0; w < block.warps(); ++w) {
      if (w == warp.index()) next = own;
      for (int kind = 0; kind < kinds; ++kind) own.of[kind] += shared.warp_counts[kind][w];
    }
    const Counts earlier = look_back.exchange(block, number, own, Counts(), shared.look_back);
    if (number > 0) {
      next = Counts()(next, earlier);
      own = Counts()(own, earlier);
    }
    if (block.thread() == 0 && range.first + range.count == items.size()) *reinterpret_cast<Counts*>(counts) = own;

    TILEWORK_UNROLL_BY(4)
    for (int k = 0; k < n; ++k) {
      const int place = start + k * warp.lanes();
      const T item = shared.tile[std::min(place, range.count - 1)];
      Index among_others = range.first + place;
      bool is_other = place < range.count;
      for (int kind = 0; kind < kinds; ++kind) {
        const bool is_chosen = (chosen[kind] >> k & 1) != 0;
        const simt::LaneMask lanes = warp.ballot(is_chosen);
        const Index rank = next.of[kind] + warp.count_below(lanes);
        if (is_chosen) {
          if (kind == 0) {
            write(first, rank, item);
          } else {
            write(second, rank, item);
          }
        }
        next.of[kind] += warp.count(lanes);
        among_others -= rank;
        is_other &= !is_chosen;
      }
      if (is_other) write(others, among_others, item);
    }
  }

 private:
  template <class Out>
  TILEWORK_DEVICE static void write(const Out& out, Index place, const T& item) {
    if (place < out.size()) out.set(place, item);
  }
};

struct Distribute {
  template <class S, class FirstChoice, class SecondChoice, class First, class Second, class Others>
  static void run(const CheckedCall& call, const S& items, const FirstChoice& first_choice,
                  const SecondChoice& second_choice, const First& first, const Second& second, const Others& others,
                  Index* counts) {
    using Kernel = DistributeKernel<S, Choices<FirstChoice, SecondChoice>, First, Second, Others>;
    const Context& context = call.context();
    if (items.size() == 0) return zero_bytes(context, counts, sizeof(typename Kernel::Counts));
    const Index tiles = simt::blocks_for(items.size(), Kernel::Tiles::size);
    const typename simt::LookBack<typename Kernel::Counts>::Memory memory(context, tiles);
    simt::launch(context, tiles,
                 Kernel{items, {first_choice, second_choice}, first, second, others, counts, memory.look_back()});
  }
};

template <class S, class Choose>
struct Tallies {
  using Value = Tally<Choose::kinds>;
  S items;
  Choose choose;

  TILEWORK_DEVICE Value operator[](Index i) const {
    const int found = choose.kind_of(i, items[i]);
    Value one;
    for (int kind = 0; kind < Choose::kinds; ++kind) one.of[kind] = found == kind;
    return one;
  }
};

struct CountChosen {
  template <class S, class First, class Second>
  static void run(const CheckedCall& call, const S& items, const First& first, const Second& second, Index* counts) {
    using All = Tallies<S, Choices<First, Second>>;
    using Counts = typename All::Value;
    if (items.size() == 0) return zero_bytes(call.context(), counts, sizeof(Counts));
    gpu::reduce_items(call.context(), Substitute<All>{{items, {first, second}}, nullptr, items.size()}, {}, Counts(),
                      reinterpret_cast<Counts*>(counts));
  }
};

/// An output from a place that an earlier kernel has found.
template <class Out>
struct Rest {
  Out out;
  const Index* first;

  TILEWORK_DEVICE Index size() const { return out.size() - *first; }
  template <class T>
  TILEWORK_DEVICE void set(Index i, const T& item) const {
    out.set(*first + i, item);
  }
};

struct Partition {
  template <class S, class Choice, class Out>
  static void run(const CheckedCall& call, const S& items, const Choice& choice, const Out& out, Index* count) {
    const Scratch<Index> boundary(call.context(), 1);
    CountChosen::run(call, items, choice, Never(), boundary.data());
    const Snapshot<S> snapshot(call, items);
    const auto distribute = [&](const auto& kept) {
      Distribute::run(call, snapshot.items(), kept, Never(), out, discarded(0), Rest<Out>{out, boundary.data()}, count);
    };
    if constexpr (requires { typename Choice::Value; }) {
      distribute(Snapshot<Choice, bool>(call, choice).items());
    } else {
      distribute(choice);
    }
  }
};

}  // namespace tilework::detail::gpu
