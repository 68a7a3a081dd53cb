#include <fmt/format.h>

#include <tilework/linalg/outcome.hpp>

namespace tilework {

std::string Outcome::message() const {
  const std::string line = fmt::format("{} {}", culprit_ == Culprit::row ? "row" : "column", index() + 1);
  switch (status()) {
    case Status::singular:
      if (culprit_ != Culprit::pivot) return "the matrix is singular: " + line + " is zero or depends on the others";
      return fmt::format("the matrix is singular: pivot {} is zero", index() + 1);
    case Status::not_positive_definite:
      return fmt::format("the matrix is not positive definite: pivot {} is not positive", index() + 1);
    case Status::not_finite:
      return "the matrix holds a NaN or an infinity";
    case Status::not_converged:
      return "the iteration did not converge";
    case Status::inseparable:
      return "two eigenvalues are too close to be reordered";
    case Status::nearly_singular:
      if (culprit_ != Culprit::pivot)
        return "the matrix is singular to working precision: " + line + " nearly depends on the others";
      return "the matrix is singular to working precision";
    case Status::not_hermitian:
      return "the matrix is not Hermitian";
    case Status::out_of_range:
      return "the solution overflows or underflows";
    case Status::singular_pencil:
      return "the pencil is singular: A − λ·B is singular for every λ, so the eigenvalues are not determined";
    case Status::not_unique:
      return "the equation has no unique solution, to working precision";
    case Status::no_stabilizing_solution:
      return "the Riccati equation has no stabilizing solution";
    case Status::no_square_root:
      return "the matrix has a defective zero eigenvalue, and so no principal square root";
    case Status::no_logarithm:
      return "the matrix is singular, and so has no logarithm";
    case Status::not_real:
      return "the result is complex, because the matrix has a negative eigenvalue";
    case Status::stagnated:
      return "the iteration stagnated";
    case Status::breakdown:
      return "the iteration broke down";
    case Status::indefinite:
      return "the matrix is indefinite or singular";
    case Status::indefinite_preconditioner:
      return "the preconditioner is not definite";
    case Status::not_a_number:
      return "the iteration met a NaN or an infinity";
    case Status::ok:
      break;
  }
  return "the factorization succeeded";
}

void Outcome::require_ok() const {
  if (!ok()) throw NumericalError(*this);
}

}  // namespace tilework
