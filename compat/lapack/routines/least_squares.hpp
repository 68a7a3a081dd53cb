// Least squares. `Work` stands for the arrays that only some precisions have.
#pragma once

#include <bit>

#include <tilework/linalg/least_squares.hpp>

#include "lapack/routines/qr.hpp"

namespace tilework::netlib {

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
               if (trans == 'C') conjugate_elements(sides);  // Aᴴ·X = B is Aᵀ·X̄ = B̄.
               const Outcome outcome = solve_full_rank(on.context, trans == 'N' ? matrix : matrix.transposed(), sides);
               if (trans == 'C') conjugate_elements(sides);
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
                         return outcome.ok() ? 0 : invalidate(1, vector_view(s, k), on.matrix(b, n, nrhs, ldb));
                       });
  // Callers size the other arrays from this call too, and may put them to other uses. These are LAPACK's sizes.
  const Index levels = std::bit_width(static_cast<std::uint64_t>(k / 26));
  const Index integers = (3 * levels + 11) * k, reals = (8 * levels + 61 + nrhs) * k + 77 * Index{nrhs} + 676;
  if (info == 0) (more.report(fitted(caller, std::is_integral_v<Work> ? integers : reals)), ...);
  return info;
}

template <Scalar T, class... Work>
Int gelss(const Caller& caller, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, Real<T>* s, Real<T> rcond,
          Integers rank, Workspace<T> work, WorkArray<Work>... /*unused*/) {
  const Index k = std::min(m, n), longest = std::max({m, n, nrhs});
  const Index advised = RealScalar<T> ? 3 * k + std::max(2 * k, longest) : 2 * k + longest;
  return run(caller, on_cpu,
             {{1, m >= 0},
              {2, n >= 0},
              {3, nrhs >= 0},
              {5, caller.spans(lda, m, n)},
              {7, caller.spans(ldb, std::max(m, n), nrhs)}},
             {{12, work, 3 * k, advised}}, [&](const Execution& on) -> Int {
               rank.set(0, 0);
               if (k == 0) return 0;
               const CountedOutcome outcome =
                   stages::solve_by_svd(on.context, on.matrix(a, m, n, lda), on.matrix(b, std::max(m, n), nrhs, ldb),
                                        vector_view(s, k), rcond < 0 ? std::numeric_limits<Real<T>>::epsilon() : rcond);
               rank.set(0, outcome.count);
               return outcome.ok() ? 0 : invalidate(1, vector_view(s, k), on.matrix(b, n, nrhs, ldb));
             });
}

template <Scalar T, class... Work>
Int gelsy(const Caller& caller, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, Integers jpvt, Real<T> rcond,
          Integers rank, Workspace<T> work, WorkArray<Work>... /*unused*/) {
  const Index k = std::min(m, n);
  const bool is_empty = k == 0 || nrhs == 0;
  const Index least = RealScalar<T> && is_empty ? 1 : k + std::max({2 * k, n + 1, k + nrhs});
  return run(caller, on_cpu,
             {{1, m >= 0},
              {2, n >= 0},
              {3, nrhs >= 0},
              {5, caller.spans(lda, m, n)},
              {7, caller.spans(ldb, std::max(m, n), nrhs)}},
             {{12, work, least, std::max(k + 3 * n + 1, 2 * k + nrhs)}}, [&](const Execution& on) -> Int {
               rank.set(0, 0);
               if (is_empty) return 0;
               const MatrixView<T> matrix = on.matrix(a, m, n, lda);
               const stages::Work<T> scales(on.context, k);
               factor_with_pivots(on, matrix, jpvt, scales.col(0));
               rank.set(0,
                        stages::solve_by_pivoted_qr<T>(on.context, matrix, scales.col(0), import_pivots(jpvt, n).view(),
                                                       on.matrix(b, std::max(m, n), nrhs, ldb), rcond));
               return 0;
             });
}

}  // namespace tilework::netlib
