#include <map>

#include <fmt/format.h>

#include <tilework/base/error.hpp>
#include <tilework/runtime/context.hpp>
#include <tilework/runtime/threads.hpp>

#include "runtime/context_state.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/driver.hpp"
#include "runtime/pending_work.hpp"
#include "runtime/staging.hpp"

namespace tilework {

using namespace runtime;

std::string to_string(Device device) { return device.is_cpu() ? "cpu" : fmt::format("gpu:{}", device.index()); }

Context::Context(const ContextOptions& options) {
  require_device(options.device);
  if (options.stream && options.device.is_cpu()) throw Error("Context: it has a stream, so its device must be a GPU");
  if (options.threads < 0 || options.threads > max_threads) {
    throw Error(fmt::format("Context: threads is {}, but must be between 0 and {}", options.threads, max_threads));
  }
  const Isa isa = options.isa ? available_isa(to_string(*options.isa), "Context: isa") : default_isa();
  std::shared_ptr<void> own_stream;
  if (options.device.is_gpu()) {
    const detail::CurrentGpu scope(options.device);
    if (options.stream) {
      driver().adopt(*options.stream);
    } else {
      own_stream = create_own_stream(options.device, StreamKind::ordinary);
    }
  }
  state_.reset(new State{.device = options.device,
                         .threads = options.threads,
                         .isa = isa,
                         .scratch = options.scratch,
                         .stream = options.stream.value_or(own_stream.get()),
                         .own_stream = own_stream,
                         .poll = options.poll});
}

Device Context::device() const { return state_->device; }
int Context::threads() const { return state_->threads != 0 ? state_->threads : num_threads(); }
Isa Context::isa() const { return state_->isa; }
void* Context::stream() const { return state_->stream; }

void Context::synchronize() const {
  if (device().is_cpu()) return;
  require_able_to_wait(*this);
  const detail::CurrentGpu scope(device());
  driver().synchronize(stream());
}

const Context& runtime::urgent_context(const Context& context) {
  const Context::State& state = context.state();
  std::call_once(state.urgent_once, [&] {
    const detail::CurrentGpu scope(state.device);
    state.urgent_stream = create_own_stream(state.device, StreamKind::urgent);
    state.urgent.emplace(ContextOptions{state.device, state.threads, state.isa, nullptr, state.urgent_stream.get()});
  });
  return *state.urgent;
}

const Context& default_context() {
  static const Context* const context = new Context;  // Never destroyed: other objects' destructors may still call us.
  return *context;
}

const Context& default_context(Device device) {
  if (device.is_cpu()) return default_context();
  static std::mutex lock;
  static auto* const contexts = new std::map<int, Context>;
  const std::lock_guard guard(lock);
  return contexts->try_emplace(device.index(), ContextOptions{.device = device}).first->second;
}

}  // namespace tilework
