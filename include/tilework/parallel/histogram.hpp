// Counting numbers in bins. As in NumPy, a bin holds its lower edge, and the last bin its upper edge too. Other numbers
// and NaNs are not counted. Samples are compared with the edges as doubles.
#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/gpu/run.hpp>

#if TILEWORK_COMPILES_KERNELS
#include <tilework/parallel/gpu/kernels/histogram.hpp>
#endif

namespace tilework {
namespace detail {

/// `read(first, count, to)` fetches samples.
using SampleReader = FunctionRef<void(Index first, Index count, double* to)>;

TILEWORK_API void check_range(const CheckedCall& call, double low, double high);
TILEWORK_API void check_edges(const CheckedCall& call, std::span<const double> edges, bool were_integers);
TILEWORK_API void space_evenly(double low, double high, std::span<double> edges);

/// Changes the last edge. Every sample is read before a count is written.
TILEWORK_API void count_in_bins(const Context& context, Index size, SampleReader read, std::span<double> edges,
                                Index* counts);

template <class S, class Counts>
void check_counts(const CheckedCall& call, const S& samples, const Counts& counts) {
  call.require_room("counts", counts.size(), 1, "one for each bin");
  require_index_type(call, "counts", counts, samples.size());
}

template <class S, class Counts, class MakeEdges>
void fill_counts(const Context& context, const S& samples, const Counts& counts, const MakeEdges& make_edges) {
  const Scratch<double> scratch(context, counts.size() + 1);
  const std::span edges(scratch.data(), counts.size() + 1);
  make_edges(edges);
  const auto read = [&](Index first, Index count, double* to) { read_items(context, samples, first, count, to); };
  write_as_array<Index>(context, counts, false,
                        [&](Index* array) { count_in_bins(context, samples.size(), read, edges, array); });
}

namespace gpu {

struct Histogram;
struct SpaceEvenly;

inline namespace TILEWORK_COMPILER {

template <class S, class Counts, class MakeEdges>
void histogram(const CheckedCall& call, const S& samples, const Counts& counts, const MakeEdges& make_edges) {
  const Array<double> edges(call, counts.size() + 1);
  make_edges(edges);
  const Array<Index> found(call, counts.size());
  run<Histogram>(call, as<double>(samples), edges.data(), counts.size(), found.data());
  gpu::copy(call, found.items(), counts);
}

}  // namespace TILEWORK_COMPILER
}  // namespace gpu
}  // namespace detail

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

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
