// Level 2. Each routine works on contiguous copies of its vectors, which cost little beside a pass over the matrix.
// A conjugated matrix is handled by conjugating those instead: Ā·x is the conjugate of A·x̄.
#include "blas/vector/matrix_vector.hpp"

#include <tilework/blas/banded.hpp>
#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "blas/gemm/product.hpp"
#include "blas/vector/kernels.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {

using namespace blas;

namespace {

using unchecked::Banded;

/// About 10 µs of reading the matrix: enough to repay handing it to another thread.
constexpr Index bytes_per_thread = 256 * kib;

template <Scalar T>
class Dense {
 public:
  /// Zeros.
  Dense(const Context& context, Index size) : storage_(context, size), size_(size) { std::fill_n(data(), size, T{}); }
  Dense(const Context& context, const VectorView<const T>& x) : storage_(context, x.size()), size_(x.size()) {
    for (Index i = 0; i < size_; ++i) data()[i] = x(i);
  }

  T* data() const { return storage_.data(); }
  T& operator[](Index i) const { return data()[i]; }

  /// y = α·this + β·y. If β is 0, y is not read.
  void write(bool conjugated, T alpha, T beta, const VectorView<T>& y) const {
    for (Index i = 0; i < size_; ++i) {
      T value = conjugated ? conjugate(data()[i]) : data()[i];
      if (alpha != T{1}) value = times(alpha, value);
      y(i) = beta == T{} ? value : value + (beta == T{1} ? y(i) : times(beta, y(i)));
    }
  }

 private:
  Scratch<T> storage_;
  Index size_;
};

template <class T>
Range stored_rows(const Banded<T>& a, Index j) {
  return Band{-a.above, a.below}.rows_met(a.rows, {j, 1});
}

/// The stored rows of column j of a triangular matrix, without the diagonal.
template <class T>
Range rows_off_diagonal(const Banded<T>& a, Index j) {
  const Range rows = stored_rows(a, j);
  return {a.below == 0 ? rows.first : j + 1, rows.count - 1};
}

/// Calls `step(x, j, column, rows)` for each column of a triangle, where `rows` are those off the diagonal.
template <Scalar T, class Step>
void sweep(const Context& context, const Banded<const T>& a, bool ascends, const VectorView<T>& vector,
           const Step& step) {
  const Dense<T> x(context, vector.conjugated(a.is_conjugated));
  for (Index k = 0; k < a.cols; ++k) {
    const Index j = ascends ? k : a.cols - 1 - k;
    step(x.data(), j, a.column(j), rows_off_diagonal(a, j));
  }
  x.write(a.is_conjugated, 1, 0, vector);
}

}  // namespace

template <Scalar T>
bool blas::multiply_if_vector(const Context& context, const Product<T>& product) {
  if (product.cols() != 1) return product.rows() == 1 && multiply_if_vector(context, product.transposed());
  const MatrixView<const T>& a = product.a;
  constexpr Index least_run = 32;  // Shorter ones would leave the kernels waiting for their own sums.
  const bool by_rows = a.col_stride() == 1 && a.cols() >= least_run;
  if (product.alpha == T{} || !(by_rows || (a.row_stride() == 1 && a.rows() >= least_run))) return false;

  const auto& kernel = runtime::kernels<VectorKernels<T>>(context);
  const Dense<T> x(context, product.b.col(0).conjugated(a.is_conjugated()));
  const Dense<T> sums(context, a.rows());
  const int threads = threads_for(context, static_cast<double>(a.size() * size_of<T>), bytes_per_thread);
  constexpr Index most_rows = 16 * kib / size_of<T>;  // Their sums stay in the first-level cache.
  const Index rows = even_block(a.rows(), std::min(most_rows, divide_up(a.rows(), threads)), cache_line / size_of<T>);
  // Longer sums would lose digits, so they are cut into runs that are added in double precision.
  const Index longest_run = by_rows ? 16384 : 2048;
  parallel_for_blocks(threads, a.rows(), rows, [&](Index first, Index count) {
    const auto add = [&](Range run) {
      const MatrixView<const T> part = a.block(first, run.first, count, run.count);
      if (by_rows) {
        kernel.dot_columns(part.transposed(), false, &x[run.first], &sums[first]);
      } else {
        kernel.add_columns(part, 1, &x[run.first], &sums[first]);
      }
    };
    if (a.cols() <= longest_run) return add({0, a.cols()});
    std::vector<std::conditional_t<RealScalar<T>, double, std::complex<double>>> totals(count);
    for_each_block({0, a.cols()}, longest_run, [&](Range run) {
      add(run);
      for (Index i = 0; i < count; ++i) totals[i] += std::exchange(sums[first + i], T{});
    });
    for (Index i = 0; i < count; ++i) sums[first + i] = static_cast<T>(totals[i]);
  });
  sums.write(a.is_conjugated(), product.alpha, product.beta, product.c.col(0));
  return true;
}

template <Scalar T>
void unchecked::multiply_banded(const Context& context, T alpha, const Banded<const T>& a,
                                const detail::VectorInput<T>& vector, T beta, const VectorView<T>& y) {
  if (alpha == T{}) return scale_matrix(context, beta, y.as_matrix());
  const auto& kernel = runtime::kernels<VectorKernels<T>>(context);
  const Dense<T> x(context, vector.conjugated(a.is_conjugated));
  const Dense<T> sums(context, y.size());
  for (Index j = 0; j < a.cols; ++j) {
    const auto [first, count] = stored_rows(a, j);
    if (a.is_transposed) {
      sums[j] = kernel.dot(count, a.column(j) + first, false, x.data() + first);
    } else {
      kernel.add_scaled(count, x[j], a.column(j) + first, sums.data() + first);
    }
  }
  sums.write(a.is_conjugated, alpha, beta, y);
}

template <Scalar T>
void unchecked::multiply_banded_hermitian(const Context& context, T alpha, const Banded<const T>& a,
                                          const detail::VectorInput<T>& vector, T beta, const VectorView<T>& y) {
  if (alpha == T{}) return scale_matrix(context, beta, y.as_matrix());
  const auto kernel = runtime::kernels<VectorKernels<T>>(context).add_scaled_and_dot;
  const bool conjugated = a.is_conjugated != a.is_transposed;
  const Dense<T> x(context, vector.conjugated(conjugated));
  const Dense<T> sums(context, y.size());
  for (Index j = 0; j < a.cols; ++j) {
    const auto [first, count] = rows_off_diagonal(a, j);
    const T* const column = a.column(j);
    sums[j] += std::real(column[j]) * x[j] + kernel(count, x[j], column + first, x.data() + first, sums.data() + first);
  }
  sums.write(conjugated, alpha, beta, y);
}

template <Scalar T>
void unchecked::multiply_banded_triangular(const Context& context, const Banded<const T>& a, Diagonal diagonal,
                                           const VectorView<T>& vector) {
  const auto& kernel = runtime::kernels<VectorKernels<T>>(context);
  // In this order, each element is used before it is changed.
  sweep(context, a, (a.below == 0) != a.is_transposed, vector, [&](T* x, Index j, const T* column, Range rows) {
    if (!a.is_transposed) kernel.add_scaled(rows.count, x[j], column + rows.first, x + rows.first);
    if (diagonal == Diagonal::stored) x[j] = times(column[j], x[j]);
    if (a.is_transposed) x[j] += kernel.dot(rows.count, column + rows.first, false, x + rows.first);
  });
}

template <Scalar T>
void unchecked::solve_banded_triangular(const Context& context, const Banded<const T>& a, Diagonal diagonal,
                                        const VectorView<T>& vector) {
  const auto& kernel = runtime::kernels<VectorKernels<T>>(context);
  sweep(context, a, (a.below == 0) == a.is_transposed, vector, [&](T* x, Index j, const T* column, Range rows) {
    if (a.is_transposed) {
      x[j] -= kernel.dot(rows.count, column + rows.first, false, x + rows.first);
    } else if (x[j] == T{}) {
      return;  // As in the reference, which spares a sparse right-hand side most of the work.
    }
    if (diagonal == Diagonal::stored) x[j] /= column[j];
    if (!a.is_transposed) kernel.add_scaled(rows.count, -x[j], column + rows.first, x + rows.first);
  });
}

template <Scalar T>
void unchecked::add_outer_product(const Context& context, T alpha, const detail::VectorInput<T>& x_given,
                                  const detail::VectorInput<T>& y, const Banded<T>& a) {
  if (alpha == T{} || a.rows == 0) return;
  const VectorView<const T> across = a.is_transposed ? x_given : y;
  const auto kernel = runtime::kernels<VectorKernels<T>>(context).add_scaled;
  const Dense<T> x(context, a.is_transposed ? y : x_given);
  const Index column_bytes = a.rows * size_of<T>;
  const int threads = threads_for(context, static_cast<double>(column_bytes * a.cols), bytes_per_thread);
  parallel_for_blocks(threads, a.cols, divide_up(bytes_per_thread, column_bytes), [&](Index start, Index columns) {
    for (Index j = start; j < start + columns; ++j) {
      const auto [first, count] = stored_rows(a, j);
      if (across(j) != T{}) kernel(count, times(alpha, across(j)), x.data() + first, a.column(j) + first);
    }
  });
}

#define INSTANTIATE(T)                                                                                               \
  template bool blas::multiply_if_vector(const Context&, const Product<T>&);                                         \
  template void unchecked::multiply_banded(const Context&, T, const Banded<const T>&, const detail::VectorInput<T>&, \
                                           T, const VectorView<T>&);                                                 \
  template void unchecked::multiply_banded_hermitian(const Context&, T, const Banded<const T>&,                      \
                                                     const detail::VectorInput<T>&, T, const VectorView<T>&);        \
  template void unchecked::multiply_banded_triangular(const Context&, const Banded<const T>&, Diagonal,              \
                                                      const VectorView<T>&);                                         \
  template void unchecked::solve_banded_triangular(const Context&, const Banded<const T>&, Diagonal,                 \
                                                   const VectorView<T>&);                                            \
  template void unchecked::add_outer_product(const Context&, T, const detail::VectorInput<T>&,                       \
                                             const detail::VectorInput<T>&, const Banded<T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
