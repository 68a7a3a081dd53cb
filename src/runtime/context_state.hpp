// The private state behind a Context, and the contexts that the library derives from one.
#pragma once

#include <mutex>

#include <tilework/runtime/context.hpp>

struct tilework::Context::State {
  Device device;
  int threads;
  Isa isa;
  std::pmr::memory_resource* scratch;
  void* stream = nullptr;
  std::shared_ptr<void> own_stream = nullptr;
  std::function<void()> poll = nullptr;
  mutable std::mutex scratch_lock = {};
  mutable std::once_flag urgent_once = {};
  mutable std::shared_ptr<void> urgent_stream = nullptr;
  mutable std::optional<Context> urgent = std::nullopt;
};

namespace tilework::runtime {

/// Calls the user's `poll` callback, which may throw to cancel a long operation.
inline void poll(const Context& context) {
  if (context.state().poll) context.state().poll();
}

/// A context with a high-priority stream on the same GPU, for short work on the critical path. It lives as long as
/// `context`.
const Context& urgent_context(const Context& context);

/// A CPU context with the settings of `context`, for the part of an operation that runs on the host.
inline Context host_context(const Context& context) {
  if (context.state().device.is_cpu()) return context;
  return Context({.threads = context.state().threads, .isa = context.state().isa, .poll = context.state().poll});
}

}  // namespace tilework::runtime
