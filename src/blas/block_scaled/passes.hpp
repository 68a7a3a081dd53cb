// The passes that quantize and dequantize. Each is called with a row and some columns that lie within one block and
// start at an even one, from a loop on the CPU or from a thread of a GPU.
#pragma once

#include "blas/block_scaled/formats.hpp"

namespace tilework::blas {

/// Calls `visit(element)`, where `element(j)` is a reference into row i of a matrix of f32, f16 or bf16.
template <class Visit>
TILEWORK_HOST_DEVICE inline void with_row(const AnyMatrix& x, Index i, const Visit& visit) {
  const auto typed = [&](auto* data) {
    auto* const row = data + i * x.row_stride;
    const Index stride = x.col_stride;
    if (!TILEWORK_IN_GPU_KERNEL && stride == 1) return visit([=](Index j) -> auto& { return row[j]; });
    visit([=](Index j) -> auto& { return row[j * stride]; });
  };
  if (x.format == NumberFormat::f16) return typed(static_cast<Half*>(x.data));
  if (x.format == NumberFormat::bf16) return typed(static_cast<BFloat16*>(x.data));
  typed(static_cast<float*>(x.data));
}

/// Finds the largest magnitude in each row of each block, or −1 if a number there is not finite.
struct MeasureRuns {
  AnyMatrix x;
  MatrixView<float> sizes;

  TILEWORK_HOST_DEVICE void operator()(Index i, Range cols, Index block_col) const {
    with_row(x, i, [&](const auto& element) {
      std::int32_t largest = 0;  // Magnitudes are ordered as their bits are.
      for (Index j = cols.first; j < cols.end(); ++j) {
        largest = std::max(largest, std::bit_cast<std::int32_t>(static_cast<float>(element(j))) & 0x7fffffff);
      }
      *sizes.pointer(i, block_col) = largest >= 0x7f800000 ? -1 : std::bit_cast<float>(largest);
    });
  }
};

/// Chooses the scale of each block. It is called for the first row of each.
struct ChooseScales {
  BlockScaledView to;
  MatrixView<const float> sizes;
  /// For nvfp4, the largest of the sizes.
  const float* largest_size;

  TILEWORK_HOST_DEVICE void operator()(Index block_row, Range /*cols*/, Index block_col) const {
    const Index first = block_row * to.block[0];
    float size = 0;
    for (Index i = first; i < first + std::min(to.block[0], to.extents[0] - first) && size >= 0; ++i) {
      const float next = *sizes.pointer(i, block_col);
      size = next < 0 ? next : std::max(size, next);
    }
    const Coding coding = coding_of(to.format);
    if (has_float_scales(to.format)) {
      const float scale = size < 0 ? e8m0_value(255) : normal_scale(size / largest_value(coding));
      *const_cast<float*>(to.scales.pointer(block_row, block_col)) = scale;
      return;
    }
    std::uint8_t& code = *const_cast<std::uint8_t*>(to.scale_codes.pointer(block_row, block_col));
    if (to.format == BlockFormat::nvfp4) {
      const float overall = normal_scale(*largest_size / (largest_value(Coding::e4m3) * largest_value(coding)));
      if (block_row == 0 && block_col == 0) *const_cast<float*>(to.scales.data()) = overall;
      code = size < 0 ? 0x7f : nearest_code<Coding::e4m3>(size / largest_value(coding) / overall);
    } else {  // The scale brings the largest number into the highest binade of the elements.
      const auto exponent = [](float x) { return std::bit_cast<std::int32_t>(x) >> 23; };
      code = static_cast<std::uint8_t>(size < 0 ? 255
                                                : std::max(exponent(size) - exponent(largest_value(coding)) + 127, 0));
    }
  }

 private:
  /// A subnormal scale would have lost its own digits.
  static constexpr float normal_scale(float scale) { return scale < 0x1p-126F ? 0x1p-126F : scale; }
};

struct EncodeRuns {
  AnyMatrix x;
  BlockScaledView to;

  TILEWORK_HOST_DEVICE void operator()(Index i, Range cols, Index block_col) const {
    const float scale = scale_at(to, i / to.block[0], block_col);
    auto* const __restrict codes = const_cast<std::uint8_t*>(to.codes.pointer(i, 0));  // Its rows are contiguous.
    const Coding coding = coding_of(to.format);
    with_row(x, i, [&](const auto& element) {
      const auto scaled = [&](Index j) { return scale > 0 ? static_cast<float>(element(j)) / scale : 0; };
      if (coding == Coding::e4m3) {
        for (Index j = cols.first; j < cols.end(); ++j) codes[j] = nearest_code<Coding::e4m3>(scaled(j));
      } else if (coding == Coding::e5m2) {
        for (Index j = cols.first; j < cols.end(); ++j) codes[j] = nearest_code<Coding::e5m2>(scaled(j));
      } else {
        const auto code = [&](Index j) { return nearest_code<Coding::e2m1>(scaled(j)); };
        for (Index k = cols.first / 2; k < cols.end() / 2; ++k) codes[k] = code(2 * k) | code(2 * k + 1) << 4;
        if (cols.end() % 2 == 1) codes[cols.end() / 2] = code(cols.end() - 1);
      }
    });
  }
};

struct DecodeRuns {
  BlockScaledView x;
  AnyMatrix values;

  TILEWORK_HOST_DEVICE void operator()(Index i, Range cols, Index block_col) const {
    const float scale = scale_at(x, i / x.block[0], block_col);
    const Coding coding = coding_of(x.format);
    const std::uint8_t* const __restrict codes = x.codes.pointer(i, 0);
    const Index stride = x.codes.col_stride();
    with_row(values, i, [&](const auto& element) {
      using T = std::remove_reference_t<decltype(element(0))>;
      const auto write = [&](const auto& value_at) {
        for (Index j = cols.first; j < cols.end(); ++j) element(j) = T(value_at(j) * scale);
      };
      if (coding == Coding::e2m1)
        return write([&](Index j) { return detail::e2m1_value(codes[j / 2 * stride] >> (j % 2 * 4)); });
      if (coding == Coding::e4m3) return write([&](Index j) { return value_of(Coding::e4m3, codes[j * stride]); });
      write([&](Index j) { return value_of(Coding::e5m2, codes[j * stride]); });
    });
  }
};

/// Each runs its pass over these rows and columns, in blocks of this width.
struct BlockScaledKernels {
  template <class Pass>
  using Run = void (*)(const Context& context, const Pass& pass, Indices<2> extents, Index width);

  Run<MeasureRuns> measure;
  Run<ChooseScales> choose_scales;
  Run<EncodeRuns> encode;
  Run<DecodeRuns> decode;

  static const BlockScaledKernels on_gpu;
};

template <class Pass>
void run_pass_on_gpu(const Context& context, const Pass& pass, Indices<2> extents, Index width);

}  // namespace tilework::blas
