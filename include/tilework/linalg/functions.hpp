// Functions of a square matrix, and what follows from the SVD. All throw NumericalError if A is not finite.
#pragma once

#include <tilework/linalg/detail/function_entries.hpp>

namespace tilework {

/// The exponential, by scaling and squaring. Throws NumericalError if it overflows.
template <MatrixLike A>
Matrix<ValueOf<A>> expm(const Context& context, const A& a) {
  return detail::computed<ValueOf<A>>(context, as_matrix(a).extents(), [&](const auto& x) {
    return detail::expm<ValueOf<A>>(context, as_matrix(a), x);
  });
}
template <MatrixLike A>
Matrix<ValueOf<A>> expm(const A& a) {
  return tilework::expm(default_context(), a);
}

/// The principal square root, by way of the Schur form. Throws NumericalError if there is none, or if A is real and has
/// a negative eigenvalue: then give A as a complex matrix.
template <MatrixLike A>
Matrix<ValueOf<A>> sqrtm(const Context& context, const A& a) {
  return detail::computed<ValueOf<A>>(context, as_matrix(a).extents(), [&](const auto& x) {
    return detail::principal_function<ValueOf<A>>(context, detail::Function::root, as_matrix(a), x, {});
  });
}
template <MatrixLike A>
Matrix<ValueOf<A>> sqrtm(const A& a) {
  return tilework::sqrtm(default_context(), a);
}

/// The principal logarithm, likewise. Throws NumericalError if A is singular to working precision.
template <MatrixLike A>
Matrix<ValueOf<A>> logm(const Context& context, const A& a) {
  return detail::computed<ValueOf<A>>(context, as_matrix(a).extents(), [&](const auto& x) {
    return detail::principal_function<ValueOf<A>>(context, detail::Function::logarithm, as_matrix(a), x, {});
  });
}
template <MatrixLike A>
Matrix<ValueOf<A>> logm(const A& a) {
  return tilework::logm(default_context(), a);
}

/// Values up to `absolute` + `relative` times the largest count as zero. By default `relative` is max(m, n)·ε.
struct RankOptions {
  double absolute = 0;
  std::optional<double> relative = std::nullopt;
};

/// The pseudo-inverse of the Hermitian matrix that has the lower triangle of A.
template <MatrixLike A>
Matrix<ValueOf<A>> pinvh(const Context& context, const A& a, const RankOptions& options = {}) {
  return detail::computed<ValueOf<A>>(context, as_matrix(a).extents(), [&](const auto& x) {
    return detail::pinvh<ValueOf<A>>(context, as_matrix(a), options, x);
  });
}
template <MatrixLike A>
Matrix<ValueOf<A>> pinvh(const A& a, const RankOptions& options = {}) {
  return tilework::pinvh(default_context(), a, options);
}

/// Orthonormal columns that span the vectors for which A·x counts as zero.
template <MatrixLike A>
Matrix<ValueOf<A>> null_space(const Context& context, const A& a, const RankOptions& options = {}) {
  return detail::null_space<ValueOf<A>>(context, as_matrix(a), options);
}
template <MatrixLike A>
Matrix<ValueOf<A>> null_space(const A& a, const RankOptions& options = {}) {
  return tilework::null_space(default_context(), a, options);
}

/// U has A's shape and orthonormal columns or rows. P is Hermitian, with no negative eigenvalue.
template <Scalar T>
struct Polar {
  Matrix<T> u, p;
};

/// A = U·P, with P on the right, or A = P·U.
template <MatrixLike A>
Polar<ValueOf<A>> polar(const Context& context, const A& a, Side side = Side::right) {
  using T = ValueOf<A>;
  const auto [m, n] = as_matrix(a).extents();
  const Index k = side == Side::right ? n : m;
  Polar<T> result{Matrix<T>::uninitialized({m, n}, context.device()),
                  Matrix<T>::uninitialized({k, k}, context.device())};
  detail::polar<T>(context, as_matrix(a), side, result.u.view(), result.p.view()).require_ok();
  return result;
}
template <MatrixLike A>
Polar<ValueOf<A>> polar(const A& a, Side side = Side::right) {
  return tilework::polar(default_context(), a, side);
}

}  // namespace tilework
