// The implementation of <tilework/parallel/histogram.hpp>.
#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/gpu/run.hpp>

#if TILEWORK_COMPILES_KERNELS
#include <tilework/parallel/gpu/kernels/histogram.hpp>
#endif

namespace tilework::detail {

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
}  // namespace tilework::detail
