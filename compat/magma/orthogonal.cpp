// QR and least squares.
#include <tilework/linalg/least_squares.hpp>

#include "export.hpp"
#include "lapack/geqp3.hpp"

namespace tilework::magma {
namespace {

/// `rest` is a workspace and its size, MAGMA's own T, or nothing.
template <Scalar T, class... Rest>
Int geqrf(const Call& call, Int m, Int n, T* a, Int lda, T* tau, Rest... rest) {
  return call.drive(
      std::min(m, n), {{1, m >= 0}, {2, n >= 0}, {4, call.spans(lda, m, n)}}, [&](const Context& context) {
        if (!Query{std::max(m, n)}.is_answered(rest...))
          qr_factor(context, call.matrix(a, m, n, lda), vector_view(tau, std::min(m, n)), call.factoring());
        return 0;
      });
}

template <Scalar T>
Int orgqr(const Call& call, Int m, Int n, Int k, T* a, Int lda, T* tau, auto... /*unused*/) {
  return call.drive(n, {{1, m >= 0}, {2, 0 <= n && n <= m}, {3, 0 <= k && k <= n}, {5, call.spans(lda, m, n)}},
                    [&](const Context& context) {
                      form_q(context, call.matrix(a, m, n, lda), vector_view(tau, k));
                      return 0;
                    });
}

template <Scalar T>
Int ormqr(const Call& call, Hand side, Trans trans, Int m, Int n, Int k, const T* a, Int lda, const T* tau, T* c,
          Int ldc, T* work, Int lwork, T* /*t*/, Int /*nb*/) {
  const Int order = side == 'L' ? m : n;
  return call.drive(k,
                    {{1, side.is_valid()},
                     {2, trans.is_valid()},
                     {3, m >= 0},
                     {4, n >= 0},
                     {5, 0 <= k && k <= order},
                     {7, call.spans(lda, order, k)},
                     {10, call.spans(ldc, m, n)}},
                    [&](const Context& context) {
                      if (Query{std::max(m, n)}.is_answered(work, lwork)) return 0;
                      apply_q(context, reflectors(call.matrix(a, order, k, lda), vector_view(tau, k)),
                              call.matrix(c, m, n, ldc), {side == 'L' ? Side::left : Side::right, transpose_of(trans)});
                      return 0;
                    });
}

template <Scalar T>
Int geqrs(const Call& call, Int m, Int n, Int nrhs, const T* a, Int lda, const T* tau, T* /*t*/, T* b, Int ldb, T* work,
          Int lwork) {
  return call.drive(
      n,
      {{1, m >= 0}, {2, 0 <= n && n <= m}, {3, nrhs >= 0}, {5, call.spans(lda, m, n)}, {9, call.spans(ldb, m, nrhs)}},
      [&](const Context& context) {
        if (Query{std::max(m, n)}.is_answered(work, lwork)) return 0;
        apply_q(context, reflectors(call.matrix(a, m, n, lda), vector_view(tau, n)), call.matrix(b, m, nrhs, ldb),
                {.transpose = Transpose::adjoint});
        solve_triangular(context, upper(call.matrix(a, n, n, lda)), call.matrix(b, n, nrhs, ldb));
        return 0;
      });
}

/// As in MAGMA, A cannot be transposed.
template <Scalar T>
Int gels(const Call& call, Trans trans, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, T* work, Int lwork) {
  const Int rows = std::max(m, n);
  return call.drive(
      std::min(m, n),
      {{1, trans == 'N'},
       {2, m >= 0},
       {3, n >= 0},
       {4, nrhs >= 0},
       {6, call.spans(lda, m, n)},
       {8, call.spans(ldb, rows, nrhs)}},
      [&](const Context& context) {
        return Query{std::max(m, n)}.is_answered(work, lwork)
                   ? 0
                   : info_of(solve_full_rank(context, call.matrix(a, m, n, lda), call.matrix(b, rows, nrhs, ldb)));
      });
}

/// It runs on the host. With device data the workspace is on the device too, where no size can be reported,
/// and so may `tau` be.
template <Scalar T>
Int geqp3(const Call& call, Int m, Int n, T* a, Int lda, Int* jpvt, T* tau, T* work, Int lwork, auto... /*unused*/) {
  return call.drive(0, {{1, m >= 0}, {2, n >= 0}, {4, call.spans(lda, m, n)}}, [&](const Context& context) {
    T unused{};
    if (Query{std::max(m, n)}.is_answered(call.has_device_data() ? &unused : work, lwork)) return 0;
    Matrix<T> factors = to_host(context, call.matrix(a, m, n, lda));
    Vector<T> scales(std::min(m, n));
    Int info = 0;
    netlib::geqp3<T>(call, m, n, factors.data(), std::max(m, 1), jpvt, scales.data(), &unused,
                     std::numeric_limits<Int>::max(), &info);
    const Device place = call.has_device_data() ? device_of(tau) : Device::cpu();
    copy(default_context(place), scales, vector_view(tau, scales.size(), 1, place));
    copy(context, factors, call.matrix(a, m, n, lda));
    return info;
  });
}

}  // namespace

TILEWORK_MAGMA_FOUR(magma_sgeqrf, magma_dgeqrf, magma_cgeqrf, magma_zgeqrf, 8, geqrf)
TILEWORK_MAGMA_FOUR(magma_sgeqrf_m, magma_dgeqrf_m, magma_cgeqrf_m, magma_zgeqrf_m, 9, geqrf)
TILEWORK_MAGMA_FOUR(magma_sgeqrf2_gpu, magma_dgeqrf2_gpu, magma_cgeqrf2_gpu, magma_zgeqrf2_gpu, 6, geqrf)
TILEWORK_MAGMA_FOUR(magma_sgeqrf_gpu, magma_dgeqrf_gpu, magma_cgeqrf_gpu, magma_zgeqrf_gpu, 7, geqrf)
TILEWORK_MAGMA_FOUR(magma_sorgqr_gpu, magma_dorgqr_gpu, magma_cungqr_gpu, magma_zungqr_gpu, 9, orgqr)
TILEWORK_MAGMA_FOUR(magma_sormqr_gpu, magma_dormqr_gpu, magma_cunmqr_gpu, magma_zunmqr_gpu, 15, ormqr)
TILEWORK_MAGMA_FOUR(magma_sgeqrs_gpu, magma_dgeqrs_gpu, magma_cgeqrs_gpu, magma_zgeqrs_gpu, 12, geqrs)
TILEWORK_MAGMA_FOUR(magma_sorgqr2, magma_dorgqr2, magma_cungqr2, magma_zungqr2, 7, orgqr)
TILEWORK_MAGMA_FOUR(magma_sgels, magma_dgels, magma_cgels, magma_zgels, 11, gels)
TILEWORK_MAGMA_FOUR(magma_sgels_gpu, magma_dgels_gpu, magma_cgels_gpu, magma_zgels_gpu, 11, gels)
TILEWORK_MAGMA_TWO(magma_sgeqp3, magma_dgeqp3, 9, geqp3)
TILEWORK_MAGMA_TWO(magma_sgeqp3_gpu, magma_dgeqp3_gpu, 9, geqp3)
TILEWORK_MAGMA_TWO(magma_cgeqp3, magma_zgeqp3, 10, geqp3)
TILEWORK_MAGMA_TWO(magma_cgeqp3_gpu, magma_zgeqp3_gpu, 10, geqp3)

}  // namespace tilework::magma
