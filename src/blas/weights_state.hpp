#pragma once

#include <tilework/blas/weights.hpp>

#include "blas/problems.hpp"

namespace tilework {

struct Weights::State {
  Isa isa;
  /// Bᵀ. On the CPU its strides lead to the panel and column of an element whose row starts a panel.
  Operand operand;
  /// Its bits are 0 without scales.
  detail::Quantization quantization;
  Vector<std::byte> elements;
  Matrix<float> scales;
};

}  // namespace tilework
