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
  constexpr Int least_planned = 256;
  // Callers shift arrays with this, and count on the order in which the reference copies.
  const bool are_apart =
      incx == 1 && incy == 1 && (std::less_equal<const T*>()(x + n, y) || std::less_equal<const T*>()(y + n, x));
  if (n >= least_planned && are_apart) {
    return caller.write(output, {}, [&](const Context& context) { unchecked::copy(context, input, output); });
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
  for (Index first = 0; first < n; first += run) {
    const auto count = static_cast<Int>(std::min<Index>(run, n - first));
    for (Int i = 0; i < count; ++i) {
      wide_x[i] = strided(x, n, incx)(first + i);
      wide_y[i] = strided(y, n, incy)(first + i);
    }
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

using Word = std::int32_t;

}  // namespace

TILEWORK_VECTOR_ROUTINE(sscal_, cblas_sscal, scal<float>)
TILEWORK_VECTOR_ROUTINE(dscal_, cblas_dscal, scal<double>)
TILEWORK_VECTOR_ROUTINE(cscal_, cblas_cscal, scal<C64>)
TILEWORK_VECTOR_ROUTINE(zscal_, cblas_zscal, scal<C128>)
TILEWORK_VECTOR_ROUTINE(csscal_, cblas_csscal, scal<C64, float>)
TILEWORK_VECTOR_ROUTINE(zdscal_, cblas_zdscal, scal<C128, double>)
TILEWORK_VECTOR_ROUTINE(saxpy_, cblas_saxpy, axpy<float>)
TILEWORK_VECTOR_ROUTINE(daxpy_, cblas_daxpy, axpy<double>)
TILEWORK_VECTOR_ROUTINE(caxpy_, cblas_caxpy, axpy<C64>)
TILEWORK_VECTOR_ROUTINE(zaxpy_, cblas_zaxpy, axpy<C128>)
TILEWORK_VECTOR_ROUTINE(scopy_, cblas_scopy, copy<float>)
TILEWORK_VECTOR_ROUTINE(dcopy_, cblas_dcopy, copy<double>)
TILEWORK_VECTOR_ROUTINE(ccopy_, cblas_ccopy, copy<C64>)
TILEWORK_VECTOR_ROUTINE(zcopy_, cblas_zcopy, copy<C128>)
TILEWORK_VECTOR_ROUTINE(sswap_, cblas_sswap, swap<float>)
TILEWORK_VECTOR_ROUTINE(dswap_, cblas_dswap, swap<double>)
TILEWORK_VECTOR_ROUTINE(cswap_, cblas_cswap, swap<C64>)
TILEWORK_VECTOR_ROUTINE(zswap_, cblas_zswap, swap<C128>)

TILEWORK_VECTOR_ROUTINE(sdot_, cblas_sdot, dot<float>)
TILEWORK_VECTOR_ROUTINE(ddot_, cblas_ddot, dot<double>)
TILEWORK_VECTOR_ROUTINE(dsdot_, cblas_dsdot, dsdot)
TILEWORK_VECTOR_ROUTINE(sdsdot_, cblas_sdsdot, sdsdot)
TILEWORK_FORTRAN(cdotu_, dot<C64>)
TILEWORK_FORTRAN(zdotu_, dot<C128>)
TILEWORK_FORTRAN(cdotc_, dot<C64, true>)
TILEWORK_FORTRAN(zdotc_, dot<C128, true>)
TILEWORK_C(cblas_cdotu_sub, dot_sub<C64, false>)
TILEWORK_C(cblas_zdotu_sub, dot_sub<C128, false>)
TILEWORK_C(cblas_cdotc_sub, dot_sub<C64, true>)
TILEWORK_C(cblas_zdotc_sub, dot_sub<C128, true>)

TILEWORK_VECTOR_ROUTINE(snrm2_, cblas_snrm2, nrm2<float>)
TILEWORK_VECTOR_ROUTINE(dnrm2_, cblas_dnrm2, nrm2<double>)
TILEWORK_VECTOR_ROUTINE(scnrm2_, cblas_scnrm2, nrm2<C64>)
TILEWORK_VECTOR_ROUTINE(dznrm2_, cblas_dznrm2, nrm2<C128>)
TILEWORK_VECTOR_ROUTINE(sasum_, cblas_sasum, asum<float>)
TILEWORK_VECTOR_ROUTINE(dasum_, cblas_dasum, asum<double>)
TILEWORK_VECTOR_ROUTINE(scasum_, cblas_scasum, asum<C64>)
TILEWORK_VECTOR_ROUTINE(dzasum_, cblas_dzasum, asum<C128>)
TILEWORK_VECTOR_ROUTINE(scabs1_, cblas_scabs1, cabs1<C64>)
TILEWORK_VECTOR_ROUTINE(dcabs1_, cblas_dcabs1, cabs1<C128>)
TILEWORK_FORTRAN(isamax_, iamax<float, Int>)
TILEWORK_FORTRAN(idamax_, iamax<double, Int>)
TILEWORK_FORTRAN(icamax_, iamax<C64, Int>)
TILEWORK_FORTRAN(izamax_, iamax<C128, Int>)
TILEWORK_C(cblas_isamax, iamax<float, std::size_t>)
TILEWORK_C(cblas_idamax, iamax<double, std::size_t>)
TILEWORK_C(cblas_icamax, iamax<C64, std::size_t>)
TILEWORK_C(cblas_izamax, iamax<C128, std::size_t>)

TILEWORK_VECTOR_ROUTINE(srot_, cblas_srot, rot<float>)
TILEWORK_VECTOR_ROUTINE(drot_, cblas_drot, rot<double>)
TILEWORK_VECTOR_ROUTINE(csrot_, cblas_csrot, rot<C64>)
TILEWORK_VECTOR_ROUTINE(zdrot_, cblas_zdrot, rot<C128>)
TILEWORK_VECTOR_ROUTINE(srotg_, cblas_srotg, rotg<float>)
TILEWORK_VECTOR_ROUTINE(drotg_, cblas_drotg, rotg<double>)
TILEWORK_VECTOR_ROUTINE(crotg_, cblas_crotg, complex_rotg<C64>)
TILEWORK_VECTOR_ROUTINE(zrotg_, cblas_zrotg, complex_rotg<C128>)
TILEWORK_VECTOR_ROUTINE(srotm_, cblas_srotm, rotm<float>)
TILEWORK_VECTOR_ROUTINE(drotm_, cblas_drotm, rotm<double>)
TILEWORK_VECTOR_ROUTINE(srotmg_, cblas_srotmg, rotmg<float>)
TILEWORK_VECTOR_ROUTINE(drotmg_, cblas_drotmg, rotmg<double>)

}  // namespace tilework::netlib
