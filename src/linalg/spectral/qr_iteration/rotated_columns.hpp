// The vectors of a QR iteration. Its rotations are collected, and then applied to one strip of rows at a time in cache.
#pragma once

#include <span>
#include <vector>

#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "linalg/common/plane_rotation.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

/// Columns i and j become c·xᵢ + s·xⱼ and c·xⱼ − s·xᵢ.
template <RealScalar R>
struct ColumnRotation {
  R c, s;
  Index i, j;
};

template <RealScalar R>
struct RotationKernels {
  Index strip_rows;
  /// A has at most `strip_rows` rows, and `strip` has room for that many.
  void (*rotate)(std::span<const ColumnRotation<R>> rotations, const MatrixView<R>& a, R* strip);
};

/// A matrix with contiguous columns, or with no rows. It is up to date only after `flush`.
template <RealScalar R>
class RotatedColumns {
 public:
  RotatedColumns(const Context& context, const MatrixView<R>& a) : context_(context), a_(a) {}

  void rotate(const Givens<double>& g, Index i, Index j) {
    if (a_.rows() == 0) return;
    const auto narrow = Givens<R>::of(static_cast<R>(g.c), static_cast<R>(g.s));
    if (a_.rows() <= most_rows_at_once) {
      R* const x = a_.pointer(0, i);
      R* const y = a_.pointer(0, j);
      for (Index k = 0; k < a_.rows(); ++k) narrow.on_right(x[k], y[k]);
      return;
    }
    pending_.push_back({narrow.c, narrow.s, i, j});
    if (std::ssize(pending_) >= sweeps_per_flush * a_.cols()) flush();
  }

  void flush() {
    if (pending_.empty()) return;
    const auto& kernel = runtime::kernels<RotationKernels<R>>(context_);
    const int threads = threads_for(context_, static_cast<double>(std::ssize(pending_) * a_.rows()), 1e5);
    runtime::poll(context_);
    parallel_for_blocks(threads, a_.rows(), kernel.strip_rows, [&](Index first, Index count) {
      const Scratch<R> strip(context_, kernel.strip_rows * a_.cols());
      kernel.rotate(pending_, a_.row_range(first, count), strip.data());
    });
    pending_.clear();
  }

 private:
  /// Shorter columns are rotated at once.
  static constexpr Index most_rows_at_once = 32;
  /// Enough to repay copying a strip in and out.
  static constexpr Index sweeps_per_flush = 32;

  const Context& context_;
  MatrixView<R> a_;
  std::vector<ColumnRotation<R>> pending_;
};

}  // namespace tilework::linalg
