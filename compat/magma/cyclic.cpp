// Matrices whose blocks are dealt to several GPUs. A factorization gathers its matrix on the host, from where the
// library shares it out in its own way.
#include "export.hpp"
#include "lapack/routines/cholesky.hpp"
#include "lapack/routines/least_squares.hpp"
#include "lapack/routines/lu.hpp"

namespace tilework::magma {
namespace {

struct Dealing {
  Int parts, block;
  bool by_rows;

  /// The rows of the first part, which has the most.
  Index rows_in_part(Index m) const {
    const Index round = Index{parts} * block;
    return by_rows && round > 0 ? m / round * block + std::min<Index>(m % round, block) : m;
  }

  /// Copies each block from the matrix to its part, or back. Without queues, it first waits for the part's device.
  template <class Whole, class Part>
  void move(const MatrixView<Whole>& matrix, Part* const* pointers, Int ld, magma_queue_t* queues = nullptr) const {
    const MatrixView<Whole> whole = by_rows ? matrix.transposed() : matrix;
    for (Index first = 0, k = 0; first < whole.cols() && !whole.empty(); first += block, ++k) {
      const Device device = device_of(pointers[k % parts]);
      if (queues == nullptr && k < parts && device.is_gpu()) synchronize(device);
      const Context& context = queues != nullptr ? context_of(queues[k % parts]) : default_context(device);
      const MatrixView<Whole> here = whole.col_range(first, std::min<Index>(block, whole.cols() - first));
      const Indices<2> strides = by_rows ? Indices<2>{ld, 1} : Indices<2>{1, ld};
      const MatrixView<Part> there(pointers[k % parts] + k / parts * block * strides[1], here.extents(), strides,
                                   device);
      if constexpr (std::is_const_v<Whole>) {
        copy(context, here, there);
      } else {
        copy(context, there, here);
      }
      context.synchronize();
    }
  }
};

template <bool ByRows, class Whole, class Part>
Int transfer(const MagmaCaller& caller, Int ngpu, Int m, Int n, Int nb, Whole* a, Int lda, Part* const* parts, Int ld,
             magma_queue_t* queues) {
  constexpr bool sets = std::is_const_v<Whole>;
  const Dealing dealing{ngpu, nb, ByRows};
  return caller.run({{1, ngpu >= 1},
                     {2, m >= 0},
                     {3, n >= 0},
                     {4, nb >= 1},
                     {sets ? 6 : 8, caller.spans(lda, m, n)},
                     {sets ? 8 : 6, ld >= dealing.rows_in_part(m)}},
                    [&](const Context&) {
                      dealing.move(column_major(a, m, n, lda), parts, ld, queues);
                      return 0;
                    });
}

template <bool ByRows, Scalar T>
Int get(const MagmaCaller& caller, Int ngpu, Int m, Int n, Int nb, const T* const* parts, Int ld, T* a, Int lda,
        magma_queue_t* queues) {
  return transfer<ByRows>(caller, ngpu, m, n, nb, a, lda, parts, ld, queues);
}

/// Calls `factor(caller, a, lda)` on the gathered matrix.
template <Scalar T, class Factor>
Int gathered(MagmaCaller caller, const Dealing& dealing, Int m, Int n, T** parts, Int ld,
             std::initializer_list<Rule> rules, const Factor& factor) {
  if (const auto info = static_cast<Int>(caller.check(rules))) return info;
  caller.gpus = static_cast<int>(std::clamp<Int>(dealing.parts, 1, std::max(gpu_count(), 1)));
  return caller.run({{1, dealing.parts >= 1}, {5, ld >= dealing.rows_in_part(m)}}, [&](const Context&) {
    auto whole = Matrix<T>::uninitialized({m, n});
    dealing.move(whole.view(), parts, ld);
    const Index info = factor(caller, whole.data(), std::max<Int>(m, 1));
    dealing.move(std::as_const(whole).view(), parts, ld);
    return info;
  });
}

template <Scalar T>
Int getrf(const MagmaCaller& caller, Int ngpu, Int m, Int n, T** parts, Int ld, Int* ipiv) {
  return gathered(
      caller, {ngpu, block_size, false}, m, n, parts, ld, {{2, m >= 0}, {3, n >= 0}},
      [&](const MagmaCaller& on_host, T* a, Int lda) { return netlib::getrf(on_host, m, n, a, lda, ipiv); });
}

template <Scalar T>
Int potrf(const MagmaCaller& caller, Int ngpu, Uplo uplo, Int n, T** parts, Int ld) {
  return gathered(caller, {ngpu, block_size, uplo == 'L'}, n, n, parts, ld, {{2, uplo.is_valid()}, {3, n >= 0}},
                  [&](const MagmaCaller& on_host, T* a, Int lda) { return netlib::potrf(on_host, uplo, n, a, lda); });
}

template <Scalar T>
Int geqrf(const MagmaCaller& caller, Int ngpu, Int m, Int n, T** parts, Int ld, T* tau) {
  return gathered(caller, {ngpu, block_size, false}, m, n, parts, ld, {{2, m >= 0}, {3, n >= 0}},
                  [&](const MagmaCaller& on_host, T* a, Int lda) {
                    return netlib::geqrf<T, false>(on_host, m, n, a, lda, tau, {});
                  });
}

}  // namespace

TILEWORK_MAGMA_FOUR(magma_sgetrf_mgpu, magma_dgetrf_mgpu, magma_cgetrf_mgpu, magma_zgetrf_mgpu, getrf)
TILEWORK_MAGMA_FOUR(magma_spotrf_mgpu, magma_dpotrf_mgpu, magma_cpotrf_mgpu, magma_zpotrf_mgpu, potrf)
TILEWORK_MAGMA_FOUR(magma_sgeqrf2_mgpu, magma_dgeqrf2_mgpu, magma_cgeqrf2_mgpu, magma_zgeqrf2_mgpu, geqrf)
TILEWORK_MAGMA_FOUR(magma_ssetmatrix_1D_col_bcyclic, magma_dsetmatrix_1D_col_bcyclic, magma_csetmatrix_1D_col_bcyclic,
                    magma_zsetmatrix_1D_col_bcyclic, transfer<false>)
TILEWORK_MAGMA_FOUR(magma_ssetmatrix_1D_row_bcyclic, magma_dsetmatrix_1D_row_bcyclic, magma_csetmatrix_1D_row_bcyclic,
                    magma_zsetmatrix_1D_row_bcyclic, transfer<true>)
TILEWORK_MAGMA_FOUR(magma_sgetmatrix_1D_col_bcyclic, magma_dgetmatrix_1D_col_bcyclic, magma_cgetmatrix_1D_col_bcyclic,
                    magma_zgetmatrix_1D_col_bcyclic, get<false>)
TILEWORK_MAGMA_FOUR(magma_sgetmatrix_1D_row_bcyclic, magma_dgetmatrix_1D_row_bcyclic, magma_cgetmatrix_1D_row_bcyclic,
                    magma_zgetmatrix_1D_row_bcyclic, get<true>)

}  // namespace tilework::magma
