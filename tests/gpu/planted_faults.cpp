// The emulator is worth as much as the faults that it catches. Each kernel here is right, until its fault is switched
// on.
#include <numeric>

#include <tilework/simt.hpp>

#include "gpu/devices.hpp"

namespace tilework::test {
namespace {

using Block = simt::Block<128>;
using Shared = simt::Tile<int, 512>;

template <class Body>
struct Kernel {
  using Block = test::Block;
  using Shared = test::Shared;
  Body body;
  int* data;
  bool is_faulty;

  void operator()(Block block, Shared& shared) const { body(block, shared, data, is_faulty); }
};

/// Runs `body(block, shared, data, is_faulty)` on the 250 numbers from 0, and gives what becomes of them.
template <class Body>
std::vector<int> run(const Body& body, bool is_faulty, Index blocks = 1) {
  const Context c = gpu_context();
  Workspace w(c);
  std::vector<int> ramp(250);
  std::iota(ramp.begin(), ramp.end(), 0);
  const auto data = w.put(ramp);
  simt::launch(c, blocks, Kernel<Body>{body, data.data(), is_faulty});
  c.synchronize();
  return w.get(data);
}

/// The right kernel must give one answer in every schedule, and the faulty one another.
template <class Body>
void expect_wrong_answers(const Body& body) {
  const std::vector<int> right = run(body, false);
  for (unsigned seed = 0; seed < 10; ++seed) {
    emulator::seed(seed);
    EXPECT_EQ(run(body, false), right);
    EXPECT_NE(run(body, true), right);
  }
}

template <class Body>
void expect_report(const Body& body, const char* message, Index blocks = 1) {
  EXPECT_NO_THROW(run(body, false, blocks));
  EXPECT_THAT([&] { run(body, true, blocks); }, refuses(message));
}

TEST(Emulator, CatchesAMissingBarrier) {
  expect_wrong_answers([](Block block, Shared& shared, int* data, bool is_faulty) {
    shared[block.thread()] = data[block.thread()];
    if (!is_faulty) block.barrier();
    data[block.thread()] = shared[127 - block.thread()];
  });
}

TEST(Emulator, CatchesLanesThatAreThoughtToRunInStep) {
  expect_wrong_answers([](Block block, Shared& shared, int* data, bool is_faulty) {
    shared[block.thread()] = data[block.thread()];
    if (!is_faulty) block.warp().barrier();
    data[block.thread()] = shared[block.thread() ^ 1];
  });
}

TEST(Emulator, CatchesAMissingWaitForACopy) {
  expect_wrong_answers([](Block block, Shared& shared, int* data, bool is_faulty) {
    block.start_copy(data + 200, &shared[4 * block.thread()]);
    if (!is_faulty) block.wait_for_copies();
    block.barrier();
    data[block.thread()] = shared[block.thread()];
  });
}

TEST(Emulator, CatchesSharedMemoryThatIsThoughtToStartAsZeros) {
  expect_wrong_answers([](Block block, Shared& shared, int* data, bool is_faulty) {
    if (!is_faulty) shared[block.thread()] = 0;
    data[block.thread()] = shared[block.thread()] ^ 1;
  });
}

TEST(Emulator, CatchesAThirtyTwoLaneAssumption) {
  const auto count_odd = [](Block block, Shared& /*shared*/, int* data, bool is_faulty) {
    const simt::LaneMask odd = block.ballot(data[block.thread()] % 2 == 1);
    data[block.thread()] = block.count_bits(is_faulty ? static_cast<std::uint32_t>(odd) : odd);
  };
  const int usual = std::exchange(emulator::settings().lanes, 32);
  EXPECT_EQ(run(count_odd, true), run(count_odd, false));
  emulator::settings().lanes = 64;
  expect_wrong_answers(count_odd);
  emulator::settings().lanes = usual;
}

TEST(Emulator, CatchesAMissingStreamWait) {
  for (const bool is_faulty : {false, true}) {
    const Context producer = gpu_context();
    const Context consumer = gpu_context();
    auto x = Vector<int>::zeros({1}, producer.device());
    fill(producer, x, 7);
    if (!is_faulty) Event(producer).precede(consumer);
    EXPECT_EQ(to_host(consumer, x)(0), is_faulty ? 0 : 7);
  }
}

TEST(Emulator, CatchesAWriteOutOfBounds) {
  const auto clear = [](Block block, Shared& /*shared*/, int* data, bool is_faulty) {
    if (const Index i = block.index() * 128 + block.thread(); is_faulty || i < 250) data[i] = 0;
  };
  if constexpr (TILEWORK_ADDRESS_SANITIZER) {
    EXPECT_NO_THROW(run(clear, false, 2));
    EXPECT_DEATH(run(clear, true, 2), "WRITE of size 4");
  } else {
    expect_report(clear, "out of the bounds of 1000 bytes", 2);
  }
}

TEST(Emulator, KeepsTheMemoryOfEachDeviceToItself) {
  auto x = Vector<int>::zeros({1}, Device::gpu(1));
  EXPECT_DEATH(*static_cast<volatile int*>(x.data()) = 1, "");
  EXPECT_DEATH(run([far = x.data()](Block, Shared&, int*, bool) { *far = 1; }, true), "");
}

TEST(Emulator, ReportsDivergentBarriersAndCollectives) {
  expect_report(
      [](Block block, Shared&, int*, bool is_faulty) {
        if (!is_faulty || block.thread() < 100) block.barrier();
      },
      "divergent");
  expect_report(
      [](Block block, Shared&, int*, bool is_faulty) {
        if (is_faulty && block.thread() < 64) return block.barrier();
        block.barrier();
      },
      "divergent barriers");
  expect_report(
      [](Block block, Shared&, int*, bool is_faulty) {
        if (is_faulty && block.thread() % 2 == 0) return block.warp_barrier();
        block.ballot(true);
      },
      "divergent collectives");
}

TEST(Emulator, ReportsABlockThatWaitsForOneNotYetStarted) {
  expect_report(
      [](Block block, Shared&, int* data, bool is_faulty) {
        auto* const words = reinterpret_cast<std::uint64_t*>(data);
        if (block.thread() > 0) return;
        constexpr std::uint64_t start = std::uint64_t{1} << 32;
        const std::uint64_t number = is_faulty ? block.index() : block.atomic_add(words, std::uint64_t{1}) - start;
        while (number > 0 && block.atomic_load(&words[number]) != 0) block.pause();
        block.atomic_store(&words[number + 1], 0);
      },
      "deadlock", 100);
}

TEST(Emulator, ReportsAWarpThatSpinsForAnotherOfItsBlock) {
  expect_report(
      [](Block block, Shared&, int* data, bool is_faulty) {
        auto* const word = reinterpret_cast<std::uint64_t*>(data) + block.index();
        if (block.thread() == Block::threads - 1) block.atomic_store(word, 0);
        if (!is_faulty) block.barrier();
        while (block.atomic_load(word) != 0) block.pause();
      },
      "deadlock", 100);
}

TEST(Emulator, ReportsAMisalignedWord) {
  expect_report(
      [](Block block, Shared&, int* data, bool is_faulty) { block.load_word<16>(data + (is_faulty ? 2 : 4)); },
      "misaligned");
}

TEST(Emulator, RefusesALaunchOrAnAllocationBeyondItsLimits) {
  const Context c = gpu_context();
  const auto nothing = [](void* /*shared*/) {};
  EXPECT_THAT([&] { emulator::enqueue(c.stream(), {1, 2048, 1, nothing}); }, refuses("beyond a GPU's limits"));
  const std::size_t most_shared = emulator::settings().lanes == 32 ? 227 << 10 : 64 << 10;
  EXPECT_THAT(
      [&] {
        emulator::enqueue(c.stream(), {1, 64, most_shared + 1, nothing});
      },
      refuses("beyond a GPU's limits"));
  const Index usual = std::exchange(emulator::settings().memory_bytes, 1000);
  const auto held = Vector<char>::zeros({600}, Device::gpu(0));
  EXPECT_THROW(Vector<char>::zeros({600}, Device::gpu(0)), OutOfMemory);
  EXPECT_NO_THROW(Vector<char>::zeros({600}, Device::gpu(1)));
  emulator::settings().memory_bytes = usual;
}

}  // namespace
}  // namespace tilework::test
