// The drivers of the SVD. `Work` stands for the arrays that only some precisions have.
#pragma once

#include <tilework/linalg/svd.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

using SvdJob = Option<0, 'A', 'S', 'O', 'N'>;

/// The columns of U, or the rows of Vᴴ, that go to an array of their own. That is square if the job is 'A'.
inline Int count_vectors(SvdJob job, Int side, Int other_side) {
  return job == 'A' ? side : job == 'S' ? std::min(side, other_side) : 0;
}

inline bool suits_u(const Caller& caller, SvdJob job, Int m, Int n, Int ldu) {
  return caller.spans(ldu, job == 'A' || job == 'S' ? m : 1, count_vectors(job, m, n));
}
inline bool suits_vt(const Caller& caller, SvdJob job, Int m, Int n, Int ldvt) {
  return caller.spans(ldvt, count_vectors(job, n, m), job == 'A' || job == 'S' ? n : 1);
}

/// With the job 'O', the vectors take the place of A.
template <Scalar T>
Outcome decompose(const Execution& on, SvdJob jobu, SvdJob jobvt, const MatrixView<T>& a, const VectorView<Real<T>>& s,
                  T* u, Int ldu, T* vt, Int ldvt) {
  if (a.empty()) return {};
  const auto [m, n] = a.extents();
  auto own_u = Matrix<T>::uninitialized({m, jobu == 'O' ? s.size() : 0});
  auto own_v = Matrix<T>::uninitialized({n, jobvt == 'O' ? s.size() : 0});
  const MatrixView<T> left = jobu == 'O' ? own_u.view() : on.matrix(u, m, count_vectors(jobu, m, n), ldu);
  const MatrixView<T> right =
      jobvt == 'O' ? own_v.view().transposed() : on.matrix(vt, count_vectors(jobvt, n, m), n, ldvt);
  Outcome outcome = unchecked::svd_factor(on.context, a, s, left, right);
  if (!outcome.ok()) fill_with_nan(s, left, right);
  copy(default_context(), own_u, a.col_range(0, own_u.cols()));
  copy(default_context(), own_v, a.transposed().col_range(0, own_v.cols()));
  return outcome;
}

template <Scalar T, class... Work>
Int gesvd(const Caller& caller, SvdJob jobu, SvdJob jobvt, Int m, Int n, T* a, Int lda, Real<T>* s, T* u, Int ldu,
          T* vt, Int ldvt, Workspace<T> work, WorkArray<Work>... /*unused*/, LapackeOutput<Real<T>> superb) {
  const Int k = std::min(m, n);
  const Index least = Index{RealScalar<T> ? 5 : 3} * k, advised = Index{RealScalar<T> ? 3 : 2} * k + std::max(m, n);
  return run(caller, on_cpu,
             {{1, jobu.is_valid()},
              {2, jobvt.is_valid() && !(jobu == 'O' && jobvt == 'O')},
              {3, m >= 0},
              {4, n >= 0},
              {6, caller.spans(lda, m, n)},
              {9, suits_u(caller, jobu, m, n, ldu)},
              {11, suits_vt(caller, jobvt, m, n, ldvt)}},
             {{13, work, least, advised}}, [&](const Execution& on) -> Int {
               const Outcome outcome =
                   decompose(on, jobu, jobvt, on.matrix(a, m, n, lda), vector_view(s, k), u, ldu, vt, ldvt);
               if (superb.data != nullptr) std::fill_n(superb.data, std::max<Int>(k - 1, 0), Real<T>{});
               return outcome.ok() ? 0 : 1;
             });
}

template <Scalar T, class... Work>
Int gesdd(const Caller& caller, SvdJob jobz, Int m, Int n, T* a, Int lda, Real<T>* s, T* u, Int ldu, T* vt, Int ldvt,
          Workspace<T> work, WorkArray<Work>... /*unused*/) {
  const SvdJob jobu = jobz == 'O' && m < n ? SvdJob("A") : jobz, jobvt = jobz == 'O' && m >= n ? SvdJob("A") : jobz;
  const Index k = std::min(m, n);
  const Index least = ComplexScalar<T> ? 3 * k : jobz == 'N' ? 8 * k : (3 * k + 7) * k;
  return run(caller, on_cpu,
             {{1, jobz.is_valid()},
              {2, m >= 0},
              {3, n >= 0},
              {5, caller.spans(lda, m, n)},
              {8, suits_u(caller, jobu, m, n, ldu)},
              {10, suits_vt(caller, jobvt, m, n, ldvt)}},
             {{12, work, least}}, [&](const Execution& on) -> Int {
               const Outcome outcome =
                   decompose(on, jobu, jobvt, on.matrix(a, m, n, lda), vector_view(s, k), u, ldu, vt, ldvt);
               return outcome.ok() ? 0 : outcome.status() == Status::not_finite ? -4 : 1;
             });
}

/// Exchanging α(i) with α(iwork(i)), for each i in turn, sorts α.
template <RealScalar R>
void export_sorting(const R* alpha, Index first, Index end, Integers iwork) {
  std::vector<R> sorted(alpha, alpha + end);
  for (Index i = first; i < end; ++i) {
    const auto largest = std::max_element(sorted.begin() + i, sorted.end());
    iwork.set(i, largest - sorted.begin() + 1);
    std::swap(sorted[i], *largest);
  }
}

template <Scalar T, class... Work>
Int ggsvd3(const Caller& caller, Option<0, 'N', 'U'> jobu, Job jobv, Option<0, 'N', 'Q'> jobq, Int m, Int n, Int p,
           Integers k, Integers l, T* a, Int lda, T* b, Int ldb, Real<T>* alpha, Real<T>* beta, T* u, Int ldu, T* v,
           Int ldv, T* q, Int ldq, Workspace<T> work, WorkArray<Work>... /*unused*/, Integers iwork) {
  const Int of_u = jobu == 'U' ? m : 0, of_v = jobv == 'V' ? p : 0, of_q = jobq == 'Q' ? n : 0;
  return run(caller, on_cpu,
             {{1, jobu.is_valid()},
              {2, jobv.is_valid()},
              {3, jobq.is_valid()},
              {4, m >= 0},
              {5, n >= 0},
              {6, p >= 0},
              {10, caller.spans(lda, m, n)},
              {12, caller.spans(ldb, p, n)},
              {16, caller.spans(ldu, of_u, of_u)},
              {18, caller.spans(ldv, of_v, of_v)},
              {20, caller.spans(ldq, of_q, of_q)}},
             {{22, work, 1, n + std::max({3 * n + 1, m, p})}}, [&](const Execution& on) -> Int {
               stages::GeneralizedSvd<T> problem{on.matrix(a, m, n, lda),
                                                 on.matrix(b, p, n, ldb),
                                                 on.matrix(u, of_u, of_u, ldu),
                                                 on.matrix(v, of_v, of_v, ldv),
                                                 on.matrix(q, of_q, of_q, ldq),
                                                 alpha,
                                                 beta};
               const Outcome outcome = stages::generalized_svd(on.context, problem);
               k.set(0, problem.k);
               l.set(0, problem.l);
               if (!outcome.ok())
                 return invalidate(1, vector_view(alpha, n), vector_view(beta, n), problem.u, problem.v, problem.q);
               export_sorting(alpha, problem.k, std::min(m, problem.k + problem.l), iwork);
               return 0;
             });
}

}  // namespace tilework::netlib
