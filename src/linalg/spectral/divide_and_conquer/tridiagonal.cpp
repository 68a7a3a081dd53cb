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
  kernel.combine(context, v, top, solution);
  move_deflated(solution.kept, std::ssize(d), [&](Index from, Index to) { d[to] = d[from]; });
  std::ranges::transform(solution.roots, d.begin(), [](Root root) { return root.origin + root.offset; });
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
  if (!z.empty()) set_identity(context, z);
  if (!iterate_on_tridiagonal(context, t.main, t.off, z)) return false;
  sort_with_vectors<R>(context, t.main, std::less(), {z});
  return true;
}

TILEWORK_INSTANTIATE_REAL(merge_tridiagonal)
TILEWORK_INSTANTIATE_REAL(decompose_tridiagonal)

}  // namespace tilework::linalg
