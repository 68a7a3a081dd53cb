// The routines that compute single precision in double do so between these two steps.
#pragma once

#include <tilework/linalg/detail/scaling.hpp>
#include <tilework/linalg/outcome.hpp>

#include "linalg/common/placement.hpp"
#include "linalg/common/work.hpp"

namespace tilework::linalg {

template <Scalar T>
using Double = std::conditional_t<ComplexScalar<T>, std::complex<double>, double>;

/// The context that copies between an operand and the host.
template <class T>
Context context_for(const Context& context, const MatrixView<T>& operand) {
  return operand.device().is_cpu() ? runtime::host_context(context) : context;
}

/// A copy on the host in double precision, of a matrix on any device.
template <Scalar T>
Matrix<Double<T>> widened(const Context& context, const MatrixView<const T>& a) {
  if constexpr (std::same_as<T, Double<T>>) {
    return to_host(context_for(context, a), a);
  } else {
    const Matrix<T> narrow = to_host(context_for(context, a), a);
    auto wide = Matrix<Double<T>>::uninitialized(a.extents());
    std::ranges::copy(narrow.elements(), wide.data());
    return wide;
  }
}

/// Rounds a result into X, and reports whether it is finite there.
template <Scalar T>
Outcome deliver(const Context& context, const Matrix<Double<T>>& result, const MatrixView<T>& x) {
  if constexpr (std::same_as<T, Double<T>>) {
    unchecked::copy(context_for(context, x), result.view(), x);
    return std::isfinite(largest_part(result.view())) ? Outcome() : Outcome(Status::out_of_range);
  } else {
    auto narrow = Matrix<T>::uninitialized(x.extents());
    std::ranges::transform(result.elements(), narrow.data(), [](Double<T> value) { return static_cast<T>(value); });
    unchecked::copy(context_for(context, x), narrow.view(), x);
    return std::isfinite(largest_part<T>(narrow.view())) ? Outcome() : Outcome(Status::out_of_range);
  }
}

/// X = (X + Xᴴ)/2
template <Scalar T>
void symmetrize(const MatrixView<T>& x) {
  for (Index j = 0; j < x.cols(); ++j) {
    for (Index i = j; i < x.rows(); ++i) {
      const T mean = x(i, j) / Real<T>{2} + conjugate(x(j, i)) / Real<T>{2};
      x(j, i) = conjugate(mean);
      x(i, j) = mean;
    }
  }
}

/// X = Qᴴ·X·Z, or if not `forward`, X = Q·X·Zᴴ.
template <Scalar T>
void change_bases(const Context& context, const MatrixView<const T>& q, const MatrixView<const T>& z, bool forward,
                  const MatrixView<T>& x) {
  const Work<T> half(context, x.rows(), x.cols());
  blas::multiply<T>(context, {1, forward ? q.adjoint() : q, x, 0, half});
  blas::multiply<T>(context, {1, half, forward ? z : z.adjoint(), 0, x});
}

}  // namespace tilework::linalg
