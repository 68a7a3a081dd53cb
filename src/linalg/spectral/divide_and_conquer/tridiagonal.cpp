#include "linalg/spectral/divide_and_conquer/tridiagonal.hpp"

#include "linalg/spectral/divide_and_conquer/tree.hpp"
#include "linalg/spectral/qr_iteration/iterations.hpp"

namespace tilework::linalg {
namespace {

/// V·(diag(d) + z·zᵀ)·Vᵀ, where V is zero outside the blocks of its two halves, and d and z have a size near 1.
template <RealScalar R>
void add_rank_one(const Context& context, std::span<double> d, std::span<double> z, Index top, const MatrixView<R>& v) {
  const auto& kernel = runtime::kernels<EigenvectorKernels<R>>(context);
  const double length = std::sqrt(std::inner_product(z.begin(), z.end(), z.begin(), 0.0));
  std::vector<Column> candidates;
  for (Index i = 0; i < std::ssize(d); ++i) {
    if (std::abs(z[i]) * length > deflation_tolerance<R>)
      candidates.push_back({i, i < top ? Support::top : Support::bottom});
  }
  Deflation deflation = deflate(d, z, std::move(candidates), deflation_tolerance<R>);
  kernel.rotate(context, v, deflation.rotations);
  if (deflation.kept.empty()) return;

  const SecularSolution solution =
      solve_for_kept(runtime::host_context(context), {d, false}, z, std::move(deflation.kept));
  kernel.combine(context, v, std::min(top, v.rows() - 1), solution);
  move_deflated(solution.kept, std::ssize(d), [&](Index from, Index to) { d[to] = d[from]; });
  std::ranges::transform(solution.roots, d.begin(), [](Root root) { return root.origin + root.offset; });
}

/// A merge needs only the first and the last row of each half's vectors, so the values alone take O(n²) work.
bool find_values_by_merging(const Context& context, TwoDiagonals& t) {
  std::vector<double> storage(2 * t.size());
  const MatrixView<double> all_ends = column_major(storage.data(), 2, t.size());
  const auto leaf = [&](Range rows) {
    const MatrixView<double> ends = all_ends.col_range(rows.first, rows.count);
    ends(0, 0) = ends(1, rows.count - 1) = 1;
    return iterate_on_tridiagonal(context, tear(t, rows), part_of(t.off, rows), ends);
  };
  const auto join = [&](Range rows, Index half) {
    const MatrixView<double> ends = all_ends.col_range(rows.first, rows.count);
    const Work<double> seam(context, ends.reversed(0));
    for (Index j = 0; j < rows.count; ++j) ends(j < half ? 1 : 0, j) = 0;
    merge_tridiagonal<double>(context, t, rows, half, ends, seam);
  };
  if (!divide_and_conquer(context, t.size(), 0, leaf, join)) return false;
  std::ranges::sort(t.main);
  return true;
}

}  // namespace

std::span<double> tear(TwoDiagonals& t, Range rows) {
  const std::span<double> d = part_of(t.main, rows);
  if (rows.first > 0) d.front() -= std::abs(t.off[rows.first - 1]);
  d.back() -= std::abs(t.off[rows.end() - 1]);
  return d;
}

template <RealScalar R>
void merge_tridiagonal(const Context& context, TwoDiagonals& t, Range rows, Index half, const MatrixView<R>& v,
                       const MatrixView<R>& seam) {
  const std::span<double> d = part_of(t.main, rows);
  const double e = t.off[rows.first + half - 1];
  const double weight = std::sqrt(std::abs(e));
  std::vector<double> z(rows.count);
  for (Index j = 0; j < rows.count; ++j) z[j] = j < half ? weight * seam(0, j) : std::copysign(weight, e) * seam(1, j);

  double size = std::inner_product(z.begin(), z.end(), z.begin(), 0.0);
  for (const double x : d) size = std::max(size, std::abs(x));
  const std::optional<double> root = root_of_scale(size);
  if (!root) return;
  const double scale = *root * *root;
  for (double& x : d) x *= scale;
  for (double& x : z) x *= *root;
  add_rank_one<R>(context, d, z, half, v);
  for (double& x : d) x /= scale;
}

template <RealScalar R>
bool decompose_tridiagonal(const Context& context, TwoDiagonals& t, const MatrixView<R>& z, Accuracy accuracy) {
  if (!z.empty() && accuracy == Accuracy::absolute)
    return runtime::kernels<EigenvectorKernels<R>>(context).decompose(context, t, z);
  constexpr Index least_for_merging = 400;
  if (accuracy == Accuracy::absolute && t.size() >= least_for_merging) return find_values_by_merging(context, t);
  if (!z.empty()) set_identity(context, z);
  if (!iterate_on_tridiagonal(context, t.main, t.off, z)) return false;
  sort_with_vectors<R>(context, t.main, std::less(), {z});
  return true;
}

TILEWORK_INSTANTIATE_REAL(merge_tridiagonal)
TILEWORK_INSTANTIATE_REAL(decompose_tridiagonal)

}  // namespace tilework::linalg
