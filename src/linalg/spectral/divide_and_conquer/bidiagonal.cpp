// The SVD of a bidiagonal matrix, on the host.
#include "linalg/common/plane_rotation.hpp"
#include "linalg/spectral/divide_and_conquer/merge.hpp"
#include "linalg/spectral/divide_and_conquer/solvers.hpp"
#include "linalg/spectral/divide_and_conquer/tree.hpp"
#include "linalg/spectral/qr_iteration/iterations.hpp"

namespace tilework::linalg {
namespace {

/// U·M·Vᵀ, where M is diag(d) with z for its row `top` − 1, and has a size near 1. The first `top` rows and columns of
/// U and V belong to the first half. They are zero outside the halves' blocks, but for V's column `top` − 1.
template <RealScalar R>
void add_row(const Context& context, std::span<double> d, std::span<double> z, Index top, const MatrixView<R>& u,
             const MatrixView<R>& v) {
  constexpr double tolerance = deflation_tolerance<R>;
  const Index joint = top - 1;  // Its d is zero, and it is never deflated.
  z[joint] = std::copysign(std::max(std::abs(z[joint]), tolerance), z[joint]);
  std::vector<Column> candidates;
  for (Index i = 0; i < std::ssize(d); ++i) {
    if (i == joint || !(std::abs(z[i]) > tolerance)) continue;
    d[i] = std::max(d[i], tolerance);
    candidates.push_back({i, i < top ? Support::top : Support::bottom});
  }
  Deflation deflation = deflate(d, z, std::move(candidates), tolerance);
  rotate_on_host<R>(context, v, deflation.rotations);
  rotate_on_host<R>(context, u, deflation.rotations);
  deflation.kept.insert(deflation.kept.begin(), {joint, Support::both});

  SecularSolution solution = solve_for_kept(context, {d, true}, z, std::move(deflation.kept));
  combine_on_host(context, v, top, solution, true);

  // u = M·v, and by the secular equation z·v is −1.
  const Index joint_row = std::ranges::find(solution.kept, joint, &Column::place) - solution.kept.begin();
  std::ranges::transform(solution.z, solution.d, solution.z.begin(), std::multiplies());
  combine_on_host(context, u, top, solution, true, joint_row);

  move_deflated(solution.kept, std::ssize(d), [&](Index from, Index to) { d[to] = d[from]; });
  std::ranges::transform(solution.roots, d.begin(), [](Root root) {  // σ² = origin² + offset
    return root.origin + root.offset / (root.origin + std::sqrt(root.origin * root.origin + root.offset));
  });
}

/// The same at any scale. Overwrites d with the values of the whole, in no order, and U and V with their vectors.
template <RealScalar R>
void merge_bidiagonal(const Context& context, std::span<double> d, std::span<double> z, Index top,
                      const MatrixView<R>& u, const MatrixView<R>& v) {
  double size = std::sqrt(std::inner_product(z.begin(), z.end(), z.begin(), 0.0));
  for (const double x : d) size = std::max(size, std::abs(x));
  const std::optional<double> root = root_of_scale(size);
  if (!root) return;
  const double scale = *root * *root;
  for (double& x : d) x *= scale;
  for (double& x : z) x *= scale;
  add_row(context, d, z, top, u, v);
  for (double& x : d) x /= scale;
}

}  // namespace

// One row is left out between the halves. Every part but the last has one more column than rows, and so a null vector.
template <RealScalar R>
bool decompose_bidiagonal(const Context& context, TwoDiagonals& b, const MatrixView<R>& u, const MatrixView<R>& v,
                          Accuracy accuracy) {
  const auto cols_of = [&](Range rows) { return rows.count + (rows.end() < b.size() ? 1 : 0); };
  const auto leaf = [&](Range rows) {
    const LeafBasis left(rows.count), right(cols_of(rows));
    if (!iterate_on_bidiagonal(context, part_of(b.main, rows), part_of(b.off, rows), left.view, right.view))
      return false;
    left.store(u, rows.first);
    right.store(v, rows.first);
    if (rows.end() < b.size()) LeafBasis(1).store(u, rows.end());
    return true;
  };
  const auto join = [&](Range rows, Index half) {
    const auto [first, n] = rows;
    const MatrixView<R> right = v.block(first, first, cols_of(rows), cols_of(rows));
    const double d = std::exchange(b.main[first + half], 0), e = b.off[first + half];
    std::vector<double> z(right.cols());
    for (Index j = 0; j < right.cols(); ++j) z[j] = j <= half ? d * right(half, j) : e * right(half + 1, j);
    if (right.cols() > n) {  // The halves' null vectors are turned so that one is the whole's.
      const Givens<double> g(z[half], z[n]);
      const R c = static_cast<R>(g.c), s = static_cast<R>(g.s);
      unchecked::rotate<R>(context, {c, s, -s, c}, right.col(half), right.col(n));
      z[half] = g.r;
      z.pop_back();
    }
    merge_bidiagonal<R>(context, part_of(b.main, rows), z, half + 1, u.block(first, first, n, n),
                        right.col_range(0, n));
  };
  if (u.empty() && v.empty()) {
    if (!iterate_by_dqds(b.main, b.off) && !iterate_on_bidiagonal(context, b.main, b.off, u, v)) return false;
  } else if (accuracy == Accuracy::relative) {
    set_identity(context, u);
    set_identity(context, v);
    if (!iterate_on_bidiagonal(context, b.main, b.off, u, v)) return false;
  } else if (!divide_and_conquer(context, b.size(), 1, leaf, join)) {
    return false;
  }
  sort_with_vectors<R>(context, b.main, std::greater(), {u, v});
  return true;
}

TILEWORK_INSTANTIATE_REAL(decompose_bidiagonal)

}  // namespace tilework::linalg
