// How the routines for general eigenvalues pass values, selections and conditions.
#pragma once

#include <tilework/linalg/stages/spectra.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

/// A class of routines whose arguments differ between real and complex types. Its three lists are the types of the
/// arrays of eigenvalues (wr and wi, or w), of a complex routine's rwork, and of a real routine's iwork.
template <template <class...> class Routines, Scalar T>
using ForPrecision = std::conditional_t<RealScalar<T>, Routines<T, std::tuple<T, T>, std::tuple<>, std::tuple<Int>>,
                                        Routines<T, std::tuple<T>, std::tuple<Real<T>>, std::tuple<>>>;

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

/// Calls a SELECT or SELCTG function with the parts of `value`, and then with any β. Only the low 32 bits of its result
/// are read, whatever the width of integers.
template <Scalar T, class Select, class... Beta>
bool selects(Select select, Complex<T> value, const Beta&... beta) {
  if constexpr (RealScalar<T>) {
    const std::array parts{value.real(), value.imag()};
    return select(&parts[0], &parts[1], &beta...) != 0;
  } else {
    return select(&value, &beta...) != 0;
  }
}

/// `is_selected(i)` for each value. Either of a real matrix's pair selects both.
template <Scalar T, class Predicate>
Vector<bool> selection_of(const Vector<Complex<T>>& values, const Predicate& is_selected) {
  Vector<bool> selected(values.size());
  for (Index i = 0; i < values.size(); ++i) selected(i) = is_selected(i);
  for (Index i = 0; i < values.size() && RealScalar<T>; ++i) {
    if (values(i).imag() > 0) selected(i) = selected(i + 1) = selected(i) || selected(i + 1);
  }
  return selected;
}

inline Int count_true(const Vector<bool>& flags) { return std::count(flags.data(), flags.data() + flags.size(), true); }
inline bool has_true_first(const Vector<bool>& flags) {
  return std::is_sorted(flags.data(), flags.data() + flags.size(), std::greater());
}

inline Vector<bool> import_flags(Integers logicals, Int n) {
  Vector<bool> flags(n);
  for (Index i = 0; i < n; ++i) flags(i) = logicals[i] != 0;
  return flags;
}

/// Calls `use` with each block of a Schur form that has a selected row.
template <Scalar T, class Use>
void for_each_selected(const MatrixView<const T>& t, Integers select, const Use& use) {
  for (Range block; block.end() < t.rows();) {
    const Index i = block.end();
    block = {i, RealScalar<T> && i + 1 < t.rows() && t(i + 1, i) != T{} ? 2 : 1};
    if (select[i] != 0 || select[block.end() - 1] != 0) use(block);
  }
}

template <Scalar T>
Int count_selected(const MatrixView<const T>& t, Integers select) {
  Int count = 0;
  for_each_selected(t, select, [&](Range block) { count += block.count; });
  return count;
}

/// Which conditions are wanted: none, the eigenvalues', the vectors' or both.
using Sense = Option<0, 'N', 'E', 'V', 'B'>;

inline bool senses_values(Sense sense) { return sense == 'E' || sense == 'B'; }
inline bool senses_vectors(Sense sense) { return sense == 'V' || sense == 'B'; }

/// For the first `count` eigenvalues of a Schur form. They are zero if it is negative: the reordering failed.
template <Scalar T>
void export_cluster_conditions(const Execution& on, Sense sense, const MatrixView<const T>& t, Int count, Real<T>* s,
                               Real<T>* sep) {
  if (senses_values(sense)) *s = 0;
  if (senses_vectors(sense)) *sep = 0;
  if (count < 0 || sense == 'N') return;
  stages::find_cluster_conditions(on.context, t, count, senses_values(sense) ? s : nullptr,
                                  senses_vectors(sense) ? sep : nullptr);
}

using BalanceJob = Option<0, 'N', 'P', 'S', 'B'>;

template <RealScalar R>
stages::Balancing<R> balancing_of(BalanceJob job, R* scale) {
  return {job == 'P' || job == 'B', job == 'S' || job == 'B', scale};
}

inline void export_bounds(Range block, Integers ilo, Integers ihi) {
  ilo.set(0, block.first + 1);
  ihi.set(0, block.end());
}

}  // namespace tilework::netlib
