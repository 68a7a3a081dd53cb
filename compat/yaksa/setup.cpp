// Starting, stopping and hints. The engine needs none of them.
#include <atomic>

#include <tilework/runtime/context.hpp>

#include "handles.hpp"

using tilework::yaksa::run;

namespace {
std::atomic<int> users = 0;
char no_hints = 0;
}  // namespace

int yaksa_init(yaksa_info_t /*info*/) {
  return run(__func__, {}, [] {
    tilework::default_context().threads();  // Reports a bad TILEWORK_ variable now, and not in the first large pack.
    ++users;
  });
}

int yaksa_finalize() {
  return run(__func__, {}, [] {
    for (int count = users; count > 0;) {
      if (users.compare_exchange_weak(count, count - 1)) return;
    }
    throw tilework::Error("there is no yaksa_init left to match");
  });
}

int yaksa_info_create(yaksa_info_t* info) {
  return run(__func__, {info}, [&] { *info = &no_hints; });
}

int yaksa_info_free(yaksa_info_t /*info*/) { return YAKSA_SUCCESS; }

int yaksa_info_keyval_append(yaksa_info_t /*info*/, const char* /*key*/, const void* /*value*/, unsigned /*length*/) {
  return YAKSA_SUCCESS;
}
