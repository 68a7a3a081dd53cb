#include "system.hpp"

#include <fmt/format.h>

#include <tilework/array/random.hpp>
#include <tilework/blas/gemm.hpp>

namespace tilework::cli {
namespace {

/// For Cholesky the matrix is made Hermitian, and positive definite by its diagonal.
template <Scalar T>
Matrix<T> random_system_matrix(const Context& context, Index n, const SolveOptions& options) {
  auto a = Matrix<T>::uninitialized({n, n});
  fill_random(context, a, options.seed);
  for (Index j = 0; j < n && options.method == Method::cholesky; ++j) {
    a(j, j) = static_cast<Real<T>>(2 * n);
    copy(context, a.view().col(j).rows_from(j + 1).conjugated(), a.view().row(j).rows_from(j + 1));
  }
  return a;
}

std::string_view remedy_for_rows(const MatrixInfo& b, Index n) {
  if (b.cols == n) return "give each right-hand side as a column";
  if (b.rows == n + 1 && b.delimiter != 0)
    return "their rows must be equal (if its first row is a header, give --header)";
  return "their rows must be equal";
}

/// A footer or a mistyped row makes a table the wrong shape. Reading it first names that line, not just the shape.
[[noreturn]] void refuse_shape(MatrixReader& reader, const std::string& message) {
  constexpr double quickly_read = 1e7;
  const MatrixInfo& info = reader.info();
  if (static_cast<double>(info.rows) * static_cast<double>(info.cols) < quickly_read)
    reader.read<std::complex<double>>();
  throw Error(message);
}

}  // namespace

SystemSource::SystemSource(const SolveOptions& options) : options_(options) {
  ReadOptions reading = options.reading;
  if (options.random) {
    if (*options.random < 1) throw Error(fmt::format("--random is {}, but must be at least 1", *options.random));
    a_info_ = {.rows = *options.random, .cols = *options.random, .location = "--random"};
  } else {
    if (!options.a) throw Error("solve needs a matrix file, or --random N");
    reading.square = true;
    a_info_ = a_.emplace(*options.a, reading).info();
  }
  if (a_info_.rows != a_info_.cols) {
    refuse_shape(
        *a_, fmt::format("{}: the matrix is {}×{}, but must be square", a_info_.location, a_info_.rows, a_info_.cols));
  }

  b_info_ = {.rows = a_info_.rows, .cols = 1, .is_vector = true};
  if (!options.b) return;
  reading.square = false;
  reading.rows = a_info_.rows;
  // The two were likely saved alike. But decimal points say nothing of B's commas unless A has commas too.
  const bool follows_a =
      reading.decimal == DecimalMark::unknown && (a_info_.decimal == DecimalMark::comma || a_info_.delimiter == ',');
  if (follows_a) reading.decimal = a_info_.decimal;
  b_info_ = b_.emplace(*options.b, reading).info();
  if (follows_a && b_info_.settled_by_decimal_option) {
    const bool comma = reading.decimal == DecimalMark::comma;
    assumption_ = fmt::format(
        "{} could be read in two ways, and was read with decimal {}s, like {}; if that is wrong, give --decimal {}",
        *options.b, comma ? "comma" : "point", *options.a, comma ? "point" : "comma");
  }
  if (b_info_.rows != a_info_.rows) {
    refuse_shape(
        *b_, fmt::format("{0}: the right-hand side is {1}×{2}, but the matrix in {3} is {4}×{4}; {5}", b_info_.location,
                         b_info_.rows, b_info_.cols, *options.a, a_info_.rows, remedy_for_rows(b_info_, a_info_.rows)));
  }
}

template <Scalar T>
System<T> SystemSource::load(const Context& context, Progress& progress) {
  const Index n = a_info_.rows;
  // A and its factors; B, X and the residual.
  const auto columns = [](Index count) { return static_cast<double>(count); };
  const double bytes = columns(n) * (2 * columns(n) + 3 * columns(b_info_.cols)) * sizeof(T);
  require_memory(
      fmt::format("{0}: solving a {1}×{1} {2} system{3}", (b_info_.cols > n ? b_info_ : a_info_).location, n,
                  scalar_name<T>, b_info_.cols > 1 ? fmt::format(" for {} right-hand sides", b_info_.cols) : ""),
      bytes);

  progress.begin(a_ ? "reading" : "generating");
  System<T> system{.a = a_ ? a_->read<T>() : random_system_matrix<T>(context, n, options_), .b = {}};
  const T one = 1;
  system.b = b_ ? b_->read<T>() : matmul(context, system.a, MatrixView<const T>(&one, {n, 1}, {0, 0}));
  return system;
}

template System<float> SystemSource::load(const Context&, Progress&);
template System<double> SystemSource::load(const Context&, Progress&);
template System<std::complex<float>> SystemSource::load(const Context&, Progress&);
template System<std::complex<double>> SystemSource::load(const Context&, Progress&);

}  // namespace tilework::cli
