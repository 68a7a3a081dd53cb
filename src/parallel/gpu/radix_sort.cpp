// Every sort of numbers, from the passes of onesweep.hpp. Values of 4 and 8 bytes travel with their keys, and any
// others follow their places at the end.
#include <tilework/simt/divisor.hpp>

#include "parallel/gpu/onesweep.hpp"
#include "parallel/precompiled.hpp"

namespace tilework::detail::gpu {

using parallel::NoValue;

template <class Code, class Value>
void sweep(const Context& context, const KeyOrder& order, const Code* keys, Code* keys_out, const Value* values,
           Value* values_out, Index size) {
  using Count = parallel::CountDigitsKernel<Code>;
  using Sweep = parallel::SweepKernel<Code, Value>;
  const int passes = (order.bit_count + simt::radix_bits - 1) / simt::radix_bits;
  const Index tiles = simt::blocks_for(size, Sweep::tile);
  const Index words = passes + (passes + tiles) * simt::radix;
  const Scratch<Code> spare_keys(context, size);
  const Scratch<Value> spare_values(context, Sweep::has_values ? size : 0);
  const Scratch<std::uint64_t> tickets(context, words);
  std::uint64_t* const totals = tickets.data() + passes;
  zero_bytes(context, tickets.data(), words * Index{sizeof(std::uint64_t)});

  const parallel::KeyCode code(order);
  simt::launch(context, simt::blocks_for(size, Count::tile), Count{keys, size, code, passes, totals});
  // The passes alternate, so that the last writes the output, unless the first would then write its own input.
  bool writes_output = passes % 2 == 1 && keys != keys_out;
  for (int pass = 0; pass < passes; ++pass, writes_output = !writes_output) {
    Code* const next_keys = writes_output ? keys_out : spare_keys.data();
    Value* const next_values = writes_output ? values_out : spare_values.data();
    simt::launch(context, tiles,
                 Sweep{keys,
                       values,
                       next_keys,
                       next_values,
                       size,
                       {code, pass},
                       pass,
                       totals + pass * simt::radix,
                       tickets.data() + pass,
                       totals + passes * simt::radix});
    keys = next_keys;
    values = next_values;
  }
  if (keys == keys_out) return;
  copy_within(context, keys, size * Index{sizeof(Code)}, keys_out);
  if (Sweep::has_values) copy_within(context, values, size * Index{sizeof(Value)}, values_out);
}

/// Null values stand for the keys' places.
template <class Value>
void sweep_keys(const Context& context, const KeyOrder& order, const void* keys, void* keys_out, const void* values,
                void* values_out, Index size) {
  parallel::with_code_type(parallel::KeyCode(order).bytes, [&](auto zero) {
    using Code = decltype(zero);
    sweep(context, order, static_cast<const Code*>(keys), static_cast<Code*>(keys_out),
          static_cast<const Value*>(values), static_cast<Value*>(values_out), size);
  });
}

struct SortIndices {
  static void run(const CheckedCall& call, const KeyOrder& order, const void* keys, Index size, Index* places) {
    if (size == 0) return;
    const Array<std::byte> sorted(call, size * parallel::KeyCode(order).bytes);
    if (size > UINT32_MAX) {
      // The places must not be written while they are still the keys.
      if (keys == places) copy_within(call.context(), keys, size * Index{sizeof(Index)}, sorted.data());
      keys = keys == places ? sorted.data() : keys;

      return sweep_keys<std::uint64_t>(call.context(), order, keys, sorted.data(), nullptr, places, size);
    }
    const Array<std::uint32_t> narrow(call, size);
    sweep_keys<std::uint32_t>(call.context(), order, keys, sorted.data(), nullptr, narrow.data(), size);
    Copy::run(call, Plain<std::uint32_t>{narrow.data(), size}, Plain<Index>{places, size});
  }
};

/// Row i becomes what row places[i] was, within the segments.
template <class Word>
void permute_words(const CheckedCall& call, Word* rows, Index width, Index size, const Index* places,
                   const Segments& segments) {
  const Array<Word> scratch(call, size * width);
  const Word* const old = scratch.data();
  copy_within(call.context(), rows, size * width * Index{sizeof(Word)}, scratch.data());
  const simt::Divisor row_width(width);
  simt::for_each(call.context(), size * width, [=] TILEWORK_DEVICE(Index at) {
    Index part = at;
    const Index row = row_width.divide(part);
    if (segments.contain(row)) rows[at] = old[places[row] * width + part];
  });
}

void permute(const CheckedCall& call, void* rows, Index row_bytes, Index size, const Index* places,
             const Segments& segments) {
  if (row_bytes == 0) return;
  const auto sizes = reinterpret_cast<std::uintptr_t>(rows) | row_bytes | 8;
  parallel::with_code_type(static_cast<Index>(sizes & -sizes), [&](auto word) {
    permute_words(call, static_cast<decltype(word)*>(rows), row_bytes / Index{sizeof word}, size, places, segments);
  });
}

/// Sorts places, which are in the order of their keys, by their segments.
void regroup(const CheckedCall& call, const Segments& segments, Index* places, Index size) {
  const Array<Index> scratch(call, size);
  Index* const groups = scratch.data();
  simt::for_each(call.context(), size, [=] TILEWORK_DEVICE(Index i) { groups[i] = segments.find(places[i]) + 1; });
  const auto bits = static_cast<int>(std::bit_width(static_cast<std::uint64_t>(segments.count + 1)));
  sweep_keys<std::uint64_t>(call.context(), KeyOrder(call, NumberType::u64, {.end_bit = bits}), groups, groups, places,
                            places, size);
}

struct SortRows {
  static void run(const CheckedCall& call, const KeyOrder& order, const Rows& rows, const Segments& segments) {
    const auto [keys, values, bytes, size] = rows;
    if (size < 2) return;
    if (segments.offsets == nullptr && (bytes == 0 || reinterpret_cast<std::uintptr_t>(values) % bytes == 0)) {
      if (bytes == 0) return sweep_keys<NoValue>(call.context(), order, keys, keys, nullptr, nullptr, size);
      if (bytes == 4) return sweep_keys<std::uint32_t>(call.context(), order, keys, keys, values, values, size);
      if (bytes == 8) return sweep_keys<std::uint64_t>(call.context(), order, keys, keys, values, values, size);
    }
    const Array<Index> places(call, size);
    SortIndices::run(call, order, keys, size, places.data());
    if (segments.offsets != nullptr) regroup(call, segments, places.data(), size);
    permute(call, keys, parallel::KeyCode(order).bytes, size, places.data(), segments);
    permute(call, values, bytes, size, places.data(), segments);
  }
};

void add_radix_sort(Catalogue& catalogue) {
  catalogue.add<SortRows, KeyOrder, Rows, Segments>();
  catalogue.add<SortIndices, KeyOrder, const void*, Index, Index*>();
}

}  // namespace tilework::detail::gpu
