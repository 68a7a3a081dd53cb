// Between plain weights and the kernels' panels, on the host. Weights stay as narrow as they came, since a product with
// few rows runs at the speed at which they are read.
#include <cstring>

#include "blas/mixed/checks.hpp"
#include "blas/mixed/kernels.hpp"
#include "blas/weights/decoding.hpp"
#include "blas/weights/state.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::blas {
namespace {

/// The elements of a row are stored in multiples of this: whole words on the CPU, and whole accesses on a GPU.
constexpr Index element_alignment = 32;
/// Positions 0 and 1, twice.
constexpr std::uint8_t positions_of_zeros = 0x44;

/// Where column j of B has item `item` of `items`, in panels that hold `height` of B's columns side by side.
constexpr Index place_in_panels(Index j, Index item, Index items, Index height) {
  return j / height * height * items + item * height + j % height;
}

void require_finite(const array::CallChecker& call, const char* name, const Matrix<float>& numbers) {
  for (Index k = 0; k < numbers.size(); ++k) {
    if (!is_finite(numbers.data()[k]))
      call.refuse("{}({}, {}) is not finite", name, k % numbers.rows(), k / numbers.rows());
  }
}

void require_codes(const array::CallChecker& call, Coding coding, const MatrixView<const std::int8_t>& b) {
  for (Index j = 0; j < b.cols() && coding != Coding::i8; ++j) {
    for (Index p = 0; p < b.rows(); ++p) {
      const int code = b(p, j);  // NOLINT(bugprone-signed-char-misuse)
      if (coding == Coding::i4 && (code < -8 || code > 7)) {
        call.refuse("b({}, {}) is {}, but 4 bits hold only -8 to 7", p, j, code);
      }
      const int first_special = coding == Coding::e4m3 ? Float8E4M3::overflow_bits : Float8E5M2::overflow_bits;
      if (terms_per_element(coding) == 1 && (code & 0x7f) >= first_special)
        call.refuse("b({}, {}) is not finite", p, j);
    }
  }
}

/// Two rows of B in each row of bytes, the first in the low half.
OnHost to_nibbles(const MatrixView<const std::uint8_t>& b) {
  OnHost result(NumberFormat::i8, divide_up(b.rows(), 2), b.cols());
  const auto pairs = result.matrix.as<std::uint8_t>();
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index p = 0; p < b.rows(); ++p) pairs(p / 2, j) |= (b(p, j) & 15) << (p % 2 * 4);
  }
  return result;
}

/// Keeps two of each four rows of B, and calls `note(j, chunk, positions)`. Zeros make up the number.
template <class T, class Note>
OnHost keep_two_of_four(const array::CallChecker& call, const MatrixView<const T>& b, const Note& note) {
  const Index chunks = divide_up(b.rows(), 4);
  OnHost result(format_of<T>, 2 * chunks, b.cols());
  const auto kept = result.matrix.as<T>();
  for (Index j = 0; j < b.cols(); ++j) {
    for (Index chunk = 0; chunk < chunks; ++chunk) {
      const auto at = [&](int t) { return 4 * chunk + t < b.rows() ? b(4 * chunk + t, j) : T(0); };
      unsigned chosen = 0;
      for (int t = 0; t < 4; ++t) chosen |= at(t) != 0 ? 1U << t : 0;
      if (std::popcount(chosen) > 2) {
        call.refuse("rows {} to {} of b's column {} hold {} numbers that are not zero, but 2:4 weights have at most 2",
                    4 * chunk, std::min(4 * chunk + 3, b.rows() - 1), j, std::popcount(chosen));
      }
      while (std::popcount(chosen) < 2) chosen |= chosen + 1;
      const int first = std::countr_zero(chosen);
      const int second = static_cast<int>(std::bit_width(chosen)) - 1;
      kept(2 * chunk, j) = at(first);
      kept(2 * chunk + 1, j) = at(second);
      note(j, chunk, first | second << 2);
    }
  }
  return result;
}

/// Returns the elements to store, which are none if they are B's own.
OnHost compress(const array::CallChecker& call, const PlainWeights& weights, Index height, Weights::State& state) {
  const AnyMatrix& b = weights.b.matrix;
  if (weights.coding != Coding::two_of_four) {
    return terms_per_element(weights.coding) == 2 ? to_nibbles(b.as<const std::uint8_t>()) : OnHost();
  }
  constexpr Index tile_terms = 128;  // A GPU reads the positions of a whole tile.
  const Index stride = round_up(b.rows, tile_terms) / 8;
  state.quantization.stride = stride;
  state.positions = Vector<std::uint8_t>(round_up(b.cols, height) * stride);
  std::ranges::fill(state.positions.elements(), positions_of_zeros);
  const auto note = [&](Index j, Index chunk, int positions) {
    std::uint8_t& byte = state.positions(place_in_panels(j, chunk / 2, stride, height));
    byte = chunk % 2 == 0 ? (byte & 0xf0) | positions : (byte & 0x0f) | positions << 4;
  };
  if (b.format == NumberFormat::f32) return keep_two_of_four(call, b.as<const float>(), note);
  if (b.format == NumberFormat::f16) return keep_two_of_four(call, b.as<const Half>(), note);
  return keep_two_of_four(call, b.as<const BFloat16>(), note);
}

/// Writes a panel whose rows have four bytes side by side.
void interleave(const AnyMatrix& rows, Index height, std::byte* panel) {
  const auto bytes = rows.as<const std::byte>();
  for (Index p = 0; p < bytes.cols(); ++p) {
    for (Index i = 0; i < bytes.rows(); ++i) panel[(p / 4 * height + i) * 4 + p % 4] = bytes(i, p);
  }
}

void pack_scales(const PlainWeights& weights, Index height, Weights::State& state) {
  const auto [groups, cols] = weights.scales.extents();
  detail::Quantization& quantization = state.quantization;
  quantization.has_zero_points = !weights.zero_points.empty();
  const Index each = quantization.has_zero_points ? 2 : 1;
  quantization.stride = groups * each;
  // A single group covers the padding too.
  const Index all_rows = round_up(weights.b.matrix.rows + 1, element_alignment);
  quantization.group_size = simt::Divisor(groups == 1 ? all_rows : weights.group_size);
  state.scales = Vector<float>(round_up(cols, height) * quantization.stride);
  for (Index j = 0; j < cols; ++j) {
    for (Index g = 0; g < groups; ++g) {
      const Index place = place_in_panels(j, g * each, quantization.stride, height);
      state.scales(place) = weights.scales(g, j);
      if (quantization.has_zero_points) state.scales(place + height) = weights.zero_points(g, j);
    }
  }
}

void unpack_scales(const Weights::State& state, const Vector<float>& packed, PlainWeights& weights) {
  const detail::Quantization& quantization = state.quantization;
  const AnyMatrix& panels = state.operand.matrix;
  const Index each = quantization.has_zero_points ? 2 : 1;
  const Index groups = quantization.stride / each;
  weights.group_size = groups == 1 ? std::max<Index>(panels.cols, 1) : quantization.group_size.value();
  weights.scales = Matrix<float>(groups, panels.rows);
  if (quantization.has_zero_points) weights.zero_points = Matrix<float>(groups, panels.rows);
  for (Index j = 0; j < panels.rows; ++j) {
    for (Index g = 0; g < groups; ++g) {
      const Index place = place_in_panels(j, g * each, quantization.stride, panels.col_stride);
      weights.scales(g, j) = packed(place);
      if (quantization.has_zero_points) weights.zero_points(g, j) = packed(place + panels.col_stride);
    }
  }
}

}  // namespace

std::shared_ptr<const Weights::State> pack_weights(const array::CallChecker& call, const Context& context,
                                                   const PlainWeights& weights) {
  const AnyMatrix& b = weights.b.matrix;
  const Context host = runtime::host_context(context);
  const bool for_gpu = context.device().is_gpu();
  const PackedKernel& kernel = find_packed_kernel(host, b.format, b.format);
  // A GPU reads contiguous terms, which is what panels of one row have.
  const Index height = for_gpu ? 1 : kernel.tile.rows;

  const auto state = std::make_shared<Weights::State>(Weights::State{context.isa(), {b.transposed()}});
  Coding& coding = state->quantization.coding;
  coding = weights.coding;
  if (has_scales(coding)) {
    require_finite(call, "scales", weights.scales);
    require_finite(call, "zero_points", weights.zero_points);
    if (std::ranges::any_of(weights.zero_points.elements(), [](float x) { return std::abs(x) > 0x1p20F; })) {
      call.refuse("a zero point lies beyond ±2²⁰");
    }
    require_codes(call, coding, b.as<const std::int8_t>());
    pack_scales(weights, height, *state);
  }
  const OnHost compressed = compress(call, weights, height, *state);
  state->is_two_of_four = coding == Coding::two_of_four;
  if (state->is_two_of_four && !runtime::kernels<ProblemKernels>(context).takes_two_of_four(context, b.format)) {
    coding = Coding::plain;
    state->positions = {};
  }
  const AnyMatrix stored = (terms_per_element(coding) == 2 ? compressed.matrix : b).transposed();

  const Index size = element_size(b.format);
  const Index stride = round_up(stored.cols, element_alignment);
  state->elements = Vector<std::byte>(round_up(b.cols, height) * stride * size);
  const bool is_encoded =
      !for_gpu && coding == Coding::plain && size * terms_per_word(kernel.a) == element_size(word_format(kernel.a));
  for_each_block({0, b.rows == 0 ? 0 : b.cols}, for_gpu ? b.cols : height, [&](Range rows) {
    std::byte* const panel = state->elements.data() + rows.first * stride * size;
    if (is_encoded) return encode_panels(host, kernel, {.a = {stored}, .b = {}, .c = {}}, rows, {0, b.rows}, panel);
    if (!for_gpu && bytes_side_by_side(coding) > 1)
      return interleave(stored.block(rows.first, 0, rows.count, stored.cols), height, panel);
    const AnyMatrix to = for_gpu ? dense_matrix(panel, b.format, stored.cols, rows.count, stride).transposed()
                                 : dense_matrix(panel, b.format, rows.count, stored.cols, height);
    unchecked::copy(host, Geometry(stored.block(rows.first, 0, rows.count, stored.cols)), Geometry(to));
  });

  if (for_gpu) {
    state->elements = to_array(context, state->elements);
    state->scales = to_array(context, state->scales);
    state->positions = to_array(context, state->positions);
  }
  state->quantization.scales = state->scales.data();
  state->quantization.positions = state->positions.data();
  Operand& operand = state->operand;
  operand.kind = is_encoded                           ? Operand::Kind::encoded
                 : for_gpu && coding == Coding::plain ? Operand::Kind::strided
                                                      : Operand::Kind::weights;
  operand.matrix.data = state->elements.data();
  operand.matrix.device = context.device();
  operand.matrix.conjugated = false;
  operand.matrix.row_stride = stride;
  operand.matrix.col_stride = height;
  return state;
}

PlainWeights unpack_weights(const Context& context, const Weights::State& state) {
  const AnyMatrix& panels = state.operand.matrix;
  const Coding coding = state.quantization.coding;
  const Index size = element_size(panels.format);
  const Index height = panels.col_stride;
  const auto elements = to_host(context, state.elements);
  const auto positions = to_host(context, state.positions);
  PlainWeights weights{state.is_two_of_four ? Coding::two_of_four : coding,
                       OnHost(panels.format, panels.cols, panels.rows)};
  if (has_scales(coding)) unpack_scales(state, to_host(context, state.scales), weights);

  const bool is_encoded = state.operand.kind == Operand::Kind::encoded;
  const Encoding encoding = is_encoded ? find_packed_kernel(context, panels.format, panels.format).a : Encoding::f32;
  const Index per_word = is_encoded ? terms_per_word(encoding) : bytes_side_by_side(coding);
  const auto element = [&](Index j, Index item) {
    const Index word = place_in_panels(j, item / per_word, panels.row_stride / per_word, height);
    return elements.data() + (word * per_word + item % per_word) * size;
  };
  for (Index j = 0; j < panels.rows; ++j) {
    auto* to = static_cast<std::byte*>(weights.b.matrix.block(0, j, 0, 0).data);
    for (Index p = 0; p < panels.cols; ++p, to += size) {
      if (coding == Coding::two_of_four) {
        const int pair = positions(place_in_panels(j, p / 8, state.quantization.stride, height)) >> (p / 4 % 2 * 4);
        for (int e = 0; e < 2; ++e) {
          if ((pair >> (2 * e) & 3) == p % 4) std::memcpy(to, element(j, p / 4 * 2 + e), size);
        }
      } else if (terms_per_element(coding) == 2) {
        const int code = std::to_integer<int>(*element(j, p / 2)) >> (p % 2 * 4) & 15;
        *to = static_cast<std::byte>(coding == Coding::i4 && code >= 8 ? code - 16 : code);
      } else {
        std::memcpy(to, element(j, p), size);
        if (encoding == Encoding::offset_i8_quads) *to ^= std::byte{128};
      }
    }
  }
  return weights;
}

}  // namespace tilework::blas
