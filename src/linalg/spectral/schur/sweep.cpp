// The multishift sweep: a chain of small bulges, three rows apart (Braman, Byers and Mathias, 2002). It moves through
// one window of the diagonal at a time. The rest of the matrix then gets the same steps, strip by strip in the
// first-level cache, which takes half the arithmetic of gathering them into a matrix and multiplying by that.
#include <tilework/runtime/parallel.hpp>

#include "linalg/spectral/schur/schur.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {
namespace {

/// Longer chains do more for each copy of a strip, but widen the window, in which the work is slower.
constexpr Index most_bulges = 11;
constexpr Index advance = 3 * most_bulges;
/// Rows times steps that repay waking a thread.
constexpr double work_per_thread = 40000;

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

template <Scalar T>
void replay_outside(const Similarity<T>& s, Range block, Range window, const Chain<T>& chain, Index steps) {
  const auto& kernel = runtime::kernels<SchurKernels<T>>(s.context);
  const Range above = s.above(block, window), beside = s.beside(block, window);
  const std::array parts{s.h.block(window.first, beside.first, window.count, beside.count).transposed(),
                         s.h.block(above.first, window.first, above.count, window.count),
                         s.z.col_range(window.first, window.count)};
  const Index rows = beside.count + above.count + s.z.rows();
  const int threads = threads_for(s.context, static_cast<double>(rows * steps * real_operations<T>), work_per_thread);
  runtime::poll(s.context);
  parallel_for(threads, threads, [&](Index share) {
    const Scratch<T> strip(s.context, kernel.strip_rows * (window.count + 2));
    for (const MatrixView<T>& part : parts) {
      const Index size = round_up(divide_up(part.rows(), threads), kernel.strip_rows);
      const Index first = std::min(share * size, part.rows());
      kernel.replay(chain, &part == parts.data(), part.row_range(first, std::min(size, part.rows() - first)),
                    strip.data());
    }
  });
}

template <Scalar T>
void sweep_chain(const Similarity<T>& s, Range block, std::span<const ShiftPair<T>> shifts) {
  const auto chase = runtime::kernels<SchurKernels<T>>(s.context).chase;
  const Index length = 3 * (std::ssize(shifts) - 1), last = block.end() - 1;
  const Index stride = std::max(length + 3, advance / 2);
  const Scratch<Step<T>> steps(s.context, most_bulges * advance);
  std::array<Range, most_bulges> runs;
  for (Index lead = block.first; lead - length < last; lead += stride) {
    const Index top = std::max(lead - length, block.first);
    const Range window{top, std::min(lead + stride + 2, block.end()) - top};
    Index moved = 0, taken = 0;
    for (Index bulge = 0; bulge < std::ssize(shifts); ++bulge) {
      const Index first = std::max(lead - 3 * bulge, block.first);
      const Range run{first, std::min(lead - 3 * bulge + stride, last) - first};
      if (run.count <= 0) continue;
      const bool is_new = first == block.first;
      const auto start = is_new ? first_column(s.h.split(first).bottom_right, shifts[bulge]) : std::array<T, 3>{};
      chase(s.h, window, block.end(), run, is_new ? start.data() : nullptr, steps.data() + taken);
      runs[moved++] = {first - top, run.count};
      taken += run.count;
    }
    replay_outside<T>(s, block, window, {std::span(runs).first(moved), steps.data()}, taken);
  }
}

}  // namespace

template <Scalar T>
void sweep(const Similarity<T>& s, Range block, std::span<const ShiftPair<T>> shifts) {
  const Index count = std::ssize(shifts), size = even_block(count, most_bulges);
  for (Index first = 0; first < count; first += size)
    sweep_chain(s, block, shifts.subspan(first, std::min(size, count - first)));
}

TILEWORK_INSTANTIATE(sweep)

}  // namespace tilework::linalg
