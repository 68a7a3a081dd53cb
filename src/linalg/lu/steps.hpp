#pragma once

#include "linalg/panels/steps.hpp"

namespace tilework::linalg {

/// LU with partial pivoting.
template <Scalar T>
const PanelSteps<T, Index>& lu_steps();

}  // namespace tilework::linalg
