// A device that takes part in a factorization, and the passing of panels between such devices.
#pragma once

#include <tilework/runtime/scratch.hpp>

#include "runtime/staging.hpp"

namespace tilework::linalg {

/// A GPU, or the host, with two panel buffers, so that one can be filled while the other is read.
class Endpoint {
 public:
  /// Without `overlaps`, one stream does the work of both.
  Endpoint(const Context& context, Index panel_buffer_bytes, bool overlaps);
  /// Waits, on a GPU only in the order of its stream, until nothing uses the panel buffers.
  ~Endpoint();
  Endpoint(const Endpoint&) = delete;
  Endpoint& operator=(const Endpoint&) = delete;

  Device device() const { return bulk.device(); }

  /// Makes the urgent stream wait until this step's panel buffer is free, and returns the panel buffer. Two buffers
  /// alternate, so step k reuses the buffer of step k − 2.
  std::byte* claim(Index step) const;
  std::byte* panel_buffer(Index step) const { return panel_buffers_ + step % 2 * panel_buffer_bytes_; }
  /// Marks the step's panel buffer as free once the bulk stream's work so far is over.
  void release(Index step);

  /// Copies the start of the panel buffer to another endpoint, whose urgent stream may then use it.
  void send(Index step, Index bytes, const Endpoint& to);

  /// Makes the bulk stream wait for what the urgent one has been given so far, and the reverse.
  void join_bulk() const;
  void join_urgent() const;

  /// Two streams: `bulk` runs the trailing updates, and `urgent` runs what the next update waits for: panels and
  /// copies.
  const Context bulk, urgent;

 private:
  Index panel_buffer_bytes_;
  std::optional<ScratchBytes> on_gpu_;
  std::optional<runtime::PinnedBytes> on_host_;
  std::byte* panel_buffers_;
  Event readers_[2];
};

}  // namespace tilework::linalg
