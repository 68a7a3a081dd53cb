// Flexible GMRES (Saad, 1993), with classical Gram-Schmidt, repeated where it cancels.
#include "sparse/krylov/cycle.hpp"

namespace tilework::sparse {
namespace {

/// Minimises ‖e₁ − H·y‖ for a Hessenberg matrix that grows by columns.
template <Scalar W>
class HessenbergFit {
 public:
  /// `column` ends on the diagonal, and `below` is under that. A column that depends on the others, to within
  /// `roundoff`, is not taken.
  bool add(std::vector<W> column, double below, double roundoff) {
    double size = below;
    for (const W value : column) size = std::max<double>(size, magnitude(value));
    for (std::size_t i = 0; i < rotations_.size(); ++i) rotations_[i].apply(column[i], column[i + 1]);
    const double diagonal = std::hypot(std::abs(column.back()), below);
    if (!(diagonal > roundoff * size)) return false;
    rotations_.push_back({column.back() / diagonal, below / diagonal});
    column.back() = diagonal;
    triangle_.push_back(std::move(column));
    side_.push_back(0);
    rotations_.back().apply(side_.end()[-2], side_.back());
    return true;
  }

  double residual() const { return std::abs(side_.back()); }

  std::vector<W> solution() const {
    std::vector<W> y(side_.begin(), side_.end() - 1);
    for (Index j = std::ssize(y) - 1; j >= 0; --j) {
      y[j] /= std::real(triangle_[j][j]);
      for (Index i = 0; i < j; ++i) y[i] -= triangle_[j][i] * y[j];
    }
    return y;
  }

 private:
  struct Rotation {
    void apply(W& upper, W& lower) const {
      const W rotated = conjugate(cosine) * upper + sine * lower;
      lower = cosine * lower - sine * upper;
      upper = rotated;
    }

    W cosine;
    double sine;
  };

  std::vector<Rotation> rotations_;
  std::vector<std::vector<W>> triangle_;
  std::vector<W> side_{1};
};

/// Makes w orthogonal to the basis. Returns its coefficients, and the length of what remains.
template <Scalar T>
std::pair<std::vector<Wide<T>>, double> orthogonalize(const Space<T>& space, const MatrixView<const T>& basis,
                                                      const VectorView<T>& w) {
  // One pass leaves an error of about ε over the fraction that remains.
  constexpr double least_fraction = std::same_as<Real<T>, double> ? 0.05 : 0.5;
  std::vector<Wide<T>> coefficients = space.dots(basis, w);
  space.add_columns(-1, basis, coefficients, w);
  const double remainder = space.norm(w);
  double removed = 0;
  for (const Wide<T> value : coefficients) removed = std::hypot(removed, std::abs(value));
  if (!(remainder < least_fraction * removed)) return {coefficients, remainder};
  const std::vector<Wide<T>> corrections = space.dots(basis, w);
  space.add_columns(-1, basis, corrections, w);
  for (Index i = 0; i < basis.cols(); ++i) coefficients[i] += corrections[i];
  return {coefficients, space.norm(w)};
}

}  // namespace

template <Scalar T>
Status run_gmres(const Cycle<T>& cycle) {
  const Space<T>& space = cycle.space;
  const Index most = std::min(cycle.options.restart, cycle.unknowns);
  const Work<T> basis = cycle.vectors(most + 1);
  const Work<T> preconditioned = cycle.vectors(cycle.preconditioner ? most : 0);
  const MatrixView<T> directions = cycle.preconditioner ? preconditioned.view() : basis.view();
  HessenbergFit<Wide<T>> fit;
  space.set(basis.col(0), {{1, cycle.residual}});
  for (Index j = 0; j < most; ++j) {
    const VectorView<T> w = basis.col(j + 1);
    apply(cycle.a, cycle.preconditioned(basis.col(j), directions.col(j)), w);
    auto [column, remainder] = orthogonalize<T>(space, basis.col_range(0, j + 1), w);
    if (!std::isfinite(remainder)) return Status::not_a_number;
    const bool is_independent = fit.add(std::move(column), remainder, unit_roundoff<T>);
    if (!cycle.goes_on(fit.residual()) || !is_independent) break;
    space.set(w, {{1 / remainder, w}});
  }
  const std::vector<Wide<T>> y = fit.solution();
  space.add_columns(cycle.length, directions.col_range(0, std::ssize(y)), y, cycle.x);
  return Status::ok;
}

TILEWORK_INSTANTIATE(run_gmres)

}  // namespace tilework::sparse
