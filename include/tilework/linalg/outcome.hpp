#pragma once

#include <functional>
#include <string>

#include <tilework/base/error.hpp>
#include <tilework/base/scalar.hpp>

namespace tilework {

enum class Status {
  ok,
  singular,
  not_positive_definite,
  /// An iteration was not started, because the input holds a NaN or an infinity.
  not_finite,
  not_converged,
  /// Two blocks of a Schur form have eigenvalues too close to be exchanged stably.
  inseparable,
};

/// How a factorization ended. A matrix that cannot be factored is an answer, not a misuse, so nothing is thrown.
class [[nodiscard]] Outcome {
 public:
  Outcome() = default;
  explicit Outcome(Status status) : status_(status) {}
  Outcome(Status status, Index index) : status_(status), index_(index) {}

  bool ok() const { return status_ == Status::ok; }
  Status status() const { return status_; }
  /// The first pivot that failed, counted from 0; or −1.
  Index index() const { return index_; }

  /// "the matrix is singular: pivot 3 is zero". Messages count from 1.
  TILEWORK_API std::string message() const;

  /// Throws NumericalError unless ok().
  TILEWORK_API void require_ok() const;

 private:
  Status status_ = Status::ok;
  Index index_ = -1;
};

/// An outcome, and how many of something were found.
struct [[nodiscard]] CountedOutcome : Outcome {
  Index count = 0;
};

/// A solution was asked of a factorization that had failed.
class TILEWORK_API NumericalError : public Error {
 public:
  explicit NumericalError(const Outcome& outcome) : Error(outcome.message()), outcome_(outcome) {}
  /// `where` says which matrix it was.
  NumericalError(const Outcome& outcome, const std::string& where)
      : Error(where + ": " + outcome.message()), outcome_(outcome) {}

  const Outcome& outcome() const { return outcome_; }

 private:
  Outcome outcome_;
};

struct FactorOptions {
  /// Called now and then on the calling thread, with the fraction of the work that is done. If it throws, the
  /// factorization stops and passes the exception on.
  std::function<void(double)> progress = nullptr;
};

/// det A = sign·exp(log_abs). For a complex matrix `sign` has modulus 1; for a singular one it is 0.
template <Scalar T>
struct LogDeterminant {
  T sign;
  Real<T> log_abs;
};

}  // namespace tilework
