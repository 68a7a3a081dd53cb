// Each element of Y is summed by one thread in the order of storage, so the bits do not depend on the threads.
#include <tilework/runtime/parallel.hpp>
#include <tilework/sparse/product.hpp>

#include "linalg/common/work.hpp"
#include "runtime/dispatch.hpp"
#include "sparse/matrix/checks.hpp"
#include "sparse/matrix/kernels.hpp"

namespace tilework {

using namespace sparse;

namespace {

constexpr double entries_per_thread = 20'000;
constexpr Index lines_per_task = 512;
/// Columns of X that are multiplied in one pass over A.
constexpr Index panel_width = 16;

/// A thread owns a range of rows, and skips the blocks of columns that have no entry there.
template <Scalar T>
void scatter(const ProductKernels<T>& kernel, const Accumulation<T>& product, int threads) {
  const SparseView<T>& a = product.a;
  if (threads == 1) return kernel.scatter_columns(product, {0, a.cols()}, {0, a.rows()});
  std::vector<Indices<2>> reach(divide_up(a.cols(), lines_per_task), {a.rows(), 0});
  parallel_for_blocks(threads, a.cols(), lines_per_task, [&](Index first, Index count) {
    a.indices().visit([&](const auto* indices) {
      const std::span rows(indices + a.pointers()[first], indices + a.pointers()[first + count]);
      if (!rows.empty()) reach[first / lines_per_task] = {std::ranges::min(rows), std::ranges::max(rows)};
    });
  });
  parallel_for_blocks(threads, a.rows(), divide_up(a.rows(), threads), [&](Index first, Index count) {
    for_each_block({0, a.cols()}, lines_per_task, [&](Range cols) {
      const auto [lowest, highest] = reach[cols.first / lines_per_task];
      if (lowest < first + count && highest >= first) kernel.scatter_columns(product, cols, {first, count});
    });
  });
}

template <Scalar T>
void multiply_panel(const Context& context, const SparseView<T>& a, const MatrixView<const T>& x,
                    const MatrixView<T>& y, const Coefficients<T>& coefficients) {
  const auto& kernel = runtime::kernels<ProductKernels<T>>(context);
  const Index width = x.cols();
  const int threads = threads_for(context, static_cast<double>(a.entries() * width), entries_per_thread);
  const MatrixView<const T> factor = x.conjugated(a.is_conjugated());  // Ā·X is the conjugate of A·X̄.
  const bool is_in_place = !factor.is_conjugated() && x.row_stride() == width && (width == 1 || x.col_stride() == 1);
  const Scratch<T> staged(context, is_in_place ? 0 : x.size());
  if (!is_in_place) unchecked::copy(context, factor, row_major(staged.data(), x.rows(), width));
  const Scratch<T> sums(context, y.size());
  const Accumulation<T> product{a, is_in_place ? x.data() : staged.data(), sums.data(), width};
  const auto clear = [&](Index first, Index count) { std::fill_n(sums.data() + first * width, count * width, T{}); };

  const bool by_rows = a.compression() == Compression::rows;
  if (!by_rows) {
    parallel_for_blocks(threads, a.rows(), 16 * lines_per_task, clear);
    scatter(kernel, product, threads);
  }
  parallel_for_blocks(threads, a.rows(), lines_per_task, [&](Index first, Index count) {
    if (by_rows) {
      clear(first, count);
      kernel.gather_rows(product, {first, count});
    }
    const MatrixView<const T> found = row_major(sums.data(), y.rows(), width).conjugated(a.is_conjugated());
    const auto [alpha, beta] = coefficients;
    for (Index j = 0; j < width; ++j) {
      for (Index i = first; i < first + count; ++i)
        y(i, j) = times(alpha, found(i, j)) + (beta == T{} ? T{} : times(beta, y(i, j)));
    }
  });
}

/// Whether `update_rows` can take the operands as they lie.
template <Scalar T>
bool is_plain_update(const SparseView<T>& a, const MatrixView<const T>& x, const MatrixView<T>& y) {
  return a.compression() == Compression::rows && !a.is_conjugated() && x.cols() == 1 && !x.is_conjugated() &&
         x.row_stride() == 1 && y.row_stride() == 1;
}

}  // namespace

// Each task has about the same number of entries and rows together.
template <Scalar T>
void sparse::update_rows(const Context& context, const SparseView<T>& a, const RowUpdate<T>& update) {
  constexpr Index tasks_per_thread = 4;
  const auto& kernel = runtime::kernels<ProductKernels<T>>(context);
  const Index work = a.entries() + a.rows();
  const int threads = threads_for(context, static_cast<double>(work), entries_per_thread);
  if (threads == 1) return kernel.update_rows(a, update, {0, a.rows()});
  const Index tasks = threads * tasks_per_thread;
  const auto first_row_of = [&](Index task) {
    const auto is_before = [&](Index i) { return a.pointers()[i] + i < task * work / tasks; };
    return *std::ranges::partition_point(std::views::iota(Index{0}, a.rows() + 1), is_before);
  };
  parallel_for(threads, tasks, [&](Index task) {
    const Index first = first_row_of(task);
    kernel.update_rows(a, update, {first, first_row_of(task + 1) - first});
  });
}

template <Scalar T>
void sparse_multiply(const Context& context, const SparseView<T>& a, const MatrixArgument<const T>& x,
                     const MatrixArgument<T>& y, const std::type_identity_t<Coefficients<T>>& coefficients) {
  const array::CallChecker call("sparse_multiply", context);
  check_operands(call, a, {"x", x}, {"y", y});
  call.require_apart({"y", y}, {{"x", x}, {"a", values_of(a)}});
  const Context host = runtime::host_context(context);
  if (a.entries() == 0 || coefficients.alpha == T{}) return blas::scale_matrix<T>(host, coefficients.beta, y);
  if (is_plain_update<T>(a, x, y)) {
    const auto [alpha, beta] = coefficients;
    return update_rows<T>(host, a, {x.data(), y.data(), alpha, beta == T{} ? nullptr : y.data(), beta});
  }
  for_each_block({0, x.cols()}, panel_width, [&](Range cols) {
    runtime::poll(host);
    multiply_panel<T>(host, a, x.col_range(cols.first, cols.count), y.col_range(cols.first, cols.count), coefficients);
  });
}

TILEWORK_INSTANTIATE(sparse::update_rows)
TILEWORK_INSTANTIATE(sparse_multiply)

}  // namespace tilework
