// Band systems.
#pragma once

#include <tilework/linalg/band.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

template <class T>
BandMatrix<T> band_of(const Execution& on, T* ab, Int m, Int n, Int kl, Int ku, Int ldab) {
  return {on.matrix(ab, 2 * kl + ku + 1, n, ldab), kl, ku, m};
}

template <Scalar T>
Int factor_band(const Execution& on, const BandMatrix<T>& a, Integers ipiv) {
  return export_pivots(ipiv, std::min(a.rows, a.storage.cols()),
                       [&](const VectorView<Index>& pivots) { return band_lu_factor(on.context, a, pivots); });
}

template <Scalar T>
Int gbtrf(const Caller& caller, Int m, Int n, Int kl, Int ku, T* ab, Int ldab, Integers ipiv) {
  return run(caller, on_cpu,
             {{1, m >= 0}, {2, n >= 0}, {3, kl >= 0}, {4, ku >= 0}, {6, caller.spans(ldab, 2 * kl + ku + 1, n)}},
             [&](const Execution& on) -> Int { return factor_band(on, band_of(on, ab, m, n, kl, ku, ldab), ipiv); });
}

template <Scalar T>
Int gbtrs(const Caller& caller, Trans trans, Int n, Int kl, Int ku, Int nrhs, const T* ab, Int ldab, Integers ipiv,
          T* b, Int ldb) {
  return run(caller, on_cpu,
             {{1, trans.is_valid()},
              {2, n >= 0},
              {3, kl >= 0},
              {4, ku >= 0},
              {5, nrhs >= 0},
              {7, caller.spans(ldab, 2 * kl + ku + 1, n)},
              {10, caller.spans(ldb, n, nrhs)}},
             [&](const Execution& on) -> Int {
               band_lu_solve(on.context, band_of(on, ab, n, n, kl, ku, ldab), import_pivots(ipiv, n),
                             on.matrix(b, n, nrhs, ldb), transpose_of(trans));
               return 0;
             });
}

template <Scalar T>
Int gbsv(const Caller& caller, Int n, Int kl, Int ku, Int nrhs, T* ab, Int ldab, Integers ipiv, T* b, Int ldb) {
  return run(caller, on_cpu,
             {{1, n >= 0},
              {2, kl >= 0},
              {3, ku >= 0},
              {4, nrhs >= 0},
              {6, caller.spans(ldab, 2 * kl + ku + 1, n)},
              {9, caller.spans(ldb, n, nrhs)}},
             [&](const Execution& on) -> Int {
               const BandMatrix<T> a = band_of(on, ab, n, n, kl, ku, ldab);
               if (const Int failure = factor_band(on, a, ipiv)) return failure;
               band_lu_solve(on.context, a, import_pivots(ipiv, n), on.matrix(b, n, nrhs, ldb));
               return 0;
             });
}

template <Scalar T>
Int gbcon(const Caller& caller, OneOrInfinity norm, Int n, Int kl, Int ku, const T* ab, Int ldab, Integers ipiv,
          Real<T> anorm, Real<T>* rcond, WorkArray<T> /*work*/, SecondWork<T> /*more_work*/) {
  return run(caller, on_cpu,
             {{1, norm.is_valid()},
              {2, n >= 0},
              {3, kl >= 0},
              {4, ku >= 0},
              {6, caller.spans(ldab, 2 * kl + ku + 1, n)},
              {8, !(anorm < 0)}},
             [&](const Execution& on) -> Int {
               const Vector<Index> pivots = import_pivots(ipiv, n);
               const auto solve = [&](const MatrixView<T>& x, Transpose transpose) {
                 band_lu_solve(on.context, band_of(on, ab, n, n, kl, ku, ldab), pivots, x, for_norm(norm, transpose));
               };
               *rcond = 1 / estimate_condition<T>(n, anorm, solve);
               return 0;
             });
}

template <class T>
HermitianBand<T> band_of(const Execution& on, Uplo uplo, T* ab, Int n, Int kd, Int ldab) {
  return {on.matrix(ab, kd + 1, n, ldab), uplo == 'U' ? Triangle::upper : Triangle::lower};
}

template <Scalar T>
Int pbtrf(const Caller& caller, Uplo uplo, Int n, Int kd, T* ab, Int ldab) {
  return run(caller, on_cpu, {{1, uplo.is_valid()}, {2, n >= 0}, {3, kd >= 0}, {5, caller.spans(ldab, kd + 1, n)}},
             [&](const Execution& on) -> Int {
               return info_of(band_cholesky_factor(on.context, band_of(on, uplo, ab, n, kd, ldab)));
             });
}

/// pbsv, or pbtrs if it does not factor.
template <Scalar T, bool Factors>
Int pbsv(const Caller& caller, Uplo uplo, Int n, Int kd, Int nrhs, T* ab, Int ldab, T* b, Int ldb) {
  return run(caller, on_cpu,
             {{1, uplo.is_valid()},
              {2, n >= 0},
              {3, kd >= 0},
              {4, nrhs >= 0},
              {6, caller.spans(ldab, kd + 1, n)},
              {8, caller.spans(ldb, n, nrhs)}},
             [&](const Execution& on) -> Int {
               const HermitianBand<T> a = band_of(on, uplo, ab, n, kd, ldab);
               if (const Int failure = Factors ? info_of(band_cholesky_factor(on.context, a)) : 0) return failure;
               band_cholesky_solve(on.context, a, on.matrix(b, n, nrhs, ldb));
               return 0;
             });
}

}  // namespace tilework::netlib
