// What a product can be asked to do, and the types that it works in.
#pragma once

#include <optional>

#include <tilework/blas/any_matrix.hpp>

namespace tilework {

/// gelu is x·Φ(x), with the normal distribution's exact Φ, and silu is x/(1 + e⁻ˣ).
enum class Activation { none, relu, gelu, silu };

enum class Reducer { sum, sum_of_squares, max, min, max_magnitude };

/// A reduction of each row or each column of C, before it is rounded. NaN spreads to the result.
struct Reduction {
  Reducer reducer;
  /// A vector, or for a batch a matrix with a column for each product. It is f64 if the sums are, and otherwise f32.
  AnyMatrix result;
};

/// C = clamp(multiplier·activation(α·row_scales·(A·B)·col_scales + β·addend + bias)), rounded once to C's type.
struct GemmOptions {
  /// If α is 0, A and B are not read. If β is 0, C is not.
  std::complex<double> alpha = 1;
  std::complex<double> beta = 0;
  /// Vectors with one number for each row and for each column, or one for all. These and the bias may have any type.
  std::optional<AnyMatrix> row_scales = std::nullopt;
  std::optional<Broadcast> col_scales = std::nullopt;
  /// A vector has one number for each column. `as_matrix(vector)` has one for each row.
  std::optional<Broadcast> bias = std::nullopt;
  Activation activation = Activation::none;
  double lowest = -std::numeric_limits<double>::infinity();
  double highest = std::numeric_limits<double>::infinity();
  /// Allows a GPU to round f32 and c64 inputs to 11 significant bits.
  bool tf32 = false;
  /// The sum is cut into at most this many parts, which are added in order. 0 leaves the choice to the library.
  int split_k = 0;
  /// One of `gemm_kernels`. By default the library chooses.
  std::string_view kernel = {};
  /// Allows a GPU to form each product of f32 from three in tf32, which keep about 21 bits (3×TF32).
  bool tf32x3 = false;
  /// What β scales: by default the old C. Like the multiplier, it may have any type and is broadcast as the bias is.
  std::optional<Broadcast> addend = std::nullopt;
  std::optional<Broadcast> multiplier = std::nullopt;
  /// A second output of C's shape, for the argument of the activation.
  std::optional<AnyMatrix> before_activation = std::nullopt;
  /// For `gemm` alone, when C holds real floating-point numbers or i8.
  std::optional<Reduction> row_reduction = std::nullopt, col_reduction = std::nullopt;
};

/// The type in which products of these types are summed, if they can be multiplied.
constexpr std::optional<NumberFormat> sum_format(NumberFormat a, NumberFormat b) {
  using enum NumberFormat;
  const auto takes_weights = [](NumberFormat x) { return x == f16 || x == bf16 || x == f32; };
  if (a == i8 && b == i8) return i32;
  if (a == b && (a == f64 || is_complex_format(a))) return a;
  if (is_float8(a) && is_float8(b)) return f32;
  if (takes_weights(a) ? b == a || b == i8 : a == i8 && takes_weights(b)) return f32;
  return std::nullopt;
}

/// Whether C may have this type: that of the sums, or for real sums any real type but f64 and i32.
constexpr bool can_store(NumberFormat sums, NumberFormat c) {
  using enum NumberFormat;
  return c == sums || (!is_complex_format(sums) && !is_complex_format(c) && c != f64 && c != i32);
}

namespace detail {
/// The type in which the sums are scaled and activated. f64 holds every i32 exactly.
constexpr NumberFormat epilogue_format(NumberFormat sums, NumberFormat c) {
  return sums != NumberFormat::i32 ? sums : c == NumberFormat::i32 ? NumberFormat::f64 : NumberFormat::f32;
}
}  // namespace detail

template <class A, class B, class C>
concept Multipliable = sum_format(format_of<A>, format_of<B>).has_value() &&
                       can_store(*sum_format(format_of<A>, format_of<B>), format_of<C>);

#define TILEWORK_REQUIRE_MULTIPLIABLE(A, B, C) \
  static_assert(::tilework::Multipliable<A, B, C>, "no product has these types: see sum_format and can_store")

}  // namespace tilework
