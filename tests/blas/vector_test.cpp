// Netlib's testers cover the definitions on short vectors. These cover whole registers, threads and extreme values.
#include <tilework/blas/banded.hpp>
#include <tilework/blas/gemm.hpp>
#include <tilework/blas/rotation.hpp>

#include "support/oracle.hpp"

namespace tilework::test {
namespace {

template <class T>
class Vectors : public testing::Test {};
using TwoScalars = testing::Types<float, std::complex<double>>;
TYPED_TEST_SUITE(Vectors, TwoScalars);

template <Scalar T>
double size_of_parts(T x) {
  return std::abs(std::real(x)) + std::abs(std::imag(x));
}

TYPED_TEST(Vectors, FollowTheirDefinitionsAtAnyLengthAndStride) {
  using T = TypeParam;
  for_each_trial(25, [](const Context& context, Dice& dice) {
    const Index n = dice.one_in(12) ? 140000 : dice.extent(dice.pick({150, 5000}));
    const Matrix<T> old = random_values<T>(n, 2, dice, 4);
    const Scattered<T> both(n > 5000 ? Matrix<T>() : copy_of(old), dice);
    Matrix<T> dense = copy_of(old);
    const MatrixView<T> view = n > 5000 ? dense.view() : both.view();
    const VectorView<T> x = view.col(0), y = view.col(1);

    const bool conjugates_x = dice.one_in(2), conjugates_y = dice.one_in(2);
    const auto u = old.view().col(0).conjugated(conjugates_x), v = old.view().col(1).conjugated(conjugates_y);
    EXPECT_EQ(dot(context, x.conjugated(conjugates_x), y.conjugated(conjugates_y)),
              product(as_matrix(u).transposed(), v)(0, 0));
    double sizes = 0, squares = 0;
    for (Index i = 0; i < n; ++i) {
      sizes += size_of_parts(x(i));
      squares += std::norm(x(i));
    }
    EXPECT_EQ(magnitude_sum(context, x), sizes);
    EXPECT_EQ(two_norm(context, x), static_cast<Real<T>>(std::sqrt(squares)));

    const T alpha = scalar<T>(0.5, -2);
    add_scaled(context, alpha, x.conjugated(conjugates_x), y);
    rotate(context, {1, 2, -0.5, 4}, x, y);
    scale(context, alpha, x);
    swap_elements(context, x, y);
    EXPECT_TRUE(equal(view, tabulate<T>(n, 2, [&](Index i, Index j) {
                        const T sum = old(i, 1) + alpha * u(i);
                        return j == 1 ? alpha * (old(i, 0) + T{2} * sum) : T{4} * sum - old(i, 0) / T{2};
                      })));
    EXPECT_TRUE(both.gaps_are_untouched());

    if (n > 1) x(dice.between(1, n - 1)) = nan<T>;
    for (int k = 0; k < 2 && n > 0; ++k) x(dice.between(0, n - 1)) = -40;
    Index largest = n > 0 ? 0 : -1;
    for (Index i = 0; i < n; ++i) largest = size_of_parts(x(i)) > size_of_parts(x(largest)) ? i : largest;
    EXPECT_EQ(largest_magnitude(context, x), largest);
  });
}

TYPED_TEST(Vectors, GiveTheSameBitsOnAnyThreads) {
  Dice dice(1);
  const auto x = random_values<TypeParam>(200001, 1, dice);
  expect_same_on_any_threads([&](const Context& context) {
    const auto column = x.view().col(0);
    return Vector<TypeParam>::from_values(
        {dot(context, column, column), two_norm(context, column), magnitude_sum(context, column)});
  });
  const auto a = random_values<TypeParam>(500, 500, dice);
  for (const auto matrix : {a.view(), a.transposed()}) {
    expect_same_on_any_threads([&](const Context& context) { return matmul(context, matrix, a.view().col(0)); });
  }
}

TYPED_TEST(Vectors, HaveNormsAndRotationsAtTheEndsOfTheRange) {
  using T = TypeParam;
  using Limits = std::numeric_limits<Real<T>>;
  for (const Real<T> unit : {Limits::denorm_min(), Limits::min(), std::ldexp(Real<T>{1}, Limits::max_exponent - 3)}) {
    EXPECT_EQ(two_norm(default_context(), Vector<T>::from_values({3 * unit, 0, -4 * unit})), 5 * unit);
    const Rotation<T> rotation = find_rotation<T>(3 * unit, 4 * unit);
    EXPECT_EQ(rotation.r, 5 * unit);
    EXPECT_EQ(rotation.c, Real<T>{3} / 5);
    EXPECT_EQ(rotation.s, Real<T>{4} / 5);
  }
  EXPECT_EQ(two_norm(default_context(), Vector<T>::from_values({1, Limits::infinity()})), Limits::infinity());
  EXPECT_TRUE(std::isnan(two_norm(default_context(), Vector<T>::from_values({Limits::infinity(), nan<T>}))));
}

TYPED_TEST(Vectors, MeetLongColumnsOfABand) {
  using T = TypeParam;
  for_each_trial(4, [](const Context& context, Dice& dice) {
    const Index n = dice.between(200, 400), width = dice.between(70, n);
    Matrix<T> a = random_values<T>(n, n, dice, 4);
    const Matrix<T> x = random_values<T>(n, 1, dice, 4);
    const auto hermitian = tabulate<T>(n, n, [&](Index i, Index j) {
      return std::abs(i - j) > width ? 0 : i == j ? std::real(a(i, i)) : i > j ? a(i, j) : conjugate(a(j, i));
    });
    Vector<T> y(n);
    unchecked::multiply_banded_hermitian<T>(context, 1, {a.data(), n, n, width, 0, n}, x.view().col(0), 0, y.view());
    EXPECT_TRUE(equal(y, product(hermitian, x)));

    const Matrix<T> old = copy_of(a);
    unchecked::add_outer_product<T>(context, 2, x.view().col(0), y.view(), {a.data(), n, n, width, 0, n});
    EXPECT_TRUE(equal(a, tabulate<T>(n, n, [&](Index i, Index j) {
                        return old(i, j) + T(i >= j && i - j <= width ? 2 : 0) * x(i, 0) * y(j);
                      })));
  });
}

TEST(VectorChecks, NameTheShapes) {
  Vector<double> x(3), y(4);
  EXPECT_THAT([&] { dot(default_context(), x, y); },
              refuses("dot: x is 3 and y is 4, but their lengths must be equal"));
  EXPECT_THAT([&] { add_scaled(default_context(), 1, x, x); }, refuses("y overlaps x"));
}

}  // namespace
}  // namespace tilework::test
