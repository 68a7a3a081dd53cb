// The policy of `eigsh`: when it multiplies, when it factors, and what it does if the factors do not fit.
#include <tilework/array/random.hpp>
#include <tilework/sparse/preconditioners.hpp>

#include "sparse/eigen/shift_invert.hpp"

namespace tilework {
namespace sparse {
namespace {

template <Scalar T>
HermitianPairs<T> run_lanczos(const Context& host, const EigenOperators<T>& problem,
                              const FewEigenOptions<T>& options) {
  const bool is_shifted = options.shift.has_value();
  const Transformation<T> op = transformation_of(host, problem, is_shifted, true);
  EigenSearch<T> search(host, op, options, is_shifted ? Grading::relative : Grading::absolute);
  const bool has_converged = search.find() && search.find_missing();
  return hermitian_pairs(host, problem, search, options.tolerance,
                         report_of(has_converged, is_shifted ? EigenMethod::shift_invert : EigenMethod::lanczos));
}

/// The lowest values by LOBPCG with multigrid. A block with room to spare misses no copy.
template <Scalar T>
HermitianPairs<T> lowest_without_factors(const Context& host, const EigenMatrices<T>& matrices,
                                         const FewEigenOptions<T>& options) {
  const Index n = matrices.a.rows(), width = std::min(n, options.count + std::max<Index>(2, options.count / 4));
  LobpcgOptions<T> settings{.max_iterations = options.max_restarts};
  if (std::ranges::all_of(diagonal_of(matrices.a), [](T value) { return std::real(value) > 0; }))
    settings.preconditioner = multigrid(host, matrices.a.view());
  const EigenOperators<T> problem = matrices.operators(host);
  const HermitianPairs<T> block =
      run_lobpcg<T>(host, problem, random_matrix<T>(n, width, options.seed), settings, options.count);
  const Index count = std::min(options.count, block.vectors.cols());
  return rayleigh_pairs(host, problem, to_array(block.vectors.view().col_range(0, count)), options.tolerance,
                        block.report);
}

template <Scalar T>
HermitianPairs<T> lowest(const Context& host, const EigenMatrices<T>& matrices, FewEigenOptions<T> options) {
  // Smaller factorizations take under a second, and prove the count.
  constexpr double always_factored = 5e10;
  // A restart of the Lanczos method takes as long as this many operations of a factorization, for each entry or
  // element.
  constexpr double cost_per_entry = 1e3, cost_per_element = 3e3;
  options.which = Which::smallest;
  try {
    SparsePencil<T> pencil(host, matrices.a, matrices.m, true);
    if (const double operations = matrices.m ? 0 : pencil.operations(); operations > always_factored) {
      const double restart = cost_per_entry * static_cast<double>(matrices.a.entries()) +
                             cost_per_element * static_cast<double>(matrices.a.rows() * (options.count + 10));
      FewEigenOptions<T> brief = options;
      brief.max_restarts = std::min({options.max_restarts, static_cast<Index>(operations / restart), Index{200}});
      if (HermitianPairs<T> pairs = run_lanczos(host, matrices.operators(host), brief); pairs.report.ok()) return pairs;
    }
    return shift_and_invert(host, matrices, pencil, options);
  } catch (const OutOfMemory&) {
    return lowest_without_factors(host, matrices, options);
  }
}

/// The lowest values of −A, with their signs turned back.
template <Scalar T>
HermitianPairs<T> highest(const Context& host, EigenMatrices<T> matrices, const FewEigenOptions<T>& options) {
  SparseMatrix<T> negated = to_sparse(matrices.a.view(), Compression::rows);
  for (T& value : negated.values()) value = -value;
  matrices.a = Rows<T>(std::move(negated));
  const HermitianPairs<T> pairs = lowest(host, matrices, options);
  Vector<Real<T>> values = to_array(pairs.values.view().reversed(0));
  for (Index j = 0; j < values.size(); ++j) values(j) = -values(j);
  return {std::move(values), to_array(pairs.vectors.view().reversed(1)), pairs.report};
}

/// The values of largest magnitude, from both ends.
template <Scalar T>
HermitianPairs<T> outermost(const Context& host, const EigenMatrices<T>& matrices, const FewEigenOptions<T>& options) {
  HermitianPairs<T> high = highest(host, matrices, options);
  if (!high.report.ok() || high.values.size() < options.count) return high;
  HermitianPairs<T> low = lowest(host, matrices, options);
  if (!low.report.ok()) return low;
  // Each value from the low end displaces the least of those from the high end.
  Index taken = 0;
  for (; taken < low.values.size() && -low.values(taken) > std::abs(high.values(taken)); ++taken) {
    high.values(taken) = low.values(taken);
    unchecked::copy(host, low.vectors.col(taken), high.vectors.col(taken));
  }
  high.report.products += low.report.products;
  high.report.backward_error = std::max(high.report.backward_error, low.report.backward_error);
  high.report.is_count_proven &= low.report.is_count_proven;
  return high;
}

/// The outer values usually converge without factors. Returns nothing if they do not soon, or are not accurate.
template <Scalar T>
std::optional<HermitianPairs<T>> try_products(const Context& host, const EigenMatrices<T>& matrices,
                                              FewEigenOptions<T> options) {
  constexpr Index most_restarts = 100;
  std::optional<SparseFactors<T>> factors;
  EigenOperators<T> problem = matrices.operators(host);
  if (matrices.m) {
    try {
      factors.emplace(host, matrices.m->view(), SparseFactorOptions{SparseMethod::cholesky});
      if (!factors->outcome().ok()) return std::nullopt;
      problem.inverse = substitution_with<T>(host, *factors);
    } catch (const OutOfMemory&) {
      return std::nullopt;
    }
  }
  options.max_restarts = std::min(options.max_restarts, most_restarts);
  HermitianPairs<T> pairs = reporting_failure([&] { return run_lanczos(host, problem, options); });
  const double most_error = std::max<double>(options.tolerance, 1e3 * unit_roundoff<T>);
  const bool stands =
      pairs.report.ok() && pairs.report.backward_error <= most_error && pairs.values.size() == options.count;
  return stands ? std::optional(std::move(pairs)) : std::nullopt;
}

template <Scalar T>
HermitianPairs<T> solve_matrices(const Context& host, const EigenMatrices<T>& matrices, FewEigenOptions<T> options) {
  const auto is_hermitian = [&](const Rows<T>& a) {
    return is_hermitian_to_rounding(host, borrow_columns(a.view().transposed()));
  };
  if (!is_hermitian(matrices.a) || (matrices.m && !is_hermitian(*matrices.m)))
    throw NumericalError(Outcome(Status::not_hermitian));
  if (options.count == 0) return {{}, Matrix<T>(matrices.a.rows(), 0), {}};
  if (!options.shift && options.which == Which::smallest_magnitude) {
    options.shift = 0;
    options.which = Which::largest_magnitude;
  }
  if (options.shift) {
    SparsePencil<T> pencil(host, matrices.a, matrices.m, true);
    return shift_and_invert(host, matrices, pencil, options);
  }
  if (options.which == Which::smallest) return lowest(host, matrices, options);
  if (auto pairs = try_products(host, matrices, options)) return std::move(*pairs);
  return options.which == Which::largest ? highest(host, matrices, options) : outermost(host, matrices, options);
}

}  // namespace
}  // namespace sparse

template <Scalar T>
HermitianPairs<T> eigsh(const Context& context, const SparseView<T>& a, const std::type_identity_t<SparseView<T>>* m,
                        const std::type_identity_t<FewEigenOptions<T>>& options) {
  sparse::check_options("eigsh", a.rows(), options, true);
  return sparse::reporting_failure([&] {
    return sparse::solve_matrices(runtime::host_context(context), sparse::EigenMatrices<T>("eigsh", a, m), options);
  });
}

template <Scalar T>
HermitianPairs<T> eigsh(const Context& context, const EigenOperators<T>& problem,
                        const std::type_identity_t<FewEigenOptions<T>>& options) {
  sparse::check_operators("eigsh", problem, options.shift || problem.m);
  sparse::check_options("eigsh", problem.a.rows, options, true);
  return sparse::reporting_failure(
      [&] { return sparse::run_lanczos(runtime::host_context(context), problem, options); });
}

#define INSTANTIATE(T)                                                                            \
  template HermitianPairs<T> eigsh<T>(const Context&, const SparseView<T>&, const SparseView<T>*, \
                                      const FewEigenOptions<T>&);                                 \
  template HermitianPairs<T> eigsh<T>(const Context&, const EigenOperators<T>&, const FewEigenOptions<T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
