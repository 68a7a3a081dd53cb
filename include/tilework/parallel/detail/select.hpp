// The implementation of <tilework/parallel/select.hpp>.
#pragma once

#include <tilework/parallel/detail/chained_scan.hpp>
#include <tilework/parallel/detail/marks.hpp>
#include <tilework/parallel/gpu/selections.hpp>

namespace tilework::detail {

/// Calls `visit(k, output)` for the kth output, in order.
template <class Visit, class... Out>
void for_each_numbered(const Visit& visit, const Out&... outputs) {
  std::size_t k = 0;
  (visit(k++, outputs), ...);
}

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
  return run_chained_scan(context, items.size(), tile_items<T>, Counts{}, [&](const auto& step) {
    Buffer<std::uint8_t> mark_buffer(std::min(batch, step.count));
    Buffer<T> sorted(N * step.count);
    Counts counts{};
    for (Index first = step.first, end = first + step.count; first < end; first += batch) {
      const Index count = std::min(batch, end - first);
      const std::uint8_t* const marks = marker(first, count, mark_buffer.data());
      const Tile<T> tile(context, items, first, count);
      // Fetching two batches ahead keeps memory busy. If all threads keep their pace, this one's next tile is as many
      // on.
      const Index ahead = 2 * batch + (first + 2 * batch < end ? 0 : (step.threads - 1) * step.count);
      const Lead lead{array_of<const T>(items) != nullptr ? ahead * Index{sizeof(T)} : 0};
      Index left = count;
      for (std::size_t k = 0; k < N; ++k) {
        T* const next = sorted.data() + k * step.count + counts[k];
        const Index found = is_kept[k]  ? compress_tile(context, tile.data(), marks, count, marks_for(k, N), next, lead)
                            : k + 1 < N ? count_marks(context, marks, count, marks_for(k, N))
                                        : left;
        counts[k] += found;
        left -= found;
      }
    }

    const Counts places = step.pass_carry([&](Counts totals) {
      for (std::size_t k = 0; k < N; ++k) totals[k] += counts[k];
      return totals;
    });
    for_each_numbered([&](std::size_t k, const auto& out) { require_counted_room(out, places[k] + counts[k]); },
                      outputs...);
    for_each_numbered(
        [&](std::size_t k, const auto& out) {
          write_items(context, sorted.data() + k * step.count, counts[k], out, places[k]);
        },
        outputs...);
  });
}

/// `distribute`, after making sure that the outputs have room.
template <class S, class Marker, class... Out, std::size_t N = sizeof...(Out)>
std::array<Index, N> distribute_checked(const CheckedCall& call, const Context& context, const S& items,
                                        const Marker& marker, const std::array<const char*, sizeof...(Out)>& names,
                                        const Out&... outputs) {
  if (((outputs.size() < items.size()) || ...)) {
    const auto counts = count_marked<N>(context, items.size(), tile_items<typename S::Value>, marker);
    for_each_numbered(
        [&](std::size_t k, const auto& out) {
          call.require_room(names[k], out.size(), counts[k], "that many go there");
        },
        outputs...);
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

}  // namespace tilework::detail
