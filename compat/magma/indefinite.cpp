// L·D·Lᴴ with the pivoting of Bunch and Kaufman, and what its factors tell.
#include "export.hpp"
#include "lapack/routines/ldl.hpp"

namespace tilework::magma {
namespace {

template <Scalar T>
Int hetrf(const MagmaCaller& caller, Uplo uplo, Int n, T* a, Int lda, Int* ipiv) {
  return run(caller, n, {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}}, [&](const Execution& on) {
    return netlib::factor_ldl(on, triangle_of(on.matrix(a, n, n, lda), uplo), ipiv, Symmetry::hermitian);
  });
}

/// Calls `use(context, factors)` on the queue, and waits.
template <Scalar T, class Use>
Int with_factors(const MagmaCaller& caller, Uplo uplo, Int n, const T* a, Int lda, Int* ipiv, magma_queue_t queue,
                 std::initializer_list<Rule> rules, const Use& use) {
  return caller.queue(queue, rules, [&](const Context& context) {
    const Vector<Index> pivots = import_pivots(ipiv, n);
    use(context, LdlFactors<T>{triangle_of(column_major(a, n, n, lda, context.device()), uplo), pivots.view()});
    context.synchronize();
  });
}

template <Scalar T>
Int hetrs(const MagmaCaller& caller, Uplo uplo, Int n, Int nrhs, T* a, Int lda, Int* ipiv, T* b, Int ldb, Int* info,
          magma_queue_t queue) {
  *info = with_factors<T>(caller, uplo, n, a, lda, ipiv, queue,
                          {{1, uplo.is_valid()},
                           {2, n >= 0},
                           {3, nrhs >= 0},
                           {5, caller.spans(lda, n, n)},
                           {8, caller.spans(ldb, n, nrhs)}},
                          [&](const Context& context, const LdlFactors<T>& factors) {
                            ldl_solve<T>(context, factors, column_major(b, n, nrhs, ldb, context.device()));
                          });
  return *info;
}

template <class Count>
void export_inertia(const Context& context, const Inertia& inertia, Count* counts) {
  const std::array ordered{static_cast<Count>(inertia.positive), static_cast<Count>(inertia.negative),
                           static_cast<Count>(inertia.zero)};
  copy(context, vector_view(ordered.data(), 3), vector_view(counts, 3, 1, context.device()));
}

template <RealScalar T>
Int inertia_of_factors(const MagmaCaller& caller, Uplo uplo, Int n, const T* a, Int lda, Int* ipiv, int* counts,
                       magma_queue_t queue) {
  return with_factors<T>(caller, uplo, n, a, lda, ipiv, queue,
                         {{1, uplo.is_valid()}, {2, n >= 0}, {4, caller.spans(lda, n, n)}},
                         [&](const Context& context, const LdlFactors<T>& factors) {
                           export_inertia(context, ldl_inertia(context, factors), counts);
                         });
}

template <RealScalar T>
Int inertia_of_diagonal(const MagmaCaller& caller, Int n, const T* a, Int lda, int* counts, magma_queue_t queue) {
  return caller.queue(queue, {{1, n >= 0}, {3, caller.spans(lda, n, n)}}, [&](const Context& context) {
    const Vector<T> diagonal = to_host(context, column_major(a, n, n, lda, context.device()).diagonal());
    Inertia inertia;
    for (const T d : diagonal.elements()) ++(d < 0 ? inertia.negative : d > 0 ? inertia.positive : inertia.zero);
    export_inertia(context, inertia, counts);
  });
}

/// As a significand of at least 1 and less than 10, or 0, and a power of ten.
template <RealScalar T>
void export_determinant(const Triangular<const T>& factors, const Int* ipiv, T* determinant) {
  const MatrixView<const T> d = factors.as_lower().matrix;
  long double significand = 1, power = 0;
  const auto multiply_by = [&](long double factor) {
    significand *= factor;
    if (significand == 0 || !std::isfinite(significand)) return;
    const long double digits = std::floor(std::log10(std::abs(significand)));
    significand /= std::pow(10.0L, digits);
    power += digits;
  };
  for (Index k = 0; k < d.rows(); ++k) {
    if (ipiv[k] > 0) {
      multiply_by(d(k, k));
    } else {
      const long double off = d(k + 1, k);
      multiply_by(off);
      multiply_by(d(k, k) / off * d(k + 1, k + 1) - off);
      ++k;
    }
  }
  if (std::abs(static_cast<T>(significand)) == 10) {  // By rounding.
    significand = std::copysign(1.0L, significand);
    ++power;
  }
  determinant[0] = static_cast<T>(significand);
  determinant[1] = static_cast<T>(power);
}

template <RealScalar T>
Int sidi(const MagmaCaller& caller, Uplo uplo, T* a, Int lda, Int n, Int* ipiv, T* determinant, Int* counts,
         T* /*work*/, Int job) {
  return run(caller, 0, {{1, uplo.is_valid()}, {3, caller.spans(lda, n, n)}, {4, n >= 0}, {9, job >= 0}},
             [&](const Execution& on) -> Index {
               const Triangular<const T> factors = triangle_of(on.matrix(a, n, n, lda), uplo);
               const Inertia inertia =
                   ldl_inertia<T>(on.context, {factors, import_pivots(ipiv, n).view()});  // It checks the pivots.
               if (job / 100 % 10 != 0) export_inertia(on.context, inertia, counts);
               if (job / 10 % 10 != 0) export_determinant(factors, ipiv, determinant);
               return job % 10 != 0 ? netlib::sytri<T, Symmetry::symmetric>(caller, uplo, n, a, lda, ipiv, {}) : 0;
             });
}

}  // namespace

TILEWORK_MAGMA_FOUR(magma_ssytrf, magma_dsytrf, magma_chetrf, magma_zhetrf, hetrf)
TILEWORK_MAGMA_FOUR(magma_ssytrf_gpu, magma_dsytrf_gpu, magma_chetrf_gpu, magma_zhetrf_gpu, hetrf)
TILEWORK_MAGMA_FOUR(magma_ssytrs_gpu, magma_dsytrs_gpu, magma_chetrs_gpu, magma_zhetrs_gpu, hetrs)
TILEWORK_MAGMA_TWO(magmablas_ssiinertia, magmablas_dsiinertia, inertia_of_factors)
TILEWORK_MAGMA_TWO(magmablas_sdiinertia, magmablas_ddiinertia, inertia_of_diagonal)
TILEWORK_MAGMA_TWO(magma_ssidi, magma_dsidi, sidi)

}  // namespace tilework::magma
