// Maps of items, and of neighbouring items.
#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>

namespace tilework {
namespace detail {

/// Subtracts numbers in the type of the result, where integers wrap around, so that a scan undoes it.
template <class Result, class T, class Difference>
constexpr Result difference_of(const T& a, const T& b, const Difference& difference) {
  if constexpr (!std::same_as<Difference, std::minus<>> || !Number<T> || !Number<Result>) {
    return item_cast<Result>(difference(a, b));
  } else if constexpr (std::integral<T> && std::integral<Result>) {
    using Unsigned = std::make_unsigned_t<Result>;
    return static_cast<Result>(static_cast<Unsigned>(a) - static_cast<Unsigned>(b));
  } else {
    using Wide = std::common_type_t<Accumulator<T>, Accumulator<Result>>;
    return static_cast<Result>(static_cast<Wide>(a) - static_cast<Wide>(b));
  }
}

}  // namespace detail

/// out[i] = function(items[i]). For a function of several sequences, pass them `zipped`. Without a function it copies.
template <Readable Items, Writable Out, class Function = std::identity>
void transform(const Context& context, const Items& items, Out&& out, Function function = {}) {
  const auto results = transformed(items, function);
  const auto to = as_sequence(out);
  const detail::CheckedCall call("transform", context, {detail::input("items", results), detail::output("out", to)});
  call.require_size("out", to.size(), results.size(), "one for each item");
  detail::for_each_tile<ItemOf<const Items>>(context, to.size(), [&](Index first, Index count) {
    detail::loop(context, first, first + count, [to, results](Index i) { to.set(i, results[i]); });
  });
}

/// out[i] = difference(items[i], items[i − 1]), and out[0] = items[0].
template <Readable Items, Writable Out, class Difference = std::minus<>>
void adjacent_difference(const Context& context, const Items& items, Out&& out, Difference difference = {}) {
  using T = ItemOf<const Items>;
  using Result = detail::ItemOr<Out, T>;
  const auto from = as_sequence(items);
  const auto to = as_sequence(out);
  const detail::CheckedCall call("adjacent_difference", context,
                                 {detail::input("items", from), detail::output("out", to)});
  call.require_size("out", to.size(), from.size(), "one for each item");

  const detail::Predecessors before(context, from, detail::tile_items<T>);
  detail::for_each_tile<T>(context, from.size(), [&](Index first, Index count) {
    const detail::Tile<T> tile(context, from, first, count);
    detail::Buffer<Result> buffer(count);
    const T* const x = tile.data();
    Result* const results = buffer.data();
    results[0] = first > 0 ? detail::difference_of<Result>(x[0], before[first], difference) : static_cast<Result>(x[0]);
    detail::loop(context, 1, count,
                 [=, &difference](Index i) { results[i] = detail::difference_of<Result>(x[i], x[i - 1], difference); });
    detail::write_items(context, results, count, to, first);
  });
}

}  // namespace tilework
