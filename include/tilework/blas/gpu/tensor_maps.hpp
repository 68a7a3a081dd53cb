// TMA tensor maps for the operands of Hopper's kernels. Each operand must be strided and pass `has_tensor_map`.
#pragma once

#include <tilework/blas/gpu/job.hpp>
#include <tilework/simt/hopper.hpp>

namespace tilework::detail::gpu {

constexpr Major major_of(const AnyMatrix& matrix) { return matrix.col_stride == 1 ? Major::terms : Major::rows; }

inline TensorMap map_of(const AnyMatrix& matrix, Box box) {
  const AnyMatrix x = major_of(matrix) == Major::terms ? matrix.transposed() : matrix;
  // Even an axis of extent 1 must step over those before it, by a multiple of 16 bytes.
  const Index size = element_size(x.format);
  const Index col_bytes = x.cols == 1 ? (x.rows * size + 15) / 16 * 16 : x.col_stride * size;
  return make_tensor_map(x.data, static_cast<int>(size), {x.rows, x.cols, x.count},
                         {col_bytes, x.count == 1 ? col_bytes * x.cols : x.batch_stride * size}, box);
}

/// Both factors of a product, for tiles of T.
template <class T>
struct FactorMaps {
  explicit FactorMaps(const Problem& problem) : a(map_for(problem.a.matrix)), b(map_for(problem.b.matrix)) {}

  /// Starts to fill a stage with the job's terms from `term`. The blocks of a cluster share B's tile.
  template <int Cluster = 1, class Stage>
  TILEWORK_DEVICE void start_filling(const Problem& problem, const Job& job, Major of_a, Major of_b, Index term,
                                     Stage& stage, std::uint64_t* barrier) const {
    const auto member = [&](const Operand& x) { return x.matrix.count == 1 ? 0 : static_cast<int>(job.number); };
    const auto first = static_cast<int>(term);
    start_tile_copy(a, of_a, static_cast<int>(job.row), first, member(problem.a), stage.a, barrier);
    start_tile_copy<Cluster>(b, of_b, static_cast<int>(job.col), first, member(problem.b), stage.b, barrier);
  }

  TensorMap a, b;

 private:
  static TensorMap map_for(const AnyMatrix& matrix) {
    return map_of(matrix, {box_rows<T>(major_of(matrix)), std::same_as<T, float>});
  }
};

}  // namespace tilework::detail::gpu
