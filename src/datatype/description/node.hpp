// A datatype as it was described, with all that follows from the description.
#pragma once

#include <bit>
#include <variant>

#include <tilework/datatype/datatype.hpp>

#include "datatype/description/elements.hpp"
#include "datatype/plan/plan.hpp"

namespace tilework {
namespace datatype {

/// Holds the product of any two sizes, so that overflow is checked once, afterwards.
__extension__ using Wide = __int128;

/// Refuses a size or an offset that is not within the limit.
Index narrow(Wide number, const char* constructor);

// Every constructor comes down to an element or to one of these three. Strides and displacements count bytes.

struct Strided {
  Index count;
  Index length;
  Index stride;
  Datatype child;
};

/// `lengths` and `children` have one entry for each block, or one for all.
struct Blocks {
  std::vector<Index> displacements;
  std::vector<Index> lengths;
  std::vector<Datatype> children;

  Index length(std::size_t i) const { return lengths[lengths.size() == 1 ? 0 : i]; }
  const Datatype& child(std::size_t i) const { return children[children.size() == 1 ? 0 : i]; }
};

struct Resized {
  Index lower_bound;
  Index extent;
  Datatype child;
};

using Description = std::variant<Element, Strided, Blocks, Resized>;

/// Checks a description, and blames `constructor` for its faults.
Datatype make_datatype(Description description, const char* constructor);

struct Interval {
  Index low = 0;
  Index high = 0;
};

}  // namespace datatype

struct Datatype::Node {
  explicit Node(datatype::Description from) : description(std::move(from)) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() { delete plan_.load(); }

  Index extent() const { return bounds.high - bounds.low; }
  bool is_mixed() const { return std::popcount(elements) > 1; }
  /// The element type, if the datatype is neither empty nor mixed.
  Element element() const { return static_cast<Element>(std::countr_zero(elements)); }

  /// Made at first use, since most datatypes are only parts of others.
  const datatype::Plan& plan() const {
    const datatype::Plan* const made = plan_.load(std::memory_order_acquire);
    return made != nullptr ? *made : make_plan();
  }

  /// The packed size of `count` items. Refuses a count that is negative or too large.
  Index packed_size(Index count, const char* operation) const {
    if (count < 0 || count > plan().max_count) refuse_count(count, operation);
    return count * size;
  }

  /// Where the bytes of `count` > 0 items lie.
  datatype::Interval reach(Index count) const {
    const Index last = (count - 1) * extent();
    return {data.low + std::min<Index>(last, 0), data.high + std::max<Index>(last, 0)};
  }

  datatype::Description description;
  Index size = 0;
  datatype::Interval data;
  datatype::Interval bounds;
  /// Whether the bounds were given, here or in a part, rather than derived from the data.
  bool is_resized = false;
  Index alignment = 1;
  /// One bit for each Element that occurs.
  std::uint32_t elements = 0;
  int depth = 0;
  /// The packed offset of each block and of the end, for Blocks of mixed elements.
  std::vector<Index> block_starts;
  datatype::Pattern pattern;

 private:
  const datatype::Plan& make_plan() const;
  [[noreturn]] void refuse_count(Index count, const char* operation) const;

  mutable std::atomic<const datatype::Plan*> plan_ = nullptr;
};

}  // namespace tilework
