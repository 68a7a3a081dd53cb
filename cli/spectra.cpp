// tilework eig and tilework svd.
#include <tilework/blas/vector.hpp>
#include <tilework/linalg/diagnostics.hpp>
#include <tilework/linalg/eigen.hpp>
#include <tilework/linalg/hermitian_eigen.hpp>
#include <tilework/linalg/least_squares.hpp>
#include <tilework/linalg/svd.hpp>

#include "matrix/job.hpp"
#include "matrix/source.hpp"

namespace tilework::cli {
namespace {

/// `copies` counts matrices of A's size.
template <Scalar T>
void require_room(const MatrixInfo& a, const char* what, double copies) {
  require_memory(
      fmt::format("{}: finding the {} of a {}×{} {} matrix", a.location, what, a.rows, a.cols, scalar_name<T>),
      copies * static_cast<double>(a.rows) * static_cast<double>(a.cols) * sizeof(T));
}

template <class T>
void require_finite(const Job& job, const Vector<T>& values) {
  if (std::all_of(values.data(), values.data() + values.size(), is_finite<T>)) return;
  throw Unsolvable(fmt::format("{}: a value overflows {}: the matrix needs scaling", job.name(), scalar_name<T>));
}

/// Reports ‖A·V − W·diag(values)‖ / (max(m, n)·‖A‖·‖V‖), with V's longest column for its norm. A real A multiplies the
/// real and imaginary parts of complex vectors separately.
template <Scalar T, Scalar V, class Value>
void add_residual(Report& report, const Context& context, const Matrix<T>& a, const MatrixView<const V>& v,
                  const MatrixView<const V>& w, const Vector<Value>& values) {
  Matrix<V> residual(a.rows(), values.size());
  if constexpr (std::same_as<T, V>) {
    gemm(context, a, v, residual);
  } else {
    for (const Index part : {0, 1}) {
      gemm(context, a, MatrixView<const T>(reinterpret_cast<const T*>(v.data()) + part, v.extents(), {2, 2 * v.rows()}),
           MatrixView<T>(reinterpret_cast<T*>(residual.data()) + part, residual.extents(), {2, 2 * a.rows()}));
    }
  }
  long double worst = 0;
  for (Index j = 0; j < values.size(); ++j) {
    add_scaled(context, -V(values(j)), w.col(j), residual.view().col(j));
    const long double size = magnitude_sum(context, residual.view().col(j)) / two_norm(context, v.col(j));
    if (size > worst || std::isnan(size)) worst = size;
  }
  const auto error = static_cast<double>(worst == 0 ? 0 : worst / one_norm(context, a) / std::max(a.rows(), a.cols()));
  report.add("backward error", fmt::format("{:.1e}", error), {{"backward_error", error}});
}

template <class Value>
void add_values(const Job& job, Report& report, const char* label, const MatrixOptions& options,
                const Vector<Value>& values) {
  std::vector<double> real, imaginary;
  for (Index i = 0; i < values.size(); ++i) {
    real.push_back(std::real(values(i)));
    imaginary.push_back(std::imag(values(i)));
  }
  report.add_fields({{"values", real}});
  if (ComplexScalar<Value>) report.add_fields({{"imaginary_parts", imaginary}});
  job.add_result(report, label, options.output, as_matrix(values));
}

void add_vectors(Report& report, const char* label, const std::optional<std::string>& path) {
  if (path) report.add(label, "written to " + *path, {{label, *path}});
}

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
  report.add("problem",
             fmt::format("{}{}", RealScalar<T> ? "symmetric" : "Hermitian",
                         b != nullptr ? ", A·x = λ·B·x with B in " + *options.b : ""),
             {{"method", std::string(b != nullptr ? "generalized" : "hermitian")}});
  job.add_run(report, seconds);
  if (options.vectors)
    add_residual(report, context, a, vectors.view(),
                 (b != nullptr ? matmul(context, *b, vectors) : to_array(vectors)).view().conjugated(false), values);
  add_values(job, report, "eigenvalues", options, values);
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
  add_values(job, report, "eigenvalues", options, values);
  add_vectors(report, "vectors", options.vectors);
  add_vectors(report, "left", options.left);
  job.print(report);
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
  constexpr std::string_view remedy = "--symmetric takes the lower triangle";
  if (const std::optional<Asymmetry> asymmetry = settle(b))
    throw Unsolvable(
        fmt::format("{}: {}, but B must be; {}", *options.b, describe(*asymmetry, ComplexScalar<T>), remedy));
  const std::optional<Asymmetry> asymmetry = settle(a);
  if (!options.left && !asymmetry) return find_hermitian(job, options, a, second ? &b : nullptr);
  if (asymmetry && (second || options.smallest || options.largest || options.between)) {
    throw Unsolvable(fmt::format("{}: {}, so neither B nor a subset can be given; {}", job.name(),
                                 describe(*asymmetry, ComplexScalar<T>), remedy));
  }
  find_general(job, options, a);
}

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

  job.write(options.output, values);
  job.write(options.u, u);
  job.write(options.vh, vh);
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
  add_values(job, report, "values", options, values);
  add_vectors(report, "u", options.u);
  add_vectors(report, "vh", options.vh);
  job.print(report);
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
    with_scalar(job.precision_for(a, b), a.info().is_complex || (b && b->info().is_complex),
                [&]<Scalar T>(T) { find_eigenvalues<T>(job, options, a, b); });
  } catch (const NumericalError& error) {
    const bool is_of_b = error.outcome().status() == Status::not_positive_definite;
    throw Unsolvable(fmt::format("{}: {}", is_of_b ? *options.b : job.name(), error.what()));
  }
}

void svd(const SvdOptions& options) {
  Job job("svd", options, {options.output, options.u, options.vh});
  job.stay_on_cpu("singular values");
  MatrixSource a(options);
  a.require_unambiguous();
  std::optional<MatrixSource> none;
  with_scalar(job.precision_for(a, none), a.info().is_complex,
              [&]<Scalar T>(T) { find_singular_values<T>(job, options, a); });
}

}  // namespace tilework::cli
