// Multifrontal QR (George and Heath, 1980; Liu, 1986). Q is applied to the right-hand sides as it arises, and not kept.
#pragma once

#include "sparse/factor/factorization.hpp"

namespace tilework::sparse {

/// The analysis of Aᴴ·A, whose Cholesky factor is Rᴴ.
template <Scalar T>
Analysis analyse_normal_equations(const Context& context, const Columns<T>& a, Ordering ordering);

/// Leaves Rᴴ in `factors`, as if Aᴴ·A had been given to Cholesky, and in X the solutions of least squares.
template <Scalar T>
void factor_qr(const Context& context, const Columns<T>& a, const MatrixView<const T>& b, const MatrixView<T>& x,
               const std::function<void(double)>& progress, Factorization<T>& factors);

}  // namespace tilework::sparse
