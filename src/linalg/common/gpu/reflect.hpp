#pragma once

#include "linalg/common/gpu/launches.hpp"

namespace tilework::linalg::gpu {

/// Queues the reflector that takes x, or its conjugate, to (β, 0, …). Overwrites x with β and the rest of v.
template <Scalar T>
void reflect(const Context& context, const VectorView<T>& x, bool conjugates, const VectorView<T>& v,
             const VectorView<T>& tau_times_v, const VectorView<T>& tau);

/// See `Offload::least_side`.
Index least_to_offload();

}  // namespace tilework::linalg::gpu
