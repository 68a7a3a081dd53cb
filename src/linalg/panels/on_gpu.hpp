#pragma once

#include "linalg/panels/steps.hpp"

namespace tilework::linalg {

/// Factors `a`, which lies on the host or on the context's GPU. The results, if it has any, may lie on either too, and
/// the slot is on that GPU. Nothing waits unless something is on the host, or the options ask for the CPU or for
/// progress.
template <Scalar T, class Result>
void factor_on_streams(const Context& context, const PanelSteps<T, Result>& steps, const MatrixView<T>& a,
                       const VectorView<Result>& results, FailureSlot failure, const FactorOptions& options = {},
                       Updates precision = Updates::exact);

}  // namespace tilework::linalg
