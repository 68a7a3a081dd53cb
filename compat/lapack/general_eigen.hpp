// geev and gees.
#pragma once

#include <tilework/linalg/eigen.hpp>

#include "lapack.hpp"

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

}  // namespace tilework::netlib
