#pragma once

#include <tilework/runtime/context.hpp>
#include <tilework/runtime/memory.hpp>

#include "base/arithmetic.hpp"

namespace tilework {

/// Uninitialised bytes on a context's device, borrowed until the end of the scope. On the CPU each thread keeps what it
/// has used, so that a repeated call allocates nothing and takes no lock.
class ScratchBytes {
 public:
  ScratchBytes(const Context& context, Index bytes) {
    if (bytes > 0) borrow(context, bytes);
  }
  ~ScratchBytes() {
    if (block_) give_back();
  }
  ScratchBytes(const ScratchBytes&) = delete;
  ScratchBytes& operator=(const ScratchBytes&) = delete;

  void* data() const { return block_.get(); }

 private:
  void borrow(const Context& context, Index bytes);
  void give_back() noexcept;

  detail::Allocation block_;
};

template <class T>
class Scratch {
 public:
  Scratch(const Context& context, Index count) : bytes_(context, count * size_of<T>) {}

  T* data() const { return static_cast<T*>(bytes_.data()); }

 private:
  ScratchBytes bytes_;
};

/// The column stride for a scratch matrix: an odd number of cache lines, so that a row is spread over all cache sets.
template <class T>
constexpr Index padded_stride(Index rows) {
  return (round_up(rows * size_of<T>, cache_line) | cache_line) / size_of<T>;
}

}  // namespace tilework
