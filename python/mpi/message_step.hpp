// Messages between two ranks, and their derivatives.
//
// A message that has a tangent ends in a trailer. So its receiver learns whether to expect the tangent, and under what
// tag to return a cotangent; and a receiver that JAX does not differentiate ends the job.
#pragma once

#include "step.hpp"

namespace tilework::python {

struct MessageSettings {
  /// For errors.
  std::string description;
  /// A tangent or a cotangent travels on the side channel.
  bool is_derivative;
  /// Whether a short message is a fault.
  bool is_mapped;
  /// How many times JAX has differentiated the call. Bit k of `tangents` says whether what it sends had a tangent the
  /// k-th time.
  int order, tangents;
};

/// Unless the order is 0, the second output gets a receipt of three int32: the tag for the tangents that this rank
/// sends, that for those that it receives, and the sender's `tangents`.
Step message_step(SharedRanks ranks, CallSettings settings, MessageSettings message);

/// For a receive that JAX does not differentiate. Ends the job if what has arrived has a trailer.
void refuse_trailer(const Context& context, std::span<const std::byte> arrived);

/// What to say if a message is too long for its template.
std::string too_long_for(const std::string& call);

}  // namespace tilework::python
