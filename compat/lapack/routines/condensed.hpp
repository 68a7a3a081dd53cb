// The eigenvalues of tridiagonal matrices, and the singular values of bidiagonal ones.
#pragma once

#include <bit>

#include <tilework/linalg/stages/spectra.hpp>

#include "lapack/routines/hermitian_eigen.hpp"

namespace tilework::netlib {

template <Scalar T>
Int decompose_tridiagonal(const Execution& on, Int n, Real<T>* d, const Real<T>* e, const MatrixView<T>& z,
                          bool multiplies = false) {
  const Outcome outcome = stages::decompose_tridiagonal<T>(on.context, {n, d, e}, z, multiplies);
  return outcome.ok() ? 0 : invalidate(1, vector_view(d, n), z);
}

template <RealScalar R>
Int sterf(const Caller& caller, Int n, R* d, R* e) {
  return run(caller, on_cpu, {{1, n >= 0}},
             [&](const Execution& on) { return decompose_tridiagonal<R>(on, n, d, e, {}); });
}

template <RealScalar R>
Int stev(const Caller& caller, Job jobz, Int n, R* d, R* e, R* z, Int ldz, WorkArray<R> /*work*/) {
  const Int order = jobz == 'V' ? n : 0;
  return run(caller, on_cpu, {{1, jobz.is_valid()}, {2, n >= 0}, {6, caller.spans(ldz, order, order)}},
             [&](const Execution& on) { return decompose_tridiagonal(on, n, d, e, on.matrix(z, order, order, ldz)); });
}

/// `R` is the type of the real workspace that only a complex routine has.
template <Scalar T, class... R>
Int stedc(const Caller& caller, Compz compz, Int n, Real<T>* d, Real<T>* e, T* z, Int ldz, Workspace<T> work,
          Workspace<R>... rwork, Workspace<Int> iwork) {
  constexpr Int most_undivided = 25;
  const Int order = compz == 'N' ? 0 : n;
  const Index levels = std::bit_width(static_cast<std::uint64_t>(n - 1));
  const bool divides = order > most_undivided, multiplies = compz == 'V';
  const Index reals = !divides     ? 2 * (order - 1)
                      : multiplies ? 1 + (3 + 2 * levels + 4 * n) * n
                                   : 1 + (4 + (RealScalar<T> ? 1 : 2) * n) * n;
  const Index integers = !divides ? 1 : multiplies ? 6 + (6 + 5 * levels) * n : 3 + 5 * n;
  return run(caller, on_cpu, {{1, compz.is_valid()}, {2, n >= 0}, {6, caller.spans(ldz, order, order)}},
             {{8, work,
               RealScalar<T>           ? reals
               : divides && multiplies ? n * n
                                       : 1},
              {10, rwork, reals}...,
              {RealScalar<T> ? 10 : 12, iwork, integers}},
             [&](const Execution& on) {
               return decompose_tridiagonal(on, n, d, e, on.matrix(z, order, order, ldz), multiplies);
             });
}

/// The first and the last row, counted from 1, in which each vector is not zero.
template <Scalar T>
void export_supports(const MatrixView<T>& z, Integers isuppz) {
  for (Index j = 0; j < z.cols(); ++j) {
    Index first = 0, last = z.rows() - 1;
    while (first < last && z(first, j) == T{}) ++first;
    while (first < last && z(last, j) == T{}) --last;
    isuppz.set(2 * j, first + 1);
    isuppz.set(2 * j + 1, last + 1);
  }
}

/// `nzc` is the room in Z, or −1 to ask how much is needed.
template <Scalar T>
Int stemr(const Caller& caller, Job jobz, Spectrum range, Int n, Real<T>* d, Real<T>* e, OptionalScalar<Real<T>> vl,
          OptionalScalar<Real<T>> vu, OptionalScalar<Int> il, OptionalScalar<Int> iu, Integers m, Real<T>* w, T* z,
          Int ldz, Int nzc, Integers isuppz, Integers tryrac, Workspace<Real<T>> work, Workspace<Int> iwork) {
  using R = Real<T>;
  const Subset subset = subset_of(range, vl.value, vu.value, il.value, iu.value);
  const bool wants_vectors = jobz == 'V';
  const stages::Diagonals<const R> t{n, d, e};
  const auto count_columns = [&]() -> Index {
    return !wants_vectors ? 0 : range == 'V' ? stages::count_eigenvalues(t, subset) : subset.most_of(n);
  };
  const auto solve = [&](const Execution& on) -> Int {
    const Index columns = count_columns();
    if (nzc < columns) return caller.reject({14, false});
    const MatrixView<T> vectors = on.matrix(z, n, columns, ldz);
    const bool is_relative = tryrac[0] != 0 && stages::determines_small_values(t);
    const CountedOutcome outcome = stages::find_tridiagonal_subset(on.context, t, subset, is_relative, w, vectors);
    m.set(0, outcome.count);
    if (!outcome.ok()) return invalidate(11, vector_view(w, n), vectors);
    export_supports(vectors, isuppz);
    if (tryrac[0] != 0 && !is_relative) tryrac.set(0, 0);
    return 0;
  };
  if (nzc == -1) work.size = -1;
  const Int info = run(caller, on_cpu,
                       {{1, jobz.is_valid()},
                        {2, range.is_valid()},
                        {3, n >= 0},
                        {7, range != 'V' || n == 0 || vl.value < vu.value},
                        {8, range != 'I' || (1 <= il.value && il.value <= n)},
                        {9, range != 'I' || (il.value <= iu.value && iu.value <= n)},
                        {13, caller.spans(ldz, wants_vectors ? n : 1, wants_vectors ? nzc : 1)}},
                       {{17, work, (wants_vectors ? 18 : 12) * n}, {19, iwork, (wants_vectors ? 10 : 8) * n}}, solve);
  if (info != 0 || nzc != -1) return info;
  return caller.run({}, [&](const Context& /*context*/) {
    WorkArray<T>(z).report(count_columns());
    return 0;
  });
}

template <RealScalar R>
Int stebz(const Caller& caller, Spectrum range, Option<0, 'B', 'E'> order, Int n, OptionalScalar<R> vl,
          OptionalScalar<R> vu, OptionalScalar<Int> il, OptionalScalar<Int> iu, OptionalScalar<R> /*abstol*/,
          const R* d, const R* e, Integers m, Integers nsplit, R* w, Integers iblock, Integers isplit,
          WorkArray<R> /*work*/, WorkArray<Int> /*iwork*/) {
  return run(caller, on_cpu,
             {{1, range.is_valid()},
              {2, order.is_valid()},
              {3, n >= 0},
              {5, range != 'V' || vl.value < vu.value},
              {6, range != 'I' || (1 <= il.value && il.value <= std::max<Int>(n, 1))},
              {7, range != 'I' || (std::min(n, il.value) <= iu.value && iu.value <= n)}},
             [&](const Execution& on) -> Int {
               stages::BlockEigenvalues<R> found;
               const Outcome outcome = stages::bisect_tridiagonal<R>(
                   on.context, {n, d, e}, subset_of(range, vl.value, vu.value, il.value, iu.value), order == 'B',
                   found);
               m.set(0, std::ssize(found.values));
               nsplit.set(0, std::ssize(found.ends));
               std::ranges::copy(found.values, w);
               for (Index j = 0; const Index block : found.blocks) iblock.set(j++, block + 1);
               for (Index k = 0; const Index end : found.ends) isplit.set(k++, end);
               return outcome.ok() ? 0 : 4;
             });
}

template <Scalar T>
Int stein(const Caller& caller, Int n, const Real<T>* d, const Real<T>* e, Int m, const Real<T>* w, Integers iblock,
          Integers isplit, T* z, Int ldz, WorkArray<Real<T>> /*work*/, WorkArray<Int> /*iwork*/, Integers ifail) {
  return run(caller, on_cpu, {{1, n >= 0}, {4, 0 <= m && m <= n}, {9, caller.spans(ldz, n, m)}},
             [&](const Execution& on) -> Int {
               stages::BlockEigenvalues<Real<T>> given{{w, w + m}, {}, {}};
               for (Index j = 0; j < m; ++j) {
                 if (iblock[j] < (j > 0 ? iblock[j - 1] : 1) || iblock[j] > n) return caller.reject({6, false});
                 if (j > 0 && iblock[j] == iblock[j - 1] && w[j] < w[j - 1]) return caller.reject({5, false});
                 given.blocks.push_back(iblock[j] - 1);
               }
               for (Index k = 0; m > 0 && k < iblock[m - 1]; ++k) {
                 if (isplit[k] <= (k > 0 ? isplit[k - 1] : 0) || isplit[k] > n) return caller.reject({7, false});
                 given.ends.push_back(isplit[k]);
               }
               const bool has_worked =
                   stages::find_tridiagonal_vectors<T>(on.context, {n, d, e}, given, on.matrix(z, n, m, ldz)).ok();
               for (Index j = 0; j < m; ++j) ifail.set(j, has_worked ? 0 : j + 1);
               return has_worked ? 0 : m;
             });
}

template <Scalar T>
Int bdsqr(const Caller& caller, Uplo uplo, Int n, Int ncvt, Int nru, Int ncc, Real<T>* d, Real<T>* e, T* vt, Int ldvt,
          T* u, Int ldu, T* c, Int ldc, WorkArray<Real<T>> /*work*/) {
  return run(caller, on_cpu,
             {{1, uplo.is_valid()},
              {2, n >= 0},
              {3, ncvt >= 0},
              {4, nru >= 0},
              {5, ncc >= 0},
              {9, caller.spans(ldvt, ncvt > 0 ? n : 0, ncvt)},
              {11, caller.spans(ldu, nru, nru > 0 ? n : 0)},
              {13, caller.spans(ldc, ncc > 0 ? n : 0, ncc)}},
             [&](const Execution& on) -> Int {
               const Outcome outcome = stages::decompose_bidiagonal<T>(
                   on.context, {n, d, e}, uplo == 'U' ? Triangle::upper : Triangle::lower, on.matrix(u, nru, n, ldu),
                   on.matrix(vt, n, ncvt, ldvt), on.matrix(c, n, ncc, ldc));
               if (!outcome.ok())
                 return invalidate(1, vector_view(d, n), on.matrix(u, nru, n, ldu), on.matrix(vt, n, ncvt, ldvt));
               std::fill_n(e, std::max<Int>(n - 1, 0), Real<T>{});
               return 0;
             });
}

}  // namespace tilework::netlib
