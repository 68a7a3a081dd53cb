// A few singular values. The right vectors of a tall matrix are eigenvectors of Aᴴ·A, and the SVD of A·V then gives the
// values without their squares.
#include <tilework/base/detail/shifted.hpp>
#include <tilework/linalg/svd.hpp>
#include <tilework/runtime/memory.hpp>

#include "sparse/eigen/problem.hpp"

namespace tilework {
namespace sparse {
namespace {

template <Scalar T>
LinearOperator<T> tall_form(const LinearOperator<T>& a) {
  return a.rows >= a.cols ? a : LinearOperator<T>{a.cols, a.rows, a.apply_adjoint, a.apply};
}

/// The exponent of about ‖A‖. With A scaled by it, no square leaves the range.
template <Scalar T>
int exponent_of_norm(const Context& host, const LinearOperator<T>& a) {
  const Work<T> x(host, a.cols);
  Space<T>(host).randomize(x, 1);
  const Real<T> largest = linalg::largest_part<T>(product_of(host, a, x).view());
  return std::isnormal(largest) ? std::ilogb(largest) : 0;
}

template <Scalar T>
LinearOperator<T> gram_operator(const Context& host, const LinearOperator<T>& a) {
  return {a.cols, a.cols,
          [&, exponent = exponent_of_norm(host, a)](const MatrixView<const T>& x, const MatrixView<T>& y) {
            Matrix<T> image = product_of(host, a, x);
            linalg::shift_exponents<T>(image.view(), -exponent);
            a.apply_adjoint(image.view(), y);
            linalg::shift_exponents<T>(y, -exponent);
          }};
}

template <Scalar T>
SingularTriplets<T> triplets_from(const Context& host, const LinearOperator<T>& given, const Matrix<T>& basis,
                                  double tolerance, EigenReport report) {
  const LinearOperator<T> a = tall_form(given);
  Svd<T> parts = svd(host, product_of(host, a, basis));
  Matrix<T> v = matmul(host, basis, parts.vh.view().adjoint());
  const std::vector<Theta> values(parts.values.data(), parts.values.data() + parts.values.size());
  const double root = std::sqrt(estimate_norm(host, gram_operator(host, a)));
  const double norm = std::ldexp(root, exponent_of_norm(host, a));
  const Matrix<T> back = product_of<T>(host, {a.cols, a.rows, a.apply_adjoint}, parts.u);
  report.backward_error = largest_of(backward_errors(host, values, v, back, v, {norm, 0}));
  if (!(report.backward_error <= acceptable_error<T>(tolerance)))
    static_cast<Outcome&>(report) = Outcome(Status::not_converged);
  if (given.rows < given.cols) std::swap(parts.u, v);
  return {std::move(parts.u), std::move(parts.values), std::move(v), report};
}

template <Scalar T>
SingularTriplets<T> by_products(const Context& host, const LinearOperator<T>& given, FewEigenOptions<T> options) {
  const LinearOperator<T> a = tall_form(given);
  const EigenOperators<T> gram{gram_operator(host, a)};
  const Transformation<T> op = transformation_of(host, gram, false, true);
  const bool finds_largest = options.which == Which::largest || options.which == Which::largest_magnitude;
  options.which = finds_largest ? Which::largest : Which::smallest;
  EigenSearch<T> search(host, op, options, finds_largest ? Grading::squared : Grading::absolute);
  EigenReport report = report_of(search.find() && search.find_missing(), EigenMethod::lanczos);
  report.products = 2 * search.products();
  return triplets_from(host, given, columns_at<T>(host, search.vectors(), search.most_wanted(search.values())),
                       options.tolerance, report);
}

/// Forms Aᴴ·A, so that `eigsh` can factor it.
template <Scalar T>
SingularTriplets<T> by_factors(const Context& host, const SparseView<T>& a, const LinearOperator<T>& product,
                               FewEigenOptions<T> options) {
  SparseMatrix<T> scaled = to_sparse(a.rows() >= a.cols() ? a : a.adjoint(), Compression::rows);
  const int exponent = exponent_of_norm(host, product);
  for (T& value : scaled.values()) value = shifted(value, -exponent);
  const Rows<T> tall(std::move(scaled));
  double terms = 0;
  for (Index i = 0; i < tall.rows(); ++i) terms += std::pow(std::ssize(tall.row(i)), 2);
  require_memory("Aᴴ·A", std::min(terms, std::pow(tall.cols(), 2)) * 4 * (sizeof(T) + sizeof(Id)));
  const Rows<T> gram = multiply(host, Rows<T>::copy_of(tall.view().adjoint()), tall);
  if (options.which == Which::largest_magnitude) options.which = Which::largest;
  if (options.which == Which::smallest_magnitude) options.which = Which::smallest;
  const HermitianPairs<T> pairs = eigsh(host, gram.view(), nullptr, options);
  if (!pairs.report.ok()) return {{}, {}, {}, pairs.report};
  return triplets_from(host, product, pairs.vectors, options.tolerance, pairs.report);
}

template <Scalar T>
void check_request(Indices<2> extents, const FewEigenOptions<T>& options) {
  check_options("svds", std::min(extents[0], extents[1]), options, true);
  if (options.shift) throw Error("svds: there is no shift");
}

}  // namespace
}  // namespace sparse

template <Scalar T>
SingularTriplets<T> svds(const Context& context, const SparseView<T>& a,
                         const std::type_identity_t<FewEigenOptions<T>>& options) {
  constexpr Index most_restarts_without_factors = 300;
  sparse::check_request(a.extents(), options);
  const Context host = runtime::host_context(context);
  const LinearOperator<T> product = to_operator(host, a);
  return sparse::reporting_failure([&] {
    if (!std::ranges::all_of(a.values().first(a.entries()), is_finite<T>))
      throw NumericalError(Outcome(Status::not_finite));
    if (options.which == Which::largest || options.which == Which::largest_magnitude) {
      FewEigenOptions<T> brief = options;
      brief.max_restarts = std::min(options.max_restarts, most_restarts_without_factors);
      SingularTriplets<T> found = sparse::by_products(host, product, brief);
      if (found.report.ok() || brief.max_restarts == options.max_restarts) return found;
    }
    try {
      return sparse::by_factors(host, a, product, options);
    } catch (const OutOfMemory&) {
      return sparse::by_products(host, product, options);
    }
  });
}

template <Scalar T>
SingularTriplets<T> svds(const Context& context, const LinearOperator<T>& a,
                         const std::type_identity_t<FewEigenOptions<T>>& options) {
  sparse::require_operator("svds", "a", a, {a.rows, a.cols});
  if (!a.apply_adjoint) throw Error("svds: a must have a product with its adjoint");
  sparse::check_request({a.rows, a.cols}, options);
  return sparse::reporting_failure([&] { return sparse::by_products(runtime::host_context(context), a, options); });
}

#define INSTANTIATE(T)                                                                                   \
  template SingularTriplets<T> svds<T>(const Context&, const SparseView<T>&, const FewEigenOptions<T>&); \
  template SingularTriplets<T> svds<T>(const Context&, const LinearOperator<T>&, const FewEigenOptions<T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
