// geev and gees.
#pragma once

#include <tilework/linalg/eigen.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

/// Eigenvalues go to one complex array, or to two real ones.
template <class T>
void export_values(const Vector<std::complex<T>>& values, T* real, T* imaginary) {
  for (Index i = 0; i < values.size(); ++i) {
    real[i] = values(i).real();
    imaginary[i] = values(i).imag();
  }
}
template <class T>
void export_values(const Vector<T>& values, T* whole) {
  std::copy_n(values.data(), values.size(), whole);
}

/// For a complex T, `Values` is one array (w) and `Work` is one (rwork). For a real T, `Values` is two arrays (wr, wi)
/// and `Work` is empty.
template <Scalar T, class Values, class... Work>
struct General;

template <Scalar T, class... Values, class... Work>
struct General<T, std::tuple<Values...>, Work...> {
  static constexpr int shift = sizeof...(Values);

  static Int geev(const Caller& caller, Job jobvl, Job jobvr, Int n, T* a, Int lda, Values*... w, T* vl, Int ldvl,
                  T* vr, Int ldvr, Workspace<T> work, WorkArray<Work>... /*unused*/) {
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
                 const Int failure = outcome.ok() ? 0 : invalidate(values.view(), n);
                 export_values(values, w...);
                 return failure;
               });
  }

  /// The SELECT callback of gees. Only the low 32 bits of its result are read, whatever the width of integers.
  using Select = std::int32_t (*)(const Values*...);

  static bool selects(Select select, Complex<T> value) {
    if constexpr (RealScalar<T>) {
      const std::array parts{value.real(), value.imag()};
      return select(&parts[0], &parts[1]) != 0;
    } else {
      return select(&value) != 0;
    }
  }

  /// Moves the selected eigenvalues to the top of the Schur form, sets `sdim`, and returns `info`.
  static Int sort(const Execution& on, Select select, const MatrixView<T>& t, const MatrixView<T>& z,
                  Vector<Complex<T>>& values, Integers sdim) {
    const Int n = t.rows();
    const auto selection = [&] {
      Vector<bool> selected(n);
      for (Index i = 0; i < n; ++i) selected(i) = selects(select, values(i));
      for (Index i = 0; i < n && RealScalar<T>; ++i) {
        if (values(i).imag() > 0) selected(i) = selected(i + 1) = selected(i) || selected(i + 1);
      }
      return selected;
    };
    const CountedOutcome outcome = reorder_schur(on.context, t, selection(), values, z);
    const Vector<bool> after = selection();  // Rounding may have changed which eigenvalues are selected.
    sdim.set(0, RealScalar<T> ? std::count(after.data(), after.data() + n, true) : outcome.count);
    const bool is_in_order = ComplexScalar<T> || std::is_sorted(after.data(), after.data() + n, std::greater());
    return !is_in_order ? n + 2 : outcome.ok() ? 0 : n + 1;
  }

  static Int gees(const Caller& caller, Job jobvs, Option<0, 'N', 'S'> sorts, Select select, Int n, T* a, Int lda,
                  Integers sdim, Values*... w, T* vs, Int ldvs, Workspace<T> work, WorkArray<Work>... /*unused*/,
                  WorkArray<Int> /*bwork*/) {
    const Int cols = jobvs == 'V' ? n : 0;
    return run(caller, on_cpu,
               {{1, jobvs.is_valid()},
                {2, sorts.is_valid()},
                {4, n >= 0},
                {6, caller.spans(lda, n, n)},
                {9 + shift, caller.spans(ldvs, cols, cols)}},
               {{11 + shift, work, Index{shift + 1} * n}}, [&](const Execution& on) -> Int {
                 const MatrixView<T> t = on.matrix(a, n, n, lda), z = on.matrix(vs, n, cols, ldvs);
                 Vector<Complex<T>> values(n);
                 sdim.set(0, 0);
                 const Int failure = !schur_factor(on.context, t, values, z).ok() ? invalidate(values.view(), n)
                                     : sorts == 'S'                               ? sort(on, select, t, z, values, sdim)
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

}  // namespace tilework::netlib
