// LAPACK's QR, least squares and SVD. `Work` stands for the arrays that only some precisions have, and that we do not
// use.
#include <bit>

#include <tilework/linalg/least_squares.hpp>

#include "geqp3.hpp"
#include "lapack.hpp"
#include "svd.hpp"

namespace tilework::netlib {
namespace {

/// Whether the option asks for A or for its adjoint, which is spelled T if it is real.
template <Scalar T>
bool is_plain_or_adjoint(Trans trans) {
  return trans == 'N' || trans == (RealScalar<T> ? 'T' : 'C');
}

template <Scalar T, bool ByRows>
void geqrf(const Caller& caller, Int m, Int n, T* a, Int lda, T* tau, T* work, Int lwork, Int* info) {
  *info = run(caller, {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}},
              {{7, work, lwork,
                std::min(m, n) == 0 ? 1
                : ByRows            ? m
                                    : n,
                ByRows ? m : n}},
              [&](const Context& context) {
                const MatrixView<T> matrix = column_major(a, m, n, lda);
                const VectorView<T> scales = vector_view(tau, std::min(m, n));
                if (ByRows) {
                  unchecked::lq_factor(context, matrix, scales);
                } else {
                  unchecked::qr_factor(context, matrix, scales);
                }
                return 0;
              });
}

template <Scalar T>
void orgqr(const Caller& caller, Int m, Int n, Int k, T* a, Int lda, const T* tau, T* work, Int lwork, Int* info) {
  *info = run(caller, {{1, m >= 0}, {2, 0 <= n && n <= m}, {3, 0 <= k && k <= n}, {5, caller.spans(lda, m, n)}},
              {{8, work, lwork, n}}, [&](const Context& context) {
                unchecked::form_q(context, column_major(a, m, n, lda), vector_view(tau, k));
                return 0;
              });
}

template <Scalar T>
void ormqr(const Caller& caller, Hand side, Trans trans, Int m, Int n, Int k, const T* a, Int lda, const T* tau, T* c,
           Int ldc, T* work, Int lwork, Int* info) {
  const bool left = side == 'L';
  const Int order = left ? m : n;
  *info =
      run(caller,
          {{1, side.is_valid()},
           {2, is_plain_or_adjoint<T>(trans)},
           {3, m >= 0},
           {4, n >= 0},
           {5, 0 <= k && k <= order},
           {7, caller.spans(lda, order, k)},
           {10, caller.spans(ldc, m, n)}},
          {{12, work, lwork, left ? n : m}}, [&](const Context& context) {
            unchecked::apply_q<T>(context, {column_major(a, order, k, lda), vector_view(tau, k)},
                                  column_major(c, m, n, ldc), {left ? Side::left : Side::right, transpose_of(trans)});
            return 0;
          });
}

template <Scalar T>
void gels(const Caller& caller, Trans trans, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, T* work, Int lwork,
          Int* info) {
  const Index k = std::min(m, n);
  *info = run(caller,
              {{1, is_plain_or_adjoint<T>(trans)},
               {2, m >= 0},
               {3, n >= 0},
               {4, nrhs >= 0},
               {6, caller.spans(lda, m, n)},
               {8, caller.spans(ldb, std::max(m, n), nrhs)}},
              {{10, work, lwork, k + std::max<Index>(k, nrhs)}}, [&](const Context& context) {
                const MatrixView<T> matrix = column_major(a, m, n, lda),
                                    sides = column_major(b, std::max(m, n), nrhs, ldb);
                if (nrhs == 0 || one_norm(context, matrix) == 0) {
                  fill(context, sides, 0);
                  return 0;
                }
                const auto conjugate_sides = [&] {  // Aᴴ·X = B is Aᵀ·X̄ = B̄.
                  for (Index j = 0; j < nrhs && trans == 'C'; ++j) {
                    for (Index i = 0; i < sides.rows(); ++i) sides(i, j) = conjugate(sides(i, j));
                  }
                };
                conjugate_sides();
                const Outcome outcome = solve_full_rank(context, trans == 'N' ? matrix : matrix.transposed(), sides);
                conjugate_sides();
                return info_of(outcome);
              });
}

template <Scalar T, class... Work>
void gelsd(const Caller& caller, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, Real<T>* s, Real<T> rcond,
           Int* rank, T* work, Int lwork, Work*... more, Int* info) {
  const Index k = std::min(m, n);
  *info = run(caller,
              {{1, m >= 0},
               {2, n >= 0},
               {3, nrhs >= 0},
               {5, caller.spans(lda, m, n)},
               {7, caller.spans(ldb, std::max(m, n), nrhs)}},
              {{12, work, lwork, k == 0 ? 1 : 2 * k + nrhs}}, [&](const Context& context) {
                const MatrixView<T> sides = column_major(b, std::max(m, n), nrhs, ldb);
                const CountedOutcome outcome =
                    unchecked::solve_least_squares(context, column_major(a, m, n, lda), sides, vector_view(s, k),
                                                   {0 < rcond && rcond < 1 ? rcond : unit_roundoff<T>});
                *rank = static_cast<Int>(outcome.count);
                return outcome.ok() ? 0 : spoil(vector_view(s, k), 1);
              });
  // Callers size the other arrays from this call too, and may put them to other uses. These are LAPACK's sizes.
  const Index levels = std::bit_width(static_cast<std::uint64_t>(k / 26));
  const Index integers = (3 * levels + 11) * k, reals = (8 * levels + 61 + nrhs) * k + 77 * Index{nrhs} + 676;
  if (*info == 0) (Workspace::report<Work>(more, Workspace::fitted(std::is_integral_v<Work> ? integers : reals)), ...);
}

}  // namespace

TILEWORK_ROUTINES(sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_, 8, geqrf, false)
TILEWORK_ROUTINES(sgelqf_, dgelqf_, cgelqf_, zgelqf_, 8, geqrf, true)
TILEWORK_ROUTINES(sorgqr_, dorgqr_, cungqr_, zungqr_, 9, orgqr)
TILEWORK_ROUTINES(sormqr_, dormqr_, cunmqr_, zunmqr_, 13, ormqr)
TILEWORK_ROUTINES(sgels_, dgels_, cgels_, zgels_, 11, gels)
TILEWORK_REAL_ROUTINES(sgeqp3_, dgeqp3_, 9, geqp3)
TILEWORK_COMPLEX_ROUTINES(cgeqp3_, zgeqp3_, 10, geqp3, void)
TILEWORK_REAL_ROUTINES(sgelsd_, dgelsd_, 14, gelsd, Int)
TILEWORK_FORTRAN(cgelsd_, 15, gelsd<C64, float, Int>)
TILEWORK_FORTRAN(zgelsd_, 15, gelsd<C128, double, Int>)
TILEWORK_REAL_ROUTINES(sgesvd_, dgesvd_, 14, gesvd)
TILEWORK_COMPLEX_ROUTINES(cgesvd_, zgesvd_, 15, gesvd, void)
TILEWORK_REAL_ROUTINES(sgesdd_, dgesdd_, 14, gesdd, Int)
TILEWORK_COMPLEX_ROUTINES(cgesdd_, zgesdd_, 15, gesdd, void, Int)

}  // namespace tilework::netlib
