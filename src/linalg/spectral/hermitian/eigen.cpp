#include <tilework/linalg/cholesky.hpp>
#include <tilework/linalg/hermitian_eigen.hpp>

#include "array/checks.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/spectral/divide_and_conquer/tridiagonal.hpp"
#include "linalg/spectral/hermitian/graded.hpp"

namespace tilework {

using namespace linalg;

namespace {

constexpr Band lower_band = Band::of(Triangle::lower);

/// Two stages pay for their extra work once the triangle has outgrown the last-level cache. With vectors they would
/// also double the work of transforming those back, which costs more than they gain.
template <Scalar T>
bool prefers_two_stages(Index n, bool wants_vectors) {
  return !wants_vectors && n * n * size_of<T> / 2 > 24 * mib;
}

template <class T>
MatrixView<const T> lower_of(const Triangular<T>& a) {
  return a.triangle == Triangle::lower ? MatrixView<const T>(a.matrix) : a.matrix.adjoint();
}

Range chosen(const std::vector<double>& values, const Subset& subset) {
  const auto count_up_to = [&](double bound) { return std::ranges::upper_bound(values, bound) - values.begin(); };
  const Index skipped = std::isinf(subset.above) && subset.above < 0 ? 0 : count_up_to(subset.above);
  const Index first = std::min(std::max(subset.first, skipped), std::ssize(values));
  return {first, std::max(std::min(subset.end, count_up_to(subset.up_to)), first) - first};
}

/// Rounds ascending values to their type, writes those of the subset, and returns their places.
template <RealScalar R>
Range deliver_values(const Context& context, std::vector<double>& all, int exponent, const Subset& subset,
                     const VectorView<R>& values) {
  for (double& value : all) value = static_cast<R>(std::ldexp(value, exponent));
  const auto [first, count] = chosen(all, subset);
  const std::vector<R> found(all.begin() + first, all.begin() + first + count);
  unchecked::copy(context, vector_view(found.data(), count), values.row_range(0, count));
  return {first, count};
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
  const bool takes_two_stages = runtime::kernels<TridiagonalKernels<T>>(context).has_two_stages &&
                                accuracy == Accuracy::absolute && prefers_two_stages<T>(n, !vectors.empty());
  TwoDiagonals t =
      takes_two_stages ? tridiagonalize_in_two_stages(context, a) : linalg::tridiagonalize(context, a, scales.col(0));
  const auto finish = [&](const Context& worker, TwoDiagonals diagonals) -> CountedOutcome {
    const bool wants_all = subset.most_of(n) == n && std::isinf(subset.above) && std::isinf(subset.up_to);
    const RealBasis<T> z(worker, vectors.empty() ? 0 : n,
                         wants_all && vectors.device() == worker.device() ? vectors : MatrixView<T>());
    if (!decompose_tridiagonal(worker, diagonals, z, accuracy)) return {Outcome(Status::not_converged)};

    const auto [first, count] = deliver_values(context, diagonals.main, exponent, subset, values);
    if (!vectors.empty()) {
      const MatrixView<T> x = vectors.col_range(0, count);
      embed(context, z.col_range(first, count), x);
      unchecked::apply_q(context, below_diagonal(a, scales.col(0)), x.rows_from(1));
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

  mirror_lower(context, a);
  if (pencil == Pencil::ax_is_bx) {
    unchecked::solve_triangular(context, l, a);
    unchecked::solve_triangular(context, l.adjoint(), a, {.side = Side::right});
  } else {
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

void check_subset(const array::CallChecker& call, const Subset& subset) {
  if (subset.first < 0) call.refuse("the subset starts at {}, but places count from 0", subset.first);
  if (std::isnan(subset.above) || std::isnan(subset.up_to)) call.refuse("a bound of the subset is NaN");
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
