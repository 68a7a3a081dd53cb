#pragma once

#include <mutex>

#include <tilework/runtime/context.hpp>

namespace tilework {

struct Context::State {
  Device device;
  int threads;
  Isa isa;
  std::pmr::memory_resource* scratch;
  void* stream = nullptr;
  std::shared_ptr<void> own_stream = nullptr;
  mutable std::mutex scratch_lock = {};
};

/// A context for the host's part in the work of a GPU context.
inline Context host_side(const Context& context) {
  return Context({.threads = context.state().threads, .isa = context.state().isa});
}

}  // namespace tilework
