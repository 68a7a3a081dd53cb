// Each operation's law, against brute force.
#include "layout/layouts.hpp"

namespace tilework::test {
namespace {

/// Whether any flat layout has these offsets, by trying every way to factor their number.
bool is_a_layout(const Offsets& offsets) {
  const Index size = std::ssize(offsets);
  for (Index extent = 2; extent <= size; ++extent) {
    bool fits = size % extent == 0;
    Offsets rest;
    for (Index i = 0; fits && i < size; ++i) {
      fits = offsets[i] == offsets[i - i % extent] + i % extent * offsets[1];
      if (i % extent == 0) rest.push_back(offsets[i]);
    }
    if (fits && is_a_layout(rest)) return true;
  }
  return offsets == Offsets{0};
}

/// Whether the offsets are a sum of layouts, one on each of B's modes.
bool is_a_layout_over(const Layout& b, const Offsets& offsets) {
  Offsets sums(offsets.size());
  Index weight = 1;
  for (const Mode mode : b.modes()) {
    Offsets along;
    for (Index k = 0; k < mode.extent; ++k) along.push_back(offsets[k * weight]);
    if (!is_a_layout(along)) return false;
    for (Index i = 0; i < b.size(); ++i) sums[i] += along[i / weight % mode.extent];
    weight *= mode.extent;
  }
  return sums == offsets;
}

Offsets composed(const Layout& a, const Layout& b) {
  const Offsets table = offsets_of(a, b.cosize());
  Offsets offsets = offsets_of(b);
  for (Index& offset : offsets) offset = table[offset];
  return offsets;
}

bool is_one_to_one(const Layout& a) { return std::ssize(image_of(a)) == a.size(); }

TEST(Coalesce, KeepsTheFunctionAndLeavesNothingToMerge) {
  for_each_seed(1000, [](Dice& dice) {
    const Layout a = dice.one_in(2) ? any_layout(dice, 4, -9) : regular_layout(dice);
    const Layout r = coalesce(a);
    EXPECT_EQ(offsets_of(r), offsets_of(a)) << a;
    EXPECT_LE(r.depth(), 1) << a;
    const Modes modes = r.modes();
    for (int k = 1; k < modes.size(); ++k) {
      EXPECT_TRUE(modes[k].extent > 1 && modes[k].stride != modes[k - 1].extent * modes[k - 1].stride) << a;
    }
  });
  EXPECT_EQ(coalesce(parse("(2,(1,6)):(1,(6,2))"), {1, 1}), parse("(2,6):(1,2)"));
}

TEST(Filter, KeepsTheOffsetsAndDropsTheBroadcasts) {
  for_each_seed(500, [](Dice& dice) {
    const Layout a = any_layout(dice, 4, -2);
    EXPECT_EQ(image_of(filter(a)), image_of(a)) << a;
    for (const Mode mode : filter(a).modes()) EXPECT_TRUE(mode.stride != 0 || mode.extent == 1) << a;
  });
}

TEST(Composition, IsRightWheneverALayoutCanBeAndIsRefusedOtherwise) {
  int refusals = 0;
  for_each_seed(6000, [&](Dice& dice) {
    const Layout a = any_layout(dice, 4, -4);
    const Layout b = any_layout(dice, 3);
    const Offsets expected = composed(a, b);
    const std::optional<Layout> r = unless_refused([&] { return composition(a, b); });
    ASSERT_EQ(r.has_value(), is_a_layout_over(b, expected)) << a << " with " << b;
    refusals += r ? 0 : 1;
    if (!r) return;
    EXPECT_EQ(offsets_of(*r), expected) << a << " with " << b;
    for (int k = 0; b.depth() > 0 && k < b.rank(); ++k) EXPECT_EQ((*r)[k].size(), b[k].size());
  });
  EXPECT_THAT(refusals, testing::AllOf(testing::Gt(1000), testing::Lt(5000)));
}

TEST(Composition, RefusesWhatOtherImplementationsGetWrong) {
  EXPECT_THAT([] { composition(parse("(4,6,8):(2,3,5)"), parse("6:3")); }, refuses("no layout"));
  EXPECT_THAT([] { composition(parse("(4,3):(1,10)"), parse("6:1")); }, refuses("no layout"));
  EXPECT_THAT([] { composition(parse("(2,2):(1,10)"), parse("(2,2):(1,1)")); }, refuses("no layout"));
  EXPECT_THAT([] { composition(parse("(2,2):(1,10)"), parse("2:-1")); }, refuses("negative indices"));
}

TEST(Composition, ExtendsTheLastModeAndNeedsNoSearchWhenLarge) {
  EXPECT_EQ(composition(parse("4:1"), parse("8:1")), parse("8:1"));
  const Index n = Index{1} << 30;
  EXPECT_EQ(composition(Layout::row_major({n, n}), Layout::row_major({n, n})), Layout::column_major({n, n}));
}

TEST(Composition, ActsModeByModeWithAList) {
  const Layout a = parse("(12,(4,8),5):(59,(13,1),7)");
  EXPECT_EQ(composition(a, {Layout(3, 4), Layout(8, 2)}), parse("(3,(2,4),5):(236,(26,1),7)"));
  EXPECT_EQ(composition(a, {_, {2, 3}}), parse("(12,(2,3),5):(59,(13,1),7)"));
  EXPECT_THAT([&] { composition(a, {1, 1, 1, 1}); }, refuses("too long"));
}

TEST(Complement, PlacesCopiesThatNeverMeet) {
  for_each_seed(2000, [](Dice& dice) {
    const bool is_regular = dice.one_in(2);
    const Layout a = is_regular ? regular_layout(dice) : any_layout(dice, 3, -2);
    const Index bound = dice.between(1, 200);
    const std::optional<Layout> r = unless_refused([&] { return complement(a, bound); });
    ASSERT_TRUE(r || !is_regular) << a;
    if (!r) return;
    const Layout copies = make_layout(filter(a), *r);
    EXPECT_TRUE(std::ranges::is_sorted(offsets_of(*r)) && is_one_to_one(copies)) << a << " gave " << *r;
    if (!is_regular) return;
    EXPECT_EQ(copies.cosize(), copies.size()) << a;
    EXPECT_GE(copies.size(), bound) << a;
  });
  EXPECT_EQ(complement(parse("(2,2):(1,6)"), 24), parse("(3,2):(2,12)"));
}

TEST(Inverses, UndoTheLayoutFromTheirSide) {
  for_each_seed(2000, [](Dice& dice) {
    const bool is_regular = dice.one_in(2);
    const Layout a = is_regular ? regular_layout(dice) : any_layout(dice, 3, -2);
    const Layout right = right_inverse(a);
    EXPECT_EQ(composed(a, right), offsets_of(Layout(right.size(), 1))) << a;
    EXPECT_FALSE(is_regular && image_of(a).contains(right.size())) << a << " has a longer inverse than " << right;

    const std::optional<Layout> left = unless_refused([&] { return left_inverse(a); });
    ASSERT_TRUE(left || !is_regular) << a;
    if (!left) return;
    EXPECT_EQ(composed(*left, a), offsets_of(Layout(a.size(), 1))) << a;
  });
}

TEST(Inverses, ReachAsFarAsAnIndexDoes) {
  constexpr Index far = Index{1} << 61;
  EXPECT_EQ(left_inverse(Layout(2, far))(far), 1);
  EXPECT_THAT([] { left_inverse(Layout(2, 3 * far)); }, refuses("overflows"));
  EXPECT_THAT([] { left_inverse(Layout({2, far}, {2, 3})); }, refuses("overflows"));
}

TEST(Divide, RearrangesEveryIndexIntoTiles) {
  int divided = 0;
  for_each_seed(2000, [&](Dice& dice) {
    const Layout spelled = any_layout(dice, 3, -4);
    const Layout a = coalesce(spelled);  // The same function, which tiles that do not fit extend.
    const Layout tile = dice.one_in(4) ? any_layout(dice, 2) : regular_layout(dice, 2);
    const std::optional<Layout> r = unless_refused([&] { return logical_divide(spelled, tile); });
    if (!r) return;
    ++divided;
    EXPECT_EQ(offsets_of((*r)[0]), composed(a, tile)) << a << " by " << tile;
    const Layout once = make_layout(filter(tile), complement(tile, a.size()));
    EXPECT_GE(once.size(), a.size());
    EXPECT_THAT(image_of(*r), testing::Eq(image_of(composition(a, Layout(once.size(), 1))))) << a << " by " << tile;
    EXPECT_EQ(offsets_of(*r), composed(a, make_layout(tile, once[1]))) << a << " by " << tile;
  });
  EXPECT_GT(divided, 500);
  EXPECT_THAT([] { logical_divide(Layout(12, 1), parse("(2,2):(1,3)")); }, refuses("elements would be lost"));
}

TEST(Product, RepeatsTheBlockAsTheGridSays) {
  int multiplied = 0;
  for_each_seed(1000, [&](Dice& dice) {
    const Layout block = regular_layout(dice, 2);
    const Layout grid = regular_layout(dice, 2);
    const std::optional<Layout> r = unless_refused([&] { return logical_product(block, grid); });
    if (!r) return;
    ++multiplied;
    // Copies are laid one after another, each at the first offset that is still free.
    Offsets starts;
    std::set<Index> taken;
    for (Index start = 0; std::ssize(starts) < grid.cosize(); ++start) {
      if (taken.contains(start)) continue;
      starts.push_back(start);
      for (const Index offset : offsets_of(block)) taken.insert(start + offset);
    }
    EXPECT_EQ((*r)[0], block);
    for (Index i = 0; i < grid.size(); ++i) ASSERT_EQ((*r)(0, i), starts[grid(i)]) << block << " by " << grid;
  });
  EXPECT_GT(multiplied, 500);
}

TEST(ZippedAndTiledForms, RegroupTheLogicalOnes) {
  for_each_seed(200, [](Dice& dice) {
    const Layout a = Layout::row_major({dice.between(1, 12), dice.between(1, 12), dice.between(1, 3)});
    const Tiler tiler{dice.between(1, 4), dice.between(1, 4)};
    const auto expect_regrouped = [](const Layout& logical, const Layout& zipped, const Layout& tiled) {
      const Layout firsts = make_layout(logical[0][0], logical[1][0]);
      EXPECT_EQ(zipped, make_layout(firsts, make_layout(logical[0][1], logical[1][1], logical[2])));
      EXPECT_EQ(tiled, make_layout(firsts, logical[0][1], logical[1][1], logical[2]));
    };
    expect_regrouped(logical_divide(a, tiler), zipped_divide(a, tiler), tiled_divide(a, tiler));
    const Layout block = Layout::column_major({1, dice.between(1, 5), 2});
    expect_regrouped(logical_product(block, tiler), zipped_product(block, tiler), tiled_product(block, tiler));
  });
  EXPECT_EQ(zipped_divide(Layout::row_major({8, 6}), {4, 2}), parse("((4,2),(2,3)):((6,1),(24,2))"));
}

}  // namespace
}  // namespace tilework::test
