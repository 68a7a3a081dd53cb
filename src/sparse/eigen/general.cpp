// A few eigenvalues of any square matrix or pencil.
#include <tilework/linalg/eigen.hpp>
#include <tilework/sparse/preconditioners.hpp>

#include "sparse/eigen/pencil.hpp"
#include "sparse/eigen/problem.hpp"

namespace tilework {
namespace sparse {
namespace {

/// X·Y, for a complex Y.
template <Scalar T>
Matrix<Complex<T>> combined(const Context& host, const MatrixArgument<const T>& x, const Matrix<Complex<T>>& y) {
  auto wide = Matrix<Complex<T>>::uninitialized(x.extents());
  for (Index j = 0; j < x.cols(); ++j) std::copy_n(x.col(j).data(), x.rows(), wide.col(j).data());
  return matmul(host, wide, y);
}

/// Turns each column so that its largest element is real and positive.
template <Scalar C>
void fix_phases(const Context& host, Matrix<C>& x) {
  for (Index j = 0; j < x.cols(); ++j) {
    const std::span<C> column(x.col(j).data(), x.rows());
    C& largest = *std::ranges::max_element(column, {}, [](C value) { return std::norm(value); });
    if (largest.imag() == 0 && largest.real() > 0) continue;
    Space<C>(host).set(x.col(j), {{std::conj(largest) / std::abs(largest), x.col(j)}});
    largest = largest.real();
  }
}

/// `ranked_from` is the shift from which the values are ranked, which may differ a little from the operator's.
template <Scalar T>
GeneralPairs<T> run_arnoldi(const Context& host, const EigenOperators<T>& problem, const FewEigenOptions<T>& options,
                            std::optional<T> ranked_from, Index count, double* spread = nullptr) {
  const Transformation<T> op = transformation_of(host, problem, options.shift.has_value(), false);
  EigenSearch<T> search(host, op, options, Grading::absolute);
  EigenReport report = report_of(search.find() && search.find_missing(), EigenMethod::arnoldi);
  const MatrixView<const T> q = search.vectors();
  report.products = search.products() + q.cols();
  if (q.cols() == 0) return {{}, Matrix<Complex<T>>(q.rows(), 0), report};

  // Q spans an invariant subspace of Op, so the eigenvectors are Q·y for those of Qᴴ·Op·Q.
  Matrix<T> image(q.rows(), q.cols());
  op.apply(q, q, image.view());
  const GeneralEigen<T> small = eig(host, matmul(host, q.adjoint(), image));
  std::vector<Theta> thetas(small.values.data(), small.values.data() + q.cols()), lambdas = thetas;
  const double largest = std::abs(std::ranges::max(thetas, {}, [](Theta theta) { return std::abs(theta); }));
  if (spread != nullptr) *spread = 1 / std::abs(thetas[search.most_wanted(thetas).back()]);
  std::vector<Theta> ranked = thetas;
  for (std::size_t j = 0; j < thetas.size() && options.shift; ++j) {
    lambdas[j] = Theta(*options.shift) + 1.0 / thetas[j];
    const Theta offset = 1.0 / thetas[j] + Theta(*options.shift - *ranked_from);
    ranked[j] = offset == 0.0 ? std::numeric_limits<double>::max() : 1.0 / offset;
  }
  std::vector<Index> places = search.most_wanted(ranked);
  if (options.shift && problem.m)  // These are infinite.
    std::erase_if(places, [&](Index j) { return std::abs(thetas[j]) <= 64 * unit_roundoff<T> * largest; });
  places.resize(std::min(std::ssize(places), count));

  std::vector<Theta> values;
  values.reserve(places.size());
  for (const Index j : places) values.push_back(lambdas[j]);
  const Matrix<Complex<T>> y = columns_at<Complex<T>>(host, small.right, places);
  Matrix<Complex<T>> x = combined<T>(host, q, y);
  const std::vector<double> errors =
      backward_errors(host, values, x, combined<T>(host, product_of(host, problem.a, q), y),
                      combined<T>(host, product_of(host, problem.m, q), y),
                      {estimate_norm(host, problem.a), estimate_norm(host, problem.m)});
  fix_phases(host, x);
  return accepted_pairs<Complex<T>>(host, values, x, errors, options.tolerance, report);
}

/// If σ is very near one eigenvalue, the others are lost in its rounding errors. Then it steps a little aside.
template <Scalar T>
GeneralPairs<T> run_shifted(const Context& host, const EigenMatrices<T>& matrices, const FewEigenOptions<T>& options) {
  constexpr int most_attempts = 4;
  constexpr double step = 1e-3;
  const Index n = matrices.a.rows();
  SparsePencil<T> pencil(host, matrices.a, matrices.m, false);
  EigenOperators<T> problem = matrices.operators(host);
  problem.inverse = {n, n, [&pencil](const auto& b, const auto& x) { pencil.solve(b, x); }};
  FewEigenOptions<T> settings = options;
  for (int attempt = 1;; ++attempt) {
    settings.shift = pencil.factor_near(*settings.shift);
    double spread = 0;
    GeneralPairs<T> pairs = run_arnoldi(host, problem, settings, options.shift, options.count, &spread);
    const bool is_accurate = pairs.report.backward_error <= std::max<double>(options.tolerance, 1e4 * unit_roundoff<T>);
    if ((is_accurate && pairs.values.size() == options.count) || spread == 0 || attempt == most_attempts) return pairs;
    settings.shift = *options.shift - static_cast<Real<T>>(step * std::min(spread, pencil.usual_scale()));
    settings.count = std::min(n, options.count + 2);
  }
}

template <Scalar T>
GeneralPairs<T> solve_matrices(const Context& host, const EigenMatrices<T>& matrices, FewEigenOptions<T> options) {
  if (options.count == 0) return {{}, Matrix<Complex<T>>(matrices.a.rows(), 0), {}};
  if (!options.shift && options.which == Which::smallest_magnitude) {
    options.shift = 0;
    options.which = Which::largest_magnitude;
  }
  if (options.shift) return run_shifted(host, matrices, options);
  EigenOperators<T> problem = matrices.operators(host);
  if (matrices.m) problem.inverse = complete_factors(host, matrices.m->view());
  return run_arnoldi<T>(host, problem, options, std::nullopt, options.count);
}

}  // namespace
}  // namespace sparse

template <Scalar T>
GeneralPairs<T> eigs(const Context& context, const SparseView<T>& a, const std::type_identity_t<SparseView<T>>* m,
                     const std::type_identity_t<FewEigenOptions<T>>& options) {
  sparse::check_options("eigs", a.rows(), options, false);
  return sparse::reporting_failure([&] {
    return sparse::solve_matrices(runtime::host_context(context), sparse::EigenMatrices<T>("eigs", a, m), options);
  });
}

template <Scalar T>
GeneralPairs<T> eigs(const Context& context, const EigenOperators<T>& problem,
                     const std::type_identity_t<FewEigenOptions<T>>& options) {
  sparse::check_operators("eigs", problem, options.shift || problem.m);
  sparse::check_options("eigs", problem.a.rows, options, false);
  return sparse::reporting_failure([&] {
    return sparse::run_arnoldi(runtime::host_context(context), problem, options, options.shift, options.count);
  });
}

#define INSTANTIATE(T)                                                                         \
  template GeneralPairs<T> eigs<T>(const Context&, const SparseView<T>&, const SparseView<T>*, \
                                   const FewEigenOptions<T>&);                                 \
  template GeneralPairs<T> eigs<T>(const Context&, const EigenOperators<T>&, const FewEigenOptions<T>&);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework
