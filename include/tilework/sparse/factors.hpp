// Multifrontal Cholesky, LDL and LU of a square sparse matrix, for many solves or for new values on one pattern.
#pragma once

#include <tilework/linalg/ldl.hpp>
#include <tilework/linalg/lu.hpp>
#include <tilework/sparse/matrix.hpp>

namespace tilework {

/// `ldl` is L·D·Lᴴ, and `symmetric_ldl` is L·D·Lᵀ for a complex symmetric matrix.
enum class SparseMethod { automatic, cholesky, ldl, symmetric_ldl, lu };

/// `automatic` weighs the time that each ordering takes against the work that it leaves.
enum class Ordering { automatic, minimum_degree, nested_dissection, natural };

struct SparseCost {
  Ordering ordering = Ordering::natural;
  /// Entries of L and U, or of L alone for a symmetric method.
  Index factor_entries = 0;
  /// Real floating-point operations in the factorization.
  double operations = 0;
  /// The factors and the workspace that makes them.
  double bytes = 0;
  /// How many times a pivot was passed on to a later supernode. The analysis cannot foresee these.
  Index delayed_pivots = 0;
};

struct SparseOptions {
  Ordering ordering = Ordering::automatic;
  /// Called after each analysis, before the factors are allocated. It may throw.
  std::function<void(const SparseCost&)> on_analysis = nullptr;
};

struct SparseFactorOptions {
  /// By default Cholesky if the matrix allows, else LDL, else LU. A matrix must store both of its triangles.
  SparseMethod method = SparseMethod::automatic;
  Ordering ordering = Ordering::automatic;
  /// Whether a matrix that is singular to working precision gets its answers all the same.
  bool allows_singular = false;
  /// As in FactorOptions.
  std::function<void(double)> progress = nullptr;
};

/// Runs the analysis alone: what a factorization would cost.
template <Scalar T>
TILEWORK_API SparseCost predict_cost(const Context& context, const SparseView<T>& a,
                                     const SparseFactorOptions& options = {});

/// Holds a copy of A, against which it checks and refines each solution. Its const functions are thread-safe.
template <Scalar T>
class TILEWORK_API SparseFactors {
 public:
  /// Throws OutOfMemory after the analysis if the factors cannot fit.
  SparseFactors(const Context& context, const SparseView<T>& a, const SparseFactorOptions& options = {});
  SparseFactors(SparseFactors&&) noexcept;
  SparseFactors& operator=(SparseFactors&&) noexcept;
  ~SparseFactors();

  /// Factors another matrix of the same size. If it has the same pattern, the analysis and the memory are reused.
  Outcome refactor(const SparseView<T>& a);

  /// Only a pivot that is exactly zero fails here. `solve` also refuses a matrix that is singular to working precision.
  Outcome outcome() const;
  Index size() const;
  SparseMethod method() const;
  SparseCost cost() const;
  /// Only after Cholesky or L·D·Lᴴ. Rounding may give a zero eigenvalue either sign.
  std::optional<Inertia> inertia() const;
  LogDeterminant<T> log_determinant() const;
  /// An estimate of the condition number in the 1-norm; infinity if the matrix is singular.
  Real<T> condition() const;

  // These throw NumericalError if there is no accurate solution.

  template <MatrixOf<T> B>
  ArrayFor<B> solve(const B& b, Transpose transpose = Transpose::none) const {
    auto x = ArrayFor<B>::uninitialized(b.view().extents());
    solve_into(b, x, transpose);
    return x;
  }

  void solve_into(const MatrixArgument<const T>& b, const MatrixArgument<T>& x,
                  Transpose transpose = Transpose::none) const;

  /// Overwrites B with what the factors alone give, unchecked and unrefined.
  void substitute(const MatrixArgument<T>& b) const;

 private:
  struct State;

  std::unique_ptr<State> state_;
};

template <Scalar T>
SparseFactors<T> factorize(const Context& context, const SparseView<T>& a, const SparseFactorOptions& options = {}) {
  return {context, a, options};
}

template <Scalar T>
SparseFactors<T> factorize(const SparseView<T>& a, const SparseFactorOptions& options = {}) {
  return {default_context(), a, options};
}

}  // namespace tilework
