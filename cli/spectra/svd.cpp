// tilework svd.
#include <tilework/linalg/least_squares.hpp>
#include <tilework/linalg/svd.hpp>

#include "spectra/few.hpp"
#include "spectra/reporting.hpp"

namespace tilework::cli {
namespace {

template <Scalar T>
void find_singular_values(Job& job, const SvdOptions& options, MatrixSource& source) {
  const auto [shorter, longer] = std::minmax({source.info().rows, source.info().cols});
  const bool wants_vectors = options.u || options.vh;
  require_room<T>(
      source.info(), "singular values",
      3 + (wants_vectors ? 4 : 0) + (options.full ? static_cast<double>(longer) / std::max<double>(shorter, 1) : 0));
  const Matrix<T> a = source.load<T>(job.context(), job.progress());
  job.progress().begin("finding singular values");
  const Stopwatch stopwatch;
  const auto [u, values, vh] =
      tilework::svd(job.context(), a, {wants_vectors, options.full ? Extent::full : Extent::thin});
  const double seconds = stopwatch.seconds();
  require_finite(job, values);

  const Index count = std::min(options.largest.value_or(shorter), shorter);
  const Vector<Real<T>> wanted = to_array(values.view().row_range(0, count));
  const bool is_cut = wants_vectors && options.largest;
  job.write(options.output, wanted);
  job.write(options.u, is_cut ? u.view().col_range(0, count) : u.view());
  job.write(options.vh, is_cut ? vh.view().row_range(0, count) : vh.view());
  job.commit();
  Report report = job.begin_report(a.extents(), scalar_name<T>);
  job.add_run(report, seconds);
  if (wants_vectors) add_residual(report, job.context(), a, vh.adjoint().col_range(0, shorter), u.view(), values);
  const double largest = shorter > 0 ? values(0) : 1, smallest = shorter > 0 ? values(shorter - 1) : 1;
  const double cutoff = default_cutoff<T>(shorter, longer) * largest;
  const Index rank =
      std::count_if(values.data(), values.data() + shorter, [&](double value) { return value > cutoff; });
  const double condition = smallest > 0 ? largest / smallest : std::numeric_limits<double>::infinity();
  report.add("rank", fmt::format("{} of {}", rank, shorter), {{"rank", rank}});
  report.add("condition", fmt::format("{:.1e}", condition), {{"condition", condition}});
  add_values(job, report, "values", options, wanted, options.largest.has_value());
  add_vectors(report, "u", options.u);
  add_vectors(report, "vh", options.vh);
  job.print(report);
}

}  // namespace

void svd(const SvdOptions& options) {
  Job job("svd", options, {options.output, options.u, options.vh});
  job.stay_on_cpu("singular values");
  MatrixSource a(options);
  a.require_unambiguous();
  std::optional<MatrixSource> none;
  const bool is_sparse = suits_iteration(a.info(), options.largest);
  if (is_sparse) a.keep_sparse();
  with_scalar(job.precision_for(a, none), a.info().is_complex, [&]<Scalar T>(T) {
    if (is_sparse) return find_few_singular_values<T>(job, options, a);
    find_singular_values<T>(job, options, a);
  });
}

}  // namespace tilework::cli
