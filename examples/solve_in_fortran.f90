! A program in Fortran solves a system through LAPACK's interface.
program solve
  implicit none
  double precision :: a(2, 2) = reshape([4, 1, 1, 3], [2, 2]), x(2) = [6, 7]
  integer :: pivots(2), info

  call dgesv(2, 1, a, 2, pivots, x, 2, info)
  if (info /= 0) error stop
  print '(a, 2(1x, i0))', 'x =', nint(x)
end program solve
