// LU of the members of a batch that are too large for a few lanes. A block has a member, and a thread for each of its
// rows. It factors a leaf in its registers, and applies that to the rest in one pass.
#include "linalg/lu/gpu/launches.hpp"
#include "linalg/lu/gpu/leaf.hpp"

namespace tilework::linalg::gpu {
namespace {

template <Scalar T, int Threads>
struct FactorByLeaves {
  using K = Number<T>;
  using Leaf = LuLeaf<K, Threads>;
  using Row = LeafRow<K>;
  using Block = simt::Block<Threads>;
  static constexpr int size = Row::size, resident_blocks = 384 / Threads;  // With more, registers would spill.
  struct Shared {
    typename Leaf::Shared leaf;
    /// L11 and then each square of U12, column by column.
    alignas(16) K square[size][size];
  };
  Members<T> matrices;
  Members<Index> all_pivots;
  FailureSlot failures;
  Selection chosen;
  Index start;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const Index k = chosen[start + block.index()];
    for (int first = 0;; first += size) {
      const Strided<K> a =
          member(matrices, k);  // Read anew, or addresses that follow from it would fill the registers.
      const auto diagonal = static_cast<int>(std::min(a.rows, a.cols));
      if (first >= diagonal) return;
      const Strided<K> panel = a.block(first, 0, a.rows - first, a.cols);
      const int steps = std::min(diagonal - first, int{size});
      const Leaf leaf{panel, first,
                      steps, member(all_pivots, k).block(first, 0, steps, 1),
                      first, failures.of_member(k).shifted_by(first)};
      leaf.factor(block, shared.leaf, 0, 1, [](int /*step*/, auto& /*best*/, K& /*item*/) {});
      block.barrier();
      if (first + steps == a.cols) return;
      const Strided<K> l = panel.block(0, first, panel.rows, steps), right = panel.cols_from(first + steps);
      solve_for_u(block, shared, l, right);
      if (l.rows > steps) update(block, shared, l, right);
    }
  }

 private:
  template <class Element>
  TILEWORK_DEVICE static void fill_square(Block block, Shared& shared, const Element& element) {
    TILEWORK_UNROLL_BY(4)
    for (int e = block.thread(); e < size * size; e += Threads)
      shared.square[e / size][e % size] = element(e % size, e / size);
    block.barrier();
  }

  /// U12 = L11⁻¹·A12, with a thread for each column.
  TILEWORK_DEVICE static void solve_for_u(Block block, Shared& shared, const Strided<K>& l, const Strided<K>& right) {
    const auto steps = static_cast<int>(l.cols);
    fill_square(block, shared,
                [&](int i, int j) { return i + j < steps ? l.at(i + j, j) : K(); });  // From the diagonal.
    if (block.thread() < right.cols) {
      const Strided<K> columns = right.block(0, 0, steps, right.cols).transposed();
      Row x(columns, block.thread());
      TILEWORK_UNROLL_BY(1)
      for (int j = 0; j < size; ++j) x.subtract_and_rotate(x.items[0], shared.square[j], x.items[0]);
      x.store(columns, block.thread());
    }
    block.barrier();
  }

  /// A22 −= L21·U12, with a thread for each row.
  TILEWORK_DEVICE static void update(Block block, Shared& shared, const Strided<K>& l, const Strided<K>& right) {
    constexpr int at_once = 4;
    const int i = size + block.thread();
    const Row multipliers(l, i);
    for (int first = 0; first < right.cols; first += size) {
      const Strided<K> part = right.cols_from(first);
      fill_square(block, shared, [&](int p, int j) { return j < part.cols ? part.at(p, j) : K(); });
      const int cols = i < l.rows ? std::min(static_cast<int>(part.cols), int{size}) : 0;
      TILEWORK_UNROLL_BY(1)
      for (int j = 0; j < cols; j += at_once) {
        K x[at_once];
        TILEWORK_UNROLL
        for (int c = 0; c < at_once; ++c) x[c] = j + c < cols ? part.at(i, j + c) : K();
        TILEWORK_UNROLL
        for (int e = 0; e < size * at_once; ++e) {
          const int p = e / at_once, c = e % at_once;
          // In the order of `solve_for_u`, so that equal complex rows round alike, and cancel.
          x[c] = subtract_times(shared.square[j + c][p], multipliers.items[p], x[c]);
        }
        TILEWORK_UNROLL
        for (int c = 0; c < at_once; ++c) {
          if (j + c < cols) part.at(i, j + c) = x[c];
        }
      }
      block.barrier();
    }
  }
};

}  // namespace

template <Scalar T>
bool factor_lu_by_leaves([[maybe_unused]] const Context& context, [[maybe_unused]] const Selection& chosen,
                         [[maybe_unused]] const Members<T>& a, [[maybe_unused]] const Members<Index>& pivots,
                         [[maybe_unused]] FailureSlot failures) {
  if constexpr (leaf_cols * sizeof(T) <= most_bytes_in_a_lane / 2) {
    const auto tries = [&]<int Threads>() {
      if (chosen.side > Threads) return false;
      cover(context, 1, FactorByLeaves<T, Threads>{a, pivots, failures, chosen, 0});
      return true;
    };
    if (chosen.side <= most_in_registers || runtime::gpu_tuning::wants_simple_kernels()) return false;
    return tries.template operator()<64>() || tries.template operator()<128>() || tries.template operator()<256>();
  } else {
    return false;
  }
}

TILEWORK_INSTANTIATE(factor_lu_by_leaves)

}  // namespace tilework::linalg::gpu
