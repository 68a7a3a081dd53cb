// The lists in this folder name each routine once. Whoever includes one first defines what these macros make of a name:
//
//   TILEWORK_FORTRAN           a Fortran routine of BLAS
//   TILEWORK_FORTRAN_FUNCTION  the same, whose result is a float or complex. Compilers disagree on how to return those
//   TILEWORK_C                 a routine of CBLAS
//   TILEWORK_C_WITH_LAYOUT     the same, with the layout as its first argument
//   TILEWORK_LAPACK            a routine of LAPACK and LAPACKE
//   TILEWORK_LAPACK_VECTORS    the same, with no matrix, and so in LAPACKE no layout
//   TILEWORK_LAPACK_FUNCTION   the same, with a real result and no `info`
#pragma once

#define TILEWORK_VECTOR_ROUTINE(name, ...) TILEWORK_FORTRAN(name, __VA_ARGS__) TILEWORK_C(name, __VA_ARGS__)
#define TILEWORK_MATRIX_ROUTINE(name, ...) TILEWORK_FORTRAN(name, __VA_ARGS__) TILEWORK_C_WITH_LAYOUT(name, __VA_ARGS__)

// These apply one of the macros above in two precisions, or in four. Further template arguments follow the type.

#define TILEWORK_REAL(Define, s, d, routine, ...) \
  Define(s, routine<float __VA_OPT__(, ) __VA_ARGS__>) Define(d, routine<double __VA_OPT__(, ) __VA_ARGS__>)
#define TILEWORK_COMPLEX(Define, c, z, routine, ...) \
  Define(c, routine<C64 __VA_OPT__(, ) __VA_ARGS__>) Define(z, routine<C128 __VA_OPT__(, ) __VA_ARGS__>)
#define TILEWORK_FOUR(Define, s, d, c, z, ...) \
  TILEWORK_REAL(Define, s, d, __VA_ARGS__) TILEWORK_COMPLEX(Define, c, z, __VA_ARGS__)

/// For a routine whose complex forms have one more workspace, of reals. Its type follows the routine's own.
#define TILEWORK_WITH_RWORK(s, d, c, z, routine, ...)                \
  TILEWORK_REAL(TILEWORK_LAPACK, s, d, routine, __VA_ARGS__)         \
  TILEWORK_LAPACK(c, routine<C64, float __VA_OPT__(, ) __VA_ARGS__>) \
  TILEWORK_LAPACK(z, routine<C128, double __VA_OPT__(, ) __VA_ARGS__>)

/// For the members of a class that takes the type, where real and complex routines differ in their arguments.
#define TILEWORK_MEMBER(s, d, c, z, Class, routine) \
  TILEWORK_LAPACK(s, Class<float>::routine)         \
  TILEWORK_LAPACK(d, Class<double>::routine)        \
  TILEWORK_LAPACK(c, Class<C64>::routine)           \
  TILEWORK_LAPACK(z, Class<C128>::routine)
