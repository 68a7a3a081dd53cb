#include <tilework/blas/norm.hpp>

#include "support/oracle.hpp"

namespace tilework::test {
namespace {

template <class T>
class Norm : public testing::Test {};
TYPED_TEST_SUITE(Norm, Scalars);

TYPED_TEST(Norm, MatchesItsDefinitionAtAnyScale) {
  using T = TypeParam;
  using Limits = std::numeric_limits<Real<T>>;
  for_each_trial(60, [](const Context& context, Dice& dice) {
    const Index m = dice.extent(300);
    const auto scale = dice.pick<Real<T>>({1, Limits::max() / 4096, Limits::min() * 4096});
    const Scattered<T> a(scaled(random_values<T>(m, dice.extent(300), dice), scale), dice);
    EXPECT_NEAR(one_norm(context, a), norm(a), tolerance<T> * norm(a));
    EXPECT_NEAR(infinity_norm(context, a), norm(a.view().transposed()), tolerance<T> * norm(a.view().transposed()));

    const Matrix<T> hermitian = scaled(positive_definite<T>(m, dice), scale);
    const Triangle triangle = dice.pick({Triangle::lower, Triangle::upper});
    const Scattered<T> half(dense(Triangular<const T>{hermitian.view(), triangle}, nan<T>), dice);
    EXPECT_NEAR(hermitian_norm(context, Triangular<T>{half.view(), triangle}), norm(hermitian),
                tolerance<T> * norm(hermitian));
  });
}

TYPED_TEST(Norm, IsNanIfAnyElementIs) {
  for_each_trial(10, [](const Context& context, Dice& dice) {
    auto a = random_values<TypeParam>(37, 41, dice);
    a(dice.between(0, 36), 20) = nan<TypeParam>;
    EXPECT_TRUE(std::isnan(one_norm(context, a)));
    EXPECT_TRUE(std::isnan(infinity_norm(context, a)));
  });
}

}  // namespace
}  // namespace tilework::test
