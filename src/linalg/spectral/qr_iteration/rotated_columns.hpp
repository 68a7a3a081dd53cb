// The vectors of a QR iteration. Its rotations are collected, and then applied to one strip of rows at a time in cache.
#pragma once

#include <span>
#include <vector>

#include <tilework/array/view.hpp>
#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "linalg/common/plane_rotation.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

/// Columns i and j become c·xᵢ + s·xⱼ and c̄·xⱼ − s̄·xᵢ.
template <Scalar T>
struct ColumnRotation {
  T c, s;
  Index i, j;
};

template <Scalar T>
struct RotationKernels {
  Index strip_rows;
  /// A has at most `strip_rows` rows, and `strip` has room for that many.
  void (*rotate)(std::span<const ColumnRotation<T>> rotations, const MatrixView<T>& a, T* strip);
  /// The same in place, for contiguous columns, if each rotation's i is the j of the one before.
  void (*rotate_in_place)(std::span<const ColumnRotation<T>> rotations, const MatrixView<T>& a);
};

/// For a matrix with any strides.
template <Scalar T>
void rotate_by_strips(const Context& context, std::span<const ColumnRotation<T>> rotations, const MatrixView<T>& a) {
  if (rotations.empty()) return;
  const auto& kernel = runtime::kernels<RotationKernels<T>>(context);
  const int threads = threads_for(context, static_cast<double>(std::ssize(rotations) * a.rows()), 1e5);
  runtime::poll(context);
  parallel_for_blocks(threads, a.rows(), kernel.strip_rows, [&](Index first, Index count) {
    const Scratch<T> strip(context, kernel.strip_rows * a.cols());
    kernel.rotate(rotations, a.row_range(first, count), strip.data());
  });
}

/// A matrix with contiguous columns, or with no rows. It is up to date only after `flush`.
template <RealScalar T>
class RotatedColumns {
 public:
  RotatedColumns(const Context& context, const MatrixView<T>& a) : context_(context), a_(a) {}

  void rotate(const Givens<double>& g, Index i, Index j) {
    if (a_.rows() == 0) return;
    const auto narrow = Givens<T>::of(static_cast<T>(g.c), static_cast<T>(g.s));
    if (a_.rows() <= most_rows_at_once) {
      T* const x = a_.pointer(0, i);
      T* const y = a_.pointer(0, j);
      for (Index k = 0; k < a_.rows(); ++k) narrow.on_right(x[k], y[k]);
      return;
    }
    pending_.push_back({narrow.c, narrow.s, i, j});
    if (std::ssize(pending_) >= sweeps_per_flush * a_.cols()) flush();
  }

  void flush() {
    rotate_by_strips<T>(context_, pending_, a_);
    pending_.clear();
  }

 private:
  /// Shorter columns are rotated at once.
  static constexpr Index most_rows_at_once = 32;
  /// Enough to repay copying a strip in and out.
  static constexpr Index sweeps_per_flush = 32;

  const Context& context_;
  MatrixView<T> a_;
  std::vector<ColumnRotation<T>> pending_;
};

}  // namespace tilework::linalg
