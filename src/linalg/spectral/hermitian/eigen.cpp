#include <tilework/blas/symmetric.hpp>
#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/hermitian_eigen.hpp>

#include "array/checks.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/spectral/divide_and_conquer/tridiagonal.hpp"
#include "linalg/spectral/hermitian/graded.hpp"
#include "linalg/spectral/hermitian/subset.hpp"
#include "linalg/spectral/two_stage/two_stage.hpp"

namespace tilework {

using namespace linalg;

namespace {

constexpr Band lower_band = Band::of(Triangle::lower);

template <class T>
MatrixView<const T> lower_of(const Triangular<T>& a) {
  return a.triangle == Triangle::lower ? MatrixView<const T>(a.matrix) : a.matrix.adjoint();
}

/// `solve_by_factors`, on any device and for a subset.
template <Scalar T>
std::optional<CountedOutcome> try_factors(const Context& context, const MatrixView<const T>& a,
                                          const MatrixView<const T>& l, const std::vector<double>& quotients,
                                          const VectorView<Real<T>>& values, const MatrixView<T>& vectors,
                                          const Subset& subset) {
  Relocation on_host(context, Device::cpu());
  const Context host = runtime::host_context(context);
  const Index side = vectors.empty() ? 0 : a.rows();
  const Work<T> all(host, side, side);
  std::optional<std::vector<double>> found = solve_by_factors<T>(host, on_host(a), on_host(l), quotients, all);
  if (!found) return std::nullopt;
  const auto [first, count] = deliver_values(context, *found, 0, subset, values);
  if (!vectors.empty()) unchecked::copy(context, all.col_range(first, count), vectors.col_range(0, count));
  return CountedOutcome{{}, count};
}

/// A = Q·T·Qᴴ and T = Z·Λ·Zᵀ, so the vectors are Q·Z. A has been divided by 2 to the `exponent`.
template <Scalar T>
CountedOutcome solve_by_reduction(const Context& context, const MatrixView<T>& a, int exponent, Accuracy accuracy,
                                  const VectorView<Real<T>>& values, const MatrixView<T>& vectors,
                                  const Subset& subset) {
  const Index n = a.rows();
  const Work<T> scales(context, n);
  const bool has_shortcuts =
      runtime::kernels<TridiagonalKernels<T>>(context).has_two_stages && accuracy == Accuracy::absolute;
  const bool tries_few = has_shortcuts && may_be_few(subset, n);
  const bool takes_two_stages =
      has_shortcuts && prefers_two_stages(n * n * size_of<T> / 2, !vectors.empty() && !tries_few);
  const Index bandwidth = takes_two_stages ? stage_bandwidth : 1;
  const Reflectors<T> q = below_band(a, scales.col(0), bandwidth);
  TwoDiagonals t(0);
  if (takes_two_stages) {
    reduce_to_hermitian_band(context, a, scales.col(0));
  } else {
    t = linalg::tridiagonalize(context, a, scales.col(0));
  }

  if (tries_few) {
    if (takes_two_stages) t = chase_to_tridiagonal<T>(context, a, {context, 0});
    if (const auto count = solve_for_few<T>(context, a, bandwidth, t, exponent, subset, values, vectors)) {
      if (!vectors.empty()) unchecked::apply_q(context, q, vectors.col_range(0, *count).rows_from(bandwidth));
      return {{}, *count};
    }
  }
  const ChaseReflectors<T> second_stage(context, takes_two_stages && !vectors.empty() ? n : 0);
  if (takes_two_stages && !(tries_few && vectors.empty())) t = chase_to_tridiagonal<T>(context, a, second_stage);

  const auto finish = [&](const Context& worker, TwoDiagonals diagonals) -> CountedOutcome {
    const bool wants_all = subset.most_of(n) == n && std::isinf(subset.above) && std::isinf(subset.up_to);
    const RealBasis<T> z(worker, vectors.empty() ? 0 : n,
                         wants_all && vectors.device() == worker.device() ? vectors : MatrixView<T>());
    if (!decompose_tridiagonal(worker, diagonals, z, accuracy)) return {Outcome(Status::not_converged)};

    const auto [first, count] = deliver_values(context, diagonals.main, exponent, subset, values);
    if (!vectors.empty()) {
      const MatrixView<T> x = vectors.col_range(0, count);
      embed(context, z.col_range(first, count), x);
      second_stage.apply(x);
      unchecked::apply_q(context, q, x.rows_from(bandwidth));
    }
    return {{}, count};
  };
  if (!vectors.empty() && n > runtime::kernels<EigenvectorKernels<Real<T>>>(context).largest_for_host) {
    try {
      return finish(context, t);
    } catch (const OutOfMemory&) {  // The merges need up to two more matrices, for which the host may have room.
    }
  }
  return finish(runtime::host_context(context), std::move(t));
}

/// Solves a graded matrix, on the host.
template <Scalar T>
CountedOutcome solve_graded(const Context& context, const MatrixView<T>& a, Real<T> largest,
                            const VectorView<Real<T>>& values, const MatrixView<T>& vectors, const Subset& subset) {
  // Sorting and reducing takes a third of the work of `try_factors`, but mixes a few large rows into all the others.
  const std::vector<double> diagonal = diagonal_quotients<T>(context, a, {});
  if (ratio_of_extremes(diagonal) * std::sqrt(unit_roundoff<T>) > 1) {
    if (const auto outcome = try_factors<T>(context, a, {}, diagonal, values, vectors, subset)) return *outcome;
  }
  const int exponent = exponent_above_top(largest);
  shift_exponents(a, -exponent, lower_band);
  const std::vector<Index> order = sort_by_grade(a);
  const CountedOutcome outcome = solve_by_reduction(context, a, exponent, Accuracy::relative, values, vectors, subset);
  if (outcome.ok() && !vectors.empty()) scatter_rows(vectors.col_range(0, outcome.count), order);
  return outcome;
}

/// From the lower triangle of contiguous columns, which is destroyed.
template <Scalar T>
CountedOutcome solve_standard(const Context& context, const MatrixView<T>& a, const VectorView<Real<T>>& values,
                              const MatrixView<T>& vectors, const Subset& subset) {
  blas::make_diagonal_real(context, a);
  const Real<T> largest = largest_part<T>(context, a, lower_band);
  if (!std::isfinite(largest)) return {Outcome(Status::not_finite)};
  if (is_graded<T>(context, a, largest))
    return run_on_host(context, solve_graded<T>, a, largest, values, vectors, subset);
  const int exponent = excess_exponent(largest);
  shift_exponents(context, a, -exponent, lower_band);
  return solve_by_reduction(context, a, exponent, Accuracy::absolute, values, vectors, subset);
}

/// Overwrites the lower triangle of A with that of L⁻¹·A·L⁻ᴴ. Halving it takes half the work of two whole solves.
template <Scalar T>
void divide_on_both_sides(const Context& context, const MatrixView<const T>& l, const MatrixView<T>& a) {
  if (a.rows() <= runtime::kernels<TridiagonalKernels<T>>(context).largest_unhalved) {
    mirror_lower(context, a);
    unchecked::solve_triangular<T>(context, lower(l), a);
    return unchecked::solve_triangular<T>(context, lower(l).adjoint(), a, {.side = Side::right});
  }
  const auto [a11, a12, a21, a22] = a.split(round_up(a.rows() / 2, 16));
  const auto [l11, l12, l21, l22] = l.split(a11.rows());
  divide_on_both_sides(context, l11, a11);
  unchecked::solve_triangular<T>(context, lower(l11).adjoint(), a21, {.side = Side::right});
  {
    const Work<T> half(context, a21.rows(), a21.cols());  // ½·L21·A11
    const auto subtract_half = [&, below = a21] {
      for (Index j = 0; j < half.cols(); ++j) unchecked::add_scaled<T>(context, -1, half.col(j), below.col(j));
    };
    unchecked::multiply_symmetric<T>(context, lower(a11), l21, half, {.side = Side::right, .alpha = 0.5});
    subtract_half();
    unchecked::rank_2k_update<T>(context, a21, l21, lower(a22), {.alpha = -1, .beta = 1});
    subtract_half();
  }
  unchecked::solve_triangular<T>(context, lower(l22), a21);
  divide_on_both_sides(context, l22, a22);
}

/// With B = L·Lᴴ, the standard problem is that of L⁻¹·A·L⁻ᴴ or of Lᴴ·A·L (LAPACK: sygst). `a` is a whole copy.
template <Scalar T>
CountedOutcome solve_generalized(const Context& context, const MatrixView<T>& a, const Triangular<T>& b,
                                 const VectorView<Real<T>>& values, const MatrixView<T>& vectors, const Subset& subset,
                                 Pencil pencil) {
  blas::make_diagonal_real(context, b.matrix);
  if (!std::isfinite(largest_part(context, lower_of(b), lower_band))) return {Outcome(Status::not_finite)};
  const std::vector<double> quotients = diagonal_quotients<T>(context, a, b.matrix);
  if (const Outcome outcome = unchecked::cholesky_factor(context, b); !outcome.ok()) return {outcome};
  const Triangular<const T> l = lower(lower_of(b));
  if (pencil == Pencil::ax_is_bx &&
      ratio_of_extremes(quotients) * grading_ratio<T> > 1) {  // L⁻¹ would spread the large rows.
    blas::make_diagonal_real(context, a);
    if (const auto outcome = try_factors<T>(context, a, l.matrix, quotients, values, vectors, subset)) return *outcome;
  }

  if (pencil == Pencil::ax_is_bx) {
    divide_on_both_sides(context, l.matrix, a);
  } else {
    mirror_lower(context, a);
    unchecked::multiply_triangular(context, l.adjoint(), a);
    unchecked::multiply_triangular(context, l, a, {.side = Side::right});
  }
  const CountedOutcome outcome = solve_standard(context, a, values, vectors, subset);
  if (vectors.empty()) return outcome;
  const MatrixView<T> x = vectors.col_range(0, outcome.count);
  if (pencil == Pencil::bax_is_x) {
    unchecked::multiply_triangular(context, l, x);
  } else {
    unchecked::solve_triangular(context, l.adjoint(), x);
  }
  return outcome;
}

template <Scalar T>
CountedOutcome solve_with_copy(const Context& context, const Triangular<const T>& a, const Triangular<T>* b,
                               const VectorView<Real<T>>& values, const MatrixView<T>& vectors, const Subset& subset,
                               Pencil pencil) {
  const Work<T> copy(context, a.matrix.rows(), a.matrix.cols());
  copy_band<T>(context, lower_of(a), copy, lower_band);
  return b == nullptr ? solve_standard<T>(context, copy, values, vectors, subset)
                      : solve_generalized<T>(context, copy, *b, values, vectors, subset, pencil);
}

}  // namespace

template <Scalar T>
CountedOutcome detail::hermitian_eigen(const Context& context, const Triangular<T>& a, const Triangular<T>* b,
                                       const VectorView<Real<T>>& values, const MatrixView<T>& vectors,
                                       const Subset& subset, Pencil pencil) {
  const array::CallChecker call("hermitian_eigen", context);
  const Index n = a.matrix.rows(), most = subset.most_of(n);
  const bool in_place = !vectors.empty() && vectors.data() == a.matrix.data();
  call.require_hermitian({"a", a.matrix}, a.diagonal);
  check_subset(call, subset);
  if (values.size() < most) call.refuse("values has {} places, but needs {}", values.size(), most);
  if (vectors.cols() > 0 && (vectors.rows() != n || vectors.cols() < most)) {
    call.refuse("vectors is {}, but must have {} rows and at least {} columns", array::shape_of(vectors), n, most);
  }
  call.writes({"a", a.matrix});
  call.writes({"values", values}, {{"a", a.matrix}, {"vectors", vectors}});
  call.writes({"vectors", vectors}, {{"a", in_place ? MatrixView<T>() : a.matrix}});
  if (b != nullptr) {
    call.require_hermitian({"b", b->matrix}, b->diagonal);
    call.require(b->matrix.rows() == n, {"a", a.matrix}, {"b", b->matrix}, "their shapes must be equal");
    call.writes({"b", b->matrix}, {{"a", a.matrix}, {"values", values}, {"vectors", vectors}});
  }
  if (n == 0) return {};

  const MatrixView<T> stored = a.as_lower().matrix;
  const bool is_ready = stored.row_stride() == 1 && (a.triangle == Triangle::lower || RealScalar<T> || vectors.empty());
  // With a GPU context the operands may lie anywhere, so it always works on a copy.
  if (b == nullptr && !in_place && is_ready && context.device().is_cpu())
    return solve_standard(context, stored, values, vectors, subset);
  const auto solve = [&](const Context& worker, const Triangular<const T>& first, const Triangular<T>& second,
                         const VectorView<Real<T>>& w, const MatrixView<T>& x) {
    return solve_with_copy(worker, first, b != nullptr ? &second : nullptr, w, x, subset, pencil);
  };
  return run_on_device(context, solve, Triangular<const T>(a), b != nullptr ? *b : Triangular<T>(), values, vectors);
}

template <Scalar T>
HermitianEigen<T> detail::eigh(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>* b,
                               const HermitianEigenOptions& options) {
  Matrix<T> a_copy = to_array(context, a), b_copy = b != nullptr ? to_array(context, *b) : Matrix<T>();
  const Index most = options.subset.most_of(a.rows());
  HermitianEigen<T> result{Vector<Real<T>>::uninitialized({most}, context.device()),
                           Matrix<T>::uninitialized({a.rows(), options.vectors ? most : 0}, context.device())};
  const Triangular<T> second = lower(b_copy);
  const CountedOutcome outcome =
      detail::hermitian_eigen<T>(context, lower(a_copy), b != nullptr ? &second : nullptr, result.values.view(),
                                 result.vectors.view(), options.subset, options.pencil);
  outcome.require_ok();
  if (outcome.count == most) return result;
  return {to_array(context, result.values.view().row_range(0, outcome.count)),
          to_array(context, result.vectors.view().col_range(0, options.vectors ? outcome.count : 0))};
}

TILEWORK_INSTANTIATE(detail::hermitian_eigen)
TILEWORK_INSTANTIATE(detail::eigh)

}  // namespace tilework
