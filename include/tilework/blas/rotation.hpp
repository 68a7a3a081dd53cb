// Finding the plane rotation that zeros the second of two numbers.
#pragma once

#include <tilework/blas/vector.hpp>

namespace tilework {

/// [c s; −s̄ c]·[a; b] = [r; 0]
template <Scalar T>
struct Rotation {
  Real<T> c;
  T s, r;
};

/// A real r has the sign of the larger of a and b, and a complex one has the phase of a (BLAS: rotg).
template <Scalar T>
TILEWORK_API Rotation<T> find_rotation(T a, T b);

/// Gentleman's rotation without square roots: `map` takes (x, y) to (`x`, 0), and is orthogonal between the scalings
/// by the square roots of the old weights and of these new ones.
template <RealScalar R>
struct ScaledRotation {
  PlaneMap<R> map;
  R x_weight, y_weight, x;
};

/// All is zero if there is no such rotation, which takes a negative weight (BLAS: rotmg).
template <RealScalar R>
TILEWORK_API ScaledRotation<R> find_scaled_rotation(R x_weight, R y_weight, R x, R y);

}  // namespace tilework
