#pragma once

#include <tilework/runtime/context.hpp>

namespace tilework {

struct Context::State {
  Device device;
  int threads;
  Isa isa;
};

/// Throws unless this build can run on `device`.
void require_back_end(Device device);

}  // namespace tilework
