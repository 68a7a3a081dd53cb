#pragma once

#include <tilework/base/scalar.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework::detail {

/// The body is taken by value, so that no store can be thought to change what it has captured.
template <class Body>
[[gnu::always_inline]] inline void plain_loop(Index first, Index end, const Body body) {
  for (Index i = first; i < end; ++i) body(i);
}

#if defined(__x86_64__) && !defined(__AVX2__)
/// Without FMA, so that the body rounds as it does anywhere else in the program.
template <class Body>
[[gnu::target("avx2")]] void wide_loop(Index first, Index end, const Body& body) {
  plain_loop(first, end, body);
}
#endif

/// Calls `body(i)` for each i from `first` up to `end`. A loop over the caller's own functions is compiled in the
/// caller's program, and so is compiled twice if that is built for processors with narrow vectors.
template <class Body>
void loop([[maybe_unused]] const Context& context, Index first, Index end, const Body& body) {
#if defined(__x86_64__) && !defined(__AVX2__)
  if (context.isa() != Isa::baseline) return wide_loop(first, end, body);
#endif
  plain_loop(first, end, body);
}

}  // namespace tilework::detail
