#pragma once

#include <tilework/parallel/detail/kernels.hpp>

#include "parallel/key_range.hpp"
#include "parallel/keys.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::parallel {

struct FoldTable {
  /// Null if the type lacks the operation.
  const detail::FoldKernels* (*find)(NumberType type, Operation operation);
};

/// Edges that are nearly evenly spaced. A sample's place among them is (x − low)·scale, which even when rounded never
/// decreases with x.
template <RealScalar R>
struct EvenBins {
  const R* edges;
  std::int32_t count;
  R low, scale;
  /// No edge's own place is farther than this from its number. So the edge decides only for a sample as near.
  R deviation;
};

struct TileKernels {
  void (*convert)(NumberType from, const void* items, Index count, NumberType to, void* out);
  Index (*count_marks)(const std::uint8_t* marks, Index count, detail::Marks wanted);
  Index (*compress)(const void* items, Index item_bytes, const std::uint8_t* marks, Index count, detail::Marks wanted,
                    void* out, detail::Lead lead);
  void (*stream)(const std::byte* from, Index bytes, std::byte* to);
  /// For each sample, how many edges are not above it; 0 for a NaN. They work on a multiple of 16 samples.
  void (*find_float_slots)(const float* samples, Index count, const EvenBins<float>& bins, std::int32_t* out);
  void (*find_double_slots)(const double* samples, Index count, const EvenBins<double>& bins, std::int32_t* out);
};

struct KeyKernels {
  struct OneWidth {
    /// In place. Tells whether it met a −0 or a NaN.
    bool (*encode)(const KeyCode& code, void* keys, Index count);
    void (*decode)(const KeyCode& code, void* keys, Index count);
    RankRange (*range)(const KeyCode& code, const void* keys, Index count);
    /// The items are numbered from `first`.
    void (*pack)(const KeyCode& code, const void* keys, Index first, Index count, const Packing& packing, Index* out);
  };
  /// For keys of 1, 2, 4 and 8 bytes.
  std::array<OneWidth, 4> by_width;
};

inline const KeyKernels::OneWidth& key_kernels(const Context& context, const KeyCode& code) {
  return runtime::kernels<KeyKernels>(context).by_width[std::countr_zero(static_cast<unsigned>(code.bytes))];
}

/// For signed integers of 32 or 64 bits.
template <class Key>
struct QuicksortKernels {
  /// Moves the keys that are less than the threshold to the front, and returns their number.
  Index (*partition)(Key* keys, Index size, Key threshold);
  Key (*guess_median)(const Key* keys, Index size);
  void (*sort)(KeyRange<Key> range);
};

}  // namespace tilework::parallel
