// Squares of 8×8 doubles in a warp's registers, laid out as NVIDIA's tensor cores leave a product. A sum may take its
// terms in any order, so a square in that layout can be a factor of the next product as it is.
#pragma once

#include "blas/common/gpu/strided.hpp"
#include "runtime/gpu_tuning.hpp"

#if TILEWORK_HAS_MMA

namespace tilework::blas::gpu {

using simt::experimental::is_compiled;
using simt::experimental::MatrixUnits;
using simt::experimental::Place;

inline constexpr int square_side = 8;

/// Whether the kernels that are made of squares may run on the context's GPU.
static bool multiplies_squares(const Context& context) {
  return include(simt::experimental::matrix_units(context.device()), MatrixUnits::mma) &&
         !runtime::gpu_tuning::wants_simple_kernels();
}

/// A lane's part of a square: two elements of one row.
struct alignas(16) Neighbours {
  double first, second;
};

/// Its part of two squares, one above the other.
using TwoSquares = double[4];

/// Of the first of a lane's two elements.
TILEWORK_DEVICE inline Place place_in_square(const simt::Warp& warp) { return {warp.lane() / 4, warp.lane() % 4 * 2}; }

template <class Block>
TILEWORK_DEVICE Neighbours load_neighbours(Block block, const double* first) {
  return std::bit_cast<Neighbours>(block.template load_word<sizeof(Neighbours)>(first));
}

/// sums += A·Bᵀ
TILEWORK_DEVICE inline void add_product(const TwoSquares& a, Neighbours b, TwoSquares& sums) {
  simt::experimental::mma({a[0], a[2]}, b.first, sums);
  simt::experimental::mma({a[1], a[3]}, b.second, sums);
}

/// 1/x as two factors, so that it neither overflows nor loses digits at the ends of the range.
class Reciprocal {
 public:
  TILEWORK_DEVICE explicit Reciprocal(double x)
      : scale_(std::abs(x) < 0x1p-1000  ? 0x1p60
               : std::abs(x) > 0x1p1000 ? 0x1p-60
                                        : 1),
        inverse_(1 / (x * scale_)) {}

  TILEWORK_DEVICE double times(double y) const { return y * scale_ * inverse_; }

 private:
  double scale_, inverse_;
};

}  // namespace tilework::blas::gpu

#endif
