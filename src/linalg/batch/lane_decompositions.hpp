// Orthogonal decompositions of small members, one in each SIMD lane.
#pragma once

#include "linalg/batch/plan.hpp"

namespace tilework::linalg {

/// Beyond this a group's matrices no longer fit the first-level cache.
inline constexpr Index most_rows_to_decompose = 24;

/// At most a vector's worth of members, of one shape.
template <Scalar T>
struct LaneTask {
  Group group;
  const Batch<const T>& a;
  /// Room for `lane_matrices` complex matrices, with one more than the longer side of A each way, in every lane.
  Complex<T>* work;
};

inline constexpr Index lane_matrices = 4;

/// Each returns a bit for every lane that it could not do as well as a single call does: one that is graded, not
/// finite, near the ends of the range, or slow to converge. An empty batch declines an output.
template <Scalar T>
struct LaneDecompositions {
  Index lanes;
  unsigned (*qr)(const LaneTask<T>& task, const Batch<T>& r, const Batch<T>& q);
  unsigned (*hermitian_eigen)(const LaneTask<T>& task, Triangle triangle, const Batch<Real<T>>& values,
                              const Batch<T>& vectors);
  unsigned (*svd)(const LaneTask<T>& task, const Batch<Real<T>>& values, const Batch<T>& u, const Batch<T>& vh);
  unsigned (*general_eigen)(const LaneTask<T>& task, const Batch<Complex<T>>& values, const Batch<Complex<T>>& right);
};

/// The same for a block of a GPU. Each returns the members that it left for the host, and waits to learn them.
template <Scalar T>
struct BlockDecompositions {
  Index most_rows;
  std::vector<Index> (*hermitian_eigen)(const Context& context, const Batch<const T>& a, Triangle triangle,
                                        const Batch<Real<T>>& values, const Batch<T>& vectors);
  std::vector<Index> (*svd)(const Context& context, const Batch<const T>& a, const Batch<Real<T>>& values,
                            const Batch<T>& u, const Batch<T>& vh);

  static const BlockDecompositions on_cpu, on_gpu;
};

}  // namespace tilework::linalg
