#pragma once

#include <string>

#include <tilework/base/api.hpp>

namespace tilework {

inline constexpr int max_threads = 1024;

struct ThreadChoice {
  int count = 1;
  std::string reason;
};

/// The thread count that the process starts with, and why: TILEWORK_NUM_THREADS; else what the affinity mask and the
/// cgroup quota allow, shared among the node's unbound MPI ranks and capped by OMP_NUM_THREADS.
TILEWORK_API const ThreadChoice& initial_threads();

/// The thread count of every context that does not fix its own.
TILEWORK_API int num_threads();

/// Sets that count for later calls; 0 restores the initial one. No result depends on it.
TILEWORK_API void set_num_threads(int count);

/// Keeps num_threads() within what `limit` returns each time, unless TILEWORK_NUM_THREADS or set_num_threads fixes it.
/// A drop-in BLAS follows its host's setting in this way. Null removes the limit.
TILEWORK_API void limit_threads_by(int (*limit)());

}  // namespace tilework
