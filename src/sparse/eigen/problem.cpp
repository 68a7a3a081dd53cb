#include "sparse/eigen/problem.hpp"

#include "array/checks.hpp"
#include "sparse/krylov/cycle.hpp"

namespace tilework::sparse {

template <Scalar T>
void check_options(const char* operation, Index size, const FewEigenOptions<T>& options, bool is_hermitian) {
  const array::CallChecker call(operation, default_context());
  if (options.count < 0 || options.count > size)
    call.refuse("{} values are wanted, but there are only {}", options.count, size);
  if (is_hermitian && (options.which == Which::largest_imaginary || options.which == Which::smallest_imaginary))
    call.refuse("the values are real, so they cannot be ranked by their imaginary parts");
  if (options.shift && !is_finite(*options.shift)) call.refuse("the shift must be finite");
  if (is_hermitian && options.shift && std::imag(*options.shift) != 0) call.refuse("the shift must be real");
  require_at_least(operation, "the tolerance", options.tolerance);
  require_at_least(operation, "the size of the basis", static_cast<double>(options.basis_size));
  require_at_least(operation, "the limit on restarts", static_cast<double>(options.max_restarts));
  if (options.start.size() == 0) return;
  if (options.start.size() != size)
    call.refuse("the first vector has {} elements, but must have {}", options.start.size(), size);
  call.require_on({"the first vector", options.start}, Device::cpu());
}

template <Scalar T>
void check_operators(const char* operation, const EigenOperators<T>& problem, bool needs_inverse) {
  const Indices<2> square{problem.a.rows, problem.a.rows};
  require_operator(operation, "a", problem.a, square);
  if (problem.m) require_operator(operation, "m", problem.m, square);
  if (needs_inverse) require_operator(operation, "the inverse", problem.inverse, square);
}

template <Scalar T>
EigenMatrices<T>::EigenMatrices(const char* operation, const SparseView<T>& given_a, const SparseView<T>* given_m) {
  if (given_m != nullptr && given_m->extents() != given_a.extents()) {
    throw Error(fmt::format("{}: a is {}×{} and m is {}×{}, but they must have one shape", operation, given_a.rows(),
                            given_a.cols(), given_m->rows(), given_m->cols()));
  }
  a = square_rows(operation, given_a);
  if (given_m != nullptr) m = square_rows(operation, *given_m);
}

template <Scalar T>
Matrix<T> product_of(const Context& host, const LinearOperator<T>& a, const MatrixArgument<const T>& x) {
  if (!a) return to_array(host, x);
  auto y = Matrix<T>::uninitialized({a.rows, x.cols()});
  if (x.cols() > 0) a.apply(x, y.view());
  return y;
}

template <Scalar T>
Transformation<T> transformation_of(const Context& host, const EigenOperators<T>& problem, bool is_shifted,
                                    bool is_hermitian) {
  const auto apply = [=, &problem](const MatrixView<const T>& x, const MatrixView<const T>& mx,
                                   const MatrixView<T>& y) {
    if (!problem.m) return (is_shifted ? problem.inverse : problem.a).apply(x, y);
    if (is_shifted && is_hermitian) return problem.inverse.apply(mx, y);
    problem.inverse.apply(product_of(host, is_shifted ? problem.m : problem.a, x).view(), y);
  };
  return {problem.a.rows, apply, is_hermitian, is_shifted, is_hermitian ? problem.m : LinearOperator<T>()};
}

template <Scalar T>
double estimate_norm(const Context& host, const LinearOperator<T>& a) {
  constexpr int steps = 4;
  if (!a) return 1;
  const Space<T> space(host);
  const Work<T> work(host, a.rows, 2);
  space.randomize(work.col_range(1, 1), 1);
  double length = space.norm(work.col(1)), largest = 0;
  for (int step = 0; step < steps && std::isnormal(static_cast<Real<T>>(length)); ++step) {
    space.set(work.col(0), {{1 / length, work.col(1)}});
    apply(a, work.col(0), work.col(1));
    length = space.norm(work.col(1));
    largest = std::max(largest, length);
  }
  return largest;
}

template <Scalar T>
double usual_norm(const Context& host, const LinearOperator<T>& a) {
  constexpr double most_spread = 10;
  const Work<T> x(host, a.rows);
  Space<T>(host).randomize(x, 1);
  const Matrix<T> product = product_of(host, a, x.view());
  std::vector<double> sizes;
  for (const T value : product.elements()) {
    if (magnitude(value) > 0) sizes.push_back(magnitude(value));
  }
  if (sizes.empty()) return 0;
  const auto median = sizes.begin() + std::ssize(sizes) / 2;
  std::ranges::nth_element(sizes, median);
  return std::min(estimate_norm(host, a), most_spread * *median);
}

template <Scalar T>
std::vector<double> backward_errors(const Context& host, std::span<const Theta> values, const Matrix<T>& x,
                                    const Matrix<T>& ax, const Matrix<T>& mx, std::array<double, 2> norms) {
  const Space<T> space(host);
  const Work<T> residual(host, x.rows());
  std::vector<double> errors;
  for (Index j = 0; j < x.cols(); ++j) {
    Wide<T> value = values[j].real();
    if constexpr (ComplexScalar<T>) value = values[j];
    const double length = space.set_and_norm(residual.col(0), {{1, ax.col(j)}, {-value, mx.col(j)}});
    errors.push_back(length == 0 ? 0 : length / space.norm(x.col(j)) / (norms[0] + std::abs(value) * norms[1]));
  }
  return errors;
}

template <Scalar T>
HermitianPairs<T> rayleigh_pairs(const Context& host, const EigenOperators<T>& problem, const Matrix<T>& x,
                                 double tolerance, const EigenReport& report) {
  const Space<T> space(host);
  const Matrix<T> ax = product_of(host, problem.a, x), mx = product_of(host, problem.m, x);
  std::vector<Theta> values;
  values.reserve(x.cols());
  for (Index j = 0; j < x.cols(); ++j)
    values.emplace_back(std::real(space.dot(x.col(j), ax.col(j))) / std::real(space.dot(x.col(j), mx.col(j))));
  // Plain Lanczos errs by a rounding of ‖A‖, which a penalty may make larger than the values.
  const bool is_plain = report.method == EigenMethod::lanczos;
  const std::array norms{is_plain ? usual_norm(host, problem.a) : estimate_norm(host, problem.a),
                         estimate_norm(host, problem.m)};
  return accepted_pairs<Real<T>>(host, values, x, backward_errors(host, values, x, ax, mx, norms), tolerance, report);
}

template <Scalar T>
HermitianPairs<T> hermitian_pairs(const Context& host, const EigenOperators<T>& problem, const EigenSearch<T>& search,
                                  double tolerance, EigenReport report) {
  report.products += search.products();
  return rayleigh_pairs(host, problem, columns_at<T>(host, search.vectors(), search.most_wanted(search.values())),
                        tolerance, report);
}

#define INSTANTIATE(T) template struct EigenMatrices<T>;
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)
TILEWORK_INSTANTIATE(check_options)
TILEWORK_INSTANTIATE(check_operators)
TILEWORK_INSTANTIATE(product_of)
TILEWORK_INSTANTIATE(transformation_of)
TILEWORK_INSTANTIATE(estimate_norm)
TILEWORK_INSTANTIATE(usual_norm)
TILEWORK_INSTANTIATE(backward_errors)
TILEWORK_INSTANTIATE(rayleigh_pairs)
TILEWORK_INSTANTIATE(hermitian_pairs)

}  // namespace tilework::sparse
