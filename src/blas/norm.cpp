#include <vector>

#include <tilework/blas/norm.hpp>
#include <tilework/runtime/parallel.hpp>

#include "array/checks.hpp"
#include "blas/kernels.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {
namespace {

/// The largest column sum, where `add_sums(columns, sums)` finds those of a range of columns.
template <Scalar T, class AddSums>
Real<T> largest_column_sum(const Context& context, const MatrixView<const T>& a, const AddSums& add_sums) {
  constexpr double elements_per_thread = 1 << 16;
  constexpr Index columns_per_task = 256;
  if (a.empty()) return 0;
  std::vector<Real<T>> sums(a.cols());
  const int threads = threads_for(context, static_cast<double>(a.size()), elements_per_thread);
  parallel_for_blocks(threads, a.cols(), columns_per_task, [&](Index first, Index count) {
    add_sums(Range{first, count}, sums.data() + first);
  });
  Real<T> largest = 0;
  for (const Real<T> sum : sums) {
    if (sum > largest || std::isnan(sum)) largest = sum;
  }
  return largest;
}

}  // namespace

template <Scalar T>
Real<T> detail::one_norm(const Context& context, const MatrixView<const T>& a) {
  Call("norm", context).reads({{"a", a}});
  const auto add_column_sums = kernels<NormKernels<T>>(context).add_column_sums;
  return largest_column_sum(
      context, a, [&](Range cols, Real<T>* sums) { add_column_sums(a.col_range(cols.first, cols.count), sums); });
}

template <Scalar T>
Real<T> detail::hermitian_norm(const Context& context, const Triangular<const T>& a) {
  const Call call("hermitian_norm", context);
  call.require_hermitian({"a", a.matrix}, a.diagonal);
  call.reads({{"a", a.matrix}});
  const MatrixView<const T> l = a.as_lower().matrix;
  const auto add_column_sums = kernels<NormKernels<T>>(context).add_column_sums;
  // What lies above the diagonal in a column is stored to the left of it in the row.
  return largest_column_sum(context, l, [&](Range cols, Real<T>* sums) {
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

#define INSTANTIATE(T)                                                           \
  template Real<T> detail::one_norm(const Context&, const MatrixView<const T>&); \
  template Real<T> detail::hermitian_norm(const Context&, const Triangular<const T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
