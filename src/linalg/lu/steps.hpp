#pragma once

#include <tilework/linalg/lu.hpp>

#include "linalg/panels/steps.hpp"

namespace tilework::linalg {

/// LU with partial pivoting.
template <Scalar T>
const PanelSteps<T, Index>& lu_steps();

/// X = A⁻¹, on the host.
template <Scalar T>
void write_inverse(const Context& context, const LuFactors<T>& factors, const MatrixView<T>& x);

}  // namespace tilework::linalg
