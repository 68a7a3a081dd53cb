// An algebraic Riccati equation, in double precision on the host.
#pragma once

#include <optional>

#include <tilework/linalg/detail/function_entries.hpp>
#include <tilework/linalg/detail/scaling.hpp>

namespace tilework::linalg {

template <Scalar T>
struct Riccati {
  Index states() const { return b.rows(); }
  Index inputs() const { return b.cols(); }

  detail::Time time;
  Matrix<T> a, b, q, r, e, s;
};

/// Whether the states cost nothing, and are stable without any input.
template <Scalar T>
bool has_zero_solution(const Context& context, const Riccati<T>& equation);

/// About the diagonal of the matrix that the equation inverts: R, or in discrete time R + Bᴴ·X·B.
template <Scalar T>
std::vector<double> input_costs(const Riccati<T>& equation);

/// Powers of two for the states that even out the equation's pencil. Each costate is scaled inversely to its state, so
/// X stays Hermitian (Benner, 2001).
template <Scalar T>
std::vector<int> balancing_exponents(const Context& context, const Riccati<T>& equation);

/// Orthonormal columns that span [I; X·E], if the pencil has as many stable eigenvalues as there are states.
template <Scalar T>
std::optional<Matrix<T>> stable_subspace(const Context& context, const Riccati<T>& equation);

/// Improves X by Newton's method while that pays. Returns the size of the residual beside that of its terms.
template <Scalar T>
double refine_by_newton(const Context& context, const Riccati<T>& equation, Matrix<T>& x);

}  // namespace tilework::linalg
