// Reductions. An operator need only be associative: it gets its operands in their order, and never padding. Items are
// converted to the type of the result first, or to float if that has 16 bits.
#pragma once

#include <tilework/parallel/detail/reduce.hpp>

namespace tilework {

inline namespace TILEWORK_COMPILER {

/// initial ∘ items[0] ∘ items[1] ∘ …
template <Readable Items, Item T, class Operator = Sum, Writable Result = Returned>
auto reduce(const Context& context, const Items& items, const T& initial, Operator op = {}, Result&& result = {}) {
  const detail::CheckedCall call("reduce", context, {detail::input("items", items), detail::single("result", result)});
  if (call.is_on_gpu()) return detail::gpu::reduce<T>(call, as_sequence(items), {Accumulator<T>(initial)}, op, result);
  const auto fold = detail::make_fold<T, ItemOf<const Items>>(call, context, op);
  return detail::deliver(detail::reduce_from(context, as_sequence(items), initial, fold), result);
}

/// The result may be where the initial value is.
template <Readable Items, Sequence Place, class Operator = Sum, Writable Result = Returned>
auto reduce(const Context& context, const Items& items, const FutureValue<Place>& initial, Operator op = {},
            Result&& result = {}) {
  using T = typename Place::Value;
  const detail::CheckedCall call(
      "reduce", context,
      {detail::input("items", items), detail::input("initial", initial.place), detail::single("result", result)});
  call.require_size("initial", initial.place.size(), 1, "it holds one value");
  if (!call.is_on_gpu()) return reduce(context, items, T(initial.place[0]), op, result);
  const detail::gpu::StoredSeed<Accumulator<T>> copy(call, initial.place);
  return detail::gpu::reduce<T>(call, as_sequence(items), copy.seed(), op, result);
}

/// out[k] is what `reduce` gives for the items from offsets[k] up to offsets[k + 1].
template <Readable Items, ReadableIndices Offsets, Writable Out, class Operator = Sum>
void segmented_reduce(const Context& context, const Items& items, const Offsets& offsets, Out&& out,
                      const Accumulator<detail::ItemOr<Out, ItemOf<const Items>>>& initial, Operator op = {}) {
  using T = detail::ItemOr<Out, ItemOf<const Items>>;
  const auto from = as_sequence(items);
  const auto bounds = as_sequence(offsets);
  const auto to = as_sequence(out);
  const detail::CheckedCall call(
      "segmented_reduce", context,
      {detail::input("items", from), detail::input("offsets", bounds), detail::output("out", to)});
  if (bounds.size() > 0) call.require_size("out", to.size(), bounds.size() - 1, "one for each segment");
  if (call.is_on_gpu()) return detail::gpu::segmented_reduce<T>(call, from, bounds, to, initial, op);

  detail::check_offsets(call, bounds, from.size());
  const auto fold = detail::make_fold<T, ItemOf<const Items>>(call, context, op);
  detail::write_as_array<T>(context, to, call.is_in_place(), [&, seed = static_cast<T>(initial)](T* totals) {
    detail::for_each_segment(context, bounds, [&](Index k, Index first, Index count) {
      totals[k] = detail::reduce_from(context, detail::part_of(from, first, count), seed, fold);
    });
  });
}

/// The place of the first least item. Without a comparator a NaN counts as least, as in NumPy.
template <Readable Items, class Less = detail::Preferred<Min>, Writable Result = Returned>
auto argmin(const Context& context, const Items& items, Less less = {}, Result&& result = {}) {
  return detail::find_extreme<Min>("argmin", context, as_sequence(items), less, result);
}

/// The place of the first greatest item. Without a comparator a NaN counts as greatest.
template <Readable Items, class Less = detail::Preferred<Max>, Writable Result = Returned>
auto argmax(const Context& context, const Items& items, Less less = {}, Result&& result = {}) {
  if constexpr (std::same_as<Less, detail::Preferred<Max>>) {
    return detail::find_extreme<Max>("argmax", context, as_sequence(items), less, result);
  } else {
    return detail::find_extreme<Max>("argmax", context, as_sequence(items), detail::Flipped<Less>{less}, result);
  }
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
