// LAPACK for Fortran, with 32-bit integers.
#include "lapack/abi/export.hpp"
#include "lapack/routines/band.hpp"
#include "lapack/routines/cholesky.hpp"
#include "lapack/routines/general_eigen.hpp"
#include "lapack/routines/hermitian_eigen.hpp"
#include "lapack/routines/ldl.hpp"
#include "lapack/routines/lu.hpp"
#include "lapack/routines/mixed.hpp"
#include "lapack/routines/qr.hpp"
#include "lapack/routines/svd.hpp"
#include "lapack/routines/triangular.hpp"

namespace tilework::netlib {

using Word = std::int32_t;

TILEWORK_FOUR(TILEWORK_LAPACK, sgetrf_, dgetrf_, cgetrf_, zgetrf_, getrf)
TILEWORK_FOUR(TILEWORK_LAPACK, sgetrs_, dgetrs_, cgetrs_, zgetrs_, getrs)
TILEWORK_FOUR(TILEWORK_LAPACK, sgesv_, dgesv_, cgesv_, zgesv_, gesv)
TILEWORK_FOUR(TILEWORK_LAPACK, sgetri_, dgetri_, cgetri_, zgetri_, getri)
TILEWORK_FOUR(TILEWORK_LAPACK, sgecon_, dgecon_, cgecon_, zgecon_, gecon)
TILEWORK_FOUR(TILEWORK_LAPACK, strtri_, dtrtri_, ctrtri_, ztrtri_, trtri)
TILEWORK_FOUR(TILEWORK_LAPACK, strtrs_, dtrtrs_, ctrtrs_, ztrtrs_, trtrs)
TILEWORK_FOUR(TILEWORK_LAPACK, sgbtrf_, dgbtrf_, cgbtrf_, zgbtrf_, gbtrf)
TILEWORK_FOUR(TILEWORK_LAPACK, sgbtrs_, dgbtrs_, cgbtrs_, zgbtrs_, gbtrs)
TILEWORK_FOUR(TILEWORK_LAPACK, sgbsv_, dgbsv_, cgbsv_, zgbsv_, gbsv)
TILEWORK_FOUR(TILEWORK_LAPACK, sgtsv_, dgtsv_, cgtsv_, zgtsv_, gtsv)

TILEWORK_FOUR(TILEWORK_LAPACK, spotrf_, dpotrf_, cpotrf_, zpotrf_, potrf)
TILEWORK_FOUR(TILEWORK_LAPACK, spotrs_, dpotrs_, cpotrs_, zpotrs_, potrs)
TILEWORK_FOUR(TILEWORK_LAPACK, sposv_, dposv_, cposv_, zposv_, posv)
TILEWORK_FOUR(TILEWORK_LAPACK, spotri_, dpotri_, cpotri_, zpotri_, potri)
TILEWORK_FOUR(TILEWORK_LAPACK, spocon_, dpocon_, cpocon_, zpocon_, pocon)
TILEWORK_FOUR(TILEWORK_LAPACK, spbsv_, dpbsv_, cpbsv_, zpbsv_, pbsv)
TILEWORK_FOUR(TILEWORK_LAPACK, ssytrf_, dsytrf_, csytrf_, zsytrf_, sytrf, Symmetry::symmetric)
TILEWORK_FOUR(TILEWORK_LAPACK, ssytrs_, dsytrs_, csytrs_, zsytrs_, sytrs, Symmetry::symmetric)
TILEWORK_FOUR(TILEWORK_LAPACK, ssysv_, dsysv_, csysv_, zsysv_, sysv, Symmetry::symmetric)
TILEWORK_COMPLEX(TILEWORK_LAPACK, chetrf_, zhetrf_, sytrf, Symmetry::hermitian)
TILEWORK_COMPLEX(TILEWORK_LAPACK, chetrs_, zhetrs_, sytrs, Symmetry::hermitian)
TILEWORK_COMPLEX(TILEWORK_LAPACK, chesv_, zhesv_, sysv, Symmetry::hermitian)

TILEWORK_FOUR(TILEWORK_LAPACK, sgeqrf_, dgeqrf_, cgeqrf_, zgeqrf_, geqrf, false)
TILEWORK_FOUR(TILEWORK_LAPACK, sgelqf_, dgelqf_, cgelqf_, zgelqf_, geqrf, true)
TILEWORK_FOUR(TILEWORK_LAPACK, sorgqr_, dorgqr_, cungqr_, zungqr_, orgqr)
TILEWORK_FOUR(TILEWORK_LAPACK, sormqr_, dormqr_, cunmqr_, zunmqr_, ormqr)
TILEWORK_FOUR(TILEWORK_LAPACK, sgels_, dgels_, cgels_, zgels_, gels)
TILEWORK_REAL(TILEWORK_LAPACK, sgeqp3_, dgeqp3_, geqp3)
TILEWORK_LAPACK(cgeqp3_, geqp3<C64, float>)
TILEWORK_LAPACK(zgeqp3_, geqp3<C128, double>)
TILEWORK_REAL(TILEWORK_LAPACK, sgelsd_, dgelsd_, gelsd, Int)
TILEWORK_LAPACK(cgelsd_, gelsd<C64, float, Int>)
TILEWORK_LAPACK(zgelsd_, gelsd<C128, double, Int>)
TILEWORK_REAL(TILEWORK_LAPACK, sgesvd_, dgesvd_, gesvd)
TILEWORK_LAPACK(cgesvd_, gesvd<C64, float>)
TILEWORK_LAPACK(zgesvd_, gesvd<C128, double>)
TILEWORK_REAL(TILEWORK_LAPACK, sgesdd_, dgesdd_, gesdd, Int)
TILEWORK_LAPACK(cgesdd_, gesdd<C64, float, Int>)
TILEWORK_LAPACK(zgesdd_, gesdd<C128, double, Int>)

TILEWORK_LAPACK(dsgesv_, mixed_gesv<double, double, float>)
TILEWORK_LAPACK(zcgesv_, mixed_gesv<C128, C128, C64, double>)
TILEWORK_LAPACK(dsposv_, mixed_posv<double, double, float>)
TILEWORK_LAPACK(zcposv_, mixed_posv<C128, C128, C64, double>)

TILEWORK_REAL(TILEWORK_LAPACK, ssyev_, dsyev_, syev)
TILEWORK_LAPACK(cheev_, syev<C64, float>)
TILEWORK_LAPACK(zheev_, syev<C128, double>)
TILEWORK_REAL(TILEWORK_LAPACK, ssyevd_, dsyevd_, syevd)
TILEWORK_LAPACK(cheevd_, syevd<C64, float>)
TILEWORK_LAPACK(zheevd_, syevd<C128, double>)
TILEWORK_REAL(TILEWORK_LAPACK, ssygv_, dsygv_, sygv)
TILEWORK_LAPACK(chegv_, sygv<C64, float>)
TILEWORK_LAPACK(zhegv_, sygv<C128, double>)
TILEWORK_REAL(TILEWORK_LAPACK, ssygvd_, dsygvd_, sygvd)
TILEWORK_LAPACK(chegvd_, sygvd<C64, float>)
TILEWORK_LAPACK(zhegvd_, sygvd<C128, double>)
TILEWORK_REAL(TILEWORK_LAPACK, ssyevr_, dsyevr_, syevr)
TILEWORK_LAPACK(cheevr_, syevr<C64, float>)
TILEWORK_LAPACK(zheevr_, syevr<C128, double>)
TILEWORK_LAPACK(sgeev_, RealGeneral<float>::geev)
TILEWORK_LAPACK(dgeev_, RealGeneral<double>::geev)
TILEWORK_LAPACK(cgeev_, ComplexGeneral<C64>::geev)
TILEWORK_LAPACK(zgeev_, ComplexGeneral<C128>::geev)
TILEWORK_LAPACK(sgees_, RealGeneral<float>::gees)
TILEWORK_LAPACK(dgees_, RealGeneral<double>::gees)
TILEWORK_LAPACK(cgees_, ComplexGeneral<C64>::gees)
TILEWORK_LAPACK(zgees_, ComplexGeneral<C128>::gees)

}  // namespace tilework::netlib
