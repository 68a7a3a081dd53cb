// From a Schur form with 2×2 blocks to eigenvalues and eigenvectors. Lanes differ in where their blocks are, so every
// lane is made complex and triangular.
#pragma once

#include "linalg/batch/cpu/lane_matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

template <ComplexScalar C>
HWY_INLINE Many<C> complex_root_of(const Many<C>& x) {
  using R = Real<C>;
  const Many<R> larger = root_of((root_of(square_of(x)) + many<R>(hn::Abs(x.part[0]))) * Many<R>::of(0.5));
  const Many<R> smaller = many<R>(x.part[1]) / (larger + larger).unless(is_within(larger), Many<R>::of(1));
  const Mask<R> is_left = hn::Lt(x.part[0], zero<R>());
  Many<C> root;
  root.part[0] = larger.unless(is_left, smaller).part[0];
  root.part[1] = smaller.unless(is_left, larger).part[0];
  return root;
}

/// Rotates each block to its first eigenvector. Of a real matrix's pair, that has the positive imaginary part.
template <ComplexScalar C>
void triangularize_blocks(const LaneMatrix<C>& t, const LaneMatrix<C>& z, bool is_real) {
  using R = Real<C>;
  for (Index i = 0; i + 1 < t.rows; ++i) {
    const Mask<R> is_split = is_within(t(i + 1, i));
    if (hn::AllTrue(Tag<R>(), is_split)) continue;
    const Many<C> a = t(i, i), d = t(i + 1, i + 1), bc = t(i, i + 1) * t(i + 1, i),
                  half_gap = (a - d) * Many<R>::of(0.5);
    const Many<C> root = complex_root_of(half_gap * half_gap + bc);
    const Many<C> far = half_gap + root.unless(hn::Lt((half_gap.conjugated() * root).part[0], zero<R>()), -root);
    const Many<C> near =
        -(bc * far.conjugated()) / square_of(far).unless(is_within(square_of(far), safe_least<R>), Many<R>::of(1));
    const Many<R> length = root_of(square_of(far) + square_of(t(i + 1, i))).unless(is_split, Many<R>::of(1));
    const Many<C> c = (far / length).unless(is_split, Many<C>::of(1)), s = t(i + 1, i) / length;
    const auto rotate = [&](const LaneMatrix<C>& x, Index rows, const Many<C>& cosine, const Many<C>& sine)
                            TILEWORK_INLINED {
                              for (Index k = 0; k < rows; ++k) {
                                const Many<C> old = x(k, 0);
                                x(k, 0) = old * cosine + x(k, 1) * sine;
                                x(k, 1) = x(k, 1) * cosine.conjugated() - old * sine.conjugated();
                              }
                            };
    rotate(t.from(i, i).transposed(), t.cols - i, c.conjugated(), s.conjugated());
    rotate(t.from(0, i), i + 2, c, s);
    rotate(z.from(0, i), z.rows, c, s);
    const Mask<R> is_pair = is_real ? hn::Gt(far.part[1], zero<R>()) : first<R>(0);
    t(i, i) = (d + far).unless(is_split, a);
    t(i + 1, i + 1) = (d + near).unless(is_pair, t(i, i).conjugated()).unless(is_split, d);
  }
}

/// Fills the first j + 1 elements of x with the eigenvector for T(j, j), as `multiply_by_eigenvectors` finds it.
template <ComplexScalar C>
void substitute_back(const LaneMatrix<C>& t, Index j, const LaneMatrix<C>& x) {
  using R = Real<C>;
  constexpr R ulp = 2 * unit_roundoff<R>;
  const Vec<R> least = hn::Mul(hn::Max(t(j, j).magnitude(), broadcast(ulp)), broadcast(ulp));
  for (Index i = 0; i < j; ++i) x(i) = -t(i, j);
  x(j) = Many<C>::of(1);
  for (Index i = j - 1; i >= 0; --i) {
    const Many<C> gap = t(i, i) - t(j, j), pivot = gap.unless(hn::Lt(gap.magnitude(), least), many<C>(least));
    x(i) = x(i) * (pivot.conjugated() / square_of(pivot));
    if (const Mask<R> is_safe = is_within(x(i), 1 / ulp); !hn::AllTrue(Tag<R>(), is_safe)) {
      const Many<R> size = many<R>(x(i).magnitude()).unless(is_safe, Many<R>::of(1));
      for (Index k = 0; k <= j; ++k) x(k) = x(k) / size;
    }
    const Many<C> element = x(i);
    for (Index k = 0; k < i; ++k) x(k).subtract_product(t(k, i), element);
  }
}

/// Gives a vector length 1, and makes its largest element real; in the lanes of `is_real`, all of it.
template <ComplexScalar C>
void normalize_vector(const LaneMatrix<C>& x, Mask<C> is_real) {
  using R = Real<C>;
  Many<C> largest = x(0);
  for (Index i = 1; i < x.rows; ++i)
    largest = largest.unless(hn::Gt(square_of(x(i)).part[0], square_of(largest).part[0]), x(i));
  const Many<C> phase = largest.conjugated() / square_of(largest);
  Many<R> squares = Many<R>::of(0);
  for (Index i = 0; i < x.rows; ++i) {
    const Mask<R> drops_imaginary = hn::Or(is_real, is_within(x(i) - largest));
    x(i) = x(i) * phase;
    x(i).part[1] = hn::IfThenZeroElse(drops_imaginary, x(i).part[1]);
    squares = squares + square_of(x(i));
  }
  const Many<R> factor = Many<R>::of(1) / root_of(squares);
  for (Index i = 0; i < x.rows; ++i) x(i) = x(i) * factor;
}

/// Overwrites Z with the eigenvectors. `x` is room for a column.
template <ComplexScalar C>
void find_eigenvectors(const LaneMatrix<C>& t, const LaneMatrix<C>& z, const LaneMatrix<C>& x, bool is_real) {
  using R = Real<C>;
  for (Index j = z.rows - 1; j >= 0; --j) {
    substitute_back(t, j, x);
    for (Index i = 0; i < z.rows; ++i) z(i, j) = z(i, j) * x(j);
    for (Index k = 0; k < j; ++k) {
      const Many<C> weight = -x(k);
      for (Index i = 0; i < z.rows; ++i) z(i, j).subtract_product(z(i, k), weight);
    }
    normalize_vector(z.from(0, j), is_real ? hn::Eq(t(j, j).part[1], zero<R>()) : first<R>(0));
    const Mask<R> is_pair = hn::Gt(t(j, j).part[1], zero<R>());
    for (Index i = 0; i < z.rows && is_real && j + 1 < z.rows; ++i)
      z(i, j + 1) = z(i, j + 1).unless(is_pair, z(i, j).conjugated());
  }
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
