// The public tridiagonal and bidiagonal solvers, for any strides, device and scale.
#include <tilework/linalg/condensed.hpp>

#include "array/checks.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/spectral/divide_and_conquer/solvers.hpp"

namespace tilework {

using namespace linalg;

namespace {

void check_diagonals(const array::CallChecker& call, const detail::AnyView& diagonal,
                     const detail::AnyView& off_diagonal, std::initializer_list<array::CallChecker::Operand> bases) {
  const Index n = diagonal.rows();
  call.require(off_diagonal.rows() == std::max<Index>(n - 1, 0), {"diagonal", diagonal}, {"off_diagonal", off_diagonal},
               "the second must be one shorter");
  call.writes({"diagonal", diagonal}, {{"off_diagonal", off_diagonal}});
  for (const array::CallChecker::Operand& basis : bases) {
    const bool is_declined = basis.view.rows() == 0 || basis.view.cols() == 0;
    call.require(is_declined || (basis.view.rows() == n && basis.view.cols() == n), {"diagonal", diagonal}, basis,
                 "the vectors need a row and a column for each value");
    call.writes(basis, {{"diagonal", diagonal}, {"off_diagonal", off_diagonal}});
  }
}

/// Calls `decompose` on a copy that has been brought near 1, and writes the values that it leaves to the diagonal.
template <RealScalar R>
Outcome solve_in_range(const VectorView<R>& diagonal, const VectorView<const R>& off_diagonal,
                       FunctionRef<bool(TwoDiagonals&)> decompose) {
  const R largest = largest_of<R>({largest_part<R>(diagonal.as_matrix()), largest_part<R>(off_diagonal.as_matrix())});
  if (!std::isfinite(largest)) return Outcome(Status::not_finite);
  if (diagonal.empty()) return {};
  const int exponent = excess_exponent(largest);
  TwoDiagonals copy(diagonal.size());
  for (Index i = 0; i < diagonal.size(); ++i) copy.main[i] = std::ldexp(double{diagonal(i)}, -exponent);
  for (Index i = 0; i < off_diagonal.size(); ++i) copy.off[i] = std::ldexp(double{off_diagonal(i)}, -exponent);
  if (!decompose(copy)) return Outcome(Status::not_converged);
  for (Index i = 0; i < diagonal.size(); ++i) diagonal(i) = static_cast<R>(std::ldexp(copy.main[i], exponent));
  return {};
}

template <RealScalar T>
Outcome solve_tridiagonal_problem(const Context& context, const VectorView<T>& diagonal,
                                  const VectorView<const T>& off_diagonal, const MatrixView<T>& z) {
  return solve_in_range(diagonal, off_diagonal, [&](TwoDiagonals& t) {
    const Staged<T> vectors(context, z.empty() ? MatrixView<T>() : z, Staged<T>::discarded);
    if (!decompose_tridiagonal<T>(context, t, vectors, z.empty() ? Accuracy::relative : Accuracy::absolute))
      return false;
    vectors.write_back();
    return true;
  });
}

template <RealScalar T>
Outcome solve_bidiagonal_problem(const Context& context, const VectorView<T>& diagonal,
                                 const VectorView<const T>& off_diagonal, const MatrixView<T>& u,
                                 const MatrixView<T>& vh) {
  return solve_in_range(diagonal, off_diagonal, [&](TwoDiagonals& b) {
    const Staged<T> left(context, u.empty() ? MatrixView<T>() : u, Staged<T>::discarded);
    const Staged<T> right(context, vh.empty() ? MatrixView<T>() : vh.transposed(), Staged<T>::discarded);
    if (!decompose_bidiagonal<T>(context, b, left, right, Accuracy::absolute)) return false;
    left.write_back();
    right.write_back();
    return true;
  });
}

}  // namespace

template <RealScalar T>
Outcome detail::tridiagonal_eigen(const Context& context, const VectorView<T>& diagonal,
                                  const VectorView<const T>& off_diagonal, const MatrixView<T>& z) {
  const array::CallChecker call("tridiagonal_eigen", context);
  check_diagonals(call, diagonal, off_diagonal, {{"z", z}});
  return linalg::run_on_host(context, solve_tridiagonal_problem<T>, diagonal, off_diagonal, z);
}

template <RealScalar T>
Outcome detail::bidiagonal_svd(const Context& context, const VectorView<T>& diagonal,
                               const VectorView<const T>& off_diagonal, const MatrixView<T>& u,
                               const MatrixView<T>& vh) {
  const array::CallChecker call("bidiagonal_svd", context);
  check_diagonals(call, diagonal, off_diagonal, {{"u", u}, {"vh", vh}});
  call.require(u.empty() == vh.empty(), {"u", u}, {"vh", vh}, "both must be given, or neither");
  call.require_apart({"u", u}, {{"vh", vh}});
  return linalg::run_on_host(context, solve_bidiagonal_problem<T>, diagonal, off_diagonal, u, vh);
}

TILEWORK_INSTANTIATE_REAL(detail::tridiagonal_eigen)
TILEWORK_INSTANTIATE_REAL(detail::bidiagonal_svd)

}  // namespace tilework
