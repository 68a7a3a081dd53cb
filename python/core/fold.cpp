// Reductions, scans and histograms.
#include <nanobind/stl/optional.h>

#include <tilework/parallel/batched.hpp>
#include <tilework/parallel/histogram.hpp>
#include <tilework/parallel/reduce.hpp>
#include <tilework/parallel/scan.hpp>

#include "numbers.hpp"

namespace tilework::python {
namespace {

/// The one other type that a T is combined in without being converted first.
template <class T>
using Wider = std::conditional_t<std::integral<T>, std::conditional_t<std::is_signed_v<T>, std::int64_t, std::uint64_t>,
                                 std::conditional_t<HalfWidth<T>, float, double>>;

template <class Work>
void with_items_and_totals(const Numbers& items, const NumbersOutput& totals, const Work& work) {
  with_numbers(items, [&]<class T>(Stored<const T> from) {
    if (totals.second == items.second) {
      work(from, sequence_of<T>(totals.first));
    } else {
      work(from, sequence_of<Wider<T>>(totals.first));
    }
  });
}

void reduce_segments(const Numbers& items, const Flat& offsets, const NumbersOutput& out, const Flat& initial,
                     Operation op) {
  const Context& context = context_for(items);
  const Offsets bounds(context, offsets);
  with_items_and_totals(items, out, [&]<class T>(auto from, Stored<T> to) {
    const T seed = sequence_of<const T>(initial)[0];
    if (bounds.are_trivial_for(from.size())) return reduce(context, from, seed, op, to);
    segmented_reduce(context, from, bounds.sequence(), to, seed, op);
  });
}

/// Exclusive if there is an initial value.
void scan_segments(const Numbers& items, const Flat& offsets, const NumbersOutput& out,
                   const std::optional<Flat>& initial, Operation op) {
  const Context& context = context_for(items);
  const Offsets bounds(context, offsets);
  with_items_and_totals(items, out, [&]<class T>(auto from, Stored<T> to) {
    const bool is_whole = bounds.are_trivial_for(from.size());
    if (!initial)
      return is_whole ? inclusive_scan(context, from, to, op)
                      : segmented_inclusive_scan(context, from, bounds.sequence(), to, op);
    const T seed = sequence_of<const T>(*initial)[0];
    if (is_whole) {
      exclusive_scan(context, from, to, seed, op);
    } else {
      segmented_exclusive_scan(context, from, bounds.sequence(), to, seed, op);
    }
  });
}

void find_extremes(const Numbers& items, bool is_max, const FlatOutput& out) {
  const Context& context = context_for(items);
  const auto places = sequence_of<Index>(out);
  with_numbers(items, [&](auto all) {
    if (is_max) return batched_argmax(context, all, places);
    batched_argmin(context, all, places);
  });
}

void count_in_bins(const Numbers& samples, const Flat& edges, const FlatOutput& counts) {
  with_numbers(samples, [&](auto all) {
    histogram(context_for(samples), all, sequence_of<const double>(edges), sequence_of<Index>(counts));
  });
}

}  // namespace

void bind_folds(nb::module_& core) {
  core.def("reduce_segments", reduce_segments, without_gil);
  core.def("scan_segments", scan_segments, nb::arg(), nb::arg(), nb::arg(), nb::arg().none(), nb::arg(), without_gil);
  core.def("find_extremes", find_extremes, without_gil);
  core.def("count_in_bins", count_in_bins, without_gil);
}

}  // namespace tilework::python
