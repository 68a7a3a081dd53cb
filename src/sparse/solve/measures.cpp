#include "sparse/solve/measures.hpp"

#include <tilework/blas/vector.hpp>

#include "linalg/common/work.hpp"

namespace tilework::sparse {

template <Scalar T>
bool equals_image(const Columns<T>& a, bool is_hermitian) {
  // The columns are sorted, so the mirror images of a column's entries are met in their order.
  std::vector<Index> next(a.starts.begin(), a.starts.end() - 1);
  for (Id j = 0; j < a.cols(); ++j) {
    for (Index k = next[j]; k < a.starts[j + 1]; ++k) {
      const Id i = a.indices[k];
      if (i < j || (i > j && next[i] == a.starts[i + 1])) return false;
      const Index image = i == j ? k : next[i]++;
      if (a.indices[image] != j || a.values[image] != (is_hermitian ? conjugate(a.values[k]) : a.values[k]))
        return false;
    }
  }
  return true;
}

template <Scalar T>
void Measures<T>::add(const Input& from, const View& to) const {
  for (Index j = 0; j < to.cols(); ++j) unchecked::add_scaled<T>(host_, 1, from.col(j), to.col(j));
}

template <Scalar T>
void Measures<T>::gemm(const SparseView<T>& a, const Input& b, const View& c, T alpha, T beta) const {
  sparse_multiply<T>(host_, a, b, c, {alpha, beta});
}

template <Scalar T>
std::vector<double> Measures<T>::column_sums(const Input& a) const {
  const std::vector<Real<T>> sums = detail::column_sums(host_, a);
  return {sums.begin(), sums.end()};
}

template <Scalar T>
std::vector<double> Measures<T>::column_sums(const Columns<T>& a) const {
  std::vector<double> sums(a.cols());
  for (Index j = 0; j < a.cols(); ++j) {
    double sum = 0;
    for (Index k = a.starts[j]; k < a.starts[j + 1]; ++k) sum += std::abs(a.values[k]);
    sums[j] = sum;
  }
  return sums;
}

template <Scalar T>
std::vector<double> Measures<T>::row_sums(const Columns<T>& a) const {
  std::vector<double> sums(a.rows());
  for (Index k = 0; k < a.entries(); ++k) sums[a.indices[k]] += std::abs(a.values[k]);
  return sums;
}

template <Scalar T>
std::vector<double> Measures<T>::diagonal_sizes(const Columns<T>& a) const {
  std::vector<double> sizes(a.rows());
  for (Index i = 0; i < a.rows(); ++i) sizes[i] = magnitude(a(i, i));
  return sizes;
}

template <Scalar T>
void Measures<T>::search(const Columns<T>& a, linalg::AsymmetrySearch<T>& search) const {
  if (equals_image(a, true)) return;
  for (Index j = 0; j < a.cols() && !search.may_stop(); ++j) {
    for (Index k = a.starts[j]; k < a.starts[j + 1]; ++k) {
      const Index i = a.indices[k];
      if (i >= j) search.compare(i, j, a.values[k], a(j, i));
      if (i < j && a.find(j, i) < 0) search.compare(j, i, 0, a.values[k]);
    }
  }
}

template <Scalar T>
Bandwidths Measures<T>::bandwidths(const Columns<T>& a) const {
  Bandwidths widths;
  a.for_each_entry([&](Index i, Index j, T value) {
    if (value != T{}) widths = {std::max(widths.below, i - j), std::max(widths.above, j - i)};
  });
  return widths;
}

template <Scalar T>
bool Measures<T>::has_small_row(const Columns<T>& a, double threshold) const {
  std::vector<std::uint8_t> is_large(a.rows());
  for (Index k = 0; k < a.entries(); ++k) is_large[a.indices[k]] |= magnitude(a.values[k]) >= threshold ? 1 : 0;
  return std::ranges::count(is_large, 0) > 0;
}

template <Scalar T>
int Measures<T>::largest_exponent_in_column(const Columns<T>& a, Index j) const {
  int largest = linalg::exponent_of_zero;
  for (Index k = a.starts[j]; k < a.starts[j + 1]; ++k) largest = std::max(largest, linalg::exponent_of(a.values[k]));
  return largest;
}

template <Scalar T>
Columns<T> Measures<T>::scaled(const Columns<T>& a, const linalg::Scales& scales) const {
  const auto owner =
      std::make_shared<std::pair<std::shared_ptr<const void>, std::vector<T>>>(a.owner, std::vector<T>());
  std::vector<T>& values = owner->second;
  values.reserve(a.entries());
  a.for_each_entry(
      [&](Index i, Index j, T value) { values.push_back(shifted(value, scales.rows[i] + scales.cols[j])); });
  return {a, compressed_columns(a.extents, a.starts, a.indices, values), values, owner};
}

template <Scalar T>
double Measures<T>::largest_ratio(const Input& r, double norm, const Input& x) const {
  const auto largest = [](const Input& y, Index j) {
    double size = 0;
    for (Index i = 0; i < y.rows(); ++i) size = std::max<double>(size, magnitude(y(i, j)));
    return size;
  };
  double worst = 0;
  for (Index j = 0; j < r.cols(); ++j) worst = std::max(worst, largest(r, j) / norm / largest(x, j));
  return worst;
}

template <Scalar T>
double Measures<T>::largest_residual_ratio(const Columns<T>& a, const Input& b, const Input& x) const {
  const linalg::Work<T> residual(host_, b);
  gemm(a, x, residual, -1, 1);
  return largest_ratio(residual, largest_of(row_sums(a)), x);
}

template <Scalar T>
Refinement Measures<T>::refine(const Columns<T>& a, const Input& b, const View& x,
                               FunctionRef<void(const View&)> solve) const {
  const auto subtract_product = [&](const Input& column, const View& r, std::span<double> sizes) {
    gemm(a, column, r, -1, 1);
    a.for_each_entry(
        [&](Index i, Index j, T value) { sizes[i] += double{magnitude(value)} * magnitude(column(j, 0)); });
  };
  return linalg::refine_componentwise<T>(host_, {subtract_product, solve}, b, x);
}

#define INSTANTIATE(T) template class Measures<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
TILEWORK_INSTANTIATE(equals_image)

}  // namespace tilework::sparse
