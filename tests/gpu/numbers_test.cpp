// The precompiled primitives, which any compiler can call.
#include "gpu/devices.hpp"
#include "parallel/items.hpp"

namespace tilework::test {
namespace {

template <class T>
class GpuNumbers : public OnGpu {};
TYPED_TEST_SUITE(GpuNumbers, NumberTypes);

using GpuPrimitives = OnGpu;

TYPED_TEST(GpuNumbers, AreSorted) {
  using T = TypeParam;
  expect_devices_agree(5, [](const Context& c, Workspace& w, Dice& dice) {
    const auto keys = random_keys<T>(dice, gpu_size(dice, 20000));
    SortOptions options{dice.one_in(2)};
    if (std::integral<T> && dice.one_in(2)) {
      options.end_bit = static_cast<int>(dice.between(1, 8 * sizeof(T)));
      options.first_bit = static_cast<int>(dice.between(0, options.end_bit - 1));
    }
    sort(c, w.put(keys, any_gap(dice)), options);
    if (dice.one_in(2)) return argsort(c, w.put(keys), w.room<Index>(std::ssize(keys)), options);
    sort_pairs(c, w.put(keys), w.put(random_keys<Index>(dice, std::ssize(keys))), options);
  });
}

TYPED_TEST(GpuNumbers, AreFoldedWhereNothingRounds) {
  using T = TypeParam;
  using enum Operation;
  expect_devices_agree(6, [](const Context& c, Workspace& w, Dice& dice) {
    const Index size = gpu_size(dice);
    const Operation op = std::integral<T> ? dice.pick({sum, product, min, max, bitwise_and, bitwise_or, bitwise_xor})
                                          : dice.pick({sum, sum, min, max});
    const auto x =
        w.put(std::integral<T> ? random_keys<T>(dice, size) : random_integers<T>(dice, size, -9, 9), any_gap(dice));
    const std::vector<Index> offsets = random_offsets(dice, size);
    w.note(reduce(c, x, T(3), op));
    segmented_reduce(c, x, w.put(offsets), w.room<T>(std::ssize(offsets) - 1), 3, op);
    segmented_exclusive_scan(c, x, w.put(offsets), w.room<T>(size), 3, op);
    w.note(reduce_by_key(c, w.put(keys_of_segments(offsets)), x, w.room<int>(size), w.room<T>(size), op));
    inclusive_scan(c, x, x, op);
  });
}

TYPED_TEST(GpuNumbers, AreCompared) {
  using T = TypeParam;
  expect_devices_agree(3, [](const Context& c, Workspace& w, Dice& dice) {
    const auto x = w.put(random_keys<T>(dice, 1 + gpu_size(dice, 9000)), any_gap(dice));
    w.note(argmin(c, x));
    argmax(c, x, {}, w.room<std::int32_t>(1));
    w.note(unique(c, x, w.room<T>(x.size())));
    histogram(c, x, w.put(std::vector{-1e30, -50.0, 0.0, 0.0, 7.0, 4e4, 1e30}), w.room<Index>(6));

    const auto sorted = [&] {
      auto items = random_keys<T>(dice, gpu_size(dice, 9000));
      sort(default_context(), items, {.descending = true});
      return w.put(items);
    };
    const auto a = sorted();
    const auto b = sorted();
    lower_bound(c, a, x, w.room<Index>(x.size()), Descending());
    upper_bound(c, a, b, w.room<std::int32_t>(b.size()), Descending());
    merge(c, a, b, w.room<T>(a.size() + b.size()), Descending());
  });
}

TYPED_TEST(GpuNumbers, AreFound) {
  using T = TypeParam;
  expect_devices_agree(3, [](const Context& c, Workspace& w, Dice& dice) {
    const Index size = gpu_size(dice, 9000), most = dice.pick({2, 9, 100});
    auto items = random_integers<T>(dice, size, 0, most);
    const auto x = w.put(items, any_gap(dice));
    const auto pattern = w.put(random_integers<T>(dice, dice.between(0, 3), 0, most + 1));
    w.note(adjacent_find(c, x));
    w.note(find_first_of(c, x, pattern));
    search(c, x, pattern, Same(), w.room<int>(1));
    w.note(find_end(c, x, pattern));
    w.note(search_n(c, x, dice.between(0, 4), T(1)));
    w.note(non_trivial_runs(c, x, w.room<int>(size / 3), w.room<Index>(size / 3)));
    sort(default_context(), items);
    binary_search(c, w.put(items), pattern, w.room<std::uint8_t>(pattern.size()));
  });
}

TYPED_TEST(GpuNumbers, AreSelectedFromRows) {
  using T = TypeParam;
  expect_devices_agree(3, [](const Context& c, Workspace& w, Dice& dice) {
    const Index rows = dice.pick({1, 2, 7}), length = rows < 7 ? dice.between(16000, 20000) : dice.between(1, 1500);
    const Index k = dice.one_in(3) ? 1 : dice.between(1, std::min<Index>(length, 300));
    const auto keys = random_keys<T>(dice, rows * length);
    const auto x = w.put(keys, any_gap(dice));
    batched_top_k(c, x, rows, w.room<T>(rows * k), w.room<int>(rows * k), dice.one_in(2));
    batched_argmin(c, x, w.room<int>(rows));
    batched_argmax(c, x, w.room<Index>(rows));

    // The order on either side of a rank is each device's own.
    Workspace own(c);
    const Index rank = dice.between(0, length - 1);
    const auto y = own.put(keys);
    batched_nth_element(c, y, rows, rank);
    auto found = own.get(y), sorted = keys;
    for (Index first = 0; first < rows * length; first += length) {
      std::sort(&sorted[first], &sorted[first] + length, Ascending());
      std::sort(&found[first], &found[first] + rank, Ascending());
      std::sort(&found[first] + rank + 1, &found[first] + length, Ascending());
    }
    EXPECT_TRUE(std::ranges::equal(found, sorted, Same()));
  });
}

TEST_F(GpuPrimitives, CountChannelsAndStartFromValuesOnTheDevice) {
  expect_devices_agree(3, [](const Context& c, Workspace& w, Dice& dice) {
    const Index pixels = gpu_size(dice, 3000);
    const auto x = w.put(random_integers<std::uint8_t>(dice, 4 * pixels, 0, 255));
    const std::array<std::pair<double, double>, 3> ranges{{{0, 256}, {10, 100}, {-3, 7}}};
    multi_histogram_even(c, row_major(x.data(), pixels, 3, 4, c.device()), ranges,
                         row_major(w.room<int>(30).data(), 10, 3, 3, c.device()));
    const auto total = w.put(std::vector<Index>{5});
    reduce(c, x, future_value(total), Sum(), total);
    w.note(reduce(c, x.row_range(0, 0), future_value(total)));
    exclusive_scan(c, x, w.room<double>(x.size()), future_value(total));
  });
}

TYPED_TEST(GpuNumbers, AreSubtractedAndRepeated) {
  using T = TypeParam;
  expect_devices_agree(1, [](const Context& c, Workspace& w, Dice& dice) {
    const Index size = gpu_size(dice, 3000);
    const auto x = w.put(random_integers<T>(dice, size, 0, 9));
    adjacent_difference(c, x, w.room<T>(size));
    w.note(run_length_decode(c, x, w.put(random_integers<int>(dice, size, 0, 2)), w.room<T>(2 * size)));
  });
}

TEST_F(GpuPrimitives, ConvertAsTheyRead) {
  expect_devices_agree(4, [](const Context& c, Workspace& w, Dice& dice) {
    const Index size = gpu_size(dice);
    const auto bytes = w.put(random_keys<std::int8_t>(dice, size));
    inclusive_scan(c, bytes, w.room<Index>(size));
    w.note(reduce(c, bytes, 0.5));
    transform(c, bytes, w.room<Half>(size, any_gap(dice)));
    adjacent_difference(c, bytes, bytes);
  });
}

TEST_F(GpuPrimitives, TakeBooleansOtherNamesOfIntegersAndEmptyArrays) {
  expect_devices_agree(1, [](const Context& c, Workspace& w, Dice& /*dice*/) {
    const auto bytes = w.room<char>(4);
    const auto booleans = vector_view(reinterpret_cast<bool*>(bytes.data()), 4, 1, c.device());
    transform(c, w.put(std::vector{256.0, 0.0, 0.5, 2.0}), booleans);
    const auto sums = w.room<long long>(4);
    exclusive_scan(c, booleans, sums, 7);
    w.note(reduce(c, sums, 1ULL));
    w.note(unique(c, bytes, w.room<char>(4)));
    batched_copy(c, vector_view<BufferCopy>(nullptr, 0, 1, c.device()));
    sort_pairs(c, w.room<int>(0), w.room<Matrix2>(0));
  });
}

template <class T>
void expect_selections_agree() {
  expect_devices_agree(5, [](const Context& c, Workspace& w, Dice& dice) {
    const Index size = gpu_size(dice);
    const auto items = random_keys<T>(dice, size);
    const auto flags = w.put(random_integers<std::uint8_t>(dice, size, 0, dice.pick({0, 1, 200})));
    const auto wide_flags = w.put(random_integers<float>(dice, size, 0, 1));
    const auto x = w.put(items, any_gap(dice));
    const Index chosen = select(c, x, flags, w.room<T>(size));
    partition_two_way(c, x, flags, w.room<T>(chosen), w.room<T>(size - chosen), w.room<Index>(1));
    partition_three_way(c, x, flags, wide_flags, discarded(size), w.room<T>(size), w.room<T>(size),
                        zipped(w.room<int>(1), w.room<int>(1)));
    w.note(partition(c, x, wide_flags, x));
    w.note(select(c, x, flags, x));
  });
}

TEST_F(GpuPrimitives, SelectItemsOfEverySize) {
  expect_selections_agree<std::uint8_t>();
  expect_selections_agree<Half>();
  expect_selections_agree<float>();
  expect_selections_agree<Index>();
}

TEST_F(GpuPrimitives, FindRunsAndExpandThemInPlace) {
  expect_devices_agree(8, [](const Context& c, Workspace& w, Dice& dice) {
    const Index size = gpu_size(dice);
    const auto keys = keys_of_segments(random_offsets(dice, size));
    const auto items = random_keys<int>(dice, size);
    auto k = w.put(keys);
    auto x = w.put(items);
    w.note(unique_by_key(c, k, x, x, k));
    k = w.put(keys);
    exclusive_scan_by_key(c, k, w.put(items), k, 5, Max());
    k = w.put(keys);
    x = w.put(items);
    w.note(reduce_by_key(c, k, x, k, x));

    k = w.put(keys);
    const auto lengths = w.room<std::int16_t>(size);
    const Index runs = run_length_encode(c, k, k, lengths);
    w.note(run_length_decode(c, k.row_range(0, runs), lengths.row_range(0, runs), k));
    EXPECT_EQ(w.get(k), keys);
  });
}

TEST_F(GpuPrimitives, SortSegmentsAndCarryAnyValues) {
  expect_devices_agree(8, [](const Context& c, Workspace& w, Dice& dice) {
    const Index size = gpu_size(dice, 12000);
    std::vector<Index> offsets = random_offsets(dice, size);
    if (offsets.size() > 3) offsets = {offsets.begin() + 1, offsets.end() - 1};  // The items outside stay as they are.
    const auto keys = random_keys<std::int16_t>(dice, size);
    segmented_sort_pairs(c, w.put(keys), w.put(random_matrices(dice, size)), w.put(offsets));
    segmented_inclusive_scan(c, w.put(keys), w.put(offsets), w.room<int>(size));
    sort_pairs(c, w.put(keys), w.put(random_keys<float>(dice, size)));
    sort_pairs(c, w.put(keys), w.put(random_keys<std::uint8_t>(dice, size), any_gap(dice)));
  });
}

TEST_F(GpuPrimitives, FindRanks) {
  expect_devices_agree(5, [](const Context& c, Workspace& w, Dice& dice) {
    const auto keys = random_keys<std::int16_t>(dice, 1 + gpu_size(dice, 9000));
    const Index k = dice.extent(std::ssize(keys) - 1);
    top_k(c, w.put(keys), w.room<std::int16_t>(k), w.room<int>(k));
    Workspace unchecked(c);
    const auto x = unchecked.put(keys);
    nth_element(c, x, k);
    w.note(unchecked.get(x)[k]);
    partial_sort(c, x, k, Descending());
    w.put(unchecked.get(x.row_range(0, k)));
  });
}

TEST_F(GpuPrimitives, CountExactlyBesideEveryEdge) {
  expect_devices_agree(8, [](const Context& c, Workspace& w, Dice& dice) {
    const Index bins = dice.pick({1, 255, 9000});
    std::vector<double> samples = random_keys<double>(dice, gpu_size(dice));
    for (double& x : samples) {
      const double edge = static_cast<double>(dice.between(0, bins)) * (1.0 / static_cast<double>(bins)) - 0.3;
      if (!dice.one_in(4)) x = std::nextafter(edge, dice.pick<double>({-1, edge, 1}));
    }
    histogram_even(c, w.put(samples), -0.3, 0.7, w.room<int>(bins));
  });
}

TEST_F(GpuPrimitives, CopyBuffersOfAnySizeAndAlignment) {
  expect_devices_agree(5, [](const Context& c, Workspace& w, Dice& dice) {
    const auto source = w.put(random_keys<std::uint8_t>(dice, 200000));
    const auto target = w.room<std::uint8_t>(source.size());
    const std::vector<Index> offsets = random_offsets(dice, dice.pick({2000, 200000}));
    std::vector<BufferCopy> copies;
    for (std::size_t k = 1; k < std::min<std::size_t>(offsets.size(), 500); ++k) {
      const Index from = dice.one_in(2) ? offsets[k - 1] : dice.between(0, offsets[k - 1]);
      copies.push_back({source.data() + from, target.data() + offsets[k - 1], offsets[k] - offsets[k - 1]});
    }
    batched_copy(c, Workspace(c).put(copies, any_gap(dice)));
  });
}

TEST_F(GpuPrimitives, RoundTheSameWayInAnySchedule) {
  Dice dice(0);
  std::vector<float> items = random_integers<float>(dice, 250000, 0, 3);
  for (float& item : items) item *= 0.1F;
  std::vector<float> first;
  for_each_gpu_trial(6, [&](const Context& c, Dice& own) {
    Workspace w(c);
    const auto x = w.put(items, any_gap(own));
    const float total = reduce(c, x, 0.0F);
    inclusive_scan(c, x, x);
    std::vector<float> found = w.get(x);
    found.push_back(total);
    if (first.empty()) first = found;
    EXPECT_TRUE(same_bits(found, first));
  });
  const double exact = reduce(default_context(), items, 0.0);
  EXPECT_NEAR(first.back(), exact, 1e-5 * exact);
  EXPECT_NEAR(first.end()[-2], exact, 1e-5 * exact);
}

TEST_F(GpuPrimitives, RefuseBadArgumentsAndWriteNothing) {
  const Context c = gpu_context();
  Workspace w(c);
  const auto x = w.put(std::vector{5, 4, 4, 2, 1, 0});
  const auto y = w.room<int>(6);
  const auto bad = w.put(std::vector{0, 4, 3});
  const auto ones = w.put(std::vector(256, 1));
  const auto narrow = w.room<std::uint8_t>(1);
  const auto before = w.contents();
  std::vector<int> host(6);
  const auto expect = [&](const std::function<void()>& call, const char* message) {
    EXPECT_THAT(call, refuses(message));
    EXPECT_EQ(w.contents(), before) << message;
  };
  expect([&] { inclusive_scan(c, host, y); }, "items is on cpu, but the context runs on gpu:0");
  expect([&] { inclusive_scan(c, vector_view(host.data(), 6, 1, c.device()), y); }, "items is in pageable host memory");
  expect([&] { segmented_sort(c, x, bad); }, "offsets[2] is 3");
  expect([&] { select(c, x, x, y.row_range(0, 2)); }, "must have at least 5");
  expect([&] { run_length_decode(c, x, x, y); }, "must have at least 16");
  expect([&] { run_length_encode(c, ones, y.row_range(0, 1), narrow); }, "too narrow for 256");
  expect([&] { histogram(c, x, bad, y.row_range(0, 2)); }, "edges must ascend");
  expect(
      [&] {
        batched_copy(c, Workspace(c).put(std::vector{BufferCopy{host.data(), y.data(), 4}}));
      },
      "copy 0 is in pageable");
  expect([&] { transform(c, x, y, [](int item) { return -item; }); }, "compile the call with nvcc");
}

using LargeGpuSequence = OnGpu;

TEST_F(LargeGpuSequence, HasMoreItemsThanThirtyTwoBitsCount) {
  constexpr Index size = (Index{1} << 32) + 1001;
  const Context c = gpu_context();
  if (gpu_info(c.device()).memory_bytes < 4 * size) GTEST_SKIP() << "needs 16 GiB";
  auto bytes = Vector<std::uint8_t>::uninitialized({size}, c.device());
  fill(c, bytes, 1);
  EXPECT_EQ(reduce(c, bytes, Index{0}), size);
  inclusive_scan(c, bytes, bytes);
  sort(c, bytes);
  EXPECT_EQ(argmax(c, bytes), size - (1 << 24) - 3);
  EXPECT_EQ(select(c, bytes, bytes, bytes), size - (1 << 24) - 3);
}

}  // namespace
}  // namespace tilework::test
