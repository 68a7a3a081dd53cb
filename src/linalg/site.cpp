#include "linalg/site.hpp"

#include <tilework/base/error.hpp>

#include "runtime/context_state.hpp"

namespace tilework {
namespace {

void order(const Context& earlier, const Context& later) {
  if (earlier.device() != later.device() || earlier.stream() != later.stream()) Event(earlier).precede(later);
}

}  // namespace

Site::Site(const Context& context, Index packet_bytes, bool overlaps)
    : bulk(context),
      urgent(overlaps && context.device().is_gpu() ? urgent_side(context) : context),
      packet_bytes_(packet_bytes) {
  packets_ = device().is_gpu() ? static_cast<std::byte*>(on_gpu_.emplace(bulk, 2 * packet_bytes).data())
                               : on_host_.emplace(2 * packet_bytes).data();
}

Site::~Site() {
  try {
    join_bulk();
    for (const Event& reader : readers_) {
      if (device().is_cpu()) reader.wait();
    }
  } catch (const Error&) {  // The GPU has failed, and the next call will say so.
  }
}

std::byte* Site::claim(Index turn) const {
  readers_[turn % 2].precede(urgent);
  return packet(turn);
}

void Site::release(Index turn) {
  if (urgent.stream() != bulk.stream()) readers_[turn % 2] = Event(bulk);
}

void Site::send(Index turn, Index bytes, const Site& to) {
  if (&to == this) return;
  const Context& carrier = device().is_gpu() ? urgent : to.urgent;
  std::byte* const room = to.claim(turn);
  if (to.device().is_gpu()) order(to.urgent, carrier);
  queue_copy(carrier, packet(turn), device(), bytes, room, to.device());
  order(carrier, to.urgent);
  if (device().is_cpu()) readers_[turn % 2] = Event(carrier);
}

void Site::join_bulk() const { order(urgent, bulk); }
void Site::join_urgent() const { order(bulk, urgent); }

}  // namespace tilework
