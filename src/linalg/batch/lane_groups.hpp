// Small members of a batch, interleaved so that each takes one SIMD lane.
#pragma once

#include "linalg/batch/lane_kernels.hpp"
#include "linalg/batch/plan.hpp"
#include "linalg/common/work.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

/// Beyond this a group's matrices no longer fit the first-level cache, and one matrix fills the vectors by itself.
inline constexpr Index most_rows_in_lanes = 32;
inline constexpr Index most_sides_in_lanes = 64;
inline constexpr Index least_batch_for_lanes = 3;

/// A group's problems, interleaved.
template <Scalar T>
class Lanes {
 public:
  Lanes(const Context& context, Group group, Index rows, Index cols)
      : kernel(runtime::kernels<LaneKernels<T>>(context)),
        group_(group),
        storage_(context, (rows | 1) * cols * kernel.lanes),
        matrix{reinterpret_cast<Real<T>*>(storage_.data()), rows, cols, rows | 1} {
    if (group.count < kernel.lanes) std::fill_n(storage_.data(), matrix.stride * cols * kernel.lanes, T{});
  }

  template <class U>
  void load(const Batch<U>& batch, Index col, Band band = {}, bool transposed = false) const {
    for_each_slab(batch, transposed, [&](const View<const T, 3>& slab, Index lane) {
      kernel.gather(slab, band, matrix, col, lane);
      if (slab.is_conjugated()) conjugate_lanes({lane, slab.extent(2)}, {col, slab.extent(1)});
    });
  }
  void store(const Batch<T>& batch, Index col, Band band = {}, bool transposed = false) const {
    for_each_slab(batch, transposed,
                  [&](const View<T, 3>& slab, Index lane) { kernel.scatter(slab, band, matrix, col, lane); });
  }

  void set_identity(Index col) const {
    std::fill(part(0, col, 0), part(0, matrix.cols, 0), 0);
    for (Index i = 0; i < matrix.rows; ++i) std::fill_n(part(i, col + i, 0), kernel.lanes, 1);
  }

  T element(Index i, Index j, Index lane) const {
    if constexpr (ComplexScalar<T>) return {part(i, j, 0)[lane], part(i, j, 1)[lane]};
    return part(i, j, 0)[lane];
  }

  void report(Status status, std::vector<Outcome>& outcomes) const {
    for (Index lane = 0; lane < group_.count; ++lane) {
      if (failures[lane] >= 0) outcomes[group_[lane]] = {status, failures[lane]};
    }
  }

  const LaneKernels<T>& kernel;
  PerLane failures;

 private:
  /// The lanes of an element's real or imaginary slab.
  Real<T>* part(Index i, Index j, Index which) const {
    return matrix.data + ((i + j * matrix.stride) * (ComplexScalar<T> ? 2 : 1) + which) * kernel.lanes;
  }

  template <class U, class Visit>
  void for_each_slab(const Batch<U>& batch, bool transposed, const Visit& visit) const {
    const auto oriented = [&](U* data, Indices<3> extents, Indices<3> strides, bool conjugated) {
      if (transposed) {
        std::swap(extents[0], extents[1]);
        std::swap(strides[0], strides[1]);
      }
      if constexpr (std::is_const_v<U>) return View<U, 3>(data, extents, strides).conjugated(conjugated);
      return View<U, 3>(data, extents, strides);
    };
    if (group_.order == nullptr) {
      const View<U, 3> slab = batch.whole().slice(2, group_.first, group_.count);
      return visit(oriented(slab.data(), slab.extents(), slab.strides(), slab.is_conjugated()), 0);
    }
    for (Index lane = 0; lane < group_.count; ++lane) {
      const MatrixView<U> a = batch[group_[lane]];
      visit(oriented(a.data(), {a.rows(), a.cols(), 1}, {a.row_stride(), a.col_stride(), 0}, a.is_conjugated()), lane);
    }
  }

  void conjugate_lanes(Range lanes, Range cols) const {
    for (Index element = cols.first * matrix.stride; element < cols.end() * matrix.stride; ++element) {
      Real<T>* const imaginary = part(element, 0, 1) + lanes.first;
      std::transform(imaginary, imaginary + lanes.count, imaginary, std::negate());
    }
  }

  Group group_;
  Scratch<T> storage_;

 public:
  const Interleaved<T> matrix;
};

}  // namespace tilework::linalg
