! MAGMA's Fortran module. Compile this file with your program, and link libtilework_magma.
! Each routine has the arguments of its namesake in magma_v2.h, with LAPACK's letters for the options.
! A queue, or an array on the device, is an integer(c_intptr_t). Written by tools/fortran_module.py.
module magma
  use, intrinsic :: iso_c_binding, only: c_double, c_float, c_intptr_t
  implicit none
  private :: c_double, c_float, c_intptr_t

  character, parameter :: MagmaNoTrans = 'N'
  character, parameter :: MagmaTrans = 'T'
  character, parameter :: MagmaConjTrans = 'C'
  character, parameter :: MagmaUpper = 'U'
  character, parameter :: MagmaLower = 'L'
  character, parameter :: MagmaFull = 'F'
  character, parameter :: MagmaNonUnit = 'N'
  character, parameter :: MagmaUnit = 'U'
  character, parameter :: MagmaLeft = 'L'
  character, parameter :: MagmaRight = 'R'
  character, parameter :: MagmaNoVec = 'N'
  character, parameter :: MagmaVec = 'V'
  character, parameter :: MagmaIVec = 'I'
  character, parameter :: MagmaAllVec = 'A'
  character, parameter :: MagmaSomeVec = 'S'
  character, parameter :: MagmaOverwriteVec = 'O'
  character, parameter :: MagmaRangeAll = 'A'
  character, parameter :: MagmaRangeV = 'V'
  character, parameter :: MagmaRangeI = 'I'

  interface
    subroutine magmaf_init()
    end subroutine
    subroutine magmaf_finalize()
    end subroutine
    subroutine magmaf_print_environment()
    end subroutine
    integer function magmaf_num_gpus()
    end function
    subroutine magmaf_getdevice(device)
      integer :: device
    end subroutine
    subroutine magmaf_setdevice(device)
      integer :: device
    end subroutine
    subroutine magmaf_wtime(seconds)
      import
      real(c_double) :: seconds
    end subroutine
    integer function magmaf_free(memory)
      import
      integer(c_intptr_t) :: memory
    end function
    integer function magmaf_malloc(memory, count)
      import
      integer(c_intptr_t) :: memory
      integer :: count
    end function
    integer function magmaf_imalloc(memory, count)
      import
      integer(c_intptr_t) :: memory
      integer :: count
    end function
    integer function magmaf_smalloc(memory, count)
      import
      integer(c_intptr_t) :: memory
      integer :: count
    end function
    integer function magmaf_dmalloc(memory, count)
      import
      integer(c_intptr_t) :: memory
      integer :: count
    end function
    integer function magmaf_cmalloc(memory, count)
      import
      integer(c_intptr_t) :: memory
      integer :: count
    end function
    integer function magmaf_zmalloc(memory, count)
      import
      integer(c_intptr_t) :: memory
      integer :: count
    end function
    subroutine magmaf_sgetrf(m, n, a, lda, ipiv, info)
      import
      integer :: m, n, lda, ipiv(*), info
      real(c_float) :: a(*)
    end subroutine
    subroutine magmaf_dgetrf(m, n, a, lda, ipiv, info)
      import
      integer :: m, n, lda, ipiv(*), info
      real(c_double) :: a(*)
    end subroutine
    subroutine magmaf_cgetrf(m, n, a, lda, ipiv, info)
      import
      integer :: m, n, lda, ipiv(*), info
      complex(c_float) :: a(*)
    end subroutine
    subroutine magmaf_zgetrf(m, n, a, lda, ipiv, info)
      import
      integer :: m, n, lda, ipiv(*), info
      complex(c_double) :: a(*)
    end subroutine
    subroutine magmaf_sgetrf_m(ngpu, m, n, a, lda, ipiv, info)
      import
      integer :: ngpu, m, n, lda, ipiv(*), info
      real(c_float) :: a(*)
    end subroutine
    subroutine magmaf_dgetrf_m(ngpu, m, n, a, lda, ipiv, info)
      import
      integer :: ngpu, m, n, lda, ipiv(*), info
      real(c_double) :: a(*)
    end subroutine
    subroutine magmaf_cgetrf_m(ngpu, m, n, a, lda, ipiv, info)
      import
      integer :: ngpu, m, n, lda, ipiv(*), info
      complex(c_float) :: a(*)
    end subroutine
    subroutine magmaf_zgetrf_m(ngpu, m, n, a, lda, ipiv, info)
      import
      integer :: ngpu, m, n, lda, ipiv(*), info
      complex(c_double) :: a(*)
    end subroutine
    subroutine magmaf_sgesv(n, nrhs, a, lda, ipiv, b, ldb, info)
      import
      integer :: n, nrhs, lda, ipiv(*), ldb, info
      real(c_float) :: a(*), b(*)
    end subroutine
    subroutine magmaf_dgesv(n, nrhs, a, lda, ipiv, b, ldb, info)
      import
      integer :: n, nrhs, lda, ipiv(*), ldb, info
      real(c_double) :: a(*), b(*)
    end subroutine
    subroutine magmaf_cgesv(n, nrhs, a, lda, ipiv, b, ldb, info)
      import
      integer :: n, nrhs, lda, ipiv(*), ldb, info
      complex(c_float) :: a(*), b(*)
    end subroutine
    subroutine magmaf_zgesv(n, nrhs, a, lda, ipiv, b, ldb, info)
      import
      integer :: n, nrhs, lda, ipiv(*), ldb, info
      complex(c_double) :: a(*), b(*)
    end subroutine
    subroutine magmaf_spotrf(uplo, n, a, lda, info)
      import
      character :: uplo
      integer :: n, lda, info
      real(c_float) :: a(*)
    end subroutine
    subroutine magmaf_dpotrf(uplo, n, a, lda, info)
      import
      character :: uplo
      integer :: n, lda, info
      real(c_double) :: a(*)
    end subroutine
    subroutine magmaf_cpotrf(uplo, n, a, lda, info)
      import
      character :: uplo
      integer :: n, lda, info
      complex(c_float) :: a(*)
    end subroutine
    subroutine magmaf_zpotrf(uplo, n, a, lda, info)
      import
      character :: uplo
      integer :: n, lda, info
      complex(c_double) :: a(*)
    end subroutine
    subroutine magmaf_spotrf_m(ngpu, uplo, n, a, lda, info)
      import
      integer :: ngpu, n, lda, info
      character :: uplo
      real(c_float) :: a(*)
    end subroutine
    subroutine magmaf_dpotrf_m(ngpu, uplo, n, a, lda, info)
      import
      integer :: ngpu, n, lda, info
      character :: uplo
      real(c_double) :: a(*)
    end subroutine
    subroutine magmaf_cpotrf_m(ngpu, uplo, n, a, lda, info)
      import
      integer :: ngpu, n, lda, info
      character :: uplo
      complex(c_float) :: a(*)
    end subroutine
    subroutine magmaf_zpotrf_m(ngpu, uplo, n, a, lda, info)
      import
      integer :: ngpu, n, lda, info
      character :: uplo
      complex(c_double) :: a(*)
    end subroutine
    subroutine magmaf_sposv(uplo, n, nrhs, a, lda, b, ldb, info)
      import
      character :: uplo
      integer :: n, nrhs, lda, ldb, info
      real(c_float) :: a(*), b(*)
    end subroutine
    subroutine magmaf_dposv(uplo, n, nrhs, a, lda, b, ldb, info)
      import
      character :: uplo
      integer :: n, nrhs, lda, ldb, info
      real(c_double) :: a(*), b(*)
    end subroutine
    subroutine magmaf_cposv(uplo, n, nrhs, a, lda, b, ldb, info)
      import
      character :: uplo
      integer :: n, nrhs, lda, ldb, info
      complex(c_float) :: a(*), b(*)
    end subroutine
    subroutine magmaf_zposv(uplo, n, nrhs, a, lda, b, ldb, info)
      import
      character :: uplo
      integer :: n, nrhs, lda, ldb, info
      complex(c_double) :: a(*), b(*)
    end subroutine
    subroutine magmaf_sgeqrf(m, n, a, lda, tau, work, lwork, info)
      import
      integer :: m, n, lda, lwork, info
      real(c_float) :: a(*), tau(*), work(*)
    end subroutine
    subroutine magmaf_dgeqrf(m, n, a, lda, tau, work, lwork, info)
      import
      integer :: m, n, lda, lwork, info
      real(c_double) :: a(*), tau(*), work(*)
    end subroutine
    subroutine magmaf_cgeqrf(m, n, a, lda, tau, work, lwork, info)
      import
      integer :: m, n, lda, lwork, info
      complex(c_float) :: a(*), tau(*), work(*)
    end subroutine
    subroutine magmaf_zgeqrf(m, n, a, lda, tau, work, lwork, info)
      import
      integer :: m, n, lda, lwork, info
      complex(c_double) :: a(*), tau(*), work(*)
    end subroutine
    subroutine magmaf_sgeqrf_m(ngpu, m, n, a, lda, tau, work, lwork, info)
      import
      integer :: ngpu, m, n, lda, lwork, info
      real(c_float) :: a(*), tau(*), work(*)
    end subroutine
    subroutine magmaf_dgeqrf_m(ngpu, m, n, a, lda, tau, work, lwork, info)
      import
      integer :: ngpu, m, n, lda, lwork, info
      real(c_double) :: a(*), tau(*), work(*)
    end subroutine
    subroutine magmaf_cgeqrf_m(ngpu, m, n, a, lda, tau, work, lwork, info)
      import
      integer :: ngpu, m, n, lda, lwork, info
      complex(c_float) :: a(*), tau(*), work(*)
    end subroutine
    subroutine magmaf_zgeqrf_m(ngpu, m, n, a, lda, tau, work, lwork, info)
      import
      integer :: ngpu, m, n, lda, lwork, info
      complex(c_double) :: a(*), tau(*), work(*)
    end subroutine
    subroutine magmaf_sorgqr2(m, n, k, a, lda, tau, info)
      import
      integer :: m, n, k, lda, info
      real(c_float) :: a(*), tau(*)
    end subroutine
    subroutine magmaf_dorgqr2(m, n, k, a, lda, tau, info)
      import
      integer :: m, n, k, lda, info
      real(c_double) :: a(*), tau(*)
    end subroutine
    subroutine magmaf_cungqr2(m, n, k, a, lda, tau, info)
      import
      integer :: m, n, k, lda, info
      complex(c_float) :: a(*), tau(*)
    end subroutine
    subroutine magmaf_zungqr2(m, n, k, a, lda, tau, info)
      import
      integer :: m, n, k, lda, info
      complex(c_double) :: a(*), tau(*)
    end subroutine
    subroutine magmaf_sgels(trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info)
      import
      character :: trans
      integer :: m, n, nrhs, lda, ldb, lwork, info
      real(c_float) :: a(*), b(*), work(*)
    end subroutine
    subroutine magmaf_dgels(trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info)
      import
      character :: trans
      integer :: m, n, nrhs, lda, ldb, lwork, info
      real(c_double) :: a(*), b(*), work(*)
    end subroutine
    subroutine magmaf_cgels(trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info)
      import
      character :: trans
      integer :: m, n, nrhs, lda, ldb, lwork, info
      complex(c_float) :: a(*), b(*), work(*)
    end subroutine
    subroutine magmaf_zgels(trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info)
      import
      character :: trans
      integer :: m, n, nrhs, lda, ldb, lwork, info
      complex(c_double) :: a(*), b(*), work(*)
    end subroutine
    subroutine magmaf_sgeqp3(m, n, a, lda, jpvt, tau, work, lwork, info)
      import
      integer :: m, n, lda, jpvt(*), lwork, info
      real(c_float) :: a(*), tau(*), work(*)
    end subroutine
    subroutine magmaf_dgeqp3(m, n, a, lda, jpvt, tau, work, lwork, info)
      import
      integer :: m, n, lda, jpvt(*), lwork, info
      real(c_double) :: a(*), tau(*), work(*)
    end subroutine
    subroutine magmaf_cgeqp3(m, n, a, lda, jpvt, tau, work, lwork, rwork, info)
      import
      integer :: m, n, lda, jpvt(*), lwork, info
      complex(c_float) :: a(*), tau(*), work(*)
      real(c_float) :: rwork(*)
    end subroutine
    subroutine magmaf_zgeqp3(m, n, a, lda, jpvt, tau, work, lwork, rwork, info)
      import
      integer :: m, n, lda, jpvt(*), lwork, info
      complex(c_double) :: a(*), tau(*), work(*)
      real(c_double) :: rwork(*)
    end subroutine
    subroutine magmaf_ssyevd(jobz, uplo, n, a, lda, w, work, lwork, iwork, liwork, info)
      import
      character :: jobz, uplo
      integer :: n, lda, lwork, iwork(*), liwork, info
      real(c_float) :: a(*), w(*), work(*)
    end subroutine
    subroutine magmaf_dsyevd(jobz, uplo, n, a, lda, w, work, lwork, iwork, liwork, info)
      import
      character :: jobz, uplo
      integer :: n, lda, lwork, iwork(*), liwork, info
      real(c_double) :: a(*), w(*), work(*)
    end subroutine
    subroutine magmaf_cheevd(jobz, uplo, n, a, lda, w, work, lwork, rwork, lrwork, iwork, liwork, info)
      import
      character :: jobz, uplo
      integer :: n, lda, lwork, lrwork, iwork(*), liwork, info
      complex(c_float) :: a(*), work(*)
      real(c_float) :: w(*), rwork(*)
    end subroutine
    subroutine magmaf_zheevd(jobz, uplo, n, a, lda, w, work, lwork, rwork, lrwork, iwork, liwork, info)
      import
      character :: jobz, uplo
      integer :: n, lda, lwork, lrwork, iwork(*), liwork, info
      complex(c_double) :: a(*), work(*)
      real(c_double) :: w(*), rwork(*)
    end subroutine
    subroutine magmaf_ssyevd_m(ngpu, jobz, uplo, n, a, lda, w, work, lwork, iwork, liwork, info)
      import
      integer :: ngpu, n, lda, lwork, iwork(*), liwork, info
      character :: jobz, uplo
      real(c_float) :: a(*), w(*), work(*)
    end subroutine
    subroutine magmaf_dsyevd_m(ngpu, jobz, uplo, n, a, lda, w, work, lwork, iwork, liwork, info)
      import
      integer :: ngpu, n, lda, lwork, iwork(*), liwork, info
      character :: jobz, uplo
      real(c_double) :: a(*), w(*), work(*)
    end subroutine
    subroutine magmaf_cheevd_m(ngpu, jobz, uplo, n, a, lda, w, work, lwork, rwork, lrwork, iwork, liwork, info)
      import
      integer :: ngpu, n, lda, lwork, lrwork, iwork(*), liwork, info
      character :: jobz, uplo
      complex(c_float) :: a(*), work(*)
      real(c_float) :: w(*), rwork(*)
    end subroutine
    subroutine magmaf_zheevd_m(ngpu, jobz, uplo, n, a, lda, w, work, lwork, rwork, lrwork, iwork, liwork, info)
      import
      integer :: ngpu, n, lda, lwork, lrwork, iwork(*), liwork, info
      character :: jobz, uplo
      complex(c_double) :: a(*), work(*)
      real(c_double) :: w(*), rwork(*)
    end subroutine
    subroutine magmaf_ssyevdx(jobz, range, uplo, n, a, lda, vl, vu, il, iu, mout, w, work, lwork, iwork, liwork, &
        info)
      import
      character :: jobz, range, uplo
      integer :: n, lda, il, iu, mout, lwork, iwork(*), liwork, info
      real(c_float) :: a(*), vl, vu, w(*), work(*)
    end subroutine
    subroutine magmaf_dsyevdx(jobz, range, uplo, n, a, lda, vl, vu, il, iu, mout, w, work, lwork, iwork, liwork, &
        info)
      import
      character :: jobz, range, uplo
      integer :: n, lda, il, iu, mout, lwork, iwork(*), liwork, info
      real(c_double) :: a(*), vl, vu, w(*), work(*)
    end subroutine
    subroutine magmaf_cheevdx(jobz, range, uplo, n, a, lda, vl, vu, il, iu, mout, w, work, lwork, rwork, lrwork, &
        iwork, liwork, info)
      import
      character :: jobz, range, uplo
      integer :: n, lda, il, iu, mout, lwork, lrwork, iwork(*), liwork, info
      complex(c_float) :: a(*), work(*)
      real(c_float) :: vl, vu, w(*), rwork(*)
    end subroutine
    subroutine magmaf_zheevdx(jobz, range, uplo, n, a, lda, vl, vu, il, iu, mout, w, work, lwork, rwork, lrwork, &
        iwork, liwork, info)
      import
      character :: jobz, range, uplo
      integer :: n, lda, il, iu, mout, lwork, lrwork, iwork(*), liwork, info
      complex(c_double) :: a(*), work(*)
      real(c_double) :: vl, vu, w(*), rwork(*)
    end subroutine
    subroutine magmaf_ssyevdx_m(ngpu, jobz, range, uplo, n, a, lda, vl, vu, il, iu, mout, w, work, lwork, iwork, &
        liwork, info)
      import
      integer :: ngpu, n, lda, il, iu, mout, lwork, iwork(*), liwork, info
      character :: jobz, range, uplo
      real(c_float) :: a(*), vl, vu, w(*), work(*)
    end subroutine
    subroutine magmaf_dsyevdx_m(ngpu, jobz, range, uplo, n, a, lda, vl, vu, il, iu, mout, w, work, lwork, iwork, &
        liwork, info)
      import
      integer :: ngpu, n, lda, il, iu, mout, lwork, iwork(*), liwork, info
      character :: jobz, range, uplo
      real(c_double) :: a(*), vl, vu, w(*), work(*)
    end subroutine
    subroutine magmaf_cheevdx_m(ngpu, jobz, range, uplo, n, a, lda, vl, vu, il, iu, mout, w, work, lwork, rwork, &
        lrwork, iwork, liwork, info)
      import
      integer :: ngpu, n, lda, il, iu, mout, lwork, lrwork, iwork(*), liwork, info
      character :: jobz, range, uplo
      complex(c_float) :: a(*), work(*)
      real(c_float) :: vl, vu, w(*), rwork(*)
    end subroutine
    subroutine magmaf_zheevdx_m(ngpu, jobz, range, uplo, n, a, lda, vl, vu, il, iu, mout, w, work, lwork, rwork, &
        lrwork, iwork, liwork, info)
      import
      integer :: ngpu, n, lda, il, iu, mout, lwork, lrwork, iwork(*), liwork, info
      character :: jobz, range, uplo
      complex(c_double) :: a(*), work(*)
      real(c_double) :: vl, vu, w(*), rwork(*)
    end subroutine
    subroutine magmaf_ssygvd(itype, jobz, uplo, n, a, lda, b, ldb, w, work, lwork, iwork, liwork, info)
      import
      integer :: itype, n, lda, ldb, lwork, iwork(*), liwork, info
      character :: jobz, uplo
      real(c_float) :: a(*), b(*), w(*), work(*)
    end subroutine
    subroutine magmaf_dsygvd(itype, jobz, uplo, n, a, lda, b, ldb, w, work, lwork, iwork, liwork, info)
      import
      integer :: itype, n, lda, ldb, lwork, iwork(*), liwork, info
      character :: jobz, uplo
      real(c_double) :: a(*), b(*), w(*), work(*)
    end subroutine
    subroutine magmaf_chegvd(itype, jobz, uplo, n, a, lda, b, ldb, w, work, lwork, rwork, lrwork, iwork, liwork, &
        info)
      import
      integer :: itype, n, lda, ldb, lwork, lrwork, iwork(*), liwork, info
      character :: jobz, uplo
      complex(c_float) :: a(*), b(*), work(*)
      real(c_float) :: w(*), rwork(*)
    end subroutine
    subroutine magmaf_zhegvd(itype, jobz, uplo, n, a, lda, b, ldb, w, work, lwork, rwork, lrwork, iwork, liwork, &
        info)
      import
      integer :: itype, n, lda, ldb, lwork, lrwork, iwork(*), liwork, info
      character :: jobz, uplo
      complex(c_double) :: a(*), b(*), work(*)
      real(c_double) :: w(*), rwork(*)
    end subroutine
    subroutine magmaf_ssygvd_m(ngpu, itype, jobz, uplo, n, a, lda, b, ldb, w, work, lwork, iwork, liwork, info)
      import
      integer :: ngpu, itype, n, lda, ldb, lwork, iwork(*), liwork, info
      character :: jobz, uplo
      real(c_float) :: a(*), b(*), w(*), work(*)
    end subroutine
    subroutine magmaf_dsygvd_m(ngpu, itype, jobz, uplo, n, a, lda, b, ldb, w, work, lwork, iwork, liwork, info)
      import
      integer :: ngpu, itype, n, lda, ldb, lwork, iwork(*), liwork, info
      character :: jobz, uplo
      real(c_double) :: a(*), b(*), w(*), work(*)
    end subroutine
    subroutine magmaf_chegvd_m(ngpu, itype, jobz, uplo, n, a, lda, b, ldb, w, work, lwork, rwork, lrwork, iwork, &
        liwork, info)
      import
      integer :: ngpu, itype, n, lda, ldb, lwork, lrwork, iwork(*), liwork, info
      character :: jobz, uplo
      complex(c_float) :: a(*), b(*), work(*)
      real(c_float) :: w(*), rwork(*)
    end subroutine
    subroutine magmaf_zhegvd_m(ngpu, itype, jobz, uplo, n, a, lda, b, ldb, w, work, lwork, rwork, lrwork, iwork, &
        liwork, info)
      import
      integer :: ngpu, itype, n, lda, ldb, lwork, lrwork, iwork(*), liwork, info
      character :: jobz, uplo
      complex(c_double) :: a(*), b(*), work(*)
      real(c_double) :: w(*), rwork(*)
    end subroutine
    subroutine magmaf_ssygvdx(itype, jobz, range, uplo, n, a, lda, b, ldb, vl, vu, il, iu, mout, w, work, lwork, &
        iwork, liwork, info)
      import
      integer :: itype, n, lda, ldb, il, iu, mout, lwork, iwork(*), liwork, info
      character :: jobz, range, uplo
      real(c_float) :: a(*), b(*), vl, vu, w(*), work(*)
    end subroutine
    subroutine magmaf_dsygvdx(itype, jobz, range, uplo, n, a, lda, b, ldb, vl, vu, il, iu, mout, w, work, lwork, &
        iwork, liwork, info)
      import
      integer :: itype, n, lda, ldb, il, iu, mout, lwork, iwork(*), liwork, info
      character :: jobz, range, uplo
      real(c_double) :: a(*), b(*), vl, vu, w(*), work(*)
    end subroutine
    subroutine magmaf_chegvdx(itype, jobz, range, uplo, n, a, lda, b, ldb, vl, vu, il, iu, mout, w, work, lwork, &
        rwork, lrwork, iwork, liwork, info)
      import
      integer :: itype, n, lda, ldb, il, iu, mout, lwork, lrwork, iwork(*), liwork, info
      character :: jobz, range, uplo
      complex(c_float) :: a(*), b(*), work(*)
      real(c_float) :: vl, vu, w(*), rwork(*)
    end subroutine
    subroutine magmaf_zhegvdx(itype, jobz, range, uplo, n, a, lda, b, ldb, vl, vu, il, iu, mout, w, work, lwork, &
        rwork, lrwork, iwork, liwork, info)
      import
      integer :: itype, n, lda, ldb, il, iu, mout, lwork, lrwork, iwork(*), liwork, info
      character :: jobz, range, uplo
      complex(c_double) :: a(*), b(*), work(*)
      real(c_double) :: vl, vu, w(*), rwork(*)
    end subroutine
    subroutine magmaf_ssygvdx_m(ngpu, itype, jobz, range, uplo, n, a, lda, b, ldb, vl, vu, il, iu, mout, w, work, &
        lwork, iwork, liwork, info)
      import
      integer :: ngpu, itype, n, lda, ldb, il, iu, mout, lwork, iwork(*), liwork, info
      character :: jobz, range, uplo
      real(c_float) :: a(*), b(*), vl, vu, w(*), work(*)
    end subroutine
    subroutine magmaf_dsygvdx_m(ngpu, itype, jobz, range, uplo, n, a, lda, b, ldb, vl, vu, il, iu, mout, w, work, &
        lwork, iwork, liwork, info)
      import
      integer :: ngpu, itype, n, lda, ldb, il, iu, mout, lwork, iwork(*), liwork, info
      character :: jobz, range, uplo
      real(c_double) :: a(*), b(*), vl, vu, w(*), work(*)
    end subroutine
    subroutine magmaf_chegvdx_m(ngpu, itype, jobz, range, uplo, n, a, lda, b, ldb, vl, vu, il, iu, mout, w, work, &
        lwork, rwork, lrwork, iwork, liwork, info)
      import
      integer :: ngpu, itype, n, lda, ldb, il, iu, mout, lwork, lrwork, iwork(*), liwork, info
      character :: jobz, range, uplo
      complex(c_float) :: a(*), b(*), work(*)
      real(c_float) :: vl, vu, w(*), rwork(*)
    end subroutine
    subroutine magmaf_zhegvdx_m(ngpu, itype, jobz, range, uplo, n, a, lda, b, ldb, vl, vu, il, iu, mout, w, work, &
        lwork, rwork, lrwork, iwork, liwork, info)
      import
      integer :: ngpu, itype, n, lda, ldb, il, iu, mout, lwork, lrwork, iwork(*), liwork, info
      character :: jobz, range, uplo
      complex(c_double) :: a(*), b(*), work(*)
      real(c_double) :: vl, vu, w(*), rwork(*)
    end subroutine
    subroutine magmaf_sgeev(jobvl, jobvr, n, a, lda, wr, wi, vl, ldvl, vr, ldvr, work, lwork, info)
      import
      character :: jobvl, jobvr
      integer :: n, lda, ldvl, ldvr, lwork, info
      real(c_float) :: a(*), wr(*), wi(*), vl(*), vr(*), work(*)
    end subroutine
    subroutine magmaf_dgeev(jobvl, jobvr, n, a, lda, wr, wi, vl, ldvl, vr, ldvr, work, lwork, info)
      import
      character :: jobvl, jobvr
      integer :: n, lda, ldvl, ldvr, lwork, info
      real(c_double) :: a(*), wr(*), wi(*), vl(*), vr(*), work(*)
    end subroutine
    subroutine magmaf_sgeev_m(jobvl, jobvr, n, a, lda, wr, wi, vl, ldvl, vr, ldvr, work, lwork, info)
      import
      character :: jobvl, jobvr
      integer :: n, lda, ldvl, ldvr, lwork, info
      real(c_float) :: a(*), wr(*), wi(*), vl(*), vr(*), work(*)
    end subroutine
    subroutine magmaf_dgeev_m(jobvl, jobvr, n, a, lda, wr, wi, vl, ldvl, vr, ldvr, work, lwork, info)
      import
      character :: jobvl, jobvr
      integer :: n, lda, ldvl, ldvr, lwork, info
      real(c_double) :: a(*), wr(*), wi(*), vl(*), vr(*), work(*)
    end subroutine
    subroutine magmaf_cgeev(jobvl, jobvr, n, a, lda, w, vl, ldvl, vr, ldvr, work, lwork, rwork, info)
      import
      character :: jobvl, jobvr
      integer :: n, lda, ldvl, ldvr, lwork, info
      complex(c_float) :: a(*), w(*), vl(*), vr(*), work(*)
      real(c_float) :: rwork(*)
    end subroutine
    subroutine magmaf_zgeev(jobvl, jobvr, n, a, lda, w, vl, ldvl, vr, ldvr, work, lwork, rwork, info)
      import
      character :: jobvl, jobvr
      integer :: n, lda, ldvl, ldvr, lwork, info
      complex(c_double) :: a(*), w(*), vl(*), vr(*), work(*)
      real(c_double) :: rwork(*)
    end subroutine
    subroutine magmaf_cgeev_m(jobvl, jobvr, n, a, lda, w, vl, ldvl, vr, ldvr, work, lwork, rwork, info)
      import
      character :: jobvl, jobvr
      integer :: n, lda, ldvl, ldvr, lwork, info
      complex(c_float) :: a(*), w(*), vl(*), vr(*), work(*)
      real(c_float) :: rwork(*)
    end subroutine
    subroutine magmaf_zgeev_m(jobvl, jobvr, n, a, lda, w, vl, ldvl, vr, ldvr, work, lwork, rwork, info)
      import
      character :: jobvl, jobvr
      integer :: n, lda, ldvl, ldvr, lwork, info
      complex(c_double) :: a(*), w(*), vl(*), vr(*), work(*)
      real(c_double) :: rwork(*)
    end subroutine
    subroutine magmaf_sgesvd(jobu, jobvt, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, info)
      import
      character :: jobu, jobvt
      integer :: m, n, lda, ldu, ldvt, lwork, info
      real(c_float) :: a(*), s(*), u(*), vt(*), work(*)
    end subroutine
    subroutine magmaf_dgesvd(jobu, jobvt, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, info)
      import
      character :: jobu, jobvt
      integer :: m, n, lda, ldu, ldvt, lwork, info
      real(c_double) :: a(*), s(*), u(*), vt(*), work(*)
    end subroutine
    subroutine magmaf_cgesvd(jobu, jobvt, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, rwork, info)
      import
      character :: jobu, jobvt
      integer :: m, n, lda, ldu, ldvt, lwork, info
      complex(c_float) :: a(*), u(*), vt(*), work(*)
      real(c_float) :: s(*), rwork(*)
    end subroutine
    subroutine magmaf_zgesvd(jobu, jobvt, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, rwork, info)
      import
      character :: jobu, jobvt
      integer :: m, n, lda, ldu, ldvt, lwork, info
      complex(c_double) :: a(*), u(*), vt(*), work(*)
      real(c_double) :: s(*), rwork(*)
    end subroutine
    subroutine magmaf_sgesdd(jobz, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, iwork, info)
      import
      character :: jobz
      integer :: m, n, lda, ldu, ldvt, lwork, iwork(*), info
      real(c_float) :: a(*), s(*), u(*), vt(*), work(*)
    end subroutine
    subroutine magmaf_dgesdd(jobz, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, iwork, info)
      import
      character :: jobz
      integer :: m, n, lda, ldu, ldvt, lwork, iwork(*), info
      real(c_double) :: a(*), s(*), u(*), vt(*), work(*)
    end subroutine
    subroutine magmaf_cgesdd(jobz, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, rwork, iwork, info)
      import
      character :: jobz
      integer :: m, n, lda, ldu, ldvt, lwork, iwork(*), info
      complex(c_float) :: a(*), u(*), vt(*), work(*)
      real(c_float) :: s(*), rwork(*)
    end subroutine
    subroutine magmaf_zgesdd(jobz, m, n, a, lda, s, u, ldu, vt, ldvt, work, lwork, rwork, iwork, info)
      import
      character :: jobz
      integer :: m, n, lda, ldu, ldvt, lwork, iwork(*), info
      complex(c_double) :: a(*), u(*), vt(*), work(*)
      real(c_double) :: s(*), rwork(*)
    end subroutine
    integer function magmaf_get_spotrf_nb(n)
      integer :: n
    end function
    integer function magmaf_get_dpotrf_nb(n)
      integer :: n
    end function
    integer function magmaf_get_cpotrf_nb(n)
      integer :: n
    end function
    integer function magmaf_get_zpotrf_nb(n)
      integer :: n
    end function
    integer function magmaf_get_sgetri_nb(n)
      integer :: n
    end function
    integer function magmaf_get_dgetri_nb(n)
      integer :: n
    end function
    integer function magmaf_get_cgetri_nb(n)
      integer :: n
    end function
    integer function magmaf_get_zgetri_nb(n)
      integer :: n
    end function
    integer function magmaf_get_sgehrd_nb(n)
      integer :: n
    end function
    integer function magmaf_get_dgehrd_nb(n)
      integer :: n
    end function
    integer function magmaf_get_cgehrd_nb(n)
      integer :: n
    end function
    integer function magmaf_get_zgehrd_nb(n)
      integer :: n
    end function
    integer function magmaf_get_ssytrd_nb(n)
      integer :: n
    end function
    integer function magmaf_get_dsytrd_nb(n)
      integer :: n
    end function
    integer function magmaf_get_chetrd_nb(n)
      integer :: n
    end function
    integer function magmaf_get_zhetrd_nb(n)
      integer :: n
    end function
    integer function magmaf_get_ssygst_nb(n)
      integer :: n
    end function
    integer function magmaf_get_dsygst_nb(n)
      integer :: n
    end function
    integer function magmaf_get_chegst_nb(n)
      integer :: n
    end function
    integer function magmaf_get_zhegst_nb(n)
      integer :: n
    end function
    integer function magmaf_get_sgetrf_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_dgetrf_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_cgetrf_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_zgetrf_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_sgeqrf_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_dgeqrf_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_cgeqrf_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_zgeqrf_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_sgeqp3_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_dgeqp3_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_cgeqp3_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_zgeqp3_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_sgelqf_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_dgelqf_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_cgelqf_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_zgelqf_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_sgebrd_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_dgebrd_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_cgebrd_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_zgebrd_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_sgesvd_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_dgesvd_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_cgesvd_nb(m, n)
      integer :: m, n
    end function
    integer function magmaf_get_zgesvd_nb(m, n)
      integer :: m, n
    end function
    subroutine magmaf_queue_create(device, queue)
      import
      integer :: device
      integer(c_intptr_t) :: queue
    end subroutine
    subroutine magmaf_queue_destroy(queue)
      import
      integer(c_intptr_t) :: queue
    end subroutine
    subroutine magmaf_queue_sync(queue)
      import
      integer(c_intptr_t) :: queue
    end subroutine
    subroutine magmaf_ssetmatrix(m, n, from, from_ld, to, to_ld, queue)
      import
      integer :: m, n, from_ld, to_ld
      real(c_float) :: from(*)
      integer(c_intptr_t) :: to, queue
    end subroutine
    subroutine magmaf_dsetmatrix(m, n, from, from_ld, to, to_ld, queue)
      import
      integer :: m, n, from_ld, to_ld
      real(c_double) :: from(*)
      integer(c_intptr_t) :: to, queue
    end subroutine
    subroutine magmaf_csetmatrix(m, n, from, from_ld, to, to_ld, queue)
      import
      integer :: m, n, from_ld, to_ld
      complex(c_float) :: from(*)
      integer(c_intptr_t) :: to, queue
    end subroutine
    subroutine magmaf_zsetmatrix(m, n, from, from_ld, to, to_ld, queue)
      import
      integer :: m, n, from_ld, to_ld
      complex(c_double) :: from(*)
      integer(c_intptr_t) :: to, queue
    end subroutine
    subroutine magmaf_sgetmatrix(m, n, from, from_ld, to, to_ld, queue)
      import
      integer :: m, n, from_ld, to_ld
      integer(c_intptr_t) :: from, queue
      real(c_float) :: to(*)
    end subroutine
    subroutine magmaf_dgetmatrix(m, n, from, from_ld, to, to_ld, queue)
      import
      integer :: m, n, from_ld, to_ld
      integer(c_intptr_t) :: from, queue
      real(c_double) :: to(*)
    end subroutine
    subroutine magmaf_cgetmatrix(m, n, from, from_ld, to, to_ld, queue)
      import
      integer :: m, n, from_ld, to_ld
      integer(c_intptr_t) :: from, queue
      complex(c_float) :: to(*)
    end subroutine
    subroutine magmaf_zgetmatrix(m, n, from, from_ld, to, to_ld, queue)
      import
      integer :: m, n, from_ld, to_ld
      integer(c_intptr_t) :: from, queue
      complex(c_double) :: to(*)
    end subroutine
    subroutine magmaf_scopymatrix(m, n, from, from_ld, to, to_ld, queue)
      import
      integer :: m, n, from_ld, to_ld
      integer(c_intptr_t) :: from, to, queue
    end subroutine
    subroutine magmaf_dcopymatrix(m, n, from, from_ld, to, to_ld, queue)
      import
      integer :: m, n, from_ld, to_ld
      integer(c_intptr_t) :: from, to, queue
    end subroutine
    subroutine magmaf_ccopymatrix(m, n, from, from_ld, to, to_ld, queue)
      import
      integer :: m, n, from_ld, to_ld
      integer(c_intptr_t) :: from, to, queue
    end subroutine
    subroutine magmaf_zcopymatrix(m, n, from, from_ld, to, to_ld, queue)
      import
      integer :: m, n, from_ld, to_ld
      integer(c_intptr_t) :: from, to, queue
    end subroutine
    subroutine magmaf_ssetvector(n, from, from_inc, to, to_inc, queue)
      import
      integer :: n, from_inc, to_inc
      real(c_float) :: from(*)
      integer(c_intptr_t) :: to, queue
    end subroutine
    subroutine magmaf_dsetvector(n, from, from_inc, to, to_inc, queue)
      import
      integer :: n, from_inc, to_inc
      real(c_double) :: from(*)
      integer(c_intptr_t) :: to, queue
    end subroutine
    subroutine magmaf_csetvector(n, from, from_inc, to, to_inc, queue)
      import
      integer :: n, from_inc, to_inc
      complex(c_float) :: from(*)
      integer(c_intptr_t) :: to, queue
    end subroutine
    subroutine magmaf_zsetvector(n, from, from_inc, to, to_inc, queue)
      import
      integer :: n, from_inc, to_inc
      complex(c_double) :: from(*)
      integer(c_intptr_t) :: to, queue
    end subroutine
    subroutine magmaf_sgetvector(n, from, from_inc, to, to_inc, queue)
      import
      integer :: n, from_inc, to_inc
      integer(c_intptr_t) :: from, queue
      real(c_float) :: to(*)
    end subroutine
    subroutine magmaf_dgetvector(n, from, from_inc, to, to_inc, queue)
      import
      integer :: n, from_inc, to_inc
      integer(c_intptr_t) :: from, queue
      real(c_double) :: to(*)
    end subroutine
    subroutine magmaf_cgetvector(n, from, from_inc, to, to_inc, queue)
      import
      integer :: n, from_inc, to_inc
      integer(c_intptr_t) :: from, queue
      complex(c_float) :: to(*)
    end subroutine
    subroutine magmaf_zgetvector(n, from, from_inc, to, to_inc, queue)
      import
      integer :: n, from_inc, to_inc
      integer(c_intptr_t) :: from, queue
      complex(c_double) :: to(*)
    end subroutine
    subroutine magmaf_scopyvector(n, from, from_inc, to, to_inc, queue)
      import
      integer :: n, from_inc, to_inc
      integer(c_intptr_t) :: from, to, queue
    end subroutine
    subroutine magmaf_dcopyvector(n, from, from_inc, to, to_inc, queue)
      import
      integer :: n, from_inc, to_inc
      integer(c_intptr_t) :: from, to, queue
    end subroutine
    subroutine magmaf_ccopyvector(n, from, from_inc, to, to_inc, queue)
      import
      integer :: n, from_inc, to_inc
      integer(c_intptr_t) :: from, to, queue
    end subroutine
    subroutine magmaf_zcopyvector(n, from, from_inc, to, to_inc, queue)
      import
      integer :: n, from_inc, to_inc
      integer(c_intptr_t) :: from, to, queue
    end subroutine
    subroutine magmaf_sgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, queue)
      import
      character :: transa, transb
      integer :: m, n, k, lda, ldb, ldc
      real(c_float) :: alpha, beta
      integer(c_intptr_t) :: a, b, c, queue
    end subroutine
    subroutine magmaf_dgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, queue)
      import
      character :: transa, transb
      integer :: m, n, k, lda, ldb, ldc
      real(c_double) :: alpha, beta
      integer(c_intptr_t) :: a, b, c, queue
    end subroutine
    subroutine magmaf_cgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, queue)
      import
      character :: transa, transb
      integer :: m, n, k, lda, ldb, ldc
      complex(c_float) :: alpha, beta
      integer(c_intptr_t) :: a, b, c, queue
    end subroutine
    subroutine magmaf_zgemm(transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, queue)
      import
      character :: transa, transb
      integer :: m, n, k, lda, ldb, ldc
      complex(c_double) :: alpha, beta
      integer(c_intptr_t) :: a, b, c, queue
    end subroutine
    subroutine magmaf_sgemv(trans, m, n, alpha, a, lda, x, incx, beta, y, incy, queue)
      import
      character :: trans
      integer :: m, n, lda, incx, incy
      real(c_float) :: alpha, beta
      integer(c_intptr_t) :: a, x, y, queue
    end subroutine
    subroutine magmaf_dgemv(trans, m, n, alpha, a, lda, x, incx, beta, y, incy, queue)
      import
      character :: trans
      integer :: m, n, lda, incx, incy
      real(c_double) :: alpha, beta
      integer(c_intptr_t) :: a, x, y, queue
    end subroutine
    subroutine magmaf_cgemv(trans, m, n, alpha, a, lda, x, incx, beta, y, incy, queue)
      import
      character :: trans
      integer :: m, n, lda, incx, incy
      complex(c_float) :: alpha, beta
      integer(c_intptr_t) :: a, x, y, queue
    end subroutine
    subroutine magmaf_zgemv(trans, m, n, alpha, a, lda, x, incx, beta, y, incy, queue)
      import
      character :: trans
      integer :: m, n, lda, incx, incy
      complex(c_double) :: alpha, beta
      integer(c_intptr_t) :: a, x, y, queue
    end subroutine
    subroutine magmaf_strsm(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, queue)
      import
      character :: side, uplo, trans, diag
      integer :: m, n, lda, ldb
      real(c_float) :: alpha
      integer(c_intptr_t) :: a, b, queue
    end subroutine
    subroutine magmaf_dtrsm(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, queue)
      import
      character :: side, uplo, trans, diag
      integer :: m, n, lda, ldb
      real(c_double) :: alpha
      integer(c_intptr_t) :: a, b, queue
    end subroutine
    subroutine magmaf_ctrsm(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, queue)
      import
      character :: side, uplo, trans, diag
      integer :: m, n, lda, ldb
      complex(c_float) :: alpha
      integer(c_intptr_t) :: a, b, queue
    end subroutine
    subroutine magmaf_ztrsm(side, uplo, trans, diag, m, n, alpha, a, lda, b, ldb, queue)
      import
      character :: side, uplo, trans, diag
      integer :: m, n, lda, ldb
      complex(c_double) :: alpha
      integer(c_intptr_t) :: a, b, queue
    end subroutine
    subroutine magmaf_ssytrf(uplo, n, a, lda, ipiv, info)
      import
      character :: uplo
      integer :: n, lda, ipiv(*), info
      real(c_float) :: a(*)
    end subroutine
    subroutine magmaf_dsytrf(uplo, n, a, lda, ipiv, info)
      import
      character :: uplo
      integer :: n, lda, ipiv(*), info
      real(c_double) :: a(*)
    end subroutine
    subroutine magmaf_chetrf(uplo, n, a, lda, ipiv, info)
      import
      character :: uplo
      integer :: n, lda, ipiv(*), info
      complex(c_float) :: a(*)
    end subroutine
    subroutine magmaf_zhetrf(uplo, n, a, lda, ipiv, info)
      import
      character :: uplo
      integer :: n, lda, ipiv(*), info
      complex(c_double) :: a(*)
    end subroutine
    subroutine magmaf_sgetrf_gpu(m, n, a, lda, ipiv, info)
      import
      integer :: m, n, lda, ipiv(*), info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_dgetrf_gpu(m, n, a, lda, ipiv, info)
      import
      integer :: m, n, lda, ipiv(*), info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_cgetrf_gpu(m, n, a, lda, ipiv, info)
      import
      integer :: m, n, lda, ipiv(*), info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_zgetrf_gpu(m, n, a, lda, ipiv, info)
      import
      integer :: m, n, lda, ipiv(*), info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_sgetrf_nopiv_gpu(m, n, a, lda, info)
      import
      integer :: m, n, lda, info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_dgetrf_nopiv_gpu(m, n, a, lda, info)
      import
      integer :: m, n, lda, info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_cgetrf_nopiv_gpu(m, n, a, lda, info)
      import
      integer :: m, n, lda, info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_zgetrf_nopiv_gpu(m, n, a, lda, info)
      import
      integer :: m, n, lda, info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_sgetrs_gpu(trans, n, nrhs, a, lda, ipiv, b, ldb, info)
      import
      character :: trans
      integer :: n, nrhs, lda, ipiv(*), ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_dgetrs_gpu(trans, n, nrhs, a, lda, ipiv, b, ldb, info)
      import
      character :: trans
      integer :: n, nrhs, lda, ipiv(*), ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_cgetrs_gpu(trans, n, nrhs, a, lda, ipiv, b, ldb, info)
      import
      character :: trans
      integer :: n, nrhs, lda, ipiv(*), ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_zgetrs_gpu(trans, n, nrhs, a, lda, ipiv, b, ldb, info)
      import
      character :: trans
      integer :: n, nrhs, lda, ipiv(*), ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_sgesv_gpu(n, nrhs, a, lda, ipiv, b, ldb, info)
      import
      integer :: n, nrhs, lda, ipiv(*), ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_dgesv_gpu(n, nrhs, a, lda, ipiv, b, ldb, info)
      import
      integer :: n, nrhs, lda, ipiv(*), ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_cgesv_gpu(n, nrhs, a, lda, ipiv, b, ldb, info)
      import
      integer :: n, nrhs, lda, ipiv(*), ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_zgesv_gpu(n, nrhs, a, lda, ipiv, b, ldb, info)
      import
      integer :: n, nrhs, lda, ipiv(*), ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_sgetri_gpu(n, a, lda, ipiv, work, lwork, info)
      import
      integer :: n, lda, ipiv(*), lwork, info
      integer(c_intptr_t) :: a, work
    end subroutine
    subroutine magmaf_dgetri_gpu(n, a, lda, ipiv, work, lwork, info)
      import
      integer :: n, lda, ipiv(*), lwork, info
      integer(c_intptr_t) :: a, work
    end subroutine
    subroutine magmaf_cgetri_gpu(n, a, lda, ipiv, work, lwork, info)
      import
      integer :: n, lda, ipiv(*), lwork, info
      integer(c_intptr_t) :: a, work
    end subroutine
    subroutine magmaf_zgetri_gpu(n, a, lda, ipiv, work, lwork, info)
      import
      integer :: n, lda, ipiv(*), lwork, info
      integer(c_intptr_t) :: a, work
    end subroutine
    subroutine magmaf_spotrf_gpu(uplo, n, a, lda, info)
      import
      character :: uplo
      integer :: n, lda, info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_dpotrf_gpu(uplo, n, a, lda, info)
      import
      character :: uplo
      integer :: n, lda, info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_cpotrf_gpu(uplo, n, a, lda, info)
      import
      character :: uplo
      integer :: n, lda, info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_zpotrf_gpu(uplo, n, a, lda, info)
      import
      character :: uplo
      integer :: n, lda, info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_spotrs_gpu(uplo, n, nrhs, a, lda, b, ldb, info)
      import
      character :: uplo
      integer :: n, nrhs, lda, ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_dpotrs_gpu(uplo, n, nrhs, a, lda, b, ldb, info)
      import
      character :: uplo
      integer :: n, nrhs, lda, ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_cpotrs_gpu(uplo, n, nrhs, a, lda, b, ldb, info)
      import
      character :: uplo
      integer :: n, nrhs, lda, ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_zpotrs_gpu(uplo, n, nrhs, a, lda, b, ldb, info)
      import
      character :: uplo
      integer :: n, nrhs, lda, ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_sposv_gpu(uplo, n, nrhs, a, lda, b, ldb, info)
      import
      character :: uplo
      integer :: n, nrhs, lda, ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_dposv_gpu(uplo, n, nrhs, a, lda, b, ldb, info)
      import
      character :: uplo
      integer :: n, nrhs, lda, ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_cposv_gpu(uplo, n, nrhs, a, lda, b, ldb, info)
      import
      character :: uplo
      integer :: n, nrhs, lda, ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_zposv_gpu(uplo, n, nrhs, a, lda, b, ldb, info)
      import
      character :: uplo
      integer :: n, nrhs, lda, ldb, info
      integer(c_intptr_t) :: a, b
    end subroutine
    subroutine magmaf_ssytrf_gpu(uplo, n, a, lda, ipiv, info)
      import
      character :: uplo
      integer :: n, lda, ipiv(*), info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_dsytrf_gpu(uplo, n, a, lda, ipiv, info)
      import
      character :: uplo
      integer :: n, lda, ipiv(*), info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_chetrf_gpu(uplo, n, a, lda, ipiv, info)
      import
      character :: uplo
      integer :: n, lda, ipiv(*), info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_zhetrf_gpu(uplo, n, a, lda, ipiv, info)
      import
      character :: uplo
      integer :: n, lda, ipiv(*), info
      integer(c_intptr_t) :: a
    end subroutine
    subroutine magmaf_sgeqrf2_gpu(m, n, a, lda, tau, info)
      import
      integer :: m, n, lda, info
      integer(c_intptr_t) :: a
      real(c_float) :: tau(*)
    end subroutine
    subroutine magmaf_dgeqrf2_gpu(m, n, a, lda, tau, info)
      import
      integer :: m, n, lda, info
      integer(c_intptr_t) :: a
      real(c_double) :: tau(*)
    end subroutine
    subroutine magmaf_cgeqrf2_gpu(m, n, a, lda, tau, info)
      import
      integer :: m, n, lda, info
      integer(c_intptr_t) :: a
      complex(c_float) :: tau(*)
    end subroutine
    subroutine magmaf_zgeqrf2_gpu(m, n, a, lda, tau, info)
      import
      integer :: m, n, lda, info
      integer(c_intptr_t) :: a
      complex(c_double) :: tau(*)
    end subroutine
    subroutine magmaf_sgeqrf_gpu(m, n, a, lda, tau, t, info)
      import
      integer :: m, n, lda, info
      integer(c_intptr_t) :: a, t
      real(c_float) :: tau(*)
    end subroutine
    subroutine magmaf_dgeqrf_gpu(m, n, a, lda, tau, t, info)
      import
      integer :: m, n, lda, info
      integer(c_intptr_t) :: a, t
      real(c_double) :: tau(*)
    end subroutine
    subroutine magmaf_cgeqrf_gpu(m, n, a, lda, tau, t, info)
      import
      integer :: m, n, lda, info
      integer(c_intptr_t) :: a, t
      complex(c_float) :: tau(*)
    end subroutine
    subroutine magmaf_zgeqrf_gpu(m, n, a, lda, tau, t, info)
      import
      integer :: m, n, lda, info
      integer(c_intptr_t) :: a, t
      complex(c_double) :: tau(*)
    end subroutine
    subroutine magmaf_sorgqr_gpu(m, n, k, a, lda, tau, t, nb, info)
      import
      integer :: m, n, k, lda, nb, info
      integer(c_intptr_t) :: a, t
      real(c_float) :: tau(*)
    end subroutine
    subroutine magmaf_dorgqr_gpu(m, n, k, a, lda, tau, t, nb, info)
      import
      integer :: m, n, k, lda, nb, info
      integer(c_intptr_t) :: a, t
      real(c_double) :: tau(*)
    end subroutine
    subroutine magmaf_cungqr_gpu(m, n, k, a, lda, tau, t, nb, info)
      import
      integer :: m, n, k, lda, nb, info
      integer(c_intptr_t) :: a, t
      complex(c_float) :: tau(*)
    end subroutine
    subroutine magmaf_zungqr_gpu(m, n, k, a, lda, tau, t, nb, info)
      import
      integer :: m, n, k, lda, nb, info
      integer(c_intptr_t) :: a, t
      complex(c_double) :: tau(*)
    end subroutine
    subroutine magmaf_sormqr_gpu(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork, t, nb, info)
      import
      character :: side, trans
      integer :: m, n, k, lda, ldc, lwork, nb, info
      integer(c_intptr_t) :: a, c, t
      real(c_float) :: tau(*), work(*)
    end subroutine
    subroutine magmaf_dormqr_gpu(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork, t, nb, info)
      import
      character :: side, trans
      integer :: m, n, k, lda, ldc, lwork, nb, info
      integer(c_intptr_t) :: a, c, t
      real(c_double) :: tau(*), work(*)
    end subroutine
    subroutine magmaf_cunmqr_gpu(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork, t, nb, info)
      import
      character :: side, trans
      integer :: m, n, k, lda, ldc, lwork, nb, info
      integer(c_intptr_t) :: a, c, t
      complex(c_float) :: tau(*), work(*)
    end subroutine
    subroutine magmaf_zunmqr_gpu(side, trans, m, n, k, a, lda, tau, c, ldc, work, lwork, t, nb, info)
      import
      character :: side, trans
      integer :: m, n, k, lda, ldc, lwork, nb, info
      integer(c_intptr_t) :: a, c, t
      complex(c_double) :: tau(*), work(*)
    end subroutine
    subroutine magmaf_sgeqrs_gpu(m, n, nrhs, a, lda, tau, t, b, ldb, work, lwork, info)
      import
      integer :: m, n, nrhs, lda, ldb, lwork, info
      integer(c_intptr_t) :: a, t, b
      real(c_float) :: tau(*), work(*)
    end subroutine
    subroutine magmaf_dgeqrs_gpu(m, n, nrhs, a, lda, tau, t, b, ldb, work, lwork, info)
      import
      integer :: m, n, nrhs, lda, ldb, lwork, info
      integer(c_intptr_t) :: a, t, b
      real(c_double) :: tau(*), work(*)
    end subroutine
    subroutine magmaf_cgeqrs_gpu(m, n, nrhs, a, lda, tau, t, b, ldb, work, lwork, info)
      import
      integer :: m, n, nrhs, lda, ldb, lwork, info
      integer(c_intptr_t) :: a, t, b
      complex(c_float) :: tau(*), work(*)
    end subroutine
    subroutine magmaf_zgeqrs_gpu(m, n, nrhs, a, lda, tau, t, b, ldb, work, lwork, info)
      import
      integer :: m, n, nrhs, lda, ldb, lwork, info
      integer(c_intptr_t) :: a, t, b
      complex(c_double) :: tau(*), work(*)
    end subroutine
    subroutine magmaf_sgels_gpu(trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info)
      import
      character :: trans
      integer :: m, n, nrhs, lda, ldb, lwork, info
      integer(c_intptr_t) :: a, b
      real(c_float) :: work(*)
    end subroutine
    subroutine magmaf_dgels_gpu(trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info)
      import
      character :: trans
      integer :: m, n, nrhs, lda, ldb, lwork, info
      integer(c_intptr_t) :: a, b
      real(c_double) :: work(*)
    end subroutine
    subroutine magmaf_cgels_gpu(trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info)
      import
      character :: trans
      integer :: m, n, nrhs, lda, ldb, lwork, info
      integer(c_intptr_t) :: a, b
      complex(c_float) :: work(*)
    end subroutine
    subroutine magmaf_zgels_gpu(trans, m, n, nrhs, a, lda, b, ldb, work, lwork, info)
      import
      character :: trans
      integer :: m, n, nrhs, lda, ldb, lwork, info
      integer(c_intptr_t) :: a, b
      complex(c_double) :: work(*)
    end subroutine
    subroutine magmaf_ssyevd_gpu(jobz, uplo, n, a, lda, w, wa, ldwa, work, lwork, iwork, liwork, info)
      import
      character :: jobz, uplo
      integer :: n, lda, ldwa, lwork, iwork(*), liwork, info
      integer(c_intptr_t) :: a
      real(c_float) :: w(*), wa(*), work(*)
    end subroutine
    subroutine magmaf_dsyevd_gpu(jobz, uplo, n, a, lda, w, wa, ldwa, work, lwork, iwork, liwork, info)
      import
      character :: jobz, uplo
      integer :: n, lda, ldwa, lwork, iwork(*), liwork, info
      integer(c_intptr_t) :: a
      real(c_double) :: w(*), wa(*), work(*)
    end subroutine
    subroutine magmaf_cheevd_gpu(jobz, uplo, n, a, lda, w, wa, ldwa, work, lwork, rwork, lrwork, iwork, liwork, &
        info)
      import
      character :: jobz, uplo
      integer :: n, lda, ldwa, lwork, lrwork, iwork(*), liwork, info
      integer(c_intptr_t) :: a
      real(c_float) :: w(*), rwork(*)
      complex(c_float) :: wa(*), work(*)
    end subroutine
    subroutine magmaf_zheevd_gpu(jobz, uplo, n, a, lda, w, wa, ldwa, work, lwork, rwork, lrwork, iwork, liwork, &
        info)
      import
      character :: jobz, uplo
      integer :: n, lda, ldwa, lwork, lrwork, iwork(*), liwork, info
      integer(c_intptr_t) :: a
      real(c_double) :: w(*), rwork(*)
      complex(c_double) :: wa(*), work(*)
    end subroutine
    subroutine magmaf_ssyevdx_gpu(jobz, range, uplo, n, a, lda, vl, vu, il, iu, mout, w, wa, ldwa, work, lwork, &
        iwork, liwork, info)
      import
      character :: jobz, range, uplo
      integer :: n, lda, il, iu, mout, ldwa, lwork, iwork(*), liwork, info
      integer(c_intptr_t) :: a
      real(c_float) :: vl, vu, w(*), wa(*), work(*)
    end subroutine
    subroutine magmaf_dsyevdx_gpu(jobz, range, uplo, n, a, lda, vl, vu, il, iu, mout, w, wa, ldwa, work, lwork, &
        iwork, liwork, info)
      import
      character :: jobz, range, uplo
      integer :: n, lda, il, iu, mout, ldwa, lwork, iwork(*), liwork, info
      integer(c_intptr_t) :: a
      real(c_double) :: vl, vu, w(*), wa(*), work(*)
    end subroutine
    subroutine magmaf_cheevdx_gpu(jobz, range, uplo, n, a, lda, vl, vu, il, iu, mout, w, wa, ldwa, work, lwork, &
        rwork, lrwork, iwork, liwork, info)
      import
      character :: jobz, range, uplo
      integer :: n, lda, il, iu, mout, ldwa, lwork, lrwork, iwork(*), liwork, info
      integer(c_intptr_t) :: a
      real(c_float) :: vl, vu, w(*), rwork(*)
      complex(c_float) :: wa(*), work(*)
    end subroutine
    subroutine magmaf_zheevdx_gpu(jobz, range, uplo, n, a, lda, vl, vu, il, iu, mout, w, wa, ldwa, work, lwork, &
        rwork, lrwork, iwork, liwork, info)
      import
      character :: jobz, range, uplo
      integer :: n, lda, il, iu, mout, ldwa, lwork, lrwork, iwork(*), liwork, info
      integer(c_intptr_t) :: a
      real(c_double) :: vl, vu, w(*), rwork(*)
      complex(c_double) :: wa(*), work(*)
    end subroutine
  end interface
end module magma
