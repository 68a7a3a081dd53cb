// exp(A) = exp(A/2ˢ) squared s times. The inner one is Taylor's polynomial, which takes only products: five for degree
// 18 (Bader, Blanes and Casas, 2019). s follows from the norms of A's powers, which may be far below those of A's
// norm (Al-Mohy and Higham, 2009).
#include <tilework/blas/norm.hpp>
#include <tilework/linalg/detail/function_entries.hpp>
#include <tilework/linalg/detail/scaling.hpp>
#include <tilework/linalg/diagnostics.hpp>

#include "array/checks.hpp"
#include "linalg/common/bandwidth.hpp"
#include "linalg/common/columns.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/spectral/schur/balance.hpp"

namespace tilework {

using namespace linalg;

namespace {

/// The coefficients of I, A, A², A³ and A⁶.
using Terms = std::array<double, 5>;
constexpr std::array<int, 5> degrees{0, 1, 2, 3, 6};

/// Taylor's polynomial of degree 18 is B₁ + (B₂ + C)·C, where C = B₀·B₄ + B₃.
constexpr std::array<Terms, 5> degree_18{{
    {0, -1.00365581030144618291e-01, -8.02924648241156932449e-03, -8.92138498045729985177e-04, 0},
    {0, 3.97849749499645077844e-01, 1.36783778460411720168e+00, 4.98289622525382669416e-01,
     -6.37898194594723280150e-04},
    {-1.09676396052962061844e+01, 1.68015813878906206114e+00, 5.71779846478865511061e-02, -6.98210122488052056106e-03,
     3.34975017086070470649e-05},
    {-9.04316832390810593223e-02, -6.76404519071381882256e-02, 6.75961301770459654925e-02, 2.95552570429315521194e-02,
     -1.39180257516060693404e-05},
    {0, 0, -9.23364619367118555360e-02, -1.69364939002081722752e-02, -1.40086798182036094347e-05},
}};

constexpr double factorial(int n) { return n == 0 ? 1 : n * factorial(n - 1); }

template <Scalar T>
class Exponential {
 public:
  Exponential(const Context& context, const MatrixView<const T>& a)
      : context_(context), n_(a.rows()), storage_(context, n_, 5 * n_), diagonal_(to_array(context, a.diagonal())) {
    const bool is_upper = lower_bandwidth(a) == 0, is_lower = lower_bandwidth(a.transposed()) == 0;
    is_triangular_ = is_upper || is_lower;
    is_hermitian_ = !is_triangular_ && is_hermitian(context, a);
    if (is_triangular_ || is_hermitian_) band_ = Band::of(is_upper ? Triangle::upper : Triangle::lower);
    unchecked::copy(context, a, slot(1));
  }

  /// Returns exp(A), given A's largest element.
  MatrixView<T> find(Real<T> largest) {
    constexpr int safe_exponent = std::numeric_limits<Real<T>>::max_exponent / 8;  // So that A⁶ does not overflow.
    squarings_ =
        largest == 0 ? 0 : std::max(std::ilogb(largest) + std::ilogb(static_cast<double>(n_)) + 2 - safe_exponent, 0);
    shift_exponents(slot(1), -squarings_);
    multiply(slot(1), slot(1), 0, slot(2));
    multiply(slot(1), slot(2), 0, slot(3));
    const double norm = one_norm(context_, slot(1));
    if (std::pow(norm, 6) * 2 <= unit_roundoff<T> * factorial(7)) {
      sum_to_degree_6();
    } else {
      sum_to_degree_18(norm);
    }
    MatrixView<T> x = slot(1), other = slot(2);
    for (int left = squarings_;; --left, std::swap(x, other)) {
      // Squaring would multiply the relative error of these by 2ˢ.
      for (Index i = 0; i < n_ && is_triangular_; ++i) x(i, i) = std::exp(shifted(diagonal_(i), -left));
      if (left == 0) return x;
      multiply(x, x, 0, other);
    }
  }

 private:
  MatrixView<T> slot(Index k) const { return storage_.col_range(k * n_, n_); }

  /// All these matrices commute, so products keep a triangular or a Hermitian shape.
  void multiply(const MatrixView<T>& a, const MatrixView<T>& b, T beta, const MatrixView<T>& c) const {
    blas::multiply<T>(context_, {1, a, b, beta, c, band_});
    if (is_hermitian_) mirror_lower(context_, c);
    if (is_triangular_) clear_band(context_, c, band_.lowest == 0 ? strictly_upper : strictly_lower);
  }

  /// Overwrites the first slots with these sums of the powers of A/2ˢ, which are in the slots from 1 on.
  void combine(std::span<const Terms> sums, int s, Index powers) const {
    const Columns<T> columns(context_);
    parallel_for_blocks(threads_for(context_, static_cast<double>(n_ * n_), 10000), n_, 16,
                        [&](Index first, Index count) {
                          const Work<T> old(context_, n_, powers);
                          for (Index j = first; j < first + count; ++j) {
                            for (Index p = 0; p < powers; ++p)
                              std::copy_n(slot(p + 1).pointer(0, j), n_, old.pointer(0, p));
                            for (Index k = 0; k < std::ssize(sums); ++k) {
                              std::array<T, 4> weights;
                              for (Index p = 0; p < powers; ++p)
                                weights[p] = static_cast<Real<T>>(shifted(sums[k][p + 1], -s * degrees[p + 1]));
                              T* const column = slot(k).pointer(0, j);
                              std::fill_n(column, n_, T{});
                              columns.add(old, weights.data(), column);
                              column[j] += static_cast<Real<T>>(sums[k][0]);
                            }
                          }
                        });
  }

  void sum_to_degree_6() const {
    constexpr std::array<Terms, 3> parts{{{0, 1 / factorial(4), 1 / factorial(5), 1 / factorial(6)},
                                          {1, 1, 1 / factorial(2), 1 / factorial(3)},
                                          {0, 0, 0, 1}}};
    combine(parts, 0, 3);
    multiply(slot(0), slot(2), 1, slot(1));
  }

  void sum_to_degree_18(double norm) {
    multiply(slot(3), slot(3), 0, slot(4));
    const std::array<double, 4> norms{norm, one_norm(context_, slot(2)), one_norm(context_, slot(3)),
                                      one_norm(context_, slot(4))};
    int s = 0;
    while (backward_error(norms, s) > unit_roundoff<T>) ++s;
    squarings_ += s;
    combine(degree_18, s, 4);
    multiply(slot(0), slot(4), 1, slot(3));
    for (Index j = 0; j < n_; ++j) Columns<T>(context_).add_scaled(n_, 1, slot(3).pointer(0, j), slot(2).pointer(0, j));
    multiply(slot(2), slot(3), 1, slot(1));
  }

  /// Bounds ‖E‖/‖X‖, where the polynomial is exp(X + E) and X = A/2ˢ. E is about X¹⁹·exp(−X)/19!.
  static double backward_error(const std::array<double, 4>& norms, int s) {
    const double first = shifted(norms[0], -s), second = shifted(norms[1], -2 * s), third = shifted(norms[2], -3 * s);
    const double fourth = std::min(first * third, second * second), sixth = shifted(norms[3], -6 * s);
    const double series = first + second + third / 2 + fourth / 6 + second * third / 24 + sixth / 120;
    return std::pow(sixth, 3) * series * (1 + sixth / 720) / first / factorial(19);
  }

  const Context& context_;
  Index n_;
  Work<T> storage_;
  Vector<T> diagonal_;
  bool is_triangular_ = false, is_hermitian_ = false;
  Band band_;
  int squarings_ = 0;
};

/// A few huge elements that a diagonal similarity removes would call for needless squarings. Makes that similarity on
/// a copy of A, and returns its exponents, if the copy shrinks about as much as undoing it can magnify an error.
template <Scalar T>
std::vector<int> balance_if_safe(const Context& context, const MatrixView<const T>& a, Real<T> largest,
                                 const MatrixView<T>& copy) {
  constexpr int least_gain = 10, slack = 4;  // In bits.
  if (exponent_of(largest) < least_gain) return {};
  Balance<T> balance(copy, false);
  if (!balance.even_out(context)) return {};
  const int gain = exponent_of(largest) - exponent_of(largest_part<T>(copy));
  if (gain >= least_gain && spread_of(balance.exponents()) <= gain + slack) return balance.exponents();
  unchecked::copy(context, a, copy);
  return {};
}

template <Scalar T>
Outcome exponentiate(const Context& context, const MatrixView<const T>& a, const MatrixView<T>& x) {
  if (a.empty()) return {};
  if (x.row_stride() != 1 && x.col_stride() == 1) return exponentiate(context, a.transposed(), x.transposed());
  const Real<T> largest = largest_part(a);
  if (!std::isfinite(largest)) return Outcome(Status::not_finite);
  const Staged<T> result(context, x, Staged<T>::discarded);
  unchecked::copy(context, a, result.view());
  const std::vector<int> exponents = balance_if_safe<T>(context, a, largest, result);
  unchecked::copy(context, Exponential<T>(context, result).find(largest_part<T>(result)), x);
  if (!exponents.empty()) apply_scales(OnHost(), x, Scales(exponents, negated(exponents)));
  return std::isfinite(largest_part<T>(x)) ? Outcome() : Outcome(Status::out_of_range);
}

}  // namespace

template <Scalar T>
Outcome detail::expm(const Context& context, const MatrixView<const T>& a, const MatrixView<T>& x) {
  const array::CallChecker call("expm", context);
  call.require_square({"a", a});
  call.writes({"x", x}, {{"a", a}});
  return run_on_host(context, exponentiate<T>, a, x);
}

TILEWORK_INSTANTIATE(detail::expm)

}  // namespace tilework
