// The Hermitian eigenvalue drivers. One algorithm serves every name.
#pragma once

#include <tilework/linalg/hermitian_eigen.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

using Spectrum = Option<0, 'A', 'V', 'I'>;

inline Subset subset_of(Spectrum range, double vl, double vu, Int il, Int iu) {
  if (range == 'I') return {il - 1, iu};
  if (range == 'V') return {.above = vl, .up_to = vu};
  return {};
}

/// The arguments of sygvx. The other drivers lack B, the subset or both, and number theirs accordingly.
template <Scalar T>
struct HermitianProblem {
  struct Second {
    Int itype;
    T* b;
    Int ldb;
  };
  struct Selection {
    Spectrum range;
    Real<T> vl, vu;
    Int il, iu;
    Integers found;
  };
  /// Without this, the vectors take the place of A.
  struct Vectors {
    T* z;
    Int ldz;
  };

  Job jobz;
  Uplo uplo;
  Int n;
  T* a;
  Int lda;
  Real<T>* w;
  std::optional<Second> second = std::nullopt;
  std::optional<Selection> selection = std::nullopt;
  std::optional<Vectors> apart = std::nullopt;

  Int solve(const Caller& caller, std::initializer_list<WorkspaceRule> spaces) const {
    const int after_itype = second ? 1 : 0;
    const int after_range = after_itype + (selection ? 1 : 0);
    const int vl = second ? 10 : 7;
    return run(caller, n,
               {{1, !second || (1 <= second->itype && second->itype <= 3)},
                {1 + after_itype, jobz.is_valid()},
                {2 + after_itype, !selection || selection->range.is_valid()},
                {2 + after_range, uplo.is_valid()},
                {3 + after_range, n >= 0},
                {5 + after_range, caller.spans(lda, n, n)},
                {7 + after_range, !second || caller.spans(second->ldb, n, n)},
                {vl + 1, !selects('V') || n == 0 || selection->vl < selection->vu},
                {vl + 2, !selects('I') || (1 <= selection->il && selection->il <= std::max<Int>(n, 1))},
                {vl + 3, !selects('I') || (std::min(n, selection->il) <= selection->iu && selection->iu <= n)},
                {vl + 8, !apart || caller.spans(apart->ldz, jobz == 'V' ? n : 1, most_vectors())}},
               spaces, [&](const Execution& on) { return decompose(on); });
  }

  /// LAPACK's minimum workspace sizes: one for QR iteration, and then three for divide and conquer.
  Index qr_work() const { return Index{RealScalar<T> ? 3 : 2} * n - 1; }
  Index work() const { return RealScalar<T> ? size({1, 2, 0}, {1, 6, 2}) : size({1, 1, 0}, {0, 2, 1}); }
  Index real_work() const { return size({0, 1, 0}, {1, 5, 2}); }
  Index integer_work() const { return size({1, 0, 0}, {3, 5, 0}); }

 private:
  /// A workspace size, from its coefficients of 1, n and n² for each `jobz`.
  Index size(Indices<3> for_values, Indices<3> for_vectors) const {
    const auto [constant, linear, square] = jobz == 'V' ? for_vectors : for_values;
    return n <= 1 ? 1 : constant + std::min<Index>(linear + square * n, std::numeric_limits<Int>::max() / n / 2) * n;
  }

  bool selects(char range) const { return selection && selection->range == range; }

  Subset subset() const {
    return selection ? subset_of(selection->range, selection->vl, selection->vu, selection->il, selection->iu)
                     : Subset();
  }
  Index most_vectors() const { return jobz == 'V' ? subset().most_of(n) : 0; }

  Int decompose(const Execution& on) const {
    const Triangular<T> first = triangle_of(on.matrix(a, n, n, lda), uplo);
    const VectorView<Real<T>> values = vector_view(w, n);
    // For an interval, the caller needs room only for the vectors that it turns out to hold.
    auto own = Matrix<T>::uninitialized({n, apart && selects('V') ? most_vectors() : 0});
    const MatrixView<T> vectors = !apart        ? first.matrix.col_range(0, jobz == 'V' ? n : 0)
                                  : own.empty() ? on.matrix(apart->z, n, most_vectors(), apart->ldz)
                                                : own.view();
    const CountedOutcome outcome =
        second ? hermitian_eigen(on.context, first, triangle_of(on.matrix(second->b, n, n, second->ldb), uplo), values,
                                 vectors, subset(), static_cast<Pencil>(second->itype - 1))
               : hermitian_eigen(on.context, first, values, vectors, subset());
    if (selection && selection->found.is_given()) selection->found.set(0, outcome.count);
    if (!own.empty())
      copy(on.context, own.view().col_range(0, outcome.count), on.matrix(apart->z, n, outcome.count, apart->ldz));
    if (outcome.ok()) return 0;
    if (outcome.index() >= 0) return invalidate(n + info_of(outcome), values);
    return invalidate(1, values, vectors.device().is_cpu() ? vectors : MatrixView<T>());
  }
};

template <Scalar T, class... Work>
Int syev(const Caller& caller, Job jobz, Uplo uplo, Int n, T* a, Int lda, Real<T>* w, Workspace<T> work,
         WorkArray<Work>... /*unused*/) {
  const HermitianProblem<T> problem{jobz, uplo, n, a, lda, w};
  return problem.solve(caller, {{8, work, problem.qr_work()}});
}

template <Scalar T, class... Work>
Int sygv(const Caller& caller, Int itype, Job jobz, Uplo uplo, Int n, T* a, Int lda, T* b, Int ldb, Real<T>* w,
         Workspace<T> work, WorkArray<Work>... /*unused*/) {
  const HermitianProblem<T> problem{jobz, uplo, n, a, lda, w, {{itype, b, ldb}}};
  return problem.solve(caller, {{11, work, problem.qr_work()}});
}

// In these, `R` is the type of the real workspace that only a complex routine has.

template <Scalar T, class... R>
Int syevd(const Caller& caller, Job jobz, Uplo uplo, Int n, T* a, Int lda, Real<T>* w, Workspace<T> work,
          Workspace<R>... rwork, Workspace<Int> iwork) {
  const HermitianProblem<T> problem{jobz, uplo, n, a, lda, w};
  return problem.solve(caller, {{8, work, problem.work()},
                                {10, rwork, problem.real_work()}...,
                                {RealScalar<T> ? 10 : 12, iwork, problem.integer_work()}});
}

template <Scalar T, class... R>
Int sygvd(const Caller& caller, Int itype, Job jobz, Uplo uplo, Int n, T* a, Int lda, T* b, Int ldb, Real<T>* w,
          Workspace<T> work, Workspace<R>... rwork, Workspace<Int> iwork) {
  const HermitianProblem<T> problem{jobz, uplo, n, a, lda, w, {{itype, b, ldb}}};
  return problem.solve(caller, {{11, work, problem.work()},
                                {13, rwork, problem.real_work()}...,
                                {RealScalar<T> ? 13 : 15, iwork, problem.integer_work()}});
}

template <Scalar T, class... R>
Int syevr(const Caller& caller, Job jobz, Spectrum range, Uplo uplo, Int n, T* a, Int lda, OptionalScalar<Real<T>> vl,
          OptionalScalar<Real<T>> vu, OptionalScalar<Int> il, OptionalScalar<Int> iu,
          OptionalScalar<Real<T>> /*abstol*/, Integers m, Real<T>* w, T* z, Int ldz, Integers isuppz, Workspace<T> work,
          Workspace<R>... rwork, Workspace<Int> iwork) {
  Int found = -1;
  const HermitianProblem<T> problem{
      jobz, uplo, n, a, lda, w, std::nullopt, {{range, vl.value, vu.value, il.value, iu.value, &found}}, {{z, ldz}}};
  const Int info = problem.solve(
      caller,
      {{18, work, (RealScalar<T> ? 26 : 2) * n}, {20, rwork, 24 * n}..., {RealScalar<T> ? 20 : 22, iwork, 10 * n}});
  if (found >= 0) m.set(0, found);
  for (Index j = 0; j < n && found == n && jobz == 'V'; ++j) {
    isuppz.set(2 * j, 1);
    isuppz.set(2 * j + 1, n);
  }
  return info;
}

/// The end of syevx and sygvx, which report that every vector converged.
template <Scalar T>
Int solve_with_failures(const Caller& caller, HermitianProblem<T> problem, const WorkspaceRule& work, Integers ifail) {
  Int found = -1;
  const Integers m = std::exchange(problem.selection->found, &found);  // NOLINT(bugprone-unchecked-optional-access)
  const Int info = problem.solve(caller, {work});
  if (found >= 0) m.set(0, found);
  for (Index j = 0; j < found && problem.jobz == 'V'; ++j) ifail.set(j, 0);
  return info;
}

template <Scalar T, class... Work>
Int syevx(const Caller& caller, Job jobz, Spectrum range, Uplo uplo, Int n, T* a, Int lda, OptionalScalar<Real<T>> vl,
          OptionalScalar<Real<T>> vu, OptionalScalar<Int> il, OptionalScalar<Int> iu,
          OptionalScalar<Real<T>> /*abstol*/, Integers m, Real<T>* w, T* z, Int ldz, Workspace<T> work,
          WorkArray<Work>... /*unused*/, WorkArray<Int> /*iwork*/, Integers ifail) {
  return solve_with_failures<T>(
      caller,
      {jobz, uplo, n, a, lda, w, std::nullopt, {{range, vl.value, vu.value, il.value, iu.value, m}}, {{z, ldz}}},
      {17, work, n <= 1 ? 1 : (RealScalar<T> ? 8 : 2) * n}, ifail);
}

template <Scalar T, class... Work>
Int sygvx(const Caller& caller, Int itype, Job jobz, Spectrum range, Uplo uplo, Int n, T* a, Int lda, T* b, Int ldb,
          OptionalScalar<Real<T>> vl, OptionalScalar<Real<T>> vu, OptionalScalar<Int> il, OptionalScalar<Int> iu,
          OptionalScalar<Real<T>> /*abstol*/, Integers m, Real<T>* w, T* z, Int ldz, Workspace<T> work,
          WorkArray<Work>... /*unused*/, WorkArray<Int> /*iwork*/, Integers ifail) {
  return solve_with_failures<T>(
      caller,
      {jobz, uplo, n, a, lda, w, {{itype, b, ldb}}, {{range, vl.value, vu.value, il.value, iu.value, m}}, {{z, ldz}}},
      {20, work, (RealScalar<T> ? 8 : 2) * n}, ifail);
}

}  // namespace tilework::netlib
