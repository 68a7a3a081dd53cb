// Small arithmetic helpers shared by every layer.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

#include <tilework/base/scalar.hpp>

/// Expands `macro(T)` for each scalar type, to instantiate templates in a source file.
#define TILEWORK_FOR_EACH_SCALAR(macro) \
  macro(float) macro(double) macro(std::complex<float>) macro(std::complex<double>)

/// Instantiates a function template, which may not be overloaded, for each scalar type.
#define TILEWORK_INSTANTIATE_FOR(function, ...) template decltype(function<__VA_ARGS__>) function<__VA_ARGS__>;
#define TILEWORK_INSTANTIATE_REAL(function) \
  TILEWORK_INSTANTIATE_FOR(function, float) TILEWORK_INSTANTIATE_FOR(function, double)
#define TILEWORK_INSTANTIATE(function) \
  TILEWORK_INSTANTIATE_REAL(function)  \
  TILEWORK_INSTANTIATE_FOR(function, std::complex<float>) TILEWORK_INSTANTIATE_FOR(function, std::complex<double>)

namespace tilework {

inline constexpr Index kib = 1024;
inline constexpr Index mib = 1024 * kib;
inline constexpr Index cache_line = 64;

template <class T>
inline constexpr Index size_of = sizeof(T);

/// Real multiply-adds in one multiply-add of T.
template <Scalar T>
inline constexpr Index real_operations = ComplexScalar<T> ? 4 : 1;

constexpr Index divide_up(Index a, Index b) { return (a + b - 1) / b; }
constexpr Index round_up(Index a, Index multiple) { return divide_up(a, multiple) * multiple; }
constexpr Index round_down(Index a, Index multiple) { return a / multiple * multiple; }

/// The block size that cuts `extent` into as few blocks as `limit` allows, and into blocks of nearly one size.
constexpr Index even_block(Index extent, Index limit, Index multiple = 1) {
  return extent <= limit ? extent : round_up(divide_up(extent, divide_up(extent, limit)), multiple);
}

/// The column stride for a scratch matrix: an odd number of cache lines, so that a row is spread over all cache sets.
template <class T>
constexpr Index padded_stride(Index rows) {
  return (round_up(rows * size_of<T>, cache_line) | cache_line) / size_of<T>;
}

/// a·b by the schoolbook formula: std::complex's operator calls the run-time library to recover infinities.
template <Scalar T>
constexpr T times(const T& a, const T& b) {
  if constexpr (ComplexScalar<T>) {
    return {a.real() * b.real() - a.imag() * b.imag(), a.real() * b.imag() + a.imag() * b.real()};
  } else {
    return a * b;
  }
}

/// |re| + |im|, the size by which LAPACK chooses pivots.
template <Scalar T>
Real<T> magnitude(const T& x) {
  if constexpr (ComplexScalar<T>) {
    return std::abs(x.real()) + std::abs(x.imag());
  } else {
    return std::abs(x);
  }
}

/// The largest of non-negative numbers, or NaN if any is NaN.
template <RealScalar R>
R largest_of(const std::vector<R>& sizes) {
  R largest = 0;
  for (const R size : sizes) largest = size > largest || std::isnan(size) ? size : largest;
  return largest;
}

}  // namespace tilework
