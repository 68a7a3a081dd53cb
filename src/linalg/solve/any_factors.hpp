// A matrix on the host in whichever factorization a plan names.
#pragma once

#include <tilework/linalg/band.hpp>
#include <tilework/linalg/detail/solve_policy.hpp>
#include <tilework/linalg/qr.hpp>
#include <tilework/linalg/triangular.hpp>

#include "linalg/common/work.hpp"

namespace tilework::linalg {

template <Scalar T>
class AnyFactors {
 public:
  /// The worker, which may be a GPU's, runs the dense factorizations. A triangular matrix is used where it lies.
  AnyFactors(const Context& host, const Context& worker, const MatrixView<const T>& a, const SolvePlan& plan,
             const FactorOptions& options)
      : host_(host),
        a_(a),
        plan_(plan),
        storage_(host, stored_rows(), a.cols()),
        pivots_(host, a.rows()),
        scales_(host, plan.method == SolveMethod::qr ? a.rows() : 0),
        outcome(plan.in_band_storage ? factor_band() : factor(worker, options)) {}

  /// With A or Aᴴ.
  void solve(const MatrixView<T>& b, Transpose transpose) const {
    const auto substitute = [&](const Triangular<const T>& t) {
      unchecked::solve_triangular(host_, transpose == Transpose::none ? t : t.adjoint(), b);
    };
    if (plan_.in_band_storage) {
      if (plan_.method == SolveMethod::lu) return band_lu_solve(host_, band(), pivots(), b, transpose);
      return band_cholesky_solve(host_, HermitianBand<T>{storage_}, b);
    }
    if (plan_.method == SolveMethod::triangular) return substitute(triangle());
    if (plan_.method == SolveMethod::cholesky) return unchecked::cholesky_solve<T>(host_, lower(storage_), b);
    if (plan_.method == SolveMethod::ldl) return ldl_solve<T>(host_, ldl(), b);
    if (plan_.method == SolveMethod::lu) return unchecked::lu_solve<T>(host_, {storage_, pivots()}, b, transpose);

    const Reflectors<T> q{storage_, scales_.col(0)};
    if (transpose == Transpose::none) unchecked::apply_q(host_, q, b, {.transpose = Transpose::adjoint});
    substitute(upper(storage_));
    if (transpose != Transpose::none) unchecked::apply_q(host_, q, b);
  }

  LdlFactors<T> ldl() const { return {lower(storage_), pivots()}; }

 private:
  Index stored_rows() const {
    const auto [below, above] = plan_.widths;
    if (plan_.in_band_storage) return plan_.method == SolveMethod::lu ? 2 * below + above + 1 : below + 1;
    return plan_.method == SolveMethod::triangular ? 0 : a_.rows();
  }

  VectorView<Index> pivots() const { return pivots_.col(0); }
  Triangular<const T> triangle() const { return plan_.widths.below == 0 ? upper(a_) : lower(a_); }
  BandMatrix<T> band() const { return {storage_, plan_.widths.below, plan_.widths.above}; }

  Outcome factor(const Context& worker, const FactorOptions& options) const {
    if (plan_.method == SolveMethod::triangular) return find_zero_pivot(host_, triangle());
    unchecked::copy(host_, a_, storage_.view());
    if (plan_.method == SolveMethod::lu) return unchecked::lu_factor(worker, storage_.view(), pivots(), options);
    if (plan_.method == SolveMethod::cholesky) return unchecked::cholesky_factor(worker, lower(storage_), options);
    if (plan_.method == SolveMethod::ldl)
      return ldl_factor(host_, lower(storage_), pivots(), Symmetry::hermitian, {.progress = options.progress});
    unchecked::qr_factor(worker, storage_.view(), scales_.col(0), options);
    return find_zero_pivot(host_, upper(storage_));
  }

  Outcome factor_band() const {
    const bool is_lu = plan_.method == SolveMethod::lu;
    const Index below = plan_.widths.below, above = is_lu ? plan_.widths.above : 0;
    const Index diagonal = is_lu ? below + above : 0;
    unchecked::fill(host_, storage_.view(), 0);
    for (Index j = 0; j < a_.cols(); ++j) {
      for (Index i = std::max<Index>(j - above, 0); i <= std::min(j + below, a_.rows() - 1); ++i)
        storage_(diagonal + i - j, j) = a_(i, j);
    }
    return is_lu ? band_lu_factor(host_, band(), pivots()) : band_cholesky_factor(host_, HermitianBand<T>{storage_});
  }

  const Context& host_;
  MatrixView<const T> a_;
  SolvePlan plan_;
  Work<T> storage_;
  Work<Index> pivots_;
  Work<T> scales_;

 public:
  const Outcome outcome;
};

}  // namespace tilework::linalg
