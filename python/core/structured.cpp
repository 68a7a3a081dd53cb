// Band, tridiagonal and Hermitian matrices. Band storage is LAPACK's, and X starts as B.
#include <nanobind/stl/tuple.h>

#include <tilework/linalg/band.hpp>
#include <tilework/linalg/condensed.hpp>
#include <tilework/linalg/solve.hpp>

#include "stack.hpp"

namespace tilework::python {
namespace {

void solve_band(const Output& storage, Index below, Index above, const Output& x) {
  for_each_matrix(x, [&]<class T>(T, Index i) {
    const BandMatrix<T> band{matrix_at<T>(storage, i), below, above};
    Vector<Index> pivots(band.rows);
    require_ok(band_lu_factor(context_of(x), band, pivots), i, matrix_count(x));
    band_lu_solve(context_of(x), band, pivots, matrix_at<T>(x, i));
  });
}

void factor_definite_band(const Output& storage, bool is_lower) {
  for_each_matrix(storage, [&]<class T>(T, Index i) {
    require_ok(band_cholesky_factor<T>(context_of(storage), {matrix_at<T>(storage, i), triangle_of(is_lower)}), i,
               matrix_count(storage));
  });
}

void solve_definite_band(const Input& factor, bool is_lower, const Output& x) {
  for_each_matrix(x, [&]<class T>(T, Index i) {
    band_cholesky_solve(context_of(x), {matrix_at<const T>(factor, i), triangle_of(is_lower)}, matrix_at<T>(x, i));
  });
}

/// Of one matrix. Returns the values as a column, and the vectors.
nb::tuple decompose_tridiagonal(const Input& diagonal, const Input& off_diagonal,
                                std::tuple<Index, Index, double, double> bounds, bool wants_vectors) {
  nb::tuple result;
  with_scalar_of(diagonal, [&]<class T>(T) {
    if constexpr (RealScalar<T>) {
      const Context& context = context_of(diagonal);
      HermitianEigen<T> found =
          eigh_tridiagonal(context, matrix_at<const T>(diagonal).col(0), matrix_at<const T>(off_diagonal).col(0),
                           {wants_vectors, std::make_from_tuple<Subset>(bounds)});
      const nb::gil_scoped_acquire acquired;
      result = nb::make_tuple(adopted(to_array(context, as_matrix(found.values))), adopted(std::move(found.vectors)));
    }
  });
  return result;
}

/// A is destroyed.
void decompose_ldl(const Output& a, bool is_lower, bool is_hermitian, const Output& l, const Output& d,
                   const Output& order) {
  for_each_matrix(a, [&]<class T>(T, Index i) {
    const Triangular<T> triangle{matrix_at<T>(a, i), triangle_of(is_lower)};
    const Symmetry symmetry = is_hermitian ? Symmetry::hermitian : Symmetry::symmetric;
    Vector<Index> pivots(triangle.matrix.rows());
    std::ignore = ldl_factor(context_of(a), triangle, pivots, symmetry);  // A singular matrix has its factors too.
    unpack_ldl<T>(context_of(a), {triangle, pivots.view(), symmetry}, matrix_at<T>(l, i), matrix_at<T>(d, i),
                  matrix_at<Index>(order, i).col(0));
  });
}

/// From one triangle. Returns whether a matrix is singular to working precision.
bool solve_hermitian(const Input& a, bool is_lower, bool is_definite, const Input& b, const Output& x) {
  bool is_singular = false;
  const SolveOptions options{.method = is_definite ? SolveMethod::cholesky : SolveMethod::automatic,
                             .hermitian = true,
                             .allows_singular = true};
  for_each_matrix(a, [&]<class T>(T, Index i) {
    const MatrixView<const T> matrix = matrix_at<const T>(a, i);
    const SolveReport report = solve_system(context_of(a), is_lower ? matrix : matrix.adjoint(),
                                            matrix_at<const T>(b, i), matrix_at<T>(x, i), options);
    require_ok(report, i, matrix_count(a));
    is_singular = is_singular || report.is_nearly_singular;
  });
  return is_singular;
}

}  // namespace

void bind_structured(nb::module_& core) {
  core.def("solve_band", solve_band);
  core.def("factor_definite_band", factor_definite_band);
  core.def("solve_definite_band", solve_definite_band);
  core.def("decompose_tridiagonal", decompose_tridiagonal);
  core.def("decompose_ldl", decompose_ldl);
  core.def("solve_hermitian", solve_hermitian);
}

}  // namespace tilework::python
