// The reductions to tridiagonal, bidiagonal and Hessenberg form, and the routines that form and apply their Q.
#pragma once

#include <tilework/linalg/stages/spectra.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

/// One less than a count that may be zero.
inline Int but_one(Int n) { return std::max<Int>(n - 1, 0); }

/// C = Q·C, or as the options say, where Q leaves the first row alone and has its vectors below A's subdiagonal.
template <Scalar T>
void apply_below_diagonal(const Execution& on, const MatrixView<const T>& a, const VectorView<const T>& scales,
                          const MatrixView<T>& c, SideOption side, Trans trans) {
  if (c.empty() || scales.empty()) return;
  unchecked::apply_q<T>(on.context, {a.rows_from(1).col_range(0, scales.size()), scales},
                        side == 'L' ? c.rows_from(1) : c.cols_from(1), {side_of(side), transpose_of(trans)});
}

/// With every axis reversed, the upper case of sytrd is its lower case.
template <class T, int Rank>
View<T, Rank> as_lower(const View<T, Rank>& view, Uplo uplo) {
  View<T, Rank> lower = view;
  for (int axis = 0; axis < Rank && uplo == 'U'; ++axis) lower = lower.reversed(axis);
  return lower;
}

// A reduction has no `info` for a matrix that is not finite. LAPACK's arithmetic spreads NaN, and so do these.

template <Scalar T>
Int sytrd(const Caller& caller, Uplo uplo, Int n, T* a, Int lda, Real<T>* d, Real<T>* e, T* tau, Workspace<T> work) {
  return run(caller, on_cpu, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}}, {{9, work, 1, n}},
             [&](const Execution& on) -> Int {
               const VectorView<Real<T>> main = as_lower(vector_view(d, n), uplo),
                                         off = as_lower(vector_view(e, but_one(n)), uplo);
               const VectorView<T> scales = as_lower(vector_view(tau, but_one(n)), uplo);
               if (!tridiagonalize(on.context, as_lower(on.matrix(a, n, n, lda), uplo), main, off, scales).ok())
                 fill_with_nan(main, off, scales);
               return 0;
             });
}

template <Scalar T>
Int orgtr(const Caller& caller, Uplo uplo, Int n, T* a, Int lda, const T* tau, Workspace<T> work) {
  return run(caller, on_cpu, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}}, {{7, work, n - 1}},
             [&](const Execution& on) -> Int {
               stages::form_q_of_reduction(on.context, as_lower(on.matrix(a, n, n, lda), uplo),
                                           as_lower(vector_view(tau, but_one(n)), uplo));
               return 0;
             });
}

template <Scalar T>
Int ormtr(const Caller& caller, SideOption side, Uplo uplo, Trans trans, Int m, Int n, const T* a, Int lda,
          const T* tau, T* c, Int ldc, Workspace<T> work) {
  const Int order = side == 'L' ? m : n;
  return run(caller, on_cpu,
             {{1, side.is_valid()},
              {2, uplo.is_valid()},
              {3, is_plain_or_adjoint<T>(trans)},
              {4, m >= 0},
              {5, n >= 0},
              {7, caller.spans(lda, order, order)},
              {10, caller.spans(ldc, m, n)}},
             {{12, work, side == 'L' ? n : m}}, [&](const Execution& on) -> Int {
               const MatrixView<const T> vectors = on.matrix(a, order, order, lda);
               const VectorView<const T> scales = vector_view(tau, but_one(order));
               const MatrixView<T> target = on.matrix(c, m, n, ldc);
               if (uplo == 'L') {
                 apply_below_diagonal(on, vectors, scales, target, side, trans);
                 return 0;
               }
               const stages::Work<T> lower(on.context, as_lower(vectors, uplo)),
                   reversed(on.context, as_lower(target, uplo));
               apply_below_diagonal<T>(on, lower, as_lower(scales, uplo), reversed, side, trans);
               unchecked::copy(on.context, as_lower(reversed.view(), uplo), target);
               return 0;
             });
}

/// A wide matrix is reduced as its adjoint, for which Q and P change places.
template <Scalar T>
Int gebrd(const Caller& caller, Int m, Int n, T* a, Int lda, Real<T>* d, Real<T>* e, T* tauq, T* taup,
          Workspace<T> work) {
  const Int k = std::min(m, n);
  return run(
      caller, on_cpu, {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}}, {{10, work, std::max(m, n)}},
      [&](const Execution& on) -> Int {
        if (k == 0) return 0;
        const MatrixView<T> matrix = on.matrix(a, m, n, lda);
        const stages::Work<T> adjoint(on.context, m < n ? matrix.adjoint() : MatrixView<T>());
        const MatrixView<T> tall = m < n ? adjoint.view() : matrix;
        const VectorView<T> left = vector_view(m < n ? taup : tauq, k), right = vector_view(m < n ? tauq : taup, k);
        right(k - 1) = 0;
        if (!bidiagonalize(on.context, tall, vector_view(d, k), vector_view(e, k - 1), left, right.row_range(0, k - 1))
                 .ok())
          fill_with_nan(vector_view(d, k), vector_view(e, k - 1), left, right);
        for (Index j = 2; j < k; ++j) conjugate_elements(tall.block(0, j, j - 1, 1));
        if (m < n) unchecked::copy(on.context, adjoint.adjoint(), matrix);
        return 0;
      });
}

using Vect = Option<0, 'Q', 'P'>;

template <Scalar T>
Int orgbr(const Caller& caller, Vect vect, Int m, Int n, Int k, T* a, Int lda, const T* tau, Workspace<T> work) {
  const auto [rows, cols] = vect == 'Q' ? std::pair(m, n) : std::pair(n, m);
  const bool is_shifted = vect == 'Q' ? m < k : n <= k;
  const auto form = [&](const Context& context, const MatrixView<T>& q) {
    if (is_shifted) return stages::form_q_of_reduction(context, q, vector_view(tau, but_one(q.rows())));
    unchecked::form_q(context, q, vector_view(tau, k));
  };
  return run(caller, on_cpu,
             {{1, vect.is_valid()},
              {2, m >= 0},
              {3, n >= 0 && std::min(rows, k) <= cols && cols <= rows},
              {4, k >= 0},
              {6, caller.spans(lda, m, n)}},
             {{9, work, std::min(m, n)}}, [&](const Execution& on) -> Int {
               const MatrixView<T> matrix = on.matrix(a, m, n, lda);
               if (matrix.empty()) return 0;
               if (vect == 'Q') {
                 form(on.context, matrix);
                 return 0;
               }
               const stages::Work<T> p(on.context, matrix.adjoint());
               form(on.context, p);
               unchecked::copy(on.context, p.adjoint(), matrix);
               return 0;
             });
}

template <Scalar T>
Int ormbr(const Caller& caller, Vect vect, SideOption side, Trans trans, Int m, Int n, Int k, const T* a, Int lda,
          const T* tau, T* c, Int ldc, Workspace<T> work) {
  const Int order = side == 'L' ? m : n, count = std::min(order, k);
  const Trans stored(vect == 'Q' ? "N" : "C");
  return run(caller, on_cpu,
             {{1, vect.is_valid()},
              {2, side.is_valid()},
              {3, is_plain_or_adjoint<T>(trans)},
              {4, m >= 0},
              {5, n >= 0},
              {6, k >= 0},
              {8, caller.spans(lda, order, count, stored)},
              {11, caller.spans(ldc, m, n)}},
             {{13, work, side == 'L' ? n : m}}, [&](const Execution& on) -> Int {
               const MatrixView<const T> vectors = caller.operand(stored, a, order, count, lda);
               const MatrixView<T> target = on.matrix(c, m, n, ldc);
               if (vect == 'Q' ? order < k : order <= k) {
                 apply_below_diagonal(on, vectors, vector_view(tau, but_one(order)), target, side, trans);
               } else {
                 unchecked::apply_q<T>(on.context, {vectors, vector_view(tau, k)}, target,
                                       {side_of(side), transpose_of(trans)});
               }
               return 0;
             });
}

template <Scalar T>
Int gehrd(const Caller& caller, Int n, Int ilo, Int ihi, T* a, Int lda, T* tau, Workspace<T> work) {
  const Bounds bounds{n, ilo, ihi};
  return run(
      caller, on_cpu, {{1, n >= 0}, {2, bounds.low_fits()}, {3, bounds.high_fits()}, {5, caller.spans(lda, n, n)}},
      {{8, work, n}}, [&](const Execution& on) -> Int {
        const auto [first, count] = bounds.range();
        std::fill_n(tau, but_one(n), T{});
        if (count <= 1) return 0;
        const MatrixView<T> matrix = on.matrix(a, n, n, lda), middle = matrix.block(first, first, count, count);
        const VectorView<T> scales = vector_view(tau + first, count - 1);
        if (!reduce_to_hessenberg(on.context, middle, scales).ok()) fill_with_nan(middle, scales);
        apply_below_diagonal<T>(on, middle, scales, matrix.block(0, first, first, count), SideOption("R"), Trans("N"));
        apply_below_diagonal<T>(on, middle, scales, matrix.row_range(first, count).cols_from(ihi), SideOption("L"),
                                Trans("C"));
        return 0;
      });
}

template <Scalar T>
Int orghr(const Caller& caller, Int n, Int ilo, Int ihi, T* a, Int lda, const T* tau, Workspace<T> work) {
  const Bounds bounds{n, ilo, ihi};
  return run(
      caller, on_cpu, {{1, n >= 0}, {2, bounds.low_fits()}, {3, bounds.high_fits()}, {5, caller.spans(lda, n, n)}},
      {{8, work, ihi - ilo}}, [&](const Execution& on) -> Int {
        const auto [first, count] = bounds.range();
        const MatrixView<T> q = on.matrix(a, n, n, lda), cols = q.col_range(first, count);
        for (const MatrixView<T>& outside :
             {q.col_range(0, first), q.cols_from(ihi), cols.row_range(0, first), cols.rows_from(ihi)}) {
          if (!outside.empty()) unchecked::fill(on.context, outside, 0);
        }
        for (Index i = 0; i < n; ++i) q(i, i) = 1;
        stages::form_q_of_reduction(on.context, cols.row_range(first, count), vector_view(tau + first, but_one(count)));
        return 0;
      });
}

template <Scalar T>
Int ormhr(const Caller& caller, SideOption side, Trans trans, Int m, Int n, Int ilo, Int ihi, const T* a, Int lda,
          const T* tau, T* c, Int ldc, Workspace<T> work) {
  const Bounds bounds{side == 'L' ? m : n, ilo, ihi};
  return run(caller, on_cpu,
             {{1, side.is_valid()},
              {2, is_plain_or_adjoint<T>(trans)},
              {3, m >= 0},
              {4, n >= 0},
              {5, bounds.low_fits()},
              {6, bounds.high_fits()},
              {8, caller.spans(lda, bounds.n, bounds.n)},
              {11, caller.spans(ldc, m, n)}},
             {{13, work, side == 'L' ? n : m}}, [&](const Execution& on) -> Int {
               const auto [first, count] = bounds.range();
               const MatrixView<T> target = on.matrix(c, m, n, ldc);
               apply_below_diagonal(on, on.matrix(a, bounds.n, bounds.n, lda).block(first, first, count, count),
                                    vector_view(tau + first, but_one(count)),
                                    side == 'L' ? target.row_range(first, count) : target.col_range(first, count), side,
                                    trans);
               return 0;
             });
}

}  // namespace tilework::netlib
