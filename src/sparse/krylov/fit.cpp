// LSQR's tests are relative to the largest rows, which may hide any error in the others. So uneven rows are first
// scaled alike, which does not change the solution of a consistent system.
#include "sparse/krylov/fit.hpp"

#include <tilework/sparse/product.hpp>

namespace tilework::sparse {
namespace {

/// The largest entry of each row.
template <Scalar T>
std::vector<double> row_sizes(const SparseView<T>& a) {
  std::vector<double> sizes(a.rows());
  a.for_each_entry([&](Index i, Index /*col*/, T value) { sizes[i] = std::max<double>(sizes[i], magnitude(value)); });
  return sizes;
}

/// The largest size that is not zero over the one at this fraction of their ascending order.
double spread_of(std::vector<double> sizes, double fraction) {
  std::erase(sizes, 0);
  if (sizes.empty()) return 1;
  const auto other = sizes.begin() + static_cast<Index>(fraction * static_cast<double>(sizes.size() - 1));
  std::ranges::nth_element(sizes, other);
  return std::ranges::max(sizes) / *other;
}

/// R·A·C, with the diagonals of R and C.
template <Scalar T>
class ScaledFit {
 public:
  ScaledFit(const Context& context, const SparseView<T>& a, bool scales_rows, Preconditioner preconditioner)
      : context_(context), rows_(a.rows(), 1), cols_(a.cols(), 1) {
    constexpr double most_unscaled_spread = 1e3;
    SparseMatrix<T> scaled = to_sparse(a);
    if (scales_rows) equilibrate(scaled, row_sizes<T>(scaled), rows_, true);
    const std::vector<double> col_sizes = row_sizes(scaled.transposed());
    // Scaled columns give another of many solutions than the shortest.
    const bool needs_scaling = a.rows() >= a.cols() && spread_of(col_sizes, 0) > most_unscaled_spread;
    scales_cols_ =
        preconditioner == Preconditioner::automatic ? needs_scaling : preconditioner == Preconditioner::jacobi;
    if (scales_cols_) equilibrate(scaled, col_sizes, cols_, false);
    product_ = to_operator<T>(context, scaled);
  }

  Preconditioner preconditioner() const { return scales_cols_ ? Preconditioner::jacobi : Preconditioner::none; }

  /// Both lie on the host.
  LsqrReport solve(const VectorView<const T>& b, const VectorView<T>& x, const LsqrOptions& options) const {
    Vector<T> side(b.size());
    for (Index i = 0; i < b.size(); ++i) side(i) = b(i) * rows_[i];
    LsqrReport report = lsqr<T>(context_, product_, side, x, options);
    for (Index j = 0; j < x.size(); ++j) x(j) *= cols_[j];
    return report;
  }

 private:
  static void equilibrate(SparseMatrix<T>& a, const std::vector<double>& sizes, std::vector<Real<T>>& scales,
                          bool by_rows) {
    std::ranges::transform(sizes, scales.begin(), [](double size) {
      return static_cast<Real<T>>(std::isnormal(static_cast<Real<T>>(size)) ? 1 / size : 1);
    });
    T* entry = a.values().data();
    a.for_each_entry([&](Index i, Index j, T /*value*/) { *entry++ *= scales[by_rows ? i : j]; });
  }

  const Context& context_;
  std::vector<Real<T>> rows_, cols_;
  bool scales_cols_ = false;
  LinearOperator<T> product_;
};

}  // namespace

template <Scalar T>
IterativeReport fit(const Context& context, const SparseView<T>& a, const MatrixView<const T>& b,
                    const MatrixView<T>& x, const IterativeOptions& options) {
  constexpr double most_even_spread = 16;
  // The error of a fit is its gradient times the square of the condition.
  constexpr double gradient_margin = 1e-4;
  if (options.preconditioner > Preconditioner::jacobi)
    throw Error("solve_iteratively: LSQR's preconditioner must be Jacobi's or none");
  const double tolerance = options.tolerance.value_or(default_tolerance<T>);
  const double spread = spread_of(row_sizes(a), 0.1);
  const bool is_uneven = spread > most_even_spread;
  const double margin = std::min(gradient_margin, 1 / (spread * spread));
  const bool can_fit = 1e3 * unit_roundoff<T> * spread * spread < 1;

  const Context host = runtime::host_context(context);
  const Space<T> space(host);
  const Work<T> side(host, a.rows()), solution(host, a.cols());
  const ScaledFit<T> first(context, a, is_uneven, options.preconditioner);
  std::optional<ScaledFit<T>> unweighted;
  IterativeReport report{{}, KrylovMethod::lsqr, first.preconditioner()};
  if (options.on_attempt) options.on_attempt(report.method, report.preconditioner);
  for (Index j = 0; j < b.cols() && report.ok(); ++j) {
    copy(b.device().is_gpu() ? context : host, b.col(j), side.col(0));
    LsqrOptions settings{.a_tolerance = tolerance * gradient_margin,
                         .b_tolerance = tolerance,
                         .max_iterations = options.max_iterations.value_or(most_usual_iterations),
                         .on_iteration = options.on_iteration};
    LsqrReport column = first.solve(side.col(0), solution.col(0), settings);
    if (is_uneven && !(column.ok() && column.is_consistent)) {
      if (!unweighted) unweighted.emplace(context, a, false, options.preconditioner);
      settings.a_tolerance = tolerance * margin;
      settings.b_tolerance = tolerance / spread;
      report.iterations += column.iterations;
      report.preconditioner = unweighted->preconditioner();
      column = can_fit ? unweighted->solve(side.col(0), solution.col(0), settings)
                       : LsqrReport{{Outcome(Status::stagnated)}};
    }
    const double length = space.norm(side.col(0));
    sparse_multiply<T>(host, a, solution.view(), side.view(), {-1, 1});
    column.residual = length == 0 ? 0 : space.norm(side.col(0)) / length;
    add_column(column, report);
    copy(x.device().is_gpu() ? context : host, solution.col(0), x.col(j));
  }
  return report;
}

TILEWORK_INSTANTIATE(fit)

}  // namespace tilework::sparse
