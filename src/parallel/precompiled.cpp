#include "parallel/precompiled.hpp"

namespace tilework::detail::gpu {

auto find_precompiled(const CheckedCall& call, const std::type_info& signature) -> void (*)() {
  static const Catalogue* const catalogue = [] {  // Never destroyed: other objects' destructors may still call us.
    auto* const all = new Catalogue;
    if constexpr (TILEWORK_HAS_GPU) {
      for (const auto add : {add_reductions, add_run_reductions, add_scans, add_run_scans, add_moves, add_comparisons,
                             add_radix_sort, add_radix_select, add_finds, add_tables})
        add(*all);
    }
    return all;
  }();
  if (const auto function = catalogue->find(signature)) return function;
  call.refuse(
      "the library's GPU kernels take stored numbers and its own operators; for these arguments, compile the "
      "call with nvcc or hipcc");
}

}  // namespace tilework::detail::gpu
