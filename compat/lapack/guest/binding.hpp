// libtilework_guest is what `tilework run` and `tilework enable` load into a program. It holds a stub for each name
// that a BLAS or LAPACK routine may have, and needs only the C library. The first call loads libtilework_lapack.
#pragma once

#include <atomic>
#include <cstdint>

namespace tilework::guest {

/// Where a stub sends the calls that come from one range of addresses. One process may hold libraries that mean
/// different things by `dgesv_`, so each is bound by itself. stubs.cpp depends on the order of these fields.
struct Binding {
  const Binding* next;
  std::uintptr_t begin;
  std::uintptr_t end;
  void* target;
};

using Bindings = std::atomic<const Binding*>;

#pragma GCC visibility push(hidden)
extern "C" {

/// Each of these has one element for each stub.
extern Bindings tilework_guest_bindings[];
extern const char tilework_guest_names[][32];

/// Adds the binding for a call that will return to `site`, and returns its target.
void* tilework_guest_bind(Bindings* bindings, std::uintptr_t site);
}
#pragma GCC visibility pop

}  // namespace tilework::guest
