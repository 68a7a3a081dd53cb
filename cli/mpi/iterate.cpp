#include "mpi/iterate.hpp"

#include <tilework/dist.hpp>

#include "solve/iteration.hpp"

namespace tilework::cli {
namespace {

template <Scalar T>
dist::Matrix<T> zeros(const dist::Grid& grid, Index rows, Index cols) {
  return {grid, dist::row_ranges(rows, grid.rows()), dist::Axis{cols, 1, 1}};
}

/// B from its file, or A·1.
template <Scalar T>
dist::Matrix<T> right_sides(const dist::Grid& grid, const dist::SparseMatrix<T>& a,
                            std::optional<dist::MatrixReader>& file) {
  dist::Matrix<T> b = zeros<T>(grid, a.size(), file ? file->info().cols : 1);
  if (file) {
    file->read(b);
    return b;
  }
  const dist::Matrix<T> ones = zeros<T>(grid, a.size(), 1);
  fill(grid.context(), ones.local(), 1);
  a.multiply(ones.local(), b.local());
  return b;
}

template <Scalar T>
void subtract(const MatrixView<const T>& from, const MatrixView<T>& difference) {
  for (Index j = 0; j < from.cols(); ++j) {
    for (Index i = 0; i < from.rows(); ++i) difference(i, j) -= from(i, j);
  }
}

template <Scalar T>
void measure(const dist::SparseMatrix<T>& a, const dist::View<T>& b, const dist::View<T>& x, bool expects_ones,
             IterationFindings& findings) {
  const dist::Matrix<T> error = zeros<T>(b.grid(), b.rows(), b.cols());
  a.multiply(x.local(), error.local());
  subtract<T>(b.local(), error.local());
  const long double size = dist::infinity_norm(error), norm = a.infinity_norm(), length = dist::infinity_norm(x);
  findings.backward_error = size == 0 ? 0 : static_cast<double>(size / (norm * length * a.size()));
  if (!expects_ones) return;
  fill(b.grid().context(), error.local(), 1);
  subtract<T>(x.local(), error.local());
  findings.forward_error = dist::infinity_norm(error);
}

template <Scalar T>
void iterate(const mpi::Communicator& ranks, const SolveOptions& options, Leader* leader, const std::string& reason) {
  const dist::Grid grid(ranks, {ranks.size(), 1});
  if (leader != nullptr) leader->job.progress().begin("reading");
  const dist::SparseMatrix<T> a =
      dist::MatrixReader(ranks, leader != nullptr ? leader->source.a().take_reader() : std::nullopt)
          .read_sparse<T>(ranks);
  std::optional<dist::MatrixReader> file;
  if (options.b) file.emplace(ranks, leader != nullptr ? leader->source.b()->take_reader() : std::nullopt);
  const dist::Matrix<T> b = right_sides(grid, a, file), x = zeros<T>(grid, b.rows(), b.cols());

  Iteration iteration(options, leader != nullptr ? &leader->job : nullptr, reason);
  IterationFindings findings{a.solve(b.local(), x.local(), iteration.settings()), a.entries()};
  iteration.require_solved(findings);
  measure<T>(a, b, x, !options.b, findings);
  dist::together(ranks, [&] {
    if (leader != nullptr) iteration.write_history();
  });
  if (options.output) dist::write_matrix(*options.output, x, {.is_vector = !file || file->info().is_vector});

  Matrix<T> start(std::min<Index>(x.rows(), 9), std::min<Index>(x.cols(), 2));  // More than a report shows.
  dist::gather(x.row_range(0, start.rows()).col_range(0, start.cols()), start.view());
  if (leader == nullptr) return;
  Job& job = leader->job;
  job.commit();
  job.stay_on_cpu("iterative solutions on several ranks");
  job.set_ranks({ranks.size(), 1}, x.row_axis().block);
  Report report = iteration.describe({a.size(), a.size(), b.cols(), scalar_name<T>, ComplexScalar<T>}, findings,
                                     leader->source.assumption());
  job.add_result<T>(report, "solution", options.output, start.view());
  job.print(report);
}

}  // namespace

bool can_iterate_on_ranks(const SolveOptions& options, bool is_square) {
  return options.a && is_square && !options.hermitian && options.precision != Precision::f32 &&
         options.iteration.method != KrylovMethod::lsqr;
}

bool can_read_again(const SolveOptions& options) {
  return std::ranges::all_of(std::array{options.a, options.b},
                             [](const auto& path) { return !path || std::filesystem::is_regular_file(*path); });
}

void iterate_on_ranks(const mpi::Communicator& ranks, const SolveOptions& options, Leader* leader, bool is_complex,
                      const std::string& reason) {
  if (is_complex) return iterate<std::complex<double>>(ranks, options, leader, reason);
  iterate<double>(ranks, options, leader, reason);
}

}  // namespace tilework::cli
