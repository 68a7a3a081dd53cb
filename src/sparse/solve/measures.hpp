// What the policy of `solve` asks of a sparse matrix and of its dense right-hand sides.
#pragma once

#include <tilework/blas/norm.hpp>
#include <tilework/linalg/detail/asymmetry.hpp>
#include <tilework/linalg/solve.hpp>
#include <tilework/sparse/product.hpp>

#include "linalg/solve/componentwise.hpp"
#include "sparse/matrix/columns.hpp"

namespace tilework::sparse {

/// Whether each entry equals its mirror image, or that image's conjugate.
template <Scalar T>
bool equals_image(const Columns<T>& a, bool is_hermitian);

template <Scalar T>
class Measures : public linalg::OnHost {
 public:
  using Input = MatrixView<const T>;
  using View = MatrixView<T>;

  /// Sums along a row are short, so unlike a dense method's error this does not grow with the matrix.
  static constexpr double stable_error = 8 * unit_roundoff<T>;

  explicit Measures(const Context& host) : host_(host) {}

  const Context& host() const { return host_; }
  void copy(const Input& from, const View& to) const { unchecked::copy(host_, from, to); }
  void add(const Input& from, const View& to) const;
  void gemm(const SparseView<T>& a, const Input& b, const View& c, T alpha, T beta) const;
  void gemm(const Columns<T>& a, const Input& b, const View& c, T alpha, T beta) const {
    gemm(a.view, b, c, alpha, beta);
  }

  std::vector<double> column_sums(const Input& a) const;
  std::vector<double> column_sums(const Columns<T>& a) const;
  std::vector<double> row_sums(const Columns<T>& a) const;
  std::vector<double> diagonal_sizes(const Columns<T>& a) const;
  void search(const Columns<T>& a, linalg::AsymmetrySearch<T>& search) const;
  Bandwidths bandwidths(const Columns<T>& a) const;
  bool has_small_row(const Columns<T>& a, double threshold) const;
  int largest_exponent_in_column(const Columns<T>& a, Index j) const;
  Columns<T> scaled(const Columns<T>& a, const linalg::Scales& scales) const;

  /// The largest ‖r‖∞ / (`norm`·‖x‖∞) of any column, and the same for r = b − A·x and the norm of A.
  double largest_ratio(const Input& r, double norm, const Input& x) const;
  double largest_residual_ratio(const Columns<T>& a, const Input& b, const Input& x) const;

  /// Improves X while its componentwise backward error falls.
  Refinement refine(const Columns<T>& a, const Input& b, const View& x, FunctionRef<void(const View&)> solve) const;

 private:
  const Context& host_;
};

template <Scalar T>
bool is_hermitian_to_rounding(const Context& context, const Columns<T>& a) {
  const Measures<T> measures(context);
  return equals_image(a, true) || !linalg::find_asymmetry_on<T>(measures, a, largest_of(measures.column_sums(a)));
}

}  // namespace tilework::sparse
