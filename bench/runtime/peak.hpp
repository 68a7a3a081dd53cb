#pragma once

#include <tilework/base/scalar.hpp>

namespace tilework {

struct PeakKernels {
  /// Runs `rounds` rounds of independent f64 multiply-adds in registers, and returns how many flops that was.
  double (*multiply_add)(Index rounds);
};

}  // namespace tilework
