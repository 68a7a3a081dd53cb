// The implicit QR iteration with Wilkinson's shift.
#include "linalg/spectral/qr_iteration/iterations.hpp"
#include "linalg/spectral/qr_iteration/rotated_columns.hpp"

namespace tilework::linalg {
namespace {

using Rotation = Givens<double>;

constexpr double roundoff = unit_roundoff<double>;
/// An eigenvalue takes about two sweeps, unless the bulge vanishes in a stretch of tiny elements. After `patience`
/// sweeps, an element need only be negligible relative to its whole block.
constexpr Index patience = 30;
constexpr Index most_stalls = 100;

template <RealScalar R>
void sweep(const SweptBlock& block, RotatedColumns<R>& z) {
  const VectorView<double> d = block.d, e = block.e;
  const Index last = e.size();
  const double half_gap = (d(last - 1) - d(last)) / 2, corner = e(last - 1);
  const double tangent = corner / (half_gap + std::copysign(Rotation(half_gap, corner).r, half_gap));
  if (last == 1) {  // Jacobi's rotation.
    d(0) += tangent * corner;
    d(1) -= tangent * corner;
    e(0) = 0;
    return z.rotate(Rotation(1, tangent), block.column(0), block.column(1));
  }
  const double wilkinson = d(last) - tangent * corner;
  // `moved` is what the last rotation took from the next diagonal element, so that the trace is kept.
  double f = d(0) - wilkinson, moved = 0;
  Rotation g = Rotation::of(1, 1);
  for (Index i = 0; i < last; ++i) {
    const double coupling = g.c * e(i);
    g = Rotation(f, g.s * e(i));
    if (i > 0) e(i - 1) = g.r;
    const double top = d(i) - moved;
    const double spread = (d(i + 1) - top) * g.s + 2 * g.c * coupling;
    moved = g.s * spread;
    d(i) = top + moved;
    f = g.c * spread - coupling;
    z.rotate(g, block.column(i), block.column(i + 1));
  }
  d(last) -= moved;
  e(last - 1) = f;
}

/// Splits the block at its smallest element that is negligible beside the whole.
void force_split(const SweptBlock& block) {
  Index smallest = 0;
  for (Index i = 1; i < block.e.size(); ++i) {
    if (std::abs(block.e(i)) < std::abs(block.e(smallest))) smallest = i;
  }
  if (std::abs(block.e(smallest)) <= static_cast<double>(block.stalls - patience) * roundoff * block.largest())
    block.e(smallest) = 0;
}

}  // namespace

template <RealScalar R>
bool iterate_on_tridiagonal(const Context& context, std::span<double> d, std::span<double> e, const MatrixView<R>& z) {
  const auto is_negligible = [&](Index i) { return e[i] * e[i] <= roundoff * roundoff * std::abs(d[i] * d[i + 1]); };
  RotatedColumns<R> vectors(context, z);
  SweptBlock block(d, e);
  for (Index last = std::ssize(d) - 1; last > 0;) {
    Index first = last;
    while (first > 0 && !is_negligible(first - 1)) --first;
    if (first > 0) e[first - 1] = 0;
    if (first == last) {
      --last;
      continue;
    }
    block.select(first, last);
    if (block.stalls == most_stalls) return false;
    sweep(block, vectors);
    if (block.stalls > patience) force_split(block);
  }
  vectors.flush();
  return true;
}

TILEWORK_INSTANTIATE_REAL(iterate_on_tridiagonal)

}  // namespace tilework::linalg
