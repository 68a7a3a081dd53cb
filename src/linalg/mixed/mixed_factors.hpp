#pragma once

#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/condition.hpp>

#include "linalg/cholesky/steps.hpp"
#include "linalg/common/columns.hpp"
#include "linalg/lu/steps.hpp"
#include "linalg/mixed/narrowing.hpp"

namespace tilework::linalg {

/// LU, or Cholesky of the lower triangle, in the precision of S, of a matrix of T on the context's device.
template <DoubleScalar T, Scalar S>
class MixedFactors {
 public:
  MixedFactors(const Context& context, Index n, const MixedOptions& options, Updates updates = Updates::exact)
      : context_(context), options_(options), updates_(updates), matrix_(context, n, n), pivots_(context, n) {}

  /// Tells whether every element fits.
  bool load(const MatrixView<const T>& a) {
    const Band band = options_.positive_definite ? Band::of(Triangle::lower) : Band{};
    if constexpr (std::same_as<S, T>) {
      copy_band<T>(context_, a, matrix_, band);
    } else {
      loaded_ = runtime::kernels<NarrowingKernels<T>>(context_).narrow(context_, a, matrix_, band, updates_);
    }
    return loaded_.fits;
  }

  Outcome factor() const {
    const FactorOptions& how = options_.factoring;
    const bool is_exact = updates_ == Updates::exact;
    if (options_.positive_definite) {
      return is_exact ? unchecked::cholesky_factor(context_, lower(matrix_), how)
                      : run_panel_steps(context_, cholesky_steps<S>(), matrix_.view(), {}, how, updates_);
    }
    Outcome outcome = is_exact
                          ? unchecked::lu_factor(context_, matrix_, pivots_.col(0), how)
                          : run_panel_steps(context_, lu_steps<S>(), matrix_.view(), pivots_.col(0), how, updates_);
    if (!options_.pivots.empty()) unchecked::copy(context_, pivots_.col(0), options_.pivots);
    return outcome;
  }

  /// Overwrites R, on the host, with about A⁻¹·R or A⁻ᴴ·R.
  void solve(const MatrixView<T>& r, Transpose transpose = Transpose::none) const {
    if constexpr (std::same_as<S, T>) {
      solve_scaled(r, transpose);
    } else {
      const bool is_plain = transpose == Transpose::none;
      const auto scale = [&](const std::vector<double>& scales) {
        for (Index j = 0; j < r.cols(); ++j) {
          for (Index i = 0; i < std::ssize(scales); ++i) r(i, j) *= scales[i];
        }
      };
      scale(is_plain ? loaded_.row_scales : loaded_.col_scales);
      solve_narrowed(r, 1, [&](const MatrixView<S>& narrow) { solve_scaled(narrow, transpose); });
      scale(is_plain ? loaded_.col_scales : loaded_.row_scales);
    }
  }

  double condition(double norm) const {
    if (!options_.estimates_condition) return 0;
    return estimate_condition<T>(matrix_.rows(), norm,
                                 [&](const MatrixView<T>& x, Transpose transpose) { solve(x, transpose); });
  }

  double roundoff() const { return updates_ == Updates::exact ? unit_roundoff<S> : 0x1p-11; }

 private:
  void solve_scaled(const MatrixView<S>& b, Transpose transpose) const {
    if (options_.positive_definite) {
      unchecked::cholesky_solve(context_, lower(matrix_), b);
    } else {
      unchecked::lu_solve<S>(context_, {matrix_, pivots_.col(0)}, b, transpose);
    }
  }

  const Context& context_;
  const MixedOptions& options_;
  Updates updates_;
  Work<S> matrix_;
  Work<Index> pivots_;
  Narrowed loaded_;
};

}  // namespace tilework::linalg
