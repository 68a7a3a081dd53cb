// The implementation of <tilework/parallel/histogram.hpp>.
#pragma once

#include <tilework/array/copy.hpp>
#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/gpu/run.hpp>

#if TILEWORK_COMPILES_KERNELS
#include <tilework/parallel/gpu/kernels/histogram.hpp>
#endif

namespace tilework::detail {

/// Samples, of which floats and bytes have faster ways than that through doubles.
struct Samples {
  Index size;
  /// `read(first, count, to)` fetches some.
  FunctionRef<void(Index first, Index count, double* to)> read;
  /// The samples themselves, if they are stored as one of these.
  VectorView<const float> floats = {};
  VectorView<const std::uint8_t> bytes = {};
  bool are_bytes_signed = false;
};

TILEWORK_API void check_range(const CheckedCall& call, double low, double high);
TILEWORK_API void check_edges(const CheckedCall& call, std::span<const double> edges, bool were_integers);
TILEWORK_API void space_evenly(double low, double high, std::span<double> edges);

/// Changes the last edge. Every sample is read before a count is written.
TILEWORK_API void count_in_bins(const Context& context, const Samples& samples, std::span<double> edges, Index* counts);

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
  Samples all{samples.size(), read};
  if constexpr (requires { Stored(samples).view; }) {
    using T = typename S::Value;
    if constexpr (std::same_as<T, float>) all.floats = samples.view;
    if constexpr (Number<T> && sizeof(T) == 1) {
      all.bytes = vector_view(reinterpret_cast<const std::uint8_t*>(samples.view.data()), samples.size(),
                              samples.view.stride(0));
      all.are_bytes_signed = std::is_signed_v<T>;
    }
  }
  write_as_array<Index>(context, counts, false, [&](Index* array) { count_in_bins(context, all, edges, array); });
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

inline namespace TILEWORK_COMPILER {

/// Calls `count(c, channel, own counts)` for each channel, and writes all the counts once none has been refused.
template <class T, class Count, class CountChannel>
void for_each_channel(const char* operation, const Context& context, const MatrixView<T>& samples, Index binnings,
                      const MatrixView<Count>& counts, const CountChannel& count) {
  const CheckedCall call(operation, context, {});
  if (binnings != samples.cols() || counts.cols() != samples.cols()) {
    call.refuse("samples has " + std::to_string(samples.cols()) + " channels, but the bins have " +
                std::to_string(binnings) + " and counts " + std::to_string(counts.cols()));
  }
  const Scratch<Count> scratch(context, counts.size());
  const auto found = column_major(scratch.data(), counts.rows(), counts.cols(), counts.rows(), context.device());
  for (Index c = 0; c < samples.cols(); ++c) count(c, samples.col(c), found.col(c));
  tilework::copy(context, found, counts);
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework::detail
