#pragma once

#include <tilework/runtime/context.hpp>
#include <tilework/runtime/memory.hpp>

namespace tilework {

/// Uninitialised bytes, aligned to a cache line and borrowed until the end of the scope. Unless the context has memory
/// of its own, each thread keeps what it has used, so that a repeated call allocates nothing and takes no lock.
/// A GPU context lends device memory from a pool, for the work that is queued on it within the scope.
class TILEWORK_API ScratchBytes {
 public:
  ScratchBytes(const Context& context, Index bytes) {
    if (bytes > 0) borrow(context, bytes);
  }
  /// Host memory from the calling thread's cache.
  explicit ScratchBytes(Index bytes) {
    if (bytes > 0) borrow_from_thread(bytes);
  }
  ~ScratchBytes() {
    if (data_ != nullptr) give_back();
  }
  ScratchBytes(const ScratchBytes&) = delete;
  ScratchBytes& operator=(const ScratchBytes&) = delete;

  void* data() const { return data_; }

 private:
  void borrow(const Context& context, Index bytes);
  void borrow_from_thread(Index bytes);
  void give_back() noexcept;

  void* data_ = nullptr;
  Index bytes_ = 0;
  /// Null if the memory is the thread's.
  const Context::State* lender_ = nullptr;
};

template <class T>
class Scratch {
 public:
  Scratch(const Context& context, Index count) : bytes_(context, bytes_for(count)) {}

  T* data() const { return static_cast<T*>(bytes_.data()); }

 private:
  /// Too many items become too many bytes to allocate, rather than wrapping around.
  static Index bytes_for(Index count) {
    return __builtin_mul_overflow(count, sizeof(T), &count) ? std::numeric_limits<Index>::max() : count;
  }

  ScratchBytes bytes_;
};

}  // namespace tilework
