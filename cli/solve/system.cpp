#include "solve/system.hpp"

#include <fmt/format.h>

#include <tilework/runtime/gpu.hpp>

#include "matrix/job.hpp"

namespace tilework::cli {
namespace {

std::string_view remedy_for_rows(const MatrixInfo& a, const MatrixInfo& b) {
  if (b.cols == a.rows) return "give each right-hand side as a column";
  if (b.rows == a.rows + 1 && b.delimiter != 0)
    return "their rows must be equal (if its first row is a header, give --header)";
  if (a.rows == b.rows + 1 && a.delimiter != 0)
    return "their rows must be equal (if the matrix's first row is a header, give --header)";
  return "their rows must be equal";
}

const char* flag_for_dense_only(const SolveOptions& options) {
  return options.precision == Precision::mixed ? "--precision mixed"
         : options.cutoff                      ? "--cutoff"
         : options.hybrid                      ? "--hybrid"
         : options.gpus > 1                    ? "--gpus"
         : options.grid                        ? "--grid"
         : options.block                       ? "--block"
                                               : nullptr;
}

void check_iteration(const SolveOptions& options, MatrixSource& a) {
  const char* const flag = options.method != Method::automatic       ? "a factorization"
                           : options.storage == Storage::dense       ? "--storage dense"
                           : options.ordering != Ordering::automatic ? "--ordering"
                           : options.refine                          ? "--refine"
                           : options.allow_singular                  ? "--allow-singular"
                                                                     : flag_for_dense_only(options);
  if (flag != nullptr) throw Error(fmt::format("the options of an iteration do not work with {}", flag));
  const IterativeOptions& iteration = options.iteration;
  if (iteration.tolerance && !(*iteration.tolerance > 0 && *iteration.tolerance < 1))
    throw Error(fmt::format("--tolerance is {}, but must lie between 0 and 1", *iteration.tolerance));
  if (iteration.method != KrylovMethod::automatic && iteration.method != KrylovMethod::lsqr)
    a.require_square(" for this method; --method lsqr takes any shape");
  const bool is_fit = iteration.method == KrylovMethod::lsqr || a.info().rows != a.info().cols;
  if (is_fit && iteration.preconditioner > Preconditioner::jacobi)
    throw Error("LSQR works with --preconditioner jacobi and none only");
}

}  // namespace

SystemSource::SystemSource(const SolveOptions& options) : options_(options), a_(options) {
  if (options.iterates) check_iteration(options, a_);
  const bool is_mixed = options.precision == Precision::mixed;
  if (is_mixed && (options.refine || options.method == Method::ldl || options.method == Method::qr)) {
    throw Error("--precision mixed refines by itself, and works with --method lu and cholesky only");
  }
  if (options.hybrid || options.gpus > 1) {
    const char* const flag = options.hybrid ? "--hybrid" : "--gpus";
    if (options.context.device.is_cpu()) throw Error(fmt::format("{} needs --device gpu", flag));
    if (options.gpus > gpu_count())
      throw Error(fmt::format("--gpus is {}, but this machine has {}", options.gpus, gpu_count()));
    if (options.method == Method::ldl)
      throw Error(fmt::format("{} does not work with --method ldl, which runs on the CPU", flag));
  }
  if (const char* const flag = flag_for_dense_only(options); flag != nullptr && options.storage == Storage::sparse)
    throw Error(fmt::format("{} does not work with --storage sparse", flag));
  if (options.refine && options.method == Method::qr) throw Error("--refine does not work with --method qr");
  if (options.cutoff && !(*options.cutoff >= 0))
    throw Error(fmt::format("--cutoff is {}, but may not be negative", *options.cutoff));
  if (!options.b) a_.require_unambiguous();
  if (options.hermitian) a_.require_square(" for --symmetric");
  if (is_mixed || options.refine) a_.require_square(is_mixed ? " for --precision mixed" : " for --refine");
  if (options.method != Method::automatic && options.method != Method::qr)
    a_.require_square(fmt::format(" for {}", title_of(options.method)));
  if (options.cutoff && options.method != Method::qr && a_.info().rows == a_.info().cols)
    throw Error("--cutoff needs --method qr, since the matrix is square");
  if (options.b) open_b(*options.b);
}

void SystemSource::open_b(const std::string& path) {
  const MatrixInfo& a = a_.info();
  ReadOptions reading = options_.reading;
  reading.rows = a.rows;
  reading.triplets = false;
  reading.variable = options_.b_variable;
  // The two were likely saved alike. But decimal points say nothing of B's commas unless A has commas too.
  const bool follows_a =
      reading.decimal == DecimalMark::unknown && (a.decimal == DecimalMark::comma || a.delimiter == ',');
  if (follows_a) reading.decimal = a.decimal;
  const MatrixInfo& b = b_.emplace(path, reading).info();
  if (follows_a && b.settled_by_decimal_option) {
    const bool comma = reading.decimal == DecimalMark::comma;
    assumption_ = fmt::format(
        "{} could be read in two ways, and was read with decimal {}s, like {}; if that is wrong, give --decimal {}",
        path, comma ? "comma" : "point", *options_.a, comma ? "point" : "comma");
  }
  a_.require_unambiguous(b.rows);
  if (b.rows == a.rows) return;
  (a.rows == a.cols ? *b_ : a_)
      .refuse_shape(fmt::format("{}: the right-hand side is {}×{}, but the matrix in {} is {}×{}; {}", b.location,
                                b.rows, b.cols, *options_.a, a.rows, a.cols, remedy_for_rows(a, b)));
}

double SystemSource::dense_bytes() const {
  const auto m = static_cast<double>(a_.info().rows);
  const auto n = static_cast<double>(a_.info().cols);
  const auto sides = static_cast<double>(b_ ? b_->info().cols : 1);
  // A and its factors; B and X, twice each, and the residual; and for least squares of deficient rank, an SVD.
  const double svd = m != n || options_.method == Method::qr ? 4 * std::pow(std::min(m, n), 2) : 0;
  const double element_bytes = (options_.precision == Precision::f32 ? 4 : 8) * (is_complex() ? 2 : 1);
  return (2 * m * n + 5 * std::max(m, n) * sides + svd) * element_bytes;
}

void SystemSource::require_room() const {
  const MatrixInfo& a = a_.info();
  const Index sides = b_ ? b_->info().cols : 1;
  with_scalar(options_.precision, is_complex(), [&]<Scalar T>(T) {
    require_memory(
        fmt::format("{}: solving a {}×{} {} system{}", (b_ && sides > a.cols ? b_->info() : a).location, a.rows, a.cols,
                    scalar_name<T>, sides > 1 ? fmt::format(" for {} right-hand sides", sides) : ""),
        dense_bytes());
  });
}

bool SystemSource::starts_sparse() const {
  if (options_.iterates) return true;
  if (options_.storage != Storage::automatic) return options_.storage == Storage::sparse;
  const MatrixInfo& a = a_.info();
  if (!a.entries || flag_for_dense_only(options_) != nullptr) return false;
  if (!has_dense_room()) return true;
  if (options_.context.device.is_gpu()) return false;
  // A smaller matrix is factored in less time than it takes to order it, and a fuller one fills in completely.
  constexpr double least_dense_operations = 2e7;
  constexpr double most_density = 0.15;
  const double elements = static_cast<double>(a.rows) * static_cast<double>(a.cols);
  return elements * static_cast<double>(std::min(a.rows, a.cols)) > least_dense_operations &&
         static_cast<double>(*a.entries) < most_density * elements;
}

}  // namespace tilework::cli
