// Least squares on a grid of ranks.
#include <tilework/linalg/least_squares.hpp>

#include "dist/solve/grid_machine.hpp"

namespace tilework::dist {
namespace {

/// By QR, with A's columns (its rows, if it is wide) scaled to about unit length. A problem that needs the SVD or
/// pivoting is reported as `nearly_singular`.
template <Scalar T>
SolveReport fit_by_qr(const GridMachine<T>& machine, const Context& worker, const View<const T>& a,
                      const View<const T>& b, const View<T>& x, const SolveOptions& options) {
  using Array = typename GridMachine<T>::Array;
  const auto [m, n] = a.extents();
  const bool is_wide = m < n;
  std::vector<int> exponents;
  for (const double length : column_lengths(is_wide ? a.transposed() : a)) {
    if (!std::isfinite(length)) return {Outcome(Status::not_finite)};
    exponents.push_back(length == 0 ? 0 : -linalg::exponent_of(length));
  }
  const linalg::Scales scales =
      is_wide ? linalg::Scales(exponents, std::vector<int>(n)) : linalg::Scales(std::vector<int>(m), exponents);
  const std::vector<int> none(b.cols());

  std::optional<Matrix<T>> work = to_array(a);
  linalg::apply_scales(machine, *work, scales);
  if (worker.device().is_gpu()) work.emplace(to_array(*work, worker));
  const Array sides(machine, std::max(m, n), b.cols());
  redistribute(b, sides.row_range(0, m));
  linalg::apply_scales(machine, sides.row_range(0, m), linalg::Scales(scales.rows, none));
  const Matrix<T> there = to_array(sides, worker);

  SolveReport report{solve_full_rank(*work, there, options.factoring), SolveMethod::qr};
  const View<T> tall = is_wide ? work->transposed() : View<T>(*work);
  report.condition = report.ok() ? triangular_condition(upper(tall.row_range(0, tall.cols()))) : HUGE_VAL;
  report.is_scaled = true;
  constexpr double margin = 4;  // This estimate is in the 1-norm; the serial solver judges by the 2-norm.
  report.is_nearly_singular = !(report.condition * margin * default_cutoff<T>(m, n) < 1);
  if (report.is_nearly_singular) static_cast<Outcome&>(report) = Outcome(Status::nearly_singular);
  if (!report.ok()) return report;

  redistribute(there.row_range(0, n), x);
  if (linalg::dilution_of(machine, x, scales.cols) > linalg::half_digits<T> &&
      linalg::has_graded_rows<T>(machine.column_sums(a.transposed()), n)) {
    report.condition =
        std::ldexp(report.condition, linalg::spread_of(scales.cols));  // It would take sorted rows and pivoting.
    report.is_scaled = false;
    static_cast<Outcome&>(report) = Outcome(Status::nearly_singular);
    return report;
  }
  linalg::apply_scales(machine, x, linalg::Scales(scales.cols, none));
  if (!linalg::is_in_range<T>(machine, a, b, x)) static_cast<Outcome&>(report) = Outcome(Status::out_of_range);
  report.rank = std::min(m, n);
  return report;
}

/// Whether rank 0 has room for the whole system, a copy of it, and the SVD of its triangle.
template <Scalar T>
bool fits_one_rank(const View<const T>& a, Index sides) {
  const auto longer = static_cast<double>(std::max(a.rows(), a.cols()));
  const auto shorter = static_cast<double>(std::min(a.rows(), a.cols()));
  const double elements = 2 * longer * shorter + 6 * shorter * shorter + 4 * longer * static_cast<double>(sides);
  std::array fits{elements * sizeof(T) <= static_cast<double>(available_memory())};
  a.grid().everyone().broadcast(fits, 0);
  return fits[0];
}

template <Scalar T>
SolveReport fit_on_one_rank(const View<const T>& a, const View<const T>& b, const View<T>& x) {
  const mpi::Communicator& ranks = a.grid().everyone();
  tilework::Matrix<T> whole_a, whole_b, whole_x;
  together(ranks, [&] {
    if (ranks.rank() > 0) return;
    whole_a = tilework::Matrix<T>::uninitialized(a.extents());
    whole_b = tilework::Matrix<T>::uninitialized(b.extents());
    whole_x = tilework::Matrix<T>::uninitialized(x.extents());
  });
  gather(a, whole_a.view());
  gather(b, whole_b.view());

  struct Summary {
    Status status;
    SolveMethod method;
    Index rank;
    double condition;
  };
  std::array<Summary, 1> summary{};
  together(ranks, [&] {
    if (ranks.rank() > 0) return;
    const SolveReport own =
        tilework::solve_system(ranks.context(), whole_a, whole_b, whole_x, {.method = SolveMethod::qr});
    summary[0] = {own.status(), own.method, own.rank.value_or(0), own.condition};
  });
  ranks.broadcast(summary, 0);

  SolveReport report{Outcome(summary[0].status), summary[0].method};
  report.rank = summary[0].rank;
  report.condition = summary[0].condition;
  if (report.ok()) scatter(whole_x.view(), x);
  return report;
}

}  // namespace

template <Scalar T>
SolveReport fit(const GridMachine<T>& machine, const Context& worker, const View<const T>& a, const View<const T>& b,
                const View<T>& x, const SolveOptions& options) {
  const auto start = std::chrono::steady_clock::now();
  SolveReport report = fit_by_qr(machine, worker, a, b, x, options);
  if (report.status() == Status::nearly_singular && fits_one_rank(a, b.cols())) report = fit_on_one_rank(a, b, x);
  report.seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  return report;
}

TILEWORK_INSTANTIATE(fit)

}  // namespace tilework::dist
