// What the block-scaled formats mean, for the host and for kernels.
#pragma once

#include <tilework/blas/block_scaled.hpp>

#include "blas/gemm/product.hpp"
#include "blas/mixed/problems.hpp"

namespace tilework::array {
class CallChecker;
}

namespace tilework::blas {

constexpr Coding coding_of(BlockFormat format) {
  using enum BlockFormat;
  if (format == mxfp4 || format == nvfp4) return Coding::e2m1;
  return format == mxfp8_e4m3 || format == fp8_e4m3 ? Coding::e4m3 : Coding::e5m2;
}
constexpr bool has_float_scales(BlockFormat format) {
  return format == BlockFormat::fp8_e4m3 || format == BlockFormat::fp8_e5m2;
}
constexpr float largest_value(Coding coding) {
  return coding == Coding::e2m1 ? 6 : coding == Coding::e4m3 ? 448 : 57344;
}

/// Down and across the matrix as it is stored.
constexpr Indices<2> count_blocks(const BlockScaledView& x) {
  const auto along = [&](int axis) { return x.extents[axis] == 0 ? 0 : (x.extents[axis] - 1) / x.block[axis] + 1; };
  return {along(0), along(1)};
}

constexpr float e8m0_value(std::uint8_t code) {
  return std::bit_cast<float>(code == 0 ? 0x00400000U : code == 255 ? 0x7fc00000U : std::uint32_t{code} << 23);
}

constexpr float value_of(Coding coding, std::uint8_t code) {
  if (coding == Coding::e2m1) return detail::e2m1_value(code);
  return coding == Coding::e4m3 ? float{std::bit_cast<Float8E4M3>(code)} : float{std::bit_cast<Float8E5M2>(code)};
}

/// The nearest code, with ties to even. Large numbers saturate.
template <Coding C>
TILEWORK_HOST_DEVICE inline std::uint8_t nearest_code(float x) {
  if constexpr (C == Coding::e2m1) {
    const float size = std::abs(x);
    const int steps = int{size > 0.25F} + int{size >= 0.75F} + int{size > 1.25F} + int{size >= 1.75F} +
                      int{size > 2.5F} + int{size >= 3.5F} + int{size > 5};
    return static_cast<std::uint8_t>(steps | std::bit_cast<std::uint32_t>(x) >> 31 << 3);
  } else {
    return convert<std::conditional_t<C == Coding::e4m3, Float8E4M3, Float8E5M2>>(x).bits;
  }
}

/// Positions are those of the matrix as it is stored.
constexpr std::uint8_t code_at(const BlockScaledView& x, Index i, Index j) {
  return coding_of(x.format) == Coding::e2m1 ? *x.codes.pointer(i, j / 2) >> (j % 2 * 4) & 15 : *x.codes.pointer(i, j);
}

/// All that scales a block. A view of nvfp4 without `scales` leaves that factor out.
constexpr float scale_at(const BlockScaledView& x, Index block_row, Index block_col) {
  if (has_float_scales(x.format)) return *x.scales.pointer(block_row, block_col);
  const std::uint8_t code = *x.scale_codes.pointer(block_row, block_col);
  if (x.format != BlockFormat::nvfp4) return e8m0_value(code);
  return value_of(Coding::e4m3, code) * (x.scales.empty() ? 1 : *x.scales.data());
}

/// Its arrays must have the shapes that its format implies, and lie on this device.
void require_consistent(const array::CallChecker& call, const char* name, const BlockScaledView& x, Device device);

}  // namespace tilework::blas
