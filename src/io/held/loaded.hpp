// Libraries that only one format needs are loaded at run time, so that no other program has to have them or wait for
// them.
#pragma once

#include <dlfcn.h>

#include "io/file/input.hpp"

/// A function of a loaded library, with the type that its header gives it.
#define TILEWORK_LOADED(library, function) reinterpret_cast<decltype(&function)>(dlsym(library, #function))

namespace tilework::io {

/// It is never unloaded.
inline void* load_library(const Input& input, const char* soname) {
  void* const library = dlopen(soname, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr) input.refuse(0, "reading it needs {}, which is not installed", soname);
  return library;
}

}  // namespace tilework::io
