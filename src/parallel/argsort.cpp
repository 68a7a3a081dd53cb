// A stable argsort that needs no memory but its output: each word there holds a key's rank above the key's place.
#include <cstring>

#include <tilework/base/detail/arithmetic.hpp>

#include "parallel/kernels.hpp"
#include "parallel/quicksort.hpp"

namespace tilework::parallel {
namespace {

/// Words are compared as signed numbers.
constexpr int word_bits = 63;

/// Sorts words whose ranks were too wide for them, by the bits that were dropped.
class TieBreaker {
 public:
  TieBreaker(const Context& context, const KeyCode& code, const std::byte* keys)
      : context_(context), code_(code), keys_(keys) {}

  void refine(Index* words, Index size, const Packing& packing) const {
    if (packing.dropped_bits == 0) return;
    const auto run_end = [&](Index* word, Index* end) {
      return std::upper_bound(word, end, *word | packing.index_of(-1));
    };
    const auto refine_runs = [&](Index /*k*/, Index first, Index count) {
      for (Index *word = words + first, *end = word + count; end - word > 1;) {
        Index* const next = (word[0] ^ word[1]) >> packing.index_bits != 0 ? word + 1 : run_end(word, end);
        if (next - word > 1) sort_run(word, next - word, packing);
        word = next;
      }
    };
    if (size <= block) return refine_runs(0, 0, size);

    std::vector<Index> cuts{0};
    while (cuts.back() < size)
      cuts.push_back(run_end(words + std::min(cuts.back() + block, size - 1), words + size) - words);
    detail::for_each_segment(context_, as_sequence(cuts), refine_runs);
  }

 private:
  static constexpr Index block = 16 * kib;

  void sort_run(Index* words, Index size, const Packing& coarse) const {
    const std::uint64_t leading = static_cast<std::uint64_t>(words[0] >> coarse.index_bits) << coarse.dropped_bits;
    const Packing fine{coarse.low + leading, std::max(coarse.dropped_bits - (word_bits - coarse.index_bits), 0),
                       coarse.index_bits};
    with_code_type(code_.bytes, [&]<class Code>(Code) {
      detail::for_each_tile<Index>(context_, size, [&](Index first, Index count) {
        for (Index& word : std::span(words + first, count)) {
          Code bits = 0;
          std::memcpy(&bits, keys_ + coarse.index_of(word) * size_of<Code>, sizeof(Code));
          word = fine.pack(code_.rank(bits), word);
        }
      });
    });
    if (!std::is_sorted(words, words + size)) quicksort(context_, KeyRange<Index>{words, size});
    refine(words, size, fine);
  }

  const Context& context_;
  const KeyCode& code_;
  const std::byte* keys_;
};

}  // namespace
}  // namespace tilework::parallel

void tilework::detail::sort_indices(const Context& context, const KeyOrder& order, const void* keys, Index size,
                                    Index* out) {
  using namespace parallel;
  if (size == 0) return;
  const KeyCode code(order);
  const auto* const bytes = static_cast<const std::byte*>(keys);
  const RankRange range = range_of_ranks(context, code, bytes, size);
  const int index_bits = std::bit_width(static_cast<std::uint64_t>(size - 1));
  const Packing packing{range.low, std::max(range.bits() + index_bits - word_bits, 0), index_bits};

  for_each_tile<Index>(context, size, [&](Index first, Index count) {
    key_kernels(context, code).pack(code, bytes + first * code.bytes, first, count, packing, out + first);
  });
  if (range.bits() == 0) return;
  quicksort(context, KeyRange<Index>{out, size});
  TieBreaker(context, code, bytes).refine(out, size, packing);
  for_each_tile<Index>(context, size, [out, packing](Index first, Index count) {
    for (Index& word : std::span(out + first, count)) word = packing.index_of(word);
  });
}
