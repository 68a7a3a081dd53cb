// Small problems side by side, one in each SIMD lane. No lane's arithmetic depends on another's.
#pragma once

#include <tilework/array/view.hpp>

#include "blas/gemm/product.hpp"

namespace tilework::linalg {

inline constexpr Index most_lanes = 16;

/// A column-major matrix whose every element is a vector, or for a complex T two, with one number of each problem.
template <Scalar T>
struct Interleaved {
  Real<T>* data;
  Index rows, cols, stride;
};

/// A number for each lane.
using PerLane = std::array<std::int32_t, most_lanes>;

/// The largest magnitudes in each lane. Of the solutions, `of_x` tells only whether they are finite.
template <Scalar T>
struct LaneSizes {
  std::array<Real<T>, most_lanes> of_a, of_u, of_probe, of_x;
};

/// `failures` gets each lane's first pivot that fails, or −1.
template <Scalar T>
struct LaneKernels {
  Index lanes;
  /// Copies what is within the band between some members, which the last axis counts, and the lanes from `lane` on
  /// of the columns from `col` on.
  void (*gather)(const View<const T, 3>& members, Band band, const Interleaved<T>& a, Index col, Index lane);
  void (*scatter)(const View<T, 3>& members, Band band, const Interleaved<T>& a, Index col, Index lane);
  /// LU with partial pivoting of the leading square. Further columns are right-hand sides, and are solved for. L is
  /// left in order only if there are `pivots`, one for each row.
  void (*eliminate)(const Interleaved<T>& a, PerLane* pivots, PerLane& failures);
  void (*factor_cholesky)(const Interleaved<T>& a, PerLane& failures);
  /// The columns are the three diagonals, each from row 0, and then the right-hand sides.
  void (*solve_tridiagonal)(const Interleaved<T>& a, PerLane& failures);
  /// `eliminate`, after filling the last column of every lane with the probe.
  void (*solve_with_probe)(const Interleaved<T>& a, const T* probe, PerLane& failures, LaneSizes<T>& sizes);
};

}  // namespace tilework::linalg
