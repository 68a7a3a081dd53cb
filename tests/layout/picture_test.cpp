#include <numeric>

#include <tilework/layout/picture.hpp>

#include "layout/layouts.hpp"

namespace tilework::test {
namespace {

TEST(BankConflicts, OfFloatsAreTheCommonDivisorOfStrideAndBanks) {
  for (Index stride = 32; stride <= 96; ++stride) {
    const auto [down, along] = bank_conflicts({Layout({32, 32}, {stride, 1})}, 4);
    EXPECT_EQ(down, std::gcd(stride, 32)) << stride;
    EXPECT_EQ(along, 1) << stride;
  }
}

TEST(BankConflicts, CountWordsAndNotThreads) {
  EXPECT_EQ(bank_conflicts({parse("(32,2):(0,1)")}, 4).down_columns, 1);
  EXPECT_EQ(bank_conflicts({parse("(32,2):(1,32)")}, 1).down_columns, 1);
  EXPECT_EQ(bank_conflicts({parse("(32,2):(1,32)")}, 16).down_columns, 1);
  EXPECT_EQ(bank_conflicts({parse("(32,2):(2,1)")}, 8).down_columns, 2);
}

TEST(BankConflicts, VanishUnderTheMatchingSwizzle) {
  const Layout rows_of_128_bytes = Layout::row_major({8, 8});
  EXPECT_EQ(bank_conflicts({rows_of_128_bytes}, 16).down_columns, 8);
  EXPECT_EQ(bank_conflicts({rows_of_128_bytes, {2, 0, 3}}, 16).down_columns, 2);
  EXPECT_EQ(bank_conflicts({rows_of_128_bytes, {3, 0, 3}}, 16).down_columns, 1);
  EXPECT_THAT([&] { bank_conflicts({rows_of_128_bytes}, 3); }, refuses("1, 2, 4, 8 or 16"));
}

}  // namespace
}  // namespace tilework::test
