// All that is worked out once in order to move a datatype. Its size does not depend on any count.
#pragma once

#include <array>
#include <map>
#include <mutex>

#include "datatype/kernels.hpp"
#include "datatype/pattern.hpp"

namespace tilework::datatype {

/// Every size and offset is smaller than this, so that the sum or difference of any two fits an Index.
inline constexpr Index offset_limit = Index{1} << 62;

struct GpuPlan;

struct Plan {
  Plan(const Pattern& item, Index extent);

  /// Whether it is certain that no byte of memory occurs twice in the first `bytes` packed bytes.
  bool is_disjoint(Index bytes) const;

  /// The most items whose size and offsets stay within the limit.
  Index max_count;
  /// That many items, one after another. Fewer are a prefix of its packed bytes, so no call plans anything.
  Pattern stream;
  /// The same, with short inner loops written out as a table.
  Pattern unrolled;
  /// For the innermost loop of `unrolled`, in vectors of 16, 32 and 64 bytes.
  std::array<Shuffle, 3> shuffles{};

  /// By the number of the GPU, and whether they are typed.
  mutable std::map<std::pair<int, bool>, std::shared_ptr<const GpuPlan>> gpu_plans;
  mutable std::mutex gpu_lock;
};

}  // namespace tilework::datatype
