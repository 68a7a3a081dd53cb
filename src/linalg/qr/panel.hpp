#pragma once

#include "linalg/qr/householder.hpp"

namespace tilework::linalg {

/// Factors the columns `block` of `a`, from their diagonal down, and fills in their part of `blocks`. Without
/// `wants_t`, T is left unfinished.
template <Scalar T>
void factor_qr_panel(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales, Range block,
                     const Blocks<T>& blocks, bool wants_t);

}  // namespace tilework::linalg
