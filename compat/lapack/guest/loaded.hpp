// The program and the libraries that it has loaded.
#pragma once

#include <climits>
#include <cstdint>

namespace tilework::guest {

/// One of them, or none.
struct Loaded {
  std::uintptr_t begin = 0;
  std::uintptr_t end = 0;
  /// Empty for the program itself.
  char path[PATH_MAX] = "";

  bool exists() const { return end != 0; }
  /// Looks in this library and in those that it depends on. Our own stubs do not count.
  void* find(const char* symbol) const;
  /// Keeps the library loaded for good, so that what `find` gave stays valid.
  void keep() const;
};

Loaded loaded_at(std::uintptr_t address);

/// The definition that `caller` would have reached without us, or null.
void* find_displaced(const char* symbol, const Loaded& caller);

}  // namespace tilework::guest
