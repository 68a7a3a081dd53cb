#include "array/cpu/copy_bytes.hpp"
#include "datatype/transfer/kernels.hpp"
#include "runtime/cpu/permutation.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using datatype::Buffers;
using datatype::Direction;
using datatype::EqualRuns;
using datatype::Shuffle;

template <Direction Way>
struct ForEachRun {
  Buffers buffers;
  const EqualRuns& runs;

  template <class Copy>
  HWY_INLINE void operator()(Copy copy) const {
    // A load may have to wait until the stores before it have their addresses, so offsets are read a group ahead.
    constexpr int group = std::same_as<Copy, CopyExactly<16>> || std::same_as<Copy, CopyExactly<32>> ? 16 : 8;
    const auto [offsets, count, bytes, passes, stride] = runs;
    std::byte *memory = buffers.memory, *packed = buffers.packed;
    const auto move = [&](std::byte* run) TILEWORK_INLINED {
      if (Way == Direction::pack) {
        copy(run, packed);
      } else {
        copy(packed, run);
      }
      packed += copy.bytes;
    };
    for (Index pass = 0; pass < passes; ++pass, memory += stride) {
      Index i = 0;
      for (; i + group <= count; i += group) {
        Index ahead[group];
        TILEWORK_UNROLL_FULLY
        for (int k = 0; k < group; k += 2) {  // One load for two, since loads are what limits the loop.
          std::int64_t pair = 0;
          std::memcpy(&pair, offsets + i + k, sizeof pair);
          ahead[k] = static_cast<std::int32_t>(pair);
          ahead[k + 1] = pair >> 32;
        }
        TILEWORK_UNROLL_FULLY
        for (const Index offset : ahead) move(memory + offset);
      }
      for (; i < count; ++i) move(memory + offsets[i]);
    }
  }
};

template <Direction Way>
void equal_runs(Buffers buffers, const EqualRuns& runs) {
  with_copier(runs.bytes, ForEachRun<Way>{buffers, runs});
}

template <Direction Way>
void any_runs(Buffers buffers, const Index* offsets, const Index* starts, Index count) {
  std::byte* packed = buffers.packed;
  for (Index i = 0; i < count; ++i) {
    std::byte* const memory = buffers.memory + offsets[i];
    const Index bytes = starts[i + 1] - starts[i];
    if (Way == Direction::pack) {
      copy_bytes(memory, packed, bytes);
    } else {
      copy_bytes(packed, memory, bytes);
    }
    packed += bytes;
  }
}

using Bytes = hn::FixedTag<std::uint8_t, 16>;
using Words = hn::ScalableTag<std::uint32_t>;

template <class D>
HWY_INLINE hn::Vec<D> load_permuted(const Permutation<D>& permutation, const std::byte* from) {
  return permutation(hn::LoadU(hn::Repartition<std::uint8_t, D>(), reinterpret_cast<const std::uint8_t*>(from)));
}

/// Each store runs past its items, and the next one overwrites the excess.
template <class D>
void shuffle_to_packed(Buffers buffers, const Shuffle& shuffle, Index vectors) {
  const hn::Repartition<std::uint8_t, D> bytes;
  const Permutation<D> permutation(shuffle.from_memory);
  const std::byte* const memory = buffers.memory + shuffle.window;
  auto* const packed = reinterpret_cast<std::uint8_t*>(buffers.packed);
  const Index memory_step = shuffle.memory_step;
  const Index packed_step = shuffle.packed_step;
  if (const hn::Half<decltype(bytes)> half; packed_step <= static_cast<Index>(hn::MaxLanes(half))) {
    for (Index i = 0; i < vectors; ++i) {
      const auto items = hn::BitCast(bytes, load_permuted(permutation, memory + i * memory_step));
      hn::StoreU(hn::LowerHalf(half, items), half, packed + i * packed_step);
    }
    return;
  }
  for (Index i = 0; i < vectors; ++i) {
    hn::StoreU(hn::BitCast(bytes, load_permuted(permutation, memory + i * memory_step)), bytes,
               packed + i * packed_step);
  }
}

template <class D>
void shuffle_to_memory(Buffers buffers, const Shuffle& shuffle, Index vectors) {
  const Permutation<D> permutation(shuffle.from_packed);
  const auto written = hn::LoadMaskBits(D(), reinterpret_cast<const std::uint8_t*>(&shuffle.written));
  std::byte* const memory = buffers.memory + shuffle.window;
  const Index memory_step = shuffle.memory_step;
  const Index packed_step = shuffle.packed_step;
  for (Index i = 0; i < vectors; ++i) {
    hn::BlendedStore(load_permuted(permutation, buffers.packed + i * packed_step), written, D(),
                     reinterpret_cast<hn::TFromD<D>*>(memory + i * memory_step));
  }
}

/// Elsewhere Highway emulates a masked store by rewriting the other lanes, or the processor runs it slowly.
constexpr bool stores_lanes = HWY_TARGET == HWY_AVX3;
constexpr Index vector_bytes = hn::MaxLanes(Words()) * sizeof(std::uint32_t);

constexpr datatype::DatatypeKernels datatype_kernels{
    .vector_bytes = vector_bytes,
    .pack = {equal_runs<Direction::pack>, any_runs<Direction::pack>, shuffle_to_packed<Bytes>,
             vector_bytes > 16 ? shuffle_to_packed<Words> : nullptr},
    .unpack = {equal_runs<Direction::unpack>, any_runs<Direction::unpack>,
               stores_lanes ? shuffle_to_memory<Bytes> : nullptr, stores_lanes ? shuffle_to_memory<Words> : nullptr}};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(datatype::DatatypeKernels, HWY_NAMESPACE::datatype_kernels);
