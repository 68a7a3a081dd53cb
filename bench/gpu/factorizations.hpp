// Factorizations of random f64 matrices on a GPU, to be timed and checked.
#pragma once

#include <tilework/tilework.hpp>

#include "gpu/table.hpp"

namespace tilework::bench {

template <class T>
Matrix<T> room(const Context& context, Index rows, Index cols = 1) {
  return Matrix<T>::uninitialized({rows, cols}, context.device());
}

inline Matrix<double> random_on(const Context& context, Index rows, Index cols) {
  Matrix<double> a = room<double>(context, rows, cols);
  fill_random(context, a, cols);
  return a;
}

inline Matrix<double> positive_definite_on(const Context& context, Index n) {
  const Matrix<double> factor = random_on(context, n, std::min<Index>(n, 256));
  Matrix<double> a = matmul(context, factor, factor.transposed());
  fill(context, a.view().diagonal(), 4.0 * static_cast<double>(n));
  return a;
}

/// The best of some runs, of which the first also loads the kernels. Each starts from a fresh copy.
inline double time_in_place(const Context& context, const Matrix<double>& fresh, Matrix<double>& work, const Work& run,
                            int runs = 3) {
  double best = std::numeric_limits<double>::infinity();
  for (int k = 0; k < runs; ++k) {
    copy(context, fresh, work);
    best = std::min(best, time_calls(context, run));
  }
  return best;
}

inline void require_accurate(const Context& context, const auto& a, const Matrix<double>& x, const Matrix<double>& b) {
  const double error = backward_error(context, a, x, b);
  require(error < 30 * unit_roundoff<double>, fmt::format("the backward error is {:.3g}", error));
}

/// Solves a random system with the factors of `a`.
inline void check_solve(const Context& context, const auto& a, const std::function<void(Matrix<double>&)>& solve) {
  const Matrix<double> b = random_on(context, a.rows(), 1);
  Matrix<double> x = to_array(context, b);
  solve(x);
  require_accurate(context, a, x, b);
}

class RandomFactorization {
 public:
  enum Kind { lu, cholesky, qr };
  static constexpr std::array names{"LU", "Cholesky", "QR"};

  static double teraflops(Kind kind, Index n) { return std::array{2, 1, 4}[kind] * std::pow(n, 3) / 3e12; }

  RandomFactorization(const Context& context, Kind kind, Index n)
      : a(kind == cholesky ? positive_definite_on(context, n) : random_on(context, n, n)),
        work(room<double>(context, n, n)),
        scales(room<double>(context, n)),
        pivots_(room<Index>(context, n)),
        context_(context),
        kind_(kind) {}

  /// Also checks the factors.
  double seconds(const FactorOptions& options) {
    const double best = time_in_place(context_, a, work, [&] { factor(options); });
    check_solve(context_, a, [&](Matrix<double>& x) { solve(x); });
    return best;
  }

  Matrix<double> a, work, scales;

 private:
  void factor(const FactorOptions& options) {
    if (kind_ == lu) lu_factor(context_, work, pivots_.view().col(0), options).require_ok();
    if (kind_ == cholesky) cholesky_factor(context_, lower(work), options).require_ok();
    if (kind_ == qr) qr_factor(context_, work, scales.view().col(0), options);
  }

  void solve(Matrix<double>& x) {
    if (kind_ == lu) return lu_solve(context_, lu_factors(work, pivots_.view().col(0)), x);
    if (kind_ == cholesky) return cholesky_solve(context_, lower(work), x);
    apply_q(context_, reflectors(work, scales.view().col(0)), x, {.transpose = Transpose::adjoint});
    solve_triangular(context_, upper(work), x);
  }

  Matrix<Index> pivots_;
  Context context_;
  Kind kind_;
};

}  // namespace tilework::bench
