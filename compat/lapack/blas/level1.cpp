// Level-1 BLAS. No argument is an error: a vector of no length, or for some of no positive increment, is empty.
#include <tilework/array/copy.hpp>
#include <tilework/blas/rotation.hpp>

#include "lapack/abi/export.hpp"

namespace tilework::netlib {
namespace {

template <class T>
VectorView<T> forward(T* x, Int n, Int inc) {
  return strided(x, inc > 0 ? n : 0, inc);
}

template <Scalar T, Scalar Alpha = T>
void scal(const Caller& caller, Int n, Alpha alpha, T* x, Int incx) {
  const VectorView<T> output = forward(x, n, incx);
  if constexpr (!std::same_as<T, Alpha>) {
    if (incx == 1) return scal(caller, 2 * n, alpha, reinterpret_cast<Alpha*>(x), 1);
  }
  caller.write(output, {}, [&](const Context& context) { unchecked::scale<T>(context, alpha, output); });
}

template <Scalar T>
void axpy(const Caller& caller, Int n, T alpha, const T* x, Int incx, T* y, Int incy) {
  const VectorView<T> output = strided(y, n, incy);
  caller.write(output, {},
               [&](const Context& context) { unchecked::add_scaled(context, alpha, strided(x, n, incx), output); });
}

template <Scalar T>
void copy(const Caller& caller, Int n, const T* x, Int incx, T* y, Int incy) {
  const VectorView<const T> input = strided(x, n, incx);
  const VectorView<T> output = strided(y, n, incy);
  constexpr Int least_planned = 1 << 15;
  // Callers shift arrays with this, and count on the order in which the reference copies.
  const bool are_apart =
      incx == 1 && incy == 1 && (std::less_equal<const T*>()(x + n, y) || std::less_equal<const T*>()(y + n, x));
  if (n >= least_planned && are_apart) {
    return caller.write(output, {}, [&](const Context& context) { unchecked::copy(context, input, output); });
  }
  if (n > 0 && are_apart) {
    std::copy_n(x, n, y);
    return;
  }
  for (Index i = 0; i < n; ++i) output(i) = input(i);
}

template <Scalar T>
void swap(const Caller& caller, Int n, T* x, Int incx, T* y, Int incy) {
  const VectorView<T> output = strided(y, n, incy);
  caller.write(output, {},
               [&](const Context& context) { unchecked::swap_elements(context, strided(x, n, incx), output); });
}

template <Scalar T, bool Conjugates = false>
T dot(const Caller& caller, Int n, const T* x, Int incx, const T* y, Int incy) {
  return caller.compute([&](const Context& context) {
    return unchecked::dot<T>(context, strided(x, n, incx).conjugated(Conjugates), strided(y, n, incy));
  });
}

template <Scalar T, bool Conjugates>
void dot_sub(const Caller& caller, Int n, const T* x, Int incx, const T* y, Int incy, T* result) {
  *result = dot<T, Conjugates>(caller, n, x, incx, y, incy);
}

double dsdot(const Caller& caller, Int n, const float* x, Int incx, const float* y, Int incy) {
  constexpr Int run = 512;
  double wide_x[run], wide_y[run], sum = 0;
  const auto widen = [n](const float* from, Int inc, Index first, Int count, double* to) {
    if (inc == 1) std::copy_n(from + first, count, to);
    for (Int i = 0; i < count && inc != 1; ++i) to[i] = strided(from, n, inc)(first + i);
  };
  for (Index first = 0; first < n; first += run) {
    const auto count = static_cast<Int>(std::min<Index>(run, n - first));
    widen(x, incx, first, count, wide_x);
    widen(y, incy, first, count, wide_y);
    sum += dot<double>(caller, count, wide_x, 1, wide_y, 1);
  }
  return sum;
}

float sdsdot(const Caller& caller, Int n, float addend, const float* x, Int incx, const float* y, Int incy) {
  return static_cast<float>(addend + dsdot(caller, n, x, incx, y, incy));
}

template <Scalar T>
Real<T> nrm2(const Caller& caller, Int n, const T* x, Int incx) {
  return caller.compute([&](const Context& context) { return unchecked::two_norm<T>(context, strided(x, n, incx)); });
}

template <Scalar T>
Real<T> asum(const Caller& caller, Int n, const T* x, Int incx) {
  return caller.compute(
      [&](const Context& context) { return unchecked::magnitude_sum<T>(context, forward(x, n, incx)); });
}

/// CBLAS's result is unsigned and counts from 0, and Fortran's counts from 1. Both give 0 for an empty vector.
template <Scalar T, class Result>
Result iamax(const Caller& caller, Int n, const T* x, Int incx) {
  Index place = -1;
  caller.run({}, [&](const Context& context) {
    place = unchecked::largest_magnitude<T>(context, forward(x, n, incx));
    return 0;
  });
  return static_cast<Result>(std::is_unsigned_v<Result> ? std::max<Index>(place, 0) : place + 1);
}

template <Scalar T>
Real<T> cabs1(const Caller& /*caller*/, T x) {
  return std::abs(x.real()) + std::abs(x.imag());
}

template <Scalar T>
void apply(const Caller& caller, const PlaneMap<Real<T>>& map, const VectorView<T>& x, const VectorView<T>& y) {
  caller.write(y, {}, [&](const Context& context) { unchecked::rotate(context, map, x, y); });
}

template <Scalar T>
void rot(const Caller& caller, Int n, T* x, Int incx, T* y, Int incy, Real<T> c, Real<T> s) {
  apply(caller, {c, s, -s, c}, strided(x, n, incx), strided(y, n, incy));
}

/// Leaves in b one number from which c and s can be found again.
template <RealScalar R>
void rotg(const Caller& /*caller*/, R* a, R* b, R* c, R* s) {
  const Rotation<R> found = find_rotation(*a, *b);
  *b = *b == 0 || std::abs(*a) > std::abs(*b) ? found.s : found.c != 0 ? 1 / found.c : 1;
  *a = found.r;
  *c = found.c;
  *s = found.s;
}

template <ComplexScalar T>
void complex_rotg(const Caller& /*caller*/, T* a, T b, Real<T>* c, T* s) {
  const Rotation<T> found = find_rotation(*a, b);
  *a = found.r;
  *c = found.c;
  *s = found.s;
}

// A modified rotation is a flag and a column-major 2×2 matrix. The flag is −2 for the identity, 0 for ones on the
// diagonal, 1 for 1 and −1 off it, and −1 otherwise. What it implies is not stored.

template <RealScalar R>
void rotm(const Caller& caller, Int n, R* x, Int incx, R* y, Int incy, const R* h) {
  if (h[0] == -2) return;
  const PlaneMap<R> map = h[0] < 0    ? PlaneMap<R>{h[1], h[3], h[2], h[4]}
                          : h[0] == 0 ? PlaneMap<R>{1, h[3], h[2], 1}
                                      : PlaneMap<R>{h[1], 1, -1, h[4]};
  apply(caller, map, strided(x, n, incx), strided(y, n, incy));
}

template <RealScalar R>
void rotmg(const Caller& /*caller*/, R* x_weight, R* y_weight, R* x, R y, R* h) {
  const ScaledRotation<R> found = find_scaled_rotation(*x_weight, *y_weight, *x, y);
  const auto [xx, xy, yx, yy] = found.map;
  h[0] = xy == 1 && yx == -1 ? 1 : xx != 1 || yy != 1 ? -1 : xy == 0 && yx == 0 ? -2 : 0;
  if (h[0] == -1 || h[0] == 1) {
    h[1] = xx;
    h[4] = yy;
  }
  if (h[0] == -1 || h[0] == 0) {
    h[2] = yx;
    h[3] = xy;
  }
  *x_weight = found.x_weight;
  *y_weight = found.y_weight;
  *x = found.x;
}

}  // namespace

#include "lapack/names/level1.def"

}  // namespace tilework::netlib
