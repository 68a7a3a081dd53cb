// The CPU's kernels for products of any types. Both operands are first encoded as words. A word is one lane of a
// register, and holds one term of the sum, or several narrow ones for a dot-product instruction.
#pragma once

#include "blas/gemm/plan.hpp"
#include "blas/gemm/prefetcher.hpp"
#include "blas/mixed/problems.hpp"

namespace tilework::blas {

/// What a word holds.
enum class Encoding {
  f64,
  f32,
  c128,
  c64,
  bf16_pairs,
  i16_pairs,
  i8_quads,
  /// Each byte is 128 more than the number that it stands for.
  offset_i8_quads,
};

constexpr Index terms_per_word(Encoding encoding) {
  return encoding < Encoding::bf16_pairs ? 1 : encoding < Encoding::i8_quads ? 2 : 4;
}

/// A type of the words' size, under which they are stored and moved.
constexpr NumberFormat word_format(Encoding encoding) {
  using enum NumberFormat;
  return encoding == Encoding::f64 ? f64 : encoding == Encoding::c128 ? c128 : encoding == Encoding::c64 ? c64 : f32;
}

/// Sums of a block of A and at most one tile's columns.
struct Strip {
  /// Panels of one tile's rows, `panel_stride` words apart, and padded to whole vectors.
  const void* a;
  Index panel_stride;
  /// Words with contiguous terms.
  const AnyMatrix& b;
  /// Column-major, and padded to whole vectors.
  const AnyMatrix& sums;
  bool adds_to_sums;
  /// What is fetched meanwhile, in this order.
  Prefetcher& next_b;
  Prefetcher& next_a;
};

struct PackedKernel {
  std::string_view name;
  NumberFormat sums;
  Encoding a, b;
  RegisterTile tile;
  bool (*is_available)();
  void (*multiply)(const Strip& strip);
  /// If set, this replaces the instruction set's tuning.
  const Tuning* own_tuning = nullptr;

  bool takes(NumberFormat left, NumberFormat right) const {
    const auto fits = [&](NumberFormat x) {
      return a != Encoding::bf16_pairs || x == NumberFormat::bf16 || element_size(x) == 1;
    };
    return sum_format(left, right) == sums && fits(left) && fits(right) && is_available();
  }
};

struct PackedKernels {
  /// The fastest first.
  std::span<const PackedKernel> all;
};

/// The first that takes these types, and has this name if one is given. There must be one.
const PackedKernel& find_packed_kernel(const Context& context, NumberFormat a, NumberFormat b,
                                       std::string_view name = {});

struct EncodingKernels {
  /// Fills a matrix of words, which is contiguous along either axis. A row's last word is padded with zeros.
  void (*encode)(const AnyMatrix& terms, Encoding encoding, const AnyMatrix& words);
};

struct EpilogueKernels {
  /// Writes the block of C at (row, col) from its sums, which are column-major.
  void (*finish)(const Problem& problem, const AnyMatrix& sums, Index row, Index col, const CustomEpilogue* custom);
};

/// A column-major matrix in host memory.
inline AnyMatrix dense_matrix(void* data, NumberFormat format, Index rows, Index cols, Index stride) {
  AnyMatrix matrix;
  matrix.data = data;
  matrix.format = format;
  matrix.rows = rows;
  matrix.row_stride = 1;
  matrix.cols = cols;
  matrix.col_stride = stride;
  return matrix;
}

/// Copies some terms of the patches of some pixels of an input into rows that are `stride` bytes apart.
void gather_patches(const detail::Patches& patches, const AnyMatrix& input, Range pixels, Range terms, std::byte* rows,
                    Index stride);

/// Encodes a block of an operand as panels, one after another.
void encode_panels(const Context& context, const PackedKernel& kernel, const Problem& problem, Range rows, Range terms,
                   void* panels);
/// Encodes some rows of B as words with contiguous terms.
void encode_runs(const Context& context, const PackedKernel& kernel, const Problem& problem, Range rows, Range terms,
                 const AnyMatrix& words);

/// One product, of which A is the operand that is read in vectors.
void multiply_packed(const Context& context, const PackedKernel& kernel, const Problem& problem,
                     const CustomEpilogue* custom);

}  // namespace tilework::blas
