// Reading coded weights on the CPU.
#pragma once

#include "blas/mixed/kernels.hpp"

namespace tilework::blas {

/// On the CPU, this many bytes of a row of a panel lie side by side. With four, a lane loads them as one word.
constexpr Index bytes_side_by_side(Coding coding) {
  return coding == Coding::i8 || coding == Coding::i4 || coding == Coding::e2m1 ? 4 : 1;
}

/// One panel of a problem's A, which holds coded weights.
struct CodedPanel {
  CodedPanel(const Problem& problem, Index row)
      : elements(problem.a.matrix.block(row, 0, 0, 0).data),
        format(problem.a.matrix.format),
        quantization(problem.quantization) {
    if (has_scales(quantization.coding)) {
      quantization.scales += row * quantization.stride;
    } else {
      quantization.positions += row * quantization.stride;
    }
  }

  const void* elements;
  NumberFormat format;
  detail::Quantization quantization;
};

/// Terms are decoded in steps of this many, and a range of them starts at a step.
inline constexpr Index decoding_step = 8;
/// Up to this many columns, each weight is multiplied as it is decoded.
inline constexpr Index most_decoding_cols = 4;

struct DecodingKernels {
  /// Writes a whole panel of words, which are f32 or pairs of bf16.
  void (*decode)(const CodedPanel& panel, Range terms, Encoding encoding, void* words);
  /// Adds the products with 1, 2 or 4 columns of floats to as many columns of `sums`, which have the panel's height.
  /// `factors` has a row of them for each term from the panel's first, and then zeros to the end of a step.
  void (*multiply)(const CodedPanel& panel, Range terms, const float* factors, Index cols, float* sums, Index stride);
};

/// Computes one product if its A holds coded weights, its C has few columns, and its factors are not huge.
bool multiply_while_decoding(const Context& context, const Problem& problem, const CustomEpilogue* custom);

}  // namespace tilework::blas
