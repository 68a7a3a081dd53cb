#include <tilework/linalg/diagnostics.hpp>

#include "support/oracle.hpp"

namespace tilework::test {
namespace {

TEST(IsHermitian, NoticesAnyOneChangedElement) {
  using T = std::complex<float>;
  Dice dice(1);
  Matrix<T> a = positive_definite<T>(35, dice);
  EXPECT_TRUE(is_hermitian(default_context(), a));
  EXPECT_FALSE(is_hermitian(default_context(), a.view().cols_from(1)));
  for (T& element : std::span(a.data(), a.size())) {
    const T original = std::exchange(element, element + T(0, 1));
    EXPECT_FALSE(is_hermitian(default_context(), a));
    element = original;
  }
}

TEST(BackwardError, FollowsItsFormula) {
  const auto a = Matrix<double>::from_rows({{1, 2}, {3, -5}});
  const auto x = Vector<double>::from_values({4, 1});
  EXPECT_EQ(backward_error(default_context(), a, x, Vector<double>::from_values({6, 7})), 0);
  EXPECT_EQ(backward_error(default_context(), a, x, Vector<double>::from_values({7, 9})), 2.0 / (2 * 8 * 4));
}

}  // namespace
}  // namespace tilework::test
