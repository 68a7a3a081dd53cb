// Counting numbers in bins. As in NumPy, a bin holds its lower edge, and the last bin its upper edge too. Other numbers
// and NaNs are not counted. Samples are compared with the edges as doubles.
#pragma once

#include <tilework/parallel/detail/histogram.hpp>

namespace tilework {

inline namespace TILEWORK_COMPILER {

/// Bins between ascending edges, of which there is one more than counts.
template <Readable Samples, Readable Edges, Writable Counts>
void histogram(const Context& context, const Samples& samples, const Edges& edges, Counts&& counts) {
  const detail::CheckedCall call(
      "histogram", context,
      {detail::input("samples", samples), detail::input("edges", edges), detail::output("counts", counts)});
  call.require_size("edges", as_sequence(edges).size(), as_sequence(counts).size() + 1, "one more than counts");
  detail::check_counts(call, as_sequence(samples), as_sequence(counts));
  constexpr bool are_integers = std::integral<ItemOf<const Edges>>;
  if (call.is_on_gpu()) {
    return detail::gpu::histogram(call, as_sequence(samples), as_sequence(counts), [&](const auto& doubles) {
      detail::gpu::copy(call, as_sequence(edges), doubles.items());
      if (is_recording(context)) return;
      detail::check_edges(call, detail::gpu::download(call, doubles.data(), doubles.items().size()), are_integers);
    });
  }
  detail::fill_counts(context, as_sequence(samples), as_sequence(counts), [&](std::span<double> doubles) {
    detail::read_all(context, as_sequence(edges), doubles.data());
    detail::check_edges(call, doubles, are_integers);
  });
}

/// Bins of one width from `low` to `high`, one for each count.
template <Readable Samples, Writable Counts>
void histogram_even(const Context& context, const Samples& samples, double low, double high, Counts&& counts) {
  const detail::CheckedCall call("histogram_even", context,
                                 {detail::input("samples", samples), detail::output("counts", counts)});
  detail::check_counts(call, as_sequence(samples), as_sequence(counts));
  detail::check_range(call, low, high);
  if (call.is_on_gpu()) {
    return detail::gpu::histogram(call, as_sequence(samples), as_sequence(counts), [&](const auto& edges) {
      detail::gpu::run_precompiled<detail::gpu::SpaceEvenly>(call, low, high, as_sequence(counts).size(), edges.data());
    });
  }
  detail::fill_counts(context, as_sequence(samples), as_sequence(counts),
                      [&](std::span<double> edges) { detail::space_evenly(low, high, edges); });
}

// These count each column of `samples`, such as a channel of an image, into that column of `counts`. For interleaved
// pixels of which three channels count, `samples` is `row_major(data, pixels, 3, 4)`.

/// Each channel has a column of edges.
template <ArrayLike Samples, ArrayLike Edges, ArrayLike Counts>
void multi_histogram(const Context& context, const Samples& samples, const Edges& edges, Counts&& counts) {
  detail::for_each_channel(
      "multi_histogram", context, samples.view(), edges.view().cols(), counts.view(),
      [&](Index c, const auto& channel, const auto& own) { histogram(context, channel, edges.view().col(c), own); });
}

/// Each channel has a range: its lowest and its highest edge.
template <ArrayLike Samples, ArrayLike Counts>
void multi_histogram_even(const Context& context, const Samples& samples,
                          std::span<const std::pair<double, double>> ranges, Counts&& counts) {
  detail::for_each_channel("multi_histogram_even", context, samples.view(), std::ssize(ranges), counts.view(),
                           [&](Index c, const auto& channel, const auto& own) {
                             histogram_even(context, channel, ranges[c].first, ranges[c].second, own);
                           });
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
