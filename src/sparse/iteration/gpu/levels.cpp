// Substitution with a sparse triangular matrix, a level at a time and with a thread for each row.
#include "sparse/iteration/gpu/numbers.hpp"

namespace tilework::sparse::gpu {
namespace {

template <Scalar T>
struct SolveRow {
  const Id* rows;
  const Index* starts;
  const Id* indices;
  const Number<T>*values, *reciprocals, *b;
  Number<T>* x;

  TILEWORK_DEVICE void operator()(Index place) const {
    const Id i = rows[place];
    Number<T> sum = b[i];
    for (Index k = starts[i]; k < starts[i + 1]; ++k) sum = blas::gpu::subtract_times(values[k], x[indices[k]], sum);
    x[i] = product(sum, reciprocals[i]);
  }
};

template <Scalar T>
SolveRow<T> row_solver(const Levels<T>& t, Index first_place, const T* b, T* x) {
  const auto [starts, indices, values] = t.off_diagonal;
  return {t.rows + first_place,     starts,       indices,     in_kernel(values),
          in_kernel(t.reciprocals), in_kernel(b), in_kernel(x)};
}

template <Scalar T>
struct SolveLevels {
  using Block = simt::Block<256>;
  using Shared = simt::NothingShared;
  const Id* level_starts;
  Index levels;
  SolveRow<T> solve_row;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    for (Index level = 0; level < levels; ++level) {
      for (Index place = level_starts[level] + block.thread(); place < level_starts[level + 1]; place += Block::threads)
        solve_row(place);
      block.barrier();
    }
  }
};

}  // namespace

template <Scalar T>
void solve_wide_level(const Context& context, const Levels<T>& t, detail::Range places, const T* b, T* x) {
  simt::for_each(context, places.count, row_solver(t, places.first, b, x));
}

template <Scalar T>
void solve_narrow_levels(const Context& context, const Levels<T>& t, detail::Range levels, const T* b, T* x) {
  simt::launch(context, 1, SolveLevels<T>{t.starts + levels.first, levels.count, row_solver(t, 0, b, x)});
}

TILEWORK_INSTANTIATE(solve_wide_level)
TILEWORK_INSTANTIATE(solve_narrow_levels)

}  // namespace tilework::sparse::gpu
