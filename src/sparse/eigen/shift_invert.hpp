// The Lanczos method on (A − σ·M)⁻¹·M for Hermitian matrices, whose factors' inertia counts the eigenvalues (Grimes,
// Lewis and Simon, 1994).
#pragma once

#include "sparse/eigen/pencil.hpp"
#include "sparse/eigen/problem.hpp"

namespace tilework::sparse {

/// The values that `options.shift` and `options.which` choose, or without a shift the lowest finite ones.
template <Scalar T>
HermitianPairs<T> shift_and_invert(const Context& host, const EigenMatrices<T>& matrices, SparsePencil<T>& pencil,
                                   const FewEigenOptions<T>& options);

}  // namespace tilework::sparse
