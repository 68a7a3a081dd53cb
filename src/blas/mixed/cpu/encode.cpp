// From numbers of any type and strides to words. Words are made along the axis on which the source is contiguous, and
// then transposed if the other is wanted.
#include "array/cpu/copy_block.hpp"
#include "blas/gemm/product.hpp"
#include "blas/mixed/cpu/convert.hpp"
#include "blas/mixed/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;

/// The side, in words, of a block that is staged in the first-level cache.
constexpr Index staged_side = 64;

using Word [[gnu::may_alias]] = std::uint32_t;

/// One term's share of a word. Every conversion here is exact.
template <Encoding E, class From>
HWY_INLINE auto field(From x) {
  if constexpr (E == Encoding::f32) {
    return std::bit_cast<std::uint32_t>(static_cast<float>(x));
  } else if constexpr (std::same_as<From, BFloat16>) {
    return x.bits;
  } else if constexpr (E == Encoding::bf16_pairs) {
    return static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(x)) >> 16);
  } else if constexpr (E == Encoding::i16_pairs) {
    return static_cast<std::uint16_t>(x);
  } else {
    return static_cast<std::uint8_t>(E == Encoding::offset_i8_quads ? x + 128 : x);
  }
}

/// The words of one row, whose terms are `stride` apart.
template <Encoding E, class From>
HWY_INLINE void encode_row(const From* __restrict terms, Index count, Index stride, Word* words) {
  using Field = decltype(field<E>(From()));
  char* const __restrict bytes = reinterpret_cast<char*>(words);
  words[(count - 1) / terms_per_word(E)] = 0;
  if (stride != 1) {
    for (Index p = 0; p < count; ++p) store_to(bytes + p * size_of<Field>, field<E>(terms[p * stride]));
  } else if constexpr (E == Encoding::f32) {
    convert_run(terms, count, reinterpret_cast<float*>(bytes));
  } else {
    for (Index p = 0; p < count; ++p) store_to(bytes + p * size_of<Field>, field<E>(terms[p]));
  }
}

/// A column of words, from up to a word's worth of contiguous columns of terms.
template <Encoding E, class From>
HWY_INLINE void encode_column(const From* __restrict terms, Index rows, Index count, Index stride,
                              Word* __restrict words) {
  constexpr Index group = terms_per_word(E);
  const auto word_at = [&](Index i, Index terms_in_word) TILEWORK_INLINED {
    std::uint32_t word = 0;
    for (Index t = 0; t < terms_in_word; ++t)
      word |= std::uint32_t{field<E>(terms[i + t * stride])} << (32 / group * t);
    return word;
  };
  if constexpr (group == 1) {
    convert_run(terms, rows, reinterpret_cast<float*>(words));
  } else if (count >= group) {
    for (Index i = 0; i < rows; ++i) words[i] = word_at(i, group);
  } else {
    for (Index i = 0; i < rows; ++i) words[i] = word_at(i, count);
  }
}

/// For words that are contiguous along the same axis as the terms.
template <Encoding E, class From>
HWY_NOINLINE void encode_straight(const MatrixView<const From>& terms, const MatrixView<float>& words,
                                  bool by_columns) {
  constexpr Index group = terms_per_word(E);
  const auto word_at = [&](Index i, Index w) { return reinterpret_cast<Word*>(words.pointer(i, w)); };
  for (Index w = 0; by_columns && w < words.cols(); ++w) {
    encode_column<E>(terms.pointer(0, w * group), terms.rows(), terms.cols() - w * group, terms.col_stride(),
                     word_at(0, w));
  }
  for (Index i = 0; !by_columns && i < words.rows(); ++i) {
    encode_row<E>(terms.pointer(i, 0), terms.cols(), terms.col_stride(), word_at(i, 0));
  }
}

template <Encoding E, class From>
void encode_narrow(const MatrixView<const From>& terms, const MatrixView<float>& words) {
  constexpr Index group = terms_per_word(E);
  const bool by_columns = terms.row_stride() == 1 && terms.col_stride() != 1 && terms.rows() > 1;
  if (words.stride(by_columns ? 0 : 1) == 1) return encode_straight<E>(terms, words, by_columns);

  HWY_ALIGN float storage[staged_side * staged_side];
  for_each_block({0, words.cols()}, staged_side, [&](Range cols) {
    for_each_block({0, words.rows()}, staged_side, [&](Range rows) {
      const auto staged =
          (by_columns ? column_major<float> : row_major<float>)(storage, rows.count, cols.count, staged_side, {});
      const Index count = std::min(cols.count * group, terms.cols() - cols.first * group);
      encode_straight<E>(terms.block(rows.first, cols.first * group, rows.count, count), staged, by_columns);
      copy_block<float>(staged, words.block(rows.first, cols.first, rows.count, cols.count));
    });
  });
}

template <Scalar T>
void encode_native(const MatrixView<const T>& terms, const MatrixView<T>& words) {
  copy_block(terms, words);
  for (Index j = 0; terms.is_conjugated() && j < words.cols(); ++j) {
    for (Index i = 0; i < words.rows(); ++i) words(i, j) = conjugate(words(i, j));
  }
}

void encode(const AnyMatrix& any, Encoding encoding, const AnyMatrix& words) {
  with_format(any.format, [&]<class From>(From /*zero*/) {
    using enum Encoding;
    const MatrixView<const From> terms = any.as<const From>();
    if constexpr (Scalar<From>) {
      encode_native(terms, words.as<From>());
    } else if constexpr (sizeof(From) < 4) {
      if (encoding == f32) return encode_narrow<f32>(terms, words.as<float>());
      if constexpr (std::integral<From>) {
        if (encoding == i16_pairs) return encode_narrow<i16_pairs>(terms, words.as<float>());
        if (encoding == i8_quads) return encode_narrow<i8_quads>(terms, words.as<float>());
        if (encoding == offset_i8_quads) return encode_narrow<offset_i8_quads>(terms, words.as<float>());
      }
      if constexpr (!std::same_as<From, Half>) encode_narrow<bf16_pairs>(terms, words.as<float>());
    }
  });
}

constexpr EncodingKernels encoding_kernels{encode};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

TILEWORK_PROVIDE_KERNELS(blas::EncodingKernels, HWY_NAMESPACE::encoding_kernels);
