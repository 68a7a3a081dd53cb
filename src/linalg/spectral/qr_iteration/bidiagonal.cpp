// The QR iteration that finds every singular value to high relative accuracy (Demmel and Kahan, 1990).
#include <optional>

#include "linalg/spectral/qr_iteration/iterations.hpp"
#include "linalg/spectral/qr_iteration/rotated_columns.hpp"

namespace tilework::linalg {
namespace {

using Rotation = Givens<double>;

constexpr double roundoff = unit_roundoff<double>;

/// Of [f g; 0 h], where g is not zero.
double smaller_singular_value(double f, double g, double h) {
  const double sum = std::abs(f) + std::abs(h), difference = std::abs(f) - std::abs(h);
  return 2 * std::abs(f) * (std::abs(h) / (Rotation(sum, g).r + Rotation(difference, g).r));
}

/// The rotation to the larger right singular vector of [f g; 0 h], where |f| ≥ |h| and g is not negligible. Its tangent
/// is (σ² − f²)/(f·g), which is rearranged so that nothing cancels.
Rotation larger_right_vector(double f, double g, double h) {
  if (std::abs(f) <= roundoff * std::abs(g)) return {f, g};
  const double m = g / f;
  const double difference = (std::abs(f) - std::abs(h)) / std::abs(f), sum = 2 - difference;
  const double outer = Rotation(sum, m).r, inner = Rotation(difference, m).r;
  const double growth = (outer + inner) / 2;  // σ/|f|
  return {1, (1 + growth) * (m / (outer + sum) + m / (inner + difference)) / 2};
}

/// A reversed block is the transpose, so its left and right vectors trade places.
template <RealScalar R>
class Sweeps {
 public:
  Sweeps(const SweptBlock& block, RotatedColumns<R>& u, RotatedColumns<R>& v)
      : block_(block), d_(block.d), e_(block.e), u_(block.is_reversed ? v : u), v_(block.is_reversed ? u : v) {}

  /// Golub and Kahan, 1965.
  void with_shift() const {
    const Index last = e_.size();
    const double shift = smaller_singular_value(d_(last - 1), e_(last - 1), d_(last));
    double f = (std::abs(d_(0)) - shift) * (std::copysign(1, d_(0)) + shift / d_(0));
    double bulge = e_(0);
    for (Index i = 0; i < last; ++i) {
      const Rotation right(f, bulge);
      if (i > 0) e_(i - 1) = right.r;
      right.on_right(d_(i), e_(i));
      bulge = 0;
      right.on_right(bulge, d_(i + 1));
      const Rotation left(d_(i), bulge);
      d_(i) = left.r;
      left.on_left(e_(i), d_(i + 1));
      f = e_(i);
      bulge = 0;
      if (i + 1 < last) left.on_left(bulge, e_(i + 1));
      record(left, right, i, i + 1);
    }
  }

  /// This one subtracts nothing, so it keeps tiny values accurate, and finds a zero at once.
  void without_shift() const {
    const Index last = e_.size();
    Rotation right, left;
    for (Index i = 0; i < last; ++i) {
      right = Rotation(d_(i) * right.c, e_(i));
      if (i > 0) e_(i - 1) = left.s * right.r;
      left = Rotation(left.c * right.r, d_(i + 1) * right.s);
      d_(i) = left.r;
      record(left, right, i, i + 1);
    }
    const double corner = d_(last) * right.c;
    d_(last) = corner * left.c;
    e_(last - 1) = corner * left.s;
  }

  /// Diagonalizes a block of two rows (LAPACK: lasv2).
  void finish_pair() const {
    const Index larger = std::abs(d_(0)) >= std::abs(d_(1)) ? 0 : 1, smaller = 1 - larger;
    const double f = d_(larger), g = std::exchange(e_(0), 0), h = d_(smaller);
    const Rotation right = larger_right_vector(f, g, h);
    const Rotation left(f * right.c + g * right.s, h * right.s);
    d_(larger) = left.r;
    d_(smaller) = f / left.r * h;  // Rotations keep the determinant.
    const bool is_transposed = larger == 1;
    record(is_transposed ? right : left, is_transposed ? left : right, larger, smaller);
  }

 private:
  void record(const Rotation& left, const Rotation& right, Index i, Index j) const {
    u_.rotate(left, block_.column(i), block_.column(j));
    v_.rotate(right, block_.column(i), block_.column(j));
  }

  const SweptBlock& block_;
  VectorView<double> d_, e_;
  RotatedColumns<R>&u_, &v_;
};

/// Chases the element of an extra column up and out, which leaves a null vector in that column of V.
template <RealScalar R>
void make_square(std::span<double> d, std::span<double> e, RotatedColumns<R>& v) {
  const Index n = std::ssize(d);
  double bulge = e[n - 1];
  for (Index i = n - 1; i >= 0; --i) {
    const Rotation right(d[i], bulge);
    d[i] = right.r;
    bulge = 0;
    if (i > 0) right.on_right(e[i - 1], bulge);
    v.rotate(right, i, n);
  }
}

/// Zeros an element that changes no value by more than a few roundings, if there is one. Otherwise returns the smallest
/// value, to within a factor of √n.
std::optional<double> split_or_estimate(const SweptBlock& block) {
  const VectorView<double> d = block.d, e = block.e;
  const Index last = e.size();
  // Rounding keeps the elements of a cluster from falling as far as the others.
  const double tolerance = roundoff * static_cast<double>(Index{2} << std::min<Index>(block.stalls / 2, 6));
  const auto splits = [&](Index i, double size) {
    if (std::abs(e(i)) > std::max(tolerance * size, std::numeric_limits<double>::min())) return false;
    e(i) = 0;
    return true;
  };
  if (splits(last - 1, std::abs(d(last)))) return std::nullopt;
  double mu = std::abs(d(0)), smallest = mu;  // The reciprocal of the 1-norm of a column of the inverse.
  for (Index i = 0; i < last; ++i) {
    if (splits(i, mu)) return std::nullopt;
    mu = std::abs(d(i + 1)) * (mu / (mu + std::abs(e(i))));
    smallest = std::min(smallest, mu);
  }
  return smallest;
}

}  // namespace

template <RealScalar R>
bool iterate_on_bidiagonal(const Context& context, std::span<double> d, std::span<double> e, const MatrixView<R>& u,
                           const MatrixView<R>& v) {
  const Index n = std::ssize(d);
  RotatedColumns<R> left(context, u), right(context, v);
  if (v.cols() > n) make_square(d, e, right);

  SweptBlock block(d, e);
  for (Index last = n - 1; last > 0;) {
    Index first = last;
    while (first > 0 && e[first - 1] != 0) --first;
    if (first == last) {
      --last;
      continue;
    }
    block.select(first, last);
    const Index size = block.d.size();
    if (block.stalls > 30 * size + 100) return false;  // Without shifts, the first split can take 2n sweeps.
    const std::optional<double> smallest = split_or_estimate(block);
    if (!smallest) continue;

    // A shift moves every value by a rounding of the largest.
    const bool may_shift = *smallest * 100 * static_cast<double>(size) > block.largest();
    const Sweeps<R> sweeps(block, left, right);
    if (size == 2) {
      sweeps.finish_pair();
    } else if (may_shift) {
      sweeps.with_shift();
    } else {
      sweeps.without_shift();
    }
  }
  left.flush();
  right.flush();

  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < v.rows() && d[j] < 0; ++i) v(i, j) = -v(i, j);
    d[j] = std::abs(d[j]);
  }
  return true;
}

TILEWORK_INSTANTIATE_REAL(iterate_on_bidiagonal)

}  // namespace tilework::linalg
