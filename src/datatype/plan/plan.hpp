// All that is worked out once in order to move a datatype. Its size does not depend on any count.
#pragma once

#include <array>
#include <map>
#include <mutex>

#include "datatype/plan/pattern.hpp"
#include "datatype/transfer/kernels.hpp"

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
  /// The pattern of `max_count` items. Any smaller count is a prefix of its packed bytes, so one plan serves all
  /// counts.
  Pattern stream;
  /// `stream`, with short inner loops written out as a table.
  Pattern unrolled;
  /// For the innermost loop of `unrolled`, in vectors of 16, 32 and 64 bytes.
  std::array<Shuffle, 3> shuffles{};

  /// Keyed by the number of the GPU, and by whether the plan keeps the element types.
  mutable std::map<std::pair<int, bool>, std::shared_ptr<const GpuPlan>> gpu_plans;
  mutable std::mutex gpu_lock;
};

}  // namespace tilework::datatype
