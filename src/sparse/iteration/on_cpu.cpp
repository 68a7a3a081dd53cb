// Vectors are cut into pieces of one size, whose sums are added in order, so the bits do not depend on the threads.
#include <numeric>

#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "sparse/iteration/kernels.hpp"
#include "sparse/matrix/diagonals.hpp"

namespace tilework::sparse {
namespace {

using detail::Range;

/// A piece of each of three vectors stays in the second-level cache.
constexpr Index piece_size = 4096;
constexpr double items_per_thread = 16'384;

/// The sum of `work(kernels, piece)` over the pieces.
template <Scalar T, class Work>
Wide<T> sum_over_pieces(const Context& context, Index n, const Work& work) {
  const auto& kernel = runtime::kernels<PieceKernels<T>>(context);
  if (n <= piece_size) return work(kernel, Range{0, n});
  const Index pieces = divide_up(n, piece_size);
  const Scratch<Wide<T>> sums(context, pieces);
  const int threads = threads_for(context, static_cast<double>(n), items_per_thread);
  // A thread takes a long run of pieces, which it may still have in its cache from the last step.
  parallel_for_blocks(threads, pieces, divide_up(pieces, threads), [&](Index first, Index count) {
    for (Index k = first; k < first + count; ++k)
      sums.data()[k] = work(kernel, Range{k * piece_size, std::min(piece_size, n - k * piece_size)});
  });
  return std::accumulate(sums.data(), sums.data() + pieces, Wide<T>());
}

template <Scalar T>
double combine(const Context& context, Index n, const Combination<T>& terms, T* y, bool measures) {
  return std::real(sum_over_pieces<T>(context, n, [&](const PieceKernels<T>& kernel, Range piece) {
    kernel.combine(terms, y, piece);
    return measures ? kernel.dot(y, y, piece) : Wide<T>();
  }));
}

template <Scalar T>
Wide<T> dot(const Context& context, Index n, const T* x, const T* y) {
  return sum_over_pieces<T>(context, n,
                            [&](const PieceKernels<T>& kernel, Range piece) { return kernel.dot(x, y, piece); });
}

template <Scalar T>
void multiply_elements(const Context& context, Index n, const T* d, const T* x, T* y) {
  sum_over_pieces<T>(context, n, [&](const PieceKernels<T>& kernel, Range piece) {
    kernel.multiply_elements(d, x, y, piece);
    return Wide<T>();
  });
}

template <Scalar T>
RowProduct<T> prepare_product(const Context& context, const Rows<T>& a) {
  if constexpr (RealScalar<T>) {
    const auto sliced = std::make_shared<const SlicedRows<T>>(context, a);
    return [context, sliced](const RowUpdate<T>& update) { sliced->update(context, update); };
  } else {
    return [context, a](const RowUpdate<T>& update) { update_rows(context, a.view(), update); };
  }
}

// One thread takes the rows in order. Sharing each level among threads would scatter the reads of x.
template <Scalar T>
TriangularSolve<T> prepare_solve(const Context& /*context*/, const TriangularRows<T>& t) {
  return [t](const T* b, T* x) {
    const Rows<T>& a = t.off_diagonal;
    // In each row the unknown that was found last is needed last.
    if (t.triangle == Triangle::lower) {
      for (Index i = 0; i < a.rows(); ++i) {
        T sum = b[i];
        for (Index k = a.starts[i]; k < a.starts[i + 1]; ++k) sum -= times(a.values[k], x[a.indices[k]]);
        x[i] = times(sum, t.reciprocals[i]);
      }
      return;
    }
    for (Index i = a.rows() - 1; i >= 0; --i) {
      T sum = b[i];
      for (Index k = a.starts[i + 1] - 1; k >= a.starts[i]; --k) sum -= times(a.values[k], x[a.indices[k]]);
      x[i] = times(sum, t.reciprocals[i]);
    }
  };
}

}  // namespace

template <Scalar T>
constinit const IterationKernels<T> IterationKernels<T>::on_cpu{sparse::combine<T>, sparse::dot<T>,
                                                                sparse::multiply_elements<T>,
                                                                sparse::prepare_product<T>, sparse::prepare_solve<T>};

TILEWORK_INSTANTIATE_TABLE(IterationKernels, on_cpu)

}  // namespace tilework::sparse
