#pragma once

#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/detail/condition.hpp>

#include "blas/column_sizes.hpp"
#include "linalg/columns.hpp"
#include "linalg/gpu_kernels.hpp"
#include "linalg/on_streams.hpp"

namespace tilework {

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
      return true;
    } else if (TILEWORK_ON_GPU(context_))
      return load_on_gpu(a, band);
    constexpr Index side = 64;  // So that rows too are read in whole cache lines.
    std::atomic<bool> fits = true;
    parallel_for_blocks(detail::usable_threads(context_), a.cols(), side, [&](Index first, Index count) {
      const Index stretch = a.row_stride() == 1 ? a.rows() : side;
      for (Index top = 0; top < a.rows(); top += stretch) {
        for (Index j = first; j < first + count; ++j) {
          const Index end = std::min(top + stretch, a.rows());
          for (Index i = std::max(top, j + band.lowest); i < end; ++i) matrix_(i, j) = static_cast<S>(a(i, j));
        }
      }
      if (!std::isfinite(largest_part<S>(matrix_.col_range(first, count), band.from(0, first)))) fits = false;
    });
    return fits;
  }

  Outcome factor() const {
    const FactorOptions& how = options_.factoring;
    if (options_.positive_definite) {
      if (updates_ == Updates::exact) return unchecked::cholesky_factor(context_, lower(matrix_), how);
      return deferred_outcome(context_, Status::not_positive_definite,
                              [&](FailureSlot slot) { queue_cholesky<S>(context_, matrix_, slot, how, updates_); });
    }
    Outcome outcome = updates_ == Updates::exact
                          ? unchecked::lu_factor(context_, matrix_, pivots_.col(0), how)
                          : deferred_outcome(context_, Status::singular, [&](FailureSlot slot) {
                              queue_lu<S>(context_, matrix_, pivots_.col(0), slot, how, updates_);
                            });
    if (!options_.pivots.empty()) unchecked::copy(context_, pivots_.col(0), options_.pivots);
    return outcome;
  }

  /// Overwrites R, on the host, with about A⁻¹·R or A⁻ᴴ·R. Each column is scaled on the way, so that it fits.
  void solve(const MatrixView<T>& r, Transpose transpose = Transpose::none) const {
    if constexpr (std::same_as<S, T>) return solve_scaled(r, transpose);
    const bool is_plain = transpose == Transpose::none;
    const auto scale = [&](const std::vector<double>& scales, Index j) {
      for (Index i = 0; i < std::ssize(scales); ++i) r(i, j) *= scales[i];
    };
    auto narrow = Matrix<S>::uninitialized(r.extents());
    std::vector<double> sizes(r.cols());
    for (Index j = 0; j < r.cols(); ++j) {
      scale(is_plain ? row_scales_ : col_scales_, j);
      sizes[j] = std::max(largest_part<T>(r.col_range(j, 1)), std::numeric_limits<double>::min());
      for (Index i = 0; i < r.rows(); ++i) narrow(i, j) = static_cast<S>(r(i, j) / sizes[j]);
    }
    solve_scaled(narrow.view(), transpose);
    for (Index j = 0; j < r.cols(); ++j) {
      for (Index i = 0; i < r.rows(); ++i) r(i, j) = static_cast<T>(narrow(i, j)) * sizes[j];
      scale(is_plain ? col_scales_ : row_scales_, j);
    }
  }

  double condition(double norm) const {
    if (!options_.estimates_condition) return 0;
    return detail::estimate_condition<T>(matrix_.rows(), norm,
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

  /// For narrow updates the rows and columns are evened out, and brought to a size that leaves f16 room both for
  /// growth and for small elements (Higham, Pranesh and Zounon, 2019).
  bool load_on_gpu(const MatrixView<const T>& a, Band band) {
    const Work<double> scales(context_, updates_ == Updates::exact ? 0 : a.rows(), 2);
    const auto settle = [&](const std::vector<double>& sizes, int root, int level, Index which) {
      std::vector<double> factors(sizes.size(), 1);
      for (std::size_t i = 0; i < sizes.size(); ++i) {
        if (std::isnormal(sizes[i])) factors[i] = std::ldexp(1, std::min(level - std::ilogb(sizes[i]) / root, 1023));
      }
      unchecked::copy(context_, vector_view(factors.data(), a.rows()), scales.col(which));
      return factors;
    };
    constexpr int level = 4;  // The factors start near 2⁴, of f16's 2⁻¹⁴ to 2¹⁶.
    if (TILEWORK_HAS_GPU && !scales.empty() && options_.positive_definite) {
      const std::vector<double> diagonal = measure_columns_on_gpu(context_, a, Measure::largest_part, {0, 0});
      row_scales_ = settle(diagonal, 2, level, 0);
      col_scales_ = settle(diagonal, 2, level, 1);
    } else if (TILEWORK_HAS_GPU && !scales.empty()) {
      row_scales_ = settle(measure_columns_on_gpu(context_, a.transposed(), Measure::largest_part), 1, 0, 0);
      col_scales_ = settle(measure_columns_on_gpu(context_, a, Measure::largest_part, {}, scales.data()), 1, level, 1);
    }
    gpu::narrow<T, S>(context_, a, matrix_, band, scales.data(), scales.col(1).data());
    return std::isfinite(largest_part<S>(context_, matrix_, band));
  }

  const Context& context_;
  const MixedOptions& options_;
  Updates updates_;
  Work<S> matrix_;
  Work<Index> pivots_;
  /// If there are any, what was factored is R·A·C.
  std::vector<double> row_scales_, col_scales_;
};

}  // namespace tilework
