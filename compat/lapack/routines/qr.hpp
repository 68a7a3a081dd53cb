// QR. `Work` stands for the arrays that only some precisions have.
#pragma once

#include <tilework/linalg/qr.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

template <Scalar T, bool ByRows>
Int geqrf(const Caller& caller, Int m, Int n, T* a, Int lda, T* tau, Workspace<T> work) {
  return run(caller, std::min(m, n), {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}},
             {{7, work,
               std::min(m, n) == 0 ? 1
               : ByRows            ? m
                                   : n,
               ByRows ? m : n}},
             [&](const Execution& on) -> Int {
               const MatrixView<T> matrix = on.matrix(a, m, n, lda);
               const VectorView<T> scales = vector_view(tau, std::min(m, n));
               if (ByRows) {
                 unchecked::lq_factor(on.context, matrix, scales);
               } else {
                 unchecked::qr_factor(on.context, matrix, scales, on.factoring());
               }
               return 0;
             });
}

template <Scalar T>
Int orgqr(const Caller& caller, Int m, Int n, Int k, T* a, Int lda, const T* tau, Workspace<T> work) {
  return run(caller, n, {{1, m >= 0}, {2, 0 <= n && n <= m}, {3, 0 <= k && k <= n}, {5, caller.spans(lda, m, n)}},
             {{8, work, n}}, [&](const Execution& on) -> Int {
               unchecked::form_q(on.context, on.matrix(a, m, n, lda), vector_view(tau, k));
               return 0;
             });
}

template <Scalar T>
Int ormqr(const Caller& caller, SideOption side, Trans trans, Int m, Int n, Int k, const T* a, Int lda, const T* tau,
          T* c, Int ldc, Workspace<T> work) {
  const bool left = side == 'L';
  const Int order = left ? m : n;
  return run(caller, k,
             {{1, side.is_valid()},
              {2, is_plain_or_adjoint<T>(trans)},
              {3, m >= 0},
              {4, n >= 0},
              {5, 0 <= k && k <= order},
              {7, caller.spans(lda, order, k)},
              {10, caller.spans(ldc, m, n)}},
             {{12, work, left ? n : m}}, [&](const Execution& on) -> Int {
               unchecked::apply_q<T>(on.context, {on.matrix(a, order, k, lda), vector_view(tau, k)},
                                     on.matrix(c, m, n, ldc), {side_of(side), transpose_of(trans)});
               return 0;
             });
}

/// The columns for which `jpvt` is not zero come first.
template <Scalar T>
void factor_with_pivots(const Execution& on, const MatrixView<T>& a, Integers jpvt, const VectorView<T>& scales) {
  const Index n = a.cols();
  const stages::Work<Index> origins(default_context(), n), order(default_context(), n);
  Index fixed = 0;
  for (Index j = 0; j < n; ++j) {
    origins(j, 0) = j;
    if (jpvt[j] == 0) continue;
    if (j != fixed) {
      const Context& beside = default_context(a.device());
      const Vector<T> held = to_array(beside, a.col(j));
      unchecked::copy(beside, a.col(fixed), a.col(j));
      unchecked::copy(beside, held.view(), a.col(fixed));
    }
    std::swap(origins(j, 0), origins(fixed++, 0));
  }
  unchecked::pivoted_qr_factor(on.context, a, scales, order.col(0), fixed);
  for (Index j = 0; j < n; ++j) jpvt.set(j, origins(order(j, 0), 0) + 1);
}

template <Scalar T, class... Work>
Int geqp3(const Caller& caller, Int m, Int n, T* a, Int lda, Integers jpvt, T* tau, Workspace<T> work,
          WorkArray<Work>... /*unused*/) {
  const Index least = std::min(m, n) == 0 ? 1 : Index{RealScalar<T> ? 3 : 1} * n + 1;
  return run(caller, 0, {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}}, {{8, work, least}},
             [&](const Execution& on) -> Int {
               factor_with_pivots(on, on.matrix(a, m, n, lda), jpvt, vector_view(tau, std::min(m, n)));
               return 0;
             });
}

/// T holds the triangular factor of each `nb` reflectors, side by side.
template <Scalar T>
Int geqrt(const Caller& caller, Int m, Int n, Int nb, T* a, Int lda, T* t, Int ldt, WorkArray<T> /*work*/) {
  const Int k = std::min(m, n);
  return run(caller, on_cpu,
             {{1, m >= 0},
              {2, n >= 0},
              {3, nb >= 1 && (nb <= k || k == 0)},
              {5, caller.spans(lda, m, n)},
              {7, caller.spans(ldt, nb, k)}},
             [&](const Execution& on) -> Int {
               const MatrixView<T> matrix = on.matrix(a, m, n, lda), factors = on.matrix(t, nb, k, ldt);
               const stages::Work<T> scales(on.context, k);
               unchecked::qr_factor(on.context, matrix, scales.col(0));
               for (Index first = 0; first < k; first += nb) {
                 const Index count = std::min(nb, k - first);
                 form_t_factor<T>(on.context,
                                  {matrix.block(first, first, m - first, count), scales.col(0).row_range(first, count)},
                                  factors.block(0, first, count, count));
               }
               return 0;
             });
}

/// The reflectors' scales are the diagonals of T's blocks.
template <Scalar T>
Int gemqrt(const Caller& caller, SideOption side, Trans trans, Int m, Int n, Int k, Int nb, const T* v, Int ldv,
           const T* t, Int ldt, T* c, Int ldc, WorkArray<T> /*work*/) {
  const Int order = side == 'L' ? m : n;
  return run(caller, on_cpu,
             {{1, side.is_valid()},
              {2, is_plain_or_adjoint<T>(trans)},
              {3, m >= 0},
              {4, n >= 0},
              {5, 0 <= k && k <= order},
              {6, nb >= 1 && (nb <= k || k == 0)},
              {8, caller.spans(ldv, order, k)},
              {10, caller.spans(ldt, nb, k)},
              {12, caller.spans(ldc, m, n)}},
             [&](const Execution& on) -> Int {
               const MatrixView<const T> factors = on.matrix(t, nb, k, ldt);
               const stages::Work<T> scales(on.context, k);
               for (Index j = 0; j < k; ++j) scales(j, 0) = factors(j % nb, j);
               unchecked::apply_q<T>(on.context, {on.matrix(v, order, k, ldv), scales.col(0)}, on.matrix(c, m, n, ldc),
                                     {side_of(side), transpose_of(trans)});
               return 0;
             });
}

}  // namespace tilework::netlib
