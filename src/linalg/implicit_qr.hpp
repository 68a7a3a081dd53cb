// The implicitly shifted QR iteration on two diagonals: for values alone, and for the leaves of divide and conquer.
// The values are left in `main`, in no order, and `off` is destroyed. Both return whether they converged.
#pragma once

#include <span>

#include <tilework/array/view.hpp>

namespace tilework {

/// T = Z·Λ·Zᵀ. `z` is multiplied by Z, and has contiguous columns or no rows (LAPACK: steqr).
bool iterate_on_tridiagonal(std::span<double> main, std::span<double> off, const MatrixView<double>& z);

/// B = U·Σ·Vᵀ, in the same way. If `v` has one more column, so has B, and the last of `off` lies in it (LAPACK: bdsqr).
bool iterate_on_bidiagonal(std::span<double> main, std::span<double> off, const MatrixView<double>& u,
                           const MatrixView<double>& v);

}  // namespace tilework
