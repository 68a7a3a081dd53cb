#include "spectra/few.hpp"

#include <tilework/sparse/eigen.hpp>

#include "spectra/reporting.hpp"

namespace tilework::cli {
namespace {

template <Scalar T>
FewEigenOptions<T> request(Job& job, Index count, Which which) {
  return {.count = count, .which = which, .progress = [&job](double fraction) { job.progress().advance(fraction); }};
}

void add_iteration(const Job& job, Report& report, const EigenReport& found, double seconds) {
  constexpr std::array names{"lanczos", "shift-invert", "lobpcg"};
  constexpr std::array titles{"sparse Lanczos", "sparse block Lanczos with shift and invert",
                              "sparse LOBPCG, because the factors would not fit"};
  const auto method = static_cast<std::size_t>(found.method);
  report.add(
      "method", fmt::format("{}, {}", titles.at(method), counted(found.products, "product")),
      {{"storage", std::string("sparse")}, {"iteration", std::string(names.at(method))}, {"products", found.products}});
  job.add_run(report, seconds);
  add_backward_error(report, found.backward_error);
}

}  // namespace

bool suits_iteration(const MatrixInfo& a, std::optional<Index> count) {
  constexpr Index least_size = 400, least_size_per_value = 10;
  constexpr double most_density = 0.15;
  if (!count || !a.entries) return false;
  const Index shorter = std::min(a.rows, a.cols);
  const double elements = static_cast<double>(a.rows) * static_cast<double>(a.cols);
  const bool is_large = shorter >= std::max(least_size, least_size_per_value * *count);
  const bool lacks_dense_room = *count <= shorter && 64 * elements > static_cast<double>(available_memory());
  return (is_large || lacks_dense_room) && static_cast<double>(*a.entries) < most_density * elements;
}

template <Scalar T>
bool find_few_eigenvalues(Job& job, const EigOptions& options, MatrixSource& first,
                          std::optional<MatrixSource>& second) {
  std::array<SparseMatrix<T>, 2> mirrored;
  const auto load = [&](MatrixSource& source, SparseMatrix<T>& room) -> SparseView<T> {
    const SparseView<T> matrix = source.load_sparse<T>(job.context(), job.progress(), Structure::general);
    return options.hermitian ? room = made_hermitian(matrix) : matrix;
  };
  const SparseView<T> a = load(first, mirrored[0]), b = second ? load(*second, mirrored[1]) : SparseView<T>();
  job.progress().begin("finding eigenvalues");
  const Index count = options.smallest ? *options.smallest : *options.largest;
  const Stopwatch stopwatch;
  const HermitianPairs<T> found = eigsh(job.context(), a, second ? &b : nullptr,
                                        request<T>(job, count, options.smallest ? Which::smallest : Which::largest));
  const double seconds = stopwatch.seconds();
  constexpr Index most_dense_rows = 3000;
  if (!found.report.ok() && a.rows() <= most_dense_rows) {
    job.add_note(fmt::format("the dense solver was used, because for the sparse one {}", found.report.message()));
    return false;
  }
  if (found.report.status() == Status::not_hermitian) {
    throw Unsolvable(fmt::format("{}: {} is not {}, so no subset can be given; --symmetric takes the lower triangle",
                                 job.name(), second ? "A or B" : "the matrix",
                                 RealScalar<T> ? "symmetric" : "Hermitian"));
  }
  if (found.report.status() == Status::indefinite)
    throw Unsolvable(fmt::format("{}: B must be positive semidefinite for a subset", options.b.value_or(job.name())));
  found.report.require_ok();
  require_finite(job, found.values);

  job.stay_on_cpu("the eigenvalues of a sparse matrix");
  job.write(options.output, found.values);
  job.write(options.vectors, found.vectors);
  job.commit();
  if (found.values.size() < count)
    job.add_note(fmt::format("there are only {}", counted(found.values.size(), "finite eigenvalue")));
  Report report = job.begin_report(a.extents(), scalar_name<T>);
  add_hermitian_problem<T>(report, options);
  add_iteration(job, report, found.report, seconds);
  report.add("count",
             found.report.is_count_proven ? "none is missing, by the inertia of a factorization"
                                          : "a search from random vectors found none missing",
             {{"count_proven", found.report.is_count_proven}});
  add_values(job, report, "eigenvalues", options, found.values, true);
  add_vectors(report, "vectors", options.vectors);
  job.print(report);
  return true;
}

template <Scalar T>
void find_few_singular_values(Job& job, const SvdOptions& options, MatrixSource& source) {
  const SparseView<T> a = source.load_sparse<T>(job.context(), job.progress(), Structure::general);
  job.progress().begin("finding singular values");
  const Stopwatch stopwatch;
  const SingularTriplets<T> found = svds(job.context(), a, request<T>(job, *options.largest, Which::largest));
  const double seconds = stopwatch.seconds();
  if (!found.report.ok()) throw Unsolvable(fmt::format("{}: {}", job.name(), found.report.message()));
  require_finite(job, found.values);

  job.write(options.output, found.values);
  job.write(options.u, found.u);
  job.write(options.vh, to_array(found.v.adjoint()));
  job.commit();
  Report report = job.begin_report(a.extents(), scalar_name<T>);
  add_iteration(job, report, found.report, seconds);
  add_values(job, report, "values", options, found.values, true);
  add_vectors(report, "u", options.u);
  add_vectors(report, "vh", options.vh);
  job.print(report);
}

#define INSTANTIATE(T)                                                                                         \
  template bool find_few_eigenvalues<T>(Job&, const EigOptions&, MatrixSource&, std::optional<MatrixSource>&); \
  template void find_few_singular_values<T>(Job&, const SvdOptions&, MatrixSource&);
INSTANTIATE(float)
INSTANTIATE(double)
INSTANTIATE(std::complex<float>)
INSTANTIATE(std::complex<double>)

}  // namespace tilework::cli
