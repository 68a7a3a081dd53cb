// Sparse matrices for tests, and plain loops to check results with.
#pragma once

#include <random>

#include <gmock/gmock.h>

#include <tilework/tilework.hpp>

namespace tilework::test {

template <Scalar T>
T random_scalar(std::mt19937& random) {
  std::uniform_real_distribution<Real<T>> uniform(-1, 1);
  if constexpr (ComplexScalar<T>) {
    const Real<T> real = uniform(random);
    return {real, uniform(random)};
  } else {
    return uniform(random);
  }
}

template <Scalar T>
Matrix<T> random_block(Index rows, Index cols, std::uint64_t seed = 1) {
  Matrix<T> block(rows, cols);
  fill_random(default_context(), block, seed);
  return block;
}

enum class Kind { definite, indefinite, symmetric, general };

/// Random values on the 7-point stencil of a box. Unless it is definite, every third diagonal entry is zero.
template <Scalar T>
SparseMatrix<T> mesh(Indices<3> sides, Kind kind, unsigned seed = 1) {
  std::mt19937 random(seed);
  const Index n = sides[0] * sides[1] * sides[2];
  std::vector<Triplet<T>> entries;
  for (Index i = 0; i < n; ++i) {
    const Real<T> diagonal = kind == Kind::definite ? 9 : i % 3 == 0 ? 0 : 3 * random_scalar<Real<T>>(random);
    entries.push_back({i, i, diagonal});
    for (Index axis = 0, step = 1; axis < 3; step *= sides[axis++]) {
      if (i / step % sides[axis] == 0) continue;
      const T value = random_scalar<T>(random);
      const T image = kind == Kind::general     ? random_scalar<T>(random)
                      : kind == Kind::symmetric ? value
                                                : conjugate(value);
      entries.insert(entries.end(), {{i, i - step, value}, {i - step, i, image}});
    }
  }
  return SparseMatrix<T>::from_triplets({n, n}, entries);
}

/// The largest ‖b − A·x‖∞ / (‖A‖∞·‖x‖∞ + ‖b‖∞) of any column, in roundings.
template <Scalar T>
double error_in_roundings(const SparseView<T>& a, const Matrix<T>& x, const Matrix<T>& b) {
  using Wide = std::complex<double>;
  double worst = 0;
  for (Index k = 0; k < b.cols(); ++k) {
    std::vector<Wide> residual(b.data() + k * b.rows(), b.data() + (k + 1) * b.rows());
    std::vector<double> row_sums(a.rows());
    double largest_x = 0;
    const auto largest = [&] { return std::abs(std::ranges::max(residual, {}, [](Wide z) { return std::abs(z); })); };
    const double largest_b = largest();
    a.for_each_entry([&](Index i, Index j, T value) {
      residual[i] -= Wide(value) * Wide(x(j, k));
      row_sums[i] += std::abs(value);
      largest_x = is_finite(x(j, k)) ? std::max<double>(largest_x, std::abs(x(j, k))) : std::nan("");
    });
    const double error = largest() / (std::ranges::max(row_sums) * largest_x + largest_b);
    if (!(error <= worst)) worst = error;
  }
  return worst / unit_roundoff<T>;
}

inline auto refuses(const std::string& text) { return testing::ThrowsMessage<Error>(testing::HasSubstr(text)); }

}  // namespace tilework::test
