#pragma once

#include <boost/context/detail/fcontext.hpp>

namespace tilework::emulator {

/// A stack to run a function on. It may be abandoned half way, and started again. Boost's own fiber class would unwind
/// it instead, and needs a system call for each switch if the address sanitizer is to follow.
class Fiber {
 public:
  Fiber();
  ~Fiber();
  Fiber(const Fiber&) = delete;
  Fiber& operator=(const Fiber&) = delete;

  /// The function must not return or throw.
  void start(void (*function)());
  void resume();
  /// From within the fiber, back to whoever resumed it.
  void suspend();

 private:
  static void enter(boost::context::detail::transfer_t from);

  char* stack_;
  void (*function_)() = nullptr;
  /// Whichever of the fiber and its resumer is not running.
  boost::context::detail::fcontext_t other_ = nullptr;
  const void* resumers_stack_ = nullptr;
  std::size_t resumers_stack_bytes_ = 0;
  /// The lowest address in use when it was last suspended.
  char* deepest_ = nullptr;
};

}  // namespace tilework::emulator
