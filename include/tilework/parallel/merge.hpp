// Stable merging and sorting of any items, with a comparator that is a strict weak order. To carry values along, pass
// them `zipped` with their keys.
#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/operators.hpp>

namespace tilework {
namespace detail {

/// Merges from both ends at once, which makes two independent chains of loads and comparisons, and no branch. As many
/// steps as the shorter run has items cannot leave either run, whatever the comparator says.
template <class T, class Less>
void merge_runs(const T* a, const T* a_end, const T* b, const T* b_end, T* __restrict out, const Less& less) {
  T* out_end = out + (a_end - a) + (b_end - b);
  while (a < a_end && b < b_end) {
    for (Index steps = std::min(a_end - a, b_end - b); steps > 0; --steps) {
      const Index takes_b = static_cast<bool>(less(*b, *a));
      const Index takes_a = static_cast<bool>(less(b_end[-1], a_end[-1]));
      const T* const fronts[]{a, b};
      const T* const backs[]{b_end, a_end};
      *out++ = *fronts[takes_b];
      *--out_end = backs[takes_a][-1];
      b += takes_b, a += 1 - takes_b;
      a_end -= takes_a, b_end -= 1 - takes_a;
    }
  }
  std::copy_n(a < a_end ? a : b, out_end - out, out);
}

/// How many of the first `place` merged items come from `a` (Odeh et al., "Merge Path", 2012).
template <class T, class Less>
Index merge_path(std::span<const T> a, std::span<const T> b, Index place, const Less& less) {
  Index low = std::max<Index>(place - std::ssize(b), 0);
  for (Index high = std::min<Index>(place, std::ssize(a)); low < high;) {
    const Index middle = low + (high - low) / 2;
    less(b[place - 1 - middle], a[middle]) ? high = middle : low = middle + 1;
  }
  return low;
}

/// Writes `count` merged items, from number `first` on.
template <class T, class Less>
void merge_part(std::span<const T> a, std::span<const T> b, Index first, Index count, T* out, const Less& less) {
  const Index i = merge_path(a, b, first, less);
  const Index i_end = std::clamp(merge_path(a, b, first + count, less), i, i + count);
  merge_runs(a.data() + i, a.data() + i_end, b.data() + (first - i), b.data() + (first + count - i_end), out, less);
}

template <class T, class Less>
void merge_sort_array(const Context& context, T* items, Index size, const Less& less) {
  if (size < 2) return;
  constexpr Index tile = static_cast<Index>(std::bit_floor(std::size_t{tile_items<T>}));
  const Scratch<T> spare(context, size);
  const int threads = threads_for(context, static_cast<double>(size), tile);
  // Runs of 2ᵏ items lie in the array that leaves the last pass writing to `items`.
  const int passes = std::bit_width(static_cast<std::uint64_t>(size - 1));
  const auto home_of = [&](Index run) {
    return (passes - std::countr_zero(static_cast<std::uint64_t>(run))) % 2 == 0 ? items : spare.data();
  };

  parallel_for_blocks(threads, size, tile, [&](Index first, Index count) {
    if (home_of(1) != items) std::copy_n(items + first, count, spare.data() + first);
    for (Index run = 1; run < std::min(tile, size); run *= 2) {
      const T* const from = home_of(run) + first;
      T* const to = home_of(2 * run) + first;
      for (Index i = 0; i < count; i += 2 * run) {
        const T* const middle = from + std::min(i + run, count);
        merge_runs(from + i, middle, middle, from + std::min(i + 2 * run, count), to + i, less);
      }
    }
  });
  for (Index run = tile; run < size; run *= 2) {
    parallel_for_blocks(threads, size, tile, [&](Index first, Index count) {
      const Index start = first - first % (2 * run);
      const std::span<const T> pair(home_of(run) + start, std::min(2 * run, size - start));
      const Index middle = std::min(run, std::ssize(pair));
      merge_part(pair.first(middle), pair.subspan(middle), first - start, count, home_of(2 * run) + first, less);
    });
  }
}

}  // namespace detail

/// Merges two sorted sequences. Among equal items, those of `a` come first.
template <Readable A, Readable B, Writable Out, class Less = Ascending>
  requires std::same_as<ItemOf<const A>, ItemOf<const B>>
void merge(const Context& context, const A& a, const B& b, Out&& out, Less less = {}) {
  using T = ItemOf<const A>;
  const auto [left, right, to] = std::tuple(as_sequence(a), as_sequence(b), as_sequence(out));
  const detail::CheckedCall call("merge", context,
                                 {detail::input("a", left), detail::input("b", right), detail::output("out", to)});
  call.require_size("out", to.size(), left.size() + right.size(), "as many as a and b together");
  const detail::Whole<T> left_array(context, left);
  const detail::Whole<T> right_array(context, right);
  const std::span<const T> first_run(left_array.data(), left.size());
  const std::span<const T> second_run(right_array.data(), right.size());
  detail::write_as_array<T>(context, to, call.is_in_place(), [&](T* array) {
    detail::for_each_tile<T>(context, std::ssize(first_run) + std::ssize(second_run), [&](Index first, Index count) {
      detail::merge_part(first_run, second_run, first, count, array + first, less);
    });
  });
}

template <Mutable Items, class Less = Ascending>
void merge_sort(const Context& context, Items&& items, Less less = {}) {
  const auto all = as_sequence(items);
  const detail::CheckedCall call("merge_sort", context, {detail::output("items", all)});
  detail::change_as_array(context, all,
                          [&](auto* array) { detail::merge_sort_array(context, array, all.size(), less); });
}

}  // namespace tilework
