// Band and tridiagonal systems.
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
Int gtsv(const Caller& caller, Int n, Int nrhs, T* dl, T* d, T* du, T* b, Int ldb) {
  return run(caller, on_cpu, {{1, n >= 0}, {2, nrhs >= 0}, {7, caller.spans(ldb, n, nrhs)}},
             [&](const Execution& on) -> Int {
               const Int shorter = std::max<Int>(n - 1, 0);
               return info_of(solve_tridiagonal(on.context, vector_view(dl, shorter), vector_view(d, n),
                                                vector_view(du, shorter), on.matrix(b, n, nrhs, ldb)));
             });
}

template <Scalar T>
Int pbsv(const Caller& caller, Uplo uplo, Int n, Int kd, Int nrhs, T* ab, Int ldab, T* b, Int ldb) {
  return run(caller, on_cpu,
             {{1, uplo.is_valid()},
              {2, n >= 0},
              {3, kd >= 0},
              {4, nrhs >= 0},
              {6, caller.spans(ldab, kd + 1, n)},
              {8, caller.spans(ldb, n, nrhs)}},
             [&](const Execution& on) -> Int {
               const auto [storage, triangle, stored] = triangle_of(on.matrix(ab, kd + 1, n, ldab), uplo);
               if (const Int failure = info_of(band_cholesky_factor<T>(on.context, {storage, triangle})))
                 return failure;
               band_cholesky_solve(on.context, {storage, triangle}, on.matrix(b, n, nrhs, ldb));
               return 0;
             });
}

}  // namespace tilework::netlib
