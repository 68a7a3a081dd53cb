// Hermitian eigenproblems whose small values need more care. All matrices are on the host, but for `is_graded`'s.
#pragma once

#include <optional>
#include <vector>

#include "linalg/common/grading.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

template <Scalar T>
struct GradingKernels {
  /// Whether a row that is not zero has its diagonal element, and all its elements, within these bounds.
  bool (*has_small_row)(const Context& context, const MatrixView<const T>& a, Real<T> on_diagonal,
                        Real<T> off_diagonal);

  static const GradingKernels on_cpu, on_gpu;
};

/// Whether the matrix with this lower triangle has a row that is not zero, but is small as those of D·A·D are.
template <Scalar T>
bool is_graded(const Context& context, const MatrixView<const T>& a, Real<T> largest) {
  return runtime::kernels<GradingKernels<T>>(a.device())
      .has_small_row(context, a, grading_ratio<T> * largest, std::sqrt(grading_ratio<T>) * largest);
}

/// Permutes the matrix with this lower triangle so that its rows descend in size, as the reduction needs in order to
/// keep the small ones, and returns their origins. A tridiagonal matrix stays as it is.
template <Scalar T>
std::vector<Index> sort_by_grade(const MatrixView<T>& a);

/// The sizes of the elements of A's diagonal, over those of B's if it is not empty.
template <Scalar T>
std::vector<double> diagonal_quotients(const Context& context, const MatrixView<const T>& a,
                                       const MatrixView<const T>& b);

/// The largest of the `diagonal_quotients`, over the smallest that is not zero.
double ratio_of_extremes(const std::vector<double>& quotients);

/// The ascending eigenvalues of A·x = λ·L·Lᴴ·x, from A's lower triangle, and the vectors if they have columns. An empty
/// L is the identity. Gives nothing unless a small shift makes A definite.
template <Scalar T>
std::optional<std::vector<double>> solve_by_factors(const Context& context, const MatrixView<const T>& a,
                                                    const MatrixView<const T>& l, const std::vector<double>& quotients,
                                                    const MatrixView<T>& vectors);

}  // namespace tilework::linalg
