// The implementation of <tilework/parallel/rank.hpp>.
#pragma once

#include <cmath>

#include <tilework/parallel/detail/sample.hpp>
#include <tilework/parallel/merge.hpp>
#include <tilework/parallel/select.hpp>
#include <tilework/parallel/sort.hpp>

namespace tilework::detail {

/// Narrows the search to the items between two pivots that a sample suggests (Floyd and Rivest, 1975).
template <class T, class Less>
void place_by_comparing(const Context& context, T* items, Index size, Index rank, const Less& less) {
  constexpr Index samples = 1024;
  /// Three standard deviations of a median's rank in the sample.
  constexpr Index usual_margin = 48;
  const Scratch<T> spare(context, size > 4 * tile_items<T> + samples ? size : 0);
  for (Index margin = usual_margin; size > 4 * tile_items<T> + samples;) {
    T* const sample = spare.data();
    for (Index k = 0; k < samples; ++k) sample[k] = items[sample_place(k, size / samples)];
    merge_sort_array(context, sample, samples, less);
    const Index guess = std::min(rank / (size / samples), samples - 1);
    const T low = sample[std::max<Index>(guess - margin, 0)];
    const T high = sample[std::min(guess + margin, samples - 1)];

    const auto all = stored<const T>(items, size);
    const auto marks = three_way(transformed(all, [&](const T& x) { return less(x, low); }),
                                 transformed(all, [&](const T& x) { return !less(high, x); }));
    const auto counts = group<3>(context, all, mark_by(context, marks), spare.data());
    write_all(context, spare.data(), size, stored(items, size));
    std::size_t part = 0;
    for (; rank >= counts[part]; ++part) {
      rank -= counts[part];
      items += counts[part];
    }
    if (part == 1 && !less(low, high)) return;
    if (counts[part] == size && margin == 0) return;  // The comparator is no order.
    margin =
        counts[part] > size / 2 ? 0 : usual_margin;  // Many items equal a pivot, and one pivot alone sets them apart.
    size = counts[part];
  }
  std::nth_element(items, items + rank, items + size, less);
}

/// Puts the right items at the places from `first` up to `end`, where `first` is 0 or `end` − 1.
template <class T, class Less>
void place(const CheckedCall& call, const Context& context, T* items, Index size, Index first, Index end,
           const Less& less) {
  if (first == end) return;
  if constexpr (is_known_order<Less, T>) {
    sort_places(context, KeyOrder(call, number_type<T>, {is_descending<Less, T>}), items, size, first, end);
  } else {
    place_by_comparing(context, items, size, end - 1, less);
    merge_sort_array(context, items + first, end - 1 - first, less);
  }
}

/// The kth item of a sample, which is no earlier in the order than the kth of all.
template <class S, class Less, class T = typename S::Value>
T kth_of_sample(const CheckedCall& call, const Context& context, const S& items, Index k, Index stretch,
                const Less& less) {
  const Index size = items.size() / stretch;
  const Scratch<T> sample(context, size);
  read_all(context, transformed(counting(size), [&](Index i) { return items[sample_place(i, stretch)]; }),
           sample.data());
  place(call, context, sample.data(), size, k - 1, k, less);
  return sample.data()[k - 1];
}

template <class S, class Out, class Places, class Less, class T = typename S::Value>
void top_k(const CheckedCall& call, const Context& context, const S& items, const Out& out, const Places& places,
           const Less& less) {
  // A sample of √(n·k) items leaves about as many candidates. If it leaves far more, all the items are the sample.
  const Index k = out.size();
  const auto stretch = static_cast<Index>(std::sqrt(static_cast<double>(items.size()) / static_cast<double>(k)));
  T bound = kth_of_sample(call, context, items, k, stretch, less);
  const auto marker = mark_by(context, transformed(items, [&](const T& x) -> bool { return less(x, bound); }));
  Index count = count_marked<2>(context, items.size(), tile_items<Index>, marker)[0];
  if (count > 16 * k * stretch) {
    bound = kth_of_sample(call, context, items, k, 1, less);
    count = k;
  }

  const Scratch<Index> chosen(context, std::max(count, k));
  count = distribute(context, counting(items.size()), marker, stored(chosen.data(), count), discarded(items.size()))[0];
  for (Index i = 0; count < k && i < items.size(); ++i) {
    if (!less(items[i], bound) && !less(bound, items[i])) chosen.data()[count++] = i;
  }
  const auto item_at = [&](Index i) { return items[i]; };
  const Scratch<T> keys(context, count);
  read_all(context, transformed(stored(chosen.data(), count), item_at), keys.data());
  if constexpr (is_known_order<Less, T>) {
    sort_rows(context, KeyOrder(call, number_type<T>, {is_descending<Less, T>}), keys.data(), chosen.data(),
              sizeof(Index), count);
  } else {
    const auto by_key = [&](const auto& a, const auto& b) { return less(std::get<0>(a), std::get<0>(b)); };
    change_as_array(context, zipped(stored(keys.data(), count), stored(chosen.data(), count)),
                    [&](auto* array) { merge_sort_array(context, array, count, by_key); });
  }
  write_all(context, keys.data(), std::min(count, k), out);
  write_all(context, chosen.data(), std::min(count, k), places);
}

}  // namespace tilework::detail
