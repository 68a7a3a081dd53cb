// Matrices that are hard in the ways that matter to decompositions, and the measures of their errors.
#pragma once

#include <tilework/linalg/lu.hpp>

#include "support/oracle.hpp"

namespace tilework::test {

/// Declares a suite that runs for each scalar type.
#define SCALAR_SUITE(Name)              \
  template <class T>                    \
  class Name : public testing::Test {}; \
  TYPED_TEST_SUITE(Name, Scalars)

/// Random, graded, of low rank, sparse, nearly a multiple of the identity, or zero.
template <Scalar T>
Matrix<T> hard_matrix(Index m, Index n, Dice& dice) {
  const Matrix<T> a = random_values<T>(m, n, dice);
  const Real<T> step = std::pow(unit_roundoff<T>, Real<T>{2} / static_cast<Real<T>>(m + n + 1));
  const Index kind = dice.between(0, 8), rank = dice.between(1, 3);
  if (kind == 0) return product(random_values<T>(m, rank, dice), random_values<T>(rank, n, dice));
  return tabulate<T>(m, n, [&](Index i, Index j) -> T {
    if (kind == 1) return a(i, j) * static_cast<Real<T>>(std::pow(step, rank == 1 ? m + n - i - j : i + j));
    if (kind == 2) return dice.one_in(std::max<Index>(n / 2, 2)) ? a(i, j) : T{};
    if (kind == 3) return T(i == j ? 1 : 0) + a(i, j) * (8 * unit_roundoff<T>);
    if (kind == 4) return rank == 1 ? T{} : T(std::abs(i - j) == 1 || rank == 2 ? 1 : 0);
    return a(i, j);
  });
}

/// Usually 1, and otherwise a power of two near an end of the range.
template <Scalar T>
Real<T> hard_scale(Dice& dice) {
  using Limits = std::numeric_limits<Real<T>>;
  return std::ldexp(Real<T>{1}, dice.pick({0, 0, 0, Limits::max_exponent - 12, Limits::min_exponent + Limits::digits}));
}

template <Scalar T>
Matrix<T> hermitian_part(const Matrix<T>& a) {
  return tabulate<T>(a.rows(), a.cols(), [&](Index i, Index j) { return a(i, j) + conjugate(a(j, i)); });
}

template <class A, class D>
Matrix<ValueOf<A>> times_diagonal(const A& a, const D& diagonal) {
  return tabulate<ValueOf<A>>(a.view().rows(), a.view().cols(),
                              [&](Index i, Index j) { return a.view()(i, j) * diagonal(j); });
}

/// Whether ‖A − B‖ is within 30 roundings of n·`size`.
template <class A, class B>
testing::AssertionResult close(const A& a, const B& b, double size) {
  const double error = distance(a, b);
  const double roundings = error == 0 ? 0
                                      : error / size / static_cast<double>(std::max(a.view().rows(), a.view().cols())) /
                                            unit_roundoff<ValueOf<A>>;
  return roundings < 30 ? testing::AssertionSuccess()
                        : testing::AssertionFailure() << "off by " << roundings << " roundings";
}

template <class A>
testing::AssertionResult has_orthonormal_columns(const A& q) {
  const double excess =
      std::max(1.0, static_cast<double>(q.view().rows()) / static_cast<double>(std::max<Index>(q.view().cols(), 1)));
  return close(product(q.view().adjoint(), q), identity<ValueOf<A>>(q.view().cols()), excess);
}

/// Expects P·A = L·U, with multipliers no larger than `slack` times what partial pivoting allows.
template <Scalar T>
void expect_factors_of(const Matrix<T>& a, const LuFactors<T>& factors, double slack = 1) {
  const Index k = factors.pivots.size();
  Matrix<T> permuted = copy_of(a);
  for (Index i = 0; i < k; ++i) {
    ASSERT_TRUE(i <= factors.pivots(i) && factors.pivots(i) < a.rows());
    for (Index j = 0; j < a.cols(); ++j) std::swap(permuted(i, j), permuted(factors.pivots(i), j));
  }
  const Matrix<T> l = dense(lower(factors.matrix.col_range(0, k), Diagonal::unit));
  const Matrix<T> u = dense(upper(factors.matrix.row_range(0, k)));
  EXPECT_LE(distance(product(l, u), permuted), tolerance<T> * norm(a) * static_cast<double>(k));
  const double bound = slack * (RealScalar<T> ? 1 : std::sqrt(2.001));
  EXPECT_TRUE(std::all_of(l.data(), l.data() + l.size(), [&](T x) { return std::abs(x) <= bound; }));
}

/// Expects A = Q·R, where Q is multiplied out from its reflectors one at a time.
template <Scalar T>
void expect_qr_of(const Matrix<T>& a, const Matrix<T>& factors, const Matrix<T>& scales) {
  Matrix<T> q_r = dense(upper(factors));
  for (Index k = scales.rows() - 1; k >= 0; --k) {
    const auto v = tabulate<T>(a.rows(), 1, [&](Index i, Index) { return i > k ? factors(i, k) : T(i == k ? 1 : 0); });
    const Matrix<T> weights = product(v.adjoint(), q_r);
    q_r = tabulate<T>(a.rows(), a.cols(),
                      [&](Index i, Index j) { return q_r(i, j) - scales(k, 0) * v(i, 0) * weights(0, j); });
    // H is unitary if τ + τ̄ = |τ|²·vᴴ·v.
    long double squares = 0;  // A plain sum over thousands of rows would lose more than the factorization does.
    for (Index i = 0; i < v.rows(); ++i) squares += std::norm(v(i, 0));
    EXPECT_NEAR(2 * std::real(scales(k, 0)), std::norm(scales(k, 0)) * static_cast<double>(squares), 2 * tolerance<T>);
  }
  EXPECT_TRUE(close(q_r, a, norm(a)));
}

/// Mostly small, and now and then up to `most`.
inline Index some_size(Dice& dice, Index most) { return dice.extent(dice.one_in(6) ? most : 40); }

}  // namespace tilework::test
