#pragma once

#include <tilework/linalg/outcome.hpp>

namespace tilework {

/// Where kernels record the first pivot that fails, in memory on the data's device. Algorithms pass it down without
/// looking at it, so that they never have to wait for a kernel.
class FailureSlot {
 public:
  static constexpr Index none = -1;

  explicit FailureSlot(Index* first) : first_(first) {}

  /// The slot of a block that starts `count` places further down the diagonal.
  FailureSlot shifted_by(Index count) const {
    FailureSlot slot = *this;
    slot.offset_ += count;
    return slot;
  }

  bool is_set() const { return *first_ != none; }

  /// Panels are factored one after another, so the first record is also the lowest, and needs no lock.
  void record(Index index) const {
    if (!is_set()) *first_ = offset_ + index;
  }

  Outcome outcome(Status if_failed) const { return is_set() ? Outcome(if_failed, *first_) : Outcome(); }

 private:
  Index* first_;
  Index offset_ = 0;
};

}  // namespace tilework
