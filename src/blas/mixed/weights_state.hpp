#pragma once

#include <tilework/blas/weights.hpp>

#include "blas/mixed/problems.hpp"

namespace tilework {

struct Weights::State {
  Isa isa;
  /// Bᵀ. On the CPU its strides lead to the panel and column of an element whose row starts a panel.
  blas::Operand operand;
  /// `quantization.bits` is 0 if there are no scales.
  detail::Quantization quantization;
  Vector<std::byte> elements;
  Matrix<float> scales;
};

}  // namespace tilework
