// P·R·A·C ≈ L·U by threshold ILU (Saad, 1994), for the permutation and the scales of a weighted matching.
#include <queue>

#include "sparse/analysis/matching.hpp"
#include "sparse/precondition/dropping.hpp"

namespace tilework {
namespace sparse {
namespace {

template <Scalar T>
struct Factors {
  TriangularRows<T> lower, upper;
};

template <Scalar T>
T phase_of(T value) {
  return value == T{} ? T{1} : value / std::abs(value);
}

/// Factors B, with each entry of its diagonal made larger by `shift`.
template <Scalar T>
Factors<T> factor_shifted(const Context& context, const Rows<T>& b, Real<T> shift, Dropping<T>& dropping) {
  const Real<T> least_pivot = std::sqrt(unit_roundoff<T>);
  const auto n = static_cast<Id>(b.rows());
  RowBuilder<T> l, u;
  std::vector<T> reciprocals(n);
  RowAccumulator<T> row(n);
  std::priority_queue<Id, std::vector<Id>, std::greater<>> to_eliminate;
  for (Id i = 0; i < n; ++i) {
    if (i % 1024 == 0) runtime::poll(context);
    const auto add = [&](Id j, T term) {
      if (row.add(j, term) && j < i) to_eliminate.push(j);
    };
    b.for_each_in_row(i, add);
    row.add(i, shift * phase_of(row[i]));
    while (!to_eliminate.empty()) {
      const Id k = to_eliminate.top();
      to_eliminate.pop();
      const T multiplier = row[k] = times(row[k], reciprocals[k]);
      if (dropping.is_negligible(multiplier)) continue;
      for (Index p = u.starts[k]; p < u.starts[k + 1]; ++p) add(u.indices[p], -times(multiplier, u.values[p]));
    }
    reciprocals[i] = T{1} / (std::abs(row[i]) < least_pivot ? least_pivot * phase_of(row[i]) : row[i]);
    dropping.keep(
        i, row, [i](Id j) { return j < i; }, l);
    dropping.keep(
        i, row, [i](Id j) { return j > i; }, u);
    row.clear();
  }
  return {{Triangle::lower, std::move(l).finish(n), std::vector<T>(n, 1)},
          {Triangle::upper, std::move(u).finish(n), std::move(reciprocals)}};
}

/// Substitution with incomplete factors may grow exponentially (Chow and Saad, 1997). Then B·U⁻¹·L⁻¹ is far from I.
template <Scalar T>
bool is_stable(const Context& host, const Rows<T>& b, const Factors<T>& factors) {
  constexpr double most_growth = 1e3;
  const Space<T> space(host);
  const Work<T> work(host, b.rows(), 2);
  const VectorView<T> v = work.col(0), product = work.col(1);
  space.randomize(v.as_matrix(), 1);
  const double length = space.norm(v);
  for (const auto* triangle : {&factors.lower, &factors.upper})
    space.kernel().prepare_solve(host, *triangle)(v.data(), v.data());
  update_rows<T>(host, b.view(), {v.data(), product.data()});
  return space.norm(product) <= most_growth * length;
}

template <Scalar T>
Factors<T> stable_factors(const Context& host, const Rows<T>& b, const IncompleteOptions& options) {
  Dropping<T> dropping("incomplete_lu", b, options);
  for (const double shift : diagonal_shifts) {
    Factors<T> factors = factor_shifted(host, b, static_cast<Real<T>>(shift), dropping);
    if (is_stable(host, b, factors)) return factors;
  }
  throw NumericalError(Outcome(Status::breakdown));
}

}  // namespace
}  // namespace sparse

template <Scalar T>
LinearOperator<T> incomplete_lu(const Context& context, const SparseView<T>& a, const IncompleteOptions& options) {
  using namespace sparse;
  const Context host = runtime::host_context(context);
  const Rows<T> rows = square_rows("incomplete_lu", a);
  const Index n = rows.rows();
  const Columns<T> columns = borrow_columns(a);
  const Matching matching = match_rows(host, columns);
  matching.outcome.require_ok();
  const linalg::Scales scales = linalg::equilibrating_scales(linalg::OnHost(), columns, false, matching.scales);

  RowBuilder<T> b, row_map;
  b.reserve(rows.entries());
  for (const Id i : inverse_of(matching.column_of_row)) {
    rows.for_each_in_row(i, [&](Id j, T value) { b.add(j, shifted(value, scales.rows[i] + scales.cols[j])); });
    b.end_row();
    row_map.add(i, shifted(T{1}, scales.rows[i]));
    row_map.end_row();
  }
  const Factors<T> factors = stable_factors(host, std::move(b).finish(n), options);
  std::vector<T> col_scales(n);
  std::ranges::transform(scales.cols, col_scales.begin(), [](int exponent) { return shifted(T{1}, exponent); });

  // A⁻¹ ≈ C·U⁻¹·L⁻¹·P·R
  const auto& kernel = Space<T>(context).kernel();
  const auto solve = by_columns<T>([map_rows = kernel.prepare_product(context, std::move(row_map).finish(n)),
                                    forward = kernel.prepare_solve(context, factors.lower),
                                    backward = kernel.prepare_solve(context, factors.upper)](const T* x, T* y) {
    map_rows({x, y});
    forward(y, y);
    backward(y, y);
  });
  return {n, n, [solve, unscale = diagonal_operator(context, col_scales)](const auto& x, const auto& y) {
            solve(x, y);
            unscale.apply(y, y);
          }};
}

TILEWORK_INSTANTIATE(incomplete_lu)

}  // namespace tilework
