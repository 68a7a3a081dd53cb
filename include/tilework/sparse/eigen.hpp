// A few eigenvalues or singular values of a sparse matrix or an operator, on the host.
#pragma once

#include <tilework/linalg/outcome.hpp>
#include <tilework/sparse/operator.hpp>

namespace tilework {

/// `largest` and `smallest` go by the real part. For a real matrix the imaginary part counts without its sign.
enum class Which { largest_magnitude, smallest_magnitude, largest, smallest, largest_imaginary, smallest_imaginary };

template <Scalar T>
struct FewEigenOptions {
  Index count = 6;
  /// With a shift σ it ranks 1/(λ − σ), so that `largest_magnitude` means the nearest to σ.
  Which which = Which::largest_magnitude;
  std::optional<T> shift = std::nullopt;
  /// The residual of each pair, relative to its value. By default it is as small as rounding allows.
  double tolerance = 0;
  /// The most vectors in the Krylov basis. By default it follows from the count.
  Index basis_size = 0;
  Index max_restarts = 3000;
  /// The first vector of the basis, if it is not to be random.
  VectorArgument<const T> start = {};
  std::uint64_t seed = 0;
  /// Called at each restart, with the fraction of the values that have converged. It may throw.
  std::function<void(double)> progress = nullptr;
};

/// A·x = λ·M·x, known by products.
template <Scalar T>
struct EigenOperators {
  LinearOperator<T> a;
  /// Without it, M is the identity.
  LinearOperator<T> m = {};
  /// With a shift, (A − σ·M)⁻¹. Otherwise M⁻¹, if there is an M.
  LinearOperator<T> inverse = {};
};

enum class EigenMethod { lanczos, shift_invert, lobpcg, arnoldi };

struct [[nodiscard]] EigenReport : Outcome {
  EigenMethod method = EigenMethod::lanczos;
  /// The vectors that the iteration has multiplied, or solved for.
  Index products = 0;
  /// The largest true ‖A·x − λ·M·x‖ / ((‖A‖ + |λ|·‖M‖)·‖x‖).
  double backward_error = 0;
  /// Whether the inertia of a factorization shows that no value is missing. If not, a search from a new random vector
  /// has found none.
  bool is_count_proven = false;
};

/// After a failure it has the pairs that converged. It also has fewer than were asked for if there are no more finite
/// eigenvalues.
template <class Value, Scalar Element>
struct [[nodiscard]] Eigenpairs {
  Vector<Value> values;
  Matrix<Element> vectors;
  EigenReport report;
};

/// The values ascend, and Xᴴ·M·X = I.
template <Scalar T>
using HermitianPairs = Eigenpairs<Real<T>, T>;
/// The most wanted value comes first, and each vector has length 1.
template <Scalar T>
using GeneralPairs = Eigenpairs<Complex<T>, Complex<T>>;

/// For a Hermitian A and a positive semidefinite M, each with both triangles. `m` may be null. It shifts and inverts
/// by itself wherever that is quicker.
template <Scalar T>
TILEWORK_API HermitianPairs<T> eigsh(const Context& context, const SparseView<T>& a,
                                     const std::type_identity_t<SparseView<T>>* m,
                                     const std::type_identity_t<FewEigenOptions<T>>& options = {});

template <Scalar T>
TILEWORK_API HermitianPairs<T> eigsh(const Context& context, const EigenOperators<T>& problem,
                                     const std::type_identity_t<FewEigenOptions<T>>& options = {});

/// For any square A and M, by the Krylov-Schur method (Stewart, 2001). Without a shift, M must not be singular.
template <Scalar T>
TILEWORK_API GeneralPairs<T> eigs(const Context& context, const SparseView<T>& a,
                                  const std::type_identity_t<SparseView<T>>* m,
                                  const std::type_identity_t<FewEigenOptions<T>>& options = {});

template <Scalar T>
TILEWORK_API GeneralPairs<T> eigs(const Context& context, const EigenOperators<T>& problem,
                                  const std::type_identity_t<FewEigenOptions<T>>& options = {});

/// A·V = U·diag(values), with the largest value first. The backward error is that of Aᴴ·u = σ·v too.
template <Scalar T>
struct [[nodiscard]] SingularTriplets {
  Matrix<T> u;
  Vector<Real<T>> values;
  Matrix<T> v;
  EigenReport report;
};

/// The largest singular values, or with `Which::smallest_magnitude` the smallest. Those come from Aᴴ·A, and fail if
/// they are below about √ε·‖A‖. `start` has the shorter of A's sides, and there is no shift.
template <Scalar T>
TILEWORK_API SingularTriplets<T> svds(const Context& context, const SparseView<T>& a,
                                      const std::type_identity_t<FewEigenOptions<T>>& options = {});

template <Scalar T>
TILEWORK_API SingularTriplets<T> svds(const Context& context, const LinearOperator<T>& a,
                                      const std::type_identity_t<FewEigenOptions<T>>& options = {});

template <Scalar T>
struct LobpcgOptions {
  bool finds_largest = false;
  /// The most that each ‖A·x − λ·M·x‖ may be, where xᴴ·M·x = 1. By default it is √ε times the largest |λ|·‖M·x‖, or as
  /// small as rounding allows.
  std::optional<double> tolerance = std::nullopt;
  Index max_iterations = 5000;
  /// It approximates A⁻¹.
  LinearOperator<T> preconditioner = {};
  /// The eigenvectors are sought among those that are M-orthogonal to these.
  MatrixArgument<const T> constraints = {};
  /// Called at each iteration, with the values, the most wanted first, and the lengths of their residuals.
  std::function<void(std::span<const double> values, std::span<const double> residuals)> on_iteration = nullptr;
};

/// As many extreme eigenpairs as `guess` has columns, for a Hermitian A and a positive definite M (Knyazev, 2001).
/// `problem.inverse` is not used. If it does not converge, the result has the last approximations.
template <Scalar T>
TILEWORK_API HermitianPairs<T> lobpcg(const Context& context, const EigenOperators<T>& problem,
                                      const MatrixArgument<const T>& guess,
                                      const std::type_identity_t<LobpcgOptions<T>>& options = {});

}  // namespace tilework
