// Some eigenvalues of a tridiagonal matrix, and later their vectors, one unreduced block at a time.
#include <numeric>

#include "linalg/spectral/divide_and_conquer/solvers.hpp"
#include "linalg/stages/diagonals.hpp"

namespace tilework::stages {

using namespace linalg;

namespace {

/// Zeros the elements off the diagonal that are negligible beside their two neighbours on it, and returns the blocks.
template <RealScalar R>
std::vector<Range> split(TwoDiagonals& t) {
  constexpr double ulp = std::numeric_limits<R>::epsilon();
  std::vector<Range> blocks;
  for (Index first = 0, i = 0; i < t.size(); ++i) {
    if (i + 1 < t.size() && t.off[i] * t.off[i] > std::abs(t.main[i] * t.main[i + 1]) * ulp * ulp) continue;
    t.off[i] = 0;
    blocks.push_back({first, i + 1 - first});
    first = i + 1;
  }
  return blocks;
}

/// For each of the ascending values, the place of an eigenvalue near it. No place is taken twice.
std::vector<Index> match(std::span<const double> values, const std::vector<double>& all, double tolerance) {
  std::vector<Index> places;
  Index place = 0;
  for (Index j = 0; j < std::ssize(values); ++j) {
    const Index last = std::ssize(all) - std::ssize(values) + j;
    while (place < last && values[j] - all[place] > std::max(tolerance, all[place + 1] - values[j])) ++place;
    places.push_back(place++);
  }
  return places;
}

/// By inverse iteration, or from all the vectors if the values are too rough for that. LAPACK's own bdsvdx counts on
/// random starts, which mix the vectors of ±σ and so leave no half of one zero.
template <RealScalar R>
bool find_vectors_of_block(const Context& context, TwoDiagonals t, std::span<const double> values,
                           const MatrixView<R>& x) {
  const Index n = t.size();
  const double norm = Bisection(t).norm();
  std::vector<R> band(2 * n);
  for (Index i = 0; i < n; ++i) {
    band[2 * i] = static_cast<R>(t.main[i]);
    band[2 * i + 1] = static_cast<R>(t.off[i]);
  }
  if (n > 1 && iterate_inversely<R>(context, {band.data(), {n, n}, {1, 1}}, 1, norm, values, x)) return true;
  const Work<R> all(context, n, n);
  if (!linalg::decompose_tridiagonal<R>(context, t, all)) return false;
  for (Index j = 0; const Index place : match(values, t.main, 8 * unit_roundoff<R> * norm))
    std::copy_n(all.pointer(0, place), n, x.pointer(0, j++));
  return true;
}

}  // namespace

template <RealScalar R>
Outcome bisect_tridiagonal(const Context& context, const Diagonals<const R>& t, const Subset& subset, bool by_block,
                           BlockEigenvalues<R>& found) {
  ScaledDiagonals copy(t);
  if (!copy.is_finite()) return Outcome(Status::not_finite);
  const std::vector<Range> blocks = split<R>(copy);

  // A block's counts add up to the whole's, so an interval that holds the wanted places can be searched block by block.
  const Bisection whole(copy);
  const Range wanted = whole.places_of(subset, copy.exponent(), 0);
  Subset interval;
  if (wanted.count > 0 && wanted.count < t.n && blocks.size() > 1) {
    interval.above = std::nextafter(whole.values(context, {wanted.first, 1})[0], interval.above);
    interval.up_to = whole.values(context, {wanted.end() - 1, 1})[0];
  }
  constexpr int digits = std::min(std::numeric_limits<R>::digits + 4, std::numeric_limits<double>::digits);
  std::vector<std::pair<double, Index>> candidates;
  Index below = 0;
  for (Index k = 0; k < std::ssize(blocks); ++k) {
    found.ends.push_back(blocks[k].end());
    if (wanted.count == 0) continue;
    const TwoDiagonals part = copy.part(blocks[k]);
    const Bisection bisection(part);
    const Range places = blocks.size() > 1 ? bisection.places_of(interval, 0, 0) : wanted;
    below += places.first;
    if (part.size() == 1 && places.count == 1) {
      candidates.emplace_back(part.main[0], k);
      continue;
    }
    for (const double value : bisection.values(context, places, digits)) candidates.emplace_back(value, k);
  }

  std::ranges::sort(candidates);
  const auto kept = std::span(candidates).subspan(wanted.count > 0 ? wanted.first - below : 0, wanted.count);
  if (by_block) std::ranges::stable_sort(kept, {}, &std::pair<double, Index>::second);
  for (const auto& [value, block] : kept) {
    found.values.push_back(static_cast<R>(copy.unscaled(value)));
    found.blocks.push_back(block);
  }
  return {};
}

template <Scalar T>
Outcome find_tridiagonal_vectors(const Context& context, const Diagonals<const Real<T>>& t,
                                 const BlockEigenvalues<Real<T>>& given, const MatrixView<T>& z) {
  using R = Real<T>;
  const ScaledDiagonals copy(t);
  std::vector<double> values(given.values.begin(), given.values.end());
  for (double& value : values) value = copy.scaled(value);
  if (!copy.is_finite() || !std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
    return Outcome(Status::not_finite);
  unchecked::fill(context, z, 0);
  for (Range cols; cols.end() < z.cols();) {
    const Index block = given.blocks[cols.end()];
    cols = {cols.end(), std::ranges::upper_bound(given.blocks, block) - given.blocks.begin() - cols.end()};
    const Index first = block > 0 ? given.ends[block - 1] : 0;
    const Range rows{first, given.ends[block] - first};
    const Work<R> x(context, rows.count, cols.count);
    if (cols.count > rows.count ||
        !find_vectors_of_block<R>(context, copy.part(rows), std::span(values).subspan(cols.first, cols.count), x))
      return Outcome(Status::not_converged);
    for (Index j = 0; j < cols.count; ++j) {
      const R sign = std::copysign(R{1}, x(unchecked::largest_magnitude<R>(context, x.col(j)), j));
      for (Index i = 0; i < rows.count; ++i) *z.pointer(first + i, cols.first + j) = sign * x(i, j);
    }
  }
  return {};
}

TILEWORK_INSTANTIATE_REAL(bisect_tridiagonal)
TILEWORK_INSTANTIATE(find_tridiagonal_vectors)

}  // namespace tilework::stages
