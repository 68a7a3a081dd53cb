// Stable radix sorts of your own keys. `decomposer(key)` returns a tuple of numbers or bools, the most significant
// first, each of which is ordered as by `sort`. It is called several times for each key.
#pragma once

#include <tilework/parallel/detail/radix/decomposed.hpp>

namespace tilework {

inline namespace TILEWORK_COMPILER {

template <Mutable Keys, class Decomposer>
void radix_sort(const Context& context, Keys&& keys, Decomposer decomposer, bool descending = false) {
  const auto all = as_sequence(keys);
  const detail::CheckedCall call("radix_sort", context, {detail::output("keys", all)});
  detail::sort_decomposed(context, all, all, decomposer, descending);
}

/// Moves each value with its key.
template <Mutable Keys, Mutable Values, class Decomposer>
void radix_sort_pairs(const Context& context, Keys&& keys, Values&& values, Decomposer decomposer,
                      bool descending = false) {
  const auto all = as_sequence(keys);
  const detail::CheckedCall call("radix_sort_pairs", context,
                                 {detail::output("keys", all), detail::output("values", values)});
  call.require_size("values", as_sequence(values).size(), all.size(), "one for each key");
  detail::sort_decomposed(context, all, zipped(keys, values), decomposer, descending);
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
