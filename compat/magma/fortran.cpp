// The routines of the Fortran module. Each reads its arguments from their addresses, and calls its C namesake.
#include "export.hpp"

namespace tilework::magma {
namespace {

/// The first constant of an option's family.
template <class T>
constexpr int family = std::same_as<T, magma_trans_t>  ? int{MagmaNoTrans}
                       : std::same_as<T, magma_uplo_t> ? int{MagmaUpper}
                       : std::same_as<T, magma_diag_t> ? int{MagmaNonUnit}
                       : std::same_as<T, magma_side_t> ? int{MagmaLeft}
                       : std::same_as<T, magma_vec_t>  ? int{MagmaNoVec}
                                                       : int{MagmaRangeAll};

/// Fortran gives an option as a letter, and keeps a queue or an address on the device in an integer.
template <class T>
T read(void* address, bool is_on_device) {
  if constexpr (std::is_enum_v<T>) {
    const char letter = *static_cast<const char*>(address);
    return static_cast<T>(
        constant_of(std::same_as<T, magma_uplo_t> && std::toupper(letter) == 'F' ? 'G' : letter, family<T>));
  } else if constexpr (std::is_pointer_v<T> && !std::same_as<T, magma_queue_t>) {
    return static_cast<T>(is_on_device ? *static_cast<void**>(address) : address);
  } else {
    return *static_cast<const T*>(address);
  }
}

/// `OnDevice` are the places, from 1, of the arrays that lie on the device.
template <auto Routine, std::size_t... OnDevice>
struct FortranEntry;

template <class Result, class... Parameters, Result (*Routine)(Parameters...), std::size_t... OnDevice>
struct FortranEntry<Routine, OnDevice...> {
  template <class Parameter>
  using Passed = void*;
  using Signature = Result(Passed<Parameters>...);

  static constexpr bool is_on_device([[maybe_unused]] std::size_t place) { return ((place == OnDevice) || ...); }

  static Result call(const char* /*symbol*/, Passed<Parameters>... addresses) {
    return [&]<std::size_t... K>(std::index_sequence<K...>) {
      return Routine(read<Parameters>(addresses, is_on_device(K + 1))...);
    }(std::index_sequence_for<Parameters...>());
  }
};

/// A negative count is refused as too large.
template <class T>
Int allocate(void** memory, const Int* count) {
  return magma_malloc(memory, *count < 0 ? SIZE_MAX : static_cast<std::size_t>(*count) * sizeof(T));
}

}  // namespace

/// tools/fortran_module.py writes the module's interfaces from the uses of this.
#define TILEWORK_MAGMAF(symbol, ...) TILEWORK_DEFINE(symbol, FortranEntry<__VA_ARGS__>)

extern "C" void magmaf_init_() { magma_init(); }
extern "C" void magmaf_finalize_() { magma_finalize(); }
extern "C" void magmaf_print_environment_() { magma_print_environment(); }
extern "C" Int magmaf_num_gpus_() { return magma_num_gpus(); }
extern "C" void magmaf_getdevice_(Int* device) { magma_getdevice(device); }
extern "C" void magmaf_setdevice_(const Int* device) { magma_setdevice(*device); }
extern "C" void magmaf_wtime_(double* seconds) { *seconds = magma_wtime(); }
extern "C" Int magmaf_free_(void* const* memory) { return magma_free(*memory); }
extern "C" Int magmaf_malloc_(void** memory, const Int* count) { return allocate<std::byte>(memory, count); }
extern "C" Int magmaf_imalloc_(void** memory, const Int* count) { return allocate<Int>(memory, count); }
extern "C" Int magmaf_smalloc_(void** memory, const Int* count) { return allocate<float>(memory, count); }
extern "C" Int magmaf_dmalloc_(void** memory, const Int* count) { return allocate<double>(memory, count); }
extern "C" Int magmaf_cmalloc_(void** memory, const Int* count) { return allocate<C64>(memory, count); }
extern "C" Int magmaf_zmalloc_(void** memory, const Int* count) { return allocate<C128>(memory, count); }

TILEWORK_MAGMAF(magmaf_sgetrf_, magma_sgetrf)
TILEWORK_MAGMAF(magmaf_dgetrf_, magma_dgetrf)
TILEWORK_MAGMAF(magmaf_cgetrf_, magma_cgetrf)
TILEWORK_MAGMAF(magmaf_zgetrf_, magma_zgetrf)
TILEWORK_MAGMAF(magmaf_sgetrf_m_, magma_sgetrf_m)
TILEWORK_MAGMAF(magmaf_dgetrf_m_, magma_dgetrf_m)
TILEWORK_MAGMAF(magmaf_cgetrf_m_, magma_cgetrf_m)
TILEWORK_MAGMAF(magmaf_zgetrf_m_, magma_zgetrf_m)
TILEWORK_MAGMAF(magmaf_sgesv_, magma_sgesv)
TILEWORK_MAGMAF(magmaf_dgesv_, magma_dgesv)
TILEWORK_MAGMAF(magmaf_cgesv_, magma_cgesv)
TILEWORK_MAGMAF(magmaf_zgesv_, magma_zgesv)
TILEWORK_MAGMAF(magmaf_spotrf_, magma_spotrf)
TILEWORK_MAGMAF(magmaf_dpotrf_, magma_dpotrf)
TILEWORK_MAGMAF(magmaf_cpotrf_, magma_cpotrf)
TILEWORK_MAGMAF(magmaf_zpotrf_, magma_zpotrf)
TILEWORK_MAGMAF(magmaf_spotrf_m_, magma_spotrf_m)
TILEWORK_MAGMAF(magmaf_dpotrf_m_, magma_dpotrf_m)
TILEWORK_MAGMAF(magmaf_cpotrf_m_, magma_cpotrf_m)
TILEWORK_MAGMAF(magmaf_zpotrf_m_, magma_zpotrf_m)
TILEWORK_MAGMAF(magmaf_sposv_, magma_sposv)
TILEWORK_MAGMAF(magmaf_dposv_, magma_dposv)
TILEWORK_MAGMAF(magmaf_cposv_, magma_cposv)
TILEWORK_MAGMAF(magmaf_zposv_, magma_zposv)
TILEWORK_MAGMAF(magmaf_sgeqrf_, magma_sgeqrf)
TILEWORK_MAGMAF(magmaf_dgeqrf_, magma_dgeqrf)
TILEWORK_MAGMAF(magmaf_cgeqrf_, magma_cgeqrf)
TILEWORK_MAGMAF(magmaf_zgeqrf_, magma_zgeqrf)
TILEWORK_MAGMAF(magmaf_sgeqrf_m_, magma_sgeqrf_m)
TILEWORK_MAGMAF(magmaf_dgeqrf_m_, magma_dgeqrf_m)
TILEWORK_MAGMAF(magmaf_cgeqrf_m_, magma_cgeqrf_m)
TILEWORK_MAGMAF(magmaf_zgeqrf_m_, magma_zgeqrf_m)
TILEWORK_MAGMAF(magmaf_sorgqr2_, magma_sorgqr2)
TILEWORK_MAGMAF(magmaf_dorgqr2_, magma_dorgqr2)
TILEWORK_MAGMAF(magmaf_cungqr2_, magma_cungqr2)
TILEWORK_MAGMAF(magmaf_zungqr2_, magma_zungqr2)
TILEWORK_MAGMAF(magmaf_sgels_, magma_sgels)
TILEWORK_MAGMAF(magmaf_dgels_, magma_dgels)
TILEWORK_MAGMAF(magmaf_cgels_, magma_cgels)
TILEWORK_MAGMAF(magmaf_zgels_, magma_zgels)
TILEWORK_MAGMAF(magmaf_sgeqp3_, magma_sgeqp3)
TILEWORK_MAGMAF(magmaf_dgeqp3_, magma_dgeqp3)
TILEWORK_MAGMAF(magmaf_cgeqp3_, magma_cgeqp3)
TILEWORK_MAGMAF(magmaf_zgeqp3_, magma_zgeqp3)
TILEWORK_MAGMAF(magmaf_ssyevd_, magma_ssyevd)
TILEWORK_MAGMAF(magmaf_dsyevd_, magma_dsyevd)
TILEWORK_MAGMAF(magmaf_cheevd_, magma_cheevd)
TILEWORK_MAGMAF(magmaf_zheevd_, magma_zheevd)
TILEWORK_MAGMAF(magmaf_ssyevd_m_, magma_ssyevd_m)
TILEWORK_MAGMAF(magmaf_dsyevd_m_, magma_dsyevd_m)
TILEWORK_MAGMAF(magmaf_cheevd_m_, magma_cheevd_m)
TILEWORK_MAGMAF(magmaf_zheevd_m_, magma_zheevd_m)
TILEWORK_MAGMAF(magmaf_ssyevdx_, magma_ssyevdx)
TILEWORK_MAGMAF(magmaf_dsyevdx_, magma_dsyevdx)
TILEWORK_MAGMAF(magmaf_cheevdx_, magma_cheevdx)
TILEWORK_MAGMAF(magmaf_zheevdx_, magma_zheevdx)
TILEWORK_MAGMAF(magmaf_ssyevdx_m_, magma_ssyevdx_m)
TILEWORK_MAGMAF(magmaf_dsyevdx_m_, magma_dsyevdx_m)
TILEWORK_MAGMAF(magmaf_cheevdx_m_, magma_cheevdx_m)
TILEWORK_MAGMAF(magmaf_zheevdx_m_, magma_zheevdx_m)
TILEWORK_MAGMAF(magmaf_ssygvd_, magma_ssygvd)
TILEWORK_MAGMAF(magmaf_dsygvd_, magma_dsygvd)
TILEWORK_MAGMAF(magmaf_chegvd_, magma_chegvd)
TILEWORK_MAGMAF(magmaf_zhegvd_, magma_zhegvd)
TILEWORK_MAGMAF(magmaf_ssygvd_m_, magma_ssygvd_m)
TILEWORK_MAGMAF(magmaf_dsygvd_m_, magma_dsygvd_m)
TILEWORK_MAGMAF(magmaf_chegvd_m_, magma_chegvd_m)
TILEWORK_MAGMAF(magmaf_zhegvd_m_, magma_zhegvd_m)
TILEWORK_MAGMAF(magmaf_ssygvdx_, magma_ssygvdx)
TILEWORK_MAGMAF(magmaf_dsygvdx_, magma_dsygvdx)
TILEWORK_MAGMAF(magmaf_chegvdx_, magma_chegvdx)
TILEWORK_MAGMAF(magmaf_zhegvdx_, magma_zhegvdx)
TILEWORK_MAGMAF(magmaf_ssygvdx_m_, magma_ssygvdx_m)
TILEWORK_MAGMAF(magmaf_dsygvdx_m_, magma_dsygvdx_m)
TILEWORK_MAGMAF(magmaf_chegvdx_m_, magma_chegvdx_m)
TILEWORK_MAGMAF(magmaf_zhegvdx_m_, magma_zhegvdx_m)
TILEWORK_MAGMAF(magmaf_sgeev_, magma_sgeev)
TILEWORK_MAGMAF(magmaf_dgeev_, magma_dgeev)
TILEWORK_MAGMAF(magmaf_sgeev_m_, magma_sgeev_m)
TILEWORK_MAGMAF(magmaf_dgeev_m_, magma_dgeev_m)
TILEWORK_MAGMAF(magmaf_cgeev_, magma_cgeev)
TILEWORK_MAGMAF(magmaf_zgeev_, magma_zgeev)
TILEWORK_MAGMAF(magmaf_cgeev_m_, magma_cgeev_m)
TILEWORK_MAGMAF(magmaf_zgeev_m_, magma_zgeev_m)
TILEWORK_MAGMAF(magmaf_sgesvd_, magma_sgesvd)
TILEWORK_MAGMAF(magmaf_dgesvd_, magma_dgesvd)
TILEWORK_MAGMAF(magmaf_cgesvd_, magma_cgesvd)
TILEWORK_MAGMAF(magmaf_zgesvd_, magma_zgesvd)
TILEWORK_MAGMAF(magmaf_sgesdd_, magma_sgesdd)
TILEWORK_MAGMAF(magmaf_dgesdd_, magma_dgesdd)
TILEWORK_MAGMAF(magmaf_cgesdd_, magma_cgesdd)
TILEWORK_MAGMAF(magmaf_zgesdd_, magma_zgesdd)
TILEWORK_MAGMAF(magmaf_get_spotrf_nb_, magma_get_spotrf_nb)
TILEWORK_MAGMAF(magmaf_get_dpotrf_nb_, magma_get_dpotrf_nb)
TILEWORK_MAGMAF(magmaf_get_cpotrf_nb_, magma_get_cpotrf_nb)
TILEWORK_MAGMAF(magmaf_get_zpotrf_nb_, magma_get_zpotrf_nb)
TILEWORK_MAGMAF(magmaf_get_sgetri_nb_, magma_get_sgetri_nb)
TILEWORK_MAGMAF(magmaf_get_dgetri_nb_, magma_get_dgetri_nb)
TILEWORK_MAGMAF(magmaf_get_cgetri_nb_, magma_get_cgetri_nb)
TILEWORK_MAGMAF(magmaf_get_zgetri_nb_, magma_get_zgetri_nb)
TILEWORK_MAGMAF(magmaf_get_sgehrd_nb_, magma_get_sgehrd_nb)
TILEWORK_MAGMAF(magmaf_get_dgehrd_nb_, magma_get_dgehrd_nb)
TILEWORK_MAGMAF(magmaf_get_cgehrd_nb_, magma_get_cgehrd_nb)
TILEWORK_MAGMAF(magmaf_get_zgehrd_nb_, magma_get_zgehrd_nb)
TILEWORK_MAGMAF(magmaf_get_ssytrd_nb_, magma_get_ssytrd_nb)
TILEWORK_MAGMAF(magmaf_get_dsytrd_nb_, magma_get_dsytrd_nb)
TILEWORK_MAGMAF(magmaf_get_chetrd_nb_, magma_get_chetrd_nb)
TILEWORK_MAGMAF(magmaf_get_zhetrd_nb_, magma_get_zhetrd_nb)
TILEWORK_MAGMAF(magmaf_get_ssygst_nb_, magma_get_ssygst_nb)
TILEWORK_MAGMAF(magmaf_get_dsygst_nb_, magma_get_dsygst_nb)
TILEWORK_MAGMAF(magmaf_get_chegst_nb_, magma_get_chegst_nb)
TILEWORK_MAGMAF(magmaf_get_zhegst_nb_, magma_get_zhegst_nb)
TILEWORK_MAGMAF(magmaf_get_sgetrf_nb_, magma_get_sgetrf_nb)
TILEWORK_MAGMAF(magmaf_get_dgetrf_nb_, magma_get_dgetrf_nb)
TILEWORK_MAGMAF(magmaf_get_cgetrf_nb_, magma_get_cgetrf_nb)
TILEWORK_MAGMAF(magmaf_get_zgetrf_nb_, magma_get_zgetrf_nb)
TILEWORK_MAGMAF(magmaf_get_sgeqrf_nb_, magma_get_sgeqrf_nb)
TILEWORK_MAGMAF(magmaf_get_dgeqrf_nb_, magma_get_dgeqrf_nb)
TILEWORK_MAGMAF(magmaf_get_cgeqrf_nb_, magma_get_cgeqrf_nb)
TILEWORK_MAGMAF(magmaf_get_zgeqrf_nb_, magma_get_zgeqrf_nb)
TILEWORK_MAGMAF(magmaf_get_sgeqp3_nb_, magma_get_sgeqp3_nb)
TILEWORK_MAGMAF(magmaf_get_dgeqp3_nb_, magma_get_dgeqp3_nb)
TILEWORK_MAGMAF(magmaf_get_cgeqp3_nb_, magma_get_cgeqp3_nb)
TILEWORK_MAGMAF(magmaf_get_zgeqp3_nb_, magma_get_zgeqp3_nb)
TILEWORK_MAGMAF(magmaf_get_sgelqf_nb_, magma_get_sgelqf_nb)
TILEWORK_MAGMAF(magmaf_get_dgelqf_nb_, magma_get_dgelqf_nb)
TILEWORK_MAGMAF(magmaf_get_cgelqf_nb_, magma_get_cgelqf_nb)
TILEWORK_MAGMAF(magmaf_get_zgelqf_nb_, magma_get_zgelqf_nb)
TILEWORK_MAGMAF(magmaf_get_sgebrd_nb_, magma_get_sgebrd_nb)
TILEWORK_MAGMAF(magmaf_get_dgebrd_nb_, magma_get_dgebrd_nb)
TILEWORK_MAGMAF(magmaf_get_cgebrd_nb_, magma_get_cgebrd_nb)
TILEWORK_MAGMAF(magmaf_get_zgebrd_nb_, magma_get_zgebrd_nb)
TILEWORK_MAGMAF(magmaf_get_sgesvd_nb_, magma_get_sgesvd_nb)
TILEWORK_MAGMAF(magmaf_get_dgesvd_nb_, magma_get_dgesvd_nb)
TILEWORK_MAGMAF(magmaf_get_cgesvd_nb_, magma_get_cgesvd_nb)
TILEWORK_MAGMAF(magmaf_get_zgesvd_nb_, magma_get_zgesvd_nb)
TILEWORK_MAGMAF(magmaf_queue_create_, magma_queue_create)
TILEWORK_MAGMAF(magmaf_queue_destroy_, magma_queue_destroy)
TILEWORK_MAGMAF(magmaf_queue_sync_, magma_queue_sync)
TILEWORK_MAGMAF(magmaf_ssetmatrix_, magma_ssetmatrix, 5)
TILEWORK_MAGMAF(magmaf_dsetmatrix_, magma_dsetmatrix, 5)
TILEWORK_MAGMAF(magmaf_csetmatrix_, magma_csetmatrix, 5)
TILEWORK_MAGMAF(magmaf_zsetmatrix_, magma_zsetmatrix, 5)
TILEWORK_MAGMAF(magmaf_sgetmatrix_, magma_sgetmatrix, 3)
TILEWORK_MAGMAF(magmaf_dgetmatrix_, magma_dgetmatrix, 3)
TILEWORK_MAGMAF(magmaf_cgetmatrix_, magma_cgetmatrix, 3)
TILEWORK_MAGMAF(magmaf_zgetmatrix_, magma_zgetmatrix, 3)
TILEWORK_MAGMAF(magmaf_scopymatrix_, magma_scopymatrix, 3, 5)
TILEWORK_MAGMAF(magmaf_dcopymatrix_, magma_dcopymatrix, 3, 5)
TILEWORK_MAGMAF(magmaf_ccopymatrix_, magma_ccopymatrix, 3, 5)
TILEWORK_MAGMAF(magmaf_zcopymatrix_, magma_zcopymatrix, 3, 5)
TILEWORK_MAGMAF(magmaf_ssetvector_, magma_ssetvector, 4)
TILEWORK_MAGMAF(magmaf_dsetvector_, magma_dsetvector, 4)
TILEWORK_MAGMAF(magmaf_csetvector_, magma_csetvector, 4)
TILEWORK_MAGMAF(magmaf_zsetvector_, magma_zsetvector, 4)
TILEWORK_MAGMAF(magmaf_sgetvector_, magma_sgetvector, 2)
TILEWORK_MAGMAF(magmaf_dgetvector_, magma_dgetvector, 2)
TILEWORK_MAGMAF(magmaf_cgetvector_, magma_cgetvector, 2)
TILEWORK_MAGMAF(magmaf_zgetvector_, magma_zgetvector, 2)
TILEWORK_MAGMAF(magmaf_scopyvector_, magma_scopyvector, 2, 4)
TILEWORK_MAGMAF(magmaf_dcopyvector_, magma_dcopyvector, 2, 4)
TILEWORK_MAGMAF(magmaf_ccopyvector_, magma_ccopyvector, 2, 4)
TILEWORK_MAGMAF(magmaf_zcopyvector_, magma_zcopyvector, 2, 4)
TILEWORK_MAGMAF(magmaf_sgemm_, magma_sgemm, 7, 9, 12)
TILEWORK_MAGMAF(magmaf_dgemm_, magma_dgemm, 7, 9, 12)
TILEWORK_MAGMAF(magmaf_cgemm_, magma_cgemm, 7, 9, 12)
TILEWORK_MAGMAF(magmaf_zgemm_, magma_zgemm, 7, 9, 12)
TILEWORK_MAGMAF(magmaf_sgemv_, magma_sgemv, 5, 7, 10)
TILEWORK_MAGMAF(magmaf_dgemv_, magma_dgemv, 5, 7, 10)
TILEWORK_MAGMAF(magmaf_cgemv_, magma_cgemv, 5, 7, 10)
TILEWORK_MAGMAF(magmaf_zgemv_, magma_zgemv, 5, 7, 10)
TILEWORK_MAGMAF(magmaf_strsm_, magma_strsm, 8, 10)
TILEWORK_MAGMAF(magmaf_dtrsm_, magma_dtrsm, 8, 10)
TILEWORK_MAGMAF(magmaf_ctrsm_, magma_ctrsm, 8, 10)
TILEWORK_MAGMAF(magmaf_ztrsm_, magma_ztrsm, 8, 10)
TILEWORK_MAGMAF(magmaf_ssytrf_, magma_ssytrf)
TILEWORK_MAGMAF(magmaf_dsytrf_, magma_dsytrf)
TILEWORK_MAGMAF(magmaf_chetrf_, magma_chetrf)
TILEWORK_MAGMAF(magmaf_zhetrf_, magma_zhetrf)
TILEWORK_MAGMAF(magmaf_sgetrf_gpu_, magma_sgetrf_gpu, 3)
TILEWORK_MAGMAF(magmaf_dgetrf_gpu_, magma_dgetrf_gpu, 3)
TILEWORK_MAGMAF(magmaf_cgetrf_gpu_, magma_cgetrf_gpu, 3)
TILEWORK_MAGMAF(magmaf_zgetrf_gpu_, magma_zgetrf_gpu, 3)
TILEWORK_MAGMAF(magmaf_sgetrf_nopiv_gpu_, magma_sgetrf_nopiv_gpu, 3)
TILEWORK_MAGMAF(magmaf_dgetrf_nopiv_gpu_, magma_dgetrf_nopiv_gpu, 3)
TILEWORK_MAGMAF(magmaf_cgetrf_nopiv_gpu_, magma_cgetrf_nopiv_gpu, 3)
TILEWORK_MAGMAF(magmaf_zgetrf_nopiv_gpu_, magma_zgetrf_nopiv_gpu, 3)
TILEWORK_MAGMAF(magmaf_sgetrs_gpu_, magma_sgetrs_gpu, 4, 7)
TILEWORK_MAGMAF(magmaf_dgetrs_gpu_, magma_dgetrs_gpu, 4, 7)
TILEWORK_MAGMAF(magmaf_cgetrs_gpu_, magma_cgetrs_gpu, 4, 7)
TILEWORK_MAGMAF(magmaf_zgetrs_gpu_, magma_zgetrs_gpu, 4, 7)
TILEWORK_MAGMAF(magmaf_sgesv_gpu_, magma_sgesv_gpu, 3, 6)
TILEWORK_MAGMAF(magmaf_dgesv_gpu_, magma_dgesv_gpu, 3, 6)
TILEWORK_MAGMAF(magmaf_cgesv_gpu_, magma_cgesv_gpu, 3, 6)
TILEWORK_MAGMAF(magmaf_zgesv_gpu_, magma_zgesv_gpu, 3, 6)
TILEWORK_MAGMAF(magmaf_sgetri_gpu_, magma_sgetri_gpu, 2, 5)
TILEWORK_MAGMAF(magmaf_dgetri_gpu_, magma_dgetri_gpu, 2, 5)
TILEWORK_MAGMAF(magmaf_cgetri_gpu_, magma_cgetri_gpu, 2, 5)
TILEWORK_MAGMAF(magmaf_zgetri_gpu_, magma_zgetri_gpu, 2, 5)
TILEWORK_MAGMAF(magmaf_spotrf_gpu_, magma_spotrf_gpu, 3)
TILEWORK_MAGMAF(magmaf_dpotrf_gpu_, magma_dpotrf_gpu, 3)
TILEWORK_MAGMAF(magmaf_cpotrf_gpu_, magma_cpotrf_gpu, 3)
TILEWORK_MAGMAF(magmaf_zpotrf_gpu_, magma_zpotrf_gpu, 3)
TILEWORK_MAGMAF(magmaf_spotrs_gpu_, magma_spotrs_gpu, 4, 6)
TILEWORK_MAGMAF(magmaf_dpotrs_gpu_, magma_dpotrs_gpu, 4, 6)
TILEWORK_MAGMAF(magmaf_cpotrs_gpu_, magma_cpotrs_gpu, 4, 6)
TILEWORK_MAGMAF(magmaf_zpotrs_gpu_, magma_zpotrs_gpu, 4, 6)
TILEWORK_MAGMAF(magmaf_sposv_gpu_, magma_sposv_gpu, 4, 6)
TILEWORK_MAGMAF(magmaf_dposv_gpu_, magma_dposv_gpu, 4, 6)
TILEWORK_MAGMAF(magmaf_cposv_gpu_, magma_cposv_gpu, 4, 6)
TILEWORK_MAGMAF(magmaf_zposv_gpu_, magma_zposv_gpu, 4, 6)
TILEWORK_MAGMAF(magmaf_ssytrf_gpu_, magma_ssytrf_gpu, 3)
TILEWORK_MAGMAF(magmaf_dsytrf_gpu_, magma_dsytrf_gpu, 3)
TILEWORK_MAGMAF(magmaf_chetrf_gpu_, magma_chetrf_gpu, 3)
TILEWORK_MAGMAF(magmaf_zhetrf_gpu_, magma_zhetrf_gpu, 3)
TILEWORK_MAGMAF(magmaf_sgeqrf2_gpu_, magma_sgeqrf2_gpu, 3)
TILEWORK_MAGMAF(magmaf_dgeqrf2_gpu_, magma_dgeqrf2_gpu, 3)
TILEWORK_MAGMAF(magmaf_cgeqrf2_gpu_, magma_cgeqrf2_gpu, 3)
TILEWORK_MAGMAF(magmaf_zgeqrf2_gpu_, magma_zgeqrf2_gpu, 3)
TILEWORK_MAGMAF(magmaf_sgeqrf_gpu_, magma_sgeqrf_gpu, 3, 6)
TILEWORK_MAGMAF(magmaf_dgeqrf_gpu_, magma_dgeqrf_gpu, 3, 6)
TILEWORK_MAGMAF(magmaf_cgeqrf_gpu_, magma_cgeqrf_gpu, 3, 6)
TILEWORK_MAGMAF(magmaf_zgeqrf_gpu_, magma_zgeqrf_gpu, 3, 6)
TILEWORK_MAGMAF(magmaf_sorgqr_gpu_, magma_sorgqr_gpu, 4, 7)
TILEWORK_MAGMAF(magmaf_dorgqr_gpu_, magma_dorgqr_gpu, 4, 7)
TILEWORK_MAGMAF(magmaf_cungqr_gpu_, magma_cungqr_gpu, 4, 7)
TILEWORK_MAGMAF(magmaf_zungqr_gpu_, magma_zungqr_gpu, 4, 7)
TILEWORK_MAGMAF(magmaf_sormqr_gpu_, magma_sormqr_gpu, 6, 9, 13)
TILEWORK_MAGMAF(magmaf_dormqr_gpu_, magma_dormqr_gpu, 6, 9, 13)
TILEWORK_MAGMAF(magmaf_cunmqr_gpu_, magma_cunmqr_gpu, 6, 9, 13)
TILEWORK_MAGMAF(magmaf_zunmqr_gpu_, magma_zunmqr_gpu, 6, 9, 13)
TILEWORK_MAGMAF(magmaf_sgeqrs_gpu_, magma_sgeqrs_gpu, 4, 7, 8)
TILEWORK_MAGMAF(magmaf_dgeqrs_gpu_, magma_dgeqrs_gpu, 4, 7, 8)
TILEWORK_MAGMAF(magmaf_cgeqrs_gpu_, magma_cgeqrs_gpu, 4, 7, 8)
TILEWORK_MAGMAF(magmaf_zgeqrs_gpu_, magma_zgeqrs_gpu, 4, 7, 8)
TILEWORK_MAGMAF(magmaf_sgels_gpu_, magma_sgels_gpu, 5, 7)
TILEWORK_MAGMAF(magmaf_dgels_gpu_, magma_dgels_gpu, 5, 7)
TILEWORK_MAGMAF(magmaf_cgels_gpu_, magma_cgels_gpu, 5, 7)
TILEWORK_MAGMAF(magmaf_zgels_gpu_, magma_zgels_gpu, 5, 7)
TILEWORK_MAGMAF(magmaf_ssyevd_gpu_, magma_ssyevd_gpu, 4)
TILEWORK_MAGMAF(magmaf_dsyevd_gpu_, magma_dsyevd_gpu, 4)
TILEWORK_MAGMAF(magmaf_cheevd_gpu_, magma_cheevd_gpu, 4)
TILEWORK_MAGMAF(magmaf_zheevd_gpu_, magma_zheevd_gpu, 4)
TILEWORK_MAGMAF(magmaf_ssyevdx_gpu_, magma_ssyevdx_gpu, 5)
TILEWORK_MAGMAF(magmaf_dsyevdx_gpu_, magma_dsyevdx_gpu, 5)
TILEWORK_MAGMAF(magmaf_cheevdx_gpu_, magma_cheevdx_gpu, 5)
TILEWORK_MAGMAF(magmaf_zheevdx_gpu_, magma_zheevdx_gpu, 5)

}  // namespace tilework::magma
