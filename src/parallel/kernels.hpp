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

/// The edges of bins, each less than half a bin from where `low` + k / `scale` would put it.
struct EvenBins {
  double low;
  double scale;
  Index count;
};

struct TileKernels {
  void (*convert)(NumberType from, const void* items, Index count, NumberType to, void* out);
  Index (*count_marks)(const std::uint8_t* marks, Index count, detail::Marks wanted);
  Index (*compress)(const void* items, Index item_bytes, const std::uint8_t* marks, Index count, detail::Marks wanted,
                    void* out, detail::Lead lead);
  void (*stream)(const std::byte* from, Index bytes, std::byte* to);
  /// The number of the edge nearest to each sample; 0 for a NaN. It works on a multiple of 16 samples.
  void (*nearest_edges)(const double* samples, Index count, const EvenBins& bins, std::int32_t* out);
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
