// The routines of the Fortran module. Each reads its arguments from their addresses, and calls its C namesake.
#include "export.hpp"

namespace tilework::magma {
namespace {

/// Becomes whatever the C routine takes. Fortran gives an option as a letter.
struct Address {
  template <class T>
  operator T() const {  // NOLINT(google-explicit-constructor)
    if constexpr (std::is_pointer_v<T>) {
      return static_cast<T>(address);
    } else if constexpr (std::is_enum_v<T>) {
      constexpr int first = std::same_as<T, magma_trans_t>  ? int{MagmaNoTrans}
                            : std::same_as<T, magma_uplo_t> ? int{MagmaUpper}
                            : std::same_as<T, magma_vec_t>  ? int{MagmaNoVec}
                                                            : int{MagmaRangeAll};
      return static_cast<T>(constant_of(*static_cast<const char*>(address), first));
    } else {
      return *static_cast<const T*>(address);
    }
  }

  void* address;
};

template <auto Routine>
struct FortranEntry;

/// A subroutine ignores the result.
template <class... Parameters, Int (*Routine)(Parameters...)>
struct FortranEntry<Routine> {
  template <class Parameter>
  using Passed = void*;
  using Signature = Int(Passed<Parameters>...);

  static Int call(const char* /*symbol*/, Passed<Parameters>... addresses) { return Routine(Address{addresses}...); }
};

}  // namespace

#define TILEWORK_MAGMAF(symbol, c_symbol) TILEWORK_DEFINE(symbol, FortranEntry<c_symbol>)

extern "C" void magmaf_init_() { magma_init(); }
extern "C" void magmaf_finalize_() { magma_finalize(); }
extern "C" void magmaf_print_environment_() { magma_print_environment(); }
extern "C" Int magmaf_num_gpus_() { return magma_num_gpus(); }
extern "C" void magmaf_getdevice_(Int* device) { magma_getdevice(device); }
extern "C" void magmaf_setdevice_(const Int* device) { magma_setdevice(*device); }
extern "C" void magmaf_wtime_(double* seconds) { *seconds = magma_wtime(); }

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

}  // namespace tilework::magma
