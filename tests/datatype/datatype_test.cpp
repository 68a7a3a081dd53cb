#include <numeric>

#include <tilework/datatype/pack.hpp>
#include <tilework/datatype/segments.hpp>

#include "datatype/memory.hpp"
#include "datatype/random_type.hpp"

namespace tilework::test {
namespace {

using testing::ElementsAre;

Datatype integer() { return Datatype::of<int>(); }

template <class T>
std::vector<T> packed_as(const Items<const void>& items) {
  const Vector<std::byte> packed = pack(items);
  const auto* const first = reinterpret_cast<const T*>(packed.data());
  return {first, reinterpret_cast<const T*>(packed.data() + packed.size())};
}

TEST(Datatype, HasTheSizeAndBoundsOfItsTypeMap) {
  for_each_seed(3000, [](Dice& dice) {
    const auto [map, type] = random_type(dice, {.most_entries = 300});
    EXPECT_EQ(measures_of(type), measures_of(map));
  });
}

TEST(Datatype, HasTheBoundsThatTheStandardGives) {
  EXPECT_THAT(measures_of(Datatype::vector(64, 1, -1, integer())), ElementsAre(256, -252, 256, -252, 256));
  EXPECT_EQ(Datatype::contiguous(1, integer().resized(0, 6)).extent(), 6);
  EXPECT_EQ(Datatype::hvector(2, 1, 5, integer()).extent(), 12);
  EXPECT_EQ(Datatype::structure({1, 1}, {0, 8}, {integer().resized(0, 6), Datatype::of<char>()}).extent(), 6);
  EXPECT_EQ(Datatype::vector(3, 0, 2, integer()).extent(), 0);
}

TEST(Datatype, GetsOnePlanHoweverItIsSpelled) {
  Datatype::Numbers rows;
  Datatype::Numbers elements;
  for (Index n = 0; n < 20 * 30; ++n) rows.push_back(n / 30 * 1000 + n % 30 * 8);
  for (Index n = 0; n < 3 * 20 * 30; ++n) elements.push_back(rows[n / 3] + n % 3);
  const Datatype row = Datatype::structure({1, 2}, {0, 4}, {Datatype::of<float>(), integer()}).resized(0, 32);
  for (const Datatype& type :
       {Datatype::hvector(20, 1, 4000, Datatype::vector(30, 3, 8, integer())), Datatype::hvector(20, 30, 4000, row),
        Datatype::indexed_block(3, rows, integer()), Datatype::indexed_block(1, elements, integer()),
        Datatype::subarray({20, 125, 8}, {20, 30, 3}, {0, 0, 0}, Order::row_major, integer()),
        Datatype::from_layout(layout::Layout({3, 30, 20}, {1, 8, 1000}), integer())}) {
    EXPECT_EQ(type.describe(), "20 × stride 4000 of 30 × stride 32 of 12 bytes");
  }
}

TEST(Datatype, CostsNoMoreForAHugeCount) {
  const Index n = Index{1} << 25;
  const Datatype huge = Datatype::vector(n, 1, 2, Datatype::vector(n, 1, 3, Datatype::of<char>()));
  const Datatype irregular = Datatype::hindexed({1, 2}, {0, 2 * huge.extent()}, huge);
  EXPECT_EQ(irregular.size(), 3 * n * n);
  EXPECT_LT(irregular.flatten().size(), 300);
  const Index last = count_segments(irregular, 1).segments - 1;
  EXPECT_THAT(segments(irregular, 1, last), ElementsAre(Segment{4 * huge.extent() - 1, 1}));
}

TEST(Datatype, FollowsAViewOrALayout) {
  Matrix<int> a(4, 5);
  std::iota(a.data(), a.data() + a.size(), 0);
  const auto view = a.view().block(1, 1, 2, 3).reversed(1).transposed();
  EXPECT_THAT(packed_as<int>({view.data(), 1, Datatype::from_view(view)}), ElementsAre(13, 9, 5, 14, 10, 6));
  const layout::Layout layout({2, {2, 2}}, {8, {1, 4}});
  EXPECT_THAT(packed_as<int>({a.data(), 1, Datatype::from_layout(layout, integer())}),
              ElementsAre(0, 8, 1, 9, 4, 12, 5, 13));
  EXPECT_THAT([] { Datatype::from_view(Matrix<std::complex<float>>(2, 2).view().adjoint()); }, refuses("conjugated"));
}

struct Point {
  short x, unused, y;
  static Datatype datatype() { return Datatype::of_members<Point>(&Point::x, &Point::y); }
};

struct Particle {
  double mass;
  Point path[2];
  std::array<short, 2> tags;
  enum class Kind : short { small, large } kind;
};

TEST(Datatype, FollowsAStructsMembers) {
  const Datatype type = Datatype::of_members<Particle>(&Particle::kind, &Particle::path, &Particle::tags);
  const Particle particles[]{{0.5, {{2, 0, 3}, {4, 0, 5}}, {6, 7}, Particle::Kind::large}, {0.5, {{8, 0, 9}}, {}, {}}};
  EXPECT_THAT(packed_as<short>({particles, 2, type}), ElementsAre(1, 2, 3, 4, 5, 6, 7, 0, 8, 9, 0, 0, 0, 0));
  EXPECT_TRUE(type.supports(Operation::sum));
}

TEST(Datatype, RefusesWhatCannotBeDescribed) {
  EXPECT_THAT([] { Datatype::contiguous((Index{1} << 61) + 1, Datatype::of<double>()); }, refuses("overflows"));
  EXPECT_THAT([] { Datatype::vector(2, 1, INT64_MIN, integer()); }, refuses("overflows"));
  EXPECT_THAT([] { Datatype::hvector(INT64_MAX, INT64_MAX, 0, integer()); }, refuses("overflows"));
  EXPECT_THAT([] { integer().resized(INT64_MAX, 1); }, refuses("overflows"));
  EXPECT_THAT([] { Datatype::vector(-1, 1, 1, integer()); }, refuses("vector: a count is -1"));
  EXPECT_THAT([] { Datatype::indexed({1, -2}, {0, 4}, integer()); }, refuses("block length is -2"));
  EXPECT_THAT([] { Datatype::indexed({1}, {0, 4}, integer()); }, refuses("1 lengths and 2 displacements"));
  EXPECT_THAT([] { Datatype::subarray({4}, {3}, {2}, Order::row_major, integer()); }, refuses("do not lie within"));
  const Distribution halves{Distribution::Kind::block, 2, 3};
  EXPECT_THAT([&] { Datatype::darray(2, {6}, {halves}, Order::row_major, integer()); },
              refuses("outside the process grid"));
  EXPECT_THAT([&] { Datatype::darray(0, {7}, {halves}, Order::row_major, integer()); }, refuses("must cover it"));
}

TEST(Datatype, NestsAsDeepAsItsLimit) {
  Datatype type = Datatype::of<char>();
  std::vector<char> expected{0};
  for (int depth = 1; depth <= max_datatype_depth; ++depth) {
    type = Datatype::structure({1, 1}, {0, depth % 7}, {type, Datatype::of<unsigned char>()});
    expected.push_back(static_cast<char>(depth % 7));
  }
  const char memory[]{0, 1, 2, 3, 4, 5, 6};
  EXPECT_EQ(packed_as<char>({memory, 1, Datatype::unflatten(type.flatten())}), expected);
  EXPECT_THAT([&] { Datatype::contiguous(1, type); }, refuses("at most 256 deep"));
}

TEST(Datatype, OfAClassStepsByTheSizeOfTheClass) {
  struct Tagged {
    double value;
    int unsent;
    static Datatype datatype() { return Datatype::of<double>(); }
  };
  EXPECT_EQ(Datatype::of<Tagged>().extent(), sizeof(Tagged));
}

}  // namespace
}  // namespace tilework::test
