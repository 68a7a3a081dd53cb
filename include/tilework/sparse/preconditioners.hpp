// Operators that approximate the inverse of a square sparse matrix. They are built on the host, and applied on the
// context's device. Each throws NumericalError if the matrix is not finite, or does not allow it.
#pragma once

#include <tilework/sparse/factors.hpp>
#include <tilework/sparse/operator.hpp>

namespace tilework {

/// Divides by the diagonal, where a zero counts as the largest entry of its row. With `is_definite` it divides by the
/// diagonal's moduli, as MINRES needs.
template <Scalar T>
TILEWORK_API LinearOperator<T> jacobi(const Context& context, const SparseView<T>& a, bool is_definite = false);

/// Multiplies by the inverses of the diagonal blocks. A size of 0 takes as blocks the runs of rows that have one
/// pattern, which are the nodes of a finite-element mesh. A singular block is treated as by `jacobi`.
template <Scalar T>
TILEWORK_API LinearOperator<T> block_jacobi(const Context& context, const SparseView<T>& a, Index block_size = 0);

struct IncompleteOptions {
  /// An entry of the factors is dropped if it is smaller than this, once the diagonal has been scaled to 1.
  double drop_tolerance = 1e-3;
  /// The factors have at most about this many times A's entries.
  double fill = 2;
};

/// For a Hermitian definite matrix, of either sign. If a pivot fails, the diagonal is enlarged until none does.
template <Scalar T>
TILEWORK_API LinearOperator<T> incomplete_cholesky(const Context& context, const SparseView<T>& a,
                                                   const IncompleteOptions& options = {});

/// Threshold ILU, after a weighted matching has put large entries on the diagonal.
template <Scalar T>
TILEWORK_API LinearOperator<T> incomplete_lu(const Context& context, const SparseView<T>& a,
                                             const IncompleteOptions& options = {});

template <Scalar T>
struct MultigridOptions {
  /// Vectors on the host that A nearly annihilates, such as the rigid motions of a solid. By default there is a
  /// constant for each unknown of a node.
  MatrixArgument<const T> near_null_space = {};
  /// The consecutive unknowns of each node. By default it is told from the pattern.
  Index block_size = 0;
};

/// One V-cycle of smoothed aggregation, which is Hermitian and definite if A is.
template <Scalar T>
TILEWORK_API LinearOperator<T> multigrid(const Context& context, const SparseView<T>& a,
                                         const std::type_identity_t<MultigridOptions<T>>& options = {});

/// Substitution with complete factors, which stay on the host. They may be those of an earlier matrix, and in single
/// precision for an operator in double. They must outlive the operator, which follows each `refactor`.
template <Scalar T, Scalar F>
  requires(ComplexScalar<T> == ComplexScalar<F> && sizeof(F) <= sizeof(T))
TILEWORK_API LinearOperator<T> substitution_with(const Context& context, const SparseFactors<F>& factors);

/// The same with factors of its own, which take half the memory if they are in single precision.
template <Scalar T>
TILEWORK_API LinearOperator<T> complete_factors(const Context& context, const SparseView<T>& a, bool in_single = false);

}  // namespace tilework
