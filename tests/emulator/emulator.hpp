// A GPU on the CPU, for tests. It runs the real kernel sources with a fiber for each lane, and is as unhelpful as a
// GPU may be:
//  - Blocks start in a random order, a few at a time. Warps and lanes run in random bursts.
//  - Fresh device and shared memory holds poison. The host cannot touch device memory, nor one GPU another's.
//  - An asynchronous copy happens at its wait. A stream runs only as far as something waits for it.
//  - Divergent barriers, deadlocks, misaligned words, writes past an allocation and oversized launches are reported, by
//    an Error from the wait. An access that is far out of bounds ends the process.
// Memory is sequentially consistent, so a missing fence goes unnoticed.
#pragma once

#include <functional>

#include <tilework/runtime/gpu.hpp>

namespace tilework::emulator {

inline constexpr int gpus = 3;
inline constexpr int cooperating_per_multiprocessor = 2;

struct Settings {
  /// 32 or 64. It starts as TILEWORK_EMULATED_LANES says.
  int lanes = 32;
  /// Of each GPU.
  Index memory_bytes = Index{1} << 30;
  int live_blocks = 5;
  /// Any but 0 chooses a ranking of the streams. While the host waits, the first that is not held up then always runs.
  unsigned stream_order = 0;
  /// Counts down with each wait of one stream for another. The wait that finds it at zero is left out.
  Index waits_until_fault = -1;
  /// Work is counted and not done, so a problem may have any size. What the host reads from a GPU is then made up.
  bool only_counts = false;
};

/// Of all that has been queued. A test may set them back.
struct Counts {
  /// Of kernels, and of copies and fills within a GPU.
  Index launches = 0;
  Index host_waits = 0;
  /// That copies have moved between the host and a GPU, either way.
  Index transferred_bytes = 0;
};

TILEWORK_API Counts& counts();

TILEWORK_API Settings& settings();
/// Chooses the schedules from now on.
TILEWORK_API void seed(unsigned value);

struct Launch {
  Index blocks;
  int threads;
  std::size_t shared_bytes;
  std::function<void(void* shared)> kernel;
  /// So many neighbouring blocks start and run together; in a cooperative launch all do.
  int cluster = 1;
  bool is_cooperative = false;
};

TILEWORK_API void enqueue(void* stream, Launch launch);

}  // namespace tilework::emulator
