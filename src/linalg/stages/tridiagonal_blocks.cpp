// Some eigenvalues of a tridiagonal matrix, one unreduced block at a time.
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

TILEWORK_INSTANTIATE_REAL(bisect_tridiagonal)

}  // namespace tilework::stages
