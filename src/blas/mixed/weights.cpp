// Weights are packed on the host. They stay as narrow as they came, since a product with few rows runs at the speed at
// which they are read.
#include "blas/gemm/product.hpp"
#include "blas/mixed/checks.hpp"
#include "blas/mixed/kernels.hpp"
#include "blas/mixed/weights_state.hpp"
#include "runtime/context_state.hpp"

namespace tilework {

using namespace blas;

namespace {

/// Terms of a row are stored in multiples of this: whole words on the CPU, and whole accesses on a GPU.
constexpr Index term_alignment = 32;

/// A matrix that the host can read.
class OnHost {
 public:
  OnHost(const array::CallChecker& call, const Context& context, const char* name, const AnyMatrix& source)
      : matrix(source) {
    if (source.count != 1 || source.indirect) call.refuse("{} is {}, but must be one matrix", name, shape_of(source));
    call.require_on({name, Geometry(source)}, source.device.is_cpu() ? source.device : context.device());
    if (source.device.is_cpu()) return;
    copy_ = Matrix<std::byte>::uninitialized({source.rows * element_size(source.format), source.cols});
    matrix = dense_matrix(copy_.data(), source.format, source.rows, source.cols, source.rows);
    unchecked::copy(context, Geometry(source), Geometry(matrix));
  }

  AnyMatrix matrix;

 private:
  Matrix<std::byte> copy_;
};

/// Checks the options, and returns a column of scales for each group, padded to `padded_rows`.
Matrix<float> read_scales(const array::CallChecker& call, const Context& context, const AnyMatrix& b,
                          const WeightsOptions& options, Index padded_rows, detail::Quantization& quantization) {
  if (options.bits != 4 && options.bits != 8) call.refuse("bits is {}, but must be 4 or 8", options.bits);
  if (!options.scales) {
    if (options.bits == 4 || options.group_size != 0) call.refuse("bits and group_size need scales");
    return {};
  }
  if (b.format != NumberFormat::i8) call.refuse("b is {}, but only i8 takes scales", to_string(b.format));
  const OnHost given(call, context, "scales", *options.scales);
  const Index groups = given.matrix.rows;
  if (is_complex_format(given.matrix.format)) call.refuse("the scales are complex, but must be real");
  if (groups == 0 || (given.matrix.cols != 1 && given.matrix.cols != b.cols)) {
    call.refuse("scales is {} and b is {}, but there must be a row of scales, and one for each column",
                shape_of(given.matrix), shape_of(b));
  }
  const Index size = options.group_size != 0 ? options.group_size : std::max<Index>(b.rows / groups, 1);
  if (size < 0 || std::max<Index>(divide_up(b.rows, size), 1) != groups) {
    call.refuse("b has {} rows, which groups of {} do not cut into the {} that scales has", b.rows, size, groups);
  }
  if (groups > 1 && size % 8 != 0) call.refuse("a group has {} rows, but must have a multiple of 8", size);

  Matrix<float> scales(padded_rows, groups);
  with_format(given.matrix.format, [&]<class From>(From /*zero*/) {
    if constexpr (!ComplexScalar<From>) {
      const auto from = given.matrix.as<const From>();
      for (Index g = 0; g < groups; ++g) {
        for (Index j = 0; j < b.cols; ++j) {
          scales(j, g) = convert<float>(from(g, from.cols() == 1 ? 0 : j));
          if (!is_finite(scales(j, g))) call.refuse("scales({}, {}) is not finite", g, j);
        }
      }
    }
  });
  quantization = {nullptr, padded_rows, simt::Divisor(groups == 1 ? round_up(size, term_alignment) : size),
                  options.bits};
  return scales;
}

/// Two rows of B in each row of bytes, the first in the low half.
Matrix<std::int8_t> to_nibbles(const array::CallChecker& call, const MatrixView<const std::int8_t>& b) {
  Matrix<std::int8_t> pairs(divide_up(b.rows(), 2), b.cols());
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index p = 0; p < b.rows(); ++p) {
      if (b(p, j) < -8 || b(p, j) > 7) call.refuse("b({}, {}) is {}, but 4 bits hold only -8 to 7", p, j, int{b(p, j)});
      pairs(p / 2, j) = static_cast<std::int8_t>(pairs(p / 2, j) | (b(p, j) & 15) << (p % 2 * 4));
    }
  }
  return pairs;
}

}  // namespace

Weights::Weights(const Context& context, const AnyMatrix& b, const WeightsOptions& options) {
  const array::CallChecker call("Weights", context);
  if (!sum_format(b.format, b.format)) call.refuse("b is {}, which no product takes", to_string(b.format));
  const Context host = runtime::host_context(context);
  const OnHost source(call, context, "b", b);
  const bool for_gpu = context.device().is_gpu();
  const PackedKernel& kernel = find_packed_kernel(host, b.format, b.format);
  // A GPU reads contiguous terms, which is what panels of one row have.
  const Index height = for_gpu ? 1 : kernel.tile.rows;
  const Index padded_rows = round_up(b.cols, height);

  const auto state = std::make_shared<State>(State{context.isa(), {source.matrix.transposed()}, {}, {}, {}});
  auto& [isa, operand, quantization, elements, scales] = *state;
  scales = read_scales(call, context, b, options, padded_rows, quantization);
  const Matrix<std::int8_t> nibbles =
      options.bits == 4 ? to_nibbles(call, source.matrix.as<const std::int8_t>()) : Matrix<std::int8_t>();
  const AnyMatrix stored = options.bits == 4 ? AnyMatrix(nibbles.transposed()) : operand.matrix;

  const Index size = element_size(b.format);
  const Index stride = round_up(stored.cols, term_alignment);
  elements = Vector<std::byte>(padded_rows * stride * size);
  const bool is_encoded =
      !for_gpu && !options.scales && size * terms_per_word(kernel.a) == element_size(word_format(kernel.a));
  for_each_block({0, b.rows == 0 ? 0 : b.cols}, for_gpu ? b.cols : height, [&](Range rows) {
    std::byte* const panel = elements.data() + rows.first * stride * size;
    if (is_encoded) return encode_panels(host, kernel, {.a = {stored}, .b = {}, .c = {}}, rows, {0, b.rows}, panel);
    const AnyMatrix to = for_gpu ? dense_matrix(panel, b.format, stored.cols, rows.count, stride).transposed()
                                 : dense_matrix(panel, b.format, rows.count, stored.cols, height);
    unchecked::copy(host, Geometry(stored.block(rows.first, 0, rows.count, stored.cols)), Geometry(to));
  });

  if (for_gpu) {
    elements = to_array(context, elements);
    scales = to_array(context, scales);
  }
  quantization.scales = options.scales ? scales.data() : nullptr;
  operand.kind = is_encoded                   ? Operand::Kind::encoded
                 : for_gpu && !options.scales ? Operand::Kind::strided
                                              : Operand::Kind::weights;
  operand.matrix.data = elements.data();
  operand.matrix.device = context.device();
  operand.matrix.conjugated = false;
  operand.matrix.row_stride = stride;
  operand.matrix.col_stride = height;
  state_ = state;
}

Index Weights::rows() const { return state_->operand.matrix.cols; }
Index Weights::cols() const { return state_->operand.matrix.rows; }
NumberFormat Weights::format() const { return state_->operand.matrix.format; }
Device Weights::device() const { return state_->operand.matrix.device; }
Index Weights::bytes() const { return state_->elements.size() + state_->scales.size() * size_of<float>; }

}  // namespace tilework
