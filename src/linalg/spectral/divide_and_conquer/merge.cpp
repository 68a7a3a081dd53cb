#include "linalg/spectral/divide_and_conquer/merge.hpp"

#include <tilework/blas/vector.hpp>

#include "linalg/common/plane_rotation.hpp"
#include "linalg/common/work.hpp"

namespace tilework::linalg {
namespace {

std::vector<double> gather(std::span<const double> values, std::span<const Column> columns) {
  std::vector<double> result(columns.size());
  std::ranges::transform(columns, result.begin(), [&](Column column) { return values[column.place]; });
  return result;
}

}  // namespace

std::optional<double> root_of_scale(double size) {
  if (size < std::sqrt(std::numeric_limits<double>::min())) return std::nullopt;
  return std::ldexp(1, -std::ilogb(size) / 2);
}

Deflation deflate(std::span<double> d, std::span<double> z, std::vector<Column> candidates, double tolerance) {
  std::ranges::stable_sort(candidates, {}, [&](Column column) { return d[column.place]; });
  std::vector<Column> kept;
  std::vector<DeflationRotation> rotations;
  for (const Column next : candidates) {
    kept.push_back(next);
    if (kept.size() == 1) continue;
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
    last = {j, last.support == next.support ? next.support : Support::both};
    kept.pop_back();
  }
  return {std::move(kept), std::move(rotations)};
}

SecularSolution solve_for_kept(const Context& host, const Poles& poles, std::span<double> z, std::vector<Column> kept) {
  const std::vector<double> kept_d = gather(poles.d, kept);
  std::vector<double> kept_z = gather(z, kept);
  std::vector<Root> roots = solve_secular(host, {kept_d, poles.squared}, kept_z);
  for (std::size_t j = 0; j < kept.size(); ++j) z[kept[j].place] = kept_z[j];

  std::ranges::stable_sort(kept, {}, &Column::support);
  return {kept, gather(poles.d, kept), gather(z, kept), std::move(roots)};
}

template <RealScalar R>
void rotate_on_host(const Context& context, const MatrixView<R>& basis, std::span<const DeflationRotation> rotations) {
  if (basis.empty()) return;
  for (const DeflationRotation& g : rotations) {
    const R c = static_cast<R>(g.c), s = static_cast<R>(g.s);
    unchecked::rotate<R>(context, {c, s, -s, c}, basis.col(g.x), basis.col(g.y));
  }
}

TILEWORK_INSTANTIATE_REAL(rotate_on_host)

}  // namespace tilework::linalg
