// tilework eig.
#include <numeric>

#include <tilework/linalg/diagnostics.hpp>
#include <tilework/linalg/hermitian_eigen.hpp>
#include <tilework/linalg/pencil.hpp>
#include <tilework/linalg/solve.hpp>

#include "spectra/few.hpp"
#include "spectra/reporting.hpp"

namespace tilework::cli {
namespace {

bool wants_subset(const EigOptions& options) { return options.smallest || options.largest || options.between; }

template <Scalar T>
void find_hermitian(Job& job, const EigOptions& options, const Matrix<T>& a, const Matrix<T>* b) {
  const Context& context = job.context();
  HermitianEigenOptions wanted{.vectors = options.vectors.has_value()};
  if (options.smallest) wanted.subset.end = *options.smallest;
  if (options.largest) wanted.subset.first = std::max<Index>(a.rows() - *options.largest, 0);
  if (options.between) {
    wanted.subset.above = (*options.between)[0];
    wanted.subset.up_to = (*options.between)[1];
  }
  const Stopwatch stopwatch;
  HermitianEigen<T> found = b != nullptr ? eigh(job.worker(), a, *b, wanted) : eigh(job.worker(), a, wanted);
  const Vector<Real<T>> values = job.fetch(std::move(found.values));
  const Matrix<T> vectors = job.fetch(std::move(found.vectors));
  const double seconds = stopwatch.seconds();
  require_finite(job, values);

  job.write(options.output, values);
  job.write(options.vectors, vectors);
  job.commit();
  Report report = job.begin_report(a.extents(), scalar_name<T>);
  add_hermitian_problem<T>(report, options);
  job.add_run(report, seconds);
  if (options.vectors)
    add_residual(report, context, a, vectors.view(),
                 (b != nullptr ? matmul(context, *b, vectors) : to_array(vectors)).view().conjugated(false), values);
  add_values(job, report, "eigenvalues", options, values, wants_subset(options));
  add_vectors(report, "vectors", options.vectors);
  job.print(report);
}

template <Scalar T>
void find_general(Job& job, const EigOptions& options, const Matrix<T>& a) {
  job.stay_on_cpu("the eigenvalues of a matrix that is not Hermitian");
  const Stopwatch stopwatch;
  const auto [values, right, left] =
      tilework::eig(job.context(), a, {options.vectors.has_value(), options.left.has_value()});
  const double seconds = stopwatch.seconds();
  require_finite(job, values);

  job.write(options.output, values);
  job.write(options.vectors, right);
  job.write(options.left, left);
  job.commit();
  Report report = job.begin_report(a.extents(), scalar_name<T>);
  report.add("problem", "general", {{"method", std::string("general")}});
  job.add_run(report, seconds);
  if (options.vectors) add_residual(report, job.context(), a, right.view(), right.view(), values);
  add_values(job, report, "eigenvalues", options, values, wants_subset(options));
  add_vectors(report, "vectors", options.vectors);
  add_vectors(report, "left", options.left);
  job.print(report);
}

/// The places of the wanted eigenvalues of a pencil, by ascending real part. A subset is of the finite ones.
template <RealScalar R>
std::vector<Index> choose_places(const Job& job, const EigOptions& options, const Vector<std::complex<R>>& values) {
  std::vector<Index> places(values.size());
  std::iota(places.begin(), places.end(), 0);
  std::ranges::stable_sort(places, {}, [&](Index i) { return values(i).real(); });
  if (!wants_subset(options)) return places;
  std::erase_if(places, [&](Index i) { return !is_finite(values(i)); });
  for (const Index i : places) {  // Rounding may make a pair of a double eigenvalue.
    if (std::abs(values(i).imag()) >
        std::sqrt(unit_roundoff<R>) * std::max(std::abs(values(i)), std::abs(values(places[places.size() / 2]))))
      throw Unsolvable(fmt::format("{}: some eigenvalues are not real, so no subset can be given", job.name()));
  }
  if (const auto& bounds = options.between)
    std::erase_if(places,
                  [&](Index i) { return !((*bounds)[0] < values(i).real() && values(i).real() <= (*bounds)[1]); });
  if (options.largest) places.erase(places.begin(), places.end() - std::min(*options.largest, std::ssize(places)));
  if (options.smallest) places.resize(std::min(*options.smallest, std::ssize(places)));
  return places;
}

/// The largest ‖β·A·x − α·B·x‖ / (n·(β·‖A‖ + |α|·‖B‖)).
template <Scalar T>
double backward_error_of(const Context& context, const Matrix<T>& a, const Matrix<T>& b, const PencilEigen<T>& found) {
  const Matrix<Complex<T>> ax = times_vectors(context, a, found.right.view()),
                           bx = times_vectors(context, b, found.right.view());
  const long double of_a = one_norm(context, a), of_b = one_norm(context, b);
  long double worst = 0;
  for (Index j = 0; j < a.cols(); ++j) {
    using Wide = std::complex<long double>;
    const Wide alpha = found.alpha(j);
    const long double beta = found.beta(j);
    long double sum = 0;
    for (Index i = 0; i < a.rows(); ++i) sum += std::abs(beta * Wide(ax(i, j)) - alpha * Wide(bx(i, j)));
    if (sum != 0) worst = std::max(sum / (beta * of_a + std::abs(alpha) * of_b) / a.rows(), worst);
  }
  return static_cast<double>(worst);
}

template <Scalar T>
void find_for_pencil(Job& job, const EigOptions& options, const Matrix<T>& a, const Matrix<T>& b) {
  job.stay_on_cpu("the eigenvalues of a pencil that is not Hermitian and definite");
  const Stopwatch stopwatch;
  const PencilEigen<T> found =
      tilework::eig(job.context(), a, b, {options.vectors.has_value(), options.left.has_value()});
  const double seconds = stopwatch.seconds();
  Vector<Complex<T>> all(a.rows());
  for (Index i = 0; i < a.rows(); ++i) all(i) = eigenvalue(found.alpha(i), found.beta(i));
  const std::vector<Index> places = choose_places(job, options, all);
  const auto chosen = [&](const MatrixView<const Complex<T>>& columns) {
    Matrix<Complex<T>> kept(columns.rows(), columns.cols() > 0 ? std::ssize(places) : 0);
    for (Index j = 0; j < kept.cols(); ++j) copy(job.context(), columns.col(places[j]), kept.col(j));
    return kept;
  };
  Vector<Complex<T>> values(std::ssize(places));
  for (Index i = 0; i < values.size(); ++i) values(i) = all(places[i]);

  job.write(options.output, values);
  job.write(options.vectors, chosen(found.right.view()));
  job.write(options.left, chosen(found.left.view()));
  job.commit();
  Report report = job.begin_report(a.extents(), scalar_name<T>);
  report.add("problem", "general, A·x = λ·B·x with B in " + *options.b, {{"method", std::string("qz")}});
  job.add_run(report, seconds);
  if (options.vectors) add_backward_error(report, backward_error_of(job.context(), a, b, found));
  const Index infinite = std::ranges::count(found.beta.elements(), 0);
  report.add("infinite", fmt::format("{} of {} eigenvalues", infinite, a.rows()), {{"infinite", infinite}});
  add_values(job, report, "eigenvalues", options, values, wants_subset(options));
  add_vectors(report, "vectors", options.vectors);
  add_vectors(report, "left", options.left);
  job.print(report);
}

/// Rounding may leave a singular mass matrix with a Cholesky factor, which would spoil the finite eigenvalues too.
template <Scalar T>
bool is_definite(const Context& context, const Matrix<T>& b) {
  Matrix<T> x(b.rows(), 1);
  return solve_system(context, b, Matrix<T>(b.rows(), 1), x, {.method = SolveMethod::cholesky, .hermitian = true}).ok();
}

template <Scalar T>
void find_eigenvalues(Job& job, const EigOptions& options, MatrixSource& first, std::optional<MatrixSource>& second) {
  require_room<T>(first.info(), "eigenvalues", (second ? 5 : 2) + (options.vectors ? 5 : 0) + (options.left ? 5 : 0));
  Matrix<T> a =
      first.load<T>(job.context(), job.progress(), options.hermitian ? Structure::hermitian : Structure::general);
  Matrix<T> b = second ? second->load<T>(job.context(), job.progress()) : Matrix<T>();
  job.progress().begin("finding eigenvalues");
  const auto settle = [&](Matrix<T>& matrix) {
    std::optional<Asymmetry> asymmetry = options.hermitian ? std::nullopt : find_asymmetry(job.context(), matrix);
    if (options.hermitian) make_hermitian(matrix);
    return asymmetry;
  };
  const bool is_b_hermitian = !second || !settle(b);
  const std::optional<Asymmetry> asymmetry = settle(a);
  if (!options.left && !asymmetry && is_b_hermitian && (!second || is_definite(job.worker(), b)))
    return find_hermitian(job, options, a, second ? &b : nullptr);
  if (second) return find_for_pencil(job, options, a, b);
  if (asymmetry && wants_subset(options)) {
    throw Unsolvable(fmt::format("{}: {}, so no subset can be given; --symmetric takes the lower triangle", job.name(),
                                 describe(*asymmetry, ComplexScalar<T>)));
  }
  find_general(job, options, a);
}

}  // namespace

void eig(const EigOptions& options) {
  Job job("eig", options, {options.output, options.vectors, options.left}, options.b);
  if (options.between && !((*options.between)[0] < (*options.between)[1]))
    throw Error("--between needs the lower bound first");
  MatrixSource a(options);
  a.require_unambiguous();
  a.require_square();
  std::optional<MatrixSource> b;
  if (options.b) {
    ReadOptions reading = options.reading;
    reading.square = true;
    reading.variable = options.b_variable;
    const MatrixInfo& info = b.emplace(*options.b, reading).info();
    b->require_unambiguous();
    if (info.rows != a.info().rows || info.cols != a.info().cols) {
      b->refuse_shape(
          fmt::format("{0}: B is {1}×{2}, but A is {3}×{3}", info.location, info.rows, info.cols, a.info().rows));
    }
  }
  try {
    const bool is_sparse = suits_iteration(a.info(), options.smallest ? options.smallest : options.largest);
    if (is_sparse) a.keep_sparse();
    if (is_sparse && b) b->keep_sparse();
    with_scalar(job.precision_for(a, b), a.info().is_complex || (b && b->info().is_complex), [&]<Scalar T>(T) {
      if (!is_sparse || !find_few_eigenvalues<T>(job, options, a, b)) find_eigenvalues<T>(job, options, a, b);
    });
  } catch (const NumericalError& error) {
    throw Unsolvable(fmt::format("{}: {}", job.name(), error.what()));
  }
}

}  // namespace tilework::cli
