#include <tilework/base/error.hpp>

#include "linalg/panels/endpoint.hpp"
#include "runtime/context_state.hpp"

namespace tilework::linalg {
namespace {

void order(const Context& earlier, const Context& later) {
  if (earlier.device() != later.device() || earlier.stream() != later.stream()) Event(earlier).precede(later);
}

}  // namespace

Endpoint::Endpoint(const Context& context, Index panel_buffer_bytes, bool overlaps)
    : bulk(context),
      urgent(overlaps && context.device().is_gpu() ? runtime::urgent_context(context) : context),
      panel_buffer_bytes_(panel_buffer_bytes) {
  panel_buffers_ = device().is_gpu() ? static_cast<std::byte*>(on_gpu_.emplace(bulk, 2 * panel_buffer_bytes).data())
                                     : on_host_.emplace(2 * panel_buffer_bytes).data();
}

Endpoint::~Endpoint() {
  try {
    join_bulk();
    for (const Event& reader : readers_) {
      if (device().is_cpu()) reader.wait();
    }
  } catch (const Error&) {  // The GPU has failed, and the next call will say so.
  }
}

std::byte* Endpoint::claim(Index step) const {
  readers_[step % 2].precede(urgent);
  return panel_buffer(step);
}

void Endpoint::release(Index step) {
  if (urgent.stream() != bulk.stream()) readers_[step % 2] = Event(bulk);
}

void Endpoint::send(Index step, Index bytes, const Endpoint& to) {
  if (&to == this) return;
  const Context& carrier = device().is_gpu() ? urgent : to.urgent;
  std::byte* const room = to.claim(step);
  if (to.device().is_gpu()) order(to.urgent, carrier);
  runtime::queue_copy(carrier, panel_buffer(step), device(), bytes, room, to.device());
  order(carrier, to.urgent);
  if (device().is_cpu()) readers_[step % 2] = Event(carrier);
}

void Endpoint::join_bulk() const { order(urgent, bulk); }
void Endpoint::join_urgent() const { order(bulk, urgent); }

}  // namespace tilework::linalg
