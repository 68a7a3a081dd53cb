// S·A·S ≈ Rᴴ·R, for the scales S that give a unit diagonal. Each row of R is made from the earlier rows that have an
// entry in its column (Jones and Plassmann, 1995).
#include "sparse/precondition/diagonal.hpp"
#include "sparse/precondition/dropping.hpp"

namespace tilework {
namespace sparse {
namespace {

/// For each column, the finished rows whose first unused entry lies in it.
class WaitingRows {
 public:
  explicit WaitingRows(Index n) : first_(n, none), next_(n, none) {}

  void add(Id row, Id col) { next_[row] = std::exchange(first_[col], row); }
  Id take(Id col) { return first_[col] == none ? none : std::exchange(first_[col], next_[first_[col]]); }

 private:
  std::vector<Id> first_, next_;
};

template <Scalar T>
struct UpperFactor {
  RowBuilder<T> off_diagonal;
  std::vector<Real<T>> diagonal;
};

/// Factors sign·S·A·S + shift·I, unless a pivot is not clearly positive.
template <Scalar T>
std::optional<UpperFactor<T>> try_factor(const Context& context, const Rows<T>& a, std::span<const Real<T>> scales,
                                         Real<T> sign, Real<T> shift, Dropping<T>& dropping) {
  const Real<T> least_pivot = 64 * unit_roundoff<T>;
  const auto n = static_cast<Id>(a.rows());
  UpperFactor<T> factor;
  RowBuilder<T>& r = factor.off_diagonal;
  RowAccumulator<T> row(n);
  WaitingRows waiting(n);
  std::vector<Index> first_unused(n);
  const auto wait_from = [&](Id i, Index place) {
    first_unused[i] = place;
    if (place < r.starts[i + 1]) waiting.add(i, r.indices[place]);
  };
  for (Id k = 0; k < n; ++k) {
    if (k % 1024 == 0) runtime::poll(context);
    row.add(k, shift);
    a.for_each_in_row(k, [&](Id j, T value) {
      if (j >= k) row.add(j, value * (sign * scales[k]) * scales[j]);
    });
    for (Id i = waiting.take(k); i != none; i = waiting.take(k)) {
      const T multiplier = -conjugate(r.values[first_unused[i]]);
      for (Index p = first_unused[i]; p < r.starts[i + 1]; ++p) row.add(r.indices[p], times(multiplier, r.values[p]));
      wait_from(i, first_unused[i] + 1);
    }
    if (!(std::real(row[k]) > least_pivot)) return std::nullopt;
    const Real<T> root = factor.diagonal.emplace_back(std::sqrt(std::real(row[k])));
    for (const Id j : row.columns()) row[j] /= root;
    dropping.keep(
        k, row, [k](Id j) { return j > k; }, r);
    row.clear();
    wait_from(k, r.starts[k]);
  }
  return factor;
}

/// A ≈ sign·Uᴴ·U, where U = R·S⁻¹.
template <Scalar T>
LinearOperator<T> solver_for(const Context& context, UpperFactor<T> factor, std::span<const Real<T>> scales,
                             Real<T> sign) {
  const Index n = std::ssize(scales);
  RowBuilder<T>& r = factor.off_diagonal;
  for (std::size_t p = 0; p < r.values.size(); ++p) r.values[p] /= scales[r.indices[p]];
  TriangularRows<T> upper{Triangle::upper, std::move(r).finish(n), std::vector<T>(n)};
  for (Index i = 0; i < n; ++i) upper.reciprocals[i] = scales[i] / factor.diagonal[i];

  SparseMatrix<T> adjoint = to_sparse(upper.off_diagonal.view().adjoint(), Compression::rows);
  for (T& value : adjoint.values()) value *= sign;
  TriangularRows<T> lower{Triangle::lower, Rows<T>(std::move(adjoint)), upper.reciprocals};
  for (T& value : lower.reciprocals) value *= sign;

  const auto& kernel = Space<T>(context).kernel();
  return {n, n,
          by_columns<T>([forward = kernel.prepare_solve(context, lower),
                         backward = kernel.prepare_solve(context, upper)](const T* x, T* y) {
            forward(x, y);
            backward(y, y);
          })};
}

}  // namespace
}  // namespace sparse

template <Scalar T>
LinearOperator<T> incomplete_cholesky(const Context& context, const SparseView<T>& a,
                                      const IncompleteOptions& options) {
  using namespace sparse;
  const Rows<T> rows = square_rows("incomplete_cholesky", a);
  Dropping<T> dropping("incomplete_cholesky", rows, options);
  const std::vector<T> diagonal = diagonal_of(rows);
  const Real<T> sign = !diagonal.empty() && std::real(diagonal[0]) < 0 ? -1 : 1;
  if (!std::ranges::all_of(diagonal, [&](T value) { return sign * std::real(value) > 0; }))
    throw NumericalError(Outcome(Status::indefinite));
  const std::vector<Real<T>> scales = unit_diagonal_scales(rows);
  for (const double shift : diagonal_shifts) {
    if (auto factor = try_factor<T>(context, rows, scales, sign, static_cast<Real<T>>(shift), dropping))
      return solver_for<T>(context, std::move(*factor), scales, sign);
  }
  throw NumericalError(Outcome(Status::indefinite));
}

TILEWORK_INSTANTIATE(incomplete_cholesky)

}  // namespace tilework
