// Tridiagonal systems.
#pragma once

#include <tilework/linalg/band.hpp>

#include "lapack/routines/common.hpp"

namespace tilework::netlib {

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
Int gttrf(const Caller& caller, Int n, T* dl, T* d, T* du, T* du2, Integers ipiv) {
  return run(caller, on_cpu, {{1, n >= 0}}, [&](const Execution& /*on*/) -> Int {
    return ipiv.visit([&]<class Pivot>(Pivot* pivots) {
      return info_of(stages::tridiagonal_lu_factor<T, Pivot>({n, dl, d, du, du2, pivots}));
    });
  });
}

template <Scalar T>
Int gttrs(const Caller& caller, Trans trans, Int n, Int nrhs, const T* dl, const T* d, const T* du, const T* du2,
          Integers ipiv, T* b, Int ldb) {
  return run(caller, on_cpu, {{1, trans.is_valid()}, {2, n >= 0}, {3, nrhs >= 0}, {10, caller.spans(ldb, n, nrhs)}},
             [&](const Execution& on) -> Int {
               ipiv.visit([&]<class Pivot>(const Pivot* pivots) {
                 stages::tridiagonal_lu_solve<T, Pivot>({n, dl, d, du, du2, pivots}, on.matrix(b, n, nrhs, ldb),
                                                        transpose_of(trans));
               });
               return 0;
             });
}

template <Scalar T>
Int ptsv(const Caller& caller, Int n, Int nrhs, Real<T>* d, T* e, T* b, Int ldb) {
  return run(caller, on_cpu, {{1, n >= 0}, {2, nrhs >= 0}, {6, caller.spans(ldb, n, nrhs)}},
             [&](const Execution& on) -> Int {
               return info_of(stages::solve_definite_tridiagonal(d, e, on.matrix(b, n, nrhs, ldb)));
             });
}

}  // namespace tilework::netlib
