// gesvd and gesdd. `Work` stands for the arrays that only some precisions have, and that we do not use.
#pragma once

#include <tilework/linalg/svd.hpp>

#include "lapack.hpp"

namespace tilework::netlib {

using SvdJob = Option<0, 'A', 'S', 'O', 'N'>;

/// U or Vᴴ, in the shape that U has, where its job puts it.
template <Scalar T>
class SingularVectors {
 public:
  SingularVectors(SvdJob job, const MatrixView<T>& a, T* given, Indices<2> strides)
      : a_(a), own_(Matrix<T>::uninitialized({a.rows(), job == 'O' ? std::min(a.rows(), a.cols()) : 0})) {
    const Index cols = job == 'A' ? a.rows() : job == 'S' ? std::min(a.rows(), a.cols()) : 0;
    view = job == 'O' ? own_.view() : MatrixView<T>(given, {a.rows(), cols}, strides);
  }

  void overwrite_a(const Context& context) const { copy(context, own_, a_.col_range(0, own_.cols())); }

  MatrixView<T> view;

 private:
  MatrixView<T> a_;
  Matrix<T> own_;
};

template <Scalar T>
Outcome decompose(const Context& context, SvdJob jobu, SvdJob jobvt, const MatrixView<T>& a,
                  const VectorView<Real<T>>& s, T* u, Int ldu, T* vt, Int ldvt) {
  if (a.empty()) return {};
  const SingularVectors<T> left(jobu, a, u, {1, ldu}), right(jobvt, a.transposed(), vt, {ldvt, 1});
  const Outcome outcome = unchecked::svd_factor(context, a, s, left.view, right.view.transposed());
  if (outcome.ok()) {
    left.overwrite_a(context);
    right.overwrite_a(context);
  }
  return outcome;
}

template <Scalar T, class... Work>
void gesvd(const Caller& caller, SvdJob jobu, SvdJob jobvt, Int m, Int n, T* a, Int lda, Real<T>* s, T* u, Int ldu,
           T* vt, Int ldvt, T* work, Int lwork, Work*... /*unused*/, Int* info) {
  const Int k = std::min(m, n);
  const Index least = Index{RealScalar<T> ? 5 : 3} * k, advised = Index{RealScalar<T> ? 3 : 2} * k + std::max(m, n);
  *info = run(caller,
              {{1, jobu.is_valid()},
               {2, jobvt.is_valid() && !(jobu == 'O' && jobvt == 'O')},
               {3, m >= 0},
               {4, n >= 0},
               {6, caller.spans(lda, m, n)},
               {9, caller.spans(ldu, jobu == 'A' || jobu == 'S' ? m : 1, 1)},
               {11, caller.spans(ldvt,
                                 jobvt == 'A'   ? n
                                 : jobvt == 'S' ? k
                                                : 1,
                                 1)}},
              {{13, work, lwork, least, advised}}, [&](const Context& context) {
                const Outcome outcome =
                    decompose(context, jobu, jobvt, column_major(a, m, n, lda), vector_view(s, k), u, ldu, vt, ldvt);
                return outcome.ok() ? 0 : spoil(vector_view(s, k), 1);
              });
}

template <Scalar T, class... Work>
void gesdd(const Caller& caller, SvdJob jobz, Int m, Int n, T* a, Int lda, Real<T>* s, T* u, Int ldu, T* vt, Int ldvt,
           T* work, Int lwork, Work*... /*unused*/, Int* info) {
  const SvdJob jobu = jobz == 'O' && m < n ? SvdJob("A") : jobz, jobvt = jobz == 'O' && m >= n ? SvdJob("A") : jobz;
  const Index k = std::min(m, n);
  const Index least = ComplexScalar<T> ? 3 * k : jobz == 'N' ? 8 * k : (3 * k + 7) * k;
  *info = run(caller,
              {{1, jobz.is_valid()},
               {2, m >= 0},
               {3, n >= 0},
               {5, caller.spans(lda, m, n)},
               {8, caller.spans(ldu, jobu == 'A' || jobu == 'S' ? m : 1, 1)},
               {10, caller.spans(ldvt,
                                 jobvt == 'A'   ? n
                                 : jobvt == 'S' ? std::min(m, n)
                                                : 1,
                                 1)}},
              {{12, work, lwork, least}}, [&](const Context& context) {
                const Outcome outcome =
                    decompose(context, jobu, jobvt, column_major(a, m, n, lda), vector_view(s, k), u, ldu, vt, ldvt);
                return outcome.ok() ? 0 : spoil(vector_view(s, k), outcome.status() == Status::not_finite ? -4 : 1);
              });
}

}  // namespace tilework::netlib
