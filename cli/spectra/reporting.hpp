// What tilework eig and tilework svd both check and report.
#pragma once

#include <tilework/blas/norm.hpp>
#include <tilework/blas/vector.hpp>

#include "matrix/job.hpp"
#include "matrix/source.hpp"

namespace tilework::cli {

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

/// A·V, for contiguous columns of V. A real A multiplies the real and imaginary parts of complex vectors separately.
template <Scalar T, Scalar V>
Matrix<V> times_vectors(const Context& context, const Matrix<T>& a, const MatrixView<const V>& v) {
  Matrix<V> product(a.rows(), v.cols());
  if constexpr (std::same_as<T, V>) {
    gemm(context, a, v, product);
  } else {
    for (const Index part : {0, 1}) {
      gemm(context, a, MatrixView<const T>(reinterpret_cast<const T*>(v.data()) + part, v.extents(), {2, 2 * v.rows()}),
           MatrixView<T>(reinterpret_cast<T*>(product.data()) + part, product.extents(), {2, 2 * a.rows()}));
    }
  }
  return product;
}

template <Scalar T>
void add_hermitian_problem(Report& report, const EigOptions& options) {
  report.add("problem",
             fmt::format("{}{}", RealScalar<T> ? "symmetric" : "Hermitian",
                         options.b ? ", A·x = λ·B·x with B in " + *options.b : ""),
             {{"method", std::string(options.b ? "generalized" : "hermitian")}});
}

inline void add_backward_error(Report& report, double error) {
  report.add("backward error", fmt::format("{:.1e}", error), {{"backward_error", error}});
}

/// Reports ‖A·V − W·diag(values)‖ / (max(m, n)·‖A‖·‖V‖), with V's longest column for its norm.
template <Scalar T, Scalar V, class Value>
void add_residual(Report& report, const Context& context, const Matrix<T>& a, const MatrixView<const V>& v,
                  const MatrixView<const V>& w, const Vector<Value>& values) {
  Matrix<V> residual = times_vectors(context, a, v);
  long double worst = 0;
  for (Index j = 0; j < values.size(); ++j) {
    add_scaled(context, -V(values(j)), w.col(j), residual.view().col(j));
    const long double size = magnitude_sum(context, residual.view().col(j)) / two_norm(context, v.col(j));
    if (size > worst || std::isnan(size)) worst = size;
  }
  const auto error = static_cast<double>(worst == 0 ? 0 : worst / one_norm(context, a) / std::max(a.rows(), a.cols()));
  add_backward_error(report, error);
}

template <class Value>
void add_values(const Job& job, Report& report, const char* label, const MatrixOptions& options,
                const Vector<Value>& values, bool shows_all = false) {
  std::vector<double> real, imaginary;
  for (Index i = 0; i < values.size(); ++i) {
    real.push_back(std::real(values(i)));
    imaginary.push_back(std::imag(values(i)));
  }
  report.add_fields({{"values", real}});
  if (ComplexScalar<Value>) report.add_fields({{"imaginary_parts", imaginary}});
  job.add_result(report, label, options.output, as_matrix(values), shows_all);
}

inline void add_vectors(Report& report, const char* label, const std::optional<std::string>& path) {
  if (path) report.add(label, "written to " + *path, {{label, *path}});
}

}  // namespace tilework::cli
