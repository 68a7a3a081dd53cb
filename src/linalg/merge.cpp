// Cuppen (1981), with the deflation of Dongarra and Sorensen (1987) and the vectors of Gu and Eisenstat (1995).
#include "linalg/merge.hpp"

#include <numeric>

#include <tilework/blas/vector.hpp>
#include <tilework/runtime/parallel.hpp>

#include "blas/sharing.hpp"
#include "linalg/gpu_kernels.hpp"
#include "linalg/plane_rotation.hpp"
#include "linalg/secular.hpp"
#include "linalg/work.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {
namespace {

/// Where a column of U or V is not zero. Only those parts are multiplied, which halves the work.
enum class Reach { top, both, bottom };

struct Column {
  Index place;
  Reach reach;
};

template <RealScalar R>
void rotate_columns(const Context& context, const MatrixView<R>& basis, std::span<const ColumnRotation> rotations) {
  if (basis.empty()) return;
  if (TILEWORK_ON_GPU(context)) return gpu::rotate_columns(context, basis, rotations);
  for (const ColumnRotation& g : rotations) {
    const R c = static_cast<R>(g.c), s = static_cast<R>(g.s);
    unchecked::rotate<R>(context, {c, s, -s, c}, basis.col(g.x), basis.col(g.y));
  }
}

/// Returns the columns that must go through the secular equation, by ascending d. The others are solved as they stand,
/// because their z is negligible or could be rotated into a neighbour's. All has been scaled to a size near 1.
template <RealScalar R>
std::vector<Column> deflate(const Context& context, Halves<R>& halves) {
  auto& [d, z, top, v, u] = halves;
  constexpr double tolerance = 2 * unit_roundoff<R>;
  const bool is_svd = !u.empty();
  const double coupling = is_svd ? 1 : std::sqrt(std::inner_product(z.begin(), z.end(), z.begin(), 0.0));

  std::vector<Column> candidates, kept;
  for (Index i = 0; i < std::ssize(d); ++i) {
    if (is_svd && i == top - 1) {
      z[i] = std::copysign(std::max(std::abs(z[i]), tolerance), z[i]);
      kept.push_back({i, Reach::both});
    } else if (std::abs(z[i]) * coupling > tolerance) {
      if (is_svd) d[i] = std::max(d[i], tolerance);
      candidates.push_back({i, i < top ? Reach::top : Reach::bottom});
    }
  }
  std::ranges::stable_sort(candidates, {}, [&](Column column) { return halves.d[column.place]; });

  std::vector<ColumnRotation> rotations;
  for (const Column next : candidates) {
    kept.push_back(next);
    if (std::ssize(kept) <= (is_svd ? 2 : 1)) continue;
    Column& last = kept.end()[-2];
    const Index i = last.place, j = next.place;
    const Givens<double> g(z[j], z[i]);
    const double gap = d[j] - d[i];
    if (std::abs(gap * g.c * g.s) > tolerance) continue;
    rotations.push_back({j, i, g.c, g.s});
    const double moved = gap * g.s * g.s;
    z[j] = g.r;
    d[j] = std::max(d[j] - moved, d[i]);
    d[i] += moved;
    last = {j, last.reach == next.reach ? next.reach : Reach::both};
    kept.pop_back();
  }
  rotate_columns(context, v, rotations);
  rotate_columns(context, u, rotations);
  return kept;
}

/// Makes the first places free for the kept columns, by moving the others to those that they leave.
template <class Move>
void move_deflated(std::span<const Column> kept, Index n, const Move& move) {
  std::vector<bool> is_kept(n);
  for (const Column column : kept) is_kept[column.place] = true;
  Index vacant = std::ssize(kept);
  for (Index i = 0; i < std::ssize(kept); ++i) {
    if (is_kept[i]) continue;
    while (!is_kept[vacant]) ++vacant;
    move(i, vacant++);
  }
}

/// Replaces the kept columns of `basis`, which are grouped by reach, with combinations of them. `weights(j, w)` gives
/// the one for column j, and returns its squared length.
template <RealScalar R>
void combine(const Context& context, const MatrixView<R>& basis, Index top, std::span<const Column> kept,
             FunctionRef<double(Index, double*)> weights) {
  const Index k = std::ssize(kept), bottom = basis.rows() - top;
  const Index top_only = std::ranges::count(kept, Reach::top, &Column::reach);
  const Work<R> upper(context, top, k - std::ranges::count(kept, Reach::bottom, &Column::reach));
  const Work<R> lower(context, bottom, k - top_only);
  const int threads = threads_for(context, static_cast<double>(k * k), divisions_per_thread);
  parallel_for_blocks(threads, k, 32, [&](Index first, Index count) {
    for (Index j = first; j < first + count; ++j) {
      if (j < upper.cols()) std::copy_n(basis.pointer(0, kept[j].place), top, upper.pointer(0, j));
      if (j >= top_only) std::copy_n(basis.pointer(top, kept[j].place), bottom, lower.pointer(0, j - top_only));
    }
  });
  move_deflated(kept, basis.cols(),
                [&](Index from, Index to) { std::copy_n(&basis(0, from), basis.rows(), &basis(0, to)); });

  constexpr Index widest = 512;  // Enough columns to repay packing the copies again.
  const Work<R> storage(context, k, even_block(k, widest, 8));
  for_each_block({0, k}, storage.cols(), [&](Range cols) {
    const MatrixView<R> w = storage.col_range(0, cols.count), result = basis.col_range(cols.first, cols.count);
    parallel_for_blocks(threads, cols.count, 16, [&](Index first, Index count) {
      const Scratch<double> column(context, k);
      for (Index j = first; j < first + count; ++j) {
        const double scale = 1 / std::sqrt(weights(cols.first + j, column.data()));
        std::transform(column.data(), column.data() + k, &w(0, j), [=](double x) { return static_cast<R>(x * scale); });
      }
    });
    multiply<R>(context, {1, upper, w.row_range(0, upper.cols()), 0, result.row_range(0, top)});
    multiply<R>(context, {1, lower, w.rows_from(top_only), 0, result.rows_from(top)});
  });
}

/// The same on a GPU, where the weights are the eigenvectors for these roots.
template <RealScalar R>
void combine_on_gpu(const Context& context, const MatrixView<R>& basis, Index top, std::span<const Column> kept,
                    std::span<const double> d, std::span<const double> z, std::span<const Root> roots) {
  const Index k = std::ssize(kept), top_only = std::ranges::count(kept, Reach::top, &Column::reach);
  std::vector<ColumnMove> to_upper, to_lower, deflated;
  for (Index j = 0; j < k; ++j) {
    if (kept[j].reach != Reach::bottom) to_upper.push_back({kept[j].place, j});
    if (kept[j].reach != Reach::top) to_lower.push_back({kept[j].place, j - top_only});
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
    gpu::find_secular_vectors(context, d, z, roots.subspan(cols.first, cols.count), w);
    multiply<R>(context, {1, upper, w.row_range(0, upper.cols()), 0, result.row_range(0, top)});
    multiply<R>(context, {1, lower, w.rows_from(top_only), 0, result.rows_from(top)});
  });
}

std::vector<double> gather(std::span<const double> values, std::span<const Column> columns) {
  std::vector<double> result(columns.size());
  std::ranges::transform(columns, result.begin(), [&](Column column) { return values[column.place]; });
  return result;
}

/// Solves the secular equation of the kept columns, and updates their values and vectors.
template <RealScalar R>
void update(const Context& context, Halves<R>& halves, std::vector<Column> kept) {
  const bool is_svd = !halves.u.empty();
  const Index k = std::ssize(kept);
  std::vector<double> d = gather(halves.d, kept), z = gather(halves.z, kept);
  const std::vector<Root> roots = solve_secular(host_side(context), {d, is_svd}, z);
  for (Index j = 0; j < k; ++j) halves.z[kept[j].place] = z[j];

  std::ranges::stable_sort(kept, {}, &Column::reach);
  d = gather(halves.d, kept);
  z = gather(halves.z, kept);
  const auto divide = kernels<SecularKernels>(context).divide;
  if (TILEWORK_ON_GPU(context)) {
    combine_on_gpu(context, halves.v, halves.top, kept, d, z, roots);
  } else {
    combine(context, halves.v, halves.top, kept, [&](Index j, double* w) {
      return divide({d, is_svd}, z.data(), roots[j], w);
    });
  }
  if (is_svd) {  // u = M·v, and by the secular equation z·v is −1.
    const Index z_row = std::ranges::find(kept, halves.top - 1, &Column::place) - kept.begin();
    std::ranges::transform(z, d, z.begin(), std::multiplies());
    combine(context, halves.u, halves.top, kept, [&](Index j, double* w) {
      const double squares = divide({d, true}, z.data(), roots[j], w);
      w[z_row] = -1;
      return squares + 1;
    });
  }

  move_deflated(kept, std::ssize(halves.d), [&](Index from, Index to) { halves.d[to] = halves.d[from]; });
  for (Index j = 0; j < k; ++j) {
    const auto [origin, offset] = roots[j];
    halves.d[j] = origin + (is_svd ? offset / (origin + std::sqrt(origin * origin + offset)) : offset);
  }
}

}  // namespace

template <RealScalar R>
void merge(const Context& context, Halves<R> halves) {
  const bool is_svd = !halves.u.empty();
  double size = 0, squares = 0;
  for (const double x : halves.d) size = std::max(size, std::abs(x));
  for (const double x : halves.z) squares += x * x;
  size = std::max(size, is_svd ? std::sqrt(squares) : squares);
  if (size < std::sqrt(std::numeric_limits<double>::min())) return;  // Nothing, beside a matrix that is in range.

  const double root = std::ldexp(1, -std::ilogb(size) / 2), scale = root * root;
  for (double& x : halves.d) x *= scale;
  for (double& x : halves.z) x *= is_svd ? scale : root;
  if (auto kept = deflate(context, halves); !kept.empty()) update(context, halves, std::move(kept));
  for (double& x : halves.d) x /= scale;
}

TILEWORK_INSTANTIATE_REAL(merge)

}  // namespace tilework
