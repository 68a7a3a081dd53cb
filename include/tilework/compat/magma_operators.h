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

#define TILEWORK_MAGMA_MIXED(T, R, op, assign)                               \
  TILEWORK_MAGMA_INLINE T operator op(T a, R b) { return a op T{b, 0}; }     \
  TILEWORK_MAGMA_INLINE T operator op(R a, T b) { return T{a, 0} op b; }     \
  TILEWORK_MAGMA_INLINE T& operator assign(T& a, T b) { return a = a op b; } \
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
    const R length = b.y == 0 ? abs1(b.x) : fabs(b);                                                     \
    return T{a.x / length, a.y / length} * T{b.x / length, -b.y / length};                               \
  }                                                                                                      \
  TILEWORK_MAGMA_INLINE bool operator==(T a, T b) { return a.x == b.x && a.y == b.y; }                   \
  TILEWORK_MAGMA_INLINE bool operator==(T a, R b) { return a.x == b && a.y == 0; }                       \
  TILEWORK_MAGMA_INLINE bool operator==(R a, T b) { return b == a; }                                     \
  TILEWORK_MAGMA_INLINE bool operator!=(T a, T b) { return !(a == b); }                                  \
  TILEWORK_MAGMA_INLINE bool operator!=(T a, R b) { return !(a == b); }                                  \
  TILEWORK_MAGMA_INLINE bool operator!=(R a, T b) { return !(b == a); }                                  \
  TILEWORK_MAGMA_MIXED(T, R, +, +=)                                                                      \
  TILEWORK_MAGMA_MIXED(T, R, -, -=)                                                                      \
  TILEWORK_MAGMA_MIXED(T, R, *, *=)                                                                      \
  TILEWORK_MAGMA_MIXED(T, R, /, /=)
TILEWORK_MAGMA_COMPLEX(TILEWORK_MAGMA_OPERATORS, c, z)
#endif

#endif
