#include <vector>

#include <tilework/array/array.hpp>
#include <tilework/blas/norm.hpp>
#include <tilework/runtime/parallel.hpp>

#include "array/checks.hpp"
#include "blas/norm/column_sizes.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {

using namespace blas;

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
std::vector<Real<T>> sum_columns(const Context& context, const MatrixView<const T>& a) {
  const auto add_column_sums = runtime::kernels<ColumnSumKernels<T>>(context).add_column_sums;
  return gather_sums(context, a,
                     [&](Range cols, Real<T>* sums) { add_column_sums(a.col_range(cols.first, cols.count), sums); });
}

template <Scalar T>
std::vector<Real<T>> sum_hermitian(const Context& context, const MatrixView<const T>& l) {
  const auto add_column_sums = runtime::kernels<ColumnSumKernels<T>>(context).add_column_sums;
  // What lies above the diagonal in a column is stored to the left of it in the row.
  return gather_sums(context, l, [&](Range cols, Real<T>* sums) {
    add_column_sums(l.block(cols.first, 0, cols.count, cols.first).transposed(), sums);
    add_column_sums(l.col_range(cols.first, cols.count).rows_from(cols.end()), sums);
    const MatrixView<const T> corner = l.block(cols.first, cols.first, cols.count, cols.count);
    for (Index j = 0; j < cols.count; ++j) {
      sums[j] += std::abs(std::real(corner(j, j)));
      add_column_sums(corner.col_range(j, 1).rows_from(j + 1), sums + j);
      add_column_sums(corner.block(j, 0, 1, j).transposed(), sums + j);
    }
  });
}

/// A norm is computed on the device that holds the matrix.
template <Scalar T>
std::vector<Real<T>> checked_sums(const char* name, const Context& context, const MatrixView<const T>& a) {
  array::CallChecker(name, context).reads({{"a", a}});
  return runtime::kernels<NormKernels<T>>(a.device())
      .column_sums(a.device().is_cpu() ? runtime::host_context(context) : context, a);
}

}  // namespace

template <Scalar T>
constinit const NormKernels<T> blas::NormKernels<T>::on_cpu{.column_sums = sum_columns<T>,
                                                            .hermitian_sums = sum_hermitian<T>};

template <Scalar T>
std::vector<Real<T>> detail::column_sums(const Context& context, const MatrixView<const T>& a) {
  return checked_sums("column_sums", context, a);
}

template <Scalar T>
Real<T> detail::one_norm(const Context& context, const MatrixView<const T>& a) {
  return largest_of(checked_sums("norm", context, a));
}

template <Scalar T>
Real<T> detail::hermitian_norm(const Context& context, const Triangular<const T>& a) {
  const array::CallChecker call("hermitian_norm", context);
  call.require_hermitian({"a", a.matrix}, a.diagonal);
  call.reads({{"a", a.matrix}});
  const MatrixView<const T> l = a.as_lower().matrix;
  const Context worker = l.device().is_cpu() ? runtime::host_context(context) : context;
  return largest_of(runtime::kernels<NormKernels<T>>(worker).hermitian_sums(worker, l));
}

TILEWORK_INSTANTIATE_TABLE(blas::NormKernels, on_cpu)
TILEWORK_INSTANTIATE(detail::column_sums)
TILEWORK_INSTANTIATE(detail::one_norm)
TILEWORK_INSTANTIATE(detail::hermitian_norm)

}  // namespace tilework
