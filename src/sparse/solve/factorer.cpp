#include "sparse/solve/factorer.hpp"

#include <tilework/array/random.hpp>

namespace tilework::sparse {
namespace {

/// These bring the diagonal near 1. Cholesky needs no more, and they only keep it within range.
template <Scalar T>
linalg::Scales diagonal_scales(const Columns<T>& a) {
  std::vector<int> exponents(a.cols());
  for (Index j = 0; j < a.cols(); ++j) exponents[j] = a(j, j) == T{} ? 0 : -(linalg::exponent_of(a(j, j)) >> 1);
  return {exponents, exponents};
}

}  // namespace

template <Scalar T>
Outcome check_positive_diagonal(const Columns<T>& a) {
  for (Index j = 0; j < a.cols(); ++j) {
    if (!(std::real(a(j, j)) > 0)) return {Status::not_positive_definite, j};
  }
  return {};
}

template <Scalar T>
void Factorer<T>::adopt(Analysis analysis) {
  analysis_ = std::make_shared<const Analysis>(std::move(analysis));
  if (options_.on_analysis && analysis_->outcome.ok()) options_.on_analysis(analysis_->cost);
}

// Equilibration may leave most of the diagonal weak where other scales would not, as when a constraint has other units.
// Then every pivot would be delayed. The mean of a matching's two scales has no such fault (Duff and Pralet, 2005).
template <Scalar T>
std::vector<Id> Factorer<T>::scale_indefinite(const Columns<T>& a) {
  scales_ = linalg::equilibrating_scales(linalg::OnHost(), a, true, matched_scales_);
  std::vector<Id> weak = find_weak_pivots(a, scales_);
  constexpr Index harmless = 32;
  const Index avoidable = std::ranges::count_if(weak, [&](Id j) { return a(j, j) != T{}; });
  if (keeps_weights_ || avoidable <= harmless || (matched_scales_ && std::ssize(weak) <= unavoidable_ + harmless))
    return weak;
  std::optional<linalg::Scales> found = match_rows(context_, a).scales;
  if (!found) return weak;
  for (Index i = 0; i < a.cols(); ++i) found->rows[i] = found->cols[i] = (found->rows[i] + found->cols[i]) >> 1;
  matched_scales_ = std::move(found);
  scales_ = linalg::equilibrating_scales(linalg::OnHost(), a, true, matched_scales_);
  weak = find_weak_pivots(a, scales_);
  unavoidable_ = std::ssize(weak);
  return weak;
}

template <Scalar T>
const Analysis& Factorer<T>::prepare(const Columns<T>& a, SparseMethod method) {
  if (a.entries() > std::numeric_limits<std::uint32_t>::max())
    throw Error("a sparse matrix of 2³² entries or more cannot be factored");
  const AnalysisOptions options{options_.ordering, sizeof(T), ComplexScalar<T>};
  const bool is_symmetric = method != SparseMethod::lu;
  // A matching that failed, or that delayed many pivots, was made for other values.
  const bool is_stale =
      analysis_ && !is_symmetric && (!analysis_->outcome.ok() || 4 * cost().delayed_pivots > a.cols() + 64);
  if (analysis_ && (analysis_->is_symmetric != is_symmetric || is_stale)) {
    factors_.reset();
    analysis_.reset();
  }
  if (!is_symmetric) {
    if (!analysis_) adopt(analyse_unsymmetric(context_, a, match_rows(context_, a), options));
    scales_ = linalg::equilibrating_scales(linalg::OnHost(), a, false, analysis_->scales);
    return *analysis_;
  }
  std::optional<Groups> pairs;
  if (method == SparseMethod::cholesky) {
    scales_ = diagonal_scales(a);
  } else if (const std::vector<Id> weak = scale_indefinite(a); !weak.empty() && !(analysis_ && has_pairs_)) {
    pairs = pair_weak_pivots(a, scales_, weak);
  }
  if (!analysis_ || pairs) {
    factors_.reset();
    has_pairs_ = pairs.has_value();
    adopt(analyse_symmetric(context_, a, pairs ? &*pairs : nullptr, options));
  }
  return *analysis_;
}

template <Scalar T>
Outcome Factorer<T>::factor(const Columns<T>& a, const NumericOptions& options) {
  if (options.method == SparseMethod::cholesky) {
    if (Outcome outcome = check_positive_diagonal(a); !outcome.ok()) return outcome;
  }
  prepare(a, options.method);
  if (!factors_) factors_.emplace(analysis_);
  sparse::factor(context_, a.values, scales_, options, *factors_);
  return factors_->outcome;
}

template <Scalar T>
Index weakest_column(const Context& context, FunctionRef<void(const MatrixView<T>&)> solve,
                     std::span<const double> sizes) {
  const Index n = std::ssize(sizes);
  Vector<T> x(n);
  fill_random(context, as_matrix(x), 1);
  solve(as_matrix(x));
  const auto share = [&](Index j) {
    return is_finite(x(j)) ? magnitude(x(j)) * sizes[j] : std::numeric_limits<double>::infinity();
  };
  return std::ranges::max(std::views::iota(Index{0}, n), {}, share);
}

#define INSTANTIATE(T) template class Factorer<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
TILEWORK_INSTANTIATE(check_positive_diagonal)
TILEWORK_INSTANTIATE(weakest_column)

}  // namespace tilework::sparse
