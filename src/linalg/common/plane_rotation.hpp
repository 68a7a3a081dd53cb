// Plane rotations for the iterations, which need millions of them.
#pragma once

#include <tilework/base/detail/arithmetic.hpp>

namespace tilework::linalg {

/// The unitary matrix G = [c −s̄; s c̄], for which Gᴴ·[f; g] = [r; 0].
template <Scalar T>
struct Givens {
  Givens() = default;
  static Givens of(T cosine, T sine) {
    Givens g;
    g.c = cosine;
    g.s = sine;
    return g;
  }

  Givens(T f, T g) {
    using Limits = std::numeric_limits<Real<T>>;
    constexpr Real<T> large = Real<T>{1} / (Limits::epsilon() * Limits::epsilon());
    const Real<T> squares = std::norm(f) + std::norm(g);
    if (squares > Limits::min() * large && squares <= Limits::max()) {
      r = std::sqrt(squares);
      c = f / r;
      s = g / r;
    } else if (const Real<T> size = std::max(magnitude(f), magnitude(g)); size != 0) {
      f /= size;
      g /= size;
      r = std::sqrt(std::norm(f) + std::norm(g));
      c = f / r;
      s = g / r;
      r *= size;
    }
  }

  /// [x y] = [x y]·G
  void on_right(T& x, T& y) const {
    const T old = x;
    x = times(c, old) + times(s, y);
    y = times(conjugate(c), y) - times(conjugate(s), old);
  }

  /// [x; y] = Gᴴ·[x; y]
  void on_left(T& x, T& y) const {
    const T old = x;
    x = times(conjugate(c), old) + times(conjugate(s), y);
    y = times(c, y) - times(s, old);
  }

  T c = 1, s = 0;
  Real<T> r = 0;
};

}  // namespace tilework::linalg
