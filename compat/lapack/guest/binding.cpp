#include "lapack/guest/binding.hpp"

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include <dlfcn.h>

#include "lapack/guest/host.hpp"

namespace tilework::guest {
namespace {

/// What a symbol says about its routine.
struct Spelling {
  explicit Spelling(std::string_view symbol) : plain(symbol) {
    if (constexpr std::string_view wheels = "scipy_"; plain.starts_with(wheels)) {
      plain.remove_prefix(wheels.size());
      bits = 32;
    }
    if (plain.ends_with("64_") || plain.ends_with("_64")) {
      plain.remove_suffix(3);
      bits = 64;
    }
  }

  std::string_view plain;
  /// 0 if the name does not tell.
  int bits = 0;
};

/// Null if it cannot be loaded, as into a program that has brought an older C++ runtime.
void* load_library() {
  static std::atomic<bool> has_failed = false;
  if (has_failed) return nullptr;
  void* const library = dlopen(TILEWORK_LAPACK_FILE, RTLD_LAZY | RTLD_LOCAL);
  if (library == nullptr && !has_failed.exchange(true))
    std::fprintf(stderr, "tilework: the program keeps its own BLAS, since ours cannot be loaded: %s\n", dlerror());
  return library;
}

void* find_ours(std::string_view plain, int bits) {
  void* const library = load_library();
  if (library == nullptr) return nullptr;
  reinterpret_cast<void (*)(int (*)())>(dlsym(library, "tilework_follow_threads"))(hosts_threads);
  char symbol[64];
  std::snprintf(symbol, sizeof symbol, "tilework_%d_%.*s", bits, static_cast<int>(plain.size()), plain.data());
  return dlsym(library, symbol);
}

void* choose_target(const char* symbol, const Loaded& caller) {
  void* const displaced = find_displaced(symbol, caller);
  const Loaded host = loaded_at(reinterpret_cast<std::uintptr_t>(displaced));
  const Spelling spelling(symbol);
  int bits = spelling.bits;
  if (bits == 0) bits = host.exists() ? plain_bits_of(host) : TILEWORK_PLAIN_BITS;
  if (void* const ours = bits != 0 ? find_ours(spelling.plain, bits) : nullptr) {
    follow_threads_of(host);
    return ours;
  }
  if (displaced == nullptr) {
    std::fprintf(stderr, "tilework: no library defines %s\n", symbol);
    std::_Exit(127);  // As the loader would.
  }
  host.keep();
  return displaced;
}

}  // namespace

void* tilework_guest_bind(Bindings* bindings, std::uintptr_t site) {
  const Loaded caller = loaded_at(site);
  void* const target = choose_target(tilework_guest_names[bindings - tilework_guest_bindings], caller);
  dlerror();  // The program must not hear of our searches.
  auto* const binding = static_cast<Binding*>(std::malloc(sizeof(Binding)));
  if (binding == nullptr) return target;
  // Code that was compiled at run time lies in no library.
  constexpr std::uintptr_t region = std::uintptr_t{1} << 12;
  const std::uintptr_t start = site - site % region;
  *binding = caller.exists() ? Binding{nullptr, caller.begin, caller.end, target}
                             : Binding{nullptr, start, start + region, target};
  while (!bindings->compare_exchange_weak(binding->next, binding)) {
  }
  return target;  // NOLINT(clang-analyzer-unix.Malloc): the list holds it.
}

}  // namespace tilework::guest
