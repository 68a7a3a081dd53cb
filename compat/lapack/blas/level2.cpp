// Level-2 BLAS. The routines for full, band and packed storage differ only in how they describe the matrix.
#include <tilework/blas/banded.hpp>
#include <tilework/blas/gemm.hpp>

#include "lapack/abi/export.hpp"

namespace tilework::netlib {
namespace {

using unchecked::Banded;

/// A row-major matrix is stored as its column-major transpose is. In band storage, each diagonal has a row.
template <class T>
Banded<T> general(const Caller& caller, Int m, Int n, Int below, Int above, T* a, Int lda, bool is_band) {
  if (caller.is_row_major()) {
    std::swap(m, n);
    std::swap(below, above);
  }
  return {is_band ? a + above : a, m, n, below, above, is_band ? Index{lda} - 1 : lda, 0, caller.is_row_major()};
}

template <class T>
Banded<T> band(const Caller& caller, Uplo uplo, Int n, Int k, T* a, Int lda) {
  return general(caller, n, n, uplo == 'L' ? k : 0, uplo == 'L' ? 0 : k, a, lda, true);
}

template <class T>
Banded<T> full(const Caller& caller, Uplo uplo, Int n, T* a, Int lda) {
  return general(caller, n, n, uplo == 'L' ? n : 0, uplo == 'L' ? 0 : n, a, lda, false);
}

template <class T>
Banded<T> packed(const Caller& caller, Uplo uplo, Int n, T* a) {
  Banded<T> triangle = full(caller, uplo, n, a, 1);
  triangle.stride = triangle.below == 0 ? 1 : Index{n} - 1;
  triangle.growth = triangle.below == 0 ? 1 : -1;
  return triangle;
}

template <class T>
Banded<T> with(Trans trans, Banded<T> a) {
  a.is_transposed = a.is_transposed != (trans != 'N');
  a.is_conjugated = trans == 'C';
  return a;
}

template <Scalar T>
void gemv(const Caller& caller, Trans trans, Int m, Int n, T alpha, const T* a, Int lda, const T* x, Int incx, T beta,
          T* y, Int incy) {
  const Int rows = trans == 'N' ? m : n;
  const Int cols = trans == 'N' ? n : m;
  const MatrixView<T> output = strided(y, rows, incy).as_matrix();
  caller.write(output,
               {{1, trans.is_valid()},
                {2, m >= 0, 3},
                {3, n >= 0, 2},
                {6, caller.spans(lda, m, n)},
                {8, incx != 0},
                {11, incy != 0}},
               [&](const Context& context) {
                 if (cols == 0) return;
                 unchecked::gemm<T>(context, caller.operand(trans, a, rows, cols, lda),
                                    strided(x, cols, incx).as_matrix(), output, {alpha, beta});
               });
}

template <Scalar T>
void gbmv(const Caller& caller, Trans trans, Int m, Int n, Int kl, Int ku, T alpha, const T* a, Int lda, const T* x,
          Int incx, T beta, T* y, Int incy) {
  const VectorView<const T> input = strided(x, trans == 'N' ? n : m, incx);
  const VectorView<T> output = strided(y, trans == 'N' ? m : n, incy);
  caller.write(output,
               {{1, trans.is_valid()},
                {2, m >= 0, 3},
                {3, n >= 0, 2},
                {4, kl >= 0, 5},
                {5, ku >= 0, 4},
                {8, lda > Index{kl} + ku},
                {10, incx != 0},
                {13, incy != 0}},
               [&](const Context& context) {
                 if (m == 0 || n == 0) return;
                 unchecked::multiply_banded(context, alpha, with(trans, general(caller, m, n, kl, ku, a, lda, true)),
                                            input, beta, output);
               });
}

// For real numbers, the Hermitian routines are the symmetric ones.

template <Scalar T>
void multiply_hermitian(const Caller& caller, std::initializer_list<Rule> rules, T alpha, const Banded<const T>& a,
                        const T* x, Int incx, T beta, T* y, Int incy) {
  const VectorView<T> output = strided(y, a.rows, incy);
  caller.write(output, rules, [&](const Context& context) {
    unchecked::multiply_banded_hermitian(context, alpha, a, strided(x, a.rows, incx), beta, output);
  });
}

template <Scalar T>
void hemv(const Caller& caller, Uplo uplo, Int n, T alpha, const T* a, Int lda, const T* x, Int incx, T beta, T* y,
          Int incy) {
  multiply_hermitian(caller,
                     {{1, uplo.is_valid()}, {2, n >= 0}, {5, caller.spans(lda, n, n)}, {7, incx != 0}, {10, incy != 0}},
                     alpha, full(caller, uplo, n, a, lda), x, incx, beta, y, incy);
}

template <Scalar T>
void hbmv(const Caller& caller, Uplo uplo, Int n, Int k, T alpha, const T* a, Int lda, const T* x, Int incx, T beta,
          T* y, Int incy) {
  multiply_hermitian(caller,
                     {{1, uplo.is_valid()}, {2, n >= 0}, {3, k >= 0}, {6, lda > k}, {8, incx != 0}, {11, incy != 0}},
                     alpha, band(caller, uplo, n, k, a, lda), x, incx, beta, y, incy);
}

template <Scalar T>
void hpmv(const Caller& caller, Uplo uplo, Int n, T alpha, const T* a, const T* x, Int incx, T beta, T* y, Int incy) {
  multiply_hermitian(caller, {{1, uplo.is_valid()}, {2, n >= 0}, {6, incx != 0}, {9, incy != 0}}, alpha,
                     packed(caller, uplo, n, a), x, incx, beta, y, incy);
}

/// trmv and trsv are one routine, and so are their band and packed forms.
enum class Job { multiply, solve };

template <Scalar T>
void apply_triangle(const Caller& caller, std::initializer_list<Rule> rules, Job job, const Banded<const T>& a,
                    Diag diag, T* x, Int incx) {
  const VectorView<T> output = strided(x, a.rows, incx);
  caller.write(output, rules, [&](const Context& context) {
    (job == Job::solve ? unchecked::solve_banded_triangular<T>
                       : unchecked::multiply_banded_triangular<T>)(context, a, diagonal_of(diag), output);
  });
}

template <Scalar T, Job What>
void trmv(const Caller& caller, Uplo uplo, Trans trans, Diag diag, Int n, const T* a, Int lda, T* x, Int incx) {
  apply_triangle(caller,
                 {{1, uplo.is_valid()},
                  {2, trans.is_valid()},
                  {3, diag.is_valid()},
                  {4, n >= 0},
                  {6, caller.spans(lda, n, n)},
                  {8, incx != 0}},
                 What, with(trans, full(caller, uplo, n, a, lda)), diag, x, incx);
}

template <Scalar T, Job What>
void tbmv(const Caller& caller, Uplo uplo, Trans trans, Diag diag, Int n, Int k, const T* a, Int lda, T* x, Int incx) {
  apply_triangle(caller,
                 {{1, uplo.is_valid()},
                  {2, trans.is_valid()},
                  {3, diag.is_valid()},
                  {4, n >= 0},
                  {5, k >= 0},
                  {7, lda > k},
                  {9, incx != 0}},
                 What, with(trans, band(caller, uplo, n, k, a, lda)), diag, x, incx);
}

template <Scalar T, Job What>
void tpmv(const Caller& caller, Uplo uplo, Trans trans, Diag diag, Int n, const T* a, T* x, Int incx) {
  apply_triangle(caller,
                 {{1, uplo.is_valid()}, {2, trans.is_valid()}, {3, diag.is_valid()}, {4, n >= 0}, {7, incx != 0}}, What,
                 with(trans, packed(caller, uplo, n, a)), diag, x, incx);
}

template <Scalar T, bool Conjugates = false>
void ger(const Caller& caller, Int m, Int n, T alpha, const T* x, Int incx, const T* y, Int incy, T* a, Int lda) {
  caller.write(caller.matrix(a, m, n, lda),
               {{1, m >= 0, 2}, {2, n >= 0, 1}, {5, incx != 0, 7}, {7, incy != 0, 5}, {9, caller.spans(lda, m, n)}},
               [&](const Context& context) {
                 unchecked::add_outer_product(context, alpha, strided(x, m, incx),
                                              strided(y, n, incy).conjugated(Conjugates),
                                              general(caller, m, n, m, n, a, lda, false));
               });
}

/// A += α·x·yᴴ + ᾱ·y·xᴴ, or without a y, α·x·xᴴ.
template <Scalar T>
void update_hermitian(const Caller& caller, std::initializer_list<Rule> rules, T alpha, const VectorView<const T>& x,
                      const std::optional<VectorView<const T>>& y, const Banded<T>& a) {
  caller.write(vector_view(a.data, std::min<Index>(a.rows, 1)), rules, [&](const Context& context) {
    if (alpha == T{}) return;
    unchecked::add_outer_product(context, alpha, x, y.value_or(x).conjugated(), a);
    if (y) unchecked::add_outer_product(context, conjugate(alpha), *y, x.conjugated(), a);
    for (Index j = 0; ComplexScalar<T> && j < a.cols; ++j) a.column(j)[j] = std::real(a.column(j)[j]);
  });
}

template <Scalar T>
void her(const Caller& caller, Uplo uplo, Int n, Real<T> alpha, const T* x, Int incx, T* a, Int lda) {
  update_hermitian<T>(caller, {{1, uplo.is_valid()}, {2, n >= 0}, {5, incx != 0}, {7, caller.spans(lda, n, n)}}, alpha,
                      strided(x, n, incx), std::nullopt, full(caller, uplo, n, a, lda));
}

template <Scalar T>
void hpr(const Caller& caller, Uplo uplo, Int n, Real<T> alpha, const T* x, Int incx, T* a) {
  update_hermitian<T>(caller, {{1, uplo.is_valid()}, {2, n >= 0}, {5, incx != 0}}, alpha, strided(x, n, incx),
                      std::nullopt, packed(caller, uplo, n, a));
}

/// Only for complex numbers does the reference exchange x and y.
template <Scalar T>
Rule increment(int position, Int inc) {
  return {position, inc != 0, ComplexScalar<T> ? 5 + 7 - position : position};
}

template <Scalar T>
void her2(const Caller& caller, Uplo uplo, Int n, T alpha, const T* x, Int incx, const T* y, Int incy, T* a, Int lda) {
  update_hermitian<T>(
      caller,
      {{1, uplo.is_valid()}, {2, n >= 0}, increment<T>(5, incx), increment<T>(7, incy), {9, caller.spans(lda, n, n)}},
      alpha, strided(x, n, incx), strided(y, n, incy), full(caller, uplo, n, a, lda));
}

template <Scalar T>
void hpr2(const Caller& caller, Uplo uplo, Int n, T alpha, const T* x, Int incx, const T* y, Int incy, T* a) {
  update_hermitian<T>(caller, {{1, uplo.is_valid()}, {2, n >= 0}, increment<T>(5, incx), increment<T>(7, incy)}, alpha,
                      strided(x, n, incx), strided(y, n, incy), packed(caller, uplo, n, a));
}

}  // namespace

#include "lapack/names/level2.def"

}  // namespace tilework::netlib
