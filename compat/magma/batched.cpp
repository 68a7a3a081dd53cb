// Batches of one size. Their pointers, pivots and `info`s are on the queue's device.
#include "export.hpp"
#include "operands.hpp"

namespace tilework::magma {
namespace {

/// A batch of `count` vectors, each of `each` halves that lie `stride` halves apart.
template <class Half>
Batch<Half> halves_at(const Context& context, Int** ipiv, Index each, Index stride, Int count) {
  return {vector_view(reinterpret_cast<Half* const*>(ipiv), count, 1, context.device()),
          {each, 1},
          {stride, each * stride}};
}

/// Room for the pivots of a batch, in our own form.
struct Pivots {
  Pivots(const Context& context, Int each, Int count)
      : memory(context, Index{each} * count), view(column_major(memory.data(), each, count, each, context.device())) {}

  Scratch<Index> memory;
  MatrixView<Index> view;
};

void export_pivots(const Context& context, const MatrixView<Index>& pivots, Int** ipiv) {
  const auto [each, count] = pivots.extents();
  if (halves > 1) {  // A pivot of −1 is exported as 0, which clears both halves.
    const Pivots none(context, static_cast<Int>(halves * each), static_cast<Int>(count));
    fill(context, none.view, -1);
    batched::export_pivots(context, none.view, halves_at<std::int32_t>(context, ipiv, halves * each, 1, count));
  }
  batched::export_pivots(context, pivots, halves_at<std::int32_t>(context, ipiv, each, halves, count));
}

template <Scalar T>
Int getrf(const MagmaCaller& caller, Int m, Int n, T** a, Int lda, Int** ipiv, Int* infos, Int count,
          magma_queue_t queue) {
  return caller.queue(queue, {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}, {7, count >= 0}},
                      [&](const Context& context) {
                        const Int k = std::min(m, n);
                        const Pivots pivots(context, k, count);
                        batched::lu_factor<T>(context, batch_of(context, a, m, n, lda, count), pivots.view)
                            .write_info(context, infos_at(context, infos, count));
                        export_pivots(context, pivots.view, ipiv);
                      });
}

template <Scalar T>
Int getrs(const MagmaCaller& caller, Trans trans, Int n, Int nrhs, T** a, Int lda, Int** ipiv, T** b, Int ldb,
          Int count, magma_queue_t queue) {
  return caller.queue(queue,
                      {{1, trans.is_valid()},
                       {2, n >= 0},
                       {3, nrhs >= 0},
                       {5, caller.spans(lda, n, n)},
                       {8, caller.spans(ldb, n, nrhs)},
                       {9, count >= 0}},
                      [&](const Context& context) {
                        const Pivots pivots(context, n, count);
                        batched::import_pivots(context, halves_at<const std::int32_t>(context, ipiv, n, halves, count),
                                               pivots.view);
                        batched::lu_solve<T>(context, batch_of<const T>(context, a, n, n, lda, count), pivots.view,
                                             batch_of(context, b, n, nrhs, ldb, count), transpose_of(trans));
                      });
}

template <Scalar T>
Int gesv(const MagmaCaller& caller, Int n, Int nrhs, T** a, Int lda, Int** ipiv, T** b, Int ldb, Int* infos, Int count,
         magma_queue_t queue) {
  return caller.run(
      {{1, n >= 0}, {2, nrhs >= 0}, {4, caller.spans(lda, n, n)}, {7, caller.spans(ldb, n, nrhs)}, {9, count >= 0}},
      [&](const Context&) {
        const Int info = getrf(caller, n, n, a, lda, ipiv, infos, count, queue);
        return info != 0 ? info : getrs(caller, Trans("N"), n, nrhs, a, lda, ipiv, b, ldb, count, queue);
      });
}

/// The `info`s keep what getrf wrote.
template <Scalar T>
Int getri(const MagmaCaller& caller, Int n, T** a, Int lda, Int** ipiv, T** inverses, Int ldi, Int* /*infos*/,
          Int count, magma_queue_t queue) {
  const Int info = caller.queue(
      queue, {{1, n >= 0}, {3, caller.spans(lda, n, n)}, {6, caller.spans(ldi, n, n)}, {8, count >= 0}},
      [&](const Context& context) { batched::set_identity(context, batch_of(context, inverses, n, n, ldi, count)); });
  return info != 0 ? info : getrs(caller, Trans("N"), n, n, a, lda, ipiv, inverses, ldi, count, queue);
}

template <Scalar T>
Int potrf(const MagmaCaller& caller, Uplo uplo, Int n, T** a, Int lda, Int* infos, Int count, magma_queue_t queue) {
  return caller.queue(queue, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}, {6, count >= 0}},
                      [&](const Context& context) {
                        batched::cholesky_factor(context, batch_of(context, a, n, n, lda, count), triangle_named(uplo))
                            .write_info(context, infos_at(context, infos, count));
                      });
}

template <Scalar T>
Int potrs(const MagmaCaller& caller, Uplo uplo, Int n, Int nrhs, T** a, Int lda, T** b, Int ldb, Int count,
          magma_queue_t queue) {
  return caller.queue(queue,
                      {{1, uplo.is_valid()},
                       {2, n >= 0},
                       {3, nrhs >= 0},
                       {5, caller.spans(lda, n, n)},
                       {7, caller.spans(ldb, n, nrhs)},
                       {8, count >= 0}},
                      [&](const Context& context) {
                        batched::cholesky_solve<T>(context, batch_of<const T>(context, a, n, n, lda, count),
                                                   batch_of(context, b, n, nrhs, ldb, count), triangle_named(uplo));
                      });
}

template <Scalar T>
Int posv(const MagmaCaller& caller, Uplo uplo, Int n, Int nrhs, T** a, Int lda, T** b, Int ldb, Int* infos, Int count,
         magma_queue_t queue) {
  return caller.run({{1, uplo.is_valid()},
                     {2, n >= 0},
                     {3, nrhs >= 0},
                     {5, caller.spans(lda, n, n)},
                     {7, caller.spans(ldb, n, nrhs)},
                     {9, count >= 0}},
                    [&](const Context&) {
                      const Int info = potrf(caller, uplo, n, a, lda, infos, count, queue);
                      return info != 0 ? info : potrs(caller, uplo, n, nrhs, a, lda, b, ldb, count, queue);
                    });
}

template <Scalar T>
Int geqrf(const MagmaCaller& caller, Int m, Int n, T** a, Int lda, T** tau, Int* infos, Int count,
          magma_queue_t queue) {
  return caller.queue(
      queue, {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}, {7, count >= 0}}, [&](const Context& context) {
        const Int k = std::min(m, n);
        batched::qr_factor(context, batch_of(context, a, m, n, lda, count), batch_of(context, tau, k, 1, k, count));
        fill(context, infos_at(context, infos, count), 0);
      });
}

}  // namespace

TILEWORK_MAGMA_FOUR(magma_sgetrf_batched, magma_dgetrf_batched, magma_cgetrf_batched, magma_zgetrf_batched, getrf)
TILEWORK_MAGMA_FOUR(magma_sgetrs_batched, magma_dgetrs_batched, magma_cgetrs_batched, magma_zgetrs_batched, getrs)
TILEWORK_MAGMA_FOUR(magma_sgesv_batched, magma_dgesv_batched, magma_cgesv_batched, magma_zgesv_batched, gesv)
TILEWORK_MAGMA_FOUR(magma_sgetri_outofplace_batched, magma_dgetri_outofplace_batched, magma_cgetri_outofplace_batched,
                    magma_zgetri_outofplace_batched, getri)
TILEWORK_MAGMA_FOUR(magma_spotrf_batched, magma_dpotrf_batched, magma_cpotrf_batched, magma_zpotrf_batched, potrf)
TILEWORK_MAGMA_FOUR(magma_spotrs_batched, magma_dpotrs_batched, magma_cpotrs_batched, magma_zpotrs_batched, potrs)
TILEWORK_MAGMA_FOUR(magma_sposv_batched, magma_dposv_batched, magma_cposv_batched, magma_zposv_batched, posv)
TILEWORK_MAGMA_FOUR(magma_sgeqrf_batched, magma_dgeqrf_batched, magma_cgeqrf_batched, magma_zgeqrf_batched, geqrf)

}  // namespace tilework::magma
