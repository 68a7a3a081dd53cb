/* Arithmetic on MAGMA's complex numbers, for C++. */
#ifndef TILEWORK_COMPAT_MAGMA_OPERATORS_H
#define TILEWORK_COMPAT_MAGMA_OPERATORS_H

#include "magma_types.h"

#ifdef __cplusplus
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TILEWORK_MAGMA_INLINE __host__ __device__ inline
#else
#define TILEWORK_MAGMA_INLINE inline
#endif

#define TILEWORK_MAGMA_MIXED(T, R, op, assign, imaginary)                         \
  TILEWORK_MAGMA_INLINE T operator op(T a, R b) { return {a.x op b, imaginary}; } \
  TILEWORK_MAGMA_INLINE T& operator assign(T& a, T b) { return a = a op b; }      \
  TILEWORK_MAGMA_INLINE T& operator assign(T& a, R b) { return a = a op b; }

#define TILEWORK_MAGMA_OPERATORS(T, R, unused)                                                           \
  TILEWORK_MAGMA_INLINE R real(R a) { return a; }                                                        \
  TILEWORK_MAGMA_INLINE R imag(R) { return 0; }                                                          \
  TILEWORK_MAGMA_INLINE R conj(R a) { return a; }                                                        \
  TILEWORK_MAGMA_INLINE R abs1(R a) { return a < 0 ? -a : a; }                                           \
  TILEWORK_MAGMA_INLINE R real(T a) { return a.x; }                                                      \
  TILEWORK_MAGMA_INLINE R imag(T a) { return a.y; }                                                      \
  TILEWORK_MAGMA_INLINE T conj(T a) { return {a.x, -a.y}; }                                              \
  TILEWORK_MAGMA_INLINE R abs1(T a) { return abs1(a.x) + abs1(a.y); }                                    \
  TILEWORK_MAGMA_INLINE R fabs(T a) { return static_cast<R>(hypot(a.x, a.y)); }                          \
  TILEWORK_MAGMA_INLINE T operator-(T a) { return {-a.x, -a.y}; }                                        \
  TILEWORK_MAGMA_INLINE T operator+(T a, T b) { return {a.x + b.x, a.y + b.y}; }                         \
  TILEWORK_MAGMA_INLINE T operator-(T a, T b) { return {a.x - b.x, a.y - b.y}; }                         \
  TILEWORK_MAGMA_INLINE T operator*(T a, T b) { return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x}; } \
  TILEWORK_MAGMA_INLINE T operator/(T a, T b) {                                                          \
    if (abs1(b.x) < abs1(b.y)) a = {a.y, -a.x}, b = {b.y, -b.x};                                         \
    const R ratio = b.y / b.x, divisor = b.x + b.y * ratio;                                              \
    return {(a.x + a.y * ratio) / divisor, (a.y - a.x * ratio) / divisor};                               \
  }                                                                                                      \
  TILEWORK_MAGMA_INLINE bool operator==(T a, T b) { return a.x == b.x && a.y == b.y; }                   \
  TILEWORK_MAGMA_INLINE bool operator==(T a, R b) { return a.x == b && a.y == 0; }                       \
  TILEWORK_MAGMA_INLINE bool operator==(R a, T b) { return b == a; }                                     \
  TILEWORK_MAGMA_INLINE bool operator!=(T a, T b) { return !(a == b); }                                  \
  TILEWORK_MAGMA_INLINE bool operator!=(T a, R b) { return !(a == b); }                                  \
  TILEWORK_MAGMA_INLINE bool operator!=(R a, T b) { return !(b == a); }                                  \
  TILEWORK_MAGMA_MIXED(T, R, +, +=, a.y)                                                                 \
  TILEWORK_MAGMA_MIXED(T, R, -, -=, a.y)                                                                 \
  TILEWORK_MAGMA_MIXED(T, R, *, *=, b * a.y)                                                             \
  TILEWORK_MAGMA_MIXED(T, R, /, /=, a.y / b)                                                             \
  TILEWORK_MAGMA_INLINE T operator+(R a, T b) { return b + a; }                                          \
  TILEWORK_MAGMA_INLINE T operator-(R a, T b) { return -b + a; }                                         \
  TILEWORK_MAGMA_INLINE T operator*(R a, T b) { return b * a; }                                          \
  TILEWORK_MAGMA_INLINE T operator/(R a, T b) { return T{a, 0} / b; }
TILEWORK_MAGMA_COMPLEX(TILEWORK_MAGMA_OPERATORS, c, z)
#endif

#endif
