// Memory may be freed only once the work on it is over, and CUDA does not promise that freeing waits. A wait for the
// whole GPU would spoil any graph that another thread is recording, so the library keeps track of its own work.
#pragma once

#include "runtime/driver.hpp"

namespace tilework::runtime {

/// Creates a stream on the current GPU. Unlike a user's stream, its lifetime is known, so no event need be recorded
/// after each launch.
std::shared_ptr<void> create_own_stream(Device device, StreamKind kind);

/// Waits for all that the library has queued on a GPU. The CPU stands for every GPU, since all can reach pinned memory.
/// It leaves out a stream of ours that is being recorded.
void wait_for_pending_work(Device device) noexcept;

}  // namespace tilework::runtime
