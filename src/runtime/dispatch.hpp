// Tables of kernels, and the choice among them. An algorithm asks `kernels<Table>(context)`, and never for the device.
//
// A table is a struct of function pointers and block sizes. It is filled in for the CPU in one of two ways:
// - for each instruction set, by a file under cpu/, with TILEWORK_PROVIDE_KERNELS (see cpu/simd.hpp);
// - once, as its static member `on_cpu`.
// If it also serves GPUs, it has a static member `on_gpu`. A build without a GPU never refers to that.
#pragma once

#include <string_view>

#include "runtime/context_state.hpp"

namespace tilework::runtime {

template <class Table, Isa>
struct Compiled {
  static const Table table;
};

template <class Table>
const Table& simd_kernels(const Context& context) {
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

/// For data that lies on this device, whatever the context's is.
template <class Table>
const Table& kernels([[maybe_unused]] Device device) {
  if constexpr (TILEWORK_HAS_GPU) {
    if (device.is_gpu()) return Table::on_gpu;
  }
  return Table::on_cpu;
}

template <class Table>
const Table& kernels(const Context& context) {
  if constexpr (TILEWORK_HAS_GPU && requires { Table::on_gpu; }) {
    if (context.state().device.is_gpu()) return Table::on_gpu;
  }
  if constexpr (requires { Table::on_cpu; }) {
    return Table::on_cpu;
  } else {
    return simd_kernels<Table>(context);
  }
}

/// Instantiates a table's `on_cpu` or `on_gpu` for each real type, or for each scalar type.
#define TILEWORK_INSTANTIATE_REAL_TABLE(Table, member) \
  template const Table<float> Table<float>::member;    \
  template const Table<double> Table<double>::member;
#define TILEWORK_INSTANTIATE_TABLE(Table, member)                               \
  TILEWORK_INSTANTIATE_REAL_TABLE(Table, member)                                \
  template const Table<std::complex<float>> Table<std::complex<float>>::member; \
  template const Table<std::complex<double>> Table<std::complex<double>>::member;

/// The available instruction set called `name`. Otherwise throws, blaming `setting`.
Isa available_isa(std::string_view name, std::string_view setting);

}  // namespace tilework::runtime
