// The strided copy on a GPU. It moves the widest words that every address allows.
#include <tilework/simt/divisor.hpp>
#include <tilework/simt/launch.hpp>

#include "array/copy_plan.hpp"
#include "runtime/with_width.hpp"

namespace tilework::array {
namespace array_gpu {

struct Places {
  const std::byte* source;
  std::byte* destination;
};

/// Some axes, counted through with the first fastest.
struct Odometer {
  void add(const CopyAxis& axis) {
    if (axis.extent > 1) axes[rank++] = {simt::Divisor(axis.extent), axis.source_step, axis.destination_step};
    size *= axis.extent;
  }

  TILEWORK_DEVICE Places at(Index number) const {
    Places places = origin;
    TILEWORK_UNROLL
    for (int k = 0; k <= max_rank; ++k) {
      if (k >= rank) break;
      Index digit = number;
      if (k + 1 < rank) number = axes[k].extent.divide(digit);
      places.source += digit * axes[k].source_step;
      places.destination += digit * axes[k].destination_step;
    }
    return places;
  }

  struct Axis {
    simt::Divisor extent;
    Index source_step;
    Index destination_step;
  };

  Places origin;
  Axis axes[max_rank + 1] = {};
  int rank = 0;
  Index size = 1;
};

/// Reads along one axis and writes along the other, so that both are coalesced.
template <int Width>
struct TransposeKernel {
  using Block = simt::Block<256>;
  static constexpr int side = 32;
  struct Shared {
    /// The extra column puts the words of a column in different banks.
    simt::Word<Width> tile[side][side + 1];
  };

  CopyAxis inner;
  CopyAxis outer;
  simt::Divisor inner_tiles;
  simt::Divisor outer_tiles;
  Odometer planes;
  Index first_tile;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    Index i = first_tile + block.index();
    Index j = inner_tiles.divide(i);
    const Places plane = planes.at(outer_tiles.divide(j));
    i *= side;
    j *= side;
    const int fast = block.thread() % side;
    TILEWORK_UNROLL
    for (int k = 0; k < side; k += Block::threads / side) {
      const int slow = k + block.thread() / side;
      if (i + slow >= inner.extent || j + fast >= outer.extent) continue;
      shared.tile[slow][fast] = block.template load_word<Width>(plane.source + (i + slow) * inner.source_step +
                                                                (j + fast) * outer.source_step);
    }
    block.barrier();
    TILEWORK_UNROLL
    for (int k = 0; k < side; k += Block::threads / side) {
      const int slow = k + block.thread() / side;
      if (i + fast >= inner.extent || j + slow >= outer.extent) continue;
      block.store_word(shared.tile[fast][slow],
                       plane.destination + (i + fast) * inner.destination_step + (j + slow) * outer.destination_step);
    }
  }
};

template <int Width>
void copy_words(const Context& context, const Odometer& words) {
  using Word = simt::Word<Width>;
  simt::map(
      context, words.size,
      [words] TILEWORK_DEVICE(Index i) { return *reinterpret_cast<const Word*>(words.at(i).source); },
      [words] TILEWORK_DEVICE(Index i, const Word& word) { *reinterpret_cast<Word*>(words.at(i).destination) = word; });
}

Odometer odometer_of(Places origin, std::span<const CopyAxis> axes) {
  Odometer odometer{origin};
  for (const CopyAxis& axis : axes) odometer.add(axis);
  return odometer;
}

}  // namespace array_gpu

void copy_on_gpu(const Context& context, const CopyPlan& plan, const detail::AnyView& source, std::byte* destination) {
  using namespace array_gpu;
  const Places origin{source.data, destination};
  const std::span all(plan.axes.data(), plan.rank);
  const Index element = source.element_size;
  const bool is_run = all[0].source_step == element && all[0].destination_step == element;
  const Index run = is_run ? all[0].extent * element : element;
  const std::span axes = all.subspan(is_run ? 1 : 0);
  std::uintptr_t offsets =
      reinterpret_cast<std::uintptr_t>(source.data) | reinterpret_cast<std::uintptr_t>(destination) | run;
  for (const CopyAxis& axis : axes) offsets |= axis.source_step | axis.destination_step;

  runtime::with_width(offsets, [&](auto width) {
    using Transpose = TransposeKernel<decltype(width)::value>;
    if (!is_run && element == width && all[1].extent >= Transpose::side / 4 && all[0].extent >= Transpose::side / 4 &&
        std::abs(all[1].source_step) < std::abs(all[0].source_step)) {
      const simt::Divisor inner(simt::blocks_for(all[0].extent, Transpose::side));
      const simt::Divisor outer(simt::blocks_for(all[1].extent, Transpose::side));
      const Odometer planes = odometer_of(origin, all.subspan(2));
      constexpr Index most = simt::most_grid_threads / Transpose::Block::threads;
      for (Index first = 0, tiles = inner.value() * outer.value() * planes.size; first < tiles; first += most)
        simt::launch(context, std::min(most, tiles - first), Transpose{all[0], all[1], inner, outer, planes, first});
      return;
    }
    Odometer words{origin};
    words.add({run / width, width, width});
    for (const CopyAxis& axis : axes) words.add(axis);
    copy_words<decltype(width)::value>(context, words);
  });

  if (!source.conjugated) return;
  const Odometer signs = odometer_of({source.data, destination + element - 1}, all);
  simt::for_each(context, signs.size,
                 [signs] TILEWORK_DEVICE(Index i) { *signs.at(i).destination ^= std::byte{0x80}; });
}

void set_on_gpu(const Context& context, const SmallValue& value, std::byte* destination, Index bytes) {
  simt::for_each(context, bytes, [value, destination] TILEWORK_DEVICE(Index i) { destination[i] = value[i]; });
}

}  // namespace tilework::array
