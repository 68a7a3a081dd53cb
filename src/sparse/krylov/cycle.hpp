// One run of a Krylov method, from a true residual until its recurrence has gone far enough. The driver judges the
// result, and restarts it if need be.
#pragma once

#include <tilework/sparse/krylov.hpp>

#include "sparse/iteration/space.hpp"

namespace tilework::sparse {

template <Scalar T>
struct Cycle {
  const Space<T>& space;
  const LinearOperator<T>& a;
  const LinearOperator<T>& preconditioner;
  const KrylovOptions& options;
  /// The unknowns of all processes.
  Index unknowns;
  /// The residual, divided by its `length`. The method may overwrite it.
  VectorView<T> residual;
  double length;
  /// The method adds `length` times its solution for that residual.
  VectorView<T> x;
  /// Counts an iteration that has left this fraction of the residual, and says whether to take another.
  FunctionRef<bool(double)> goes_on;

  /// M⁻¹·v, in `room` or in v itself.
  VectorView<const T> preconditioned(const VectorView<const T>& v, const VectorView<T>& room) const {
    if (!preconditioner) return v;
    apply(preconditioner, v, room);
    return room;
  }
  Work<T> vectors(Index count) const { return {space.context(), x.size(), count}; }
};

// Each returns `ok` unless it could not go on.

template <Scalar T>
Status run_cg(const Cycle<T>& cycle);
template <Scalar T>
Status run_minres(const Cycle<T>& cycle);
template <Scalar T>
Status run_gmres(const Cycle<T>& cycle);
template <Scalar T>
Status run_bicgstab(const Cycle<T>& cycle);
template <Scalar T>
Status run_idr(const Cycle<T>& cycle);

/// What a recurrence that cannot divide by this number returns.
template <Scalar W>
Status failure_at(W divisor, Status if_finite = Status::breakdown) {
  return is_finite(divisor) ? if_finite : Status::not_a_number;
}

template <Scalar W>
bool can_divide_by(W divisor) {
  return divisor != W{} && is_finite(divisor);
}

/// `krylov_solve` on contiguous vectors on the device. If `weights` is not empty, the residual that it multiplies must
/// also be small beside the same multiple of b.
template <Scalar T>
KrylovReport iterate(const Space<T>& space, const LinearOperator<T>& a, const LinearOperator<T>& preconditioner,
                     const VectorView<const T>& b, const VectorView<T>& x, const KrylovOptions& options,
                     const VectorView<const T>& weights = {});

template <Scalar T>
inline constexpr double default_tolerance = std::same_as<Real<T>, double> ? 1e-10 : 1e-5;

inline constexpr Index most_usual_iterations = 20'000;

inline Index iteration_limit(std::optional<Index> given, Index unknowns) {
  return given.value_or(std::clamp<Index>(10 * unknowns, 1000, most_usual_iterations));
}

/// Throws unless a setting, if it is given, is at least `least`.
void require_at_least(const char* operation, const char* name, std::optional<double> value, double least = 0);

/// Checks b and x against A, and calls `work(b, x)` with contiguous vectors on the context's device.
template <Scalar T>
void with_vectors_on_device(const char* operation, const Context& context, const LinearOperator<T>& a,
                            const VectorView<const T>& b, const VectorView<T>& x,
                            FunctionRef<void(const VectorView<const T>&, const VectorView<T>&)> work);

}  // namespace tilework::sparse
