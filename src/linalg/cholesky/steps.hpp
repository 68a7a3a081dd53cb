#pragma once

#include "linalg/panels/steps.hpp"

namespace tilework::linalg {

/// Cholesky's factorization of a lower triangle.
template <Scalar T>
const PanelSteps<T, Index>& cholesky_steps();

}  // namespace tilework::linalg
