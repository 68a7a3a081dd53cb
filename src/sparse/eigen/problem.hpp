// What the drivers for a few eigenvalues share: the checks of their arguments, and of their results.
#pragma once

#include "sparse/eigen/search.hpp"

namespace tilework::sparse {

template <Scalar T>
void check_options(const char* operation, Index size, const FewEigenOptions<T>& options, bool is_hermitian);

/// Throws unless the operators have one size, and the inverse is there if `needs_inverse`.
template <Scalar T>
void check_operators(const char* operation, const EigenOperators<T>& problem, bool needs_inverse);

/// Copies of A and M.
template <Scalar T>
struct EigenMatrices {
  /// Throws Error unless they are square and of one size, and NumericalError unless they are finite.
  EigenMatrices(const char* operation, const SparseView<T>& given_a, const SparseView<T>* given_m);

  EigenOperators<T> operators(const Context& host) const {
    return {operator_of(host, a), m ? operator_of(host, *m) : LinearOperator<T>()};
  }

  Rows<T> a;
  std::optional<Rows<T>> m;
};

/// Op is (A − σ·M)⁻¹·M if it `is_shifted`, and otherwise M⁻¹·A. `problem` must outlive it.
template <Scalar T>
Transformation<T> transformation_of(const Context& host, const EigenOperators<T>& problem, bool is_shifted,
                                    bool is_hermitian);

/// A·X, or X if the operator is absent.
template <Scalar T>
Matrix<T> product_of(const Context& host, const LinearOperator<T>& a, const MatrixArgument<const T>& x);

/// A lower bound on ‖A‖₂ by a few steps of the power method; 1 if the operator is absent.
template <Scalar T>
double estimate_norm(const Context& host, const LinearOperator<T>& a);

/// The same, without a few rows that are far larger than the rest.
template <Scalar T>
double usual_norm(const Context& host, const LinearOperator<T>& a);

/// The backward error of each pair, from X, A·X and M·X, and the norms of A and M.
template <Scalar T>
std::vector<double> backward_errors(const Context& host, std::span<const Theta> values, const Matrix<T>& x,
                                    const Matrix<T>& ax, const Matrix<T>& mx, std::array<double, 2> norms);

/// A result with a larger backward error is a failure.
template <Scalar T>
double acceptable_error(double tolerance) {
  return std::max<double>(10 * tolerance, std::sqrt(unit_roundoff<T>));
}

template <Scalar T>
Matrix<T> columns_at(const Context& host, const MatrixArgument<const T>& a, std::span<const Index> places) {
  auto result = Matrix<T>::uninitialized({a.rows(), std::ssize(places)});
  for (Index j = 0; j < result.cols(); ++j) unchecked::copy(host, a.col(places[j]), result.col(j));
  return result;
}

/// The pairs with these values and vectors whose errors are acceptable. Its report says whether that is all of them.
template <class Value, Scalar E>
Eigenpairs<Value, E> accepted_pairs(const Context& host, std::span<const Theta> values, const Matrix<E>& vectors,
                                    std::span<const double> errors, double tolerance, EigenReport report) {
  std::vector<Index> places;
  for (Index j = 0; j < std::ssize(values); ++j) {
    report.backward_error = largest_of<double>({report.backward_error, errors[j]});
    if (errors[j] <= acceptable_error<E>(tolerance)) places.push_back(j);
  }
  if (places.size() < values.size()) static_cast<Outcome&>(report) = Outcome(Status::not_converged);
  if constexpr (RealScalar<Value>) std::ranges::stable_sort(places, {}, [&](Index j) { return values[j].real(); });
  Vector<Value> kept(std::ssize(places));
  for (Index j = 0; j < kept.size(); ++j) {
    if constexpr (RealScalar<Value>) {
      kept(j) = static_cast<Value>(values[places[j]].real());
    } else {
      kept(j) = static_cast<Value>(values[places[j]]);
    }
  }
  return {std::move(kept), columns_at<E>(host, vectors, places), std::move(report)};
}

/// The pairs whose vectors are the M-orthonormal columns of X, with their Rayleigh quotients.
template <Scalar T>
HermitianPairs<T> rayleigh_pairs(const Context& host, const EigenOperators<T>& problem, const Matrix<T>& x,
                                 double tolerance, const EigenReport& report);

/// The most wanted pairs that a search has found.
template <Scalar T>
HermitianPairs<T> hermitian_pairs(const Context& host, const EigenOperators<T>& problem, const EigenSearch<T>& search,
                                  double tolerance, EigenReport report);

inline EigenReport report_of(bool has_converged, EigenMethod method) {
  return {Outcome(has_converged ? Status::ok : Status::not_converged), method};
}

/// Runs a driver. A NumericalError becomes the outcome of an empty result.
template <class Driver>
auto reporting_failure(const Driver& driver) -> decltype(driver()) {
  try {
    return driver();
  } catch (const NumericalError& error) {
    decltype(driver()) empty{};
    static_cast<Outcome&>(empty.report) = error.outcome();
    return empty;
  }
}

/// `lobpcg`, in which only the first `needed` vectors must converge.
template <Scalar T>
HermitianPairs<T> run_lobpcg(const Context& host, const EigenOperators<T>& problem,
                             const MatrixArgument<const T>& guess, const LobpcgOptions<T>& options, Index needed);

}  // namespace tilework::sparse
