// The vector space of an iteration: its arithmetic on the context's device, and its sums over all processes.
#pragma once

#include <tilework/sparse/operator.hpp>

#include "linalg/common/work.hpp"
#include "sparse/iteration/kernels.hpp"

namespace tilework::sparse {

using linalg::Work;
using AddUp = std::function<void(std::span<double>)>;

/// All its vectors are contiguous, and may have any length.
template <Scalar T>
class Space {
 public:
  using Input = VectorView<const T>;
  using Output = VectorView<T>;
  struct Term {
    Wide<T> coefficient;
    Input vector;
  };

  explicit Space(const Context& context, AddUp add_up = nullptr)
      : context_(context), kernel_(&runtime::kernels<IterationKernels<T>>(context)), add_up_(std::move(add_up)) {}

  const Context& context() const { return context_; }
  const IterationKernels<T>& kernel() const { return *kernel_; }
  /// The sum of each process's number.
  double total(double own) const;

  /// y = Σ coefficient·vector, for up to three terms, of which y may be one.
  void set(const Output& y, std::initializer_list<Term> terms) const { combine(y, terms, false); }
  double set_and_norm(const Output& y, std::initializer_list<Term> terms) const {
    return root_of(total(combine(y, terms, true)), y);
  }
  void clear(const MatrixView<T>& y) const { unchecked::fill(context_, y, 0); }
  /// yᵢ = dᵢ·xᵢ
  void weigh(const Input& d, const Input& x, const Output& y) const {
    kernel_->multiply_elements(context_, y.size(), d.data(), x.data(), y.data());
  }

  /// xᴴ·y
  Wide<T> dot(const Input& x, const Input& y) const;
  /// It overflows or underflows only if the result does.
  double norm(const Input& x) const { return root_of(std::real(dot(x, x)), x); }

  /// Vᴴ·x
  std::vector<Wide<T>> dots(const MatrixView<const T>& v, const Input& x) const;
  /// y += α·V·c
  void add_columns(double alpha, const MatrixView<const T>& v, std::span<const Wide<T>> c, const Output& y) const;

  /// Fills X with the rows of a random matrix from `first_row` on.
  void randomize(const MatrixView<T>& x, std::uint64_t seed, Index first_row = 0) const;

 private:
  double combine(const Output& y, std::initializer_list<Term> terms, bool measures) const;
  double root_of(double squares, const Input& x) const;
  void add_up(std::span<Wide<T>> numbers) const;

  Context context_;
  const IterationKernels<T>* kernel_;
  AddUp add_up_;
};

/// y = A·x
template <Scalar T>
void apply(const LinearOperator<T>& a, const std::type_identity_t<VectorView<const T>>& x, const VectorView<T>& y) {
  a.apply(x.as_matrix(), y.as_matrix());
}

/// An operator's product, made of `work(x, y)` on the first element of each column.
template <Scalar T, class ColumnWork>
typename LinearOperator<T>::Product by_columns(ColumnWork work) {
  return [work = std::move(work)](const MatrixView<const T>& x, const MatrixView<T>& y) {
    for (Index j = 0; j < x.cols(); ++j) work(x.col(j).data(), y.col(j).data());
  };
}

/// An operator that shares these rows, or has a copy of them on a GPU. It has no adjoint.
template <Scalar T>
LinearOperator<T> operator_of(const Context& context, const Rows<T>& a) {
  const RowProduct<T> product = Space<T>(context).kernel().prepare_product(context, a);
  return {a.rows(), a.cols(), by_columns<T>([product](const T* x, T* y) { product({x, y}); })};
}

/// A copy of the host's items on the context's device.
template <std::ranges::contiguous_range Items>
Vector<std::ranges::range_value_t<Items>> on_device(const Context& context, const Items& items) {
  return to_array(context, vector_view(std::ranges::data(items), std::ranges::ssize(items)));
}

/// The operator that multiplies by a diagonal matrix.
template <Scalar T>
LinearOperator<T> diagonal_operator(const Context& context, const std::vector<T>& diagonal);

/// Throws unless the operator is there, and has this shape.
template <Scalar T>
void require_operator(const char* operation, const char* name, const LinearOperator<T>& a, Indices<2> extents);

}  // namespace tilework::sparse
