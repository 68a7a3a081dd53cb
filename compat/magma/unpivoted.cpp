// LU and L·D·Lᴴ without pivoting, for matrices that the caller knows to need none.
#include <tilework/linalg/triangular.hpp>

#include "export.hpp"

namespace tilework::magma {
namespace {

/// Returns LAPACK's `info`. A column with a zero pivot is not divided.
template <Scalar T>
Index eliminate(const MatrixView<T>& a) {
  Index info = 0;
  for (Index k = 0; k < a.diagonal().size(); ++k) {
    const T pivot = a(k, k);
    if (pivot == T{} && info == 0) info = k + 1;
    for (Index i = k + 1; i < a.rows() && pivot != T{}; ++i) a(i, k) /= pivot;
    for (Index j = k + 1; j < a.cols(); ++j) {
      for (Index i = k + 1; i < a.rows(); ++i) a(i, j) -= a(i, k) * a(k, j);
    }
  }
  return info;
}

/// By halves of the columns. A GPU leaves its narrow panels to the host.
template <Scalar T>
Index factor(const Context& context, const MatrixView<T>& a) {
  constexpr Index widest_leaf = 8, widest_for_host = 64;
  const Index steps = a.diagonal().size();
  if (a.device().is_gpu() && steps <= widest_for_host) {
    Matrix<T> panel = to_host(context, a);
    const Index info = factor(default_context(), panel.view());
    copy(context, panel, a);
    return info;
  }
  if (steps <= widest_leaf) return eliminate(a);
  const Index half = steps / 2;
  const auto [a11, a12, a21, a22] = a.split(half);
  const Index first = factor(context, a.col_range(0, half));
  solve_triangular(context, lower(a11, Diagonal::unit), a12);
  tilework::gemm(context, a21, a12, a22, {.alpha = -1.0, .beta = 1.0});
  const Index second = factor(context, a22);
  return first != 0 || second == 0 ? first : half + second;
}

/// The context of the device that the caller's matrix lies on.
const Context& beside(const Execution& on) { return on.device.is_cpu() ? default_context() : on.context; }

template <Scalar T>
Int getrf(const MagmaCaller& caller, Int m, Int n, T* a, Int lda) {
  return run(caller, std::min(m, n), {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}},
             [&](const Execution& on) { return factor(beside(on), on.matrix(a, m, n, lda)); });
}

template <Scalar T>
Int getrf_batched(const MagmaCaller& caller, Int m, Int n, T** a, Int lda, Int* infos, Int count, magma_queue_t queue) {
  return caller.queue(
      queue, {{1, m >= 0}, {2, n >= 0}, {4, caller.spans(lda, m, n)}, {6, count >= 0}}, [&](const Context& context) {
        const std::vector<MatrixView<T>> members = batch_of(context, a, m, n, lda, count).members(context);
        Vector<Int> found(count);
        for (Index i = 0; i < count; ++i) found(i) = static_cast<Int>(factor(context, members[i]));
        copy(context, found, vector_view(infos, count, 1, context.device()));
      });
}

/// The LU of a Hermitian matrix has U = D·Lᴴ, so its lower triangle is what is wanted.
template <Scalar T>
Int hetrf(const MagmaCaller& caller, Uplo uplo, Int n, T* a, Int lda) {
  return run(caller, n, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}}, [&](const Execution& on) {
    const MatrixView<T> stored = uplo == 'L' ? on.matrix(a, n, n, lda) : on.matrix(a, n, n, lda).transposed();
    Matrix<T> whole = to_array(on.context, stored.adjoint());
    copy_triangle(on.context, lower(stored), whole);
    const Index info = factor(on.context, whole.view());
    copy_triangle(on.context, lower(whole), stored);
    return info;
  });
}

template <Scalar T>
Int hetrs(const MagmaCaller& caller, Uplo uplo, Int n, Int nrhs, T* a, Int lda, T* b, Int ldb) {
  return run(caller, n,
             {{1, uplo.is_valid()},
              {2, n >= 0},
              {3, nrhs >= 0},
              {5, caller.spans(lda, n, n)},
              {7, caller.spans(ldb, n, nrhs)}},
             [&](const Execution& on) {
               const MatrixView<const T> stored = on.matrix(a, n, n, lda), l = uplo == 'L' ? stored : stored.adjoint();
               const MatrixView<T> x = on.matrix(b, n, nrhs, ldb);
               solve_triangular(on.context, lower(l, Diagonal::unit), x);
               const Vector<T> d = to_host(on.context, stored.diagonal());
               Matrix<T> divided = to_host(on.context, x);
               for (Index j = 0; j < nrhs; ++j) {
                 for (Index i = 0; i < n; ++i) divided(i, j) /= std::real(d(i));
               }
               copy(on.context, divided, x);
               solve_triangular(on.context, upper(l.adjoint(), Diagonal::unit), x);
               return 0;
             });
}

}  // namespace

TILEWORK_MAGMA_FOUR(magma_sgetrf_nopiv, magma_dgetrf_nopiv, magma_cgetrf_nopiv, magma_zgetrf_nopiv, getrf)
TILEWORK_MAGMA_FOUR(magma_sgetrf_nopiv_gpu, magma_dgetrf_nopiv_gpu, magma_cgetrf_nopiv_gpu, magma_zgetrf_nopiv_gpu,
                    getrf)
TILEWORK_MAGMA_FOUR(magma_sgetrf_nopiv_batched, magma_dgetrf_nopiv_batched, magma_cgetrf_nopiv_batched,
                    magma_zgetrf_nopiv_batched, getrf_batched)
TILEWORK_MAGMA_FOUR(magma_ssytrf_nopiv_gpu, magma_dsytrf_nopiv_gpu, magma_chetrf_nopiv_gpu, magma_zhetrf_nopiv_gpu,
                    hetrf)
TILEWORK_MAGMA_FOUR(magma_ssytrs_nopiv_gpu, magma_dsytrs_nopiv_gpu, magma_chetrs_nopiv_gpu, magma_zhetrs_nopiv_gpu,
                    hetrs)

}  // namespace tilework::magma
