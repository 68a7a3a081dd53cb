// A device that takes part in a factorization, and the passing of panels between such devices.
#pragma once

#include <tilework/runtime/scratch.hpp>

#include "runtime/staging.hpp"

namespace tilework {

/// A GPU, or the host. It has room for two packets, which take turns, so that one can be filled while the other is
/// read.
class Site {
 public:
  /// Without `overlaps`, one stream does the work of both.
  Site(const Context& context, Index packet_bytes, bool overlaps);
  /// Waits, on a GPU only in the order of its stream, until nothing uses the packets.
  ~Site();
  Site(const Site&) = delete;
  Site& operator=(const Site&) = delete;

  Device device() const { return bulk.device(); }

  /// The packet for this turn, which the urgent stream may use once the last turn but one is over here.
  std::byte* claim(Index turn) const;
  std::byte* packet(Index turn) const { return packets_ + turn % 2 * packet_bytes_; }
  /// Ends a turn here when the bulk stream's work so far is over.
  void release(Index turn);

  /// Copies the start of the packet to another site, whose urgent stream may then use it.
  void send(Index turn, Index bytes, const Site& to);

  /// Makes the bulk stream wait for what the urgent one has been given so far, and the reverse.
  void join_bulk() const;
  void join_urgent() const;

  /// The first takes the updates. The second takes what the next update waits for: panels, and copies.
  const Context bulk, urgent;

 private:
  Index packet_bytes_;
  std::optional<ScratchBytes> on_gpu_;
  std::optional<PinnedBytes> on_host_;
  std::byte* packets_;
  Event readers_[2];
};

}  // namespace tilework
