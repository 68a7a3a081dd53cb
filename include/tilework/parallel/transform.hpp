// Maps of items, and of neighbouring items.
#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/gpu/run.hpp>

namespace tilework {

inline namespace TILEWORK_COMPILER {

/// out[i] = function(items[i]). For a function of several sequences, pass them `zipped`. Without a function it copies.
template <Readable Items, Writable Out, class Function = std::identity>
void transform(const Context& context, const Items& items, Out&& out, Function function = {}) {
  const auto results = transformed(items, function);
  const auto to = as_sequence(out);
  const detail::CheckedCall call("transform", context, {detail::input("items", results), detail::output("out", to)});
  call.require_size("out", to.size(), results.size(), "one for each item");
  if (call.is_on_gpu()) {
    if constexpr (std::same_as<Function, std::identity>) {
      return detail::gpu::copy(call, as_sequence(items), to);
    } else {
      return detail::gpu::copy(call, results, to);
    }
  }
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
  if (call.is_on_gpu()) {
    using namespace detail::gpu;
    return run<Differences>(call, as<T>(from), as<Result>(to), difference);
  }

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

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
