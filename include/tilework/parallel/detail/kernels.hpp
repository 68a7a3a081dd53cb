// The SIMD kernels that the primitives' templates call, on one tile at a time.
#pragma once

#include <tilework/base/operation.hpp>
#include <tilework/parallel/number.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework::detail {

/// How far beyond its items the thread will probably read next. A kernel fetches that into the cache while it computes.
struct Lead {
  Index bytes = 0;
};

/// For one type and operation. Counts are positive.
struct FoldKernels {
  void (*reduce)(const void* items, Index count, void* total);
  /// The inclusive scan, after `seed` unless that is null.
  void (*scan)(const void* seed, const void* items, Index count, void* out, Lead lead);
  /// item = carry ∘ item
  void (*offset)(const void* carry, void* items, Index count);
};

/// Throws, naming `call`, if the type lacks the operation.
TILEWORK_API const FoldKernels& fold_kernels(const Context& context, NumberType type, Operation operation,
                                             const char* call);

/// The conversions that have a kernel: those into an accumulator, and back.
template <class From, class To>
inline constexpr bool has_conversion =
    Number<From> && Number<To> && !std::same_as<From, To> &&
    (std::same_as<To, double> || (std::integral<From> && std::integral<To> && sizeof(To) == 8) ||
     (HalfWidth<From> && std::same_as<To, float>) || (std::same_as<From, float> && HalfWidth<To>));

TILEWORK_API void convert(const Context& context, NumberType from, const void* items, Index count, NumberType to,
                          void* out);

/// A range of the bytes with which items are marked.
struct Marks {
  std::uint8_t least;
  std::uint8_t most;

  constexpr bool contain(std::uint8_t mark) const { return static_cast<std::uint8_t>(mark - least) <= most - least; }
};

TILEWORK_API Index count_marks(const Context& context, const std::uint8_t* marks, Index count, Marks wanted);

/// Copies the wanted items of 1, 2, 4 or 8 bytes, and returns their number. It may write to all `count` places.
TILEWORK_API Index compress(const Context& context, const void* items, Index item_bytes, const std::uint8_t* marks,
                            Index count, Marks wanted, void* out, Lead lead);

/// A copy that bypasses the caches.
TILEWORK_API void stream(const Context& context, const void* from, Index bytes, void* to);

}  // namespace tilework::detail
