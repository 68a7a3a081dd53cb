// Each atom alone. A kernel and the emulator could share a misreading of the hardware, so these run first on a new GPU.
#include <numeric>

#include <tilework/simt.hpp>

#include "gpu/devices.hpp"

namespace tilework::test {
namespace {

using Atom = OnGpu;
constexpr int threads = 192;

/// Stores what `Probe::run` gives in each thread.
template <class Probe>
struct ProbeKernel {
  using Block = simt::Block<threads>;
  struct Shared {
    simt::Tile<std::uint64_t, 2 * threads> words;
  };
  std::uint64_t* memory;
  std::uint64_t* out;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    out[block.index() * threads + block.thread()] = Probe::run(block, &shared.words[0], memory);
  }
};

/// Global memory starts as 0, 1, 2, …, and `expected(block, thread, lanes)` is each thread's result.
template <class Probe, class Expected>
std::vector<std::uint64_t> expect_probe(const Expected& expected) {
  constexpr int blocks = 3;
  std::vector<std::uint64_t> after;
  for_each_gpu_trial(3, [&](const Context& c, Dice& /*dice*/) {
    Workspace w(c);
    std::vector<std::uint64_t> ramp(2 * threads);
    std::iota(ramp.begin(), ramp.end(), 0);
    const auto memory = w.put(ramp);
    const auto out = w.room<std::uint64_t>(blocks * threads);
    simt::launch(c, blocks, ProbeKernel<Probe>{memory.data(), out.data()});
    const std::vector<std::uint64_t> found = w.get(out);
    for (int i = 0; i < blocks * threads; ++i) {
      ASSERT_EQ(found[i],
                static_cast<std::uint64_t>(expected(i / threads, i % threads, gpu_info(c.device()).warp_lanes)))
          << "thread " << i;
    }
    after = w.get(memory);
  });
  return after;
}

#define PROBE(Name)                                                                                           \
  struct Name {                                                                                               \
    TILEWORK_DEVICE static std::uint64_t run(simt::Block<threads>, std::uint64_t*, std::uint64_t*);           \
  };                                                                                                          \
  TILEWORK_DEVICE std::uint64_t Name::run(simt::Block<threads> block, [[maybe_unused]] std::uint64_t* shared, \
                                          [[maybe_unused]] std::uint64_t* global)

PROBE(Maximum) { return block.warp().maximum(0xfffffff0U - std::abs(block.warp().lane() - 7) - block.warp().index()); }
TEST_F(Atom, Maximum) {
  expect_probe<Maximum>([](int /*block*/, int thread, int lanes) { return 0xfffffff0U - thread / lanes; });
}

#if TILEWORK_HAS_COOPERATIVE_LAUNCH
/// In each round every block tells every other the sum of what it heard in the last, plus its own number.
struct Gossip {
  using Block = simt::Block<64>;
  using Shared = simt::NothingShared;
  static constexpr std::uint32_t rounds = 5;
  simt::Mailbox<std::uint64_t> mail;
  std::uint64_t* out;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    if (block.thread() != 0) return;
    std::uint64_t heard = 1;
    for (std::uint32_t round = 1; round <= rounds; ++round) {
      mail.send(block, round, static_cast<int>(block.index()), heard + block.index());
      heard = 0;
      for (int other = 0; other < block.grid_size(); ++other) heard += mail.receive(block, round, other);
    }
    out[block.index()] = heard;
  }
};

TEST_F(Atom, CooperativeLaunchAndMailbox) {
  for_each_gpu_trial(3, [](const Context& c, Dice& /*dice*/) {
    using Mail = simt::Mailbox<std::uint64_t>;
    const auto blocks = static_cast<int>(simt::most_cooperating_blocks<Gossip>(c));
    Workspace w(c);
    const auto out = w.room<std::uint64_t>(blocks);
    const Gossip kernel{Mail(w.room<std::uint64_t>(Mail::words_for(blocks)).data(), blocks), out.data()};
    simt::launch_cooperatively(c, blocks, kernel);
    std::uint64_t expected = 1;
    for (std::uint32_t round = 0; round < Gossip::rounds; ++round)
      expected = expected * blocks + blocks * (blocks - 1) / 2;
    EXPECT_THAT(w.get(out), testing::Each(expected));
    EXPECT_THROW(simt::launch_cooperatively(c, blocks + 1, kernel), Error);
  });
}
#endif

PROBE(Numbers) {
  return ((block.grid_size() * 10 + block.index()) * 10 + block.warp().index()) * 100 + block.warp().lane();
}
TEST_F(Atom, NumbersBlocksWarpsAndLanes) {
  expect_probe<Numbers>(
      [](int block, int thread, int lanes) { return ((30 + block) * 10 + thread / lanes) * 100 + thread % lanes; });
}

PROBE(Shuffle) { return block.shuffle_word(0x80000000U + block.thread(), (5 * block.thread() + 3) % block.lanes()); }
TEST_F(Atom, ShufflesWithinAWarp) {
  expect_probe<Shuffle>(
      [](int, int thread, int lanes) { return 0x80000000U + thread / lanes * lanes + (5 * thread + 3) % lanes; });
}

PROBE(Ballot) { return block.ballot(block.warp().lane() % 3 == 1 || block.warp().lane() == block.lanes() - 1); }
TEST_F(Atom, BallotsWithLaneZeroLowest) {
  expect_probe<Ballot>([](int, int, int lanes) { return lanes == 32 ? 0x92492492 : 0xa492492492492492; });
}

PROBE(Bits) {
  const simt::LaneMask mask = block.ballot(true) << block.warp().lane() & block.ballot(true);
  return 100 * block.count_bits(mask) + block.lowest_bit(mask);
}
TEST_F(Atom, CountsAndFindsBits) {
  expect_probe<Bits>([](int, int thread, int lanes) { return 100 * (lanes - thread % lanes) + thread % lanes; });
}

PROBE(Barriers) {
  shared[block.thread()] = block.thread();
  block.warp_barrier();
  shared[threads + block.thread()] = shared[block.thread() ^ 1];
  block.barrier();
  return shared[2 * threads - 1 - block.thread()];
}
TEST_F(Atom, BarriersMakeWritesVisible) {
  expect_probe<Barriers>([](int, int thread, int) { return (threads - 1 - thread) ^ 1; });
}

PROBE(Additions) {
  auto* const narrow = reinterpret_cast<std::uint32_t*>(shared);
  narrow[block.thread()] = 0;
  block.barrier();
  block.atomic_add(&narrow[1 + block.atomic_add(narrow, 1U) % 2], 1U);
  block.atomic_add(global, std::uint64_t{1} << 31);
  block.barrier();
  return narrow[1] * 1000 + narrow[2];
}
TEST_F(Atom, AddsAtomicallyAndGivesTheOldValue) {
  EXPECT_EQ(expect_probe<Additions>([](int, int, int) { return 96096; })[0], std::uint64_t{3 * threads} << 31);
}

PROBE(Signal) {
  constexpr std::uint64_t message = 0x123456789abcdef0;
  if (block.thread() == 0) shared[0] = block.atomic_add(global, std::uint64_t{1});
  block.barrier();
  const std::uint64_t ticket = shared[0];
  if (block.thread() == threads - 1) block.atomic_store(&global[ticket + 1], message);
  if (ticket == 0 || block.warp().index() > 0) return message;
  while (block.atomic_load(&global[ticket]) == ticket) block.pause();
  return block.atomic_load(&global[ticket]);
}
TEST_F(Atom, PassesAWholeWordToAWaitingBlock) {
  expect_probe<Signal>([](int, int, int) { return 0x123456789abcdef0; });
}

PROBE(AsynchronousCopy) {
  block.start_copy(&global[2 * block.thread()], &shared[2 * (threads - 1 - block.thread())]);
  block.wait_for_copies();
  block.barrier();
  return 1000 * shared[2 * block.thread()] + shared[2 * block.thread() + 1];
}
TEST_F(Atom, CopiesSixteenBytesToSharedMemory) {
  expect_probe<AsynchronousCopy>([](int, int thread, int) { return 2002 * (threads - 1 - thread) + 1; });
}

constexpr Index largest = std::numeric_limits<Index>::max();

struct DivideKernel {
  using Block = simt::Block<64>;
  using Shared = simt::NothingShared;
  simt::Divisor divisor;
  Index* numbers;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    Index n = numbers[block.thread()];
    numbers[block.thread()] = divisor.divide(n);
  }
};

TEST_F(Atom, DividesByMultiplying) {
  for_each_gpu_trial(130, [](const Context& c, Dice& dice) {
    const Index d = std::max<Index>((Index{1} << dice.between(0, 62)) + dice.between(-2, 2), 1);
    std::vector<Index> numbers(64, largest);
    for (int k = 1; k < 64; ++k) numbers[k] = std::max<Index>((largest >> k / 2) / d * d - k % 2, 0);
    Workspace w(c);
    const auto quotients = w.put(numbers);
    simt::launch(c, 1, DivideKernel{simt::Divisor(d), quotients.data()});
    for (Index& n : numbers) n /= d;
    EXPECT_EQ(w.get(quotients), numbers) << d;
  });
}

}  // namespace
}  // namespace tilework::test
