// Run-time choice of CPU kernels.
//
// A layer declares a table of function pointers, and its files under cpu/ are compiled once for each instruction set.
// Each compilation fills the table in and publishes it with TILEWORK_PROVIDE_KERNELS (see cpu/simd.hpp).
#pragma once

#include <string_view>

#include "runtime/context_state.hpp"

namespace tilework {

template <class Table, Isa>
struct Compiled {
  static const Table table;
};

template <class Table>
const Table& kernels(const Context& context) {
  switch (context.state().isa) {
#if TILEWORK_HAS_AVX512
    case Isa::avx512:
      return Compiled<Table, Isa::avx512>::table;
#endif
#if TILEWORK_HAS_AVX2
    case Isa::avx2:
      return Compiled<Table, Isa::avx2>::table;
#endif
#if TILEWORK_HAS_BASELINE
    case Isa::baseline:
      return Compiled<Table, Isa::baseline>::table;
#endif
#if TILEWORK_HAS_NEON
    case Isa::neon:
      return Compiled<Table, Isa::neon>::table;
#endif
    default:
      __builtin_unreachable();  // A context holds only an available instruction set.
  }
}

/// The available instruction set called `name`. Otherwise throws, blaming `setting`.
Isa available_isa(std::string_view name, std::string_view setting);

}  // namespace tilework
