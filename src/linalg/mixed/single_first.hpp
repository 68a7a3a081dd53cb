// What `solve` tries first on a large system: factors in single precision, and refinement until X is as accurate as
// a factorization in double precision would have made it.
#pragma once

#include <tilework/linalg/solve.hpp>

#include "linalg/mixed/single_copy.hpp"

namespace tilework::linalg {

/// Whether refining so many columns of an n×n system takes less time than the cheaper factorization saves.
bool single_precision_pays(Index n, Index columns, bool by_cholesky);

template <DoubleScalar T>
class SingleFirst : public SingleCopy<T> {
 public:
  SingleFirst(const Context& host, const MatrixView<const T>& a, bool tries_half)
      : SingleCopy<T>(host, a, tries_half), host_(host), a_(a) {}

  /// Factors, and fills X. The first column of B is a random probe, whose solution bounds the condition from below.
  SolveReport run(bool by_cholesky, const FactorOptions& options, const MatrixView<const T>& b, const MatrixView<T>& x);

 private:
  Fallback refine(const MatrixView<const T>& b, const MatrixView<T>& x, SolveReport& report);
  /// R = B − A·X, and `sizes` as in `Residual`.
  void find_residuals(const MatrixView<const T>& b, const MatrixView<const T>& x, const MatrixView<T>& r,
                      const MatrixView<T>& sizes) const;

  const Context& host_;
  MatrixView<const T> a_;
};

}  // namespace tilework::linalg
