#include <numeric>

#include <fmt/format.h>

#include <tilework/datatype/pack.hpp>

#include "datatype/memory.hpp"
#include "datatype/random_type.hpp"

namespace tilework::test {
namespace {

/// Packs and unpacks all the items, and then a random range of their bytes.
void expect_moves(const Context& context, const Described<Datatype>& described, Index count, Dice& dice) {
  const auto& [map, type] = described;
  SCOPED_TRACE(fmt::format("{} of {}", count, type.describe()));
  const Memory memory(map, count, dice);
  const Index size = memory.packed_size();
  const Index cut = dice.between(0, size);
  for (const auto& [offset, bytes] : {std::pair<Index, Index>(0, size), {cut, dice.between(0, size - cut)}}) {
    const Guarded packed = random_bytes(bytes, dice);
    const Bytes expected = memory.unpacked(packed.bytes(), offset);
    ASSERT_EQ(unpack(context, packed.bytes(), {memory.base(), count, type}, {offset}), bytes);
    ASSERT_TRUE(same_bytes(memory.contents(), expected)) << "unpacking " << bytes << " from " << offset;

    const Guarded output(bytes, dice.one_in(4));
    ASSERT_EQ(pack(context, {memory.base(), count, type}, output.bytes(), {offset}), bytes);
    ASSERT_TRUE(same_bytes(output.bytes(), std::span<const std::byte>(memory.pack()).subspan(offset, bytes)))
        << "packing " << bytes << " from " << offset;
    std::ranges::fill(output.bytes(), std::byte());
    ASSERT_TRUE(same_bytes(output.pages(), Bytes(output.pages().size())));
  }
}

Described<Datatype> described(Element element, const auto& construct) {
  return {construct(TypeMap(element)), construct(Datatype(element))};
}

TEST(Pack, MovesWhatTheTypeMapSays) {
  for_each_trial(1200, [](const Context& context, Dice& dice) {
    const Described<Datatype> type = random_type(
        dice, {.elements = dice.one_in(2) ? std::vector{Element::u8, Element::f32} : std::vector<Element>()});
    expect_moves(context, type, random_count(type.map, dice), dice);
  });
}

TEST(Pack, MovesRunsOfEveryLengthAtEveryNearbyStride) {
  for_each_trial(1, [](const Context& context, Dice& dice) {
    for (Index length = 1; length <= 140 && !HasFailure(); ++length) {
      for (const Index stride : {length + 1, length + 4, 2 * length, -length, -length - 4}) {
        const Index count = 1500 / length + 90;
        expect_moves(context,
                     described(Element::u8, [&]<class T>(const T& t) { return T::vector(count, length, stride, t); }),
                     1, dice);
      }
    }
  });
}

TEST(Pack, TransposesAnyAxesOfAnArray) {
  for_each_trial(60, [](const Context& context, Dice& dice) {
    std::vector<layout::Mode> axes;
    Index stride = 1;
    for (Index rank = dice.between(2, 3), k = 0; k < rank; ++k) {
      const Index extent = dice.between(1, rank == 2 ? 90 : 20);
      axes.insert(axes.begin() + dice.between(0, k), {extent, dice.one_in(8) ? -stride : stride});
      stride *= extent + dice.between(0, 1);
    }
    const Element element =
        dice.pick({Element::u8, Element::i16, Element::f32, Element::f64, Element::c128, Element::f64_int});
    expect_moves(context,
                 described(element,
                           [&]<class T>(T type) {
                             const Index bytes = type.extent();
                             for (const auto [extent, step] : axes) type = T::hvector(extent, 1, step * bytes, type);
                             return type;
                           }),
                 1, dice);
  });
}

TEST(Pack, SharesALargeMoveAmongThreads) {
  for_each_trial(9, [](const Context& context, Dice& dice) {
    const Index stride = dice.pick({5, 7, 3});  // Blocks 3 apart overlap, and must be written in order.
    const bool transposes = dice.one_in(3);
    expect_moves(context,
                 described(Element::c128,
                           [&]<class T>(const T& t) {
                             return transposes ? T::contiguous(301, T::vector(230, 1, 301, t).resized(0, 16))
                                               : T::vector(17000, 5, stride, t);
                           }),
                 1, dice);
  });
}

TEST(Pack, TakesAbsoluteAddressesFromANullBase) {
  const int first = 1;
  const auto second = std::make_unique<int>(2);
  const Datatype type = Datatype::hindexed_block(
      1, {reinterpret_cast<Index>(&first), reinterpret_cast<Index>(second.get())}, Datatype::of<int>());
  std::array<int, 2> packed{};
  pack(default_context(), {nullptr, 1, type}, std::as_writable_bytes(std::span(packed)));
  EXPECT_EQ(packed, (std::array{1, 2}));
}

TEST(Pack, RefusesBadArgumentsAndWritesNothing) {
  const Context& context = default_context();
  const Datatype type = Datatype::vector(2, 1, 2, Datatype::of<float>());
  std::array<float, 3> memory{1, 2, 3};
  Bytes packed(12);
  const Items<const void> source{memory.data(), 1, type};
  const Items<void> destination{memory.data(), 1, type};
  EXPECT_EQ(pack(context, source, packed, {.offset = 8}), 0);
  EXPECT_EQ(unpack(context, {}, {nullptr, 5, Datatype::contiguous(0, Datatype::of<char>())}), 0);
  EXPECT_THAT([&] { pack(context, source, packed, {.offset = 9}); }, refuses("offset 9 is outside the 8 packed bytes"));
  EXPECT_THAT([&] { pack(context, source, packed, {.offset = -1}); }, refuses("outside"));
  EXPECT_THAT(
      [&] {
        pack(context, source, packed, {0, Operation::bitwise_and});
      },
      refuses("f32 elements have no bitwise_and"));
  EXPECT_THAT([&] { pack(context, source, packed, {2, Operation::sum}); }, refuses("inside an element"));
  EXPECT_THAT([&] { pack(context, {memory.data(), -1, type}, packed); }, refuses("negative"));
  EXPECT_THAT([&] { pack(context, {memory.data(), INT64_MAX / 8, type}, packed); }, refuses("overflow"));
  EXPECT_THAT([&] { pack(context, {nullptr, 1, type}, packed); }, refuses("null"));
  EXPECT_THAT([&] { pack(context, source, std::as_writable_bytes(std::span(memory))); }, refuses("overlap"));
  EXPECT_THAT([&] { unpack(context, packed, destination); }, refuses("run past the end"));
  EXPECT_THAT([&] { unpack_async(context, packed, destination).wait(); }, refuses("run past the end"));
  EXPECT_EQ(memory, (std::array<float, 3>{1, 2, 3}));
  EXPECT_EQ(packed, Bytes(12));
}

TEST(Request, OutlivesItsDatatypeAndEndsWithTheMove) {
  Dice dice(1);
  for (const Index count : {3, 200000}) {
    const auto every_other = [&]<class T>(const T& t) { return T::vector(count, 1, 2, t); };
    const Memory memory(every_other(TypeMap(Element::i32)), 1, dice);
    Bytes packed(4 * count);
    const Request packing =
        pack_async(default_context(), {memory.base(), 1, every_other(Datatype(Element::i32))}, packed);
    EXPECT_EQ(packing.wait(), 4 * count);
    EXPECT_TRUE(packing.is_done());
    EXPECT_TRUE(same_bytes(packed, memory.pack()));

    std::ranges::reverse(packed);
    const Bytes expected = memory.unpacked(packed);
    static_cast<void>(unpack_async(default_context(), packed, {memory.base(), 1, every_other(Datatype(Element::i32))}));
    EXPECT_TRUE(same_bytes(memory.contents(), expected));
  }
}

TEST(CopyOfItems, EqualsAPackAndAnUnpack) {
  for_each_trial(300, [](const Context& context, Dice& dice) {
    const TreeOptions small{.elements = {Element::i32}, .most_entries = dice.pick({12, 200})};
    const Described<Datatype> from = random_type(dice, small);
    const Described<Datatype> to = random_type(dice, small);
    const Index common = std::gcd(from.type.size(), to.type.size());
    if (common == 0) return;
    const Index from_count = to.type.size() / common;
    const Index to_count = from.type.size() / common;
    const Memory source(from.map, from_count, dice);
    const Memory destination(to.map, to_count, dice);
    const Bytes expected = destination.unpacked(source.pack());
    copy(context, {source.base(), from_count, from.type}, {destination.base(), to_count, to.type});
    EXPECT_TRUE(same_bytes(destination.contents(), expected)) << from.type.describe() << " to " << to.type.describe();
  });
}

TEST(CopyOfItems, IsRightForLargeItemsWithRunsOfAnyLength) {
  for_each_trial(12, [](const Context& context, Dice& dice) {
    constexpr Index total = 48000;
    const auto blocks = [&] {
      const Index length = dice.pick<Index>({3, 100, total});
      return described(Element::c128,
                       [&]<class T>(const T& t) { return T::vector(total / length, length, length + 1, t); });
    };
    const Described<Datatype> from = blocks();
    const Described<Datatype> to = blocks();
    const Memory source(from.map, 1, dice);
    const Memory destination(to.map, 1, dice);
    const Bytes expected = destination.unpacked(source.pack());
    copy(context, {source.base(), 1, from.type}, {destination.base(), 1, to.type});
    EXPECT_TRUE(same_bytes(destination.contents(), expected));
  });
}

TEST(CopyOfItems, ReversesInPlaceAndRefusesUnequalSizes) {
  const Datatype integer = Datatype::of<int>();
  std::array memory{1, 2, 3, 4};
  copy(default_context(), {&memory[3], 1, Datatype::vector(4, 1, -1, integer)}, {memory.data(), 4, integer});
  EXPECT_THAT(
      [&] {
        copy(default_context(), {memory.data(), 1, integer}, {&memory[1], 2, integer});
      },
      refuses("must be equal"));
  EXPECT_THAT(
      [&] {
        copy(default_context(), {memory.data(), 1, integer}, {&memory[1], 1, Datatype::of<float>()}, Operation::sum);
      },
      refuses("same element"));
  EXPECT_EQ(memory, (std::array{4, 3, 2, 1}));
}

TEST(LargePack, MovesThreeGibibytes) {
  constexpr Index blocks = Index{1} << 27;
  auto memory = Vector<Index>::uninitialized({4 * blocks});
  std::iota(memory.data(), memory.data() + memory.size(), Index{0});
  const Vector<std::byte> packed = pack({memory.data(), 1, Datatype::vector(blocks, 3, 4, Datatype::of<Index>())});
  ASSERT_EQ(packed.size(), Index{3} << 30);
  const auto* const values = reinterpret_cast<const Index*>(packed.data());
  Index wrong = 0;
  for (Index i = 0; i < 3 * blocks; ++i) wrong += values[i] != i + i / 3 ? 1 : 0;
  EXPECT_EQ(wrong, 0);
}

}  // namespace
}  // namespace tilework::test
