// Ctrl-C during a long call. Python runs signal handlers only on its main thread, and only with the GIL.
#include <atomic>
#include <chrono>

#include <pthread.h>

#include "bindings.hpp"

namespace tilework::python {
namespace {

using Clock = std::chrono::steady_clock;

/// Taking the GIL from a busy thread takes 5 ms.
constexpr std::chrono::milliseconds between_checks{200};

struct Interrupted : std::exception {};

unsigned long main_thread = 0;
Clock::time_point last_check;
/// Tells the other threads of a call to stop too.
std::atomic<bool> is_interrupted = false;

}  // namespace

bool is_main_thread() { return PyThread_get_thread_ident() == main_thread; }

void check_signals() {
  if (is_interrupted) throw Interrupted();
  if (!is_main_thread() || Clock::now() - last_check < between_checks) return;
  const nb::gil_scoped_acquire gil;
  last_check = Clock::now();
  is_interrupted = PyErr_CheckSignals() != 0;  // Whatever a call inside the handler left there.
  if (is_interrupted) throw Interrupted();
}

const Context& context_on(Device device) {
  if (device.is_gpu() || !is_main_thread()) return default_context(device);
  is_interrupted = false;
  static const Context* const interruptible = new Context({.poll = check_signals});
  return *interruptible;
}

void bind_interrupts() {
  main_thread = nb::cast<unsigned long>(nb::module_::import_("threading").attr("main_thread")().attr("ident"));
  pthread_atfork(nullptr, nullptr, [] { main_thread = PyThread_get_thread_ident(); });
  nb::register_exception_translator([](const std::exception_ptr& exception, void* /*unused*/) {
    try {
      std::rethrow_exception(exception);
    } catch (const Interrupted&) {  // The handler's own exception is already set.
    }
  });
}

}  // namespace tilework::python
