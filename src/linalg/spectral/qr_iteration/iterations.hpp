// Iterations on tridiagonal and bidiagonal matrices. They keep the small values of a graded matrix, which divide and
// conquer does not. Each leaves the values in `main`, in no order, destroys `off`, and returns whether it converged.
#pragma once

#include <span>

#include <tilework/array/view.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework::linalg {

/// T = Z·Λ·Zᵀ. `z` is multiplied by Z, and has contiguous columns or no rows (LAPACK: steqr).
template <RealScalar R>
bool iterate_on_tridiagonal(const Context& context, std::span<double> main, std::span<double> off,
                            const MatrixView<R>& z);

/// B = U·Σ·Vᵀ, in the same way. If `v` has one more column, so has B, and the last of `off` lies in it (LAPACK: bdsqr).
template <RealScalar R>
bool iterate_on_bidiagonal(const Context& context, std::span<double> main, std::span<double> off,
                           const MatrixView<R>& u, const MatrixView<R>& v);

/// Σ alone, in about half the time. It declines, and changes nothing, if the values span too much of the range for
/// their squares (LAPACK: lasq1).
bool iterate_by_dqds(std::span<double> main, std::span<const double> off);

/// An unreduced block as a sweep sees it, which runs from its first row to its last. A sweep that starts among small
/// elements would swamp them with its shift, so the block is reversed if its large end is at the bottom.
class SweptBlock {
 public:
  SweptBlock(std::span<double> main, std::span<double> off) : main_(main), off_(off) {}

  /// Before each sweep, with the rows from `first` to `last`.
  void select(Index first, Index last) {
    if (first == first_ && last == last_) {
      ++stalls;
      return;
    }
    constexpr double reason_to_turn = 16;  // Turning gives up the progress made at the other end.
    const double top = std::abs(main_[first]) + std::abs(off_[first]);
    const double bottom = std::abs(main_[last]) + std::abs(off_[last - 1]);
    is_reversed = is_reversed ? top < reason_to_turn * bottom : reason_to_turn * top < bottom;
    d = vector_view(&main_[first], last - first + 1);
    e = vector_view(&off_[first], last - first);
    if (is_reversed) {
      d = d.reversed(0);
      e = e.reversed(0);
    }
    first_ = first;
    last_ = last;
    stalls = 0;
  }

  /// The column of the vectors that belongs to row i.
  Index column(Index i) const { return is_reversed ? last_ - i : first_ + i; }

  double largest() const {
    double size = std::abs(d(0));
    for (Index i = 0; i < e.size(); ++i) size = std::max({size, std::abs(e(i)), std::abs(d(i + 1))});
    return size;
  }

  VectorView<double> d, e;
  bool is_reversed = false;
  /// The sweeps since the block last changed.
  Index stalls = 0;

 private:
  std::span<double> main_, off_;
  Index first_ = -1, last_ = -1;
};

}  // namespace tilework::linalg
