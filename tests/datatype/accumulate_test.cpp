#include <fmt/format.h>

#include <tilework/datatype/pack.hpp>

#include "datatype/memory.hpp"
#include "datatype/random_type.hpp"

namespace tilework::test {
namespace {

using enum Operation;

/// Calls `visit(T())` with the element's type.
void with_type(Element element, const auto& visit) {
  [&]<class... T>(T... zero) { ((element == element_of<T> ? visit(zero) : void()), ...); }(
      std::int8_t(), std::int16_t(), std::int32_t(), std::int64_t(), std::uint8_t(), std::uint16_t(), std::uint32_t(),
      std::uint64_t(), 0.0F, 0.0, std::complex<float>(), std::complex<double>());
}

template <class T>
T apply(Operation operation, T a, T b) {
  using Wrapping = std::conditional_t<std::integral<T>, std::uint64_t, T>;
  if (operation == sum) return static_cast<T>(static_cast<Wrapping>(a) + static_cast<Wrapping>(b));
  if (operation == product) return static_cast<T>(static_cast<Wrapping>(a) * static_cast<Wrapping>(b));
  if constexpr (!ComplexScalar<T>) {
    if (operation == min) return std::min(a, b);
    if (operation == max) return std::max(a, b);
  }
  if constexpr (std::integral<T>) {
    if (operation == logical_and) return a && b;
    if (operation == logical_or) return a || b;
    if (operation == logical_xor) return !a != !b;
    return operation == bitwise_and ? a & b : operation == bitwise_or ? a | b : a ^ b;
  }
  return b;
}

void combine(Operation operation, Element element, std::byte* into, const std::byte* from) {
  with_type(element, [&]<class T>(T a) {
    T b;
    std::memcpy(&a, into, sizeof a);
    std::memcpy(&b, from, sizeof b);
    a = apply(operation, a, b);
    std::memcpy(into, &a, sizeof a);
  });
}

/// Random bits will do for integers, but for some zeros. Other numbers must be finite for their results to compare.
void condition(Element element, std::byte* at, Dice& dice) {
  with_type(element, [&]<class T>(T value) {
    if constexpr (std::integral<T>) {
      if (!dice.one_in(4)) return;
    } else {
      value = static_cast<Real<T>>(dice.between(1, 99)) / 64;
      if constexpr (ComplexScalar<T>) value.imag(static_cast<Real<T>>(dice.between(-9, 9)));
    }
    std::memcpy(at, &value, sizeof value);
  });
}

bool overlaps_itself(std::vector<TypeMap::Entry> entries) {
  std::ranges::sort(entries, {}, &TypeMap::Entry::offset);
  return std::ranges::adjacent_find(entries, [](auto a, auto b) { return a.offset + a.bytes > b.offset; }) !=
         entries.end();
}

void expect_accumulates(const Context& context, const Described<Datatype>& described, Index count, Operation operation,
                        Dice& dice) {
  const auto& [map, type] = described;
  SCOPED_TRACE(fmt::format("{} over {} of {}", to_string(operation), count, type.describe()));
  const Memory memory(map, count, dice);
  if (memory.entries().empty() || (!type.supports(bitwise_or) && overlaps_itself(memory.entries()))) return;
  const Index first = dice.one_in(2) ? 0 : dice.between(0, std::ssize(memory.entries()) - 1);
  const std::span entries = std::span(memory.entries()).subspan(first);
  Index bytes = 0;
  for (const auto& entry : entries) bytes += entry.bytes;
  const PackOptions options{memory.packed_size() - bytes, operation};
  const Guarded packed = random_bytes(bytes, dice);
  const auto for_each_entry = [&](std::byte* position, const auto& visit) {
    for (const auto& entry : entries)
      visit(entry.element, memory.base() + entry.offset, std::exchange(position, position + entry.bytes));
  };
  for_each_entry(packed.data(), [&](Element element, std::byte* item, std::byte* value) {
    condition(element, item, dice);
    condition(element, value, dice);
  });

  Bytes expected = bytes_of(packed.bytes());
  for_each_entry(expected.data(),
                 [&](Element element, std::byte* item, std::byte* value) { combine(operation, element, value, item); });
  ASSERT_EQ(pack(context, {memory.base(), count, type}, packed.bytes(), options), bytes);
  ASSERT_TRUE(same_bytes(packed.bytes(), expected));

  const Bytes before = memory.contents();
  for_each_entry(packed.data(),
                 [&](Element element, std::byte* item, std::byte* value) { combine(operation, element, item, value); });
  expected = memory.contents();
  memory.restore(before);
  ASSERT_EQ(unpack(context, packed.bytes(), {memory.base(), count, type}, options), bytes);
  ASSERT_TRUE(same_bytes(memory.contents(), expected));
}

TEST(Accumulate, CombinesElementByElementInOrder) {
  for_each_trial(700, [](const Context& context, Dice& dice) {
    const auto operation = static_cast<Operation>(dice.between(1, static_cast<Index>(bitwise_xor)));
    const Element last = operation <= product ? Element::c128 : operation <= max ? Element::f64 : Element::u64;
    TreeOptions options;
    for (Index kinds = dice.pick({1, 1, 3}); std::ssize(options.elements) < kinds;) {
      const auto element =
          static_cast<Element>(dice.between(static_cast<Index>(Element::i8), static_cast<Index>(last)));
      if (element != Element::long_double) options.elements.push_back(element);
    }
    const Described<Datatype> type = random_type(dice, options);
    expect_accumulates(context, type, random_count(type.map, dice), operation, dice);
  });
}

TEST(Accumulate, SharesALargeMoveAmongThreads) {
  for_each_trial(3, [](const Context& context, Dice& dice) {
    const Index length = dice.pick({3, 300});
    const Index stride = length + dice.pick({-1, 1});
    expect_accumulates(context,
                       {TypeMap::vector(150000 / length, length, stride, TypeMap(Element::i64)),
                        Datatype::vector(150000 / length, length, stride, Datatype(Element::i64))},
                       1, sum, dice);
  });
}

template <class T>
T accumulated(T there, Operation operation, T arriving) {
  copy(default_context(), {&arriving, 1, Datatype::of<T>()}, {&there, 1, Datatype::of<T>()}, operation);
  return there;
}

TEST(Accumulate, IsRightAtTheEdgesOfEachType) {
  EXPECT_EQ(accumulated(0U, min, UINT32_MAX), 0U);
  EXPECT_EQ(accumulated<std::uint16_t>(65535, product, 65535), 1);
  EXPECT_TRUE(std::isnan(accumulated(1.0F, max, NAN)) && std::isnan(accumulated(NAN, min, 1.0F)));
  EXPECT_EQ(accumulated(1.0L, sum, 0x1p-60L) - 1, 0x1p-60L);
  EXPECT_EQ(accumulated<std::complex<long double>>({0, 1}, product, {0, 1}), -1.0L);
  EXPECT_FALSE(accumulated(true, logical_xor, true));
  EXPECT_EQ(accumulated(std::byte{6}, bitwise_and, std::byte{3}), std::byte{2});
  EXPECT_THAT([] { accumulated<std::complex<float>>(1, min, 2); }, refuses("c64 elements have no min"));
}

TEST(Accumulate, StopsAtAWholeElement) {
  for_each_seed(300, [](Dice& dice) {
    const auto [map, type] = random_type(dice, {.most_entries = 100});
    Index start = 0;
    Index offset = 0;
    for (const auto& entry : TypeMap::contiguous(2, map).entries) {
      if (entry.starts_element) start = offset;
      for (Index k = 0; k < entry.bytes; ++k) ASSERT_EQ(type.element_start(offset++), start);
    }
  });
  const std::array values{1, 2};
  std::array sums{10, 20};
  EXPECT_EQ(pack(default_context(), {values.data(), 2, Datatype::of<int>()},
                 std::as_writable_bytes(std::span(sums)).first(7), {0, sum}),
            4);
  EXPECT_EQ(sums, (std::array{11, 20}));
}

}  // namespace
}  // namespace tilework::test
