// Linear algebra by its definitions, in plain loops that share nothing with the library's kernels.
#pragma once

#include <bit>

#include <tilework/array/triangular.hpp>

#include "support/checks.hpp"
#include "support/scatter.hpp"

namespace tilework::test {

using Scalars = testing::Types<float, double, std::complex<float>, std::complex<double>>;

template <Scalar T>
inline constexpr Real<T> nan = std::numeric_limits<Real<T>>::quiet_NaN();

/// LAPACK's testers pass an error below 30 roundings.
template <Scalar T>
inline constexpr double tolerance = 30 * static_cast<double>(unit_roundoff<T>);

template <class T, class Element>
Matrix<T> tabulate(Index rows, Index cols, const Element& element) {
  Matrix<T> a(rows, cols);
  for (Index j = 0; j < cols; ++j) {
    for (Index i = 0; i < rows; ++i) a(i, j) = static_cast<T>(element(i, j));
  }
  return a;
}

template <class A>
Matrix<ValueOf<A>> copy_of(const A& a) {
  return tabulate<ValueOf<A>>(a.view().rows(), a.view().cols(), a.view().as_matrix());
}

template <Scalar T>
T scalar(double real, double imaginary) {
  if constexpr (ComplexScalar<T>) return {static_cast<Real<T>>(real), static_cast<Real<T>>(imaginary)};
  return static_cast<Real<T>>(real);
}

/// Multiples of 1/`steps` in [−1, 1]. With few steps, sums of products are exact in any order.
template <Scalar T>
Matrix<T> random_values(Index rows, Index cols, Dice& dice, Index steps = 1'000'003) {
  const auto draw = [&] { return static_cast<double>(dice.between(-steps, steps)) / static_cast<double>(steps); };
  return tabulate<T>(rows, cols, [&](Index, Index) {
    const double real = draw();
    return scalar<T>(real, draw());
  });
}

template <Scalar T>
Matrix<T> identity(Index n) {
  return tabulate<T>(n, n, [](Index i, Index j) { return T(i == j ? 1 : 0); });
}

template <Scalar T>
Matrix<T> scaled(const Matrix<T>& a, Real<T> factor) {
  return tabulate<T>(a.rows(), a.cols(), [&](Index i, Index j) { return a(i, j) * factor; });
}

template <Scalar T>
Matrix<T> positive_definite(Index n, Dice& dice) {
  const Matrix<T> a = random_values<T>(n, n, dice);
  const T diagonal = static_cast<Real<T>>(4 * std::sqrt(n) + 2);  // Beyond the edge of the semicircle.
  return tabulate<T>(n, n, [&](Index i, Index j) { return i == j ? diagonal : i > j ? a(i, j) : conjugate(a(j, i)); });
}

inline bool is_inside(Triangle triangle, Index i, Index j) { return triangle == Triangle::lower ? i >= j : i <= j; }

/// The matrix that a triangle stands for, with `outside` in the other one.
template <class T>
auto dense(const Triangular<T>& a, std::remove_const_t<T> outside = 0) {
  using Value = std::remove_const_t<T>;
  return tabulate<Value>(a.matrix.rows(), a.matrix.cols(), [&](Index i, Index j) -> Value {
    return i == j && a.diagonal == Diagonal::unit ? Value{1} : is_inside(a.triangle, i, j) ? a.matrix(i, j) : outside;
  });
}

template <class A, class B>
Matrix<ValueOf<A>> product(const A& left, const B& right) {
  using T = ValueOf<A>;
  using Wide = std::conditional_t<ComplexScalar<T>, std::complex<double>, double>;
  const Matrix<T> rows = copy_of(as_matrix(left).transposed());
  const Matrix<T> cols = copy_of(right);
  const Index depth = rows.rows();
  return tabulate<T>(rows.cols(), cols.cols(), [&](Index i, Index j) {
    const T* const row = rows.data() + i * depth;
    const T* const col = cols.data() + j * depth;
    Wide sum = 0;
    for (Index p = 0; p < depth; ++p) sum += Wide(row[p]) * Wide(col[p]);
    return sum;
  });
}

/// ‖A‖₁, or NaN if any element is.
template <class A>
double norm(const A& matrix) {
  const auto a = as_matrix(matrix);
  double largest = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    double sum = 0;
    for (Index i = 0; i < a.rows(); ++i) sum += std::abs(a(i, j));
    if (sum > largest || std::isnan(sum)) largest = sum;
  }
  return largest;
}

template <class A, class B>
double distance(const A& left, const B& right) {
  const auto a = as_matrix(left);
  const auto b = as_matrix(right);
  return norm(tabulate<ValueOf<A>>(a.rows(), a.cols(), [&](Index i, Index j) { return a(i, j) - b(i, j); }));
}

/// ‖B − A·X‖ / (n·‖A‖·‖X‖)
template <class A, class X, class B>
double solve_error(const A& a, const X& x, const B& b) {
  const double residual = distance(product(a, x), b);
  return residual == 0 ? 0 : residual / norm(a) / norm(x) / static_cast<double>(a.view().cols());
}

template <class A, class B, class Same>
testing::AssertionResult agree(const A& found, const B& expected, const Same& same) {
  const auto a = as_matrix(found);
  const auto b = as_matrix(expected);
  if (a.extents() != b.extents()) return testing::AssertionFailure() << "the shape is " << a.rows() << "×" << a.cols();
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      if (same(a(i, j), b(i, j))) continue;
      return testing::AssertionFailure() << "(" << i << ", " << j << ") is " << a(i, j) << ", not " << b(i, j);
    }
  }
  return testing::AssertionSuccess();
}

/// Equal as numbers, with NaN equal to NaN.
template <class A, class B>
testing::AssertionResult equal(const A& found, const B& expected) {
  return agree(found, expected,
               [](auto x, auto y) { return x == y || (std::isnan(std::abs(x)) && std::isnan(std::abs(y))); });
}

template <class A, class B>
testing::AssertionResult same_bits(const A& found, const B& expected) {
  using Bytes = std::array<char, sizeof(ValueOf<A>)>;
  return agree(found, expected, [](auto x, auto y) { return std::bit_cast<Bytes>(x) == std::bit_cast<Bytes>(y); });
}

/// Expects `compute(context)` to return the same bits on 1, 2, 3 and 7 threads.
template <class Compute>
void expect_same_on_any_threads(const Compute& compute) {
  for (const Isa isa : available_isas()) {
    const auto alone = compute(Context({.threads = 1, .isa = isa}));
    for (const int threads : {2, 3, 7}) {
      EXPECT_TRUE(same_bits(compute(Context({.threads = threads, .isa = isa})), alone))
          << to_string(isa) << ", " << threads << " threads";
    }
  }
}

}  // namespace tilework::test
