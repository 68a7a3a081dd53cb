// Conjugate gradients (Hestenes and Stiefel, 1952).
#include "sparse/krylov/cycle.hpp"

namespace tilework::sparse {
namespace {

/// Whether a quadratic form keeps the sign of its first value, which `sign` remembers.
bool keeps_sign(double value, double& sign) {
  if (sign == 0) sign = std::copysign(1.0, value);
  return sign * value > 0 && std::isfinite(value);
}

}  // namespace

template <Scalar T>
Status run_cg(const Cycle<T>& cycle) {
  const Space<T>& space = cycle.space;
  const Work<T> work = cycle.vectors(2);
  const VectorView<T> r = cycle.residual, p = work.col(0), q = work.col(1);
  double sign_of_a = 0, sign_of_m = 0;
  double size = 1, last_rho = 0;
  do {
    const VectorView<const T> z = cycle.preconditioned(r, q);
    const double rho = cycle.preconditioner ? std::real(space.dot(r, z)) : size * size;
    if (!keeps_sign(rho, sign_of_m)) return failure_at(rho, Status::indefinite_preconditioner);
    if (last_rho == 0) {
      space.set(p, {{1, z}});
    } else {
      space.set(p, {{1, z}, {rho / last_rho, p}});
    }
    last_rho = rho;

    apply(cycle.a, p, q);
    const double curvature = std::real(space.dot(p, q));
    if (!keeps_sign(curvature, sign_of_a)) return failure_at(curvature, Status::indefinite);
    const double alpha = rho / curvature;
    size = space.set_and_norm(r, {{1, r}, {-alpha, q}});
    space.set(cycle.x, {{1, cycle.x}, {cycle.length * alpha, p}});
  } while (cycle.goes_on(size));
  return Status::ok;
}

TILEWORK_INSTANTIATE(run_cg)

}  // namespace tilework::sparse
