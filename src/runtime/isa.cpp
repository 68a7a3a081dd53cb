#include <cstdlib>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <tilework/base/error.hpp>
#include <tilework/runtime/isa.hpp>

#include "runtime/dispatch.hpp"

namespace tilework {

using namespace runtime;

std::string_view to_string(Isa isa) {
  switch (isa) {
    case Isa::baseline:
      return "baseline";
    case Isa::avx2:
      return "avx2";
    case Isa::avx512:
      return "avx512";
    case Isa::neon:
      return "neon";
  }
  return "unknown";
}

std::vector<Isa> available_isas() {
  std::vector<Isa> isas;
#if defined(__x86_64__)
  __builtin_cpu_init();  // We may be called from another library's constructor, before the run time has done this.
  const bool baseline = __builtin_cpu_supports("ssse3");
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512vl") &&
                      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  if (TILEWORK_HAS_BASELINE && baseline) isas.push_back(Isa::baseline);
  if (TILEWORK_HAS_AVX2 && avx2) isas.push_back(Isa::avx2);
  if (TILEWORK_HAS_AVX512 && avx512) isas.push_back(Isa::avx512);
#else
  isas.push_back(Isa::neon);
#endif
  return isas;
}

Isa runtime::available_isa(std::string_view name, std::string_view setting) {
  std::vector<std::string_view> names;
  for (const Isa isa : available_isas()) {
    if (to_string(isa) == name) return isa;
    names.push_back(to_string(isa));
  }
  throw Error(fmt::format("{} is '{}', but this processor and build offer {}", setting, name, fmt::join(names, ", ")));
}

Isa default_isa() {
  const char* const requested = std::getenv("TILEWORK_ISA");
  if (requested != nullptr && *requested != '\0') return available_isa(requested, "TILEWORK_ISA");
  const std::vector<Isa> isas = available_isas();
  if (isas.empty()) throw Error("this processor runs none of the instruction sets in this build (the least is SSSE3)");
  return isas.back();
}

}  // namespace tilework
