// The matrix equations of control theory. All throw NumericalError if a matrix is not finite, or if there is no unique
// solution to working precision. Single precision is computed in double.
#pragma once

#include <tilework/linalg/detail/function_entries.hpp>

namespace tilework {

/// A·X + X·B = Q, by the method of Bartels and Stewart.
template <MatrixLike A>
Matrix<ValueOf<A>> solve_sylvester(const Context& context, const A& a, const MatrixArgument<const ValueOf<A>>& b,
                                   const MatrixArgument<const ValueOf<A>>& q) {
  return detail::computed<ValueOf<A>>(context, q.extents(), [&](const auto& x) {
    return detail::solve_sylvester<ValueOf<A>>(context, as_matrix(a), b, q, x);
  });
}
template <MatrixLike A>
Matrix<ValueOf<A>> solve_sylvester(const A& a, const MatrixArgument<const ValueOf<A>>& b,
                                   const MatrixArgument<const ValueOf<A>>& q) {
  return tilework::solve_sylvester(default_context(), a, b, q);
}

/// A·X + X·Aᴴ = Q
template <MatrixLike A>
Matrix<ValueOf<A>> solve_continuous_lyapunov(const Context& context, const A& a,
                                             const MatrixArgument<const ValueOf<A>>& q) {
  return detail::computed<ValueOf<A>>(context, as_matrix(a).extents(), [&](const auto& x) {
    return detail::solve_lyapunov<ValueOf<A>>(context, detail::Time::continuous, as_matrix(a), q, x);
  });
}
template <MatrixLike A>
Matrix<ValueOf<A>> solve_continuous_lyapunov(const A& a, const MatrixArgument<const ValueOf<A>>& q) {
  return tilework::solve_continuous_lyapunov(default_context(), a, q);
}

/// A·X·Aᴴ − X + Q = 0
template <MatrixLike A>
Matrix<ValueOf<A>> solve_discrete_lyapunov(const Context& context, const A& a,
                                           const MatrixArgument<const ValueOf<A>>& q) {
  return detail::computed<ValueOf<A>>(context, as_matrix(a).extents(), [&](const auto& x) {
    return detail::solve_lyapunov<ValueOf<A>>(context, detail::Time::discrete, as_matrix(a), q, x);
  });
}
template <MatrixLike A>
Matrix<ValueOf<A>> solve_discrete_lyapunov(const A& a, const MatrixArgument<const ValueOf<A>>& q) {
  return tilework::solve_discrete_lyapunov(default_context(), a, q);
}

template <Scalar T>
struct RiccatiOptions {
  /// By default E is the identity, and S is zero.
  MatrixArgument<const T> e = {}, s = {};
  /// Whether to balance the pencil first.
  bool balances = true;
};

/// The stabilizing solution of Eᴴ·X·A + Aᴴ·X·E − (Eᴴ·X·B + S)·R⁻¹·(Bᴴ·X·E + Sᴴ) + Q = 0, for Hermitian Q and R.
template <MatrixLike A>
Matrix<ValueOf<A>> solve_continuous_are(const Context& context, const A& a, const MatrixArgument<const ValueOf<A>>& b,
                                        const MatrixArgument<const ValueOf<A>>& q,
                                        const MatrixArgument<const ValueOf<A>>& r,
                                        const RiccatiOptions<ValueOf<A>>& options = {}) {
  return detail::computed<ValueOf<A>>(context, as_matrix(a).extents(), [&](const auto& x) {
    return detail::solve_riccati<ValueOf<A>>(context, detail::Time::continuous, as_matrix(a), b, q, r, options, x);
  });
}
template <MatrixLike A>
Matrix<ValueOf<A>> solve_continuous_are(const A& a, const MatrixArgument<const ValueOf<A>>& b,
                                        const MatrixArgument<const ValueOf<A>>& q,
                                        const MatrixArgument<const ValueOf<A>>& r,
                                        const RiccatiOptions<ValueOf<A>>& options = {}) {
  return tilework::solve_continuous_are(default_context(), a, b, q, r, options);
}

/// The same for Aᴴ·X·A − Eᴴ·X·E − (Aᴴ·X·B + S)·(R + Bᴴ·X·B)⁻¹·(Bᴴ·X·A + Sᴴ) + Q = 0.
template <MatrixLike A>
Matrix<ValueOf<A>> solve_discrete_are(const Context& context, const A& a, const MatrixArgument<const ValueOf<A>>& b,
                                      const MatrixArgument<const ValueOf<A>>& q,
                                      const MatrixArgument<const ValueOf<A>>& r,
                                      const RiccatiOptions<ValueOf<A>>& options = {}) {
  return detail::computed<ValueOf<A>>(context, as_matrix(a).extents(), [&](const auto& x) {
    return detail::solve_riccati<ValueOf<A>>(context, detail::Time::discrete, as_matrix(a), b, q, r, options, x);
  });
}
template <MatrixLike A>
Matrix<ValueOf<A>> solve_discrete_are(const A& a, const MatrixArgument<const ValueOf<A>>& b,
                                      const MatrixArgument<const ValueOf<A>>& q,
                                      const MatrixArgument<const ValueOf<A>>& r,
                                      const RiccatiOptions<ValueOf<A>>& options = {}) {
  return tilework::solve_discrete_are(default_context(), a, b, q, r, options);
}

}  // namespace tilework
