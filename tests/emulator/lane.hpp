// What the models of instructions need from the scheduler, about the lane that is running.
#pragma once

#include <deque>
#include <map>
#include <span>
#include <vector>

#include "atoms.hpp"

namespace tilework::emulator {

using Deferred = std::function<void()>;

/// Work that takes effect only when it is waited for.
class Batches {
 public:
  void add(Deferred work) { open_.push_back(std::move(work)); }
  void close() { closed_.push_back(std::exchange(open_, {})); }
  void run_all_but(std::size_t pending) {
    for (; closed_.size() > pending; closed_.erase(closed_.begin())) {
      for (const Deferred& work : closed_.front()) work();
    }
  }
  bool is_pending() const { return !closed_.empty(); }

 private:
  std::vector<Deferred> open_;
  std::vector<std::vector<Deferred>> closed_;
};

struct LaneState {
  Batches copies, products, stores;
  bool has_fenced = false;
  /// Since it last started a box store.
  bool has_fenced_for_store = false;
};

struct TransactionBarrier {
  int arrivals = 0, pending = 0, bytes = 0, parity = 0;
  std::deque<Deferred> copies = {};
};

/// What the other blocks of a cluster can reach of a block.
struct BlockMemory {
  std::span<std::byte> shared;
  /// By their addresses in shared memory.
  std::map<std::uint32_t, TransactionBarrier> barriers;
};

LaneState& this_lane();
BlockMemory& this_block();
/// Throws if that block has ended.
BlockMemory& block_of_rank(int rank);
inline std::span<std::byte> shared_memory() { return this_block().shared; }

/// Tells the scheduler that some wait may have come nearer to its end.
void note_progress();
/// Lets any other warp run.
void wait_a_while();

/// Up to 32 bytes from each lane of the warp.
using Offers = std::array<std::array<std::byte, 32>, 64>;
enum class Collective { barrier, shuffle, ballot, maximum, load_matrices, multiply };
/// Waits until every lane has made its offer. They can be read until this lane next waits.
const Offers& meet(Collective collective, const void* offer, std::size_t bytes);

}  // namespace tilework::emulator
