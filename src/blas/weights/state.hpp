// Weights in the kernels' order, and in a plain one that every device and version shares.
#pragma once

#include <tilework/blas/weights.hpp>

#include "array/checks.hpp"
#include "blas/mixed/problems.hpp"

namespace tilework {

struct Weights::State {
  Isa isa;
  /// Bᵀ. On the CPU its strides lead to the panel and column of an element whose row starts a panel.
  blas::Operand operand;
  detail::Quantization quantization = {};
  /// A device without a kernel for it stores the zeros too, and the coding is then plain.
  bool is_two_of_four = false;
  Vector<std::byte> elements = {};
  Vector<float> scales = {};
  Vector<std::uint8_t> positions = {};
};

namespace blas {

/// A matrix that the host can read: the given one, or a copy.
class OnHost {
 public:
  OnHost() = default;
  OnHost(const array::CallChecker& call, const Context& context, const char* name, const AnyMatrix& source);
  /// Column-major zeros.
  OnHost(NumberFormat format, Index rows, Index cols);

  AnyMatrix matrix;

 private:
  Matrix<std::byte> copy_;
};

struct PlainWeights {
  Coding coding = Coding::plain;
  /// B, with its zeros. If there are scales it has a byte for each code, and i4's are signed.
  OnHost b = {};
  /// A row for each group, and a column for each of B's. Either may be empty.
  Matrix<float> scales = {}, zero_points = {};
  Index group_size = 0;
};

/// Checks the values, but not the shapes.
std::shared_ptr<const Weights::State> pack_weights(const array::CallChecker& call, const Context& context,
                                                   const PlainWeights& weights);
PlainWeights unpack_weights(const Context& context, const Weights::State& state);

/// The groups must cover B's rows, and no kernel's step may straddle two.
void require_groups(const array::CallChecker& call, Index rows, Index groups, Index group_size);

}  // namespace blas
}  // namespace tilework
