#include "sparse/solve/augmented.hpp"

#include "linalg/common/work.hpp"

namespace tilework::sparse {
namespace {

template <Scalar T>
SparseMatrix<T> augment(const Columns<T>& a, Real<T> alpha) {
  const Index m = a.rows();
  std::vector<Triplet<T>> entries;
  entries.reserve(m + 2 * a.entries());
  for (Index i = 0; i < m; ++i) entries.push_back({i, i, alpha});
  a.for_each_entry([&](Index i, Index j, T value) {
    entries.push_back({i, m + j, value});
    entries.push_back({m + j, i, conjugate(value)});
  });
  return SparseMatrix<T>::from_triplets({m + a.cols(), m + a.cols()}, entries);
}

}  // namespace

template <Scalar T>
AugmentedSystem<T>::AugmentedSystem(const Context& context, const Columns<T>& a, Real<T> alpha,
                                    const SparseOptions& options)
    : context_(context), rows_(a.rows()), columns_(own_columns(augment(a, alpha))), factorer_(context, options) {
  factorer_.keep_weights();
}

template <Scalar T>
Outcome AugmentedSystem<T>::factor(bool is_strict, const std::function<void(double)>& progress) {
  Outcome outcome = factorer_.factor(columns_, {SparseMethod::ldl, is_strict, progress});
  if (outcome.index() < 0) return outcome;
  // A zero pivot among the rows is blamed on a column of that row.
  const Index column = outcome.index() < rows_ ? columns_.column(outcome.index()).back() : outcome.index();
  return {outcome.status(), std::max<Index>(column - rows_, 0), Culprit::column};
}

template <Scalar T>
void AugmentedSystem<T>::solve_square(const MatrixView<T>& b, Transpose transpose) const {
  const linalg::Work<T> sides(context_, 2 * rows_, b.cols());
  const Index given = transpose == Transpose::none ? 0 : rows_;
  unchecked::fill(context_, sides.view(), 0);
  unchecked::copy(context_, b, sides.row_range(given, rows_));
  solve(sides);
  unchecked::copy(context_, sides.row_range(rows_ - given, rows_), b);
}

#define INSTANTIATE(T) template class AugmentedSystem<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::sparse
