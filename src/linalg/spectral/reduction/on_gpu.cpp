#include "linalg/spectral/reduction/gpu/launches.hpp"
#include "linalg/spectral/reduction/reductions.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

template <Scalar T>
constinit const TridiagonalKernels<T> TridiagonalKernels<T>::on_gpu{
    .panel_width = [](Index n) { return std::min(gpu::reduction_width, n); },
    .reduce_panel = gpu::reduce_panel<T>,
    .has_two_stages = false,
    .largest_unhalved = std::numeric_limits<Index>::max()};

TILEWORK_INSTANTIATE_TABLE(TridiagonalKernels, on_gpu)

}  // namespace tilework::linalg
