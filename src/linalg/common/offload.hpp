// Where a factorization runs whose every column takes several launches.
#pragma once

#include "linalg/common/placement.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

struct Offload {
  /// The least side for which a matrix on the host is moved to the context's device.
  Index (*least_side)();

  static const Offload on_cpu, on_gpu;
};

template <class T>
bool is_offloaded(const Context& context, const MatrixView<T>& a) {
  return context.device() != a.device() &&
         std::min(a.rows(), a.cols()) >= runtime::kernels<Offload>(context).least_side();
}

/// Calls `routine(context, operands...)` where A lies, or on the context's device if A is large.
template <class T, class Routine, class... Operands>
auto run_beside(const MatrixView<T>& a, const Context& context, const Routine& routine, const Operands&... operands) {
  return run_on(is_offloaded(context, a) ? context.device() : a.device(), context, routine, operands...);
}

}  // namespace tilework::linalg
