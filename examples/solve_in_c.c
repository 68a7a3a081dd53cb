/* A program in C solves a system through MAGMA's interface, on a GPU if there is one. */
#include <magma_v2.h>
#include <stdio.h>

int main(void) {
  double a[] = {4, 1, 1, 3}, x[] = {6, 7};
  magma_int_t pivots[2], info = 0;
  magma_init();
  magma_dgesv(2, 1, a, 2, pivots, x, 2, &info);
  magma_finalize();
  printf("x = %g %g\n", x[0], x[1]);
  return info != 0;
}
