#include "blas/norm/column_sizes.hpp"
#include "linalg/common/gpu/launches.hpp"
#include "linalg/common/gpu/reflect.hpp"
#include "linalg/common/kernels.hpp"
#include "linalg/common/offload.hpp"

namespace tilework::linalg {

template <Scalar T>
constinit const CommonKernels<T> CommonKernels<T>::on_gpu{
    .copy_band = [](const Context& context, const MatrixView<const T>& source, const MatrixView<T>& destination,
                    Band band) { gpu::copy_members<T>(context, {}, source, destination, band); },
    .shift_exponents = [](const Context& context, const MatrixView<T>& a, int n,
                          Band band) { gpu::copy_members<T>(context, {}, a, a, band, n); },
    .largest_part =
        [](const Context& context, const MatrixView<const T>& a, Band band) {
          return largest_of(blas::measure_columns_on_gpu(context, a, blas::Measure::largest_part, band));
        },
    // Each block is a recursion of its own, whose launches would take longer than multiplying by the zeros.
    .identity_block = [](Index n) { return std::max(uncut_depth, divide_up(n, 4)); }};

TILEWORK_INSTANTIATE_TABLE(CommonKernels, on_gpu)

constinit const Offload Offload::on_gpu{.least_side = gpu::least_to_offload};

}  // namespace tilework::linalg
