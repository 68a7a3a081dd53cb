// Products so small that setting up would take longer than multiplying: nothing is planned or prefetched, and a
// ragged edge is masked. The tile and the epilogue are the engine's, and so is every bit of the result.
#include <utility>

#include "array/cpu/copy_block.hpp"
#include "blas/gemm/cpu/epilogue.hpp"
#include "blas/gemm/cpu/spare_rows.hpp"
#include "blas/gemm/kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace blas;

/// A short tile is wider, to keep enough sums in flight.
template <Scalar T, int Vectors>
constexpr int widest = Vectors == tile_vectors ? tile_cols<T> : 8 / parts<T>;

/// Multiplies `Vectors` vectors of rows from `row`, in the columns from `col` to `end`: a multiple of `Cols`.
template <Scalar T, int Vectors, int Cols>
HWY_NOINLINE void multiply_tiles(const SmallProduct<T>& product, Index row, Index col, Index end) {
  const auto& [a, b, c, scalars] = product;
  const Index last = std::min(c.rows() - row - (Vectors - 1) * lanes<T>, lanes<T>);
  for (; col < end; col += Cols) {
    Tile<T, Vectors, Cols> tile;
    tile.accumulate(RaggedColumns<T>{a.data() + row, a.col_stride(), last}, b.pointer(0, col), b.row_stride(),
                    b.col_stride(), a.cols());

    const Conjugation<T> signs(a.is_conjugated(), b.is_conjugated());
    const T alpha = scalars.alpha;
    const T beta = scalars.beta;
    const Index stride = c.col_stride();
    const auto write = [&](auto result) TILEWORK_INLINED {
      T* to = c.data() + row + col * stride;
      TILEWORK_UNROLL_FULLY
      for (int j = 0; j < Cols; ++j, to += stride) {
        TILEWORK_UNROLL_FULLY
        for (int v = 0; v < Vectors; ++v) {
          const Index count = v < Vectors - 1 ? lanes<T> : last;
          store_up_to(result(tile.sum(v, j, signs), to + v * lanes<T>, count), to + v * lanes<T>, count);
        }
      }
    };
    if (beta == T{} && alpha == T{1}) {  // With so few terms, even the multiplication by alpha is worth skipping.
      write([](Vec<T> sum, const T*, Index) { return sum; });
    } else if (beta == T{}) {
      write([=](Vec<T> sum, const T*, Index) { return scaled(alpha, sum); });
    } else {
      write([=](Vec<T> sum, const T* old, Index count) {
        return scaled_plus(alpha, sum, scaled(beta, load_up_to(old, count)));
      });
    }
  }
}

template <Scalar T, int Vectors>
HWY_INLINE void multiply_rows(const SmallProduct<T>& product, Index row) {
  constexpr Index most = widest<T, Vectors>;
  static constexpr auto of_width = []<int... Less>(std::integer_sequence<int, Less...>) {
    return std::array{multiply_tiles<T, Vectors, Less + 1>...};
  }(std::make_integer_sequence<int, most>());
  const Index n = product.c.cols();
  if (n <= most) return of_width[n - 1](product, row, 0, n);
  Index col = round_down(n - (most + 1) / 2, most);
  if (col > 0) multiply_tiles<T, Vectors, most>(product, row, 0, col);
  for (Index width = 0; col < n; col += width) {
    width = strip_width(n - col, most);
    of_width[width - 1](product, row, col, col + width);
  }
}

template <Scalar T, int Vectors = tile_vectors>
HWY_INLINE void multiply_from_row(const SmallProduct<T>& product, Index row) {
  for (; product.c.rows() - row > (Vectors - 1) * lanes<T>; row += Vectors * lanes<T>) {
    multiply_rows<T, Vectors>(product, row);
  }
  if constexpr (Vectors > 1) multiply_from_row<T, Vectors - 1>(product, row);
}

template <Scalar T>
HWY_NOINLINE void multiply_by_a_copy(const SmallProduct<T>& product) {
  const auto& [a, b, c, scalars] = product;
  HWY_ALIGN std::byte storage[small_a_bytes + small_extent * sizeof(Vec<T>)];
  const MatrixView<T> columns =
      column_major(reinterpret_cast<T*>(storage), a.rows(), a.cols(), round_up(a.rows(), lanes<T>));
  if (a.col_stride() == 1 && a.cols() >= block_lanes<T>) {
    transpose_padded(a.data(), a.row_stride(), columns.data(), a.rows(), a.cols());
  } else {
    for (Index j = 0; j < a.cols(); ++j) {
      for (Index i = 0; i < a.rows(); ++i) columns(i, j) = *a.pointer(i, j);
    }
  }
  multiply_from_row<T>({columns.conjugated(a.is_conjugated()), b, c, scalars}, 0);
}

template <Scalar T>
HWY_NOINLINE void multiply_tall(const SmallProduct<T>& product) {
  if (product.a.row_stride() == 1) {
    multiply_from_row(product, 0);
  } else {
    multiply_by_a_copy(product);
  }
}

template <Scalar T>
HWY_NOINLINE void multiply_with_spare_rows(const SmallProduct<T>& product) {
  const auto& [a, b, c, scalars] = product;
  const Index rows = c.rows() - multiply_spare_rows(product);
  multiply_tall<T>({a.row_range(0, rows), b, c.row_range(0, rows), scalars});
}

template <Scalar T>
void multiply_small(const SmallProduct<T>& product) {
  if (product.c.rows() > lanes<T>)
    return count_spare_rows(product) > 0 ? multiply_with_spare_rows(product) : multiply_tall(product);
  if (product.a.row_stride() == 1) {
    multiply_rows<T, 1>(product, 0);
  } else {
    multiply_by_a_copy(product);
  }
}

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T)               \
  TILEWORK_PROVIDE_KERNELS(      \
      blas::SmallGemmKernels<T>, \
      (blas::SmallGemmKernels<T>{HWY_NAMESPACE::multiply_small<T>, HWY_NAMESPACE::multiply_spare_rows<T>}));
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
