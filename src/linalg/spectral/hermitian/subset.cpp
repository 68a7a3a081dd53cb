#include "linalg/spectral/hermitian/subset.hpp"

namespace tilework::linalg {
namespace {

Range chosen(const std::vector<double>& values, const Subset& subset) {
  const auto count_up_to = [&](double bound) { return std::ranges::upper_bound(values, bound) - values.begin(); };
  const Index skipped = std::isinf(subset.above) && subset.above < 0 ? 0 : count_up_to(subset.above);
  const Index first = std::min(std::max(subset.first, skipped), std::ssize(values));
  return {first, std::max(std::min(subset.end, count_up_to(subset.up_to)), first) - first};
}

/// Beyond this, finding all the eigenvalues of the tridiagonal form is quicker.
bool are_few(Index count, Index n) { return 24 * count <= n; }

}  // namespace

void check_subset(const array::CallChecker& call, const Subset& subset) {
  if (subset.first < 0) call.refuse("the subset starts at {}, but places count from 0", subset.first);
  if (std::isnan(subset.above) || std::isnan(subset.up_to)) call.refuse("a bound of the subset is NaN");
}

template <RealScalar R>
Range deliver_values(const Context& context, std::vector<double> all, int exponent, const Subset& subset,
                     const VectorView<R>& values) {
  for (double& value : all) value = static_cast<R>(std::ldexp(value, exponent));
  const auto [first, count] = chosen(all, subset);
  const std::vector<R> found(all.begin() + first, all.begin() + first + count);
  unchecked::copy(context, vector_view(found.data(), count), values.row_range(0, count));
  return {first, count};
}

bool may_be_few(const Subset& subset, Index n) {
  return are_few(subset.most_of(n), n) || (are_few(1, n) && !(std::isinf(subset.above) && std::isinf(subset.up_to)));
}

template <Scalar T>
std::optional<Index> solve_for_few(const Context& context, const MatrixView<const T>& band, Index bandwidth,
                                   const TwoDiagonals& t, int exponent, const Subset& subset,
                                   const VectorView<Real<T>>& values, const MatrixView<T>& vectors) {
  const Bisection bisection(t);
  const Range places = bisection.places_of(subset, exponent, 4 * unit_roundoff<T>);
  if (!are_few(places.count, t.size())) return std::nullopt;

  const std::vector<double> found = bisection.values(context, places);
  const Range kept = deliver_values(context, found, exponent, {.above = subset.above, .up_to = subset.up_to}, values);
  if (vectors.empty() || kept.count == 0) return kept.count;
  const Work<T> x(context, t.size(), kept.count);
  if (!iterate_inversely<T>(context, band, bandwidth, bisection.norm(),
                            std::span(found).subspan(kept.first, kept.count), x))
    return std::nullopt;
  unchecked::copy(context, x, vectors.col_range(0, kept.count));
  return kept.count;
}

TILEWORK_INSTANTIATE_REAL(deliver_values)
TILEWORK_INSTANTIATE(solve_for_few)

}  // namespace tilework::linalg
