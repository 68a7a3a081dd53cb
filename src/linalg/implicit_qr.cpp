#include "linalg/implicit_qr.hpp"

#include "linalg/plane_rotation.hpp"

namespace tilework {
namespace {

using Rotation = Givens<double>;

constexpr double roundoff = unit_roundoff<double>;
/// A value takes about two sweeps. After `patience` of them, accuracy is asked relative to the whole matrix only.
constexpr int patience = 5;
constexpr int most_sweeps = 60;

void rotate_columns(const Rotation& g, const MatrixView<double>& z, Index i, Index j) {
  if (z.rows() == 0) return;
  double *const x = z.pointer(0, i), *const y = z.pointer(0, j);
  for (Index k = 0; k < z.rows(); ++k) g.on_right(x[k], y[k]);
}

/// Calls `sweep(first, last, floor)` on the lowest unreduced block until there is none. Elements up to `floor` may be
/// taken for zero.
template <class Sweep>
bool deflate_from_the_end(std::span<double> d, std::span<double> e, const Sweep& sweep) {
  double norm = 0;
  for (std::size_t i = 0; i < d.size(); ++i) norm = std::max({norm, std::abs(d[i]), i > 0 ? std::abs(e[i - 1]) : 0});
  for (Index last = std::ssize(d) - 1; last > 0; --last) {
    for (int sweeps = 0;; ++sweeps) {
      const double floor = std::max(sweeps - patience, 0) * roundoff * norm;
      const auto is_negligible = [&](Index i) {
        return e[i] * e[i] <= roundoff * roundoff * std::abs(d[i] * d[i + 1]) || std::abs(e[i]) <= floor;
      };
      Index first = last;
      while (first > 0 && !is_negligible(first - 1)) --first;
      if (first > 0) e[first - 1] = 0;
      if (first == last) break;
      if (sweeps == most_sweeps) return false;
      sweep(first, last, floor);
    }
  }
  return true;
}

/// Of [f g; 0 h], where g is not zero.
double smaller_singular_value(double f, double g, double h) {
  f = std::abs(f), h = std::abs(h);
  return 2 * f * (h / (Rotation(f + h, g).r + Rotation(f - h, g).r));
}

struct Bidiagonal {
  std::span<double> d, e;
  MatrixView<double> u, v;

  /// Golub and Kahan, 1965.
  void sweep(Index first, Index last, double shift) const {
    double f = (std::abs(d[first]) - shift) * (std::copysign(1, d[first]) + shift / d[first]);
    double bulge = e[first];
    for (Index i = first; i < last; ++i) {
      const Rotation right(f, bulge);
      if (i > first) e[i - 1] = right.r;
      right.on_right(d[i], e[i]);
      right.on_right(bulge = 0, d[i + 1]);
      const Rotation left(d[i], bulge);
      d[i] = left.r;
      left.on_left(e[i], d[i + 1]);
      f = e[i];
      if (i + 1 < last) left.on_left(bulge = 0, e[i + 1]);
      rotate_columns(right, v, i, i + 1);
      rotate_columns(left, u, i, i + 1);
    }
  }

  /// This one subtracts nothing, so it keeps tiny values accurate, and finds a zero at once (Demmel and Kahan, 1990).
  void sweep_without_shift(Index first, Index last) const {
    Rotation right, left;
    for (Index i = first; i < last; ++i) {
      right = Rotation(d[i] * right.c, e[i]);
      if (i > first) e[i - 1] = left.s * right.r;
      left = Rotation(left.c * right.r, d[i + 1] * right.s);
      d[i] = left.r;
      rotate_columns(right, v, i, i + 1);
      rotate_columns(left, u, i, i + 1);
    }
    const double corner = d[last] * right.c;
    d[last] = corner * left.c, e[last - 1] = corner * left.s;
  }

  /// Chases the element of an extra column up and out, which leaves a null vector in that column of V.
  void make_square() const {
    const Index n = std::ssize(d);
    double bulge = e[n - 1];
    for (Index i = n - 1; i >= 0; --i) {
      const Rotation right(d[i], bulge);
      d[i] = right.r;
      if (i > 0) right.on_right(e[i - 1], bulge = 0);
      rotate_columns(right, v, i, n);
    }
  }
};

}  // namespace

bool iterate_on_tridiagonal(std::span<double> d, std::span<double> e, const MatrixView<double>& z) {
  return deflate_from_the_end(d, e, [&](Index first, Index last, double /*floor*/) {
    const double half_gap = (d[last - 1] - d[last]) / 2, corner = e[last - 1];
    const double tangent = corner / (half_gap + std::copysign(Rotation(half_gap, corner).r, half_gap));
    if (first + 1 == last) {  // Jacobi's rotation.
      d[first] += tangent * corner, d[last] -= tangent * corner, e[first] = 0;
      return rotate_columns(Rotation(1, tangent), z, first, last);
    }
    const double wilkinson = d[last] - tangent * corner;
    // `moved` is what the last rotation took from the next diagonal element, so that the trace is kept.
    double f = d[first] - wilkinson, moved = 0;
    Rotation g = Rotation::of(1, 1);
    for (Index i = first; i < last; ++i) {
      const double coupling = g.c * e[i];
      g = Rotation(f, g.s * e[i]);
      if (i > first) e[i - 1] = g.r;
      const double top = d[i] - moved;
      const double spread = (d[i + 1] - top) * g.s + 2 * g.c * coupling;
      moved = g.s * spread;
      d[i] = top + moved;
      f = g.c * spread - coupling;
      rotate_columns(g, z, i, i + 1);
    }
    d[last] -= moved;
    e[last - 1] = f;
  });
}

bool iterate_on_bidiagonal(std::span<double> d, std::span<double> e, const MatrixView<double>& u,
                           const MatrixView<double>& v) {
  const Bidiagonal b{d, e, u, v};
  if (v.cols() > std::ssize(d)) b.make_square();
  const bool converged = deflate_from_the_end(d, e, [&](Index first, Index last, double floor) {
    double least = std::numeric_limits<double>::infinity(), most = 0;
    for (Index i = first; i <= last; ++i) {
      if (std::abs(d[i]) <= floor) d[i] = 0;
      least = std::min(least, std::abs(d[i])), most = std::max({most, std::abs(d[i]), i < last ? std::abs(e[i]) : 0});
    }
    if (least <= roundoff * most) return b.sweep_without_shift(first, last);
    b.sweep(first, last, smaller_singular_value(d[last - 1], e[last - 1], d[last]));
  });
  for (Index j = 0; j < std::ssize(d); ++j) {
    for (Index i = 0; i < v.rows() && d[j] < 0; ++i) v(i, j) = -v(i, j);
    d[j] = std::abs(d[j]);
  }
  return converged;
}

}  // namespace tilework
