#include <fstream>

#include <tilework/datatype/segments.hpp>

#include "datatype/memory.hpp"
#include "datatype/random_type.hpp"

namespace tilework::test {
namespace {

/// Has every kind of record, and a part that occurs twice.
template <class Type>
Type golden_type() {
  const Type column = Type::vector(3, 2, -5, Type(Element::f64)).resized(-8, 16);
  const Type picked = Type::indexed({2, 1}, {7, 1}, Type(Element::i16_int));
  return Type::structure({1, 2, 1}, {0, 200, 400}, {column, picked, Type::hindexed_block(2, {3, 90}, column)});
}

Bytes golden_bytes() {
  std::ifstream file(TILEWORK_SOURCE_DIR "/tests/datatype/version_1.datatype", std::ios::binary);
  const std::string text(std::istreambuf_iterator<char>(file), {});
  return bytes_of(std::as_bytes(std::span(text)));
}

TEST(Flatten, KeepsEverythingAboutAType) {
  for_each_seed(500, [](Dice& dice) {
    const Datatype type = random_type(dice, {.most_entries = 200}).type;
    const Bytes bytes = type.flatten();
    const Datatype copy = Datatype::unflatten(bytes);
    EXPECT_EQ(Datatype::flattened_size(std::span(bytes).first(Datatype::flattened_header_size)), std::ssize(bytes));
    EXPECT_EQ(measures_of(copy), measures_of(type));
    EXPECT_EQ(segments(copy, 2), segments(type, 2));
    EXPECT_EQ(copy.flatten(), bytes);
  });
}

TEST(Flatten, ReadsAndWritesVersionOne) {
  const Datatype stored = Datatype::unflatten(golden_bytes());
  EXPECT_EQ(measures_of(stored), measures_of(golden_type<TypeMap>()));
  EXPECT_EQ(segments(stored, 2), segments(golden_type<Datatype>(), 2));
  EXPECT_EQ(golden_type<Datatype>().flatten(), golden_bytes());
}

TEST(Flatten, NoticesEveryTruncationAndEveryFlippedBit) {
  Bytes bytes = golden_bytes();
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    ASSERT_THAT([&] { Datatype::unflatten(Bytes(bytes.data(), bytes.data() + i)); }, refuses("unflatten: "));
    for (int bit = 0; bit < 8; ++bit) {
      bytes[i] ^= std::byte{1} << bit;
      ASSERT_THAT([&] { Datatype::unflatten(bytes); }, refuses("unflatten: "));
      bytes[i] ^= std::byte{1} << bit;
    }
  }
}

}  // namespace
}  // namespace tilework::test
