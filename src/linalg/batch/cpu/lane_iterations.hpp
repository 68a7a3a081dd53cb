// The QR iterations on tridiagonal, bidiagonal and Hessenberg matrices, in lockstep. All lanes work on the same row's
// eigenvalue until each has converged. A sweep passes over the whole matrix, and starts afresh beyond each zero beside
// the diagonal, so no lane needs bounds of its own. The matrices are normalised.
#pragma once

#include "linalg/batch/cpu/lane_matrix.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

template <Scalar T>
inline constexpr Real<T> negligible_in_lanes = unit_roundoff<T> / 8;

/// Calls `sweep(active)` while `is_active()` in any lane. Those that take too long are doubted.
template <Scalar T, class IsActive, class Sweep>
HWY_INLINE void iterate(LaneWork<T>& work, const IsActive& is_active, const Sweep& sweep) {
  constexpr int most_sweeps = 24;
  for (int count = 0;; ++count) {
    const Mask<T> active = hn::AndNot(work.doubt, is_active());
    if (hn::AllFalse(Tag<T>(), active)) return;
    if (count == most_sweeps) return work.doubt_where(active);
    sweep(active);
  }
}

/// The tangent of Jacobi's rotation for [own off; off other].
template <RealScalar R>
HWY_INLINE Many<R> jacobi_tangent(const Many<R>& own, const Many<R>& off, const Many<R>& other) {
  const Many<R> half_gap = (other - own) * Many<R>::of(0.5),
                divisor = half_gap + root_of(square_of(half_gap) + square_of(off), half_gap);
  return off / divisor.unless(is_within(divisor), Many<R>::of(1));
}

/// The eigenvalue of that matrix that is nearer to `own`.
template <RealScalar R>
HWY_INLINE Many<R> wilkinson_shift(const Many<R>& own, const Many<R>& off, const Many<R>& other) {
  return own - off * jacobi_tangent(own, off, other);
}

/// The element, or zero if it is negligible or its lane is not active.
template <RealScalar R>
HWY_INLINE Many<R> coupling(const Many<R>& element, Mask<R> active) {
  return Many<R>::of(0).unless(hn::AndNot(is_within(element, negligible_in_lanes<R>), active), element);
}

/// `e` has a spare element at its end.
template <Scalar T, class R = Real<T>>
void diagonalize_tridiagonal(LaneWork<T>& work, const LaneMatrix<R>& d, const LaneMatrix<R>& e,
                             const LaneMatrix<T>& z) {
  const Many<R> one = Many<R>::of(1);
  for (Index top = 0; top + 2 < d.rows; ++top) {
    const auto is_active = [&]() TILEWORK_INLINED { return hn::Not(is_within(e(top), negligible_in_lanes<R>)); };
    iterate(work, is_active, [&](Mask<R> active) TILEWORK_INLINED {
      const Many<R> shift = wilkinson_shift(d(top), e(top), d(top + 1));
      Many<R> c = one, s = one, f = one, moved = Many<R>::of(0);
      Mask<R> is_fresh = first<R>(width<R>);
      for (Index i = d.rows - 2; i >= top; --i) {
        const Many<R> off = coupling(e(i), active), kept = c * off, below = d(i + 1) - moved;
        const LaneRotation<R> g(f.unless(is_fresh, d(i + 1) - shift), s.unless(is_fresh, one) * off);
        e(i + 1) = g.r.unless(is_fresh, e(i + 1));
        const Many<R> spread = (d(i) - below) * g.s + (g.c + g.c) * kept;
        moved = g.s * spread;
        d(i + 1) = below + moved;
        f = g.c * spread - kept;
        c = g.c;
        s = g.s;
        is_fresh = is_within(off);
        g.apply(z, i + 1, i);
      }
      d(top) = d(top) - moved;
      e(top) = f.unless(is_fresh, e(top));
    });
  }
  if (d.rows < 2) return;
  const Index i = d.rows - 2;
  const Many<R> tangent = jacobi_tangent(d(i), e(i), d(i + 1));
  d(i) = d(i) - tangent * e(i);
  d(i + 1) = d(i + 1) + tangent * e(i);
  LaneRotation<R>(one, tangent).apply(z, i + 1, i);
}

template <Scalar T, class R = Real<T>>
void diagonalize_bidiagonal(LaneWork<T>& work, const LaneMatrix<R>& d, const LaneMatrix<R>& e, const LaneMatrix<T>& u,
                            const LaneMatrix<T>& v) {
  for (Index last = d.rows - 1; last > 0; --last) {
    const auto is_active = [&]() TILEWORK_INLINED { return hn::Not(is_within(e(last - 1), negligible_in_lanes<R>)); };
    iterate(work, is_active, [&](Mask<R> active) TILEWORK_INLINED {
      const Many<R> shift =
          wilkinson_shift(square_of(d(last)), e(last - 1) * d(last), square_of(d(last - 1)) + square_of(e(last - 1)));
      Many<R> f = shift, bulge = shift, off = coupling(e(0), active);
      Mask<R> is_fresh = first<R>(width<R>), is_split = is_within(off);
      for (Index i = 0; i < last; ++i) {
        const LaneRotation<R> right(f.unless(is_fresh, square_of(d(i)) - shift), bulge.unless(is_fresh, d(i) * off));
        if (i > 0) e(i - 1) = right.r.unless(is_fresh, e(i - 1));
        const LaneRotation<R> left(right.c * d(i) + right.s * off, right.s * d(i + 1));
        const Many<R> above = right.c * off - right.s * d(i), below = right.c * d(i + 1);
        const Many<R> next = i + 1 < last ? coupling(e(i + 1), active) : Many<R>::of(0);
        d(i) = left.r;
        d(i + 1) = left.c * below - left.s * above;
        f = left.c * above + left.s * below;
        bulge = left.s * next;
        off = left.c * next;
        is_fresh = is_split;
        is_split = is_within(next);
        right.apply(v, i, i + 1);
        left.apply(u, i, i + 1);
      }
      e(last - 1) = f.unless(is_fresh, e(last - 1));
    });
  }
}

/// Step k of Francis's sweep over the rows up to `last`, whose shifts are the eigenvalues of `corner`.
template <Scalar T>
HWY_INLINE void push_bulge(const LaneMatrix<T>& h, const LaneMatrix<T>& z, Index k, Index last,
                           const Many<T> (&corner)[3], Mask<T> active) {
  using R = Real<T>;
  const Many<T> nothing = Many<T>::of(0);
  const bool has_third = k + 2 <= last;
  const Many<T> first = h(k, k) - corner[0], second = h(k, k) - corner[1], below = h(k + 1, k);
  Many<T> x[]{first * second - corner[2] + h(k, k + 1) * below, below * (first + (h(k + 1, k + 1) - corner[1])),
              has_third ? below * h(k + 2, k + 1) : nothing};
  Mask<T> is_fresh = active;
  if (k > 0) {
    const Many<T> bulge[]{h(k, k - 1), h(k + 1, k - 1), has_third ? h(k + 2, k - 1) : nothing};
    is_fresh = hn::And(is_within(bulge[0]), hn::And(is_within(bulge[1]), is_within(bulge[2])));
    for (int i = 0; i < 3; ++i) x[i] = bulge[i].unless(is_fresh, x[i]);
  }
  const Many<R> rest = square_of(x[1]) + square_of(x[2]), squares = square_of(x[0]) + rest;
  const Mask<T> is_idle = hn::Or(hn::Not(active), hn::Or(is_within(rest), is_within(squares, safe_least<T>)));
  const Many<R> beta = -root_of(squares.unless(is_idle, Many<R>::of(1)), many<R>(x[0].part[0]));
  const Many<T> difference = x[0] - many<T>(beta.part[0]), factor = difference.conjugated() / square_of(difference);
  const Many<T> tau = (-difference / beta).unless(is_idle, nothing), v1 = x[1] * factor, v2 = x[2] * factor;
  if (k > 0) {
    h(k, k - 1) = many<T>(beta.part[0]).unless(hn::Or(is_fresh, is_idle), h(k, k - 1));
    h(k + 1, k - 1) = h(k + (has_third ? 2 : 1), k - 1) = nothing;
  }

  const auto reflect_rows = [&](const LaneMatrix<T>& a, Index rows, const Many<T>& t, const Many<T>& u1,
                                const Many<T>& u2) TILEWORK_INLINED {
    const Many<T> minus_u1 = -u1, minus_u2 = -u2, t1 = t * u1.conjugated(), t2 = t * u2.conjugated();
    for (Index i = 0; i < rows; ++i) {
      Many<T> sum = a(i, 0);
      sum.subtract_product(minus_u1, a(i, 1));
      if (has_third) sum.subtract_product(minus_u2, a(i, 2));
      a(i, 0).subtract_product(t, sum);
      a(i, 1).subtract_product(t1, sum);
      if (has_third) a(i, 2).subtract_product(t2, sum);
    }
  };
  reflect_rows(h.from(k, k).transposed(), h.cols - k, tau.conjugated(), v1.conjugated(), v2.conjugated());
  reflect_rows(h.from(0, k), std::min(k + 3, last) + 1, tau, v1, v2);
  reflect_rows(z.from(0, k), z.rows, tau, v1, v2);
}

/// Leaves blocks of one or two rows on the diagonal.
template <Scalar T>
void split_hessenberg(LaneWork<T>& work, const LaneMatrix<T>& h, const LaneMatrix<T>& z) {
  const auto zero_negligible = [&](Index last) TILEWORK_INLINED {
    for (Index k = 1; k <= last; ++k) {
      const Vec<T> nearby =
          hn::Mul(hn::Add(h(k - 1, k - 1).magnitude(), h(k, k).magnitude()), broadcast(unit_roundoff<T>));
      const Mask<T> is_negligible = hn::Le(h(k, k - 1).magnitude(), hn::Max(nearby, broadcast(negligible_in_lanes<T>)));
      h(k, k - 1) = h(k, k - 1).unless(is_negligible, Many<T>::of(0));
    }
  };
  zero_negligible(h.rows - 1);
  for (Index last = h.rows - 1; last > 1; --last) {
    const auto is_active = [&]() TILEWORK_INLINED {
      return hn::Not(hn::Or(is_within(h(last, last - 1)), is_within(h(last - 1, last - 2))));
    };
    iterate(work, is_active, [&](Mask<T> active) TILEWORK_INLINED {
      const Many<T> corner[]{h(last - 1, last - 1), h(last, last), h(last - 1, last) * h(last, last - 1)};
      for (Index k = 0; k < last; ++k) push_bulge(h, z, k, last, corner, active);
      zero_negligible(last);
    });
  }
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
