// The library inside someone else's program.
#include <cfenv>
#include <thread>

#include <sys/wait.h>

#include <tilework/linalg/lu.hpp>

#include "support/oracle.hpp"

namespace tilework::test {
namespace {

class Guest : public testing::Test {
 protected:
  Matrix<double> factors(int threads) const { return copy_of(lu(Context({.threads = threads}), a_).factors().matrix); }

  bool child_finds(const Matrix<double>& expected) const {
    const pid_t child = fork();
    if (child == 0) _exit(same_bits(factors(3), expected) ? 0 : 1);
    int status = -1;
    waitpid(child, &status, 0);
    return status == 0;
  }

 private:
  Dice dice_{1};
  Matrix<double> a_ = random_values<double>(200, 200, dice_);
};

TEST_F(Guest, WorksOnBothSidesOfAFork) {
  const Matrix<double> expected = factors(1);
  EXPECT_TRUE(child_finds(expected));
  EXPECT_TRUE(same_bits(factors(3), expected));
  EXPECT_TRUE(child_finds(expected));
  EXPECT_TRUE(same_bits(factors(3), expected));
}

TEST_F(Guest, WorksAfterAForkWhileThePoolIsBusy) {
  const Matrix<double> expected = factors(3);
  const std::jthread other([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) factors(3);
  });
  for (int round = 0; round < 10; ++round) EXPECT_TRUE(child_finds(expected));
}

TEST_F(Guest, ServesManyCallersAtOnce) {
  const Matrix<double> expected = factors(1);
  std::vector<std::jthread> callers;
  for (int threads = 1; threads <= 6; ++threads) {
    callers.emplace_back([&, threads] {
      for (int round = 0; round < 10; ++round) EXPECT_TRUE(same_bits(factors(threads), expected));
    });
  }
}

TEST_F(Guest, RoundsAsItsCallerDoesOnEveryThread) {
  const Matrix<double> nearest = factors(3);
  std::fesetround(FE_UPWARD);
  const Matrix<double> alone = factors(1);
  const Matrix<double> together = factors(3);
  std::fesetround(FE_TONEAREST);
  EXPECT_FALSE(same_bits(alone, nearest));
  EXPECT_TRUE(same_bits(together, alone));
  EXPECT_TRUE(same_bits(factors(3), nearest));
}

}  // namespace
}  // namespace tilework::test
