#pragma once

#include <functional>
#include <memory>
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
  /// Rounding alone could make the matrix singular, however it is scaled.
  nearly_singular,
  not_hermitian,
  /// The solution underflows, or it or a step on the way to it overflows.
  out_of_range,
  /// A − λ·B is singular for every λ.
  singular_pencil,
  /// A matrix equation has many solutions or none, to working precision.
  not_unique,
  no_stabilizing_solution,
  no_square_root,
  no_logarithm,
  /// A real matrix has a complex square root or logarithm, for which the result has no room.
  not_real,
  /// An iteration's true residual has stopped falling.
  stagnated,
  /// A recurrence met a division by zero, and a restart did not help.
  breakdown,
  /// An iteration found a direction in which a matrix that must be definite is not.
  indefinite,
  indefinite_preconditioner,
  /// An iteration met a NaN or an infinity, whether from its input or by overflow.
  not_a_number,
};

/// What the index of a failure counts. A sparse factorization reorders its pivots, and so names a row or a column.
enum class Culprit { pivot, row, column };

namespace detail {
class Failures;
/// Waits for the GPU that records them.
TILEWORK_API Index first_failure(const Failures& failures, Index member);
}  // namespace detail

/// How a factorization ended. A matrix that cannot be factored is an answer, not a misuse, so nothing is thrown.
/// If it was queued on a GPU, the first look at its outcome waits for the context's stream.
class [[nodiscard]] Outcome {
 public:
  Outcome() = default;
  explicit Outcome(Status status) : status_(status) {}
  Outcome(Status status, Index index, Culprit culprit = Culprit::pivot)
      : status_(status), culprit_(culprit), index_(index) {}
  Outcome(Status if_failed, std::shared_ptr<const detail::Failures> pending)
      : status_(if_failed), pending_(std::move(pending)) {}

  bool ok() const { return status() == Status::ok; }
  Status status() const { return pending_ && index() < 0 ? Status::ok : status_; }
  /// The first pivot that failed, counted from 0; or −1.
  Index index() const { return pending_ ? detail::first_failure(*pending_, 0) : index_; }
  Culprit culprit() const { return culprit_; }

  /// "the matrix is singular: pivot 3 is zero". Messages count from 1.
  TILEWORK_API std::string message() const;

  /// Throws NumericalError unless ok().
  TILEWORK_API void require_ok() const;

 private:
  Status status_ = Status::ok;
  Culprit culprit_ = Culprit::pivot;
  Index index_ = -1;
  std::shared_ptr<const detail::Failures> pending_;
};

/// An outcome, and how many of something were found.
struct [[nodiscard]] CountedOutcome : Outcome {
  Index count = 0;
};

/// A solution was asked of a factorization that had failed.
class TILEWORK_API NumericalError : public Error {
 public:
  explicit NumericalError(const Outcome& outcome)
      : Error(outcome.message()), outcome_(outcome.status(), outcome.index(), outcome.culprit()) {}
  /// `where` says which matrix it was.
  NumericalError(const Outcome& outcome, const std::string& where)
      : Error(where + ": " + outcome.message()), outcome_(outcome.status(), outcome.index(), outcome.culprit()) {}

  const Outcome& outcome() const { return outcome_; }

 private:
  Outcome outcome_;
};

struct FactorOptions {
  /// Called now and then on the calling thread, with the fraction of the work that is done. If it throws, the
  /// factorization stops and passes the exception on.
  std::function<void(double)> progress = nullptr;

  // The rest are for LU, Cholesky and QR with a GPU context.

  /// Whether the CPU factors each panel, while the GPU applies the one before.
  bool hybrid = false;
  /// How many GPUs share the columns: the context's GPU and those after it, wrapping round to GPU 0.
  int gpus = 1;
  /// By default it follows from the size.
  Index panel_width = 0;
  /// The most that each GPU may hold of a copy of the matrix. A matrix that does not fit, in this or in the memory that
  /// is free, is factored a slab of columns at a time.
  Index slab_bytes = std::numeric_limits<Index>::max();
};

/// det A = sign·exp(log_abs). For a complex matrix `sign` has modulus 1; for a singular one it is 0.
template <Scalar T>
struct LogDeterminant {
  T sign;
  Real<T> log_abs;
};

}  // namespace tilework
