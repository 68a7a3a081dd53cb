#pragma once

#include <mutex>

#include <tilework/runtime/context.hpp>

namespace tilework {

struct Context::State {
  Device device;
  int threads;
  Isa isa;
  std::pmr::memory_resource* scratch;
  mutable std::mutex scratch_lock = {};
};

/// Throws unless this build can run on `device`.
void require_back_end(Device device);

}  // namespace tilework
