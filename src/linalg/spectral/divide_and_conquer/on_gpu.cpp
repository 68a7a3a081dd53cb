// The eigenvectors of a tridiagonal matrix on a GPU.
#include "linalg/spectral/divide_and_conquer/gpu/launches.hpp"
#include "linalg/spectral/divide_and_conquer/tree.hpp"
#include "linalg/spectral/divide_and_conquer/tridiagonal.hpp"

namespace tilework::linalg {
namespace {

constexpr Index largest_part_on_host = 128;

template <RealScalar R>
void combine_on_gpu(const Context& context, const MatrixView<R>& basis, Index top, const SecularSolution& solution) {
  const std::span<const Column> kept = solution.kept;
  const Index k = std::ssize(kept), top_only = std::ranges::count(kept, Support::top, &Column::support);
  std::vector<ColumnMove> to_upper, to_lower, deflated;
  for (Index j = 0; j < k; ++j) {
    if (kept[j].support != Support::bottom) to_upper.push_back({kept[j].place, j});
    if (kept[j].support != Support::top) to_lower.push_back({kept[j].place, j - top_only});
  }
  move_deflated(kept, basis.cols(), [&](Index from, Index to) { deflated.push_back({from, to}); });
  const Work<R> upper(context, top, std::ssize(to_upper)), lower(context, basis.rows() - top, std::ssize(to_lower));
  gpu::move_columns<R>(context, basis.row_range(0, top), upper, to_upper);
  gpu::move_columns<R>(context, basis.rows_from(top), lower, to_lower);
  gpu::move_columns<R>(context, basis, basis, deflated);

  constexpr Index widest = 4096;  // Enough columns to fill the GPU.
  const Work<R> storage(context, k, std::min(k, widest));
  for_each_block({0, k}, storage.cols(), [&](Range cols) {
    const MatrixView<R> w = storage.col_range(0, cols.count), result = basis.col_range(cols.first, cols.count);
    gpu::find_secular_vectors(context, solution.d, solution.z,
                              std::span(solution.roots).subspan(cols.first, cols.count), w);
    blas::multiply<R>(context, {1, upper, w.row_range(0, upper.cols()), 0, result.row_range(0, top)});
    blas::multiply<R>(context, {1, lower, w.rows_from(top_only), 0, result.rows_from(top)});
  });
}

/// The host's threads solve the small parts, and the secular equations of the others. The vectors stay on the GPU.
template <RealScalar R>
bool decompose_on_gpu(const Context& context, TwoDiagonals& t, const MatrixView<R>& z) {
  const Context host = runtime::host_context(context);
  const Index n = t.size();
  const std::vector<std::vector<Range>> levels = halve(n, 0, largest_part_on_host);
  const std::vector<Range>& leaves = levels.back();
  const Work<R> side_by_side(host, leaves[0].count, n);
  const auto vectors_of = [](const MatrixView<R>& all, Range rows) {
    return all.block(0, rows.first, rows.count, rows.count);
  };
  std::atomic<bool> converged = true;
  parallel_for(detail::usable_threads(host), std::ssize(leaves), [&](Index k) {
    const std::span<double> d = tear(t, leaves[k]);
    TwoDiagonals part(leaves[k].count);
    std::ranges::copy(d, part.main.begin());
    std::copy_n(&t.off[leaves[k].first], part.size() - 1, part.off.begin());
    if (!decompose_tridiagonal(host, part, vectors_of(side_by_side, leaves[k]))) converged = false;
    std::ranges::copy(part.main, d.begin());
  });
  if (!converged) return false;

  const auto block_of = [&](Range rows) { return z.block(rows.first, rows.first, rows.count, rows.count); };
  const Work<R> uploaded(context, side_by_side.view());
  unchecked::fill(context, z, 0);
  for (const Range rows : leaves) unchecked::copy(context, vectors_of(uploaded, rows), block_of(rows));
  for (Index depth = std::ssize(levels) - 2; depth >= 0; --depth) {
    for (Index k = 0; k < std::ssize(levels[depth]); ++k) {
      const Range rows = levels[depth][k];
      const Index half = levels[depth + 1][2 * k].count;
      const Work<R> seam(host, 2, rows.count);
      unchecked::copy(context, block_of(rows).row_range(half - 1, 2), seam.view());
      merge_tridiagonal<R>(context, t, rows, half, block_of(rows), seam);
    }
  }

  std::vector<ColumnMove> moves(n);
  for (Index j = 0; j < n; ++j) moves[j].from = j;
  std::ranges::stable_sort(moves, {}, [&](ColumnMove move) { return t.main[move.from]; });
  for (Index j = 0; j < n; ++j) moves[j].to = j;
  std::ranges::sort(t.main);
  gpu::move_columns<R>(context, Work<R>(context, z), z, moves);
  return true;
}

}  // namespace

template <RealScalar R>
constinit const EigenvectorKernels<R> EigenvectorKernels<R>::on_gpu{.largest_for_host = largest_part_on_host,
                                                                    .decompose = decompose_on_gpu<R>,
                                                                    .rotate = gpu::rotate_columns<R>,
                                                                    .combine = combine_on_gpu<R>};

TILEWORK_INSTANTIATE_REAL_TABLE(EigenvectorKernels, on_gpu)

}  // namespace tilework::linalg
