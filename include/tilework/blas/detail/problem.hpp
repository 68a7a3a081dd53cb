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

/// The im2col matrix of a convolution, which is never formed. Its rows count (x, y, z, image) of the output, and its
/// columns count (channel, x, y, z) of a filter. Channels are contiguous.
struct Patches {
  simt::Divisor channels;
  Window x, y, z;
  Index image_step;

  /// Where an element lies in the input, unless it is padding.
  constexpr bool find(Index row, Index col, Index& offset) const {
    Index taps = channels.divide(col);
    offset = col;
    bool is_inside = true;
    const auto step_along = [&](const Window& axis) {
      Index output = row, tap = taps;
      row = axis.outputs.divide(output);
      taps = axis.taps.divide(tap);
      const Index position = axis.position(output, tap);
      offset += position * axis.step;
      is_inside = is_inside && axis.contains(position);
    };
    step_along(x);
    step_along(y);
    if (has_depth()) step_along(z);
    offset += row * image_step;
    return is_inside;
  }

  constexpr bool has_depth() const { return z.outputs.value() > 1 || z.taps.value() > 1 || z.padding != 0; }
};

/// How weights are stored. The numbers are those of the serialized form.
enum class Coding : std::uint8_t { plain = 0, i8 = 1, i4 = 2, e2m1 = 3, e4m3 = 4, e5m2 = 5, two_of_four = 6 };

constexpr bool has_scales(Coding coding) { return coding != Coding::plain && coding != Coding::two_of_four; }
constexpr int terms_per_element(Coding coding) {
  return coding == Coding::i4 || coding == Coding::e2m1 || coding == Coding::two_of_four ? 2 : 1;
}

/// What packed weights have beside their elements. Each array is in panels of the elements' height.
struct Quantization {
  /// For each group of terms a column of scales, and then one of any zero points.
  const float* scales;
  /// For 2:4 sparsity: where the two elements lie in each four terms, in two bits each.
  const std::uint8_t* positions;
  /// The columns that a panel of the scales or of the positions has.
  Index stride;
  simt::Divisor group_size;
  Coding coding;
  bool has_zero_points;
};

/// The value of a 4-bit float.
constexpr float e2m1_value(unsigned code) {
  const auto doubled = static_cast<float>(0xc8643210U >> (code % 8 * 4) & 15);
  return (code & 8) != 0 ? -doubled / 2 : doubled / 2;
}

struct Operand {
  enum class Kind {
    strided,
    /// The matrix has the extents of the patches, and points to the input.
    patches,
    /// On a GPU, rows of coded terms. On the CPU, column-major panels of one tile's rows.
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
  AnyMatrix row_scales = {}, col_scales = {}, bias = {}, addend = {}, multiplier = {}, before_activation = {};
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
    return row_scales.data != nullptr || col_scales.data != nullptr || bias.data != nullptr || addend.data != nullptr ||
           has_late_steps() || activation != Activation::none || clamps;
  }
  constexpr bool has_late_steps() const { return multiplier.data != nullptr || before_activation.data != nullptr; }
  /// What β scales.
  constexpr const AnyMatrix& old() const { return addend.data != nullptr ? addend : c; }

  /// C, and all else that has its extents.
  constexpr std::array<AnyMatrix*, 7> like_c() {
    return {&c, &before_activation, &row_scales, &col_scales, &bias, &addend, &multiplier};
  }

  constexpr void transpose() {
    std::swap(a, b);
    for (AnyMatrix* matrix : like_c()) *matrix = matrix->transposed();
    band = band.transposed();
    is_transposed = !is_transposed;
  }

  /// Narrows a batch down to one of its products.
  void select(Index number) {
    a.matrix = a.matrix.member(number);
    b.matrix = b.matrix.member(number);
    for (AnyMatrix* matrix : like_c()) *matrix = matrix->member(number);
  }
};

}  // namespace tilework::detail
