// Sorting, searching and selecting.
#include <tilework/parallel/batched.hpp>
#include <tilework/parallel/runs.hpp>
#include <tilework/parallel/search.hpp>

#include "numbers.hpp"

namespace tilework::python {
namespace {

void sort_segments(const NumbersOutput& keys, const Flat& offsets, bool descending) {
  const Context& context = context_for(keys);
  const Offsets bounds(context, offsets);
  with_numbers(keys, [&](auto all) {
    if (bounds.are_trivial_for(all.size())) {
      sort(context, all, {descending});
    } else {
      segmented_sort(context, all, bounds.sequence(), {descending});
    }
  });
}

void sort_with_places(const NumbersOutput& keys, const FlatOutput& places, const Flat& offsets, bool descending) {
  const Context& context = context_for(keys);
  const Offsets bounds(context, offsets);
  with_numbers(keys, [&](auto all) {
    segmented_sort_pairs(context, all, sequence_of<Index>(places), bounds.sequence(), {descending});
  });
}

void argsort_lanes(const Numbers& keys, Index lanes, bool descending, const FlatOutput& out) {
  with_numbers(keys, [&](auto all) {
    for_each_lane(context_for(keys), lanes, all.size(), [&](Index k) {
      argsort(context_for(keys), lane_of(all, lanes, k), lane_of(sequence_of<Index>(out), lanes, k), {descending});
    });
  });
}

void partition_lanes(const NumbersOutput& keys, Index lanes, Index rank) {
  with_numbers(keys, [&](auto all) { batched_nth_element(context_for(keys), all, lanes, rank); });
}

void top_of_lanes(const Numbers& keys, Index lanes, bool descending, const FlatOutput& out, const FlatOutput& places) {
  with_numbers(keys, [&]<class T>(Stored<const T> all) {
    batched_top_k(context_for(keys), all, lanes, sequence_of<T>(out), sequence_of<Index>(places), descending);
  });
}

void search_sorted(const Numbers& sorted, const Flat& queries, bool is_upper, const FlatOutput& out) {
  with_numbers(sorted, [&]<class T>(Stored<T> all) {
    if (is_upper) return upper_bound(context_for(sorted), all, sequence_of<T>(queries), sequence_of<Index>(out));
    lower_bound(context_for(sorted), all, sequence_of<T>(queries), sequence_of<Index>(out));
  });
}

Index encode_runs(const Numbers& keys, const FlatOutput& firsts, const FlatOutput& lengths) {
  Index count = 0;
  with_numbers(keys, [&]<class T>(Stored<const T> all) {
    count = run_length_encode(context_for(keys), all, sequence_of<T>(firsts), sequence_of<Index>(lengths));
  });
  return count;
}

Index select_items(const Flat& items, const Flat& flags, const FlatOutput& out) {
  Index count = 0;
  const auto select_if = [&]<class T>(T) {
    if (items.itemsize() != sizeof(T)) return false;
    count = select(default_context(device_of(items)), sequence_of<const T>(items),
                   sequence_of<const std::uint8_t>(flags), sequence_of<T>(out));
    return true;
  };
  if (!select_if(std::uint8_t()) && !select_if(std::uint16_t()) && !select_if(std::uint32_t()) &&
      !select_if(std::uint64_t())) {
    throw Error("select: the items must have 1, 2, 4 or 8 bytes");
  }
  return count;
}

}  // namespace

void bind_sorts(nb::module_& core) {
  core.def("sort_segments", sort_segments, without_gil);
  core.def("sort_with_places", sort_with_places, without_gil);
  core.def("argsort_lanes", argsort_lanes, without_gil);
  core.def("partition_lanes", partition_lanes, without_gil);
  core.def("top_of_lanes", top_of_lanes, without_gil);
  core.def("search", search_sorted, without_gil);
  core.def("encode_runs", encode_runs, without_gil);
  core.def("select_items", select_items, without_gil);
}

}  // namespace tilework::python
