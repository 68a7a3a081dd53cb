#include "linalg/spectral/schur/sweep.hpp"

namespace tilework::linalg {

template <Scalar T>
void sweep(const Similarity<T>& s, Range block, std::span<const ShiftPair<T>> shifts) {
  const auto& kernel = runtime::kernels<SchurKernels<T>>(s.context);
  const Scratch<Step<T>> steps(s.context, most_steps_in_window);
  const auto chase = [&](Index bulge, Range window, Range run, Index taken) {
    const bool is_new = run.first == block.first;
    const auto start = is_new ? first_column(s.h.split(run.first).bottom_right, shifts[bulge]) : std::array<T, 3>{};
    kernel.chase(s.h, window, block.end(), run, is_new ? start.data() : nullptr, steps.data() + taken);
  };
  for_each_window(block, std::ssize(shifts), chase, [&](Range window, std::span<const Range> runs) {
    const Range above = s.above(block, window), beside = s.beside(block, window);
    replay_outside<T>(
        s.context, runs,
        {{s.h.block(window.first, beside.first, window.count, beside.count).transposed(), steps.data(), true},
         {s.h.block(above.first, window.first, above.count, window.count), steps.data()},
         {s.z.col_range(window.first, window.count), steps.data()}});
  });
}

TILEWORK_INSTANTIATE(sweep)

}  // namespace tilework::linalg
