// The drivers for general eigenvalues.
#pragma once

#include "lapack/routines/spectrum.hpp"

namespace tilework::netlib {

template <class T, class Values, class RealWork, class IntegerWork>
struct General;

template <Scalar T, class... Values, class... RealWork, class... IntegerWork>
struct General<T, std::tuple<Values...>, std::tuple<RealWork...>, std::tuple<IntegerWork...>> {
  static constexpr int shift = sizeof...(Values);

  static Int geev(const Caller& caller, Job jobvl, Job jobvr, Int n, T* a, Int lda, Values*... w, T* vl, Int ldvl,
                  T* vr, Int ldvr, Workspace<T> work, WorkArray<RealWork>... /*unused*/) {
    const Int left = jobvl == 'V' ? n : 0, right = jobvr == 'V' ? n : 0;
    const Index least = Index{ComplexScalar<T> ? 2 : left + right > 0 ? 4 : 3} * n;
    return run(caller, on_cpu,
               {{1, jobvl.is_valid()},
                {2, jobvr.is_valid()},
                {3, n >= 0},
                {5, caller.spans(lda, n, n)},
                {7 + shift, caller.spans(ldvl, left, left)},
                {9 + shift, caller.spans(ldvr, right, right)}},
               {{11 + shift, work, least}}, [&](const Execution& on) -> Int {
                 Vector<Complex<T>> values(n);
                 const Outcome outcome = general_eigen(on.context, on.matrix(a, n, n, lda), values,
                                                       on.matrix(vr, n, right, ldvr), on.matrix(vl, n, left, ldvl));
                 const Int failure = outcome.ok() ? 0
                                                  : invalidate(n, values.view(), on.matrix(vr, n, right, ldvr),
                                                               on.matrix(vl, n, left, ldvl));
                 export_values(values, w...);
                 return failure;
               });
  }

  static Int geevx(const Caller& caller, BalanceJob balanc, Job jobvl, Job jobvr, Sense sense, Int n, T* a, Int lda,
                   Values*... w, T* vl, Int ldvl, T* vr, Int ldvr, Integers ilo, Integers ihi, Real<T>* scale,
                   Real<T>* abnrm, Real<T>* rconde, Real<T>* rcondv, Workspace<T> work, SecondWork<T> /*more_work*/) {
    const Int left = jobvl == 'V' ? n : 0, right = jobvr == 'V' ? n : 0;
    const Index least = n * (senses_vectors(sense)               ? n + (RealScalar<T> ? 6 : 2)
                             : RealScalar<T> && left + right > 0 ? 3
                                                                 : 2);
    return run(caller, on_cpu,
               {{1, balanc.is_valid()},
                {2, jobvl.is_valid()},
                {3, jobvr.is_valid()},
                {4, sense.is_valid() && (!senses_values(sense) || (jobvl == 'V' && jobvr == 'V'))},
                {5, n >= 0},
                {7, caller.spans(lda, n, n)},
                {9 + shift, caller.spans(ldvl, left, left)},
                {11 + shift, caller.spans(ldvr, right, right)}},
               {{19 + shift, work, least}}, [&](const Execution& on) -> Int {
                 stages::EigenDetails<Real<T>> details{balancing_of(balanc, scale), abnrm,
                                                       senses_values(sense) ? rconde : nullptr,
                                                       senses_vectors(sense) ? rcondv : nullptr};
                 details.balancing.block = {0, n};
                 *abnrm = 0;
                 Vector<Complex<T>> values(n);
                 const Outcome outcome =
                     stages::eigen_with_details(on.context, on.matrix(a, n, n, lda), values.view(),
                                                on.matrix(vr, n, right, ldvr), on.matrix(vl, n, left, ldvl), details);
                 const Int failure = outcome.ok() ? 0
                                                  : invalidate(n, values.view(), on.matrix(vr, n, right, ldvr),
                                                               on.matrix(vl, n, left, ldvl));
                 export_values(values, w...);
                 export_bounds(details.balancing.block, ilo, ihi);
                 return failure;
               });
  }

  using Select = std::int32_t (*)(const Values*...);
  using Sort = Option<0, 'N', 'S'>;

  /// Finds the Schur form, with the eigenvalues that any `select` chooses at the top. Returns `info`.
  static Int find_form(const Execution& on, Select select, const MatrixView<T>& t, const MatrixView<T>& z,
                       Integers sdim, Values*... w) {
    const Int n = t.rows();
    Vector<Complex<T>> values(n);
    const auto selection = [&] {
      return selection_of<T>(values, [&](Index i) { return selects<T>(select, values(i)); });
    };
    sdim.set(0, 0);
    Int info = schur_factor(on.context, t, values, z).ok() ? 0 : invalidate(n, values.view(), t, z);
    if (info == 0 && select != nullptr) {
      const CountedOutcome outcome = reorder_schur(on.context, t, selection(), values, z);
      const Vector<bool> after = selection();  // Rounding may have changed which eigenvalues are selected.
      sdim.set(0, RealScalar<T> ? count_true(after) : outcome.count);
      info = RealScalar<T> && !has_true_first(after) ? n + 2 : outcome.ok() ? 0 : n + 1;
    }
    export_values(values, w...);
    return info;
  }

  static Int gees(const Caller& caller, Job jobvs, Sort sort, Select select, Int n, T* a, Int lda, Integers sdim,
                  Values*... w, T* vs, Int ldvs, Workspace<T> work, WorkArray<RealWork>... /*unused*/,
                  WorkArray<Int> /*bwork*/) {
    const Int cols = jobvs == 'V' ? n : 0;
    return run(caller, on_cpu,
               {{1, jobvs.is_valid()},
                {2, sort.is_valid()},
                {4, n >= 0},
                {6, caller.spans(lda, n, n)},
                {9 + shift, caller.spans(ldvs, cols, cols)}},
               {{11 + shift, work, Index{shift + 1} * n}}, [&](const Execution& on) -> Int {
                 return find_form(on, sort == 'S' ? select : nullptr, on.matrix(a, n, n, lda),
                                  on.matrix(vs, n, cols, ldvs), sdim, w...);
               });
  }

  static Int geesx(const Caller& caller, Job jobvs, Sort sort, Select select, Sense sense, Int n, T* a, Int lda,
                   Integers sdim, Values*... w, T* vs, Int ldvs, Real<T>* rconde, Real<T>* rcondv, Workspace<T> work,
                   WorkArray<RealWork>... /*unused*/, Workspace<IntegerWork>... iwork, WorkArray<Int> /*bwork*/) {
    const Int cols = jobvs == 'V' ? n : 0;
    return run(caller, on_cpu,
               {{1, jobvs.is_valid()},
                {2, sort.is_valid()},
                {4, sense.is_valid() && (sense == 'N' || sort == 'S')},
                {5, n >= 0},
                {7, caller.spans(lda, n, n)},
                {10 + shift, caller.spans(ldvs, cols, cols)}},
               {{14 + shift, work, Index{shift + 1} * n, sense == 'N' ? 0 : n + n * n / 2},
                {18, iwork, 1, senses_vectors(sense) ? n * n / 4 : 0}...},
               [&](const Execution& on) -> Int {
                 const MatrixView<T> t = on.matrix(a, n, n, lda);
                 const Int info =
                     find_form(on, sort == 'S' ? select : nullptr, t, on.matrix(vs, n, cols, ldvs), sdim, w...);
                 export_cluster_conditions<T>(on, sense, t, info == 0 ? sdim[0] : -1, rconde, rcondv);
                 return info;
               });
  }
};

template <Scalar T>
using GeneralOf = ForPrecision<General, T>;

}  // namespace tilework::netlib
