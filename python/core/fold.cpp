// Reductions, scans and histograms.
#include <nanobind/stl/optional.h>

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
    totals.second == items.second ? work(from, sequence_of<T>(totals.first))
                                  : work(from, sequence_of<Wider<T>>(totals.first));
  });
}

void reduce_segments(const Numbers& items, const Flat& offsets, const NumbersOutput& out, const Flat& initial,
                     Operation op) {
  with_items_and_totals(items, out, [&]<class T>(auto from, Stored<T> to) {
    segmented_reduce(default_context(), from, sequence_of<const Index>(offsets), to, sequence_of<const T>(initial)[0],
                     op);
  });
}

/// Exclusive if there is an initial value.
void scan_segments(const Numbers& items, const Flat& offsets, const NumbersOutput& out,
                   const std::optional<Flat>& initial, Operation op) {
  with_items_and_totals(items, out, [&]<class T>(auto from, Stored<T> to) {
    const auto bounds = sequence_of<const Index>(offsets);
    if (!initial) return segmented_inclusive_scan(default_context(), from, bounds, to, op);
    segmented_exclusive_scan(default_context(), from, bounds, to, sequence_of<const T>(*initial)[0], op);
  });
}

void find_extremes(const Numbers& items, bool is_max, const FlatOutput& out) {
  const auto places = sequence_of<Index>(out);
  with_numbers(items, [&](auto all) {
    for_each_lane(places.size(), all.size(), [&](Index k) {
      const auto lane = lane_of(all, places.size(), k);
      places.set(k, is_max ? argmax(default_context(), lane) : argmin(default_context(), lane));
    });
  });
}

void count_in_bins(const Numbers& samples, const Flat& edges, const FlatOutput& counts) {
  with_numbers(samples, [&](auto all) {
    histogram(default_context(), all, sequence_of<const double>(edges), sequence_of<Index>(counts));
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
