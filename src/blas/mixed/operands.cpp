// Bringing a block of each kind of operand into the words that a packed kernel reads.
#include <cstring>

#include <tilework/runtime/scratch.hpp>

#include "blas/gemm/product.hpp"
#include "blas/mixed/kernels.hpp"
#include "blas/weights/decoding.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::blas {
namespace {

/// Whether terms of this type, side by side, are words already.
bool are_words(const AnyMatrix& terms, Encoding encoding) {
  if (terms.conjugated) return false;
  if (encoding == Encoding::bf16_pairs) return terms.format == NumberFormat::bf16;
  if (encoding == Encoding::i8_quads) return terms.format == NumberFormat::i8;
  return terms_per_word(encoding) == 1 && terms.format == word_format(encoding);
}

}  // namespace

void gather_patches(const detail::Patches& patches, const AnyMatrix& input, Range pixels, Range terms, std::byte* rows,
                    Index stride) {
  const auto& [channels, x, y, z, image_step] = patches;
  const auto* const bytes = static_cast<const std::byte*>(input.data);
  const Index size = element_size(input.format);
  const Index line_terms = channels.value() * x.taps.value();
  const bool taps_touch = x.dilation * x.step == channels.value();

  Index first_channel = terms.first;
  Index first_tap_x = channels.divide(first_channel);
  Index first_tap_y = x.taps.divide(first_tap_x);
  const Index first_tap_z = y.taps.divide(first_tap_y);
  for (Index pixel = pixels.first; pixel < pixels.end(); ++pixel, rows += stride) {
    Index output_x = pixel;
    Index output_y = x.outputs.divide(output_x);
    Index output_z = y.outputs.divide(output_y);
    const Index image = z.outputs.divide(output_z);
    const bool is_one_run =
        taps_touch && x.contains(x.position(output_x, 0)) && x.contains(x.position(output_x, x.taps.value() - 1));

    Index channel = first_channel, tap_x = first_tap_x, tap_y = first_tap_y, tap_z = first_tap_z;
    for (Index done = 0; done < terms.count; channel = 0) {
      const Index at_x = x.position(output_x, tap_x);
      const Index at_y = y.position(output_y, tap_y);
      const Index at_z = z.position(output_z, tap_z);
      const Index run = (is_one_run ? line_terms - tap_x * channels.value() : channels.value()) - channel;
      const Index count = std::min(run, terms.count - done);
      if (x.contains(at_x) && y.contains(at_y) && z.contains(at_z)) {
        const Index offset = image * image_step + at_z * z.step + at_y * y.step + at_x * x.step + channel;
        std::memcpy(rows + done * size, bytes + offset * size, count * size);
      } else {
        std::memset(rows + done * size, 0, count * size);
      }
      done += count;
      if (!is_one_run && ++tap_x < x.taps.value()) continue;
      tap_x = 0;
      if (++tap_y < y.taps.value()) continue;
      tap_y = 0;
      ++tap_z;
    }
  }
}

void encode_panels(const Context& context, const PackedKernel& kernel, const Problem& problem, Range rows, Range terms,
                   void* panels) {
  const auto encode = runtime::kernels<EncodingKernels>(context).encode;
  const AnyMatrix& a = problem.a.matrix;
  const Index height = kernel.tile.rows;
  const Index group = terms_per_word(kernel.a);
  const Index words = divide_up(terms.count, group);
  const auto words_at = [&](Range some_rows, Range some_terms) {
    const Index first = (some_rows.first - rows.first) / height * words + (some_terms.first - terms.first) / group;
    return dense_matrix(panels, word_format(kernel.a), 0, 0, height)
        .block(0, first, some_rows.count, divide_up(some_terms.count, group));
  };
  if (const Index last = rows.count % height; last % kernel.tile.lanes != 0) {
    const AnyMatrix panel = words_at({rows.end() - last, height}, terms);
    std::memset(panel.data, 0, height * words * element_size(panel.format));
  }

  if (problem.a.kind == Operand::Kind::weights) {
    return for_each_block(rows, height, [&](Range some) {
      if (problem.quantization.coding != Coding::plain) {
        const auto decode = runtime::kernels<DecodingKernels>(context).decode;
        return decode(CodedPanel(problem, some.first), terms, kernel.a, words_at(some, terms).data);
      }
      AnyMatrix panel = a.block(some.first, terms.first, some.count, terms.count);
      panel.row_stride = 1;
      encode(panel, kernel.a, words_at(some, terms));
    });
  }
  // Contiguous columns are read a few at a time from top to bottom: streams that the hardware prefetches.
  constexpr Index streams = 16;
  for_each_block(terms, a.row_stride == 1 && rows.count > height ? streams : terms.count, [&](Range some_terms) {
    for_each_block(rows, height, [&](Range some) {
      encode(a.block(some.first, some_terms.first, some.count, some_terms.count), kernel.a, words_at(some, some_terms));
    });
  });
}

void encode_runs(const Context& context, const PackedKernel& kernel, const Problem& problem, Range rows, Range terms,
                 const AnyMatrix& words) {
  const auto encode = runtime::kernels<EncodingKernels>(context).encode;
  const AnyMatrix& b = problem.b.matrix;
  if (problem.b.kind == Operand::Kind::strided) {
    return encode(b.block(rows.first, terms.first, rows.count, terms.count), kernel.b, words);
  }
  if (are_words(b, kernel.b) && terms.count % terms_per_word(kernel.b) == 0) {
    return gather_patches(problem.patches, b, rows, terms, static_cast<std::byte*>(words.data),
                          words.row_stride * element_size(words.format));
  }
  const Index stride = terms.count * element_size(b.format);
  const Scratch<std::byte> patches(context, stride * rows.count);
  gather_patches(problem.patches, b, rows, terms, patches.data(), stride);
  AnyMatrix gathered = dense_matrix(patches.data(), b.format, terms.count, rows.count, terms.count).transposed();
  gathered.conjugated = b.conjugated;
  encode(gathered, kernel.b, words);
}

}  // namespace tilework::blas
