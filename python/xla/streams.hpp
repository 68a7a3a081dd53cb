#pragma once

#include <map>
#include <mutex>

#include <tilework/runtime/context.hpp>

namespace tilework::python {

/// A context on one of XLA's streams. It is never destroyed: programs may still be running at exit.
inline const Context& context_for(std::int32_t gpu, void* stream) {
  static std::mutex lock;
  static auto* const contexts = new std::map<std::pair<std::int32_t, void*>, Context>;
  const ContextOptions options{.device = Device::gpu(gpu), .stream = stream};
  const std::lock_guard guard(lock);
  return contexts->try_emplace({gpu, stream}, options).first->second;
}

}  // namespace tilework::python
