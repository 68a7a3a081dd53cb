// BiCGSTAB (van der Vorst, 1992) and IDR(s) (van Gijzen and Sonneveld, 2011), which share their minimising step.
#include "sparse/krylov/cycle.hpp"

namespace tilework::sparse {
namespace {

/// A step along M⁻¹·r: r −= ω·A·M⁻¹·r. It updates `size`, which is ‖r‖, and returns ω. The ω that minimises ‖r‖ is
/// enlarged where it is so small that the next coefficients would lose their digits (Sleijpen and van der Vorst, 1995).
template <Scalar T>
Wide<T> minimise_along_residual(const Cycle<T>& cycle, const VectorView<T>& room, const VectorView<T>& t, double& size,
                                double least_cosine) {
  const Space<T>& space = cycle.space;
  const VectorView<T> r = cycle.residual;
  const VectorView<const T> z = cycle.preconditioned(r, room);
  apply(cycle.a, z, t);
  const double length = space.norm(t);
  if (!can_divide_by(length)) return length;
  Wide<T> cosine = space.dot(t, r) / length / size;
  if (std::abs(cosine) < least_cosine)
    cosine = cosine == Wide<T>() ? least_cosine : cosine * (least_cosine / std::abs(cosine));
  const Wide<T> omega = cosine * (size / length);
  space.set(cycle.x, {{1, cycle.x}, {cycle.length * omega, z}});
  size = space.set_and_norm(r, {{1, r}, {-omega, t}});
  return omega;
}

}  // namespace

template <Scalar T>
Status run_bicgstab(const Cycle<T>& cycle) {
  // A larger one makes it diverge on definite matrices that are ill-conditioned.
  constexpr double least_cosine = 1e-4;
  const Space<T>& space = cycle.space;
  const Work<T> work = cycle.vectors(5);
  const VectorView<T> r = cycle.residual, shadow = work.col(0), p = work.col(1), v = work.col(2), t = work.col(3);
  const VectorView<T> room = work.col(4);
  space.set(shadow, {{1, r}});
  space.set(p, {{1, r}});
  Wide<T> rho = 1;
  while (true) {
    const VectorView<const T> z = cycle.preconditioned(p, room);
    apply(cycle.a, z, v);
    const Wide<T> pivot = space.dot(shadow, v);
    if (!can_divide_by(pivot)) return failure_at(pivot);
    const Wide<T> alpha = rho / pivot;
    double size = space.set_and_norm(r, {{1, r}, {-alpha, v}});
    if (size * unit_roundoff<T> > 1) return failure_at(size);  // The pivot was only rounding.
    space.set(cycle.x, {{1, cycle.x}, {cycle.length * alpha, z}});

    const Wide<T> omega = size == 0 ? 1 : minimise_along_residual(cycle, room, t, size, least_cosine);
    if (!cycle.goes_on(size)) return Status::ok;
    if (!can_divide_by(omega)) return failure_at(omega);
    const Wide<T> last_rho = std::exchange(rho, space.dot(shadow, r));
    if (!can_divide_by(rho)) return failure_at(rho);
    const Wide<T> beta = rho / last_rho * (alpha / omega);
    space.set(p, {{1, r}, {beta, p}, {-beta * omega, v}});
  }
}

// G = A·U, and Pᴴ·G is the lower triangular M. The residual becomes orthogonal to one more column of P at each step.
template <Scalar T>
Status run_idr(const Cycle<T>& cycle) {
  using W = Wide<T>;
  constexpr double least_cosine = 0.7;
  const Space<T>& space = cycle.space;
  const Index s = std::min(cycle.options.shadow_size, cycle.unknowns);
  const Work<T> work = cycle.vectors(3 * s + 2);
  const MatrixView<T> p = work.col_range(0, s), g = work.col_range(s, s), u = work.col_range(2 * s, s);
  const VectorView<T> r = cycle.residual, v = work.col(3 * s), room = work.col(3 * s + 1);
  space.clear(work);
  space.randomize(p, 1);
  Matrix<W> m(s, s);
  for (Index k = 0; k < s; ++k) m(k, k) = 1;
  W omega = 1;
  double size = 1;
  while (true) {
    std::vector<W> f = space.dots(p, r);
    for (Index k = 0; k < s; ++k) {
      std::vector<W> c(f.begin() + k, f.end());
      for (Index j = k; j < s; ++j) {
        c[j - k] /= m(j, j);
        for (Index i = j + 1; i < s; ++i) c[i - k] -= m(i, j) * c[j - k];
      }
      // The new direction is ω·M⁻¹·(r − G·c) + U·c.
      space.set(v, {{1, r}});
      space.add_columns(-1, g.cols_from(k), c, v);
      space.set(u.col(k), {{omega, cycle.preconditioned(v, room)}, {c[0], u.col(k)}});
      space.add_columns(1, u.cols_from(k + 1), std::span(c).subspan(1), u.col(k));
      apply(cycle.a, u.col(k), g.col(k));
      for (Index i = 0; i < k; ++i) {
        const W alpha = space.dot(p.col(i), g.col(k)) / m(i, i);
        space.set(g.col(k), {{1, g.col(k)}, {-alpha, g.col(i)}});
        space.set(u.col(k), {{1, u.col(k)}, {-alpha, u.col(i)}});
      }
      std::ranges::copy(space.dots(p.cols_from(k), g.col(k)), &m(k, k));
      if (!can_divide_by(m(k, k))) return failure_at(m(k, k));

      const W beta = f[k] / m(k, k);
      size = space.set_and_norm(r, {{1, r}, {-beta, g.col(k)}});
      space.set(cycle.x, {{1, cycle.x}, {cycle.length * beta, u.col(k)}});
      if (!cycle.goes_on(size)) return Status::ok;
      for (Index i = k + 1; i < s; ++i) f[i] -= beta * m(i, k);
    }
    omega = minimise_along_residual(cycle, room, v, size, least_cosine);
    if (!can_divide_by(omega)) return failure_at(omega);
    if (!cycle.goes_on(size)) return Status::ok;
  }
}

TILEWORK_INSTANTIATE(run_bicgstab)
TILEWORK_INSTANTIATE(run_idr)

}  // namespace tilework::sparse
