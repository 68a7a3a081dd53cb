// Level 2. Each routine works on contiguous copies of its vectors, which cost little beside a pass over the matrix.
// A conjugated matrix is handled by conjugating those instead: Ā·x is the conjugate of A·x̄.
#include "blas/vector/matrix_vector.hpp"

#include <bit>

#include <tilework/blas/banded.hpp>
#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "blas/gemm/product.hpp"
#include "blas/vector/kernels.hpp"
#include "blas/vector/quotient.hpp"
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
  Dense(const Context& context, Index size) : Dense(context, size, Unfilled()) { std::fill_n(data_, size, T{}); }
  Dense(const Context& context, const VectorView<const T>& x) : Dense(context, x.size(), Unfilled()) {
    if (x.stride(0) == 1 && !x.is_conjugated()) {
      std::copy_n(x.data(), size_, data_);
    } else {
      for (Index i = 0; i < size_; ++i) data_[i] = x(i);
    }
  }
  Dense(const Dense&) = delete;
  Dense& operator=(const Dense&) = delete;

  T* data() const { return data_; }
  T& operator[](Index i) const { return data()[i]; }

  /// y = α·this + β·y. If β is 0, y is not read.
  void write(bool conjugated, T alpha, T beta, const VectorView<T>& y) const {
    if (y.stride(0) == 1 && !conjugated && alpha == T{1} && beta == T{}) {
      std::copy_n(data_, size_, y.data());
      return;
    }
    for (Index i = 0; i < size_; ++i) {
      T value = conjugated ? conjugate(data()[i]) : data()[i];
      if (alpha != T{1}) value = times(alpha, value);
      y(i) = beta == T{} ? value : value + (beta == T{1} ? y(i) : times(beta, y(i)));
    }
  }

 private:
  struct Unfilled {};
  static constexpr Index most_inside = 128;

  Dense(const Context& context, Index size, Unfilled /*tag*/)
      : storage_(context, size > most_inside ? size : 0),
        data_(size > most_inside ? storage_.data() : reinterpret_cast<T*>(inside_)),
        size_(size) {}

  alignas(cache_line) std::byte inside_[most_inside * sizeof(T)];
  Scratch<T> storage_;
  T* data_;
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

/// Adds a pass over A to the zeros in y. A large one is dealt out in pieces, whose number follows from its size alone.
template <Scalar T>
void add_pass(const Context& context, const Banded<const T>& a, Pass pass, bool with_diagonal, const T* x, T* y) {
  constexpr Index most_pieces = 16, group = 16, least_height_each = 16;
  const auto& kernel = runtime::kernels<VectorKernels<T>>(context);
  const auto add = kernel.add_banded[static_cast<int>(pass)];
  const Index height = std::min(a.below + a.above + 1, with_diagonal ? a.rows : a.rows / 2);
  const Index pieces =
      std::min({height * a.cols * size_of<T> / bytes_per_thread, height / least_height_each, most_pieces});
  if (pieces <= 1) return add(a, {0, a.cols}, with_diagonal, x, y);

  const Index count = static_cast<Index>(std::bit_floor<std::uint64_t>(pieces));
  const Index size = pass == Pass::transposed ? a.cols : a.rows, stride = padded_stride<T>(size);
  const Scratch<T> sums(context, stride * count);
  parallel_for(detail::usable_threads(context), count, [&](Index piece) {
    T* const own = sums.data() + piece * stride;
    std::fill_n(own, size, T{});
    for (Index j = piece * group; j < a.cols; j += count * group)
      add(a, {j, std::min(group, a.cols - j)}, with_diagonal, x, own);
  });
  for (Index piece = 0; piece < count; ++piece) kernel.add_scaled(size, 1, sums.data() + piece * stride, y);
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
  const Dense<T> x(context, vector.conjugated(a.is_conjugated));
  const Dense<T> sums(context, y.size());
  add_pass(context, a, a.is_transposed ? Pass::transposed : Pass::plain, true, x.data(), sums.data());
  sums.write(a.is_conjugated, alpha, beta, y);
}

template <Scalar T>
void unchecked::multiply_banded_hermitian(const Context& context, T alpha, const Banded<const T>& a,
                                          const detail::VectorInput<T>& vector, T beta, const VectorView<T>& y) {
  if (alpha == T{}) return scale_matrix(context, beta, y.as_matrix());
  const bool conjugated = a.is_conjugated != a.is_transposed;
  const Dense<T> x(context, vector.conjugated(conjugated));
  const Dense<T> sums(context, y.size());
  add_pass(context, a, Pass::hermitian, false, x.data(), sums.data());
  for (Index j = 0; j < a.cols; ++j) sums[j] += std::real(a.column(j)[j]) * x[j];
  sums.write(conjugated, alpha, beta, y);
}

template <Scalar T>
void unchecked::multiply_banded_triangular(const Context& context, const Banded<const T>& a, Diagonal diagonal,
                                           const VectorView<T>& vector) {
  const Dense<T> x(context, vector.conjugated(a.is_conjugated));
  const Dense<T> sums(context, a.cols);
  add_pass(context, a, a.is_transposed ? Pass::transposed : Pass::plain, false, x.data(), sums.data());
  for (Index j = 0; j < a.cols; ++j) sums[j] += diagonal == Diagonal::stored ? times(a.column(j)[j], x[j]) : x[j];
  sums.write(a.is_conjugated, 1, 0, vector);
}

template <Scalar T>
void unchecked::solve_banded_triangular(const Context& context, const Banded<const T>& a, Diagonal diagonal,
                                        const VectorView<T>& vector) {
  const auto& kernel = runtime::kernels<VectorKernels<T>>(context);
  const Dense<T> x(context, vector.conjugated(a.is_conjugated));
  for (Index k = 0; k < a.cols; ++k) {
    const Index j = (a.below == 0) == a.is_transposed ? k : a.cols - 1 - k;
    const T* const column = a.column(j);
    const auto [first, count] = rows_off_diagonal(a, j);
    // As in the reference, a sparse right-hand side is spared most of the work.
    if (!a.is_transposed && x[j] == T{}) continue;
    if (a.is_transposed) x[j] -= kernel.dot(count, column + first, false, &x[first]);
    if (diagonal == Diagonal::stored) x[j] = quotient(x[j], column[j]);
    if (!a.is_transposed) kernel.add_scaled(count, -x[j], column + first, &x[first]);
  }
  x.write(a.is_conjugated, 1, 0, vector);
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
