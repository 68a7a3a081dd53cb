// LAPACK's eigenvalue drivers. In each family, one algorithm serves every name.
#include <tilework/linalg/eigen.hpp>
#include <tilework/linalg/hermitian_eigen.hpp>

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
                 for (Index j = 0; j < n && *m == n && jobz == 'V'; ++j) isuppz[2 * j] = 1, isuppz[2 * j + 1] = n;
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

/// Eigenvalues go to one complex array, or to two real ones.
template <class T>
void export_values(const Vector<std::complex<T>>& values, T* real, T* imaginary) {
  for (Index i = 0; i < values.size(); ++i) real[i] = values(i).real(), imaginary[i] = values(i).imag();
}
template <class T>
void export_values(const Vector<T>& values, T* whole) {
  std::copy_n(values.data(), values.size(), whole);
}

/// A complex routine's `Values` is one array and its `Work` one too; a real one's are two and none.
template <Scalar T, class Values, class... Work>
struct General;

template <Scalar T, class... Values, class... Work>
struct General<T, std::tuple<Values...>, Work...> {
  static constexpr Int shift = sizeof...(Values);

  static void geev(const Caller& caller, Job jobvl, Job jobvr, Int n, T* a, Int lda, Values*... w, T* vl, Int ldvl,
                   T* vr, Int ldvr, T* work, Int lwork, Work*... /*unused*/, Int* info) {
    const Int left = jobvl == 'V' ? n : 0, right = jobvr == 'V' ? n : 0;
    const Index least = Index{ComplexScalar<T> ? 2 : left + right > 0 ? 4 : 3} * n;
    *info = run(caller,
                {{1, jobvl.is_valid()},
                 {2, jobvr.is_valid()},
                 {3, n >= 0},
                 {5, caller.spans(lda, n, n)},
                 {7 + shift, caller.spans(ldvl, left, 1)},
                 {9 + shift, caller.spans(ldvr, right, 1)}},
                {{11 + shift, work, lwork, least}}, [&](const Context& context) {
                  Vector<Complex<T>> values(n);
                  const Outcome outcome =
                      general_eigen(context, column_major(a, n, n, lda), values, column_major(vr, n, right, ldvr),
                                    column_major(vl, n, left, ldvl));
                  const Int failure = outcome.ok() ? 0 : spoil(values.view(), n);
                  export_values(values, w...);
                  return failure;
                });
  }

  using Select = Int (*)(const Values*...);

  static bool selects(Select select, Complex<T> value) {
    if constexpr (RealScalar<T>) {
      const std::array parts{value.real(), value.imag()};
      return select(&parts[0], &parts[1]) != 0;
    } else {
      return select(&value) != 0;
    }
  }

  /// Returns `info`.
  static Int sort(const Context& context, Select select, const MatrixView<T>& t, const MatrixView<T>& z,
                  Vector<Complex<T>>& values, Int* sdim) {
    const Int n = static_cast<Int>(t.rows());
    const auto selection = [&] {
      Vector<bool> selected(n);
      for (Index i = 0; i < n; ++i) selected(i) = selects(select, values(i));
      for (Index i = 0; i < n && RealScalar<T>; ++i) {
        if (values(i).imag() > 0) selected(i) = selected(i + 1) = selected(i) || selected(i + 1);
      }
      return selected;
    };
    const CountedOutcome outcome = reorder_schur(context, t, selection(), values, z);
    const Vector<bool> after = selection();  // Rounding may have moved an eigenvalue across the line.
    *sdim = static_cast<Int>(RealScalar<T> ? std::count(after.data(), after.data() + n, true) : outcome.count);
    const bool is_in_order = ComplexScalar<T> || std::is_sorted(after.data(), after.data() + n, std::greater());
    return !is_in_order ? n + 2 : outcome.ok() ? 0 : n + 1;
  }

  static void gees(const Caller& caller, Job jobvs, Option<0, 'N', 'S'> sorts, Select select, Int n, T* a, Int lda,
                   Int* sdim, Values*... w, T* vs, Int ldvs, T* work, Int lwork, Work*... /*unused*/, Int* /*bwork*/,
                   Int* info) {
    const Int cols = jobvs == 'V' ? n : 0;
    *info = run(caller,
                {{1, jobvs.is_valid()},
                 {2, sorts.is_valid()},
                 {4, n >= 0},
                 {6, caller.spans(lda, n, n)},
                 {9 + shift, caller.spans(ldvs, cols, 1)}},
                {{11 + shift, work, lwork, Index{shift + 1} * n}}, [&](const Context& context) {
                  const MatrixView<T> t = column_major(a, n, n, lda), z = column_major(vs, n, cols, ldvs);
                  Vector<Complex<T>> values(n);
                  *sdim = 0;
                  const Int failure = !schur_factor(context, t, values, z).ok() ? spoil(values.view(), n)
                                      : sorts == 'S' ? sort(context, select, t, z, values, sdim)
                                                     : 0;
                  export_values(values, w...);
                  return failure;
                });
  }
};

template <RealScalar T>
using RealGeneral = General<T, std::tuple<T, T>>;
template <ComplexScalar T>
using ComplexGeneral = General<T, std::tuple<T>, Real<T>>;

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
