// Filling a tile from an operand of any kind, type and strides.
#pragma once

#include <tilework/blas/gpu/elements.hpp>

namespace tilework::detail::gpu {

/// The types that a tile of T may be filled from.
template <class T>
inline constexpr unsigned source_formats = formats_where([](NumberFormat x) {
  using enum NumberFormat;
  const NumberFormat own = kernel_format<T>;
  if (own == i32) return x == i8;
  return x == own || (own == f32 && element_size(x) < 4) || (own == f16 && element_size(x) == 1) ||
         (own == bf16 && x == i8);
});

/// Copies whole tiles that follow each other along the terms. A thread keeps only the address of its first chunk.
template <class T, Major M>
struct WholeTiles {
  const T* next;
  /// The stride between lines of the tile in the source.
  Index stride;

  /// The chunks are those of `MatrixTile::for_each_chunk`.
  template <class Block, class Tile>
  TILEWORK_DEVICE void start_copy(Block block, Tile& tile) {
    constexpr int lines = Block::threads / 8;  // How many the block copies at once.
    const Place own = Tile::template chunk_of<M>(block.thread());
    T* const to = tile.template at<M>(own.row, own.col);
    TILEWORK_UNROLL
    for (int line = 0; line < Tile::rows; line += lines) {
      const Place further = Tile::template chunk_of<M>(8 * line);
      block.start_copy(next + Tile::template offset_in<M>(further, stride), to + line * Tile::depth);
    }
    next += M == Major::terms ? Tile::depth : Tile::depth * stride;
  }
};

/// The rows of an operand from `row` on.
template <class T>
class Source {
 public:
  TILEWORK_DEVICE Source(const Problem& problem, const Operand& operand, Index number, Index row)
      : problem_(problem), operand_(operand), row_(row) {
    const AnyMatrix matrix = operand.matrix.member(number);
    data_ = matrix.data;
    is_copied_ = matrix.format == kernel_format<T> &&
                 (operand.kind == Operand::Kind::strided ? is_copyable(matrix) : has_whole_chunks(matrix));
    const bool by_rows = operand.kind == Operand::Kind::strided && matrix.row_stride == 1 && matrix.col_stride != 1;
    major_ = by_rows && sizeof(T) > 1 ? Major::rows : Major::terms;
  }

  TILEWORK_DEVICE Major major() const { return major_; }

  TILEWORK_DEVICE bool has_whole_tiles(int rows) const {
    return is_copied_ && operand_.kind == Operand::Kind::strided && row_ + rows <= operand_.matrix.rows;
  }

  /// From `term` on.
  template <Major M, class Block>
  TILEWORK_DEVICE WholeTiles<T, M> whole_tiles(Block block, Index term) const {
    using Tile = MatrixTile<T, 64>;
    const Index stride = M == Major::terms ? operand_.matrix.row_stride : operand_.matrix.col_stride;
    const T* const corner =
        static_cast<const T*>(data_) + (M == Major::terms ? row_ * stride + term : term * stride + row_);
    return {corner + Tile::template offset_in<M>(Tile::template chunk_of<M>(block.thread()), stride), stride};
  }

  /// With zeros beyond these terms. The tile is whole once every thread has waited for its copies.
  template <class Block, class Tile>
  TILEWORK_DEVICE void start_filling(Block block, Tile& tile, Range terms) const {
    const AnyMatrix& matrix = operand_.matrix;
    const Place extents{static_cast<int>(std::min<Index>(matrix.rows - row_, Tile::rows)),
                        static_cast<int>(std::min<Index>(terms.count, Tile::depth))};
    if (!is_copied_) return gather(block, tile, terms.first, extents);
    const T* const data = static_cast<const T*>(data_);
    if (operand_.kind == Operand::Kind::patches) {
      return tile.template for_each_chunk<Major::terms, 1>(block, [&](Place place, T* to) {
        Index offset = 0;
        const bool is_there = place.row < extents.row && place.col < extents.col &&
                              problem_.patches.find(row_ + place.row, terms.first + place.col, offset);
        block.start_copy(is_there ? data + offset : data, to, is_there ? 16 : 0);
      });
    }
    const T* const first = data + row_ * matrix.row_stride + terms.first * matrix.col_stride;
    if (major_ == Major::terms)
      return tile.template start_copy<Major::terms>(block, first, matrix.row_stride, extents.row, extents.col);
    tile.template start_copy<Major::rows>(block, first, matrix.col_stride, extents.row, extents.col);
  }

 private:
  static constexpr int chunk = 16 / sizeof(T);

  /// Whether no chunk of a patch crosses from one pixel to the next.
  TILEWORK_DEVICE bool has_whole_chunks(const AnyMatrix& input) const {
    const Patches& patches = problem_.patches;
    return operand_.kind == Operand::Kind::patches && !input.conjugated &&
           reinterpret_cast<std::uintptr_t>(input.data) % 16 == 0 &&
           (patches.channels.value() | patches.x.step | patches.y.step | patches.z.step | patches.image_step) % chunk ==
               0;
  }

  template <class Block, class Tile>
  TILEWORK_DEVICE void gather(Block block, Tile& tile, Index term, Place extents) const {
    const AnyMatrix& matrix = operand_.matrix;
    if constexpr (!is_pair<T> && !std::integral<T> && sizeof(T) <= 4) {
      if (operand_.kind == Operand::Kind::weights) return dequantize(block, tile, term, extents);
    }
    visit_format<source_formats<T>>(matrix.format, [&]<class From>(From /*zero*/) {
      TILEWORK_UNROLL_BY(2)
      for (int k = block.thread(); k < Tile::rows * Tile::depth; k += Block::threads) {
        const Place place =
            major_ == Major::terms ? Place{k / Tile::depth, k % Tile::depth} : Place{k % Tile::rows, k / Tile::rows};
        Index offset = (row_ + place.row) * matrix.row_stride + (term + place.col) * matrix.col_stride;
        const bool is_there = place.row < extents.row && place.col < extents.col &&
                              (operand_.kind != Operand::Kind::patches ||
                               problem_.patches.find(row_ + place.row, term + place.col, offset));
        T* const to = major_ == Major::terms ? tile.template at<Major::terms>(place.row, place.col)
                                             : tile.template at<Major::rows>(place.row, place.col);
        *to = is_there ? cast<T>(static_cast<const From*>(data_)[offset], matrix.conjugated) : T{};
      }
    });
  }

  /// A row of weights is padded with zeros to whole chunks, and a chunk has one scale.
  template <class Block, class Tile>
  TILEWORK_DEVICE void dequantize(Block block, Tile& tile, Index term, Place extents) const {
    const Quantization& quantization = problem_.quantization;
    const int bits = 8 / terms_per_element(quantization.coding);
    tile.template for_each_chunk<Major::terms, 2>(block, [&](Place place, T* to) {
      std::uint64_t fields = 0;
      float scale = 0, zero_point = 0;
      if (place.row < extents.row && place.col < extents.col) {
        Index first = term + place.col;
        const char* const from =
            static_cast<const char*>(data_) + (row_ + place.row) * operand_.matrix.row_stride + first * bits / 8;
        const auto read = [&](auto word) { __builtin_memcpy(&fields, &word, sizeof(word)); };
        if (bits == 4) {
          read(block.template load_word<chunk / 2>(from));
        } else {
          read(block.template load_word<chunk>(from));
        }
        const Index group = quantization.group_size.divide(first);
        const float* const scales = quantization.scales + (row_ + place.row) * quantization.stride;
        scale = scales[quantization.has_zero_points ? 2 * group : group];
        if (quantization.has_zero_points) zero_point = scales[2 * group + 1];
      }
      T values[chunk];
      const auto decode = [&](const auto& value_of) {
        TILEWORK_UNROLL
        for (int k = 0; k < chunk; ++k) {
          values[k] = cast<T>((value_of(static_cast<std::uint32_t>(fields >> (k * bits))) - zero_point) * scale);
        }
      };
      if (quantization.coding == Coding::e2m1) {
        decode([](std::uint32_t code) { return e2m1_value(code); });
      } else if (quantization.coding == Coding::e4m3 || quantization.coding == Coding::e5m2) {
        // The fields of either type fit into those of a half, whose exponent has e5m2's bias.
        const int shift = quantization.coding == Coding::e4m3 ? 7 : 8;
        const float factor = quantization.coding == Coding::e4m3 ? 256 : 1;
        decode([&](std::uint32_t code) {
          const auto half = static_cast<std::uint16_t>((code & 0x80) << 8 | (code & 0x7f) << shift);
          return cast<float>(std::bit_cast<Half>(half)) * factor;
        });
      } else {
        decode([&](std::uint32_t code) {
          return static_cast<float>(static_cast<std::int32_t>(code << (32 - bits)) >> (32 - bits));
        });
      }
      simt::Word<16> word;
      __builtin_memcpy(&word, values, sizeof(word));
      block.store_word(word, to);
    });
  }

  const Problem& problem_;
  const Operand& operand_;
  const void* data_;
  Index row_;
  Major major_;
  bool is_copied_;
};

}  // namespace tilework::detail::gpu
