#include "sparse/eigen/pencil.hpp"

namespace tilework::sparse {
namespace {

template <Scalar T>
Rows<T> identity_rows(Index n) {
  RowBuilder<T> rows;
  for (Index i = 0; i < n; ++i) {
    rows.add(i, 1);
    rows.end_row();
  }
  return std::move(rows).finish(n);
}

template <Scalar T>
double row_sum(const Rows<T>& a, Index i) {
  double sum = 0;
  a.for_each_in_row(i, [&](Id /*col*/, T value) { sum += std::abs(value); });
  return sum;
}

}  // namespace

template <Scalar T>
SparsePencil<T>::SparsePencil(const Context& host, Rows<T> a, const std::optional<Rows<T>>& m, bool is_hermitian)
    : host_(host),
      a_(std::move(a)),
      m_(m ? *m : identity_rows<T>(a_.rows())),
      is_hermitian_(is_hermitian),
      factorer_(host, {}) {
  std::vector<double> ratios;
  for (Index i = 0; i < a_.rows(); ++i) {
    const double ratio = row_sum(a_, i) / row_sum(m_, i);
    if (std::isnormal(ratio)) ratios.push_back(ratio);
  }
  if (ratios.empty()) return;
  const auto median = ratios.begin() + std::ssize(ratios) / 2;
  std::ranges::nth_element(ratios, median);
  usual_scale_ = *median;
  largest_scale_ = std::ranges::max(ratios);
}

template <Scalar T>
void SparsePencil<T>::combine(T alpha, T beta, std::span<const T> extra) {
  refiner_.reset();
  const auto work = static_cast<double>(a_.entries() + m_.entries());
  combination_ = accumulate_rows<T>(host_, a_.view().extents(), work, [&](Index i, RowAccumulator<T>& row) {
    row.add(static_cast<Id>(i), extra.empty() ? T{} : extra[i]);
    a_.for_each_in_row(i, [&](Id j, T value) { row.add(j, times(alpha, value)); });
    m_.for_each_in_row(i, [&](Id j, T value) { row.add(j, times(beta, value)); });
  });
  columns_ = borrow_columns(combination_.view());
}

template <Scalar T>
Outcome SparsePencil<T>::factor(SparseMethod method) {
  if (!std::ranges::all_of(columns_.values, is_finite<T>)) return Outcome(Status::out_of_range);
  const Outcome outcome = factorer_.factor(columns_, {method});
  return outcome.status() == Status::out_of_range ? factorer_.factor(columns_, {method, true}) : outcome;
}

template <Scalar T>
Outcome SparsePencil<T>::factor_by_best_method() {
  if (!is_hermitian_) return factor(SparseMethod::lu);
  return factor(SparseMethod::cholesky).ok() ? Outcome() : factor(SparseMethod::ldl);
}

template <Scalar T>
double SparsePencil<T>::operations() {
  combine(1, 1);
  return factorer_.prepare(columns_, SparseMethod::cholesky).cost.operations;
}

template <Scalar T>
bool SparsePencil<T>::has_semidefinite_m() {
  std::vector<T> extra = diagonal_of(m_);
  const auto is_dominant = [&](Index i) { return 2 * std::real(extra[i]) >= row_sum(m_, i); };
  if (std::ranges::all_of(std::views::iota(Index{0}, m_.rows()), is_dominant)) return true;
  for (Index i = 0; i < m_.rows(); ++i) extra[i] = row_sum(m_, i) == 0 ? 1 : std::sqrt(unit_roundoff<T>) * extra[i];
  combine(0, 1, extra);
  return factor(SparseMethod::cholesky).ok();
}

template <Scalar T>
bool SparsePencil<T>::is_definite_at(double shift) {
  combine(1, static_cast<Real<T>>(-shift));
  return factor(SparseMethod::cholesky).ok();
}

template <Scalar T>
std::optional<Index> SparsePencil<T>::count_below(double shift) {
  combine(1, static_cast<Real<T>>(-shift));
  if (!factor(SparseMethod::ldl).ok()) return std::nullopt;
  return inertia_of(factorer_.factors()).negative;
}

template <Scalar T>
T SparsePencil<T>::factor_near(T shift) {
  const double rounding = unit_roundoff<T> * std::max<double>(usual_scale_, std::abs(shift));
  // Not powers of two, at which the eigenvalues of a made-up matrix may lie too.
  for (const double roundings : {0, 6, 14, 46, 210, 1900, 23'000}) {
    const T near = shift - static_cast<Real<T>>(roundings * rounding);
    combine(1, -near);
    const Outcome outcome = factor_by_best_method();
    if (outcome.ok()) return near;
    if (outcome.status() == Status::out_of_range) outcome.require_ok();
  }
  throw NumericalError(Outcome(Status::singular_pencil));
}

// Only Cholesky's factors are stable without refinement.
template <Scalar T>
void SparsePencil<T>::solve(const MatrixView<const T>& b, const MatrixView<T>& x) {
  if (factorer_.factors().method != SparseMethod::cholesky) {
    if (!refiner_) refiner_.emplace(host_, columns_, factorer_);
    // Refinement does not converge on a matrix that is singular to working precision, and inverse iteration needs none.
    if (refiner_->is_far_from_singular() && refiner_->solve(b, x, Transpose::none)) return;
  }
  unchecked::copy(host_, b, x);
  substitute(host_, factorer_.factors(), x, Transpose::none);
}

template <Scalar T>
double SparsePencil<T>::sensitivity(const VectorView<const T>& x, double value) const {
  const auto form = [&](const Rows<T>& matrix) {
    double sum = 0;
    for (Index i = 0; i < matrix.rows(); ++i)
      matrix.for_each_in_row(
          i, [&](Id j, T entry) { sum += double{magnitude(x(i))} * magnitude(entry) * magnitude(x(j)); });
    return sum;
  };
  return form(a_) + std::abs(value) * form(m_);
}

#define INSTANTIATE(T) template class SparsePencil<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::sparse
