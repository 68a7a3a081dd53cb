// Cuppen's tearing: T = diag(T1, T2) + |e|·w·wᵀ, where e is the off-diagonal element between the halves. w is 1 and
// sign(e) in the two rows beside e, and |e| is subtracted from the diagonal elements of those rows.
#pragma once

#include "linalg/spectral/divide_and_conquer/merge.hpp"
#include "linalg/spectral/divide_and_conquer/solvers.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

/// Subtracts |e| from the diagonal at each end where the part was torn from a neighbour, and returns that diagonal.
std::span<double> tear(TwoDiagonals& t, Range rows);

/// Overwrites the values of two neighbouring parts with those of the whole, in no order, and their vectors `v` with
/// its. `v` may be just their first and last rows. `seam` lies on the host, and has the rows of `v` on either side of
/// the tear.
template <RealScalar R>
void merge_tridiagonal(const Context& context, TwoDiagonals& t, Range rows, Index half, const MatrixView<R>& v,
                       const MatrixView<R>& seam);

template <RealScalar R>
struct EigenvectorKernels {
  /// A problem with no more rows takes the host less time than its trips to this device would.
  Index largest_for_host;
  /// All of divide and conquer, with the values in ascending order. Returns whether it converged.
  bool (*decompose)(const Context& context, TwoDiagonals& t, const MatrixView<R>& z);
  void (*rotate)(const Context& context, const MatrixView<R>& v, std::span<const DeflationRotation> rotations);
  /// Multiplies the kept columns by the eigenvectors of diag(d) + z·zᵀ, and moves them before the others.
  void (*combine)(const Context& context, const MatrixView<R>& v, Index top, const SecularSolution& solution);

  static const EigenvectorKernels on_cpu, on_gpu;
};

}  // namespace tilework::linalg
