// The conditions of a generalized Schur form's leading subspaces, from the coupled Sylvester equations
// A₁·R − L·A₂ = C and B₁·R − L·B₂ = F (Kågström and Poromaa, 1996). Unitary equivalences change none of them, so the
// form is first made complex and triangular.
#include <tilework/array/random.hpp>
#include <tilework/linalg/stages/spectra.hpp>
#include <tilework/linalg/stages/systems.hpp>

#include "linalg/common/columns.hpp"
#include "linalg/common/small_system.hpp"
#include "linalg/spectral/qz/qz.hpp"
#include "linalg/stages/schur_copy.hpp"

namespace tilework::stages {

using namespace linalg;

namespace {

using C = std::complex<double>;

/// The two pencils are triangular, with elements of at most about 1.
struct CoupledEquations {
  /// Overwrites C and F with R and L, by columns and in each from the bottom up.
  void solve(const MatrixView<C>& r, const MatrixView<C>& l) const {
    const Columns<C> columns(context);
    for (Index j = 0; j < r.cols(); ++j) {
      runtime::poll(context);
      columns.add(l.col_range(0, j), a2.pointer(0, j), r.pointer(0, j));
      columns.add(l.col_range(0, j), b2.pointer(0, j), l.pointer(0, j));
      for (Index i = r.rows() - 1; i >= 0; --i) {
        solve_pair({a1(i, i), -a2(j, j), b1(i, i), -b2(j, j)}, r(i, j), l(i, j));
        columns.add_scaled(i, -r(i, j), a1.pointer(0, i), r.pointer(0, j));
        columns.add_scaled(i, -r(i, j), b1.pointer(0, i), l.pointer(0, j));
      }
    }
  }

  /// The same for the adjoint map: A₁ᴴ·R + B₁ᴴ·L = C and −R·A₂ᴴ − L·B₂ᴴ = F.
  void solve_adjoint(const MatrixView<C>& r, const MatrixView<C>& l) const {
    const Columns<C> columns(context);
    const Index m = r.rows();
    for (Index j = r.cols() - 1; j >= 0; --j) {
      runtime::poll(context);
      for (Index i = 0; i < m; ++i) {
        r(i, j) -= columns.inner(i, a1.pointer(0, i), r.pointer(0, j));
        r(i, j) -= columns.inner(i, b1.pointer(0, i), l.pointer(0, j));
        solve_pair({conj(a1(i, i)), conj(b1(i, i)), -conj(a2(j, j)), -conj(b2(j, j))}, r(i, j), l(i, j));
      }
      for (Index k = 0; k < j; ++k) {
        columns.add_scaled(m, conj(a2(k, j)), r.pointer(0, j), l.pointer(0, k));
        columns.add_scaled(m, conj(b2(k, j)), l.pointer(0, j), l.pointer(0, k));
      }
    }
  }

  /// The map's least singular value from above, by inverse iteration. It is 0 if a solution overflows.
  double separation() const {
    constexpr int steps = 4;
    const Work<C> both(context, a1.rows(), 2 * a2.rows());
    const MatrixView<C> r = both.col_range(0, a2.rows()), l = both.cols_from(a2.rows());
    fill_random(context, both.view(), 1);
    double length = matrix_norm<C>(context, both, Norm::frobenius);
    for (int step = 0; step < steps; ++step) {
      blas::scale_matrix<C>(context, 1 / length, both);
      if (step % 2 == 0) {
        solve(r, l);
      } else {
        solve_adjoint(r, l);
      }
      length = matrix_norm<C>(context, both, Norm::frobenius);
      if (!std::isfinite(length)) return 0;
    }
    return 1 / length;
  }

  /// The matrix is in row order.
  static void solve_pair(const std::array<C, 4>& matrix, C& first, C& second) {
    constexpr double least = std::numeric_limits<double>::min();
    SmallSystem<C, 2> system(2);
    for (Index k = 0; k < 4; ++k) system(k / 2, k % 2) = matrix[k];
    system.side(0) = first;
    system.side(1) = second;
    const std::array<C, 2> x = system.solve(least, least);
    first = x[0];
    second = x[1];
  }

  const Context& context;
  MatrixView<const C> a1, b1, a2, b2;
};

}  // namespace

template <Scalar T>
void find_pencil_conditions(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b,
                            Index count, Real<T>* projections, Real<T>* separations) {
  using R = Real<T>;
  if (projections == nullptr && separations == nullptr) return;
  const Index n = a.rows();
  const SchurCopy<C> s(context, a), t(context, b, false, false);
  if (count == 0 || count == n) {
    const double norm =
        std::hypot(matrix_norm<C>(context, s, Norm::frobenius), matrix_norm<C>(context, t, Norm::frobenius));
    if (projections != nullptr) std::fill_n(projections, 2, R{1});
    if (separations != nullptr) std::fill_n(separations, 2, static_cast<R>(norm));
    return;
  }

  const int s_exponent = exponent_of(largest_part<C>(s)), t_exponent = exponent_of(largest_part<C>(t));
  shift_exponents<C>(s, -s_exponent);
  shift_exponents<C>(t, -t_exponent);
  const MatrixView<C> no_basis = with_columns<C>({}, n);
  for (Index i = 0; i < n; ++i) {
    if (block_size_from(a, i) == 2) standardize(Equivalence<C>{context, s, t, no_basis, no_basis}, i);
  }
  const auto [s11, s12, s21, s22] = s.split(count);
  const auto [t11, t12, t21, t22] = t.split(count);
  const CoupledEquations upper{context, s11, t11, s22, t22}, lower{context, s22, t22, s11, t11};
  if (projections != nullptr) {
    upper.solve(s12, t12);
    for (Index k = 0; const MatrixView<C>& x : {s12, t12}) {
      const double length = matrix_norm<C>(context, x, Norm::frobenius);
      projections[k++] = static_cast<R>(std::isfinite(length) ? 1 / std::hypot(1.0, length) : 0);
    }
  }
  if (separations != nullptr) {
    const int exponent = std::max(s_exponent, t_exponent);  // Separations depend on the ratio of the two scales.
    shift_exponents<C>(s, s_exponent - exponent);
    shift_exponents<C>(t, t_exponent - exponent);
    separations[0] = static_cast<R>(std::ldexp(upper.separation(), exponent));
    separations[1] = static_cast<R>(std::ldexp(lower.separation(), exponent));
  }
}

TILEWORK_INSTANTIATE(find_pencil_conditions)

}  // namespace tilework::stages
