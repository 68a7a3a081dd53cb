#include <vector>

#include <tilework/array/array.hpp>
#include <tilework/blas/norm.hpp>
#include <tilework/runtime/parallel.hpp>

#include "array/checks.hpp"
#include "blas/column_sizes.hpp"
#include "blas/kernels.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {
namespace {

/// The column sums, where `add_sums(columns, sums)` finds those of a range of columns.
template <Scalar T, class AddSums>
std::vector<Real<T>> gather_sums(const Context& context, const MatrixView<const T>& a, const AddSums& add_sums) {
  constexpr double elements_per_thread = 1 << 16;
  constexpr Index columns_per_task = 256;
  std::vector<Real<T>> sums(a.cols());
  if (a.empty()) return sums;
  const int threads = threads_for(context, static_cast<double>(a.size()), elements_per_thread);
  parallel_for_blocks(threads, a.cols(), columns_per_task, [&](Index first, Index count) {
    add_sums(Range{first, count}, sums.data() + first);
  });
  return sums;
}

template <Scalar T>
Real<T> hermitian_norm_on_gpu(const Context& context, const MatrixView<const T>& l) {
  if (!TILEWORK_HAS_GPU) return 0;  // Even an unoptimised build then refers to no kernel.
  std::vector<Real<T>> sums = measure_columns_on_gpu(context, l, Measure::sum, {.lowest = 1});
  const std::vector<Real<T>> mirrored = measure_columns_on_gpu(context, l.transposed(), Measure::sum, {.highest = -1});
  const Vector<T> diagonal = to_host(context, l.diagonal());
  for (Index j = 0; j < l.cols(); ++j) sums[j] += mirrored[j] + std::abs(std::real(diagonal(j)));
  return largest_of(sums);
}

}  // namespace

template <Scalar T>
std::vector<Real<T>> sum_columns(const Context& context, const MatrixView<const T>& a) {
  const auto add_column_sums = kernels<NormKernels<T>>(context).add_column_sums;
  return gather_sums(context, a,
                     [&](Range cols, Real<T>* sums) { add_column_sums(a.col_range(cols.first, cols.count), sums); });
}

template <Scalar T>
Real<T> detail::one_norm(const Context& context, const MatrixView<const T>& a) {
  Call("norm", context).reads({{"a", a}});
  if (TILEWORK_ON_GPU(context)) {
    return a.device().is_cpu() ? detail::one_norm<T>(host_side(context), a)
                               : largest_of(measure_columns_on_gpu(context, a, Measure::sum));
  }
  return largest_of(sum_columns(context, a));
}

template <Scalar T>
Real<T> detail::hermitian_norm(const Context& context, const Triangular<const T>& a) {
  const Call call("hermitian_norm", context);
  call.require_hermitian({"a", a.matrix}, a.diagonal);
  call.reads({{"a", a.matrix}});
  const MatrixView<const T> l = a.as_lower().matrix;
  if (TILEWORK_ON_GPU(context))
    return l.device().is_cpu() ? detail::hermitian_norm<T>(host_side(context), a) : hermitian_norm_on_gpu(context, l);
  const auto add_column_sums = kernels<NormKernels<T>>(context).add_column_sums;
  // What lies above the diagonal in a column is stored to the left of it in the row.
  return largest_of(gather_sums(context, l, [&](Range cols, Real<T>* sums) {
    add_column_sums(l.block(cols.first, 0, cols.count, cols.first).transposed(), sums);
    add_column_sums(l.col_range(cols.first, cols.count).rows_from(cols.end()), sums);
    const MatrixView<const T> corner = l.block(cols.first, cols.first, cols.count, cols.count);
    for (Index j = 0; j < cols.count; ++j) {
      sums[j] += std::abs(std::real(corner(j, j)));
      add_column_sums(corner.col_range(j, 1).rows_from(j + 1), sums + j);
      add_column_sums(corner.block(j, 0, 1, j).transposed(), sums + j);
    }
  }));
}

TILEWORK_INSTANTIATE(sum_columns)
#define INSTANTIATE(T)                                                           \
  template Real<T> detail::one_norm(const Context&, const MatrixView<const T>&); \
  template Real<T> detail::hermitian_norm(const Context&, const Triangular<const T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
