// Choosing items, and keeping their order. A choice is a sequence of flags, or a predicate, which may be asked twice
// about an item and must then give the same answer. An output needs room only
// for the items that it gets, though one that is shorter than the input costs a pass to count them.
#pragma once

#include <tilework/parallel/detail/marks.hpp>
#include <tilework/parallel/detail/relay.hpp>
#include <tilework/parallel/gpu/selections.hpp>

namespace tilework {
namespace detail {

/// An output that was found long enough by counting can overflow only if the caller's function changes its answers.
template <class Out>
void require_counted_room(const Out& out, Index needed) {
  if (needed > out.size()) throw Error("a predicate or comparator gave two different answers for the same items");
}

/// Sends each item to the output that its mark names, and returns how many each got.
template <class S, class Marker, class... Out, std::size_t N = sizeof...(Out)>
std::array<Index, N> distribute(const Context& context, const S& items, const Marker& marker, const Out&... outputs) {
  using T = typename S::Value;
  using Counts = std::array<Index, N>;
  // The items of a batch stay in the first-level cache between being marked and being copied.
  constexpr Index batch = tile_items<T> / 16;
  constexpr std::array<bool, N> is_kept{!std::same_as<Out, Discarded>...};
  return run_relay(context, items.size(), tile_items<T>, Counts{}, [&](const auto& leg) {
    Buffer<std::uint8_t> mark_buffer(std::min(batch, leg.count));
    Buffer<T> sorted(N * leg.count);
    Counts counts{};
    for (Index first = leg.first, end = first + leg.count; first < end; first += batch) {
      const Index count = std::min(batch, end - first);
      const std::uint8_t* const marks = marker(first, count, mark_buffer.data());
      const Tile<T> tile(context, items, first, count);
      // Fetching two batches ahead keeps memory busy. If all threads keep their pace, this one's next tile is as many
      // on.
      const Index ahead = 2 * batch + (first + 2 * batch < end ? 0 : (leg.threads - 1) * leg.count);
      const Lead lead{array_of<const T>(items) != nullptr ? ahead * Index{sizeof(T)} : 0};
      Index left = count;
      for (std::size_t k = 0; k < N; ++k) {
        T* const next = sorted.data() + k * leg.count + counts[k];
        const Index found = is_kept[k]  ? compress_tile(context, tile.data(), marks, count, marks_for(k, N), next, lead)
                            : k + 1 < N ? count_marks(context, marks, count, marks_for(k, N))
                                        : left;
        counts[k] += found;
        left -= found;
      }
    }

    const Counts places = leg.relay([&](Counts totals) {
      for (std::size_t k = 0; k < N; ++k) totals[k] += counts[k];
      return totals;
    });
    std::size_t k = 0;
    ((require_counted_room(outputs, places[k] + counts[k]), ++k), ...);
    k = 0;
    ((write_items(context, sorted.data() + k * leg.count, counts[k], outputs, places[k]), ++k), ...);
  });
}

/// The same, after making sure that the outputs have room.
template <class S, class Marker, class... Out, std::size_t N = sizeof...(Out)>
std::array<Index, N> distribute_checked(const CheckedCall& call, const Context& context, const S& items,
                                        const Marker& marker, const std::array<const char*, sizeof...(Out)>& names,
                                        const Out&... outputs) {
  if (((outputs.size() < items.size()) || ...)) {
    const auto counts = count_marked<N>(context, items.size(), tile_items<typename S::Value>, marker);
    std::size_t k = 0;
    ((call.require_room(names[k], outputs.size(), counts[k], "that many go there"), ++k), ...);
  }
  return distribute(context, items, marker, outputs...);
}

/// Fills `out` with the items of each of N kinds in turn, and returns their numbers.
template <std::size_t N, class S, class Marker, class T>
std::array<Index, N> group(const Context& context, const S& items, const Marker& marker, T* out) {
  const auto counts = count_marked<N>(context, items.size(), tile_items<T>, marker);
  std::array<Stored<T>, N> parts;
  for (std::size_t k = 0; k < N; out += counts[k++]) parts[k] = stored(out, counts[k]);
  return std::apply([&](const auto&... part) { return distribute(context, items, marker, part...); }, parts);
}

/// Marks for three outputs.
template <class First, class Second>
auto three_way(const First& first, const Second& second) {
  return transformed(zipped(first, second), [](const auto& a, const auto& b) {
    return static_cast<std::uint8_t>(2 * static_cast<bool>(a) + static_cast<bool>(b));
  });
}

}  // namespace detail

inline namespace TILEWORK_COMPILER {

/// Copies the chosen items to the start of `out`, and gives their number.
template <Readable Items, class Choice, Writable Out, Writable Count = Returned>
auto select(const Context& context, const Items& items, const Choice& choice, Out&& out, Count&& count = {}) {
  const auto from = as_sequence(items);
  const auto flags = detail::flags_of(from, choice);
  const detail::CheckedCall call("select", context,
                                 {detail::input("items", from), detail::input("flags", flags),
                                  detail::output("out", out), detail::single("count", count)});
  call.require_size("flags", flags.size(), from.size(), "one for each item");
  detail::require_index_type(call, "count", count, from.size());
  if (call.is_on_gpu())
    return detail::gpu::split(call, from, choice, {"out", ""}, as_sequence(out), discarded(from.size()), count);
  const auto counts = detail::distribute_checked(call, context, from, detail::mark_by(context, flags), {"out", ""},
                                                 as_sequence(out), discarded(from.size()));
  return detail::deliver(counts[0], count);
}

/// Fills `out` with the chosen items and then the others, and gives the number of chosen ones.
template <Readable Items, class Choice, Writable Out, Writable Count = Returned>
auto partition(const Context& context, const Items& items, const Choice& choice, Out&& out, Count&& count = {}) {
  const auto from = as_sequence(items);
  const auto flags = detail::flags_of(from, choice);
  const auto to = as_sequence(out);
  const detail::CheckedCall call("partition", context,
                                 {detail::input("items", from), detail::input("flags", flags),
                                  detail::output("out", to), detail::single("count", count)});
  call.require_size("flags", flags.size(), from.size(), "one for each item");
  detail::require_index_type(call, "count", count, from.size());
  call.require_size("out", to.size(), from.size(), "one for each item");
  if (call.is_on_gpu()) {
    using namespace detail::gpu;
    using T = ItemOf<const Items>;
    return deliver<Index>(call, count, [&](Index* chosen) {
      run<Partition>(call, moved<T>(from), Chooser(call, choice).get(), moved<T>(to), chosen);
    });
  }
  Index chosen = 0;
  detail::write_as_array<ItemOf<const Items>>(context, to, call.is_in_place(), [&](auto* array) {
    chosen = detail::group<2>(context, from, detail::mark_by(context, flags), array)[0];
  });
  return detail::deliver(chosen, count);
}

/// Copies the chosen items to one output and the others to another, and gives the number of chosen ones.
template <Readable Items, class Choice, Writable Chosen, Writable Others, Writable Count = Returned>
auto partition_two_way(const Context& context, const Items& items, const Choice& choice, Chosen&& chosen,
                       Others&& others, Count&& count = {}) {
  const auto from = as_sequence(items);
  const auto flags = detail::flags_of(from, choice);
  const detail::CheckedCall call(
      "partition_two_way", context,
      {detail::input("items", from), detail::input("flags", flags), detail::output("chosen", chosen),
       detail::output("others", others), detail::single("count", count)});
  call.require_size("flags", flags.size(), from.size(), "one for each item");
  detail::require_index_type(call, "count", count, from.size());
  if (call.is_on_gpu()) {
    return detail::gpu::split(call, from, choice, {"chosen", "others"}, as_sequence(chosen), as_sequence(others),
                              count);
  }
  const auto counts = detail::distribute_checked(call, context, from, detail::mark_by(context, flags),
                                                 {"chosen", "others"}, as_sequence(chosen), as_sequence(others));
  return detail::deliver(counts[0], count);
}

/// Copies the items of the first choice to `first`, those of the second choice alone to `second`, and the rest to
/// `others`. Gives the first two numbers, as a pair; to keep them on the device, pass two counts `zipped`.
template <Readable Items, class FirstChoice, class SecondChoice, Writable First, Writable Second, Writable Others,
          Writable Counts = Returned>
auto partition_three_way(const Context& context, const Items& items, const FirstChoice& first_choice,
                         const SecondChoice& second_choice, First&& first, Second&& second, Others&& others,
                         Counts&& counts = {}) {
  const auto from = as_sequence(items);
  const auto first_flags = detail::flags_of(from, first_choice);
  const auto second_flags = detail::flags_of(from, second_choice);
  const detail::CheckedCall call(
      "partition_three_way", context,
      {detail::input("items", from), detail::input("first_choice", first_flags),
       detail::input("second_choice", second_flags), detail::output("first", first), detail::output("second", second),
       detail::output("others", others), detail::single("counts", counts)});
  call.require_size("first_choice", first_flags.size(), from.size(), "one for each item");
  call.require_size("second_choice", second_flags.size(), from.size(), "one for each item");
  detail::require_index_type(call, "counts", counts, from.size());
  if (call.is_on_gpu()) {
    return detail::gpu::split_in_three(call, from, first_choice, second_choice, as_sequence(first), as_sequence(second),
                                       as_sequence(others), counts);
  }
  const auto marker = detail::mark_by(context, detail::three_way(first_flags, second_flags));
  const auto found = detail::distribute_checked(call, context, from, marker, {"first", "second", "others"},
                                                as_sequence(first), as_sequence(second), as_sequence(others));
  return detail::deliver(std::pair(found[0], found[1]), counts);
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
