// Level-3 BLAS.
#include <tilework/blas/symmetric.hpp>

#include "lapack/abi/export.hpp"

namespace tilework::netlib {
namespace {

template <Scalar T>
[[gnu::always_inline]] inline void gemm(const Caller& caller, Trans transa, Trans transb, Int m, Int n, Int k, T alpha,
                                        const T* a, Int lda, const T* b, Int ldb, T beta, T* c, Int ldc) {
  const MatrixView<T> output = caller.matrix(c, m, n, ldc);
  caller.write(output,
               {{1, transa.is_valid()},
                {2, transb.is_valid()},
                {3, m >= 0, 4},
                {4, n >= 0, 3},
                {5, k >= 0},
                {8, caller.spans(lda, m, k, transa), 10},
                {10, caller.spans(ldb, k, n, transb), 8},
                {13, caller.spans(ldc, m, n)}},
               [&](const Context& context) {
                 const MatrixView<const T> left = caller.operand(transa, a, m, k, lda);
                 const MatrixView<const T> right = caller.operand(transb, b, k, n, ldb);
                 if (!caller.is_row_major()) return unchecked::gemm<T>(context, left, right, output, {alpha, beta});
                 unchecked::gemm<T>(context, right.transposed(), left.transposed(), output.transposed(), {alpha, beta});
               });
}

template <Scalar T>
void gemmtr(const Caller& caller, Uplo uplo, Trans transa, Trans transb, Int n, Int k, T alpha, const T* a, Int lda,
            const T* b, Int ldb, T beta, T* c, Int ldc) {
  const Triangular<T> output = triangle_of(caller.matrix(c, n, n, ldc), uplo);
  caller.write(output.matrix.diagonal(),
               {{1, uplo.is_valid()},
                {2, transa.is_valid()},
                {3, transb.is_valid()},
                {4, n >= 0},
                {5, k >= 0},
                {8, caller.spans(lda, n, k, transa), 10},
                {10, caller.spans(ldb, k, n, transb), 8},
                {13, caller.spans(ldc, n, n)}},
               [&](const Context& context) {
                 unchecked::multiply_into_triangle<T>(context, alpha, caller.operand(transa, a, n, k, lda),
                                                      caller.operand(transb, b, k, n, ldb), beta, output);
               });
}

template <Scalar T, Symmetry Of = Symmetry::symmetric>
void symm(const Caller& caller, SideOption side, Uplo uplo, Int m, Int n, T alpha, const T* a, Int lda, const T* b,
          Int ldb, T beta, T* c, Int ldc) {
  const Int order = side == 'L' ? m : n;
  const MatrixView<T> output = caller.matrix(c, m, n, ldc);
  caller.write(output,
               {{1, side.is_valid()},
                {2, uplo.is_valid()},
                {3, m >= 0, 4},
                {4, n >= 0, 3},
                {7, caller.spans(lda, order, order)},
                {9, caller.spans(ldb, m, n)},
                {12, caller.spans(ldc, m, n)}},
               [&](const Context& context) {
                 unchecked::multiply_symmetric<T>(context, triangle_of(caller.matrix(a, order, order, lda), uplo),
                                                  caller.matrix(b, m, n, ldb), output,
                                                  {side_of(side), alpha, beta, Of});
               });
}

/// Whether `trans` is valid for a rank update. For complex numbers, herk refuses 'T' and syrk refuses 'C'.
template <Scalar T>
bool suits(Trans trans, Symmetry kind) {
  return trans.is_valid() && (RealScalar<T> || trans != (kind == Symmetry::hermitian ? 'T' : 'C'));
}

template <Scalar T, Symmetry Of>
using Weight = std::conditional_t<Of == Symmetry::hermitian, Real<T>, T>;

template <Scalar T, Symmetry Of = Symmetry::symmetric>
void syrk(const Caller& caller, Uplo uplo, Trans trans, Int n, Int k, Weight<T, Of> alpha, const T* a, Int lda,
          Weight<T, Of> beta, T* c, Int ldc) {
  const Triangular<T> output = triangle_of(caller.matrix(c, n, n, ldc), uplo);
  caller.write(output.matrix.diagonal(),
               {{1, uplo.is_valid()},
                {2, suits<T>(trans, Of)},
                {3, n >= 0},
                {4, k >= 0},
                {7, caller.spans(lda, n, k, trans)},
                {10, caller.spans(ldc, n, n)}},
               [&](const Context& context) {
                 unchecked::rank_k_update<T>(context, caller.operand(trans, a, n, k, lda), output, {alpha, beta, Of});
               });
}

template <Scalar T, Symmetry Of = Symmetry::symmetric>
void syr2k(const Caller& caller, Uplo uplo, Trans trans, Int n, Int k, T alpha, const T* a, Int lda, const T* b,
           Int ldb, Weight<T, Of> beta, T* c, Int ldc) {
  const Triangular<T> output = triangle_of(caller.matrix(c, n, n, ldc), uplo);
  caller.write(output.matrix.diagonal(),
               {{1, uplo.is_valid()},
                {2, suits<T>(trans, Of)},
                {3, n >= 0},
                {4, k >= 0},
                {7, caller.spans(lda, n, k, trans)},
                {9, caller.spans(ldb, n, k, trans)},
                {12, caller.spans(ldc, n, n)}},
               [&](const Context& context) {
                 unchecked::rank_2k_update<T>(context, caller.operand(trans, a, n, k, lda),
                                              caller.operand(trans, b, n, k, ldb), output, {alpha, beta, Of});
               });
}

/// trmm, or trsm if `Operation` is the triangular solve.
template <Scalar T, auto Operation = unchecked::multiply_triangular<T>>
void trmm(const Caller& caller, SideOption side, Uplo uplo, Trans transa, Diag diag, Int m, Int n, T alpha, const T* a,
          Int lda, T* b, Int ldb) {
  const Int order = side == 'L' ? m : n;
  const Triangular<const T> triangle{caller.operand(transa, a, order, order, lda),
                                     (uplo == 'U') == (transa == 'N') ? Triangle::upper : Triangle::lower,
                                     diagonal_of(diag)};
  const MatrixView<T> output = caller.matrix(b, m, n, ldb);
  caller.write(output,
               {{1, side.is_valid()},
                {2, uplo.is_valid()},
                {3, transa.is_valid()},
                {4, diag.is_valid()},
                {5, m >= 0, 6},
                {6, n >= 0, 5},
                {9, caller.spans(lda, order, order)},
                {11, caller.spans(ldb, m, n)}},
               [&](const Context& context) {
                 Operation(context, triangle, output, {side_of(side), alpha});
               });
}

template <Scalar T>
constexpr auto trsm = trmm<T, unchecked::solve_triangular<T>>;

}  // namespace

#include "lapack/names/level3.def"

}  // namespace tilework::netlib
