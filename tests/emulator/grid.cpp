// Scheduling the lanes of one kernel, and the atoms by which they meet.
#include "grid.hpp"

#include <algorithm>
#include <cstring>
#include <deque>
#include <numeric>
#include <random>

#include <fmt/format.h>

#include <tilework/base/error.hpp>
#include <tilework/simt/matrix_atoms.hpp>

#include "fiber.hpp"
#include "lane.hpp"
#include "memory.hpp"

namespace tilework::emulator {
namespace {

/// Lanes that pause this often, while nothing that they could be waiting for happens, wait forever.
constexpr Index most_idle_pauses = 300'000;

std::minstd_rand dice;

Index below(Index bound) { return static_cast<Index>(dice() >> 4) % bound; }

struct Lane {
  Fiber fiber;
  LaneState state;
};

struct WarpState {
  /// The lanes that can run.
  simt::LaneMask ready = 0;
  int arrived = 0;
  Collective collective{};
  /// What the lanes bring to the coming collective and what they brought to the last, which take turns.
  alignas(8) std::array<Offers, 2> offers{};
  int coming = 0;
  simt::LaneMask votes = 0;
};

struct BlockState {
  Index index = 0;
  std::deque<Lane>* lanes = nullptr;
  std::vector<WarpState> warps;
  std::unique_ptr<void, decltype(&std::free)> shared{nullptr, std::free};
  BlockMemory memory;
  /// The threads that have come to the cluster's barrier, in all its rounds.
  Index cluster_arrivals = 0;
  int running = 0;
  int at_barrier = 0;
  int barrier_line = 0;
  /// A warp that has paused keeps the block to itself until it can go no further, as it does in SYCL.
  int holder = -1;
};

class RunningKernel {
 public:
  explicit RunningKernel(const Launch& its_launch) : launch(its_launch), waiting_(launch.blocks / launch.cluster) {
    std::iota(waiting_.begin(), waiting_.end(), 0);
    std::ranges::shuffle(waiting_, dice);
    const Index room = launch.is_cooperative ? launch.blocks : std::max(settings().live_blocks, launch.cluster);
    live_.resize(std::min(room, launch.blocks) / launch.cluster * launch.cluster);
    static auto& pool = *new std::deque<std::deque<Lane>>;  // Stacks are kept from one kernel to the next.
    pool.resize(std::max(pool.size(), live_.size()));
    for (std::size_t k = 0; k < live_.size(); ++k) {
      pool[k].resize(std::max<std::size_t>(pool[k].size(), launch.threads));
      live_[k].lanes = &pool[k];
    }
    for (std::size_t k = 0; k < live_.size(); k += launch.cluster) start_cluster({&live_[k], cluster_size()});
  }

  void run() {
    while (!live_.empty()) {
      const auto chosen = live_.begin() + below(std::ssize(live_));
      block = &*chosen;
      has_paused = false;
      for (Index bursts = Index{1} << below(8); bursts > 0 && block->running > 0 && !has_paused; --bursts) run_warp();
      if (std::ranges::any_of(cluster(), &BlockState::running)) continue;
      const auto first = chosen - block->index % launch.cluster;
      if (waiting_.empty()) {
        static_cast<void>(live_.erase(first, first + launch.cluster));
      } else {
        start_cluster(cluster());
      }
    }
  }

  std::span<BlockState> cluster() const { return {block - block->index % launch.cluster, cluster_size()}; }

  Lane& lane() const { return *lane_; }
  WarpState& warp() const { return block->warps[thread / width]; }

  /// From a lane, which then waits until it is made ready.
  void block_lane() const {
    warp().ready &= ~(simt::LaneMask{1} << thread % width);
    lane().fiber.suspend();
  }

  const Launch& launch;
  const int width = settings().lanes;
  const simt::LaneMask all_lanes = ~simt::LaneMask{0} >> (64 - width);
  BlockState* block = nullptr;
  int thread = 0;
  bool has_paused = false;
  Index idle_pauses = 0;

 private:
  static void run_lane();

  std::size_t cluster_size() const { return launch.cluster; }

  void start_cluster(std::span<BlockState> blocks) {
    for (int rank = 0; rank < launch.cluster; ++rank) start(blocks[rank], waiting_.back() * launch.cluster + rank);
    waiting_.pop_back();
  }

  void start(BlockState& next, Index index) {
    next.index = index;
    next.warps.assign(launch.threads / width, {.ready = all_lanes});
    void* shared = nullptr;
    if (posix_memalign(&shared, 1024, launch.shared_bytes) != 0) throw std::bad_alloc();
    next.shared.reset(std::memset(shared, poison, launch.shared_bytes));
    next.memory = {{static_cast<std::byte*>(shared), launch.shared_bytes}, {}};
    next.cluster_arrivals = 0;
    next.running = launch.threads;
    next.holder = -1;
    for (int k = 0; k < launch.threads; ++k) {
      (*next.lanes)[k].state = {};
      (*next.lanes)[k].fiber.start(run_lane);
    }
  }

  /// Runs a warp through one collective, or as far as it can go.
  void run_warp() {
    const int warps = launch.threads / width;
    if (block->holder >= 0 && block->warps[block->holder].ready == 0) block->holder = -1;
    auto w = block->holder >= 0 ? block->holder : static_cast<int>(below(warps));
    for (int tried = 0; block->warps[w].ready == 0; w = (w + 1) % warps) {
      if (++tried < warps) continue;
      throw Error(
          fmt::format("the GPU failed: a barrier or collective is divergent: in block {}, some threads wait for "
                      "others that have ended or wait elsewhere",
                      block->index));
    }
    for (Index rounds = below(2) == 0 ? 1 : 1000; rounds > 0 && block->warps[w].ready != 0 && !has_paused; --rounds) {
      const simt::LaneMask ready = block->warps[w].ready;
      const auto scramble = static_cast<int>(below(width));
      for (int k = 0; k < width; ++k) {
        if ((ready >> (k ^ scramble) & 1) == 0) continue;
        thread = w * width + (k ^ scramble);
        lane_ = &(*block->lanes)[thread];
        lane_->fiber.resume();
        if (fault_) throw Error(*fault_);
      }
    }
  }

  std::vector<Index> waiting_;
  std::vector<BlockState> live_;
  Lane* lane_ = nullptr;
  std::optional<std::string> fault_;
};

RunningKernel* grid = nullptr;

void RunningKernel::run_lane() {
  try {
    grid->launch.kernel(grid->block->shared.get());
    if (this_lane().stores.is_pending()) throw Error("a box store may still be reading shared memory at the end");
  } catch (const std::exception& error) {
    grid->fault_ =
        fmt::format("the GPU failed: {}, in thread {} of block {}", error.what(), grid->thread, grid->block->index);
  }
  --grid->block->running;
  grid->idle_pauses = 0;
  grid->block_lane();
}

}  // namespace

LaneState& this_lane() { return grid->lane().state; }
BlockMemory& this_block() { return grid->block->memory; }
BlockMemory& block_of_rank(int rank) {
  if (rank >= grid->launch.cluster) throw Error("the cluster has no such block");
  if (grid->cluster()[rank].running == 0) throw Error("a block of the cluster has ended before another used it");
  return grid->cluster()[rank].memory;
}
void note_progress() { grid->idle_pauses = 0; }

void wait_a_while() {
  if (++grid->idle_pauses > most_idle_pauses) throw Error("a deadlock: no running block will end this wait");
  grid->has_paused = true;
  grid->lane().fiber.suspend();
}

const Offers& meet(Collective collective, const void* offer, std::size_t bytes) {
  WarpState& warp = grid->warp();
  if (warp.arrived > 0 && warp.collective != collective)
    throw Error("the lanes of a warp are in divergent collectives");
  warp.collective = collective;
  Offers& offers = warp.offers[warp.coming];
  std::memcpy(offers[grid->thread % grid->width].data(), offer, bytes);
  if (++warp.arrived < grid->width) {
    grid->block_lane();
    return offers;
  }
  warp.arrived = 0;
  warp.coming ^= 1;
  warp.votes = 0;
  for (int k = 0; k < grid->width && collective == Collective::ballot; ++k)
    warp.votes |= static_cast<simt::LaneMask>(offers[k][0]) << k;
  warp.ready = grid->all_lanes;
  grid->lane().fiber.suspend();
  return offers;
}

void seed(unsigned value) { dice.seed(value + 1); }

void run_grid(const Launch& launch) {
  RunningKernel running(launch);
  grid = &running;
  running.run();
}

}  // namespace tilework::emulator

namespace tilework::simt {

using emulator::Collective;
using emulator::grid;

int Atoms::thread() const { return grid->thread; }
Index Atoms::index() const { return grid->block->index; }
Index Atoms::grid_size() const { return grid->launch.blocks; }
int Atoms::lanes() const { return grid->width; }

void Atoms::barrier(int line) const {
  emulator::BlockState& block = *grid->block;
  if (block.at_barrier > 0 && block.barrier_line != line) {
    throw Error(fmt::format("threads are at divergent barriers, on lines {} and {}", block.barrier_line, line));
  }
  block.barrier_line = line;
  if (++block.at_barrier < grid->launch.threads) return grid->block_lane();
  block.at_barrier = 0;
  for (emulator::WarpState& warp : block.warps) warp.ready = grid->all_lanes;
  grid->lane().fiber.suspend();
}

void Atoms::warp_barrier() const { emulator::meet(Collective::barrier, this, 0); }

void Atoms::pause() const {
  grid->block->holder = grid->thread / grid->width;
  emulator::wait_a_while();
}

void Atoms::spin() const { emulator::wait_a_while(); }

/// Other warps may run here, so that they can see what is written in several words half done.
void Atoms::before_atomic_write() const {
  grid->idle_pauses = 0;
  if (emulator::below(4) == 0) grid->lane().fiber.suspend();
}

std::uint32_t Atoms::shuffle_word(std::uint32_t word, int lane) const {
  std::memcpy(&word, emulator::meet(Collective::shuffle, &word, sizeof(word))[lane & (lanes() - 1)].data(),
              sizeof(word));
  return word;
}

LaneMask Atoms::ballot(bool vote) const {
  emulator::meet(Collective::ballot, &vote, 1);
  return grid->warp().votes;
}

std::uint32_t Atoms::largest_word(std::uint32_t word) const {
  const emulator::Offers& offers = emulator::meet(Collective::maximum, &word, sizeof(word));
  for (int lane = 0; lane < lanes(); ++lane) {
    std::uint32_t other = 0;
    std::memcpy(&other, offers[lane].data(), sizeof(other));
    word = std::max(word, other);
  }
  return word;
}

int experimental::cluster_rank() { return static_cast<int>(grid->block->index % grid->launch.cluster); }

// One lane of each warp polls, and the others wait for it.
void experimental::cluster_barrier() {
  const Index threads = grid->launch.threads, goal = (grid->block->cluster_arrivals++ / threads + 1) * threads;
  const auto is_late = [&](const emulator::BlockState& block) { return block.cluster_arrivals < goal; };
  emulator::note_progress();
  Atoms().warp_barrier();
  while (grid->thread % grid->width == 0 && std::ranges::any_of(grid->cluster(), is_late)) emulator::wait_a_while();
  Atoms().warp_barrier();
}

/// Until it lands, the destination holds neither the old bytes nor the new.
void Atoms::start_copy(const void* global, void* shared, int bytes) const {
  expect_aligned(global, 16);
  expect_aligned(shared, 16);
  std::memset(shared, emulator::poison, 16);
  emulator::this_lane().copies.add([=] { std::memcpy(std::memset(shared, 0, 16), global, bytes); });
}

void Atoms::end_batch_of_copies() const { emulator::this_lane().copies.close(); }
void Atoms::wait_for_batches(int pending) const { emulator::this_lane().copies.run_all_but(pending); }

void Atoms::wait_for_copies() const {
  end_batch_of_copies();
  wait_for_batches(0);
}

void Atoms::expect_aligned(const void* pointer, int bytes) const {
  if (reinterpret_cast<std::uintptr_t>(pointer) % bytes != 0)
    throw Error(fmt::format("a {}-byte access is misaligned", bytes));
}

}  // namespace tilework::simt
