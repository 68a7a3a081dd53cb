// The contiguous bytes that MPI sees of a buffer: the buffer's own if they will do, and else a copy.
#pragma once

#include <tilework/mpi/buffer.hpp>
#include <tilework/runtime/gpu.hpp>

namespace tilework::mpi {

/// Some of a message's packed bytes.
struct Chunk {
  Index first, bytes;
};

/// A staging buffer from a cache: pinning takes milliseconds, and networks cache the registration of pages.
class StagingMemory {
 public:
  struct Place {
    Device device;
    bool is_pinned;
    bool operator==(const Place&) const = default;
  };

  StagingMemory(Place place, Index bytes);
  StagingMemory(const StagingMemory&) = delete;
  StagingMemory& operator=(const StagingMemory&) = delete;
  ~StagingMemory();

  std::byte* data() const { return block_.data; }

  struct Block {
    Place place;
    Index bytes;
    std::byte* data;
  };

 private:
  Block block_;
};

class Stage {
 public:
  struct Needs {
    bool copy;
    bool host_memory;
  };

  /// The context must outlive the stage.
  Stage(const Context& context, const Buffer& buffer, Needs needs);

  const Buffer& buffer() const { return buffer_; }
  bool is_copy() const { return memory_.has_value(); }
  std::byte* data() const { return is_copy() ? memory_->data() : buffer_.base + buffer_.contiguous_from.value_or(0); }

  /// Packs. MPI may read the piece once the event has happened.
  Event fill(Chunk piece) const;
  /// Unpacks, which on a GPU is only queued.
  void drain(Chunk piece, Operation arrival) const;
  /// Waits for all the work that has been queued on the buffer.
  void settle() const;

 private:
  const Context& context_;
  Buffer buffer_;
  std::optional<StagingMemory> memory_;
};

}  // namespace tilework::mpi
