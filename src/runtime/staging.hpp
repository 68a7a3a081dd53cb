// Moving bytes between the host and a GPU through pinned memory, in pieces, so that the CPU fills or empties one piece
// while the other is in flight.
#pragma once

#include <tilework/runtime/gpu.hpp>

namespace tilework::runtime {

/// Produces or consumes the `bytes` bytes from number `first` on. Pieces come in order, and start at multiples of 4
/// KiB.
using PieceWork = FunctionRef<void(Index first, Index bytes, std::byte* piece)>;

/// Both wait until the move is over.
void upload(const Context& context, PieceWork produce, Index bytes, void* to);
void download(const Context& context, const void* from, Index bytes, PieceWork consume);

/// Pinned host memory, borrowed until the end of the scope. No copy may be in flight by then.
class PinnedBytes {
 public:
  explicit PinnedBytes(Index bytes);
  ~PinnedBytes();
  PinnedBytes(const PinnedBytes&) = delete;
  PinnedBytes& operator=(const PinnedBytes&) = delete;

  std::byte* data() const { return data_; }

 private:
  Index bytes_;
  std::byte* data_ = nullptr;
};

/// Queues a copy between pinned memory and a GPU's, or between two GPUs. It does not wait.
void queue_copy(const Context& context, const void* from, Device source, Index bytes, void* to, Device target);

/// Throws if the context is recording a graph.
void require_able_to_wait(const Context& context);

}  // namespace tilework::runtime
