// Whole decompositions of tridiagonal and bidiagonal matrices.
#include "linalg/spectral/divide_and_conquer/solvers.hpp"
#include "linalg/spectral/divide_and_conquer/tree.hpp"
#include "linalg/spectral/qr_iteration/iterations.hpp"
#include "linalg/spectral/schur/schur.hpp"
#include "linalg/stages/diagonals.hpp"

namespace tilework::stages {

using namespace linalg;

namespace {

/// A real matrix from the right acts alike on real and imaginary parts, so they may count as rows of their own.
template <Scalar T>
MatrixView<Real<T>> as_reals(const MatrixView<T>& a) {
  constexpr Index parts = ComplexScalar<T> ? 2 : 1;
  return column_major(reinterpret_cast<Real<T>*>(a.data()), parts * a.rows(), a.cols(),
                      std::max<Index>(parts * a.col_stride(), 1));
}

template <RealScalar R>
void deliver(const ScaledDiagonals& t, R* values) {
  for (Index i = 0; i < t.size(); ++i) values[i] = static_cast<R>(t.unscaled(t.main[i]));
}

}  // namespace

template <Scalar T>
void form_q_of_reduction(const Context& context, const MatrixView<T>& a, const VectorView<const T>& scales) {
  const Index n = a.rows();
  if (n == 0) return;
  const Staged<T> q(context, a);
  for (Index j = n - 1; j > 0; --j) {
    std::copy(q.pointer(j, j - 1), q.pointer(n, j - 1), q.pointer(j, j));
    q(0, j) = 0;
  }
  std::fill_n(q.data(), n, T{});
  q(0, 0) = 1;
  unchecked::form_q<T>(context, q.split(1).bottom_right, scales);
  q.write_back();
}

template <Scalar T>
Outcome decompose_tridiagonal(const Context& context, const Diagonals<Real<T>>& t, const MatrixView<T>& z,
                              bool multiplies) {
  using R = Real<T>;
  if (t.n == 0) return {};
  ScaledDiagonals copy(t);
  if (!copy.is_finite()) return Outcome(Status::not_finite);
  const Accuracy accuracy = is_graded<R>(copy) ? Accuracy::relative : Accuracy::absolute;
  const Index order = z.empty() ? 0 : t.n;
  const RealBasis<T> vectors(context, order, multiplies ? MatrixView<T>() : z);
  if (!linalg::decompose_tridiagonal<R>(context, copy, vectors, accuracy)) return Outcome(Status::not_converged);
  deliver(copy, t.main);
  if (z.empty()) return {};
  if (multiplies) {
    const Staged<T> staged(context, z);
    multiply_on_right<R>(context, as_reals<T>(staged), vectors);
    staged.write_back();
  } else {
    embed<T>(context, vectors, z);
  }
  return {};
}

template <RealScalar R>
bool determines_small_values(const Diagonals<const R>& t) {
  constexpr double most = 0.999;
  double before = 0;
  for (Index i = 0; i < t.n; ++i) {
    if (t.main[i] == 0) return false;
    const double after =
        i + 1 < t.n ? std::abs(t.off[i]) / std::sqrt(std::abs(t.main[i])) / std::sqrt(std::abs(t.main[i + 1])) : 0;
    if (!(before + after < most)) return false;
    before = after;
  }
  return true;
}

template <RealScalar R>
Index count_eigenvalues(const Diagonals<const R>& t, const Subset& subset) {
  const ScaledDiagonals copy(t);
  return copy.is_finite() ? Bisection(copy).places_of(subset, copy.exponent(), 0).count : 0;
}

template <Scalar T>
CountedOutcome find_tridiagonal_subset(const Context& context, const Diagonals<const Real<T>>& t, const Subset& subset,
                                       bool is_relative, Real<T>* values, const MatrixView<T>& z) {
  using R = Real<T>;
  const ScaledDiagonals copy(t);
  if (!copy.is_finite()) return {Outcome(Status::not_finite)};
  const Bisection bisection(copy);
  const Range places = bisection.places_of(subset, copy.exponent(), 0);
  if (places.count == t.n) {
    std::copy_n(t.main, t.n, values);
    if (Outcome outcome = decompose_tridiagonal<T>(context, {t.n, values, t.off}, z, false); !outcome.ok())
      return {outcome};
  } else if (places.count > 0) {
    const HermitianEigen<R> found = tilework::eigh_tridiagonal(
        context, vector_view(t.main, t.n), vector_view(t.off, t.n - 1), {!z.empty(), {places.first, places.end()}});
    std::copy_n(found.values.data(), places.count, values);
    embed<T>(context, found.vectors.view(), z);
  }
  if (is_relative) {
    for (Index j = 0; const double value : bisection.values(context, places))
      values[j++] = static_cast<R>(copy.unscaled(value));
  }
  return {{}, places.count};
}

template <Scalar T>
Outcome decompose_bidiagonal(const Context& context, const Diagonals<Real<T>>& b, Triangle triangle,
                             const MatrixView<T>& u, const MatrixView<T>& vh, const MatrixView<T>& c) {
  using R = Real<T>;
  if (b.n == 0) return {};
  ScaledDiagonals copy(b);
  if (!copy.is_finite()) return Outcome(Status::not_finite);
  const Work<T> left(context, u.rows() + c.cols(), b.n), right(context, vh.transposed());
  unchecked::copy(context, u, left.row_range(0, u.rows()));
  unchecked::copy(context, c.transposed(), left.rows_from(u.rows()));
  MatrixView<R> first = as_reals<T>(left), second = as_reals<T>(right);
  if (triangle == Triangle::lower) std::swap(first, second);
  const bool has_values = left.empty() && right.empty() && iterate_by_dqds(copy.main, copy.off);
  if (!has_values && !iterate_on_bidiagonal<R>(context, copy.main, copy.off, first, second))
    return Outcome(Status::not_converged);
  sort_with_vectors<R>(context, copy.main, std::greater(), {first, second});
  deliver(copy, b.main);
  unchecked::copy(context, left.row_range(0, u.rows()), u);
  unchecked::copy(context, left.rows_from(u.rows()), c.transposed());
  unchecked::copy(context, right, vh.transposed());
  return {};
}

TILEWORK_INSTANTIATE(form_q_of_reduction)
TILEWORK_INSTANTIATE(decompose_tridiagonal)
TILEWORK_INSTANTIATE_REAL(determines_small_values)
TILEWORK_INSTANTIATE_REAL(count_eigenvalues)
TILEWORK_INSTANTIATE(find_tridiagonal_subset)
TILEWORK_INSTANTIATE(decompose_bidiagonal)

}  // namespace tilework::stages
