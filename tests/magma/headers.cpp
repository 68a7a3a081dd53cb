// A program that uses MAGMA's other headers.
#include <magma.h>
#include <magma_lapack.h>
#include <magma_operators.h>

int main() {
  const magma_int_t one = 1;
  const magmaDoubleComplex a = MAGMA_Z_MAKE(3, 4);
  magmaDoubleComplex x = a * conj(a) - 25.0 + 2.0 * a;
  blasf77_ztrsm(lapack_side_const(MagmaLeft), lapack_uplo_const(MagmaLower), lapack_trans_const(MagmaNoTrans),
                lapack_diag_const(MagmaNonUnit), &one, &one, &a, &a, &one, &x, &one);
  x /= a;
  if (a / a != 1.0 || a / HUGE_VAL != 0.0 || imag(MAGMA_Z_MAKE(HUGE_VAL, 2) * 2.0) != 4) return 1;
  const bool is_right = fabs(x - 2.0) < 1e-15 && -a != a && abs1(a) == 7 && lapacke_vec_const(MagmaSomeVec) == 'S';
  return is_right && lapackf77_zlange("F", &one, &one, &a, &one, nullptr) == 5 ? 0 : 1;
}
