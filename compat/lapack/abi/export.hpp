// Makes symbols of the lists in names/. Each entry point is compiled for both widths of integer, as `tilework_32_…` and
// `tilework_64_…`. The names that programs know are aliases of those.
#pragma once

#include "lapack/abi/define.hpp"
#include "lapack/abi/entry.hpp"
#include "lapack/names/kinds.hpp"

#define TILEWORK_ALIAS(symbol, target) \
  extern "C" TILEWORK_API Entry_##target::Signature symbol __attribute__((alias(#target)));

#if TILEWORK_PLAIN_BITS == 64
#define TILEWORK_PLAIN_ALIAS(plain) TILEWORK_ALIAS(plain, tilework_64_##plain)
#else
#define TILEWORK_PLAIN_ALIAS(plain) TILEWORK_ALIAS(plain, tilework_32_##plain)
#endif

/// `Convention` is a template of the integer type. The remaining arguments are Entry's.
#define TILEWORK_BOTH_WIDTHS(plain, Convention, ...)                                            \
  TILEWORK_DEFINE_AS(tilework_32_##plain, #plain, Entry<Convention<std::int32_t>, __VA_ARGS__>) \
  TILEWORK_DEFINE_AS(tilework_64_##plain, #plain, Entry<Convention<std::int64_t>, __VA_ARGS__>) \
  TILEWORK_PLAIN_ALIAS(plain)                                                                   \
  TILEWORK_ALIAS(plain##64_, tilework_64_##plain)

/// OpenBLAS spells the 64-bit `cblas_dgemm` as `cblas_dgemm64_`, and Netlib as `cblas_dgemm_64`.
#define TILEWORK_C_NAMES(plain, ...) \
  TILEWORK_BOTH_WIDTHS(plain, __VA_ARGS__) TILEWORK_ALIAS(plain##_64, tilework_64_##plain)

#define TILEWORK_FORTRAN(name, ...) TILEWORK_BOTH_WIDTHS(name##_, Fortran, __VA_ARGS__, Extra::none, Code::inlined)
#define TILEWORK_FORTRAN_FUNCTION TILEWORK_FORTRAN
#define TILEWORK_C(name, ...) TILEWORK_C_NAMES(cblas_##name, Cblas, __VA_ARGS__, Extra::none, Code::inlined)
#define TILEWORK_C_WITH_LAYOUT(name, ...) \
  TILEWORK_C_NAMES(cblas_##name, Cblas, __VA_ARGS__, Extra::layout_first, Code::inlined)

#define TILEWORK_LAPACKE(name, Convention, ...)                                   \
  TILEWORK_C_NAMES(LAPACKE_##name, Convention::Simple, __VA_ARGS__, Code::shared) \
  TILEWORK_C_NAMES(LAPACKE_##name##_work, Convention::WithWork, __VA_ARGS__, Code::shared)

#define TILEWORK_LAPACK(name, ...)                                                    \
  TILEWORK_BOTH_WIDTHS(name##_, Fortran, __VA_ARGS__, Extra::info_last, Code::shared) \
  TILEWORK_LAPACKE(name, LapackeForms<true>, __VA_ARGS__, Extra::layout_first)
#define TILEWORK_LAPACK_VECTORS(name, ...)                                            \
  TILEWORK_BOTH_WIDTHS(name##_, Fortran, __VA_ARGS__, Extra::info_last, Code::shared) \
  TILEWORK_LAPACKE(name, LapackeForms<false>, __VA_ARGS__, Extra::none)
#define TILEWORK_LAPACK_FUNCTION(name, ...)                                      \
  TILEWORK_BOTH_WIDTHS(name##_, Fortran, __VA_ARGS__, Extra::none, Code::shared) \
  TILEWORK_LAPACKE(name, LapackeForms<true>, __VA_ARGS__, Extra::layout_first)
