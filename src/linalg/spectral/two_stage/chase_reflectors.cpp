// A reflector overlaps those of later sweeps only at its own step and earlier ones. So the reflectors of any run of
// sweeps can be applied step by step, which keeps the rows that they change in cache.
#include <tilework/runtime/parallel.hpp>

#include "linalg/spectral/two_stage/two_stage.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

template <Scalar T>
std::vector<Index> ChaseReflectors<T>::count_tiles(Index n) {
  std::vector<Index> before{0};
  for (Index sweep = 0; sweep + 1 < n; sweep += sweeps_per_tile)
    before.push_back(before.back() + divide_up(n - 1 - sweep, stage_bandwidth));
  return before;
}

template <Scalar T>
ChaseReflectors<T>::ChaseReflectors(const Context& context, Index n)
    : context_(context), tiles_before_(count_tiles(n)), diamonds_(context, tiles_before_.back() * diamonds_per_tile) {}

template <Scalar T>
void ChaseReflectors<T>::record(Index sweep, Index step, std::span<const T> v, T scale, bool conjugated) const {
  if (tiles_before_.back() == 0) return;
  Diamond<T>& diamond = tile(sweep, step)[sweep % sweeps_per_tile / Diamond<T>::width];
  const Index k = sweep % Diamond<T>::width;
  if (k == 0) diamond = {};
  std::array<T, Diamond<T>::width> products{};
  for (Index i = 0; i < std::ssize(v); ++i) {
    const T element = conjugated ? conjugate(v[i]) : v[i];
    for (Index j = 0; j < Diamond<T>::width; ++j) products[j] += times(conjugate(diamond.v[k + i][j]), element);
    diamond.v[k + i][k] = element;
  }
  for (Index j = 0; j < k; ++j) diamond.gram[j][k] = products[j];
  diamond.gram[k][k] = conjugated ? conjugate(scale) : scale;
}

template <Scalar T>
void ChaseReflectors<T>::apply_to_panel(const MatrixView<T>& x) const {
  constexpr Index steps_in_cache = 4;  // Their tiles stay in the second-level cache for all the strips.
  const auto& kernel = runtime::kernels<DiamondKernels<T>>(context_);
  const Index n = x.rows(), cols = kernel.strip_cols, strips = divide_up(x.cols(), cols);
  const Index height = n + Diamond<T>::height;  // The last diamonds stick out.
  const Work<T> storage(context_, height * cols, strips);
  const auto part = [&](Index s) { return x.col_range(s * cols, std::min(cols, x.cols() - s * cols)); };
  const auto strip = [&](Index s) { return row_major(storage.pointer(0, s), n, part(s).cols(), cols); };
  for (Index s = 0; s < strips; ++s) {
    std::fill(storage.pointer(part(s).cols() < cols ? 0 : n * cols, s), storage.pointer(height * cols, s), T{});
    unchecked::copy(context_, part(s), strip(s));
  }
  for (Index sweep = round_down(n - 2, sweeps_per_tile); sweep >= 0; sweep -= sweeps_per_tile) {
    runtime::poll(context_);
    for_each_block({0, divide_up(n - 1 - sweep, stage_bandwidth)}, steps_in_cache, [&](Range steps) {
      for (Index s = 0; s < strips; ++s) {
        for (Index step = steps.first; step < steps.end(); ++step) {
          const Index top = sweep + 1 + step * stage_bandwidth;
          kernel.apply(tile(sweep, step), std::min(divide_up(n - top, Diamond<T>::width), diamonds_per_tile),
                       storage.pointer(top * cols, s));
        }
      }
    });
  }
  for (Index s = 0; s < strips; ++s) unchecked::copy(context_, strip(s), part(s));
}

template <Scalar T>
void ChaseReflectors<T>::apply(const MatrixView<T>& x) const {
  if (tiles_before_.back() == 0 || x.empty()) return;
  constexpr Index most_strips = 24;  // Enough to repay fetching the reflectors.
  const Index cols = runtime::kernels<DiamondKernels<T>>(context_).strip_cols;
  const int threads = detail::usable_threads(context_);
  const Index panels = round_up(divide_up(x.cols(), most_strips * cols), threads);
  parallel_for_blocks(threads, x.cols(), round_up(divide_up(x.cols(), panels), cols),
                      [&](Index first, Index count) { apply_to_panel(x.col_range(first, count)); });
}

#define INSTANTIATE(T) template class ChaseReflectors<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::linalg
