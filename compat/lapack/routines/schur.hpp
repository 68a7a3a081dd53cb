// The stages of the general eigenproblem that come before and after the Hessenberg form.
#pragma once

#include <tilework/linalg/stages/spectra.hpp>

#include "lapack/routines/spectrum.hpp"

namespace tilework::netlib {

template <Scalar T>
Int gebal(const Caller& caller, BalanceJob job, Int n, T* a, Int lda, Integers ilo, Integers ihi, Real<T>* scale) {
  return run(caller, on_cpu, {{1, job.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}},
             [&](const Execution& on) -> Int {
               stages::Balancing<Real<T>> balancing = balancing_of(job, scale);
               stages::balance(on.context, on.matrix(a, n, n, lda), balancing);
               export_bounds(balancing.block, ilo, ihi);
               return 0;
             });
}

template <Scalar T>
Int gebak(const Caller& caller, BalanceJob job, SideOption side, Int n, Int ilo, Int ihi, Real<T>* scale, Int m, T* v,
          Int ldv) {
  const Bounds bounds{n, ilo, ihi};
  return run(caller, on_cpu,
             {{1, job.is_valid()},
              {2, side.is_valid()},
              {3, n >= 0},
              {4, bounds.low_fits()},
              {5, bounds.high_fits()},
              {7, m >= 0},
              {9, caller.spans(ldv, n, m)}},
             [&](const Execution& on) -> Int {
               stages::Balancing<Real<T>> balancing = balancing_of(job, scale);
               balancing.block = bounds.range();
               stages::undo_balancing(balancing, on.matrix(v, n, m, ldv), side_of(side));
               return 0;
             });
}

template <Scalar T, class... Work>
Int trevc(const Caller& caller, Option<0, 'R', 'L', 'B'> side, Option<0, 'A', 'B', 'S'> howmny, Integers select, Int n,
          T* t, Int ldt, T* vl, Int ldvl, T* vr, Int ldvr, Int mm, Integers m, WorkArray<T> /*work*/,
          WorkArray<Work>... /*unused*/) {
  const bool left = side != 'R', right = side != 'L';
  return run(caller, on_cpu,
             {{1, side.is_valid()},
              {2, howmny.is_valid()},
              {4, n >= 0},
              {6, caller.spans(ldt, n, n)},
              {8, caller.spans(ldvl, left ? n : 0, left ? mm : 0)},
              {10, caller.spans(ldvr, right ? n : 0, right ? mm : 0)}},
             [&](const Execution& on) -> Int {
               const MatrixView<const T> form = on.matrix(t, n, n, ldt);
               std::vector<Range> blocks;
               if (howmny == 'S') for_each_selected(form, select, [&](Range block) { blocks.push_back(block); });
               for (const auto [first, count] : blocks) {  // A pair is marked by its first place alone.
                 if (select[first] == 0) select.set(first, 1);
                 if (count == 2) select.set(first + 1, 0);
               }
               const Int columns = howmny == 'S' ? count_selected(form, select) : n;
               m.set(0, columns);
               if (mm < columns) return caller.reject({11, false});
               if (columns == 0) return 0;
               if (right)
                 stages::find_schur_vectors(on.context, form, Side::right, blocks, on.matrix(vr, n, columns, ldvr),
                                            howmny == 'B');
               if (left)
                 stages::find_schur_vectors(on.context, form, Side::left, blocks, on.matrix(vl, n, columns, ldvl),
                                            howmny == 'B');
               return 0;
             });
}

template <Scalar T>
Int trsyl(const Caller& caller, Trans trana, Trans tranb, Int isgn, Int m, Int n, const T* a, Int lda, const T* b,
          Int ldb, T* c, Int ldc, Real<T>* scale) {
  const auto suits = [](Trans trans) { return trans.is_valid() && (RealScalar<T> || trans != 'T'); };
  return run(caller, on_cpu,
             {{1, suits(trana)},
              {2, suits(tranb)},
              {3, std::abs(isgn) == 1},
              {4, m >= 0},
              {5, n >= 0},
              {7, caller.spans(lda, m, m)},
              {9, caller.spans(ldb, n, n)},
              {11, caller.spans(ldc, m, n)}},
             [&](const Execution& on) -> Int {
               const stages::ScaledSolution<Real<T>> solution = stages::solve_schur_sylvester(
                   on.context, on.matrix(a, m, m, lda), trana != 'N', on.matrix(b, n, n, ldb), tranb != 'N',
                   static_cast<int>(isgn), on.matrix(c, m, n, ldc));
               *scale = solution.scale;
               return solution.is_perturbed ? 1 : 0;
             });
}

template <class T, class Values, class RealWork, class IntegerWork>
struct SchurStages;

template <Scalar T, class... Values, class... RealWork, class... IntegerWork>
struct SchurStages<T, std::tuple<Values...>, std::tuple<RealWork...>, std::tuple<IntegerWork...>> {
  static constexpr int shift = sizeof...(Values);

  static Int hseqr(const Caller& caller, Option<0, 'E', 'S'> job, Compz compz, Int n, Int ilo, Int ihi, T* h, Int ldh,
                   Values*... w, T* z, Int ldz, Workspace<T> work) {
    const Bounds bounds{n, ilo, ihi};
    const Int order = compz == 'N' ? 0 : n;
    return run(caller, on_cpu,
               {{1, job.is_valid()},
                {2, compz.is_valid()},
                {3, n >= 0},
                {4, bounds.low_fits()},
                {5, bounds.high_fits()},
                {7, caller.spans(ldh, n, n)},
                {9 + shift, caller.spans(ldz, order, order)}},
               {{11 + shift, work, n}}, [&](const Execution& on) -> Int {
                 const MatrixView<T> basis = on.matrix(z, order, order, ldz);
                 if (compz == 'I') {
                   unchecked::fill(on.context, basis, 0);
                   unchecked::fill(on.context, basis.diagonal(), 1);
                 }
                 Vector<Complex<T>> values(n);
                 const Outcome outcome = stages::iterate_on_hessenberg(
                     on.context, on.matrix(h, n, n, ldh), bounds.range(), job == 'S', values.view(), basis);
                 const Int failure = outcome.ok() ? 0 : invalidate(ihi, values.view(), on.matrix(h, n, n, ldh), basis);
                 export_values(values, w...);
                 return failure;
               });
  }

  static Int trsen(const Caller& caller, Sense job, Job compq, Integers select, Int n, T* t, Int ldt, T* q, Int ldq,
                   Values*... w, Integers m, Real<T>* s, Real<T>* sep, Workspace<T> work,
                   Workspace<IntegerWork>... iwork) {
    const Int order = compq == 'V' ? n : 0;
    if (const Int info = caller.check({{1, job.is_valid()},
                                       {2, compq.is_valid()},
                                       {4, n >= 0},
                                       {6, caller.spans(ldt, n, n)},
                                       {8, caller.spans(ldq, order, order)}}))
      return info;
    const MatrixView<T> form = caller.matrix(t, n, n, ldt);
    const Int count = count_selected<T>(form, select), coupled = count * (n - count);
    m.set(0, count);
    const Index least = senses_vectors(job) ? 2 * coupled : job == 'E' ? coupled : RealScalar<T> ? n : 1;
    return run(
        caller, on_cpu, {}, {{13 + shift, work, least}, {17, iwork, senses_vectors(job) ? coupled : 1}...},
        [&](const Execution& on) -> Int {
          Vector<Complex<T>> values(n);
          const bool has_worked =
              reorder_schur(on.context, form, import_flags(select, n), values, on.matrix(q, order, order, ldq)).ok();
          export_values(values, w...);
          export_cluster_conditions<T>(on, job, form, has_worked ? count : -1, s, sep);
          return has_worked ? 0 : 1;
        });
  }
};

template <Scalar T>
using SchurStagesOf = ForPrecision<SchurStages, T>;

}  // namespace tilework::netlib
