#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/base/detail/shifted.hpp>
#include <tilework/blas/rotation.hpp>

namespace tilework {
namespace {

template <Scalar T>
int exponent_of(T x) {
  const Real<T> size = std::max(std::abs(std::real(x)), std::abs(std::imag(x)));
  return std::isfinite(size) && size > 0 ? std::ilogb(size) : 0;  // A NaN in one part can leave the size 0.
}

}  // namespace

template <Scalar T>
Rotation<T> find_rotation(T a, T b) {
  if (b == T{}) return {1, 0, a};
  if (RealScalar<T> && a == T{}) return {0, 1, b};
  // Scaling by a power of two is exact, and keeps the length from overflowing or losing digits.
  const int exponent = a == T{} ? exponent_of(b) : std::max(exponent_of(a), exponent_of(b));
  const T x = shifted(a, -exponent);
  const T y = shifted(b, -exponent);
  const Real<T> length = std::hypot(std::abs(x), std::abs(y));
  if constexpr (RealScalar<T>) {
    const T r = std::copysign(length, std::abs(a) > std::abs(b) ? a : b);
    return {x / r, y / r, shifted(r, exponent)};
  } else {
    const T direction = a == T{} ? T{1} : shifted(a, -exponent_of(a));
    const T phase = direction / std::abs(direction);
    return {std::abs(x) / length, times(phase, std::conj(y)) / length, shifted(phase * length, exponent)};
  }
}

template <RealScalar R>
ScaledRotation<R> find_scaled_rotation(R x_weight, R y_weight, R x, R y) {
  if (x_weight < 0) return {};
  const R weighted_x = x_weight * x;
  const R weighted_y = y_weight * y;
  if (weighted_y == 0) return {{1, 0, 0, 1}, x_weight, y_weight, x};

  // Two of the map's elements are ones. They go where that makes the other two small.
  ScaledRotation<R> found;
  if (std::abs(weighted_x * x) > std::abs(weighted_y * y)) {
    const PlaneMap<R> map{1, weighted_y / weighted_x, -y / x, 1};
    const R determinant = 1 - map.xy * map.yx;
    if (determinant <= 0) return {};
    found = {map, x_weight / determinant, y_weight / determinant, x * determinant};
  } else {
    if (weighted_y * y < 0) return {};
    const PlaneMap<R> map{weighted_x / weighted_y, 1, -1, x / y};
    const R determinant = 1 + map.xx * map.yy;
    found = {map, y_weight / determinant, x_weight / determinant, y * determinant};
  }

  // Weights shrink with each rotation, so they are kept within 2^±24 at the expense of the map's rows.
  const auto rescale = [](R& weight, auto&... row) {
    constexpr R step = 4096;
    while (std::isnormal(weight) && (std::abs(weight) <= 1 / (step * step) || std::abs(weight) >= step * step)) {
      const R factor = std::abs(weight) < 1 ? 1 / step : step;
      weight /= factor * factor;
      ((row *= factor), ...);
    }
  };
  rescale(found.x_weight, found.map.xx, found.map.xy, found.x);
  rescale(found.y_weight, found.map.yx, found.map.yy);
  return found;
}

#define INSTANTIATE(T) template Rotation<T> find_rotation(T, T);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
template ScaledRotation<float> find_scaled_rotation(float, float, float, float);
template ScaledRotation<double> find_scaled_rotation(double, double, double, double);

}  // namespace tilework
