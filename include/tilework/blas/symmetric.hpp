// Products with, and updates of, a matrix that one triangle stands for, on any device. A complex one is Hermitian
// unless the options say otherwise, and the imaginary parts of its diagonal are then taken to be zero, and come out so.
#pragma once

#include <tilework/blas/detail/entries.hpp>
#include <tilework/blas/triangular.hpp>

namespace tilework {

template <Scalar T>
struct SymmetricOptions {
  Side side = Side::left;
  T alpha = 1;
  T beta = 0;
  Symmetry symmetry = Symmetry::hermitian;
};

/// For a Hermitian C, β must be real, and so must the α of a rank-k update.
template <Scalar T>
struct RankUpdateOptions {
  T alpha = 1;
  T beta = 1;
  Symmetry symmetry = Symmetry::hermitian;
};

/// C = α·A·B + β·C, or α·B·A + β·C on the right side (BLAS: symm, hemm).
template <WritableMatrix C, MatrixOf<ValueOf<C>> B>
void multiply_symmetric(const Context& context, const detail::TriangularInput<ValueOf<C>>& a, const B& b, C&& c,
                        const SymmetricOptions<ValueOf<C>>& options = {}) {
  detail::multiply_symmetric<ValueOf<C>>(context, a, as_matrix(b), as_matrix(c), options);
}

/// C = α·A·Aᴴ + β·C (BLAS: syrk, herk).
template <Scalar T, MatrixOf<T> A>
void rank_k_update(const Context& context, const A& a, const Triangular<T>& c,
                   const RankUpdateOptions<T>& options = {}) {
  detail::rank_k_update<T>(context, as_matrix(a), c, options);
}

/// C = α·A·Bᴴ + ᾱ·B·Aᴴ + β·C (BLAS: syr2k, her2k).
template <Scalar T, MatrixOf<T> A, MatrixOf<T> B>
void rank_2k_update(const Context& context, const A& a, const B& b, const Triangular<T>& c,
                    const RankUpdateOptions<T>& options = {}) {
  detail::rank_2k_update<T>(context, as_matrix(a), as_matrix(b), c, options);
}

/// Versions that do not check their arguments.
namespace unchecked {
template <Scalar T>
TILEWORK_API void multiply_symmetric(const Context& context, const detail::TriangularInput<T>& a,
                                     const detail::Input<T>& b, const MatrixView<T>& c,
                                     const SymmetricOptions<T>& options);
template <Scalar T>
TILEWORK_API void rank_k_update(const Context& context, const detail::Input<T>& a, const Triangular<T>& c,
                                const RankUpdateOptions<T>& options);
template <Scalar T>
TILEWORK_API void rank_2k_update(const Context& context, const detail::Input<T>& a, const detail::Input<T>& b,
                                 const Triangular<T>& c, const RankUpdateOptions<T>& options);
/// One triangle of C = α·A·B + β·C (BLAS: gemmtr).
template <Scalar T>
TILEWORK_API void multiply_into_triangle(const Context& context, T alpha, const detail::Input<T>& a,
                                         const detail::Input<T>& b, T beta, const Triangular<T>& c);
}  // namespace unchecked

}  // namespace tilework
