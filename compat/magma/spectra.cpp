// Eigenvalues and singular values.
#include <tilework/linalg/hermitian_eigen.hpp>

#include "export.hpp"
#include "lapack/general_eigen.hpp"
#include "lapack/svd.hpp"

namespace tilework::magma {
namespace {

using Range = netlib::Option<0, 'A', 'V', 'I'>;

/// The arguments of sygvdx. The other drivers lack B, the subset or both, and number theirs accordingly.
template <Scalar T>
struct HermitianProblem {
  Job jobz;
  Uplo uplo;
  Int n;
  T* a;
  Int lda;
  Real<T>* w;

  std::optional<Int> itype = std::nullopt;
  T* b = nullptr;
  Int ldb = 0;

  std::optional<Range> range = std::nullopt;
  Real<T> vl = 0, vu = 0;
  Int il = 0, iu = 0;
  Int* found = nullptr;

  Int solve(const Call& call, auto... spaces) const {
    const Int g = itype ? 1 : 0, x = range ? 1 : 0, bounds = 7 + 3 * g;
    const bool by_value = range && *range == 'V', by_place = range && *range == 'I';
    return call.drive(
        n,
        {{1, !itype || (1 <= *itype && *itype <= 3)},
         {1 + g, jobz.is_valid()},
         {2 + g, !range || range->is_valid()},
         {2 + g + x, uplo.is_valid()},
         {3 + g + x, n >= 0},
         {5 + g + x, call.spans(lda, n, n)},
         {8 + x, !itype || call.spans(ldb, n, n)},
         {bounds + 1, !by_value || n == 0 || vl < vu},
         {bounds + 2, !by_place || (1 <= il && il <= std::max(n, 1))},
         {bounds + 3, !by_place || (std::min(n, il) <= iu && iu <= n)}},
        [&](const Context& context) {
          if (Query{n, jobz == 'V' ? 1 + (6 + Index{2} * n) * n : 0}.is_answered(spaces...)) return 0;
          const Subset subset = by_place ? Subset{il - 1, iu} : by_value ? Subset{.above = vl, .up_to = vu} : Subset{};
          const Triangular<T> first = triangle_of(call.matrix(a, n, n, lda), uplo);
          const MatrixView<T> vectors = first.matrix.col_range(0, jobz == 'V' ? n : 0);
          const CountedOutcome outcome =
              itype ? hermitian_eigen(context, first, triangle_of(call.matrix(b, n, n, ldb), uplo), vector_view(w, n),
                                      vectors, subset, static_cast<Pencil>(*itype - 1))
                    : hermitian_eigen(context, first, vector_view(w, n), vectors, subset);
          if (found != nullptr) *found = static_cast<Int>(outcome.count);
          return outcome.ok() ? 0 : netlib::spoil(vector_view(w, n), outcome.index() >= 0 ? n + info_of(outcome) : 1);
        });
  }
};

template <Scalar T>
Int syevd(const Call& call, Job jobz, Uplo uplo, Int n, T* a, Int lda, Real<T>* w, auto... spaces) {
  return HermitianProblem<T>{jobz, uplo, n, a, lda, w}.solve(call, spaces...);
}

template <Scalar T>
Int syevd_gpu(const Call& call, Job jobz, Uplo uplo, Int n, T* a, Int lda, Real<T>* w, T* /*wa*/, Int /*ldwa*/,
              auto... spaces) {
  return syevd(call, jobz, uplo, n, a, lda, w, spaces...);
}

template <Scalar T>
Int syevdx(const Call& call, Job jobz, Range range, Uplo uplo, Int n, T* a, Int lda, Real<T> vl, Real<T> vu, Int il,
           Int iu, Int* found, Real<T>* w, auto... spaces) {
  return HermitianProblem<T>{jobz, uplo, n, a, lda, w, std::nullopt, nullptr, 0, range, vl, vu, il, iu, found}.solve(
      call, spaces...);
}

template <Scalar T>
Int syevdx_gpu(const Call& call, Job jobz, Range range, Uplo uplo, Int n, T* a, Int lda, Real<T> vl, Real<T> vu, Int il,
               Int iu, Int* found, Real<T>* w, T* /*wa*/, Int /*ldwa*/, auto... spaces) {
  return syevdx(call, jobz, range, uplo, n, a, lda, vl, vu, il, iu, found, w, spaces...);
}

template <Scalar T>
Int sygvd(const Call& call, Int itype, Job jobz, Uplo uplo, Int n, T* a, Int lda, T* b, Int ldb, Real<T>* w,
          auto... spaces) {
  return HermitianProblem<T>{jobz, uplo, n, a, lda, w, itype, b, ldb}.solve(call, spaces...);
}

template <Scalar T>
Int sygvdx(const Call& call, Int itype, Job jobz, Range range, Uplo uplo, Int n, T* a, Int lda, T* b, Int ldb,
           Real<T> vl, Real<T> vu, Int il, Int iu, Int* found, Real<T>* w, auto... spaces) {
  return HermitianProblem<T>{jobz, uplo, n, a, lda, w, itype, b, ldb, range, vl, vu, il, iu, found}.solve(call,
                                                                                                          spaces...);
}

// These have LAPACK's arguments, and run on the host.

template <auto Routine>
Int as_in_lapack(const Call& call, auto... arguments) {
  Int info = 0;
  Routine(call, arguments..., &info);
  return info;
}

template <Scalar T>
Int geev(const Call& call, Letter jobvl, Letter jobvr, Int n, T* a, auto... rest) {
  if constexpr (RealScalar<T>)
    return as_in_lapack<netlib::RealGeneral<T>::geev>(call, jobvl, jobvr, n, a, rest...);
  else
    return as_in_lapack<netlib::ComplexGeneral<T>::geev>(call, jobvl, jobvr, n, a, rest...);
}

template <Scalar T>
Int gesvd(const Call& call, Letter jobu, Letter jobvt, Int m, Int n, T* a, auto... rest) {
  if constexpr (RealScalar<T>)
    return as_in_lapack<netlib::gesvd<T>>(call, jobu, jobvt, m, n, a, rest...);
  else
    return as_in_lapack<netlib::gesvd<T, void>>(call, jobu, jobvt, m, n, a, rest...);
}

template <Scalar T>
Int gesdd(const Call& call, Letter jobz, Int m, Int n, T* a, auto... rest) {
  if constexpr (RealScalar<T>)
    return as_in_lapack<netlib::gesdd<T, Int>>(call, jobz, m, n, a, rest...);
  else
    return as_in_lapack<netlib::gesdd<T, void, Int>>(call, jobz, m, n, a, rest...);
}

}  // namespace

TILEWORK_MAGMA_TWO(magma_ssyevd, magma_dsyevd, 11, syevd)
TILEWORK_MAGMA_TWO(magma_cheevd, magma_zheevd, 13, syevd)
TILEWORK_MAGMA_TWO(magma_ssyevd_m, magma_dsyevd_m, 12, syevd)
TILEWORK_MAGMA_TWO(magma_cheevd_m, magma_zheevd_m, 14, syevd)
TILEWORK_MAGMA_TWO(magma_ssyevd_gpu, magma_dsyevd_gpu, 13, syevd_gpu)
TILEWORK_MAGMA_TWO(magma_cheevd_gpu, magma_zheevd_gpu, 15, syevd_gpu)
TILEWORK_MAGMA_TWO(magma_ssyevdx, magma_dsyevdx, 17, syevdx)
TILEWORK_MAGMA_TWO(magma_cheevdx, magma_zheevdx, 19, syevdx)
TILEWORK_MAGMA_TWO(magma_ssyevdx_m, magma_dsyevdx_m, 18, syevdx)
TILEWORK_MAGMA_TWO(magma_cheevdx_m, magma_zheevdx_m, 20, syevdx)
TILEWORK_MAGMA_TWO(magma_ssyevdx_gpu, magma_dsyevdx_gpu, 19, syevdx_gpu)
TILEWORK_MAGMA_TWO(magma_cheevdx_gpu, magma_zheevdx_gpu, 21, syevdx_gpu)
TILEWORK_MAGMA_TWO(magma_ssygvd, magma_dsygvd, 14, sygvd)
TILEWORK_MAGMA_TWO(magma_chegvd, magma_zhegvd, 16, sygvd)
TILEWORK_MAGMA_TWO(magma_ssygvd_m, magma_dsygvd_m, 15, sygvd)
TILEWORK_MAGMA_TWO(magma_chegvd_m, magma_zhegvd_m, 17, sygvd)
TILEWORK_MAGMA_TWO(magma_ssygvdx, magma_dsygvdx, 20, sygvdx)
TILEWORK_MAGMA_TWO(magma_chegvdx, magma_zhegvdx, 22, sygvdx)
TILEWORK_MAGMA_TWO(magma_ssygvdx_m, magma_dsygvdx_m, 21, sygvdx)
TILEWORK_MAGMA_TWO(magma_chegvdx_m, magma_zhegvdx_m, 23, sygvdx)
TILEWORK_MAGMA_TWO(magma_sgeev, magma_dgeev, 14, geev)
TILEWORK_MAGMA_TWO(magma_sgeev_m, magma_dgeev_m, 14, geev)
TILEWORK_MAGMA_TWO(magma_cgeev, magma_zgeev, 14, geev)
TILEWORK_MAGMA_TWO(magma_cgeev_m, magma_zgeev_m, 14, geev)
TILEWORK_MAGMA_TWO(magma_sgesvd, magma_dgesvd, 14, gesvd)
TILEWORK_MAGMA_TWO(magma_cgesvd, magma_zgesvd, 15, gesvd)
TILEWORK_MAGMA_TWO(magma_sgesdd, magma_dgesdd, 14, gesdd)
TILEWORK_MAGMA_TWO(magma_cgesdd, magma_zgesdd, 15, gesdd)

}  // namespace tilework::magma
