// The checks of batched factorizations and solves.
#include "linalg/batch/kernels.hpp"

namespace tilework {

using namespace linalg;

namespace {

using batched::Outcomes;
using Shapes = BatchPlan::Shapes;

constexpr auto any_shape = [](Index m, Index n, Index) { return Shapes{{{{m, n}}}}; };

}  // namespace

template <Scalar T>
Outcomes batched::lu_factor(const Context& context, const Batch<T>& a, const Batch<Index>& pivots) {
  const BatchPlan plan("batched::lu_factor", context, {{"a", a}, {"pivots", pivots}}, matrix_and_diagonal);
  return runtime::kernels<BatchKernels<T>>(context).lu_factor(plan, a, pivots);
}

template <Scalar T>
void batched::lu_solve(const Context& context, const Batch<const T>& factors, const Batch<const Index>& pivots,
                       const Batch<T>& b, Transpose transpose) {
  const BatchPlan plan("batched::lu_solve", context, {{"factors", factors}, {"pivots", pivots}, {"b", b}},
                       [](Index n, Index, Index sides) {
                         return Shapes{{{{n, n}}, {{n, 1}}, {{n, sides}}}};
                       });
  runtime::kernels<BatchKernels<T>>(context).lu_solve(plan, factors, pivots, b, transpose);
}

template <Scalar T>
Outcomes batched::cholesky_factor(const Context& context, const Batch<T>& a, Triangle triangle) {
  const BatchPlan plan("batched::cholesky_factor", context, {{"a", a}}, [](Index n, Index, Index) {
    return Shapes{{{{n, n}}}};
  });
  return runtime::kernels<BatchKernels<T>>(context).cholesky_factor(plan, a, triangle);
}

template <Scalar T>
void batched::cholesky_solve(const Context& context, const Batch<const T>& factors, const Batch<T>& b,
                             Triangle triangle) {
  const BatchPlan plan("batched::cholesky_solve", context, {{"factors", factors}, {"b", b}},
                       [](Index n, Index, Index sides) {
                         return Shapes{{{{n, n}}, {{n, sides}}}};
                       });
  runtime::kernels<BatchKernels<T>>(context).cholesky_solve(plan, factors, b, triangle);
}

template <Scalar T>
Outcomes batched::solve_triangular(const Context& context, const Batch<const T>& a, const Batch<T>& b,
                                   const TriangularOptions<T>& options) {
  const bool is_left = options.side == Side::left;  // On the right side, b may have any number of rows.
  const BatchPlan plan("batched::solve_triangular", context, {{"a", a}, {"b", b}}, [&](Index n, Index, Index sides) {
    return Shapes{{{{n, n}}, {is_left ? Indices<2>{n, sides} : Indices<2>{BatchPlan::any, n}}}};
  });
  return runtime::kernels<BatchKernels<T>>(context).solve_triangular(plan, a, b, options);
}

template <Scalar T>
void batched::set_identity(const Context& context, const Batch<T>& a) {
  const BatchPlan plan("batched::set_identity", context, {{"a", a}}, any_shape);
  runtime::kernels<BatchKernels<T>>(context).set_identity(plan, a);
}

template <Scalar T>
void batched::keep_triangle(const Context& context, const Batch<T>& a, Triangle triangle) {
  const BatchPlan plan("batched::keep_triangle", context, {{"a", a}}, any_shape);
  runtime::kernels<BatchKernels<T>>(context).keep_triangle(plan, a, triangle);
}

template <Scalar T>
Outcomes batched::solve(const Context& context, const Batch<const T>& a, const Batch<const T>& b, const Batch<T>& x) {
  const BatchPlan plan("batched::solve", context, {{"a", a}, {"x", x}, {"b", b}}, [](Index n, Index, Index sides) {
    return Shapes{{{{n, n}}, {{n, sides}}, {{n, sides}}}};
  });
  return runtime::kernels<BatchKernels<T>>(context).solve(plan, a, &b, x);
}

template <Scalar T>
Outcomes batched::inverse(const Context& context, const Batch<const T>& a, const Batch<T>& x) {
  const BatchPlan plan("batched::inverse", context, {{"a", a}, {"x", x}}, [](Index n, Index, Index) {
    return Shapes{{{{n, n}}, {{n, n}}}};
  });
  return runtime::kernels<BatchKernels<T>>(context).solve(plan, a, nullptr, x);
}

template <Scalar T>
std::vector<LogDeterminant<T>> batched::log_determinant(const Context& context, const Batch<const T>& a) {
  const BatchPlan plan("batched::log_determinant", context, {{"a", a}}, [](Index n, Index, Index) {
    return Shapes{{{{n, n}}}};
  });
  return runtime::kernels<BatchKernels<T>>(context).log_determinant(plan, a);
}

template <Scalar T>
Outcomes batched::solve_tridiagonal(const Context& context, const Batch<const T>& below, const Batch<const T>& diagonal,
                                    const Batch<const T>& above, const Batch<T>& b) {
  const BatchPlan plan("batched::solve_tridiagonal", context,
                       {{"diagonal", diagonal}, {"below", below}, {"above", above}, {"b", b}},
                       [](Index n, Index, Index sides) {
                         const Index fewer = std::max<Index>(n - 1, 0);
                         return Shapes{{{{n, 1}}, {{fewer, 1}}, {{fewer, 1}}, {{n, sides}}}};
                       });
  return runtime::kernels<BatchKernels<T>>(context).solve_tridiagonal(plan, below, diagonal, above, b);
}

template <Scalar T>
batched::Outcomes batched::checked_solve(const Context& context, const Batch<const T>& a, const Batch<const T>& b,
                                         const Batch<T>& x) {
  const BatchPlan plan("batched::checked_solve", context, {{"a", a}, {"x", x}, {"b", b}},
                       [](Index n, Index, Index sides) {
                         return BatchPlan::Shapes{{{{n, n}}, {{n, sides}}, {{n, sides}}}};
                       });
  return runtime::kernels<BatchKernels<T>>(context).checked_solve(plan, a, b, x);
}

template <Scalar T>
void batched::qr_factor(const Context& context, const Batch<T>& a, const Batch<T>& scales) {
  const BatchPlan plan("batched::qr_factor", context, {{"a", a}, {"scales", scales}}, matrix_and_diagonal);
  runtime::kernels<BatchKernels<T>>(context).qr_factor(plan, a, scales);
}

TILEWORK_INSTANTIATE(batched::lu_factor)
TILEWORK_INSTANTIATE(batched::lu_solve)
TILEWORK_INSTANTIATE(batched::cholesky_factor)
TILEWORK_INSTANTIATE(batched::cholesky_solve)
TILEWORK_INSTANTIATE(batched::solve_triangular)
TILEWORK_INSTANTIATE(batched::qr_factor)
TILEWORK_INSTANTIATE(batched::solve)
TILEWORK_INSTANTIATE(batched::checked_solve)
TILEWORK_INSTANTIATE(batched::log_determinant)
TILEWORK_INSTANTIATE(batched::solve_tridiagonal)
TILEWORK_INSTANTIATE(batched::set_identity)
TILEWORK_INSTANTIATE(batched::keep_triangle)
TILEWORK_INSTANTIATE(batched::inverse)

}  // namespace tilework
