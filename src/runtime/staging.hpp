// Moving bytes between the host and a GPU through pinned memory, in pieces, so that the CPU fills or empties one piece
// while the other is in flight. Both functions wait until the move is over.
#pragma once

#include <tilework/runtime/gpu.hpp>

namespace tilework {

/// Produces or consumes the `bytes` bytes from number `first` on. Pieces come in order, and start at multiples of 4
/// KiB.
using PieceWork = FunctionRef<void(Index first, Index bytes, std::byte* piece)>;

void upload(const Context& context, PieceWork produce, Index bytes, void* to);
void download(const Context& context, const void* from, Index bytes, PieceWork consume);

/// Throws if the context is recording a graph.
void require_able_to_wait(const Context& context);

}  // namespace tilework
