// QR and least squares.
#include "export.hpp"
#include "lapack/routines/least_squares.hpp"

namespace tilework::magma {
namespace {

/// `rest` is a workspace and its size, MAGMA's own T, or nothing.
template <Scalar T>
Int geqrf(const MagmaCaller& caller, Int m, Int n, T* a, Int lda, T* tau, auto... rest) {
  const auto factor = [&](Workspace<T> own) { return netlib::geqrf<T, false>(caller, m, n, a, lda, tau, own); };
  return Query{std::max(m, n)}.around<T>(caller, factor, rest...);
}

template <Scalar T>
Int orgqr(const MagmaCaller& caller, Int m, Int n, Int k, T* a, Int lda, T* tau, auto... /*unused*/) {
  return netlib::orgqr<T>(caller, m, n, k, a, lda, tau, {});
}

/// The adjoint of a real Q may be called either way.
template <Scalar T>
Int ormqr(const MagmaCaller& caller, SideOption side, Trans trans, Int m, Int n, Int k, const T* a, Int lda,
          const T* tau, T* c, Int ldc, T* work, Int lwork, T* /*t*/, Int /*nb*/) {
  const Trans spelled = RealScalar<T> && trans == 'C' ? Trans("T") : trans;
  const auto apply = [&](Workspace<T> own) {
    return netlib::ormqr(caller, side, spelled, m, n, k, a, lda, tau, c, ldc, own);
  };
  return Query{std::max(m, n)}.around<T>(caller, apply, work, lwork);
}

template <Scalar T>
Int geqrs(const MagmaCaller& caller, Int m, Int n, Int nrhs, const T* a, Int lda, const T* tau, T* /*t*/, T* b, Int ldb,
          T* work, Int lwork) {
  const auto solve = [&](Workspace<T> own) {
    return run(caller, n,
               {{1, m >= 0},
                {2, 0 <= n && n <= m},
                {3, nrhs >= 0},
                {5, caller.spans(lda, m, n)},
                {9, caller.spans(ldb, m, nrhs)}},
               {{11, own, 1}}, [&](const Execution& on) {
                 apply_q(on.context, reflectors(on.matrix(a, m, n, lda), vector_view(tau, n)),
                         on.matrix(b, m, nrhs, ldb), {.transpose = Transpose::adjoint});
                 solve_triangular(on.context, upper(on.matrix(a, n, n, lda)), on.matrix(b, n, nrhs, ldb));
                 return 0;
               });
  };
  return Query{std::max(m, n)}.around<T>(caller, solve, work, lwork);
}

/// As in MAGMA, A cannot be transposed.
template <Scalar T>
Int gels(const MagmaCaller& caller, Trans trans, Int m, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb, T* work,
         Int lwork) {
  if (trans != 'N') return caller.reject({1, false});
  const auto solve = [&](Workspace<T> own) { return netlib::gels(caller, trans, m, n, nrhs, a, lda, b, ldb, own); };
  return Query{std::max(m, n)}.around<T>(caller, solve, work, lwork);
}

/// With device data the workspace is on the device too, where no size can be reported, and so may `tau` be.
template <Scalar T>
Int geqp3(const MagmaCaller& caller, Int m, Int n, T* a, Int lda, Int* jpvt, T* tau, T* work, Int lwork,
          auto... /*unused*/) {
  const auto factor = [&](Workspace<T> own) {
    return run(caller, std::min(m, n), {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}}, {{8, own, 1}},
               [&](const Execution& on) {
                 netlib::factor_with_pivots(on, on.matrix(a, m, n, lda), jpvt,
                                            vector_view(tau, std::min(m, n), 1, device_of(tau)));
                 return 0;
               });
  };
  return Query{std::max(m, n)}.around<T>(caller, factor, caller.has_device_data ? nullptr : work, lwork);
}

template <Scalar T>
Int geqp3_on_queue(MagmaCaller caller, Int m, Int n, T* a, Int lda, Int* jpvt, T* tau, void* /*host_work*/,
                   Int* host_bytes, void* /*device_work*/, Int* device_bytes, Int* info, magma_queue_t queue) {
  if (*host_bytes < 0 || *device_bytes < 0) {
    *host_bytes = *device_bytes = token_bytes;
    return *info = 0;
  }
  caller.has_device_data = true;
  *info = caller.queue(queue, {}, [](const Context& context) { context.synchronize(); });
  if (*info == 0) *info = geqp3<T>(caller, m, n, a, lda, jpvt, tau, nullptr, 1);
  return *info;
}

}  // namespace

TILEWORK_MAGMA_FOUR(magma_sgeqrf, magma_dgeqrf, magma_cgeqrf, magma_zgeqrf, geqrf)
TILEWORK_MAGMA_FOUR(magma_sgeqrf_m, magma_dgeqrf_m, magma_cgeqrf_m, magma_zgeqrf_m, geqrf)
TILEWORK_MAGMA_FOUR(magma_sgeqrf2_gpu, magma_dgeqrf2_gpu, magma_cgeqrf2_gpu, magma_zgeqrf2_gpu, geqrf)
TILEWORK_MAGMA_FOUR(magma_sgeqrf_gpu, magma_dgeqrf_gpu, magma_cgeqrf_gpu, magma_zgeqrf_gpu, geqrf)
TILEWORK_MAGMA_FOUR(magma_sorgqr_gpu, magma_dorgqr_gpu, magma_cungqr_gpu, magma_zungqr_gpu, orgqr)
TILEWORK_MAGMA_FOUR(magma_sormqr_gpu, magma_dormqr_gpu, magma_cunmqr_gpu, magma_zunmqr_gpu, ormqr)
TILEWORK_MAGMA_FOUR(magma_sgeqrs_gpu, magma_dgeqrs_gpu, magma_cgeqrs_gpu, magma_zgeqrs_gpu, geqrs)
TILEWORK_MAGMA_FOUR(magma_sorgqr2, magma_dorgqr2, magma_cungqr2, magma_zungqr2, orgqr)
TILEWORK_MAGMA_FOUR(magma_sgels, magma_dgels, magma_cgels, magma_zgels, gels)
TILEWORK_MAGMA_FOUR(magma_sgels_gpu, magma_dgels_gpu, magma_cgels_gpu, magma_zgels_gpu, gels)
TILEWORK_MAGMA_TWO(magma_sgeqp3, magma_dgeqp3, geqp3)
TILEWORK_MAGMA_TWO(magma_sgeqp3_gpu, magma_dgeqp3_gpu, geqp3)
TILEWORK_MAGMA_TWO(magma_cgeqp3, magma_zgeqp3, geqp3)
TILEWORK_MAGMA_TWO(magma_cgeqp3_gpu, magma_zgeqp3_gpu, geqp3)
TILEWORK_MAGMA_FOUR(magma_sgeqp3_expert_gpu_work, magma_dgeqp3_expert_gpu_work, magma_cgeqp3_expert_gpu_work,
                    magma_zgeqp3_expert_gpu_work, geqp3_on_queue)

}  // namespace tilework::magma
