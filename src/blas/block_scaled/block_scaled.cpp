// Checks, quantization and products of block-scaled matrices. A product decodes each factor once, into the narrowest
// type that holds it exactly, and then runs on the ordinary kernels.
#include <tilework/runtime/scratch.hpp>

#include "blas/block_scaled/passes.hpp"
#include "blas/epilogue/reductions.hpp"
#include "blas/mixed/checks.hpp"
#include "blas/mixed/scratch_matrix.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {

using namespace blas;

namespace {

Indices<2> usual_block(BlockFormat format) {
  return {1, has_float_scales(format) ? 128 : format == BlockFormat::nvfp4 ? 16 : 32};
}

void require_block(const array::CallChecker& call, const BlockScaledView& x) {
  if (!has_float_scales(x.format) && x.block != usual_block(x.format)) {
    call.refuse("a block is {}, but in this format must be {}", array::shape_of(x.block),
                array::shape_of(usual_block(x.format)));
  }
  if (std::ranges::min(x.block) < 1 || (x.block[1] % 8 != 0 && x.block[1] < x.extents[1])) {
    call.refuse("a block is {}, but must have a row, and a multiple of 8 columns or all of them",
                array::shape_of(x.block));
  }
}

/// Those of the codes, the scales' codes and the scales.
std::array<Indices<2>, 3> extents_of_arrays(const BlockScaledView& x) {
  const Indices<2> codes{x.extents[0], divide_up(x.extents[1], terms_per_element(coding_of(x.format)))};
  if (has_float_scales(x.format)) return {codes, Indices<2>{}, count_blocks(x)};
  return {codes, count_blocks(x), x.format == BlockFormat::nvfp4 ? Indices<2>{1, 1} : Indices<2>{}};
}

/// Room for a matrix of these extents with contiguous rows. It is the transpose of what is returned.
template <class T>
Matrix<T> room_for_rows(Indices<2> extents, Device device) {
  return Matrix<T>::uninitialized({extents[1], extents[0]}, device);
}

/// No wider than the matrix, so that sums of widths cannot overflow.
Index width_of(const BlockScaledView& x) { return std::min(x.block[1], round_up(x.extents[1], 8)); }

void decode(const Context& context, const BlockScaledView& x, const AnyMatrix& values) {
  if (std::ranges::min(x.extents) == 0) return;
  runtime::kernels<BlockScaledKernels>(context).decode(context, {x, x.is_transposed ? values.transposed() : values},
                                                       x.extents, width_of(x));
}

/// A factor's values, laid out as it is stored.
class Decoded {
 public:
  Decoded(const Context& context, const BlockScaledView& x, NumberFormat format)
      : storage_(context, format, x.extents[1], x.extents[0]),
        values_(x.is_transposed ? storage_.matrix() : storage_.matrix().transposed()) {}

  const AnyMatrix& values() const { return values_; }

 private:
  AnyScratch storage_;
  AnyMatrix values_;
};

}  // namespace

void blas::require_consistent(const array::CallChecker& call, const char* name, const BlockScaledView& x,
                              Device device) {
  if (std::ranges::min(x.extents) < 0) call.refuse("{} has a negative extent", name);
  require_block(call, x);
  const auto require = [&](const char* part, const detail::AnyView& view, const Indices<2>& wanted) {
    const bool are_both_empty = std::ranges::min(wanted) == 0 && std::ranges::min(view.extents) == 0;
    if (!are_both_empty && !std::ranges::equal(view.extents, wanted)) {
      call.refuse("the {} of {} are {}, but must be {}", part, name, array::shape_of(view), array::shape_of(wanted));
    }
    if (!are_both_empty) call.require_on({part, view}, device);
  };
  const auto [codes, scale_codes, scales] = extents_of_arrays(x);
  require("codes", x.codes, codes);
  require("scale_codes", x.scale_codes, scale_codes);
  require("scales", x.scales, scales);
}

BlockScaled::BlockScaled(const Context& context, const AnyMatrix& x, BlockFormat format,
                         std::optional<Indices<2>> block)
    : view_{format, {x.rows, x.cols}, block.value_or(usual_block(format))} {
  using enum NumberFormat;
  const array::CallChecker call("quantize", context);
  if (x.count != 1 || x.indirect) call.refuse("x is {}, but must be one matrix", shape_of(x));
  if (x.format != f32 && x.format != f16 && x.format != bf16) {
    call.refuse("x is {}, but must be f32, f16 or bf16", to_string(x.format));
  }
  call.require_on({"x", Geometry(x)}, context.device());
  require_block(call, view_);

  const auto [codes, scale_codes, scales] = extents_of_arrays(view_);
  codes_ = room_for_rows<std::uint8_t>(codes, context.device());
  scale_codes_ = room_for_rows<std::uint8_t>(scale_codes, context.device());
  scales_ = room_for_rows<float>(scales, context.device());
  view_.codes = codes_.transposed();
  view_.scale_codes = scale_codes_.transposed();
  view_.scales = scales_.transposed();
  if (x.rows == 0 || x.cols == 0) {
    fill(context, scales_, 1.0F);
    return;
  }

  const auto& kernels = runtime::kernels<BlockScaledKernels>(context);
  const Indices<2> blocks = count_blocks(view_);
  const Scratch<float> storage(context, x.rows * (blocks[1] + 1) + 1);
  const MatrixView<float> sizes = row_major(storage.data(), x.rows, blocks[1], blocks[1], context.device());
  const VectorView<float> row_sizes = vector_view(sizes.data() + sizes.size(), x.rows, 1, context.device());
  const VectorView<float> largest = vector_view(row_sizes.data() + x.rows, 1, 1, context.device());
  kernels.measure(context, {x, sizes}, view_.extents, width_of(view_));
  if (format == BlockFormat::nvfp4) {
    reduce_rows(context, sizes, Reducer::max, row_sizes);
    reduce_rows(context, AnyMatrix(row_sizes).transposed(), Reducer::max, largest);
  }
  kernels.choose_scales(context, {view_, sizes, largest.data()}, blocks, 1);
  kernels.encode(context, {x, view_}, view_.extents, width_of(view_));
}

void dequantize(const Context& context, const BlockScaledView& x, const AnyMatrix& values) {
  const array::CallChecker call("dequantize", context);
  require_consistent(call, "x", x, context.device());
  if (values.rows != x.rows() || values.cols != x.cols() || values.count != 1 || values.indirect) {
    call.refuse("values is {}, but must be {}×{} like x", shape_of(values), x.rows(), x.cols());
  }
  if (values.format != NumberFormat::f32 && element_size(values.format) != 2) {
    call.refuse("values is {}, but must be f32, f16 or bf16", to_string(values.format));
  }
  call.require_on({"values", Geometry(values)}, context.device());
  call.require_apart({"values", Geometry(values)},
                     {{"codes", x.codes}, {"scale_codes", x.scale_codes}, {"scales", x.scales}});
  decode(context, x, values);
}

void gemm(const Context& context, const BlockScaledView& a, const BlockScaledView& b, const AnyMatrix& c,
          const GemmOptions& options) {
  const array::CallChecker call("gemm", context);
  require_consistent(call, "a", a, context.device());
  require_consistent(call, "b", b, context.device());
  // bf16 holds a code times a power of two, or times an e4m3. The epilogue can apply nvfp4's overall scale.
  const auto fits_bf16 = [](const BlockScaledView& x, bool has_free_scales) {
    return !has_float_scales(x.format) && (x.format != BlockFormat::nvfp4 || has_free_scales);
  };
  const bool is_narrow = fits_bf16(a, !options.row_scales) && fits_bf16(b, !options.col_scales);
  GemmOptions scaled = options;
  BlockScaledView left = a;
  BlockScaledView right = b;
  if (is_narrow && a.format == BlockFormat::nvfp4) scaled.row_scales = AnyMatrix(std::exchange(left.scales, {}));
  if (is_narrow && b.format == BlockFormat::nvfp4) scaled.col_scales = Broadcast(std::exchange(right.scales, {}));

  const NumberFormat format = is_narrow ? NumberFormat::bf16 : NumberFormat::f32;
  const Decoded a_values(context, a, format);
  const Decoded b_values(context, b, format);
  decode(context, left, a_values.values());
  decode(context, right, b_values.values());
  gemm(context, a_values.values(), AnyFactor(b_values.values()), c, scaled);
}

}  // namespace tilework
