// The stable deflating subspace of an extended pencil, which needs no inverse of R or of E, is spanned by [I; X·E]
// (Van Dooren, 1981; Arnold and Laub, 1984).
#include <tilework/linalg/equations.hpp>
#include <tilework/linalg/pencil.hpp>

#include "array/checks.hpp"
#include "linalg/common/singularity.hpp"
#include "linalg/functions/widened.hpp"
#include "linalg/spectral/schur/balance.hpp"

namespace tilework {

using namespace linalg;
using detail::Time;

namespace {

/// H − λ·J, whose blocks of rows and columns are the states, the costates and the inputs.
template <Scalar T>
class ExtendedPencil {
 public:
  /// E and S may be empty.
  ExtendedPencil(const Context& context, Time time, const std::array<Matrix<T>, 6>& given)
      : context_(context),
        time_(time),
        n_(given[1].rows()),
        m_(given[1].cols()),
        h_(2 * n_ + m_, 2 * n_ + m_),
        j_(2 * n_ + m_, 2 * n_ + m_),
        exponents_(2 * n_ + m_) {
    const auto& [a, b, q, r, e, s] = given;
    if (e.empty()) set_identity(context, block(j_, 0, 0));
    put(block(j_, 0, 0), 1, e.view());
    put(block(h_, 0, 0), 1, a.view());
    put(block(h_, 0, 2), 1, b.view());
    put(block(h_, 1, 0), -1, q.view());
    put(block(h_, 1, 2), -1, s.view());
    put(block(h_, 2, 0), 1, s.view().adjoint());
    put(block(h_, 2, 2), 1, r.view());
    const bool is_continuous = time == Time::continuous;
    put(block(is_continuous ? j_ : h_, 1, 1), 1, block(j_, 0, 0).adjoint());
    put(block(is_continuous ? h_ : j_, 1, 1), is_continuous ? -1 : 1, a.view().adjoint());
    put(block(is_continuous ? h_ : j_, 2, 1), is_continuous ? 1 : -1, b.view().adjoint());
  }

  /// A similarity that scales each costate inversely to its state, and so keeps X Hermitian (Benner, 2001).
  void balance() {
    Matrix<double> sizes(h_.rows(), h_.cols());
    for_each_element(OnHost(), sizes.view(),
                     [&](Index i, Index k, double& x) { x = i == k ? 0 : magnitude(h_(i, k)) + magnitude(j_(i, k)); });
    Balance<double> balance(sizes.view(), false);
    balance.even_out(context_);
    const std::vector<int>& found = balance.exponents();
    const auto mean = static_cast<int>(std::accumulate(found.begin(), found.begin() + 2 * n_, Index{0}) / (2 * n_));
    for (Index i = 0; i < n_; ++i) {
      exponents_[i] = (found[i] - found[n_ + i]) / 2;
      exponents_[n_ + i] = -exponents_[i];
    }
    for (Index i = 2 * n_; i < h_.rows(); ++i) exponents_[i] = found[i] - mean;
    for (const MatrixView<T>& matrix : {h_.view(), j_.view()})
      apply_scales(OnHost(), matrix, Scales(negated(exponents_), exponents_));
  }

  Outcome solve(const MatrixView<T>& x) {
    const Matrix<T> e = to_array(context_, block(j_, 0, 0));
    Matrix<T> z(2 * n_, 2 * n_);
    if (!find_stable_subspace(z.view())) return Outcome(Status::no_stabilizing_solution);
    const Matrix<T> u1 = matmul(context_, e, z.block(0, 0, n_, n_));
    const MatrixView<T> u2 = z.block(n_, 0, n_, n_);

    // If eigenvalues on the boundary were taken for stable ones, U1ᴴ·U2 is not Hermitian.
    const Matrix<T> product = matmul(context_, u1.view().adjoint(), u2);
    const double allowed = 0.01 * largest_part(product.view()) + 1000 * unit_roundoff<T> * largest_part(u1.view());
    if (!(largest_asymmetry(product.view()) <= allowed)) return Outcome(Status::no_stabilizing_solution);
    const bool is_solved =
        solve_system(context_, to_array(context_, u1.view().adjoint()), u2.adjoint(), x, {.mixed = false}).ok();
    if (!is_solved || !(largest_part<T>(x) * largest_part(e.view()) * 16 * unit_roundoff<T> < 1))
      return Outcome(Status::no_stabilizing_solution);
    symmetrize(x);
    const std::vector<int> undoing(exponents_.begin() + n_, exponents_.begin() + 2 * n_);
    apply_scales(OnHost(), x, Scales(undoing, undoing));
    return {};
  }

  static double largest_asymmetry(const MatrixView<const T>& a) {
    double largest = 0;
    for_each_element(OnHost(), a,
                     [&](Index i, Index k, T x) { largest = std::max(largest, magnitude(x - conjugate(a(k, i)))); });
    return largest;
  }

 private:
  MatrixView<T> block(Matrix<T>& matrix, Index i, Index k) const {
    return matrix.block(i * n_, k * n_, i == 2 ? m_ : n_, k == 2 ? m_ : n_);
  }

  void put(const MatrixView<T>& place, double sign, const MatrixView<const T>& source) const {
    if (source.empty()) return;
    unchecked::copy(context_, source, place);
    blas::scale_matrix<T>(context_, sign, place);
  }

  /// Fills Z, whose first n columns span it, and tells whether it has that many.
  bool find_stable_subspace(const MatrixView<T>& z) {
    const MatrixView<T> inputs = h_.view().cols_from(2 * n_), h = h_.view().col_range(0, 2 * n_),
                        j = j_.view().col_range(0, 2 * n_);
    Vector<T> scales(m_);
    qr_factor(context_, inputs, scales);  // The last rows of Qᴴ·H have no inputs.
    for (const MatrixView<T>& matrix : {h, j})
      apply_q(context_, reflectors(inputs, scales), matrix, {.transpose = Transpose::adjoint});
    if (is_nearly_singular<T>(context_, detail::upper_part<T>(context_, inputs, m_).view())) return false;

    Vector<Complex<T>> alpha(2 * n_);
    Vector<double> beta(2 * n_);
    Vector<bool> is_stable(2 * n_);
    if (!qz_factor(context_, h.rows_from(m_), j.rows_from(m_), alpha, beta, {}, z).ok()) return false;
    for (Index i = 0; i < 2 * n_; ++i)
      is_stable(i) = time_ == Time::continuous ? alpha(i).real() < 0 && beta(i) > 0 : std::abs(alpha(i)) < beta(i);
    const CountedOutcome outcome =
        reorder_qz(context_, h.rows_from(m_), j.rows_from(m_), is_stable, alpha, beta, {}, z);
    return outcome.ok() && outcome.count == n_;
  }

  const Context& context_;
  Time time_;
  Index n_, m_;
  Matrix<T> h_, j_;
  std::vector<int> exponents_;
};

/// `given` is A, B, Q, R, E and S, which were rounded by `roundoff`.
template <Scalar T>
Outcome riccati_in_double(const Context& context, const array::CallChecker& call, Time time,
                          const std::array<Matrix<T>, 6>& given, double roundoff, bool balances,
                          const MatrixView<T>& x) {
  for (const Matrix<T>& matrix : given) {
    if (!std::isfinite(largest_part(matrix.view()))) return Outcome(Status::not_finite);
  }
  const auto& [a, b, q, r, e, s] = given;
  for (const Matrix<T>* weight : {&q, &r}) {
    if (ExtendedPencil<T>::largest_asymmetry(weight->view()) > 256 * roundoff * one_norm(context, *weight))
      call.refuse("{} must be Hermitian", weight == &q ? "q" : "r");
  }
  if (x.empty()) return {};
  ExtendedPencil<T> pencil(context, time, given);
  if (balances) pencil.balance();
  return pencil.solve(x);
}

}  // namespace

template <Scalar T>
Outcome detail::solve_riccati(const Context& context, Time time, const MatrixView<const T>& a,
                              const MatrixView<const T>& b, const MatrixView<const T>& q, const MatrixView<const T>& r,
                              const RiccatiOptions<T>& options, const MatrixView<T>& x) {
  const array::CallChecker call(time == Time::continuous ? "solve_continuous_are" : "solve_discrete_are", context);
  const MatrixView<const T> e = options.e, s = options.s;
  call.require_square({"a", a});
  call.require_square({"r", r});
  call.require(a.rows() == b.rows(), {"a", a}, {"b", b}, "their rows must be equal");
  call.require(a.extents() == q.extents(), {"a", a}, {"q", q}, "their shapes must be equal");
  call.require(b.cols() == r.cols(), {"b", b}, {"r", r}, "their columns must be equal");
  call.require(e.empty() || a.extents() == e.extents(), {"a", a}, {"e", e}, "their shapes must be equal");
  call.require(s.empty() || b.extents() == s.extents(), {"b", b}, {"s", s}, "their shapes must be equal");
  call.writes({"x", x}, {{"a", a}, {"b", b}, {"q", q}, {"r", r}, {"e", e}, {"s", s}});
  const auto wide = [&](const MatrixView<const T>& matrix) { return widened(context, matrix); };
  Matrix<Double<T>> result(a.rows(), a.cols());
  const Outcome outcome = riccati_in_double<Double<T>>(runtime::host_context(context), call, time,
                                                       {wide(a), wide(b), wide(q), wide(r), wide(e), wide(s)},
                                                       unit_roundoff<T>, options.balances, result.view());
  return outcome.ok() ? deliver(context, result, x) : outcome;
}

TILEWORK_INSTANTIATE(detail::solve_riccati)

}  // namespace tilework
