// gesvd and gesdd. `Work` stands for the arrays that only some precisions have.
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
  if (!outcome.ok()) return outcome;
  copy(on.context, own_u, a.col_range(0, own_u.cols()));
  copy(on.context, own_v, a.transposed().col_range(0, own_v.cols()));
  return outcome;
}

template <Scalar T, class... Work>
Int gesvd(const Caller& caller, SvdJob jobu, SvdJob jobvt, Int m, Int n, T* a, Int lda, Real<T>* s, T* u, Int ldu,
          T* vt, Int ldvt, Workspace<T> work, WorkArray<Work>... /*unused*/) {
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
               return outcome.ok() ? 0 : invalidate(vector_view(s, k), 1);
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
               return outcome.ok() ? 0 : invalidate(vector_view(s, k), outcome.status() == Status::not_finite ? -4 : 1);
             });
}

}  // namespace tilework::netlib
