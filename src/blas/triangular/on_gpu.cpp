#include "blas/triangular/diagonal_blocks.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::blas {

template <Scalar T>
constinit const DiagonalBlockKernels<T> DiagonalBlockKernels<T>::on_gpu{
    .expand = [](const Context& context, const Triangular<const T>& a, Mirror mirror,
                 const MatrixView<T>& full) { expand_on_gpu(context, a, mirror, full.data()); },
    .substitution_size = gpu_triangle_size_for_few,
    .strips_size = gpu_triangle_size<sizeof(T)>,
    .solve = [](const Context& context, const Triangular<const T>& u, const MatrixView<T>& b,
                Method method) { substitute_on_gpu(context, u, b, method == Method::substitution); },
    // A few large products take less time than many launches.
    .hermitian_size = [](Index /*cols*/) { return Index{2048}; },
    .strip_rows = [](Index rows) { return rows; },
    .strip_cols = [](Index cols, Index /*column_bytes*/) { return cols; }};

TILEWORK_INSTANTIATE_TABLE(DiagonalBlockKernels, on_gpu)

}  // namespace tilework::blas
