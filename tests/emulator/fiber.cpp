#include "fiber.hpp"

#include <new>

#include <sanitizer/asan_interface.h>
#include <sys/mman.h>

namespace tilework::emulator {
namespace {

using boost::context::detail::jump_fcontext;

/// The sanitizer makes frames several times as large. The lowest page is a guard.
constexpr std::size_t stack_bytes = std::size_t{128} * 1024;
constexpr std::size_t guard_bytes = 4096;

#if TILEWORK_ADDRESS_SANITIZER
constexpr auto start_switch = __sanitizer_start_switch_fiber;
constexpr auto finish_switch = __sanitizer_finish_switch_fiber;
#else
void start_switch(void** /*state*/, const void* /*stack*/, std::size_t /*bytes*/) {}
void finish_switch(void* /*state*/, const void** /*stack*/, std::size_t* /*bytes*/) {}
#endif

}  // namespace

Fiber::Fiber()
    : stack_(
          static_cast<char*>(mmap(nullptr, stack_bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
  if (stack_ == MAP_FAILED) throw std::bad_alloc();
  mprotect(stack_, guard_bytes, PROT_NONE);
}

Fiber::~Fiber() {
  ASAN_UNPOISON_MEMORY_REGION(stack_, stack_bytes);
  munmap(stack_, stack_bytes);
}

void Fiber::start(void (*function)()) {
  if (deepest_ != nullptr) ASAN_UNPOISON_MEMORY_REGION(deepest_, stack_ + stack_bytes - deepest_);
  function_ = function;
  other_ = boost::context::detail::make_fcontext(stack_ + stack_bytes, stack_bytes, enter);
}

void Fiber::enter(boost::context::detail::transfer_t from) {
  auto& self = *static_cast<Fiber*>(from.data);
  self.other_ = from.fctx;
  finish_switch(nullptr, &self.resumers_stack_, &self.resumers_stack_bytes_);
  self.function_();
}

void Fiber::resume() {
  void* state = nullptr;
  start_switch(&state, stack_, stack_bytes);
  other_ = jump_fcontext(other_, this).fctx;
  finish_switch(state, nullptr, nullptr);
  deepest_ = static_cast<char*>(other_);
}

void Fiber::suspend() {
  void* state = nullptr;
  start_switch(&state, resumers_stack_, resumers_stack_bytes_);
  other_ = jump_fcontext(other_, this).fctx;
  finish_switch(state, &resumers_stack_, &resumers_stack_bytes_);
}

}  // namespace tilework::emulator
