// The library's entries that pencil.hpp calls, once it has deduced the scalar type.
#pragma once

#include <tilework/linalg/arguments.hpp>
#include <tilework/linalg/outcome.hpp>

namespace tilework::detail {

template <Scalar T>
TILEWORK_API Outcome qz_factor(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b,
                               const VectorView<Complex<T>>& alpha, const VectorView<Real<T>>& beta,
                               const MatrixView<T>& q, const MatrixView<T>& z);
template <Scalar T>
TILEWORK_API CountedOutcome reorder_qz(const Context& context, const MatrixView<T>& a, const MatrixView<T>& b,
                                       const VectorView<const bool>& selected, const VectorView<Complex<T>>& alpha,
                                       const VectorView<Real<T>>& beta, const MatrixView<T>& q, const MatrixView<T>& z);
template <Scalar T>
TILEWORK_API Outcome pencil_eigen(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                                  const VectorView<Complex<T>>& alpha, const VectorView<Real<T>>& beta,
                                  const MatrixView<T>& right, const MatrixView<T>& left);

}  // namespace tilework::detail
