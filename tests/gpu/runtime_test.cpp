// Streams, events, graphs, memory, and copies between devices.
#include <complex>
#include <numeric>

#include <tilework/array/random.hpp>
#include <tilework/blas/vector.hpp>

#include "gpu/devices.hpp"
#include "parallel/items.hpp"

namespace tilework::test {
namespace {

using GpuRuntime = OnGpu;
using testing::ElementsAre;

TEST(NoGpu, IsAnErrorThatSaysWhyAndLeavesTheCpu) {
  EXPECT_THAT([] { gpu_context(gpu_count()); }, refuses(gpu_count() > 0 ? "the last GPU is" : "driver"));
  EXPECT_EQ(reduce(default_context(), counting(5), Index{0}), 10);
}

TEST_F(GpuRuntime, OrdersTwoStreamsByAnEvent) {
  const Context producer = gpu_context();
  const Context consumer = gpu_context();
  auto x = Vector<int>::zeros({100000}, producer.device());
  fill(producer, x, 2);
  const Event filled(producer);
  filled.precede(consumer);
  EXPECT_EQ(reduce(consumer, x, 0), 200000);
  EXPECT_TRUE(filled.has_happened());
}

TEST_F(GpuRuntime, QueuesOnTheCallersStream) {
  const Context owner = gpu_context();
  const Context guest({.device = owner.device(), .stream = owner.stream()});
  auto x = Vector<int>::zeros({1000}, owner.device());
  fill(guest, x, 3);
  EXPECT_EQ(reduce(owner, x, 0), 3000);
  EXPECT_THAT([&] { Context({.stream = owner.stream()}); }, refuses("its device must be a GPU"));
}

TEST_F(GpuRuntime, DestroyingAnArrayWaitsForTheWorkOnIt) {
  for (const bool is_callers_stream : {false, true}) {
    std::optional x = Vector<int>::zeros({emulated_or_real(1000, Index{1} << 23)}, Device::gpu());
    auto last = Vector<int>::zeros({1}, Device::gpu());
    {  // The context goes first. The null stream is the GPU's default one.
      const Context c = is_callers_stream ? Context({.device = Device::gpu(), .stream = nullptr}) : gpu_context();
      for (int k = 1; k <= 20; ++k) fill(c, *x, k);
      copy(c, x->view().row_range(0, 1), last);
    }
    x.reset();
    EXPECT_EQ(to_host(gpu_context(), last)(0), 20);
  }
}

TEST_F(GpuRuntime, ReplaysAGraphOnNewData) {
  const Context c = gpu_context();
  Workspace w(c);
  const auto x = w.room<int>(5);
  const auto offsets = w.put(std::vector{0, 2, 5});
  const auto count = w.room<Index>(1);
  const Graph graph(c, [&] {
    segmented_sort(c, x, offsets);
    inclusive_scan(c, x, x);
    unique(c, x, x, {}, count);
  });
  EXPECT_THAT(w.get(count), ElementsAre(0));
  for (const int last : {4, 9}) {
    copy(c, Vector<int>::from_values({2, 1, last, 0, 0}), x);
    graph.launch();
    EXPECT_THAT(w.get(x.row_range(0, w.get(count)[0])), ElementsAre(1, 3, 3 + last));
  }
  EXPECT_THAT([&] { Graph(c, [&] { reduce(c, x, 0); }); }, refuses("a graph is being recorded"));
  EXPECT_EQ(reduce(c, offsets, 0), 7);
}

TEST_F(GpuRuntime, StaysUsableWhenMemoryRunsOut) {
  const Context c = gpu_context();
  const Index all = gpu_info(c.device()).memory_bytes;
  EXPECT_THAT([&] { Vector<char>::zeros({2 * all}, c.device()); }, refuses<OutOfMemory>("on gpu:0"));
  EXPECT_THAT([&] { Scratch<char>(c, 2 * all); }, refuses<OutOfMemory>("on gpu:0"));
  Workspace w(c);
  const auto x = w.put(std::vector{3, 1, 2});
  const Context starved({.device = c.device(), .scratch = std::pmr::null_memory_resource()});
  EXPECT_THAT([&] { sort(starved, x); }, refuses<OutOfMemory>("scratch memory cannot give"));
  EXPECT_THAT(w.get(x), ElementsAre(3, 1, 2));
  sort(c, x);
  EXPECT_THAT(w.get(x), ElementsAre(1, 2, 3));
}

/// Hands out one array of device memory, like a stack.
class Arena : public std::pmr::memory_resource {
 public:
  std::size_t held = 0;
  std::size_t peak = 0;

 private:
  void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
    void* const start = memory_.data() + held;
    peak = std::max(peak, held += (bytes + 63) / 64 * 64);
    return start;
  }
  void do_deallocate(void* /*memory*/, std::size_t bytes, std::size_t /*alignment*/) override {
    held -= (bytes + 63) / 64 * 64;
  }
  bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }

  Vector<char> memory_ = Vector<char>::uninitialized({1 << 20}, Device::gpu());
};

TEST_F(GpuRuntime, TakesScratchFromTheCallersAllocator) {
  Arena arena;
  const Context c({.device = Device::gpu(), .scratch = &arena});
  Dice dice(0);
  Workspace w(c);
  const auto x = w.put(random_keys<int>(dice, 30000));
  sort(c, x);
  EXPECT_TRUE(std::ranges::is_sorted(w.get(x)));
  EXPECT_EQ(arena.held, 0);
  EXPECT_THAT(arena.peak, testing::AllOf(testing::Ge(120000), testing::Le(150000)));
}

TEST_F(GpuRuntime, RefusesMemoryOfAnotherGpuButCopiesIt) {
  if (gpu_count() < 2) GTEST_SKIP() << "needs two GPUs";
  const Context first = gpu_context(0);
  const Context second = gpu_context(1);
  auto x = to_array(second, Vector<int>::from_values({1, 2, 3}));
  EXPECT_EQ(device_of(x.data()), second.device());
  EXPECT_THAT([&] { sort(first, x); }, refuses("keys is on gpu:1"));
  EXPECT_THAT([&] { sort(first, vector_view(x.data(), 3, 1, first.device())); }, refuses("keys is in gpu:1's memory"));
  auto y = to_array(first, x.view().reversed(0));
  EXPECT_THAT(Workspace(first).get(y.view()), ElementsAre(3, 2, 1));
}

TEST_F(GpuRuntime, RefusesWhatRunsOnlyOnTheCpu) {
  const Context c = gpu_context();
  const auto a = Matrix<double>::zeros({2, 2}, c.device());
  EXPECT_THAT([&] { two_norm(c, a.view().col(0)); }, refuses("runs only on the CPU"));
}

template <class T>
void expect_copies() {
  for_each_gpu_trial(25, [](const Context& c, Dice& dice) {
    const Indices<3> extents{dice.between(1, 70), dice.between(1, 40), dice.between(1, 3)};
    std::list<Vector<T>> arrays;
    const auto any_view = [&](Device device) {
      Indices<3> strides{};
      Index size = dice.pick({1, 1, 2});
      for (Index k = 0, axis = dice.between(0, 2); k < 3; ++k, axis = (axis + 1) % 3) {
        strides[axis] = std::exchange(size, size * extents[axis] + dice.pick({0, 0, 1}));
      }
      const View<T, 3> view(arrays.emplace_back(Vector<T>::zeros({size}, device)).data(), extents, strides, device);
      return dice.one_in(4) ? view.reversed(static_cast<int>(dice.between(0, 2))) : view;
    };
    const View<T, 3> stops[]{any_view({}), any_view(c.device()), any_view(c.device()), any_view({})};
    for (T& item : std::span(arrays.front().data(), arrays.front().size())) {
      for (std::byte& byte : std::as_writable_bytes(std::span(&item, 1)))
        byte = static_cast<std::byte>(dice.between(0, 99));
    }
    bool is_conjugated = false;
    for (int k = 0; k < 3; ++k) {
      const bool conjugates = dice.one_in(2);
      copy(c, stops[k].conjugated(conjugates), stops[k + 1]);
      is_conjugated ^= conjugates;
    }
    const auto expected = to_array(stops[0].conjugated(is_conjugated));
    const auto found = to_array(stops[3]);
    EXPECT_TRUE(std::equal(found.data(), found.data() + found.size(), expected.data()));
  });
}

TEST_F(GpuRuntime, CopiesViewsOfAnyStridesThereAndBack) {
  expect_copies<std::uint8_t>();
  expect_copies<float>();
  expect_copies<std::complex<double>>();
  expect_copies<std::array<std::int16_t, 3>>();
}

TEST_F(GpuRuntime, StagesALargeCopyInPieces) {
  const Context c = gpu_context();
  const Matrix<double> a = random_matrix<double>(1001, 1001);
  auto there = Matrix<double>::uninitialized(a.extents(), c.device());
  fill_random(c, there, 0);
  const Matrix<double> back = to_host(c, there);
  EXPECT_TRUE(std::equal(a.data(), a.data() + a.size(), back.data()));
}

}  // namespace
}  // namespace tilework::test
