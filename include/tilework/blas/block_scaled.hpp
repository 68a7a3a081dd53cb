// Matrices of 8-bit or 4-bit floats with a scale for each small block.
#pragma once

#include <tilework/array/array.hpp>
#include <tilework/blas/options.hpp>

namespace tilework {

enum class BlockFormat {
  /// The Open Compute Project's microscaling formats: 32 elements of a row share a power of two, in e8m0.
  mxfp8_e4m3,
  mxfp8_e5m2,
  mxfp4,
  /// 16 elements in e2m1 share a scale in e4m3, and the whole matrix has one more in f32.
  nvfp4,
  /// A block of any size shares a scale in f32.
  fp8_e4m3,
  fp8_e5m2,
};

/// Each element stands for its code's value, times its block's `scale_codes` and `scales`, where the format has them.
struct BlockScaledView {
  BlockFormat format = BlockFormat::mxfp8_e4m3;
  /// These describe the matrix as it is stored, whether or not the view is transposed.
  Indices<2> extents{};
  /// The rows and columns of a block. Only the fp8 formats leave a choice, of a multiple of 8 columns or of them all.
  Indices<2> block{1, 32};
  /// With 4 bits, a byte holds two neighbours in a row, the first in its lower half.
  MatrixView<const std::uint8_t> codes = {};
  /// One for each block. The fp8 formats have none.
  MatrixView<const std::uint8_t> scale_codes = {};
  /// One for each block in the fp8 formats, one for all in nvfp4, and otherwise none.
  MatrixView<const float> scales = {};
  bool is_transposed = false;

  Index rows() const { return extents[is_transposed ? 1 : 0]; }
  Index cols() const { return extents[is_transposed ? 0 : 1]; }
  BlockScaledView transposed() const { return {format, extents, block, codes, scale_codes, scales, !is_transposed}; }
};

/// Owns what a `BlockScaledView` refers to.
class TILEWORK_API BlockScaled {
 public:
  /// Quantizes a matrix of f32, f16 or bf16, in blocks along its rows. `block` is for the fp8 formats, which by default
  /// have 1×128. A block that holds an infinity or a NaN gets NaN as its scale.
  BlockScaled(const Context& context, const AnyMatrix& x, BlockFormat format, std::optional<Indices<2>> block = {});

  const BlockScaledView& view() const& { return view_; }
  operator const BlockScaledView&() const& { return view_; }  // NOLINT(google-explicit-constructor)
  BlockScaledView transposed() const& { return view_.transposed(); }

 private:
  Matrix<std::uint8_t> codes_, scale_codes_;
  Matrix<float> scales_;
  BlockScaledView view_;
};

inline BlockScaled quantize(const Context& context, const AnyMatrix& x, BlockFormat format,
                            std::optional<Indices<2>> block = {}) {
  return {context, x, format, block};
}

/// Writes the values that `x` stands for into a matrix of f32, f16 or bf16.
TILEWORK_API void dequantize(const Context& context, const BlockScaledView& x, const AnyMatrix& values);

/// `gemm` for the values that A and B stand for, summed in f32. Their formats may differ.
TILEWORK_API void gemm(const Context& context, const BlockScaledView& a, const BlockScaledView& b, const AnyMatrix& c,
                       const GemmOptions& options = {});

}  // namespace tilework
