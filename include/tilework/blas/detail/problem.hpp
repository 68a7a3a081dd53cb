// A checked product in the one form that both devices run: C = finish(A·Bᵀ). Each operand has a column for each term of
// the sum, so exchanging them transposes the product. It is plain data, and can be copied to a GPU.
#pragma once

#include <tilework/blas/detail/band.hpp>
#include <tilework/blas/options.hpp>
#include <tilework/simt/divisor.hpp>

namespace tilework::detail {

/// How a filter moves along one axis of an image.
struct Window {
  Index inputs;
  simt::Divisor outputs, taps;
  Index stride, padding, dilation;
  /// The stride in memory between neighbouring pixels along this axis.
  Index step;

  constexpr Index position(Index output, Index tap) const { return output * stride - padding + tap * dilation; }
  constexpr bool contains(Index position) const { return 0 <= position && position < inputs; }
};

/// The im2col matrix of a convolution, which is never formed. Its rows count (x, y, image) of the output, and its
/// columns count (channel, x, y) of a filter. Channels are contiguous.
struct Patches {
  simt::Divisor channels;
  Window x, y;
  Index image_step;

  /// Where an element lies in the input, unless it is padding.
  constexpr bool find(Index row, Index col, Index& offset) const {
    Index output_y = x.outputs.divide(row);
    const Index image = y.outputs.divide(output_y);
    Index tap_x = channels.divide(col);
    const Index tap_y = x.taps.divide(tap_x);
    const Index at_x = x.position(row, tap_x);
    const Index at_y = y.position(output_y, tap_y);
    offset = image * image_step + at_y * y.step + at_x * x.step + col;
    return x.contains(at_x) && y.contains(at_y);
  }
};

/// Weights stand for their products with these scales, if there are any.
struct Quantization {
  /// One run for each group of terms, with a scale for each row.
  const float* scales;
  Index scales_stride;
  simt::Divisor group_size;
  int bits;

  constexpr int terms_per_byte() const { return bits == 4 ? 2 : 1; }
};

struct Operand {
  enum class Kind {
    strided,
    /// The matrix has the extents of the patches, and points to the input.
    patches,
    /// On a GPU, bytes that hold one or two quantized terms. On the CPU, column-major panels of one tile's rows.
    weights,
    /// Panels that hold the words of the CPU's kernel.
    encoded,
  };

  AnyMatrix matrix;
  Kind kind = Kind::strided;
};

/// α or β as a T.
template <Scalar T>
constexpr T narrowed(const std::complex<double>& x) {
  if constexpr (ComplexScalar<T>) {
    return {static_cast<Real<T>>(x.real()), static_cast<Real<T>>(x.imag())};
  } else {
    return static_cast<T>(x.real());
  }
}

struct Problem {
  Operand a, b;
  AnyMatrix c;
  /// These have C's extents, or null data.
  AnyMatrix row_scales = {}, col_scales = {}, bias = {};
  std::complex<double> alpha = 1, beta = 0;
  Activation activation = Activation::none;
  bool clamps = false;
  /// Whether rows and columns are exchanged, as the caller sees them.
  bool is_transposed = false;
  double lowest = 0, highest = 0;
  Band band = {};
  Patches patches = {};
  Quantization quantization = {};
  /// The number of split-K parts, or 0 if it is yet to be chosen.
  Index splits = 0;
  /// The index of this problem's first job among all the jobs of a grouped GPU launch.
  Index first_job = 0;

  constexpr Index depth() const { return a.matrix.cols; }

  /// Parts start at multiples of this, so that none starts within a kernel's step.
  static constexpr Index split_alignment = 128;

  constexpr Index split_depth() const {
    return (depth() + splits * split_alignment - 1) / (splits * split_alignment) * split_alignment;
  }
  constexpr Range terms_of(Index split) const {
    return splits == 1 ? Range{0, depth()}
                       : Range{split * split_depth(), std::min(split_depth(), depth() - split * split_depth())};
  }
  /// Settles on at most this many parts, none of them empty.
  constexpr void split_into(Index most) {
    splits = std::max<Index>(most, 1);
    splits = depth() == 0 ? 1 : (depth() + split_depth() - 1) / split_depth();
  }

  constexpr bool has_epilogue() const {
    return row_scales.data != nullptr || col_scales.data != nullptr || bias.data != nullptr ||
           activation != Activation::none || clamps;
  }

  constexpr void transpose() {
    std::swap(a, b);
    for (AnyMatrix* matrix : {&c, &row_scales, &col_scales, &bias}) *matrix = matrix->transposed();
    band = band.transposed();
    is_transposed = !is_transposed;
  }

  /// Narrows a batch down to one of its products.
  void select(Index number) {
    for (AnyMatrix* matrix : {&a.matrix, &b.matrix, &c, &row_scales, &col_scales, &bias}) {
      *matrix = matrix->member(number);
    }
  }
};

}  // namespace tilework::detail
