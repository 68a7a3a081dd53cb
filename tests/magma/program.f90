! A program written for MAGMA's module.
program solve
  use magma
  implicit none
  integer, parameter :: n = 70
  real(8) :: a(n, n), factors(n, n), x(n), w(n), query(1)
  real(8), allocatable :: work(:)
  complex :: z(2, 2) = reshape([(2, 0), (0, 1), (0, -1), (2, 0)], [2, 2]), y(2) = [(2, -1), (2, 1)]
  integer :: pivots(n), iwork(1), info
  integer(8) :: da, dx, queue

  call magmaf_init()
  call random_number(a)
  a = a + transpose(a)
  factors = a
  x = sum(a, 2)
  call magmaf_dgesv(n, 1, factors, n, pivots, x, n, info)
  if (info /= 0 .or. maxval(abs(x - 1)) > 1d-9) stop 1

  factors = a
  call magmaf_dsyevd('V', 'L', n, factors, n, w, query, -1, iwork, -1, info)
  allocate (work(int(query(1)) + n * magmaf_get_dsytrd_nb(n)))
  call magmaf_dsyevd_m(magmaf_num_gpus(), 'v', 'Lower', n, factors, n, w, work, size(work), iwork, 1, info)
  if (info /= 0 .or. maxval(abs(matmul(a, factors) - factors * spread(w, 1, n))) > 1d-11) stop 2
  deallocate (work)

  call magmaf_cposv('U', 2, 1, z, 2, y, 2, info)
  if (info /= 0 .or. maxval(abs(y - 1)) > 1e-6) stop 3
  call magmaf_dpotrf('X', n, factors, n, info)
  if (info /= -1) stop 4

  if (magmaf_dmalloc(da, n * n) /= 0) stop 5
  if (magmaf_dmalloc(dx, n) /= 0) stop 5
  call magmaf_queue_create(0, queue)
  call magmaf_dsetmatrix(n, n, a, n, da, n, queue)
  call magmaf_dsetvector(n, sum(a, 2), 1, dx, 1, queue)
  call magmaf_dgetrf_gpu(n, n, da, n, pivots, info)
  call magmaf_dgetrs_gpu(MagmaTrans, n, 1, da, n, pivots, dx, n, info)
  x = 0
  call magmaf_dgetvector(n, dx, 1, x, 1, queue)
  if (info /= 0 .or. maxval(abs(x - 1)) > 1d-9) stop 6
  call magmaf_queue_destroy(queue)
  if (magmaf_free(da) /= 0) stop 7
  if (magmaf_free(dx) /= 0) stop 7
  call magmaf_finalize()
end program solve
