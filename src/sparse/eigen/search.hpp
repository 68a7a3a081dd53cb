// The Krylov-Schur method (Stewart, 2001), which for a Hermitian operator is thick-restart Lanczos (Wu and Simon,
// 2000). It works in rounds. Each starts afresh, orthogonal to what the earlier ones have found.
#pragma once

#include "sparse/eigen/basis.hpp"

namespace tilework::sparse {

using Theta = std::complex<double>;

/// How the error of a small θ depends on the largest.
enum class Grading {
  /// It is a rounding of the largest.
  absolute,
  /// Once the large ones are found, the small ones can be found to their own precision, as for an inverse.
  relative,
  /// The same for Aᴴ·A, but only down to a rounding of A.
  squared,
};

template <Scalar T>
class EigenSearch {
 public:
  /// Called at each restart, with their count and the Ritz values that have not converged, the most wanted first, of
  /// which so many are `sought`. Returns whether to give up.
  using GivesUp = std::function<bool(Index restarts, std::span<const Theta> estimates, Index sought)>;

  /// The operator and the options must outlive it. `options.which` ranks θ, and `options.shift` is not used. It
  /// seeks `options.count` vectors orthogonal to the orthonormal eigenvectors that are `known`.
  EigenSearch(const Context& host, const Transformation<T>& op, const FewEigenOptions<T>& options, Grading grading,
              const MatrixView<const T>& known = {});

  /// Goes on until it has as many values as are wanted, or all that there are. Returns false if it gave up.
  bool find(const GivesUp& gives_up = nullptr);
  /// Goes on until a round from new random vectors finds none that is more wanted than one of those. A Krylov space
  /// has only one direction of each eigenspace for each vector that it starts from.
  bool find_missing();

  /// Orthonormal. They are eigenvectors if the operator is Hermitian, and otherwise Schur vectors.
  MatrixView<const T> vectors() const { return found_.view().cols_from(found_.cols() - std::ssize(values_)); }
  /// The value of each of those columns.
  std::span<const Theta> values() const { return values_; }
  /// The places of the `options.count` most wanted, in that order.
  std::vector<Index> most_wanted(std::span<const Theta> values) const;
  Index products() const { return products_; }
  bool is_exhausted() const { return is_exhausted_; }

 private:
  struct RitzForm;
  enum class Ending { found, found_nothing_better, needs_more_room, gave_up };

  /// Larger for a value that is more wanted.
  double score(Theta theta) const;
  std::vector<Index> ranking(std::span<const Theta> values) const;
  /// Seeks `count` more values. With a `bar`, it ends once the best that is left has clearly a lower score.
  Ending run_round(Index count, std::optional<double> bar, const GivesUp& gives_up);
  RitzForm hermitian_form(const KrylovBasis<T>& basis, Index count) const;
  RitzForm schur_form(const KrylovBasis<T>& basis, Index count, Index kept) const;
  double allowed_residual(Theta theta, double largest, Index restarts) const;
  Index capacity_for(Index count) const;
  void lock(const KrylovBasis<T>& basis, const RitzForm& form, Index count);
  bool purify(const MatrixView<T>& columns, Index j, Theta theta);

  const Context host_;
  const Transformation<T>& op_;
  const FewEigenOptions<T>& options_;
  const Grading grading_;
  /// After those that were known.
  Matrix<T> found_;
  std::vector<Theta> values_;
  /// The largest |θ| of any round.
  double largest_ = 0;
  Index rounds_ = 0, restarts_ = 0, products_ = 0;
  /// How many times its usual size the basis has.
  Index growth_ = 1;
  bool is_exhausted_ = false;
};

}  // namespace tilework::sparse
