// The eigenvectors of a tridiagonal matrix for given values, one unreduced block at a time.
#include <tilework/array/random.hpp>

#include "linalg/common/columns.hpp"
#include "linalg/spectral/divide_and_conquer/solvers.hpp"
#include "linalg/stages/diagonals.hpp"

namespace tilework::stages {

using namespace linalg;

namespace {

/// For each of the ascending values, the place of an eigenvalue near it. No place is taken twice.
std::vector<Index> match(std::span<const double> values, const std::vector<double>& all, double tolerance) {
  std::vector<Index> places;
  Index place = 0;
  for (Index j = 0; j < std::ssize(values); ++j) {
    const Index last = std::ssize(all) - std::ssize(values) + j;
    while (place < last && values[j] - all[place] > std::max(tolerance, all[place + 1] - values[j])) ++place;
    places.push_back(place++);
  }
  return places;
}

/// Inverse iteration in double precision, one vector after another. No pivot is raised to the norm's rounding level, so
/// the vectors of a graded matrix's small values keep their digits.
template <RealScalar R>
class InverseIteration {
 public:
  InverseIteration(const Context& context, const TwoDiagonals& t, double norm)
      : context_(context), t_(t), norm_(norm), factors_(context, t.size(), 4), pivots_(context, t.size()) {}

  /// Tells whether all the residuals are small.
  bool find(std::span<const double> values, const MatrixView<double>& x) const {
    constexpr double cluster_gap = 1e-3, least_gap = 16 * unit_roundoff<double>;
    fill_random(context_, x, 1);
    double shift = 0;
    for (Index j = 0, cluster = 0; j < x.cols(); ++j) {
      runtime::poll(context_);
      if (j > 0 && values[j] - values[j - 1] > cluster_gap * norm_) cluster = j;
      shift = j == 0 ? values[j] : std::max(values[j], shift + least_gap * std::abs(values[j]));
      if (!iterate(shift, x.col_range(cluster, j - cluster), x.col_range(j, 1))) return false;
      if (!(residual_of(values[j], x.pointer(0, j)) <= allowed_residual())) return false;
    }
    return true;
  }

 private:
  double allowed_residual() const {
    return (24 + std::sqrt(static_cast<double>(t_.size()))) * unit_roundoff<R> * norm_;
  }

  /// Keeps x orthogonal to the vectors of nearby values.
  bool iterate(double shift, const MatrixView<double>& neighbours, const MatrixView<double>& x) const {
    constexpr int steps = 3;
    const Index n = t_.size();
    double *const below = factors_.pointer(0, 0), *const diagonal = factors_.pointer(0, 1),
                  *const above = factors_.pointer(0, 2), *const second = factors_.pointer(0, 3);
    for (Index i = 0; i < n; ++i) {
      below[i] = above[i] = t_.off[i];
      diagonal[i] = t_.main[i] - shift;
    }
    if (!tridiagonal_lu_factor<double, Index>({n, below, diagonal, above, second, pivots_.data()}).ok())
      std::replace(diagonal, diagonal + n, 0.0,
                   unit_roundoff<double> * (shift != 0 ? std::abs(shift) : norm_ * 1e-100));
    const Columns<double> columns(context_);
    const Work<double> weights(context_, neighbours.cols());
    for (int step = 1; step <= steps; ++step) {
      tridiagonal_lu_solve<double, Index>({n, below, diagonal, above, second, pivots_.data()}, x, Transpose::none);
      double length = unchecked::two_norm<double>(context_, x.col(0));
      // A projection that cancels much leaves its own rounding, which a second one takes out.
      for (int pass = 0; pass < 2 && !neighbours.empty(); ++pass) {
        columns.project(neighbours, x.data(), weights.data());
        columns.subtract(neighbours, weights.data(), x.data());
        const double before = std::exchange(length, unchecked::two_norm<double>(context_, x.col(0)));
        if (length > before / 2) break;
        if (pass == 1 && step == steps) return false;
      }
      if (!std::isnormal(length)) return false;
      columns.scale(n, 1 / length, x.data());
    }
    return true;
  }

  double residual_of(double value, const double* x) const {
    double squares = 0;
    for (Index i = 0; i < t_.size(); ++i) {
      double element = (t_.main[i] - value) * x[i];
      if (i > 0) element += t_.off[i - 1] * x[i - 1];
      if (i + 1 < t_.size()) element += t_.off[i] * x[i + 1];
      squares += element * element;
    }
    return std::sqrt(squares);
  }

  const Context& context_;
  const TwoDiagonals& t_;
  double norm_;
  Work<double> factors_;
  Work<Index> pivots_;
};

/// Where inverse iteration fails, as in a tight cluster or from rough values, they are picked from all the vectors.
template <RealScalar R>
bool find_vectors_of_block(const Context& context, TwoDiagonals t, std::span<const double> values,
                           const MatrixView<double>& x) {
  const Index n = t.size();
  const double norm = Bisection(t).norm();
  if (n > 1 && InverseIteration<R>(context, t, norm).find(values, x)) return true;
  const Work<double> all(context, n, n);
  if (!linalg::decompose_tridiagonal<double>(context, t, all,
                                             is_graded<R>(t) ? Accuracy::relative : Accuracy::absolute))
    return false;
  for (Index j = 0; const Index place : match(values, t.main, 8 * unit_roundoff<R> * norm))
    std::copy_n(all.pointer(0, place), n, x.pointer(0, j++));
  return true;
}

}  // namespace

template <Scalar T>
Outcome find_tridiagonal_vectors(const Context& context, const Diagonals<const Real<T>>& t,
                                 const BlockEigenvalues<Real<T>>& given, const MatrixView<T>& z) {
  using R = Real<T>;
  const ScaledDiagonals copy(t);
  std::vector<double> values(given.values.begin(), given.values.end());
  for (double& value : values) value = copy.scaled(value);
  if (!copy.is_finite() || !std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
    return Outcome(Status::not_finite);
  unchecked::fill(context, z, 0);
  for (Range cols; cols.end() < z.cols();) {
    const Index block = given.blocks[cols.end()];
    cols = {cols.end(), std::ranges::upper_bound(given.blocks, block) - given.blocks.begin() - cols.end()};
    const Index first = block > 0 ? given.ends[block - 1] : 0;
    const Range rows{first, given.ends[block] - first};
    const Work<double> x(context, rows.count, cols.count);
    if (cols.count > rows.count ||
        !find_vectors_of_block<R>(context, copy.part(rows), std::span(values).subspan(cols.first, cols.count), x))
      return Outcome(Status::not_converged);
    for (Index j = 0; j < cols.count; ++j) {
      const double sign = std::copysign(1.0, x(unchecked::largest_magnitude<double>(context, x.col(j)), j));
      for (Index i = 0; i < rows.count; ++i) *z.pointer(first + i, cols.first + j) = static_cast<R>(sign * x(i, j));
    }
  }
  return {};
}

TILEWORK_INSTANTIATE(find_tridiagonal_vectors)

}  // namespace tilework::stages
