// MINRES (Paige and Saunders, 1975): Lanczos's recurrence in the inner product of M⁻¹, and a QR factorization of its
// tridiagonal matrix by rotations.
#include "sparse/krylov/cycle.hpp"

namespace tilework::sparse {
namespace {

/// Sets z to M⁻¹·u, and returns √(uᴴ·z), which is negative if uᴴ·z is.
template <Scalar T>
double precondition_and_measure(const Cycle<T>& cycle, const VectorView<T>& u, const VectorView<T>& z) {
  if (!cycle.preconditioner) return cycle.space.set_and_norm(z, {{1, u}});
  apply(cycle.preconditioner, u, z);
  const double square = std::real(cycle.space.dot(u, z));
  return std::copysign(std::sqrt(std::abs(square)), square);
}

}  // namespace

template <Scalar T>
Status run_minres(const Cycle<T>& cycle) {
  const Space<T>& space = cycle.space;
  const Work<T> work = cycle.vectors(7);
  space.clear(work);
  // The Lanczos vectors are v, and u is M·v. The directions w satisfy W·R = V.
  VectorView<T> u = cycle.residual, last_u = work.col(0), v = work.col(1), next_v = work.col(2);
  VectorView<T> w = work.col(3), last_w = work.col(4);
  const VectorView<T> product = work.col(5), best_fit = work.col(6);
  const double first_beta = precondition_and_measure(cycle, u, v);
  if (!(first_beta > 0) || std::isinf(first_beta)) return failure_at(first_beta, Status::indefinite_preconditioner);

  double divisor = first_beta, beta = 0;
  double cosine = 1, sine = 0, last_cosine = 1, last_sine = 0;
  double phi = first_beta, largest = 0;
  // The least ‖A·r‖ / (‖A‖·‖r‖) so far. If A·x = b has no solution, it falls until x fits best, and then x explodes.
  double least_slope = 100 * std::sqrt(unit_roundoff<T>);
  bool has_fit = false;
  do {
    space.set(u, {{1 / divisor, u}});
    space.set(v, {{1 / divisor, v}});
    apply(cycle.a, v, product);
    space.set(last_u, {{1, product}, {-beta, last_u}});
    const double alpha = std::real(space.dot(v, last_u));
    space.set(last_u, {{1, last_u}, {-alpha, u}});
    std::swap(u, last_u);
    const double next_beta = precondition_and_measure(cycle, u, next_v);
    if (!(next_beta >= 0)) return failure_at(next_beta, Status::indefinite_preconditioner);

    // The last two rotations turn the column (β, α, next β) into (ε, δ, γ̄), and a new one makes γ of γ̄ and next β.
    const double epsilon = last_sine * beta;
    const double delta = cosine * last_cosine * beta + sine * alpha;
    const double gamma_bar = cosine * alpha - sine * last_cosine * beta;
    const double gamma = std::hypot(gamma_bar, next_beta);
    largest = std::max(largest, std::hypot(alpha, beta));
    if (!can_divide_by(gamma) || gamma <= unit_roundoff<T> * largest) return failure_at(gamma, Status::stagnated);
    if (const double slope = std::hypot(gamma_bar, cosine * next_beta) / largest; slope < least_slope) {
      space.set(best_fit, {{1, cycle.x}});
      least_slope = slope / 2;
      has_fit = true;
    }
    last_cosine = std::exchange(cosine, gamma_bar / gamma);
    last_sine = std::exchange(sine, next_beta / gamma);

    space.set(last_w, {{1 / gamma, v}, {-delta / gamma, w}, {-epsilon / gamma, last_w}});
    std::swap(w, last_w);
    if (has_fit && 16 * unit_roundoff<T> * largest * space.norm(w) > space.norm(v)) {
      space.set(cycle.x, {{1, best_fit}});
      return Status::stagnated;
    }
    space.set(cycle.x, {{1, cycle.x}, {cycle.length * cosine * phi, w}});
    phi *= -sine;
    std::swap(v, next_v);
    divisor = beta = next_beta;
  } while (cycle.goes_on(std::abs(phi) / first_beta));
  return Status::ok;
}

TILEWORK_INSTANTIATE(run_minres)

}  // namespace tilework::sparse
