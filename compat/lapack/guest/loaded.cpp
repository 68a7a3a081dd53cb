#include "lapack/guest/loaded.hpp"

#include <algorithm>
#include <cstdio>

#include <dlfcn.h>
#include <link.h>

namespace tilework::guest {
namespace {

/// The first whose extent `is_wanted`. The loader's list is locked meanwhile, so nothing may be opened from there.
template <class Predicate>
Loaded first_loaded(Predicate is_wanted) {
  struct Search {
    Predicate& is_wanted;
    Loaded found;
  } search{is_wanted, {}};
  const auto visit = [](dl_phdr_info* object, std::size_t /*size*/, void* state) {
    std::uintptr_t begin = UINTPTR_MAX, end = 0;
    for (int k = 0; k < object->dlpi_phnum; ++k) {
      const ElfW(Phdr)& segment = object->dlpi_phdr[k];
      if (segment.p_type != PT_LOAD) continue;
      begin = std::min(begin, object->dlpi_addr + segment.p_vaddr);
      end = std::max(end, object->dlpi_addr + segment.p_vaddr + segment.p_memsz);
    }
    auto& [wants, found] = *static_cast<Search*>(state);
    if (!wants(begin, end)) return 0;
    found.begin = begin;
    found.end = end;
    std::snprintf(found.path, sizeof found.path, "%s", object->dlpi_name);
    return 1;
  };
  dl_iterate_phdr(visit, &search);
  return search.found;
}

void* unless_ours(void* definition) {
  const auto address = reinterpret_cast<std::uintptr_t>(definition);
  const Loaded ours = loaded_at(reinterpret_cast<std::uintptr_t>(&loaded_at));
  return ours.begin <= address && address < ours.end ? nullptr : definition;
}

}  // namespace

void* Loaded::find(const char* symbol) const {
  void* const handle = path[0] != '\0' ? dlopen(path, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (handle == nullptr) return nullptr;
  void* const definition = dlsym(handle, symbol);
  dlclose(handle);
  return unless_ours(definition);
}

void Loaded::keep() const { dlopen(path, RTLD_LAZY | RTLD_NOLOAD); }

Loaded loaded_at(std::uintptr_t address) {
  return first_loaded([&](std::uintptr_t begin, std::uintptr_t end) { return begin <= address && address < end; });
}

void* find_displaced(const char* symbol, const Loaded& caller) {
  if (void* const global = dlsym(RTLD_NEXT, symbol)) return global;
  if (void* const local = caller.find(symbol)) return local;
  // A wrapper that ends in a jump has left no trace of itself. It is one of the others.
  for (int place = 0;; ++place) {
    int passed = 0;
    const Loaded other = first_loaded([&](std::uintptr_t, std::uintptr_t) { return passed++ == place; });
    if (!other.exists()) return nullptr;
    if (void* const definition = other.find(symbol)) return definition;
  }
}

}  // namespace tilework::guest
