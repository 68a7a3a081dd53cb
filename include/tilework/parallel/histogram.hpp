// Counting numbers in bins. As in NumPy, a bin holds its lower edge, and the last bin its upper edge too. Other numbers
// and NaNs are not counted. Samples are compared with the edges as doubles.
#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>

namespace tilework {
namespace detail {

/// `read(first, count, to)` fetches samples.
using SampleReader = FunctionRef<void(Index first, Index count, double* to)>;

/// These fill `edges`, and check them.
TILEWORK_API void space_evenly(const CheckedCall& call, double low, double high, std::span<double> edges);
TILEWORK_API void check_edges(const CheckedCall& call, std::span<const double> edges);

/// Changes the last edge. Every sample is read before a count is written.
TILEWORK_API void count_in_bins(const Context& context, Index size, SampleReader read, std::span<double> edges,
                                Index* counts);

template <class S, class Counts, class MakeEdges>
void histogram(const CheckedCall& call, const Context& context, const S& samples, const Counts& counts,
               const MakeEdges& make_edges) {
  call.require_room("counts", counts.size(), 1, "one for each bin");
  require_index_type(call, "counts", counts, samples.size());
  const Scratch<double> scratch(context, counts.size() + 1);
  const std::span edges(scratch.data(), counts.size() + 1);
  make_edges(edges);
  const auto read = [&](Index first, Index count, double* to) { read_items(context, samples, first, count, to); };
  write_as_array<Index>(context, counts, false,
                        [&](Index* array) { count_in_bins(context, samples.size(), read, edges, array); });
}

}  // namespace detail

/// Bins between ascending edges, of which there is one more than counts.
template <Readable Samples, Readable Edges, Writable Counts>
void histogram(const Context& context, const Samples& samples, const Edges& edges, Counts&& counts) {
  const detail::CheckedCall call(
      "histogram", context,
      {detail::input("samples", samples), detail::input("edges", edges), detail::output("counts", counts)});
  call.require_size("edges", as_sequence(edges).size(), as_sequence(counts).size() + 1, "one more than counts");
  detail::histogram(call, context, as_sequence(samples), as_sequence(counts), [&](std::span<double> doubles) {
    detail::read_all(context, as_sequence(edges), doubles.data());
    detail::check_edges(call, doubles);
    if (std::integral<ItemOf<const Edges>> && std::max(-doubles.front(), doubles.back()) >= 0x1p53) {
      call.refuse(
          "integer edges must be below 2⁵³, where doubles are exact; subtract the first from the samples and edges");
    }
  });
}

/// Bins of one width from `low` to `high`, one for each count.
template <Readable Samples, Writable Counts>
void histogram_even(const Context& context, const Samples& samples, double low, double high, Counts&& counts) {
  const detail::CheckedCall call("histogram_even", context,
                                 {detail::input("samples", samples), detail::output("counts", counts)});
  detail::histogram(call, context, as_sequence(samples), as_sequence(counts),
                    [&](std::span<double> edges) { detail::space_evenly(call, low, high, edges); });
}

}  // namespace tilework
