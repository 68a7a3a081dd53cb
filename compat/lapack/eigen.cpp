// LAPACK's eigenvalue drivers. In each family, one algorithm serves every name.
#include <tilework/linalg/hermitian_eigen.hpp>

#include "general_eigen.hpp"
#include "lapack.hpp"

namespace tilework::netlib {
namespace {

/// A Hermitian problem whose vectors take the place of A, with its arguments in sygv's places.
template <Scalar T>
struct HermitianProblem {
  Int itype;
  Job jobz;
  Uplo uplo;
  Int n;
  T* a;
  Int lda;
  /// Null for the standard problem, whose arguments come one place earlier.
  T* b;
  Int ldb;
  Real<T>* w;

  Int solve(const Caller& caller, bool is_generalized, std::initializer_list<Workspace> spaces) const {
    const Int shift = is_generalized ? 1 : 0;
    return run(caller,
               {{1, 1 <= itype && itype <= 3},
                {1 + shift, jobz.is_valid()},
                {2 + shift, uplo.is_valid()},
                {3 + shift, n >= 0},
                {5 + shift, caller.spans(lda, n, n)},
                {8, !is_generalized || caller.spans(ldb, n, n)}},
               spaces, [&](const Context& context) {
                 const Triangular<T> first = triangle_of(column_major(a, n, n, lda), uplo);
                 const MatrixView<T> vectors = first.matrix.col_range(0, jobz == 'V' ? n : 0);
                 const VectorView<Real<T>> values = vector_view(w, n);
                 const CountedOutcome outcome =
                     is_generalized ? hermitian_eigen(context, first, triangle_of(column_major(b, n, n, ldb), uplo),
                                                      values, vectors, {}, static_cast<Pencil>(itype - 1))
                                    : hermitian_eigen(context, first, values, vectors);
                 return outcome.ok() ? 0 : spoil(values, outcome.index() >= 0 ? n + info_of(outcome) : 1);
               });
  }

  /// LAPACK's minimums: for QR iteration, and the three for divide and conquer.
  Index qr_work() const { return Index{RealScalar<T> ? 3 : 2} * n - 1; }
  Index work() const { return RealScalar<T> ? size({1, 2, 0}, {1, 6, 2}) : size({1, 1, 0}, {0, 2, 1}); }
  Index real_work() const { return size({0, 1, 0}, {1, 5, 2}); }
  Index integer_work() const { return size({1, 0, 0}, {3, 5, 0}); }

 private:
  /// From the coefficients of 1, n and n².
  Index size(Indices<3> for_values, Indices<3> for_vectors) const {
    const auto [constant, linear, square] = jobz == 'V' ? for_vectors : for_values;
    return n <= 1 ? 1 : constant + std::min<Index>(linear + square * n, std::numeric_limits<Int>::max()) * n;
  }
};

template <Scalar T, class... Work>
void syev(const Caller& caller, Job jobz, Uplo uplo, Int n, T* a, Int lda, Real<T>* w, T* work, Int lwork,
          Work*... /*unused*/, Int* info) {
  const HermitianProblem<T> problem{1, jobz, uplo, n, a, lda, nullptr, 0, w};
  *info = problem.solve(caller, false, {{8, work, lwork, problem.qr_work()}});
}

template <Scalar T, class... Work>
void sygv(const Caller& caller, Int itype, Job jobz, Uplo uplo, Int n, T* a, Int lda, T* b, Int ldb, Real<T>* w,
          T* work, Int lwork, Work*... /*unused*/, Int* info) {
  const HermitianProblem<T> problem{itype, jobz, uplo, n, a, lda, b, ldb, w};
  *info = problem.solve(caller, true, {{11, work, lwork, problem.qr_work()}});
}

template <RealScalar T>
void syevd(const Caller& caller, Job jobz, Uplo uplo, Int n, T* a, Int lda, T* w, T* work, Int lwork, Int* iwork,
           Int liwork, Int* info) {
  const HermitianProblem<T> problem{1, jobz, uplo, n, a, lda, nullptr, 0, w};
  *info = problem.solve(caller, false, {{8, work, lwork, problem.work()}, {10, iwork, liwork, problem.integer_work()}});
}

template <ComplexScalar T>
void heevd(const Caller& caller, Job jobz, Uplo uplo, Int n, T* a, Int lda, Real<T>* w, T* work, Int lwork,
           Real<T>* rwork, Int lrwork, Int* iwork, Int liwork, Int* info) {
  const HermitianProblem<T> problem{1, jobz, uplo, n, a, lda, nullptr, 0, w};
  *info = problem.solve(caller, false,
                        {{8, work, lwork, problem.work()},
                         {10, rwork, lrwork, problem.real_work()},
                         {12, iwork, liwork, problem.integer_work()}});
}

template <RealScalar T>
void sygvd(const Caller& caller, Int itype, Job jobz, Uplo uplo, Int n, T* a, Int lda, T* b, Int ldb, T* w, T* work,
           Int lwork, Int* iwork, Int liwork, Int* info) {
  const HermitianProblem<T> problem{itype, jobz, uplo, n, a, lda, b, ldb, w};
  *info = problem.solve(caller, true, {{11, work, lwork, problem.work()}, {13, iwork, liwork, problem.integer_work()}});
}

template <ComplexScalar T>
void hegvd(const Caller& caller, Int itype, Job jobz, Uplo uplo, Int n, T* a, Int lda, T* b, Int ldb, Real<T>* w,
           T* work, Int lwork, Real<T>* rwork, Int lrwork, Int* iwork, Int liwork, Int* info) {
  const HermitianProblem<T> problem{itype, jobz, uplo, n, a, lda, b, ldb, w};
  *info = problem.solve(caller, true,
                        {{11, work, lwork, problem.work()},
                         {13, rwork, lrwork, problem.real_work()},
                         {15, iwork, liwork, problem.integer_work()}});
}

/// `RealWork` is a complex routine's real array and its size.
template <Scalar T, class... RealWork>
void syevr(const Caller& caller, Job jobz, Option<0, 'A', 'V', 'I'> range, Uplo uplo, Int n, T* a, Int lda,
           const Real<T>* vl, const Real<T>* vu, const Int* il, const Int* iu, const Real<T>* /*abstol*/, Int* m,
           Real<T>* w, T* z, Int ldz, Int* isuppz, T* work, Int lwork, RealWork... real_work, Int* iwork, Int liwork,
           Int* info) {
  const auto solve = [&](std::initializer_list<Workspace> spaces) {
    return run(caller,
               {{1, jobz.is_valid()},
                {2, range.is_valid()},
                {3, uplo.is_valid()},
                {4, n >= 0},
                {6, caller.spans(lda, n, n)},
                {8, !(range == 'V') || n == 0 || *vl < *vu},
                {9, !(range == 'I') || (1 <= *il && *il <= std::max(n, 1))},
                {10, !(range == 'I') || (std::min(n, *il) <= *iu && *iu <= n)},
                {15, caller.spans(ldz, jobz == 'V' ? n : 1, 1)}},
               spaces, [&](const Context& context) {
                 const Subset subset = range == 'I'   ? Subset{*il - 1, *iu}
                                       : range == 'V' ? Subset{.above = *vl, .up_to = *vu}
                                                      : Subset{};
                 // For an interval, the caller needs room only for the vectors that it turns out to hold.
                 auto own = Matrix<T>::uninitialized({n, jobz == 'V' && range == 'V' ? n : 0});
                 const MatrixView<T> vectors =
                     own.empty() ? column_major(z, n, jobz == 'V' ? subset.most_of(n) : 0, ldz) : own.view();
                 const CountedOutcome outcome = hermitian_eigen(context, triangle_of(column_major(a, n, n, lda), uplo),
                                                                vector_view(w, n), vectors, subset);
                 *m = static_cast<Int>(outcome.count);
                 if (!own.empty()) copy(context, own.view().col_range(0, *m), column_major(z, n, *m, ldz));
                 for (Index j = 0; j < n && *m == n && jobz == 'V'; ++j) {
                   isuppz[2 * j] = 1;
                   isuppz[2 * j + 1] = n;
                 }
                 return outcome.ok() ? 0 : spoil(vector_view(w, n), 1);
               });
  };
  if constexpr (RealScalar<T>) {
    *info = solve({{18, work, lwork, Index{26} * n}, {20, iwork, liwork, Index{10} * n}});
  } else {
    *info =
        solve({{18, work, lwork, Index{2} * n}, {20, real_work..., Index{24} * n}, {22, iwork, liwork, Index{10} * n}});
  }
}

}  // namespace

TILEWORK_REAL_ROUTINES(ssyev_, dsyev_, 9, syev)
TILEWORK_COMPLEX_ROUTINES(cheev_, zheev_, 10, syev, void)
TILEWORK_REAL_ROUTINES(ssyevd_, dsyevd_, 11, syevd)
TILEWORK_COMPLEX_ROUTINES(cheevd_, zheevd_, 13, heevd)
TILEWORK_REAL_ROUTINES(ssygv_, dsygv_, 12, sygv)
TILEWORK_COMPLEX_ROUTINES(chegv_, zhegv_, 13, sygv, void)
TILEWORK_REAL_ROUTINES(ssygvd_, dsygvd_, 14, sygvd)
TILEWORK_COMPLEX_ROUTINES(chegvd_, zhegvd_, 16, hegvd)
TILEWORK_REAL_ROUTINES(ssyevr_, dsyevr_, 21, syevr)
TILEWORK_FORTRAN(cheevr_, 23, syevr<C64, float*, Int>)
TILEWORK_FORTRAN(zheevr_, 23, syevr<C128, double*, Int>)
TILEWORK_FORTRAN(sgeev_, 14, RealGeneral<float>::geev)
TILEWORK_FORTRAN(dgeev_, 14, RealGeneral<double>::geev)
TILEWORK_FORTRAN(cgeev_, 14, ComplexGeneral<C64>::geev)
TILEWORK_FORTRAN(zgeev_, 14, ComplexGeneral<C128>::geev)
TILEWORK_FORTRAN(sgees_, 15, RealGeneral<float>::gees)
TILEWORK_FORTRAN(dgees_, 15, RealGeneral<double>::gees)
TILEWORK_FORTRAN(cgees_, 15, ComplexGeneral<C64>::gees)
TILEWORK_FORTRAN(zgees_, 15, ComplexGeneral<C128>::gees)

}  // namespace tilework::netlib
