// A stub finds its caller among its bindings and jumps to the target, with every argument still in its place. That
// needs no signature, and so cannot be written in C++. See binding.hpp.
#include "lapack/names/kinds.hpp"

#define TILEWORK_STUB(symbol) "stub " #symbol "\n"
#define TILEWORK_UNAMBIGUOUS_STUBS(plain) \
  TILEWORK_STUB(plain##64_) TILEWORK_STUB(scipy_##plain) TILEWORK_STUB(scipy_##plain##64_)

#define TILEWORK_FORTRAN(name, ...) TILEWORK_STUB(name##_) TILEWORK_UNAMBIGUOUS_STUBS(name##_)
#define TILEWORK_FORTRAN_FUNCTION(name, ...) TILEWORK_UNAMBIGUOUS_STUBS(name##_)
#define TILEWORK_C(name, ...) \
  TILEWORK_STUB(cblas_##name) TILEWORK_STUB(cblas_##name##_64) TILEWORK_UNAMBIGUOUS_STUBS(cblas_##name)
#define TILEWORK_C_WITH_LAYOUT TILEWORK_C
// A program keeps its own LAPACKE, which checks for NaN as the program expects, and then calls these.
#define TILEWORK_LAPACK TILEWORK_FORTRAN
#define TILEWORK_LAPACK_VECTORS TILEWORK_FORTRAN
#define TILEWORK_LAPACK_FUNCTION TILEWORK_FORTRAN_FUNCTION

// clang-format off
asm(
#if defined(__x86_64__)
R"(
  .macro enter_with bindings
    endbr64
    lea \bindings(%rip), %r11
    jmp .Lfind
  .endm

  .pushsection .text
  .p2align 4
.Lfind:
  .cfi_startproc
  mov (%rsp), %r10
  mov %r11, %rax
1:
  mov (%rax), %rax
  test %rax, %rax
  jz 2f
  cmp 8(%rax), %r10
  jb 1b
  cmp 16(%rax), %r10
  jae 1b
  jmp *24(%rax)
2:
  sub $120, %rsp
  .cfi_adjust_cfa_offset 120
  .set .Lplace, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    movq %\register, .Lplace(%rsp)
    .set .Lplace, .Lplace + 8
  .endr
  mov %r11, %rdi
  mov %r10, %rsi
  call tilework_guest_bind
  .set .Lplace, 0
  .irp register, rdi, rsi, rdx, rcx, r8, r9, xmm0, xmm1, xmm2, xmm3, xmm4, xmm5, xmm6, xmm7
    movq .Lplace(%rsp), %\register
    .set .Lplace, .Lplace + 8
  .endr
  add $120, %rsp
  .cfi_adjust_cfa_offset -120
  jmp *%rax
  .cfi_endproc
  .popsection
)"
#else
R"(
  .macro enter_with bindings
    hint 34
    adrp x17, \bindings
    add x17, x17, :lo12:\bindings
    b .Lfind
  .endm

  .pushsection .text
  .p2align 4
.Lfind:
  .cfi_startproc
  mov x9, x17
1:
  ldr x9, [x9]
  cbz x9, 2f
  ldp x10, x11, [x9, 8]
  cmp x30, x10
  b.lo 1b
  cmp x30, x11
  b.hs 1b
  ldr x16, [x9, 24]
  br x16
2:
  sub sp, sp, 144
  .cfi_adjust_cfa_offset 144
  .set .Lplace, 0
  .irp register, x30, x0, x1, x2, x3, x4, x5, x6, x7, d0, d1, d2, d3, d4, d5, d6, d7
    str \register, [sp, .Lplace]
    .set .Lplace, .Lplace + 8
  .endr
  .cfi_rel_offset x30, 0
  mov x0, x17
  mov x1, x30
  bl tilework_guest_bind
  mov x16, x0
  .set .Lplace, 0
  .irp register, x30, x0, x1, x2, x3, x4, x5, x6, x7, d0, d1, d2, d3, d4, d5, d6, d7
    ldr \register, [sp, .Lplace]
    .set .Lplace, .Lplace + 8
  .endr
  add sp, sp, 144
  .cfi_adjust_cfa_offset -144
  .cfi_restore x30
  br x16
  .cfi_endproc
  .popsection
)"
#endif
R"(
  .macro table section, name
    .pushsection \section
    .balign 32
    .globl \name
    .hidden \name
\name:
    .popsection
  .endm
  table .bss, tilework_guest_bindings
  table .rodata, tilework_guest_names

  .macro stub name
    .pushsection .bss
.Lbindings_of_\name:
    .zero 8
    .popsection
    .pushsection .rodata
    .asciz "\name"
    .balign 32
    .popsection
    .pushsection .text
    .p2align 4
    .globl \name
    .type \name, %function
\name:
    enter_with .Lbindings_of_\name
    .size \name, . - \name
    .popsection
  .endm
)"
#include "lapack/names/all.def"
);
// clang-format on
