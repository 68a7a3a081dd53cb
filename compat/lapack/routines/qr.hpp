// QR and least squares. `Work` stands for the arrays that only some precisions have.
#pragma once

#include <bit>

#include <tilework/linalg/least_squares.hpp>
#include <tilework/linalg/qr.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

/// Whether the option asks for A or for its adjoint, which is spelled T if it is real.
template <Scalar T>
bool is_plain_or_adjoint(Trans trans) {
  return trans == 'N' || trans == (RealScalar<T> ? 'T' : 'C');
}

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
                                     on.matrix(c, m, n, ldc), {left ? Side::left : Side::right, transpose_of(trans)});
               return 0;
             });
}

/// The columns for which `jpvt` is not zero come first.
template <Scalar T, class... Work>
Int geqp3(const Caller& caller, Int m, Int n, T* a, Int lda, Integers jpvt, T* tau, Workspace<T> work,
          WorkArray<Work>... /*unused*/) {
  const Index least = std::min(m, n) == 0 ? 1 : Index{RealScalar<T> ? 3 : 1} * n + 1;
  return run(caller, 0, {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}}, {{8, work, least}},
             [&](const Execution& on) -> Int {
               const MatrixView<T> matrix = on.matrix(a, m, n, lda);
               Vector<Index> origins(n), order(n);
               Index fixed = 0;
               for (Index j = 0; j < n; ++j) {
                 origins(j) = j;
                 if (jpvt[j] == 0) continue;
                 unchecked::swap_elements(on.context, matrix.col(j), matrix.col(fixed));
                 std::swap(origins(j), origins(fixed++));
               }
               unchecked::pivoted_qr_factor(on.context, matrix, vector_view(tau, std::min(m, n)), order.view(), fixed);
               for (Index j = 0; j < n; ++j) jpvt.set(j, origins(order(j)) + 1);
               return 0;
             });
}

template <Scalar T>
Int gels(const Caller& caller, Trans trans, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, Workspace<T> work) {
  const Index k = std::min(m, n);
  return run(caller, k,
             {{1, is_plain_or_adjoint<T>(trans)},
              {2, m >= 0},
              {3, n >= 0},
              {4, nrhs >= 0},
              {6, caller.spans(lda, m, n)},
              {8, caller.spans(ldb, std::max(m, n), nrhs)}},
             {{10, work, k + std::max<Index>(k, nrhs)}}, [&](const Execution& on) -> Int {
               const MatrixView<T> matrix = on.matrix(a, m, n, lda), sides = on.matrix(b, std::max(m, n), nrhs, ldb);
               if (nrhs == 0 || one_norm(on.context, matrix) == 0) {
                 fill(default_context(sides.device()), sides, 0);
                 return 0;
               }
               const auto conjugate_sides = [&] {  // Aᴴ·X = B is Aᵀ·X̄ = B̄.
                 for (Index j = 0; j < nrhs && trans == 'C'; ++j) {
                   for (Index i = 0; i < sides.rows(); ++i) sides(i, j) = conjugate(sides(i, j));
                 }
               };
               conjugate_sides();
               const Outcome outcome = solve_full_rank(on.context, trans == 'N' ? matrix : matrix.transposed(), sides);
               conjugate_sides();
               return info_of(outcome);
             });
}

template <Scalar T, class... Work>
Int gelsd(const Caller& caller, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, Real<T>* s, Real<T> rcond,
          Integers rank, Workspace<T> work, WorkArray<Work>... more) {
  const Index k = std::min(m, n);
  const Int info = run(caller, on_cpu,
                       {{1, m >= 0},
                        {2, n >= 0},
                        {3, nrhs >= 0},
                        {5, caller.spans(lda, m, n)},
                        {7, caller.spans(ldb, std::max(m, n), nrhs)}},
                       {{12, work, k == 0 ? 1 : 2 * k + nrhs}}, [&](const Execution& on) -> Int {
                         const MatrixView<T> sides = on.matrix(b, std::max(m, n), nrhs, ldb);
                         const CountedOutcome outcome = unchecked::solve_least_squares(
                             on.context, on.matrix(a, m, n, lda), sides, vector_view(s, k),
                             {0 < rcond && rcond < 1 ? rcond : unit_roundoff<T>});
                         rank.set(0, outcome.count);
                         return outcome.ok() ? 0 : invalidate(vector_view(s, k), 1);
                       });
  // Callers size the other arrays from this call too, and may put them to other uses. These are LAPACK's sizes.
  const Index levels = std::bit_width(static_cast<std::uint64_t>(k / 26));
  const Index integers = (3 * levels + 11) * k, reals = (8 * levels + 61 + nrhs) * k + 77 * Index{nrhs} + 676;
  if (info == 0) (more.report(fitted(caller, std::is_integral_v<Work> ? integers : reals)), ...);
  return info;
}

}  // namespace tilework::netlib
