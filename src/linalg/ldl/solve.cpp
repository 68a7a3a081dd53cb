// Uses of A = L·D·Lᴴ, where L = P₁·L₁·P₂·L₂⋯.
#include <tilework/linalg/condition.hpp>

#include "array/checks.hpp"
#include "linalg/common/columns.hpp"
#include "linalg/common/placement.hpp"
#include "linalg/ldl/format.hpp"

namespace tilework {

using namespace linalg;

namespace {

/// Factors on the host with checked pivots, in the order of elimination.
template <Scalar T>
class Factors {
 public:
  Factors(const MatrixView<const T>& a, std::span<const PivotBlock> blocks, Symmetry symmetry)
      : a_(a), symmetry_(symmetry), blocks_(blocks) {}

  void solve(const Context& context, const MatrixView<T>& b) const {
    const Index panels = divide_up(std::ssize(blocks_), ldl_panel_width);
    for (Index p = 0; p < panels; ++p) substitute(context, p, b, false);
    for (const PivotBlock& block : blocks_) divide(block, b);
    for (Index p = panels - 1; p >= 0; --p) substitute(context, p, b, true);
  }

  /// Whether `solve_one` can read L where it lies, for an x that is oriented as it is.
  bool runs_along(const VectorView<T>& x) const {
    return std::abs(x.stride(0)) == 1 && x.stride(0) == a_.row_stride() && !a_.is_conjugated();
  }

  void solve_one(const Context& context, const VectorView<T>& x) const {
    const auto& kernel = runtime::kernels<blas::VectorKernels<T>>(context);
    const Index n = x.size();
    const auto lowest_after = [&](const PivotBlock& block) { return x.stride(0) > 0 ? block.last + 1 : n - 1; };
    for (const PivotBlock& block : blocks_) {
      const Index i = lowest_after(block);
      std::swap(x(block.last), x(block.partner));
      for (Index k = block.last + 1 - block.size; k <= block.last; ++k)
        kernel.add_scaled(n - 1 - block.last, -x(k), a_.pointer(i, k), x.pointer(i));
      divide(block, x.as_matrix());
    }
    std::for_each(blocks_.rbegin(), blocks_.rend(), [&](const PivotBlock& block) {
      const Index i = lowest_after(block);
      for (Index k = block.last + 1 - block.size; k <= block.last; ++k)
        x(k) -= kernel.dot(n - 1 - block.last, a_.pointer(i, k), symmetry_ == Symmetry::hermitian, x.pointer(i));
      std::swap(x(block.last), x(block.partner));
    });
  }

 private:
  /// With a copy of one panel of L, which has had that panel's exchanges and is therefore a plain triangle.
  void substitute(const Context& context, Index panel, const MatrixView<T>& b, bool adjoint) const {
    const auto blocks = blocks_.subspan(panel * ldl_panel_width)
                            .first(std::min(ldl_panel_width, std::ssize(blocks_) - panel * ldl_panel_width));
    const Index first = blocks.front().last + 1 - blocks.front().size, k = blocks.back().last + 1 - first;
    const Work<T> l(context, a_.rows() - first, k);
    copy_band<T>(context, a_.block(first, first, l.rows(), k), l, strictly_lower);
    for (const PivotBlock& block : blocks) {
      const Index last = block.last - first;
      if (block.size == 2) l(last, last - 1) = 0;
      swap_rows(l.col_range(0, last + 1 - block.size), last, block.partner - first);
    }

    const MatrixView<T> b1 = b.row_range(first, k), b2 = b.rows_from(first + k);
    const MatrixView<const T> factor = l.conjugated(adjoint && symmetry_ == Symmetry::hermitian);
    const Triangular<const T> l11 = lower(factor.row_range(0, k), Diagonal::unit);
    if (adjoint) {
      unchecked::gemm<T>(context, factor.rows_from(k).transposed(), b2, b1, {-1, 1});
      unchecked::solve_triangular(context, l11.transposed(), b1);
      std::for_each(blocks.rbegin(), blocks.rend(),
                    [&](const PivotBlock& block) { swap_rows(b, block.last, block.partner); });
    } else {
      for (const PivotBlock& block : blocks) swap_rows(b, block.last, block.partner);
      unchecked::solve_triangular(context, l11, b1);
      unchecked::gemm<T>(context, factor.rows_from(k), b1, b2, {-1, 1});
    }
  }

  void divide(const PivotBlock& block, const MatrixView<T>& b) const {
    const Index k = block.last;
    if (block.size == 1) {
      for (Index j = 0; j < b.cols(); ++j) b(k, j) = quotient(b(k, j), a_(k, k));
      return;
    }
    const PairSolver<T> pair(a_(k - 1, k - 1), mirrored(a_(k, k - 1), symmetry_), a_(k, k - 1), a_(k, k));
    for (Index j = 0; j < b.cols(); ++j) pair.solve(b(k - 1, j), b(k, j));
  }

  MatrixView<const T> a_;
  Symmetry symmetry_;
  std::span<const PivotBlock> blocks_;
};

template <Scalar T>
void solve_on_cpu(const Context& context, const MatrixView<const T>& a, std::span<const PivotBlock> blocks,
                  Symmetry symmetry, const MatrixView<T>& b) {
  const Factors<T> factors(a, blocks, symmetry);
  if (b.cols() == 1 && factors.runs_along(b.col(0))) return factors.solve_one(context, b.col(0));
  const Staged<T> x(context, b);
  factors.solve(context, x);
  x.write_back();
}

template <Scalar T>
std::vector<PivotBlock> fetch_blocks(const array::CallChecker& call, const Context& context,
                                     const LdlFactors<T>& factors) {
  Relocation on_host(context, Device::cpu());
  return checked_blocks<T>(call, {factors.triangle, on_host(factors.pivots), factors.symmetry});
}

/// It runs where the factors lie.
template <Scalar T>
void solve_checked(const Context& context, const LdlFactors<T>& factors, std::span<const PivotBlock> blocks,
                   const MatrixView<T>& b) {
  if (b.empty()) return;
  const auto solve = [&](const Context& worker, const MatrixView<T>& x) {
    const MatrixView<T> oriented = factors.triangle.triangle == Triangle::lower ? x : x.reversed(0);
    runtime::kernels<LdlSolveKernels<T>>(worker).solve(worker, in_order_of_elimination(factors.triangle), blocks,
                                                       factors.symmetry, oriented);
  };
  run_on(factors.triangle.matrix.device(), context, solve, b);
}

}  // namespace

namespace linalg {

template <Scalar T>
constinit const LdlSolveKernels<T> LdlSolveKernels<T>::on_cpu{.solve = solve_on_cpu<T>};

TILEWORK_INSTANTIATE_TABLE(LdlSolveKernels, on_cpu)

}  // namespace linalg

template <Scalar T>
void detail::ldl_solve(const Context& context, const LdlFactors<T>& factors, const MatrixView<T>& b) {
  const array::CallChecker call("ldl_solve", context);
  check_ldl_factors(call, factors);
  const MatrixView<const T>& a = factors.triangle.matrix;
  call.require(a.rows() == b.rows(), {"the factored matrix", a}, {"b", b}, "their rows must be equal");
  call.writes({"b", b}, {{"the factored matrix", a}, {"pivots", factors.pivots}});
  solve_checked(context, factors, fetch_blocks(call, context, factors), b);
}

template <Scalar T>
Inertia ldl_inertia(const Context& context, const LdlFactors<T>& factors) {
  const array::CallChecker call("ldl_inertia", context);
  if (ComplexScalar<T> && factors.symmetry != Symmetry::hermitian) call.refuse("the matrix must be Hermitian");
  check_ldl_factors(call, factors);
  Relocation on_host(context, Device::cpu());
  const VectorView<const T> diagonal = on_host(in_order_of_elimination(factors.triangle).diagonal());
  Inertia counts;
  for (const PivotBlock& block : fetch_blocks(call, context, factors)) {
    const Real<T> d = std::real(diagonal(block.last));
    if (block.size == 2) {  // It was chosen for its negative determinant.
      ++counts.negative;
      ++counts.positive;
    } else {
      ++(d < 0 ? counts.negative : d > 0 ? counts.positive : counts.zero);
    }
  }
  return counts;
}

template <Scalar T>
Real<T> ldl_condition(const Context& context, const LdlFactors<T>& factors, Real<T> norm) {
  const array::CallChecker call("ldl_condition", context);
  check_ldl_factors(call, factors);
  const std::vector<PivotBlock> blocks = fetch_blocks(call, context, factors);
  return estimate_condition<T>(factors.pivots.size(), norm, [&](const MatrixView<T>& x, Transpose transpose) {
    const auto conjugate_if_needed = [&] {  // The adjoint of a symmetric matrix is its conjugate.
      if (transpose != Transpose::adjoint || factors.symmetry != Symmetry::symmetric) return;
      for (Index i = 0; i < x.rows(); ++i) x(i, 0) = conjugate(x(i, 0));
    };
    conjugate_if_needed();
    solve_checked(context, factors, blocks, x);
    conjugate_if_needed();
  });
}

TILEWORK_INSTANTIATE(detail::ldl_solve)
TILEWORK_INSTANTIATE(ldl_inertia)
TILEWORK_INSTANTIATE(ldl_condition)

}  // namespace tilework
