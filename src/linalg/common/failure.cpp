#include "linalg/common/failure.hpp"

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/runtime/gpu.hpp>

namespace tilework::detail {

Failures::Failures(const Context& context, Index count)
    : context_(context),
      is_recorded_(is_recording(context)),
      allocator_(is_recorded_ ? context : Context({.device = context.device(), .stream = context.stream()})),
      count_(count),
      slots_(std::in_place, allocator_, count) {
  zero_bytes(context, slots_->data(), count * size_of<Index>);
}

const std::vector<Index>& Failures::on_host() const {
  const std::lock_guard guard(lock_);
  if (std::ssize(fetched_) == count_) return fetched_;
  if (is_recorded_) throw Error("the outcome of a call that was recorded in a graph cannot be read");
  std::vector<Index> slots(count_);
  copy_bytes(context_, slots_->data(), count_ * size_of<Index>, slots.data());
  slots_.reset();
  return fetched_ = std::move(slots);
}

Index first_failure(const Failures& failures, Index member) { return failures.on_host()[member] - 1; }

}  // namespace tilework::detail
