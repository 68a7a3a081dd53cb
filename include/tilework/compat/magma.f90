! MAGMA's Fortran module, for matrices in host memory. Compile this file with your program, and link libtilework_magma.
! Each routine has the arguments of its namesake in magma_v2.h, with LAPACK's letters for the options.
module magma
  implicit none

  external :: magmaf_init, magmaf_finalize, magmaf_print_environment, magmaf_getdevice, magmaf_setdevice, magmaf_wtime
  external :: magmaf_sgetrf, magmaf_dgetrf, magmaf_cgetrf, magmaf_zgetrf
  external :: magmaf_sgetrf_m, magmaf_dgetrf_m, magmaf_cgetrf_m, magmaf_zgetrf_m
  external :: magmaf_sgesv, magmaf_dgesv, magmaf_cgesv, magmaf_zgesv
  external :: magmaf_spotrf, magmaf_dpotrf, magmaf_cpotrf, magmaf_zpotrf
  external :: magmaf_spotrf_m, magmaf_dpotrf_m, magmaf_cpotrf_m, magmaf_zpotrf_m
  external :: magmaf_sposv, magmaf_dposv, magmaf_cposv, magmaf_zposv
  external :: magmaf_sgeqrf, magmaf_dgeqrf, magmaf_cgeqrf, magmaf_zgeqrf
  external :: magmaf_sgeqrf_m, magmaf_dgeqrf_m, magmaf_cgeqrf_m, magmaf_zgeqrf_m
  external :: magmaf_sorgqr2, magmaf_dorgqr2, magmaf_cungqr2, magmaf_zungqr2
  external :: magmaf_sgels, magmaf_dgels, magmaf_cgels, magmaf_zgels
  external :: magmaf_sgeqp3, magmaf_dgeqp3
  external :: magmaf_cgeqp3, magmaf_zgeqp3
  external :: magmaf_ssyevd, magmaf_dsyevd
  external :: magmaf_cheevd, magmaf_zheevd
  external :: magmaf_ssyevd_m, magmaf_dsyevd_m
  external :: magmaf_cheevd_m, magmaf_zheevd_m
  external :: magmaf_ssyevdx, magmaf_dsyevdx
  external :: magmaf_cheevdx, magmaf_zheevdx
  external :: magmaf_ssyevdx_m, magmaf_dsyevdx_m
  external :: magmaf_cheevdx_m, magmaf_zheevdx_m
  external :: magmaf_ssygvd, magmaf_dsygvd
  external :: magmaf_chegvd, magmaf_zhegvd
  external :: magmaf_ssygvd_m, magmaf_dsygvd_m
  external :: magmaf_chegvd_m, magmaf_zhegvd_m
  external :: magmaf_ssygvdx, magmaf_dsygvdx
  external :: magmaf_chegvdx, magmaf_zhegvdx
  external :: magmaf_ssygvdx_m, magmaf_dsygvdx_m
  external :: magmaf_chegvdx_m, magmaf_zhegvdx_m
  external :: magmaf_sgeev, magmaf_dgeev
  external :: magmaf_sgeev_m, magmaf_dgeev_m
  external :: magmaf_cgeev, magmaf_zgeev
  external :: magmaf_cgeev_m, magmaf_zgeev_m
  external :: magmaf_sgesvd, magmaf_dgesvd
  external :: magmaf_cgesvd, magmaf_zgesvd
  external :: magmaf_sgesdd, magmaf_dgesdd
  external :: magmaf_cgesdd, magmaf_zgesdd

  integer, external :: magmaf_num_gpus
  integer, external :: magmaf_get_spotrf_nb, magmaf_get_dpotrf_nb, magmaf_get_cpotrf_nb, magmaf_get_zpotrf_nb
  integer, external :: magmaf_get_sgetri_nb, magmaf_get_dgetri_nb, magmaf_get_cgetri_nb, magmaf_get_zgetri_nb
  integer, external :: magmaf_get_sgehrd_nb, magmaf_get_dgehrd_nb, magmaf_get_cgehrd_nb, magmaf_get_zgehrd_nb
  integer, external :: magmaf_get_ssytrd_nb, magmaf_get_dsytrd_nb, magmaf_get_chetrd_nb, magmaf_get_zhetrd_nb
  integer, external :: magmaf_get_ssygst_nb, magmaf_get_dsygst_nb, magmaf_get_chegst_nb, magmaf_get_zhegst_nb
  integer, external :: magmaf_get_sgetrf_nb, magmaf_get_dgetrf_nb, magmaf_get_cgetrf_nb, magmaf_get_zgetrf_nb
  integer, external :: magmaf_get_sgeqrf_nb, magmaf_get_dgeqrf_nb, magmaf_get_cgeqrf_nb, magmaf_get_zgeqrf_nb
  integer, external :: magmaf_get_sgeqp3_nb, magmaf_get_dgeqp3_nb, magmaf_get_cgeqp3_nb, magmaf_get_zgeqp3_nb
  integer, external :: magmaf_get_sgelqf_nb, magmaf_get_dgelqf_nb, magmaf_get_cgelqf_nb, magmaf_get_zgelqf_nb
  integer, external :: magmaf_get_sgebrd_nb, magmaf_get_dgebrd_nb, magmaf_get_cgebrd_nb, magmaf_get_zgebrd_nb
  integer, external :: magmaf_get_sgesvd_nb, magmaf_get_dgesvd_nb, magmaf_get_cgesvd_nb, magmaf_get_zgesvd_nb
end module magma
