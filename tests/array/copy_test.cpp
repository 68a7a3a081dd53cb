#include <set>

#include "support/oracle.hpp"

namespace tilework::test {
namespace {

template <class T>
class Copy : public testing::Test {};
TYPED_TEST_SUITE(Copy, Scalars);

TYPED_TEST(Copy, MovesEveryElementBetweenAnyStrides) {
  using T = TypeParam;
  for_each_trial(150, [](const Context& context, Dice& dice) {
    const Index most = dice.one_in(15) ? 700 : 70;
    const Index m = dice.extent(most);
    const Scattered<T> stored(random_values<T>(m, dice.extent(most), dice), dice);
    const auto source = stored.view().conjugated(dice.one_in(3));
    const Scattered<T> destination(Matrix<T>(m, source.cols()), dice);
    copy(context, source, destination);
    EXPECT_TRUE(equal(destination, source)) << stored.description() << " to " << destination.description();
    fill(context, destination, 3);
    EXPECT_TRUE(equal(destination, tabulate<T>(m, source.cols(), [](Index, Index) { return T{3}; })));
    EXPECT_TRUE(destination.gaps_are_untouched());
  });
}

template <class T>
void expect_axes_reversed() {
  Array<T, 3> a(5, 34, 19);
  auto* const bytes = reinterpret_cast<unsigned char*>(a.data());
  for (std::size_t i = 0; i < a.size() * sizeof(T); ++i) bytes[i] = i % 251;
  const Array<T, 3> reversed = to_array(a.transposed());
  for (Index n = 0; n < a.size(); ++n) ASSERT_EQ(reversed(n / 170, n / 5 % 34, n % 5), a.data()[n]) << sizeof(T);
}

TEST(CopyOfAnyType, PermutesThreeAxes) {
  expect_axes_reversed<std::uint8_t>();
  expect_axes_reversed<std::int16_t>();
  expect_axes_reversed<std::int64_t>();
  expect_axes_reversed<std::array<char, 3>>();
  expect_axes_reversed<std::array<int, 10>>();
}

TEST(CopyOfAnyType, TransposesImagesOfPixels) {
  for (const Index channels : {2, 3, 4, 16, 17}) {
    constexpr Index side = 130;
    Array<float, 3> image(channels, side, side);
    for (Index n = 0; n < image.size(); ++n) image.data()[n] = static_cast<float>(n);
    const View<float, 3> turned(image.data(), {channels, side, side}, {1, channels * side, channels});
    const Array<float, 3> copied = to_array(turned);
    for (Index n = 0; n < image.size(); ++n)
      ASSERT_EQ(copied(n % channels, n / channels / side, n / channels % side), image.data()[n]) << channels;
  }
}

TEST(CopyChecks, RefuseExactlyTheViewsThatShareAnElement) {
  Dice dice(1);
  Vector<float> storage(400);
  const auto elements = [](const MatrixView<float>& view) {
    std::set<float*> found;
    for (Index n = 0; n < view.size(); ++n) found.insert(view.pointer(n % view.rows(), n / view.rows()));
    return found;
  };
  for (int trial = 0; trial < 3000; ++trial) {
    const Indices<2> extents{dice.between(1, 5), dice.between(1, 5)};
    const auto random_view = [&] {
      return MatrixView<float>{
          storage.data() + dice.between(180, 220), extents, {dice.between(-6, 6), dice.between(-20, 20)}};
    };
    const MatrixView<float> source = random_view();
    const MatrixView<float> destination = random_view();
    std::set<float*> all = elements(source);
    const std::size_t if_distinct = all.size() + destination.size();
    all.merge(elements(destination));
    const auto run = [&] { copy(default_context(), source, destination); };
    if (all.size() < if_distinct) {
      ASSERT_THAT(run, refuses("overlaps")) << trial;
    } else {
      ASSERT_NO_THROW(run()) << trial;
    }
  }
}

TEST(CopyChecks, TakeAVectorOfStrideZeroOnlyIfItHasOneElement) {
  Vector<float> source(2), storage(1);
  source(0) = 7;
  copy(default_context(), source.view().row_range(0, 1), vector_view(storage.data(), 1, 0));
  EXPECT_EQ(storage(0), 7);
  EXPECT_THAT([&] { copy(default_context(), source, vector_view(storage.data(), 2, 0)); }, refuses("overlaps itself"));
}

}  // namespace
}  // namespace tilework::test
