// A few eigenvalues or singular values of a matrix that stays sparse.
#pragma once

#include "matrix/job.hpp"

namespace tilework::cli {

/// Whether so many values of this matrix take less time by iteration than by a dense reduction.
bool suits_iteration(const MatrixInfo& a, std::optional<Index> count);

/// Returns false, with nothing written, if the problem is for the dense solvers after all.
template <Scalar T>
bool find_few_eigenvalues(Job& job, const EigOptions& options, MatrixSource& first,
                          std::optional<MatrixSource>& second);

template <Scalar T>
void find_few_singular_values(Job& job, const SvdOptions& options, MatrixSource& source);

}  // namespace tilework::cli
