// What all primitives promise: refusals that write nothing, results left in memory, bounded scratch, and any size.
#include <tilework/array/array.hpp>

#include "parallel/items.hpp"

namespace tilework::test {
namespace {

using testing::ElementsAre;

TEST(Primitives, RefuseBadArgumentsAndWriteNothing) {
  const Context& c = default_context();
  const std::vector<int> before{5, 4, 4, 2, 1, 0};
  std::vector<int> x = before;
  std::vector<int> y = before;
  const std::span head = std::span(x).first(5);
  const std::span tail = std::span(x).last(5);
  const std::span two = std::span(y).first(2);
  const auto expect = [&](const std::function<void()>& call, const char* message) {
    EXPECT_THAT(call, refuses(message));
    EXPECT_TRUE(x == before && y == before) << message;
  };
  const auto list = [](auto... numbers) { return std::vector{numbers...}; };

  expect([&] { inclusive_scan(c, head, y); }, "inclusive_scan: out has 6 items, but must have 5");
  expect([&] { inclusive_scan(c, head, tail); }, "out partly overlaps items");
  expect([&] { transform(c, reversed(x), x); }, "out partly overlaps items");
  expect([&] { transform(c, zipped(x, x), zipped(y, y)); }, "out overlaps out");
  expect([&] { transform(c, x, vector_view(y.data(), 6, 0)); }, "overlaps itself");
  expect([&] { transform(c, vector_view<int>(nullptr, 6), y); }, "its pointer is null");
  expect([&] { transform(c, counting(-1), y); }, "may not be negative");
  expect([&] { transform(c, x, vector_view(y.data(), 6, 1, Device::gpu())); }, "out is on gpu:0");
  expect([&] { zipped(x, two); }, "have 6 and 2 items");
  expect([&] { reduce(c, x, 0, Sum(), y); }, "result has 6 items, but must have 1");
  expect([&] { reduce(c, x, 0.0, Operation::bitwise_or); }, "bitwise_or is not an operation");
  expect([&] { argmin(c, counting(0)); }, "must have at least 1");
  expect([&] { segmented_reduce(c, x, list(0, 4, 3), two, 0); }, "offsets[2] is 3, but must be between 4 and 6");
  expect([&] { segmented_inclusive_scan(c, x, list(0, 3, 7), y); }, "offsets[2] is 7");
  expect([&] { segmented_sort(c, x, list(-1, 6)); }, "offsets[0] is -1");
  expect([&] { segmented_sort(c, x, std::span(x).last(1)); }, "keys overlaps offsets");
  expect([&] { select(c, x, two, y); }, "flags has 2 items");
  expect([&] { select(c, x, x, two); }, "out has 2 items, but must have at least 5");
  expect([&] { partition_two_way(c, x, x, y, y); }, "chosen overlaps others");
  expect([&] { reduce_by_key(c, x, x, discarded(2), two); }, "must have at least 5");
  expect([&] { run_length_decode(c, list(1, 2), list(3, -1), y); }, "a length is negative");
  expect([&] { run_length_decode(c, list(1, 2), list(INT64_MAX, INT64_MAX), y); }, "too large");
  expect([&] { run_length_decode(c, x, x, y); }, "must have at least 16");
  expect([&] { sort_pairs(c, x, two); }, "values has 2 items");
  expect([&] { sort_pairs(c, head, tail); }, "keys overlaps values");
  expect([&] { sort(c, x, {.first_bit = 8, .end_bit = 33}); }, "no range within a key's 32");
  expect([&] { sort(c, list(1.0), {.first_bit = 8}); }, "only integer keys");
  expect([&] { argsort(c, counting(200), std::vector<std::int8_t>(200)); }, "too narrow for 199");
  expect([&] { argmax(c, counting(200), {}, std::vector<std::int8_t>(1)); }, "result has a type too narrow");
  expect([&] { unique(c, counting(128), discarded(128), {}, std::vector<std::int8_t>(1)); }, "too narrow for 128");
  expect([&] { run_length_encode(c, constant(256, 1), std::span(y).first(1), std::vector<std::uint8_t>(1)); },
         "lengths has a type too narrow for 256");
  expect([&] { histogram(c, x, counting(3, Index{1} << 60), two); }, "integer edges must be below");
  expect([&] { nth_element(c, x, 6); }, "rank 6 is outside");
  expect([&] { partial_sort(c, x, 7); }, "between 0 and 6");
  expect([&] { top_k(c, head, y, discarded(6)); }, "must have at least 6");
  expect([&] { merge(c, x, x, y); }, "must have 12");
  expect([&] { lower_bound(c, x, y, x); }, "out overlaps sorted");
  expect([&] { histogram(c, x, list(0.0, 2.0, 1.0), two); }, "edges must ascend");
  expect([&] { histogram_even(c, x, 0, NAN, y); }, "must be finite and ascend");
  expect(
      [&] {
        batched_copy(c, list(BufferCopy{&x[0], &y[1], 4}, BufferCopy{&x[2], &y[0], 5}));
      },
      "copies 1 and 0 overlap");
  expect(
      [&] {
        batched_copy(c, list(BufferCopy{&x[0], &y[0], 4}, BufferCopy{&x[1], &x[2], 8}));
      },
      "the source of copy 1");
}

TEST(Primitives, StayInsideAnOutputWhenAPredicateChangesItsAnswer) {
  std::vector<int> out(10);
  int calls = 0;
  const auto fickle = [&](int /*item*/) { return ++calls > 10; };
  EXPECT_THAT([&] { select(default_context(), counting(10, 1), fickle, std::span(out).first(2)); },
              refuses("two different answers"));
  EXPECT_THAT(out, testing::Each(0));
}

TEST(Primitives, EncodeShortRunsInANarrowType) {
  std::vector<std::uint8_t> lengths(2);
  const auto items = transformed(counting(300), [](Index i) { return i < 255; });
  run_length_encode(default_context(), items, discarded(2), lengths);
  EXPECT_THAT(lengths, ElementsAre(255, 45));
}

TEST(Primitives, LeaveAResultInMemoryIfAsked) {
  const std::vector<int> items{3, 1, 4, 1, 5};
  std::vector<Index> results(5);
  const auto slot = [&](int k) { return vector_view(&results[k], 1); };
  const auto is_odd = [](int x) { return x % 2 == 1; };
  const auto is_large = [](int x) { return x > 3; };
  reduce(default_context(), items, 0, Sum(), slot(0));
  argmax(default_context(), items, {}, slot(1));
  select(default_context(), items, is_odd, discarded(5), slot(2));
  partition_three_way(default_context(), items, is_large, is_odd, discarded(5), discarded(5), discarded(5),
                      zipped(slot(3), slot(4)));
  EXPECT_THAT(results, ElementsAre(14, 4, 4, 2, 3));
}

class CountedMemory : public std::pmr::memory_resource {
 public:
  std::size_t held = 0;
  std::size_t peak = 0;

 private:
  void* do_allocate(std::size_t bytes, std::size_t alignment) override {
    peak = std::max(peak, held += bytes);
    return std::pmr::new_delete_resource()->allocate(bytes, alignment);
  }
  void do_deallocate(void* memory, std::size_t bytes, std::size_t alignment) override {
    held -= bytes;
    std::pmr::new_delete_resource()->deallocate(memory, bytes, alignment);
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
};

TEST(Primitives, TakeAtMostOneCopyFromTheCallersMemory) {
  CountedMemory memory;
  const Context context({.threads = 3, .scratch = &memory});
  Dice dice(0);
  auto keys = random_integers<float>(dice, 200000, 1, 1 << 20);
  std::vector<Index> values(keys.size());
  argsort(context, keys, values);
  sort(context, keys, {.descending = true});
  EXPECT_EQ(memory.peak, 0);
  sort_pairs(context, keys, values);
  EXPECT_TRUE(std::ranges::is_sorted(keys));
  EXPECT_EQ(memory.peak, 12 * keys.size());
  EXPECT_EQ(memory.held, 0);
}

TEST(Primitives, KeepTheKeysWhenScratchRunsOut) {
  const Context context({.scratch = std::pmr::null_memory_resource()});
  const std::vector<float> before{3, NAN, 1};
  std::vector<float> keys = before;
  EXPECT_THAT([&] { sort(context, keys); }, refuses<OutOfMemory>("scratch memory cannot give"));
  EXPECT_TRUE(same_bits(keys, before));
}

constexpr Index beyond_32_bits = (Index{1} << 31) + 1001;

TEST(LargeSequence, IsReducedScannedSelectedAndCounted) {
  const Context& context = default_context();
  auto bytes = Vector<std::uint8_t>::uninitialized({beyond_32_bits});
  inclusive_scan(context, constant<std::uint8_t>(beyond_32_bits, 1), bytes);
  EXPECT_EQ(bytes(beyond_32_bits - 1), 1001 % 256);
  EXPECT_EQ(reduce(context, constant(beyond_32_bits, 1.0F), 0.0F), static_cast<float>(beyond_32_bits));
  EXPECT_EQ(argmax(context, counting(beyond_32_bits)), beyond_32_bits - 1);
  EXPECT_EQ(unique(context, bytes, bytes), beyond_32_bits);
  std::vector<Index> counts(1);
  histogram_even(context, bytes, 0, 255, counts);
  EXPECT_EQ(counts[0], beyond_32_bits);

  sort(context, bytes, {.descending = true});
  std::vector<Index> lengths(256);
  run_length_encode(context, bytes, discarded(256), lengths);
  for (int value = 0; value < 256; ++value)
    EXPECT_EQ(lengths[255 - value], (1 << 23) + (value == 0 || value > 1001 % 256 ? 3 : 4));
}

TEST(LargeSequence, IsRadixSorted) {
  if (available_memory() < 5 * beyond_32_bits / 2) GTEST_SKIP() << "needs 5 GiB";
  auto bytes = Vector<std::uint8_t>::uninitialized({beyond_32_bits});
  transform(default_context(), counting(beyond_32_bits), bytes);
  sort(default_context(), bytes, {.first_bit = 7, .end_bit = 8});
  const Index lower = (Index{1} << 30) + 4 * 128;
  const auto is_wrong = [&](Index i, int x) { return x != (i < lower ? i % 128 : (i - lower) % 128 + 128); };
  EXPECT_EQ(reduce(default_context(), transformed(zipped(counting(beyond_32_bits), bytes), is_wrong), Index{0}), 0);
}

}  // namespace
}  // namespace tilework::test
