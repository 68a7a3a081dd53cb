#include <fmt/format.h>
#include <sys/uio.h>

#include <tilework/datatype/segments.hpp>

#include "datatype/memory.hpp"
#include "datatype/random_type.hpp"

namespace tilework::test {
namespace {

TEST(Segments, AreTheEntriesWithNeighboursMerged) {
  for_each_seed(2000, [](Dice& dice) {
    const auto [map, type] = random_type(dice, {.elements = {Element::u8, Element::i16_int}, .most_entries = 400});
    const Index count = dice.between(0, 3);
    SCOPED_TRACE(fmt::format("{} of {}", count, type.describe()));
    std::vector<Segment> expected;
    for (const auto& entry : TypeMap::contiguous(count, map).entries) {
      if (expected.empty() || expected.back().offset + expected.back().bytes != entry.offset)
        expected.push_back({entry.offset, 0});
      expected.back().bytes += entry.bytes;
    }
    ASSERT_EQ(segments(type, count), expected);
    ASSERT_EQ(count_segments(type, count), (SegmentCount{std::ssize(expected), count * type.size()}));

    const Index first = dice.between(0, std::ssize(expected));
    const auto end = expected.begin() + std::min(first + 3, std::ssize(expected));
    EXPECT_EQ(segments(type, count, first, 3), std::vector(expected.begin() + first, end));

    const Index limit = dice.between(0, count * type.size());
    SegmentCount whole{0, 0};
    while (whole.segments < std::ssize(expected) && whole.bytes + expected[whole.segments].bytes <= limit) {
      whole.bytes += expected[whole.segments++].bytes;
    }
    EXPECT_EQ(count_segments(type, count, limit), whole);
  });
}

TEST(Segments, BecomeIoVectors) {
  const Datatype type = Datatype::vector(4, 2, 4, Datatype::of<int>());
  EXPECT_EQ(count_segments(type, 1, 20), (SegmentCount{2, 16}));
  int memory[14]{};
  iovec vectors[4]{};
  ASSERT_EQ(io_vectors({memory, 1, type}, 2, vectors, 4), 2);
  EXPECT_TRUE(vectors[0].iov_base == &memory[8] && vectors[1].iov_base == &memory[12] && vectors[1].iov_len == 8);
  EXPECT_THAT([&] { io_vectors({memory, 1, type}, 5, vectors, 4); }, refuses("segment 5 is outside the 4 segments"));
  EXPECT_THAT([&] { segments(type, Index{1} << 50); }, refuses<OutOfMemory>("needs"));
}

}  // namespace
}  // namespace tilework::test
