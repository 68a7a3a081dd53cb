#pragma once

#include <mutex>
#include <vector>

#include <tilework/linalg/outcome.hpp>
#include <tilework/runtime/scratch.hpp>

namespace tilework::linalg {

/// Where kernels record the first pivot that fails, in memory on the data's device. Algorithms pass it down without
/// looking at it, so that they never have to wait for a kernel. As in LAPACK's `info`, that memory counts from 1.
class FailureSlot {
 public:
  static constexpr Index none = 0;

  constexpr explicit FailureSlot(Index* first, Index offset = 0) : first_(first), offset_(offset) {}

  /// The slot of a block that starts `count` places further down the diagonal.
  constexpr FailureSlot shifted_by(Index count) const { return FailureSlot(first_, offset_ + count); }
  /// The slots of a batch are neighbours.
  constexpr FailureSlot of_member(Index k) const { return FailureSlot(first_ + k, offset_); }

  constexpr Index* data() const { return first_; }
  constexpr bool is_set() const { return *first_ != none; }

  /// Panels are factored one after another, so the first record is also the lowest, and needs no lock.
  constexpr void record(Index index) const {
    if (!is_set()) *first_ = offset_ + index + 1;
  }

  Outcome outcome(Status if_failed) const { return is_set() ? Outcome(if_failed, *first_ - 1) : Outcome(); }

 private:
  Index* first_;
  Index offset_;
};

}  // namespace tilework::linalg

/// Slots on a GPU, which last until they are read, or as long as the outcomes that may read them.
class tilework::detail::Failures {
 public:
  Failures(const Context& context, Index count);

  Index size() const { return count_; }
  linalg::FailureSlot slot() const { return linalg::FailureSlot(slots_->data()); }

  bool is_queued_on(const Context& other) const {
    return slots_ && other.device() == context_.device() && other.stream() == context_.stream();
  }

  /// While a graph is being recorded, frees the slots: the host could never read them.
  void drop_if_recorded() const {
    if (is_recorded_) slots_.reset();
  }

  /// The first call waits for the GPU.
  const std::vector<Index>& on_host() const;

 private:
  Context context_;
  bool is_recorded_;
  /// The context that allocates the slots. Outside a graph it has the caller's stream but the library's pool, because
  /// the caller's own memory must be returned when a call ends.
  Context allocator_;
  Index count_;
  mutable std::optional<Scratch<Index>> slots_;
  mutable std::mutex lock_;
  mutable std::vector<Index> fetched_;
};
