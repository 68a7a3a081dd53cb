#pragma once

#include <tilework/linalg/triangular.hpp>

#include "linalg/batch/plan.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

/// Each does what its namesake in `batched` does, once that has checked the operands.
template <Scalar T>
struct BatchKernels {
  using Outcomes = batched::Outcomes;

  Outcomes (*lu_factor)(const BatchPlan& plan, const Batch<T>& a, const Batch<Index>& pivots);
  void (*lu_solve)(const BatchPlan& plan, const Batch<const T>& factors, const Batch<const Index>& pivots,
                   const Batch<T>& b, Transpose transpose);
  Outcomes (*cholesky_factor)(const BatchPlan& plan, const Batch<T>& a, Triangle triangle);
  void (*cholesky_solve)(const BatchPlan& plan, const Batch<const T>& factors, const Batch<T>& b, Triangle triangle);
  Outcomes (*solve_triangular)(const BatchPlan& plan, const Batch<const T>& a, const Batch<T>& b,
                               const batched::TriangularOptions<T>& options);
  void (*qr_factor)(const BatchPlan& plan, const Batch<T>& a, const Batch<T>& scales);
  /// A null `b` stands for the identity, which gives the inverse.
  Outcomes (*solve)(const BatchPlan& plan, const Batch<const T>& a, const Batch<const T>* b, const Batch<T>& x);
  Outcomes (*checked_solve)(const BatchPlan& plan, const Batch<const T>& a, const Batch<const T>& b, const Batch<T>& x);
  std::vector<LogDeterminant<T>> (*log_determinant)(const BatchPlan& plan, const Batch<const T>& a);
  Outcomes (*solve_tridiagonal)(const BatchPlan& plan, const Batch<const T>& below, const Batch<const T>& diagonal,
                                const Batch<const T>& above, const Batch<T>& b);
  void (*set_identity)(const BatchPlan& plan, const Batch<T>& a);
  void (*keep_triangle)(const BatchPlan& plan, const Batch<T>& a, Triangle triangle);

  static const BatchKernels on_cpu, on_gpu;
};

/// These add `offset` to each integer.
struct IntegerKernels {
  void (*narrow)(const BatchPlan& plan, const Batch<const Index>& from, const Batch<std::int32_t>& to, Index offset);
  void (*widen)(const BatchPlan& plan, const Batch<const std::int32_t>& from, const Batch<Index>& to, Index offset);

  static const IntegerKernels on_cpu, on_gpu;
};

/// One member of `batched::solve_triangular`, on any device.
template <Scalar T>
Outcome solve_one_triangle(const Context& context, const MatrixView<const T>& a, const MatrixView<T>& b,
                           const batched::TriangularOptions<T>& options) {
  const Triangular<const T> stored{a.conjugated(options.transpose == Transpose::adjoint), options.triangle,
                                   options.diagonal};
  unchecked::solve_triangular<T>(context, options.transpose == Transpose::none ? stored : stored.transposed(), b,
                                 {options.side, options.alpha});
  return find_zero_pivot(context, stored);
}

}  // namespace tilework::linalg
