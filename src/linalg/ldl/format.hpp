// What the factorization and the solve of L·D·Lᴴ share. With both axes reversed, the upper case is the lower case.
#pragma once

#include <tilework/linalg/ldl.hpp>

#include "array/checks.hpp"
#include "blas/vector/quotient.hpp"
#include "linalg/common/failure.hpp"
#include "linalg/common/work.hpp"
#include "linalg/ldl/pivots.hpp"

namespace tilework::linalg {

template <class T>
MatrixView<T> in_order_of_elimination(const Triangular<T>& a) {
  return a.triangle == Triangle::lower ? a.matrix : a.matrix.reversed(0).reversed(1);
}

/// A pivot as it reads when n rows are counted from the other end.
constexpr Index from_the_end(Index pivot, Index n) { return pivot >= 0 ? n - 1 - pivot : ~(n - 1 - ~pivot); }

/// These take lower triangles, and pivots on the host.
template <Scalar T>
struct LdlKernels {
  /// Factors some of the contiguous columns, updates the rest, and counts them.
  Index (*factor_panel)(const Context& context, const MatrixView<T>& a, Symmetry symmetry, Index* pivots,
                        FailureSlot failure);

  static const LdlKernels on_cpu, on_gpu;
};

template <Scalar T>
struct LdlSolveKernels {
  void (*solve)(const Context& context, const MatrixView<const T>& a, std::span<const PivotBlock> blocks,
                Symmetry symmetry, const MatrixView<T>& b);

  static const LdlSolveKernels on_cpu, on_gpu;
};

/// Takes the first k columns, of L and of W = L·D, out of the rest.
template <Scalar T>
void update_after_panel(const Context& context, const MatrixView<T>& a, const MatrixView<T>& w, Index k,
                        Symmetry symmetry) {
  const auto [a11, a12, a21, a22] = a.split(k);
  const MatrixView<const T> right = w.block(k, 0, a.rows() - k, k).transposed();
  blas::multiply<T>(context,
                    {-1, a21, right.conjugated(symmetry == Symmetry::hermitian), 1, a22, Band::of(Triangle::lower)});
}

template <Scalar T>
void check_ldl_factors(const array::CallChecker& call, const LdlFactors<T>& factors) {
  const MatrixView<const T>& a = factors.triangle.matrix;
  call.require_hermitian({"the factored matrix", a}, factors.triangle.diagonal);
  call.require(factors.pivots.size() == a.rows(), {"the factored matrix", a}, {"pivots", factors.pivots},
               "there must be one pivot for each row");
  call.reads({{"the factored matrix", a}, {"pivots", factors.pivots}});
}

/// The blocks of factors whose pivots are on the host, in the order of elimination.
template <Scalar T>
std::vector<PivotBlock> checked_blocks(const array::CallChecker& call, const LdlFactors<T>& factors) {
  const Index n = factors.pivots.size();
  const bool is_upper = factors.triangle.triangle == Triangle::upper;
  std::vector<PivotBlock> blocks;
  blocks.reserve(n);
  for (Index k = 0; k < n; k += blocks.back().size) {
    const Index place = is_upper ? n - 1 - k : k, pivot = factors.pivots(place);
    const bool is_row = -n <= pivot && pivot < n;
    const PivotBlock& block = blocks.emplace_back(k, is_upper && is_row ? from_the_end(pivot, n) : pivot);
    if (!is_row || block.last > block.partner)
      call.refuse("pivots({}) is {}, which ldl_factor cannot have left", place, pivot);
  }
  return blocks;
}

/// The element across the diagonal.
template <Scalar T>
T mirrored(T x, Symmetry symmetry) {
  return symmetry == Symmetry::hermitian ? conjugate(x) : x;
}

/// Solves with a 2×2 pivot. Its largest elements are off the diagonal, so dividing by them keeps all in range.
template <Scalar T>
class PairSolver {
 public:
  PairSolver(T d11, T d12, T d21, T d22)
      : d12_(d12),
        d21_(d21),
        p_(quotient(d11, d12)),
        q_(quotient(d22, d21)),
        scale_(quotient<T>(1, times(p_, q_) - Real<T>{1})) {}

  void solve(T& x1, T& x2) const {
    const T b1 = quotient(x1, d12_), b2 = quotient(x2, d21_);
    x1 = times(scale_, times(q_, b1) - b2);
    x2 = times(scale_, times(p_, b2) - b1);
  }

 private:
  T d12_, d21_, p_, q_, scale_;
};

template <Scalar T>
void swap_rows(const MatrixView<T>& a, Index i, Index k) {
  for (Index j = 0; j < a.cols() && i != k; ++j) std::swap(a(i, j), a(k, j));
}

}  // namespace tilework::linalg
