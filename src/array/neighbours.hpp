// Finds which of many memory regions may overlap.
#pragma once

#include <algorithm>
#include <vector>

#include <tilework/array/detail/overlap.hpp>

namespace tilework::array {

/// Many regions, each with `bounds`, sorted by address so that those whose bounds meet are found quickly.
template <class Region>
class Neighbours {
 public:
  /// Calls `compare` on each pair of them that meet.
  template <class Compare>
  Neighbours(std::vector<Region> regions, const Compare& compare) : regions_(std::move(regions)) {
    if (!std::ranges::is_sorted(regions_, {}, begin_of)) std::ranges::stable_sort(regions_, {}, begin_of);
    reach_.reserve(regions_.size());
    for (const Region& region : regions_) {
      visit_first(reach_.size(), region, compare);
      reach_.push_back(std::max(region.bounds.end, reach_.empty() ? 0 : reach_.back()));
    }
  }

  /// Calls `compare(region, other)` on each that may meet `other`.
  template <class Compare>
  void visit(const Region& other, const Compare& compare) const {
    if (regions_.empty() || other.bounds.begin >= reach_.back() || other.bounds.end <= regions_[0].bounds.begin) return;
    visit_first(std::ranges::lower_bound(regions_, other.bounds.end, {}, begin_of) - regions_.begin(), other, compare);
  }

 private:
  static Index begin_of(const Region& region) { return region.bounds.begin; }

  template <class Compare>
  void visit_first(std::size_t count, const Region& other, const Compare& compare) const {
    for (; count > 0 && reach_[count - 1] > other.bounds.begin; --count) compare(regions_[count - 1], other);
  }

  std::vector<Region> regions_;
  /// For each region, the largest `bounds.end` of it and all before it.
  std::vector<Index> reach_;
};

}  // namespace tilework::array
