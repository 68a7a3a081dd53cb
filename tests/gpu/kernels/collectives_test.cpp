// The warp and block collectives, against the standard library.
#include <numeric>

#include <tilework/simt.hpp>

#include "gpu/kernels/affine.hpp"

namespace tilework::test {
namespace {

using Collective = OnGpu;
using simt::Arrangement;
constexpr int threads = 320;
constexpr int slots = 3;
constexpr int tile = threads * slots;

struct WarpKernel {
  using Block = simt::Block<threads>;
  using Shared = simt::NothingShared;
  int count;
  Affine* scanned;
  Affine* totals;
  int* sorted;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const int i = block.thread();
    totals[i] = block.warp().reduce(scanned[i], Then(), count);
    scanned[i] = block.warp().inclusive_scan(scanned[i], Then(), count);
    sorted[i] = block.warp().sort(sorted[i], std::greater<>());
  }
};

template <int Width>
struct LogicalWarpKernel {
  using Block = simt::Block<threads>;
  using Shared = simt::NothingShared;
  const int* keys;
  /// For each thread: the total, the running total, the sorted key, the largest, and two counts of peers.
  std::array<int, 6>* found;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const auto warp = block.template logical_warp<Width>();
    const int key = keys[warp.index() * Width + warp.lane()];
    found[block.thread()] = {warp.reduce(key, std::plus<>()),         warp.inclusive_scan(key, std::plus<>()),
                             warp.sort(key, std::less<>()),           static_cast<int>(warp.maximum(key)),
                             warp.count(warp.template match<3>(key)), warp.count_below(warp.ballot(key > 3))};
  }
};

template <int Width>
void try_logical_warps(const Context& c, Dice& dice) {
  std::vector<int> keys(threads);
  for (int& key : keys) key = static_cast<int>(dice.between(0, 7));
  Workspace w(c);
  const auto found = w.room<std::array<int, 6>>(threads);
  simt::launch(c, 1, LogicalWarpKernel<Width>{w.put(keys).data(), found.data()});
  std::vector<std::array<int, 6>> expected;
  for (int i = 0; i < threads; ++i) {
    const auto first = keys.begin() + i / Width * Width, own = keys.begin() + i;
    std::vector<int> sorted(first, first + Width);
    std::sort(sorted.begin(), sorted.end());
    expected.push_back({std::reduce(first, first + Width), std::reduce(first, own + 1), sorted[i % Width],
                        sorted.back(), static_cast<int>(std::count(first, first + Width, *own)),
                        static_cast<int>(std::count_if(first, own, [](int key) { return key > 3; }))});
  }
  EXPECT_EQ(w.get(found), expected);
}

TEST_F(Collective, LogicalWarpsKeepToTheirOwnLanes) {
  for_each_gpu_trial(1, try_logical_warps<1>);
  for_each_gpu_trial(2, try_logical_warps<8>);
  for_each_gpu_trial(2, try_logical_warps<32>);
}

TEST_F(Collective, WarpsReduceScanAndSort) {
  for_each_gpu_trial(8, [](const Context& c, Dice& dice) {
    const int lanes = gpu_info(c.device()).warp_lanes;
    const int count = dice.one_in(3) ? lanes : static_cast<int>(dice.between(1, lanes));
    auto items = random_affines(dice, threads);
    std::vector<int> keys(threads);
    for (int& key : keys) key = static_cast<int>(dice.between(0, 40));
    Workspace w(c);
    const auto scanned = w.put(items);
    const auto totals = w.room<Affine>(threads);
    const auto sorted = w.put(keys);
    simt::launch(c, 1, WarpKernel{count, scanned.data(), totals.data(), sorted.data()});
    std::vector<Affine> sums;
    for (int first = 0; first < threads; first += lanes) {
      std::partial_sum(&items[first], &items[first] + count, &items[first], Then());
      sums.resize(first + lanes, items[first + count - 1]);
      std::sort(&keys[first], &keys[first] + lanes, std::greater<>());
    }
    EXPECT_TRUE(w.get(scanned) == items && w.get(totals) == sums);
    EXPECT_EQ(w.get(sorted), keys);
  });
}

struct FoldKernel {
  using Block = simt::Block<threads>;
  using Shared = simt::WarpTotals<Affine, threads>;
  int count;
  Affine* items;
  Affine* totals;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const int i = block.thread();
    totals[i] = simt::reduce(block, items[i], Then(), shared, count);
    block.barrier();
    const simt::Scanned<Affine> scanned = simt::scan(block, items[i], Then(), shared, count);
    if (i < count) items[i] = i > 0 ? scanned.before : scanned.total;
  }
};

TEST_F(Collective, BlocksReduceAndScan) {
  for_each_gpu_trial(20, [](const Context& c, Dice& dice) {
    const int count = static_cast<int>(dice.one_in(2) ? dice.between(1, threads) : 32 * dice.between(1, 10));
    auto items = random_affines(dice, count);
    items.resize(threads);
    Workspace w(c);
    const auto scanned = w.put(items);
    const auto totals = w.room<Affine>(threads);
    simt::launch(c, 1, FoldKernel{count, scanned.data(), totals.data()});
    std::partial_sum(items.begin(), items.begin() + count, items.begin(), Then());
    std::rotate(items.begin(), items.begin() + count - 1, items.begin() + count);
    EXPECT_TRUE(w.get(scanned) == items && w.get(totals) == std::vector(threads, items[0]));
  });
}

struct TileKernel {
  using Block = simt::Block<threads>;
  struct Shared {
    simt::Tile<int, tile> items;
    simt::WarpTotals<int, threads> edges;
    simt::RankShared<threads> rank;
    std::uint32_t counts[200];
  };
  int count;
  const int* digits;
  int* copy;
  int* heads;
  std::uint32_t* ranks;
  std::uint32_t* counts;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    simt::Slots<int, slots> x;
    simt::load<Arrangement::striped>(block, digits, tile, x);
    simt::histogram(block, x, 200, shared.counts);
    if (block.thread() < 200) counts[block.thread()] = shared.counts[block.thread()];

    simt::exchange<Arrangement::striped, Arrangement::blocked>(block, x, shared.items);
    const std::uint32_t starts = simt::discontinuities(block, x, std::equal_to<>(), shared.edges);
    for (int k = 0; k < slots; ++k) heads[block.thread() * slots + k] = static_cast<int>(starts >> k & 1);

    simt::exchange<Arrangement::blocked, Arrangement::warp_striped>(block, x, shared.items);
    simt::store<Arrangement::warp_striped>(block, x, count, copy);
    simt::Slots<std::uint32_t, slots> places;
    for (int k = 0; k < slots; ++k) places[k] = x[k];
    simt::radix_rank(block, places, shared.rank);
    simt::store<Arrangement::warp_striped>(block, places, tile, ranks);
  }
};

TEST_F(Collective, BlocksExchangeCountFlagAndRank) {
  for_each_gpu_trial(8, [](const Context& c, Dice& dice) {
    std::vector<int> digits(tile);
    const Index least = dice.pick({0, 198, 254});
    for (int& digit : digits) digit = static_cast<int>(dice.between(least, least == 198 ? 200 : 255));
    const int count = static_cast<int>(dice.between(1, tile));
    Workspace w(c);
    const auto copy = w.room<int>(tile);
    const auto heads = w.room<int>(tile);
    const auto ranks = w.room<std::uint32_t>(tile);
    const auto counts = w.room<std::uint32_t>(200);
    simt::launch(c, 1, TileKernel{count, w.put(digits).data(), copy.data(), heads.data(), ranks.data(), counts.data()});

    std::vector<int> starts;
    std::vector<std::uint32_t> places;
    std::vector<std::uint32_t> tally(200);
    for (int i = 0; i < tile; ++i) {
      starts.push_back(i == 0 || digits[i] != digits[i - 1]);
      places.push_back(std::count_if(digits.begin(), digits.end(), [&](int d) { return d < digits[i]; }) +
                       std::count(digits.begin(), digits.begin() + i, digits[i]));
      if (digits[i] < 200) ++tally[digits[i]];
    }
    std::fill(digits.begin() + count, digits.end(), 0);
    EXPECT_EQ(w.get(copy), digits);
    EXPECT_EQ(w.get(heads), starts);
    EXPECT_EQ(w.get(ranks), places);
    EXPECT_EQ(w.get(counts), tally);
  });
}

struct SortKernel {
  using Block = simt::Block<threads>;
  using Shared = simt::Tile<Affine, tile>;
  int count;
  Affine* items;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    simt::stage(block, items, count, shared);
    simt::sort(block, shared, count, ByLowBits());
    simt::unstage(block, shared, count, items);
  }
};

TEST_F(Collective, BlocksSortStably) {
  for_each_gpu_trial(20, [](const Context& c, Dice& dice) {
    auto items = random_affines(dice, dice.one_in(4) ? tile : 1 + dice.extent(tile - 1));
    Workspace w(c);
    const auto x = w.put(items, dice.between(0, 1));
    simt::launch(c, 1, SortKernel{static_cast<int>(x.size()), x.data()});
    std::stable_sort(items.begin(), items.end(), ByLowBits());
    EXPECT_TRUE(w.get(x) == items);
  });
}

template <class T, class Operator>
struct ChainKernel {
  using Block = simt::Block<64>;
  using Shared = typename simt::LookBack<T>::Shared;
  T* items;
  simt::LookBack<T> look_back;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const Index number = look_back.claim_tile(block, shared);
    const T own = items[number];
    const T before = look_back.exchange(block, number, own, Operator(), shared);
    if (block.thread() == 63 && number > 0) items[number] = Operator()(before, own);
  }
};

template <class Operator, class T>
void expect_chain(const Context& c, std::vector<T> items) {
  Workspace w(c);
  const auto x = w.put(items);
  const typename simt::LookBack<T>::Memory memory(c, x.size());
  simt::launch(c, x.size(), ChainKernel<T, Operator>{x.data(), memory.look_back()});
  std::partial_sum(items.begin(), items.end(), items.begin(), Operator());
  EXPECT_TRUE(w.get(x) == items);
}

TEST_F(Collective, LookBackRoundsAsASerialLoopDoes) {
#if TILEWORK_EMULATED
  const int usual = std::exchange(emulator::settings().live_blocks, 300);  // More than a window holds.
#endif
  for_each_gpu_trial(2, [](const Context& c, Dice& dice) {
    std::vector<float> tenths(700);
    for (float& x : tenths) x = 0.1F * static_cast<float>(dice.between(1, 99));
    expect_chain<std::plus<>>(c, tenths);
    expect_chain<Then>(c, random_affines(dice, 300));
  });
#if TILEWORK_EMULATED
  emulator::settings().live_blocks = usual;
#endif
}

}  // namespace
}  // namespace tilework::test
