#include <tilework/blas/norm.hpp>
#include <tilework/blas/vector.hpp>
#include <tilework/linalg/stages/systems.hpp>

#include "blas/vector/quotient.hpp"
#include "linalg/common/columns.hpp"

namespace tilework::stages {

using namespace linalg;

namespace {

template <RealScalar R>
R larger(R largest, R size) {
  return size > largest || std::isnan(size) ? size : largest;
}

template <Scalar T>
Real<T> sum_of_moduli(const Context& context, const VectorView<const T>& x) {
  constexpr Index least_for_kernel = 16;
  if (RealScalar<T> && x.size() >= least_for_kernel) return unchecked::magnitude_sum<T>(context, x);
  Real<T> sum = 0;
  for (Index i = 0; i < x.size(); ++i) sum += modulus<T>(x(i));
  return sum;
}

template <Scalar T>
Real<T> largest_sum(const Context& context, const MatrixView<const T>& a) {
  constexpr Index most_by_columns = 1024;
  if (a.size() > most_by_columns) return one_norm(context, a);
  Real<T> largest = 0;
  for (Index j = 0; j < a.cols(); ++j) largest = larger(largest, sum_of_moduli(context, a.col(j)));
  return largest;
}

template <Scalar T>
Real<T> largest_modulus(const MatrixView<const T>& a) {
  if constexpr (RealScalar<T>) {
    if (const T largest = largest_part<T>(a); std::isfinite(largest)) return largest;
  }
  Real<T> largest = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    for (Index i = 0; i < a.rows(); ++i) {
      if (!(magnitude<T>(a(i, j)) <= largest)) largest = larger(largest, modulus<T>(a(i, j)));
    }
  }
  return largest;
}

template <Scalar T>
Real<T> frobenius_norm(const Context& context, const MatrixView<const T>& a) {
  if (a.row_stride() == 1 && a.col_stride() == a.rows())
    return unchecked::two_norm<T>(context, vector_view(a.data(), a.size()));
  const Work<Real<T>> lengths(context, a.cols());
  for (Index j = 0; j < a.cols(); ++j) lengths(j, 0) = unchecked::two_norm<T>(context, a.col(j));
  return unchecked::two_norm<Real<T>>(context, lengths.col(0));
}

}  // namespace

template <Scalar T>
Real<T> matrix_norm(const Context& context, const MatrixView<const T>& a, Norm norm) {
  if (a.empty()) return 0;
  if (norm == Norm::one || norm == Norm::infinity) return largest_sum(context, norm == Norm::one ? a : a.transposed());
  const MatrixView<const T> by_columns = a.row_stride() == 1 ? a : a.transposed();
  return norm == Norm::largest ? largest_modulus(by_columns) : frobenius_norm(context, by_columns);
}

template <Scalar T>
Real<T> triangle_norm(const Context& context, const Triangular<const T>& a) {
  const Index n = a.matrix.rows();
  const Index implied = a.diagonal == Diagonal::unit ? 1 : 0;
  const auto stored = [&](Index line, bool ends_on_diagonal) {
    return ends_on_diagonal ? Range{0, line + 1 - implied} : Range{line + implied, n - line - implied};
  };
  const bool is_upper = a.triangle == Triangle::upper;
  std::vector<Real<T>> sums(n, static_cast<Real<T>>(implied));
  for (Index line = 0; line < n; ++line) {
    if (a.matrix.row_stride() == 1) {
      const Range rows = stored(line, is_upper);
      sums[line] += sum_of_moduli(context, a.matrix.col(line).row_range(rows.first, rows.count));
    } else {
      const Range cols = stored(line, !is_upper);
      for (Index j = cols.first; j < cols.end(); ++j) sums[j] += modulus(*a.matrix.pointer(line, j));
    }
  }
  return largest_of(sums);
}

TILEWORK_INSTANTIATE(matrix_norm)
TILEWORK_INSTANTIATE(triangle_norm)

}  // namespace tilework::stages
