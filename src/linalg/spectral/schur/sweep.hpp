// The multishift sweep: a chain of small bulges, three rows apart (Braman, Byers and Mathias, 2002). It moves through
// one window of the diagonal at a time. The rest of the matrix then gets the same steps, strip by strip in the
// first-level cache, which takes half the arithmetic of gathering them into a matrix and multiplying by that.
#pragma once

#include <tilework/runtime/parallel.hpp>

#include "linalg/spectral/schur/schur.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {

/// Longer chains do more for each copy of a strip, but widen the window, in which the work is slower.
inline constexpr Index most_bulges = 11;
inline constexpr Index most_steps_in_window = 3 * most_bulges * most_bulges;

template <Scalar T>
inline constexpr Real<T> ulp = 2 * unit_roundoff<T>;

/// A multiple of the first column of (H − s₁)·(H − s₂).
template <Scalar T>
std::array<T, 3> first_column(const MatrixView<T>& h, const ShiftPair<T>& shifts) {
  const Complex<T> first = h(0, 0) - shifts[0], second = h(0, 0) - shifts[1];
  const Real<T> size = magnitude(second) + magnitude(h(1, 0));
  if (size == 0) return {};
  const T below = h(1, 0) / size;
  const auto narrowed = [](Complex<T> x) -> T {
    if constexpr (RealScalar<T>) {
      return x.real();
    } else {
      return x;
    }
  };
  return {narrowed(times(first, second / size)) + times(h(0, 1), below),
          times(below, narrowed(first + (h(1, 1) - shifts[1]))), times(below, h(2, 1))};
}

/// A part of a matrix that is to be multiplied on the right by a window's steps, or by their conjugates.
template <Scalar T>
struct Outside {
  MatrixView<T> matrix;
  const Step<T>* steps;
  bool conjugated = false;
};

template <Scalar T>
void replay_outside(const Context& context, std::span<const Range> runs, std::initializer_list<Outside<T>> parts) {
  constexpr double work_per_thread = 40000;  // Rows times steps that repay waking a thread.
  const auto& kernel = runtime::kernels<SchurKernels<T>>(context);
  Index rows = 0, steps = 0;
  for (const Outside<T>& part : parts) rows += part.matrix.rows();
  for (const Range run : runs) steps += run.count;
  const int threads = threads_for(context, static_cast<double>(rows * steps * real_operations<T>), work_per_thread);
  runtime::poll(context);
  parallel_for(threads, threads, [&](Index share) {
    const Scratch<T> strip(context, kernel.strip_rows * (parts.begin()->matrix.cols() + 2));
    for (const auto& [part, its_steps, conjugated] : parts) {
      const Index size = round_up(divide_up(part.rows(), threads), kernel.strip_rows);
      const Index first = std::min(share * size, part.rows());
      kernel.replay({runs, its_steps}, conjugated, part.row_range(first, std::min(size, part.rows() - first)),
                    strip.data());
    }
  });
}

/// Takes so many bulges through a block. In each window it calls `chase(bulge, window, run, steps so far)` for each
/// that moves, and then `finish(window, runs)`, with the runs counted from the window's first row.
template <class Chase, class Finish>
void for_each_window(Range block, Index bulges, const Chase& chase, const Finish& finish) {
  for_each_block({0, bulges}, even_block(bulges, most_bulges), [&](Range chain) {
    const Index length = 3 * (chain.count - 1), last = block.end() - 1;
    const Index stride = std::max(length + 3, 3 * most_bulges / 2);
    std::array<Range, most_bulges> runs;
    for (Index lead = block.first; lead - length < last; lead += stride) {
      const Index top = std::max(lead - length, block.first);
      const Range window{top, std::min(lead + stride + 2, block.end()) - top};
      Index moved = 0, taken = 0;
      for (Index bulge = 0; bulge < chain.count; ++bulge) {
        const Index first = std::max(lead - 3 * bulge, block.first);
        const Range run{first, std::min(lead - 3 * bulge + stride, last) - first};
        if (run.count <= 0) continue;
        chase(chain.first + bulge, window, run, taken);
        runs[moved++] = {first - top, run.count};
        taken += run.count;
      }
      finish(window, std::span<const Range>(runs).first(moved));
    }
  });
}

/// The eigenvalues of the 2×2 block that ends at `end` if they are conjugates, and otherwise the nearer to its corner.
template <Scalar T>
ShiftPair<T> francis_shifts(const MatrixView<T>& h, Index end) {
  const T d = h(end - 1, end - 1);
  const Quadratic<T> quadratic(h(end - 2, end - 2), h(end - 2, end - 1), h(end - 1, end - 2), d);
  if (quadratic.has_pair()) {
    const Complex<T> shift =
        d + quadratic.size * Complex<T>(std::real(quadratic.p), std::sqrt(magnitude(quadratic.discriminant)));
    return {shift, std::conj(shift)};
  }
  const T shift = d + quadratic.offsets()[1];
  return {shift, shift};
}

/// Pairs up the first `count` of some eigenvalues, among which those of a real matrix come with their conjugates.
template <Scalar T>
std::vector<ShiftPair<T>> pair_up(std::span<const Complex<T>> values, Index count) {
  std::vector<ShiftPair<T>> pairs;
  std::optional<Complex<T>> single;
  for (Index i = 0; i < std::ssize(values) && 2 * std::ssize(pairs) < count; ++i) {
    if (RealScalar<T> && values[i].imag() != 0) {
      pairs.push_back({values[i], values[i + 1]});
      ++i;
    } else if (const auto waiting = std::exchange(single, values[i])) {
      pairs.push_back({*waiting, values[i]});
      single.reset();
    }
  }
  return pairs;
}

}  // namespace tilework::linalg
