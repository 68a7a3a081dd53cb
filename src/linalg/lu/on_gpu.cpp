#include "linalg/lu/gpu/launches.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

template <Scalar T>
constinit const LuKernels<T> LuKernels<T>::on_gpu{.leaf_cols = gpu::leaf_cols,
                                                  .factor_leaf = gpu::factor_lu_leaf<T>,
                                                  .swap_rows = gpu::swap_rows<T>,
                                                  .try_panel = gpu::factor_lu_panel<T>};

TILEWORK_INSTANTIATE_TABLE(LuKernels, on_gpu)

}  // namespace tilework::linalg
