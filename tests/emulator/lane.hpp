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

 private:
  std::vector<Deferred> open_;
  std::vector<std::vector<Deferred>> closed_;
};

struct LaneState {
  Batches copies, products;
  bool has_fenced = false;
};

struct TransactionBarrier {
  int arrivals = 0, pending = 0, bytes = 0, parity = 0;
  std::deque<Deferred> copies = {};
};

LaneState& this_lane();
std::span<std::byte> shared_memory();
/// Those of the block, by their addresses.
std::map<const void*, TransactionBarrier>& transaction_barriers();

/// Tells the scheduler that some wait may have come nearer to its end.
void note_progress();
/// Lets any other warp run.
void wait_a_while();

/// Up to 32 bytes from each lane of the warp.
using Offers = std::array<std::array<std::byte, 32>, 64>;
enum class Collective { barrier, shuffle, ballot, load_matrices, multiply };
/// Waits until every lane has made its offer. They can be read until this lane next waits.
const Offers& meet(Collective collective, const void* offer, std::size_t bytes);

}  // namespace tilework::emulator
