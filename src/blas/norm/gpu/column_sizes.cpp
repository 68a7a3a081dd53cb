#include "blas/norm/column_sizes.hpp"

#include <tilework/runtime/scratch.hpp>

#include "blas/common/gpu/strided.hpp"

namespace tilework::blas {
namespace gpu {
namespace {

template <class R>
constexpr R combine(Measure measure, R x, R y) {
  return measure == Measure::sum ? x + y : Larger()(x, y);
}

/// A block takes a part of the rows of some columns. Neighbouring threads read whichever neighbours lie closer.
template <class K>
struct MeasureColumns {
  using R = RealOf<K>;
  static constexpr int columns = 32, readers = 8;
  using Block = simt::Block<columns * readers>;
  struct Shared {
    R sizes[readers][columns];
  };
  Strided<K> a;
  Measure measure;
  Band band;
  const R* weights;
  Index parts;
  R* sizes;

  TILEWORK_DEVICE R size_of_element(K x) const {
    const R larger = larger_part(x);
    if (!is_pair<K> || measure == Measure::largest_part || larger == 0 || larger > std::numeric_limits<R>::max())
      return larger;
    return larger * std::sqrt(square(divided(x, larger)));
  }

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const bool by_rows = std::abs(a.col_stride) < std::abs(a.row_stride);
    const int c = by_rows ? block.thread() % columns : block.thread() / readers;
    const int reader = by_rows ? block.thread() / columns : block.thread() % readers;
    const Index part = block.index() % parts, j = block.index() / parts * columns + c;
    const Range rows = band.rows_met(j < a.cols ? a.rows : 0, {j, 1});
    R size = 0;
    TILEWORK_UNROLL_BY(4)
    for (Index i = rows.first + part * readers + reader; i < rows.end(); i += parts * readers)
      size = combine(measure, size, size_of_element(a.at(i, j)) * (weights != nullptr ? weights[i] : 1));
    shared.sizes[reader][c] = size;
    block.barrier();
    if (reader != 0 || j >= a.cols) return;
    for (int other = 1; other < readers; ++other) size = combine(measure, size, shared.sizes[other][c]);
    sizes[j * parts + part] = size;
  }
};

}  // namespace
}  // namespace gpu

template <Scalar T>
std::vector<Real<T>> measure_columns_on_gpu(const Context& context, const MatrixView<const T>& a, Measure measure,
                                            Band band, const Real<T>* weights) {
  using Kernel = gpu::MeasureColumns<gpu::Number<T>>;
  constexpr Index enough_blocks = 1024, least_rows = 512;
  std::vector<Real<T>> sizes(a.cols());
  if (a.empty()) return sizes;
  const Index groups = divide_up(a.cols(), Kernel::columns);
  const Index parts = std::min(divide_up(enough_blocks, groups), divide_up(a.rows(), least_rows));
  const Scratch<Real<T>> found(context, a.cols() * parts);
  simt::launch(context, groups * parts, Kernel{gpu::strided(a), measure, band, weights, parts, found.data()});

  std::vector<Real<T>> all(a.cols() * parts);
  detail::copy_bytes(context, found.data(), std::ssize(all) * size_of<Real<T>>, all.data());
  for (Index k = 0; k < std::ssize(all); ++k) sizes[k / parts] = gpu::combine(measure, sizes[k / parts], all[k]);
  return sizes;
}

TILEWORK_INSTANTIATE(measure_columns_on_gpu)

}  // namespace tilework::blas
