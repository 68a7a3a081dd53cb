#include <fmt/format.h>

#include <tilework/base/error.hpp>
#include <tilework/runtime/context.hpp>
#include <tilework/runtime/threads.hpp>

#include "runtime/context_state.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {

std::string to_string(Device device) { return device.is_cpu() ? "cpu" : fmt::format("gpu:{}", device.index()); }

void require_back_end(Device device) {
  if (device.is_gpu())
    throw Error(fmt::format("{} is not available: this build has no GPU back end", to_string(device)));
}

Context::Context(const ContextOptions& options) {
  require_back_end(options.device);
  if (options.threads < 0 || options.threads > max_threads) {
    throw Error(fmt::format("Context: threads is {}, but must be between 0 and {}", options.threads, max_threads));
  }
  const Isa isa = options.isa ? available_isa(to_string(*options.isa), "Context: isa") : default_isa();
  state_.reset(new State{.device = options.device, .threads = options.threads, .isa = isa, .scratch = options.scratch});
}

Device Context::device() const { return state_->device; }
int Context::threads() const { return state_->threads != 0 ? state_->threads : num_threads(); }
Isa Context::isa() const { return state_->isa; }

const Context& default_context() {
  static const Context* const context = new Context;  // Never destroyed: other objects' destructors may still call us.
  return *context;
}

}  // namespace tilework
