// A transfer whose memory is all within reach of the context's GPU, and the kernels that carry it out.
#pragma once

#include <tilework/runtime/context.hpp>

#include "datatype/plan/gpu_pattern.hpp"

namespace tilework::datatype {

struct GpuMove {
  GpuPattern pattern;
  Index base;
  std::byte* packed;
  Index first;
  Index bytes;
  bool is_pack;
  /// The items may overlap each other, so one thread must write them all.
  bool is_ordered;
};

/// `offsets` is `GpuPlan::offsets`, which limits the width of the words that are moved.
void move_on_gpu(const Context& context, const GpuMove& move, Index offsets);
void accumulate_on_gpu(const Context& context, const GpuMove& move, Index smallest_element, Operation operation);

}  // namespace tilework::datatype
