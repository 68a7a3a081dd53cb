#include "layout/layouts.hpp"

namespace tilework::test {
namespace {

TEST(Layout, AgreesWithItsDefinitionAtEveryIndexAndCoordinate) {
  for_each_seed(300, [](Dice& dice) {
    const Layout a = any_layout(dice, 4, -9);
    const Offsets expected = offsets_of(a, 2 * a.size());
    for (Index i = 0; i < 2 * a.size(); ++i) {
      ASSERT_EQ(a(i), expected[i]) << a << " at " << i;
      ASSERT_EQ(a(to_coordinate(i, a.shape())), expected[i]) << a << " at " << i;
      if (a.rank() == 2) {
        ASSERT_EQ(a(i % a[0].size(), i / a[0].size()), expected[i]) << a << " at " << i;
      }
    }
    EXPECT_EQ(a.cosize(), *image_of(a).rbegin() + 1) << a;
    EXPECT_EQ(Layout(a.shape(), a.stride()), a);
  });
}

TEST(Layout, IsCompactInEitherOrder) {
  EXPECT_EQ(Layout::column_major({2, {3, 4}}), Layout({2, {3, 4}}, {1, {2, 6}}));
  EXPECT_EQ(Layout::row_major({2, {3, 4}}), Layout({2, {3, 4}}, {12, {4, 1}}));
}

TEST(Layout, SlicesToTheModesThatAreLeftOpen) {
  for_each_seed(300, [](Dice& dice) {
    const Layout a = any_layout(dice, 4, -9);
    const Tuple partial = a.shape().map<Index>(
        [&](Index extent) { return dice.one_in(2) ? Tuple(_) : Tuple(dice.between(0, extent - 1)); });
    Offsets expected;
    for (Index i = 0; i < a.size(); ++i) {
      const auto agrees = [](auto open, auto full) { return open.leaf == Wildcard::value || open.leaf == full.leaf; };
      if (std::ranges::equal(partial.nodes, to_coordinate(i, a.shape()).nodes, agrees))
        expected.push_back(a(i) - a(partial));
    }
    EXPECT_EQ(offsets_of(slice(a, partial)), expected) << a << " at " << to_string(partial);
  });
}

TEST(Layout, RefusesWhatIsNoLayout) {
  EXPECT_THAT([] { Layout({4, 8}, {8, {1, 2}}); }, refuses("nested alike"));
  EXPECT_THAT([] { Layout({4, 0}, {8, 1}); }, refuses("must be positive"));
  EXPECT_THAT([] { Layout::column_major({Index{1} << 32, Index{1} << 31}); }, refuses("overflows"));
  EXPECT_THAT([] { Layout(4, INT64_MAX / 2); }, refuses("overflows"));
  EXPECT_THAT([] { Layout(4, 2)(INT64_MAX); }, refuses("overflows"));
  EXPECT_THAT([] { Layout(4, 1)(-1); }, refuses("negative"));
  EXPECT_THAT([] { Layout::column_major({4, 8})(1, 2, 3); }, refuses("3 modes"));
}

TEST(Swizzle, IsItsOwnInverseWithinEachRange) {
  for_each_seed(50, [](Dice& dice) {
    const Index bits = dice.between(0, 3);
    const Swizzle swizzle(bits, dice.between(0, 2), dice.between(bits, 4) * dice.pick({1, -1}));
    for (Index offset = 0; offset < 2 * swizzle.size(); ++offset) {
      ASSERT_EQ(swizzle(swizzle(offset)), offset);
      ASSERT_EQ(swizzle(offset) / swizzle.size(), offset / swizzle.size());
    }
  });
  EXPECT_EQ(Swizzle(2, 1, 3)(0b110001), 0b110111);
  EXPECT_EQ(Swizzle(2, 1, -3)(0b000111), 0b110111);
  EXPECT_THAT([] { Swizzle(3, 0, 2); }, refuses("bits ≤ |shift|"));
}

TEST(Parse, ReadsBackWhatIsPrinted) {
  for_each_seed(200, [](Dice& dice) {
    const SwizzledLayout a{any_layout(dice, 4, -9), dice.one_in(2) ? Swizzle() : Swizzle(2, 1, -3), dice.between(0, 2)};
    EXPECT_EQ(parse(to_string(a.layout)), a.layout);
    EXPECT_EQ(parse_swizzled(to_string(a)), a) << to_string(a);
  });
}

TEST(Parse, TakesTheSpellingsOfCuteAndPython) {
  const Layout expected({4, {8}}, {1, {4}});
  for (const char* text : {"(_4,(_8)):(_1,(_4))", " (4, (8,)) : (1, (4,))\r\n", "(4,(8))"})
    EXPECT_EQ(parse(text), expected);
  EXPECT_EQ(parse_swizzled("Sw<3,3,3> o _0 o (_8,_64):(_64,_1)"),
            (SwizzledLayout{Layout::row_major({8, 64}), {3, 3, 3}}));
}

TEST(Parse, SaysWhereTheTextGoesWrong) {
  EXPECT_THAT([] { parse(""); }, refuses("a number at character 1"));
  EXPECT_THAT([] { parse("(4 8)"); }, refuses("',' or ')' at character 4"));
  EXPECT_THAT([] { parse("(4,8):(8,1))"); }, refuses("the end at character 12"));
  EXPECT_THAT([] { parse("4:99999999999999999999"); }, refuses("overflows"));
  EXPECT_THAT([] { parse(std::string(100000, '(')); }, refuses("fewer parentheses"));
}

}  // namespace
}  // namespace tilework::test
