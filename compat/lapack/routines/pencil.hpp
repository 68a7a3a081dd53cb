// The generalized eigenproblem. ggev3 and gges3 have the arguments of ggev and gges, and one algorithm serves both.
#pragma once

#include "lapack/routines/spectrum.hpp"

namespace tilework::netlib {

/// The eigenvalues α/β.
template <Scalar T>
struct Quotients {
  explicit Quotients(Int n) : alpha(n), beta(n) {}

  /// Returns `info` for an iteration.
  Int judge(const Outcome& outcome) {
    if (!outcome.ok()) fill_with_nan(alpha.view(), beta.view());
    return outcome.ok() ? 0 : alpha.size();
  }
  void export_to(T* betas, auto*... alphas) const {
    export_values(alpha, alphas...);
    std::copy_n(beta.data(), beta.size(), betas);
  }

  Vector<Complex<T>> alpha;
  Vector<Real<T>> beta;
};

template <class T, class Values, class RealWork, class IntegerWork>
struct Pencils;

template <Scalar T, class... Values, class... RealWork, class... IntegerWork>
struct Pencils<T, std::tuple<Values...>, std::tuple<RealWork...>, std::tuple<IntegerWork...>> {
  static constexpr int shift = sizeof...(Values);

  static Int ggev(const Caller& caller, Job jobvl, Job jobvr, Int n, T* a, Int lda, T* b, Int ldb, Values*... alpha,
                  T* beta, T* vl, Int ldvl, T* vr, Int ldvr, Workspace<T> work, WorkArray<RealWork>... /*unused*/) {
    const Int left = jobvl == 'V' ? n : 0, right = jobvr == 'V' ? n : 0;
    return run(caller, on_cpu,
               {{1, jobvl.is_valid()},
                {2, jobvr.is_valid()},
                {3, n >= 0},
                {5, caller.spans(lda, n, n)},
                {7, caller.spans(ldb, n, n)},
                {10 + shift, caller.spans(ldvl, left, left)},
                {12 + shift, caller.spans(ldvr, right, right)}},
               {{14 + shift, work, (RealScalar<T> ? 8 : 2) * n}}, [&](const Execution& on) -> Int {
                 Quotients<T> values(n);
                 const Int info = values.judge(stages::eigen_of_any_pencil<T>(
                     on.context, on.matrix(a, n, n, lda), on.matrix(b, n, n, ldb), values.alpha.view(),
                     values.beta.view(), on.matrix(vr, n, right, ldvr), on.matrix(vl, n, left, ldvl)));
                 if (info != 0) fill_with_nan(on.matrix(vr, n, right, ldvr), on.matrix(vl, n, left, ldvl));
                 values.export_to(beta, alpha...);
                 return info;
               });
  }

  using Select = std::int32_t (*)(const Values*..., const T*);

  static Int gges(const Caller& caller, Job jobvsl, Job jobvsr, Option<0, 'N', 'S'> sort, Select selctg, Int n, T* a,
                  Int lda, T* b, Int ldb, Integers sdim, Values*... alpha, T* beta, T* vsl, Int ldvsl, T* vsr,
                  Int ldvsr, Workspace<T> work, WorkArray<RealWork>... /*unused*/, WorkArray<Int> /*bwork*/) {
    const Int left = jobvsl == 'V' ? n : 0, right = jobvsr == 'V' ? n : 0;
    const Index least = ComplexScalar<T> || n == 0 ? 2 * n : 6 * n + 16;
    return run(
        caller, on_cpu,
        {{1, jobvsl.is_valid()},
         {2, jobvsr.is_valid()},
         {3, sort.is_valid()},
         {5, n >= 0},
         {7, caller.spans(lda, n, n)},
         {9, caller.spans(ldb, n, n)},
         {13 + shift, caller.spans(ldvsl, left, left)},
         {15 + shift, caller.spans(ldvsr, right, right)}},
        {{17 + shift, work, least, RealScalar<T> ? 8 * n + 16 : 0}}, [&](const Execution& on) -> Int {
          const MatrixView<T> s = on.matrix(a, n, n, lda), t = on.matrix(b, n, n, ldb);
          const MatrixView<T> q = on.matrix(vsl, n, left, ldvsl), z = on.matrix(vsr, n, right, ldvsr);
          Quotients<T> values(n);
          const auto selection = [&] {
            return selection_of<T>(values.alpha,
                                   [&](Index i) { return selects<T>(selctg, values.alpha(i), T(values.beta(i))); });
          };
          sdim.set(0, 0);
          Int info =
              values.judge(stages::factor_any_pencil(on.context, s, t, values.alpha.view(), values.beta.view(), q, z));
          if (info != 0) fill_with_nan(s, t, q, z);
          if (info == 0 && sort == 'S') {
            const bool has_worked = reorder_qz(on.context, s, t, selection(), values.alpha, values.beta, q, z).ok();
            const Vector<bool> after = selection();  // Rounding may have changed which eigenvalues are selected.
            sdim.set(0, count_true(after));
            info = !has_true_first(after) ? n + 2 : has_worked ? 0 : n + 3;
          }
          values.export_to(beta, alpha...);
          return info;
        });
  }

  static Int tgsen(const Caller& caller, Int ijob, Int wantq, Int wantz, Integers select, Int n, T* a, Int lda, T* b,
                   Int ldb, Values*... alpha, T* beta, T* q, Int ldq, T* z, Int ldz, Integers m, Real<T>* pl,
                   Real<T>* pr, Real<T>* dif, Workspace<T> work, Workspace<Int> iwork) {
    const Int left = wantq != 0 ? n : 0, right = wantz != 0 ? n : 0;
    if (const Int info = caller.check({{1, 0 <= ijob && ijob <= 5},
                                       {5, n >= 0},
                                       {7, caller.spans(lda, n, n)},
                                       {9, caller.spans(ldb, n, n)},
                                       {12 + shift, caller.spans(ldq, left, left)},
                                       {14 + shift, caller.spans(ldz, right, right)}}))
      return info;
    const MatrixView<T> s = caller.matrix(a, n, n, lda), t = caller.matrix(b, n, n, ldb);
    const bool is_query = work.size == -1 || iwork.size == -1;
    const Int count = is_query && ijob == 0 ? 0 : count_selected<T>(s, select), unknowns = 2 * count * (n - count);
    m.set(0, count);
    const bool projects = ijob == 1 || ijob >= 4, in_one_norm = ijob == 3 || ijob == 5;
    const Index least = std::max(RealScalar<T> ? 4 * n + 16 : 1, ijob == 0 ? 1 : in_one_norm ? 2 * unknowns : unknowns);
    const Index integers = ijob == 0 ? 1 : std::max(n + (RealScalar<T> ? 6 : 2), in_one_norm ? unknowns : 1);
    return run(caller, on_cpu, {}, {{20 + shift, work, least}, {22 + shift, iwork, integers}},
               [&](const Execution& on) -> Int {
                 Quotients<T> values(n);
                 const Outcome outcome =
                     reorder_qz(on.context, s, t, import_flags(select, n), values.alpha, values.beta,
                                on.matrix(q, n, left, ldq), on.matrix(z, n, right, ldz));
                 if (outcome.status() == Status::not_finite) values.judge(outcome);
                 values.export_to(beta, alpha...);
                 std::array<Real<T>, 2> projections{}, separations{};
                 if (outcome.ok())
                   stages::find_pencil_conditions<T>(on.context, s, t, count, projects ? projections.data() : nullptr,
                                                     ijob >= 2 ? separations.data() : nullptr);
                 if (projects) std::tie(*pl, *pr) = std::tuple_cat(projections);
                 if (ijob >= 2) std::ranges::copy(separations, dif);
                 return outcome.ok() ? 0 : 1;
               });
  }
};

template <Scalar T>
using PencilsOf = ForPrecision<Pencils, T>;

}  // namespace tilework::netlib
