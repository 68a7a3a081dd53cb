// A panel of LU, by recursion on its columns down to leaves of one launch each.
#include "blas/triangular/solve.hpp"
#include "linalg/lu/gpu/launches.hpp"
#include "linalg/lu/gpu/leaf.hpp"
#include "linalg/panels/steps.hpp"

namespace tilework::linalg::gpu {
namespace {

template <class K>
struct FactorLuLeaf {
  using Leaf = LuLeaf<K, leaf_threads>;
  using Pivot = typename Leaf::Pivot;
  using Block = typename Leaf::Block;
  using Shared = typename Leaf::Shared;
  static constexpr int resident_blocks = resident_leaf_blocks<K>;

  /// A block's pivot `Candidate`, packed without padding.
  struct PackedCandidate {
    std::array<std::uint32_t, sizeof(RealOf<K>) / 4> size;
    std::uint32_t row;
  };

  Leaf leaf;
  simt::Mailbox<PackedCandidate> bids;
  simt::Mailbox<K> rows;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const int rank = static_cast<int>(block.index()), blocks = static_cast<int>(block.grid_size());
    leaf.factor(block, shared, rank, blocks, [&](int j, Pivot& best, K& item) {
      if (blocks > 1) agree(block, static_cast<std::uint32_t>(leaf.first + j + 1), best, item);
    });
  }

 private:
  /// Each block offers its best row, reads all the bids, and then fetches the row that wins.
  TILEWORK_DEVICE void agree(Block block, std::uint32_t round, Pivot& best, K& item) const {
    constexpr int at_once = 2, size = leaf_cols;
    const simt::Warp warp = block.warp();
    const int lane = warp.lane(), rank = static_cast<int>(block.index()), blocks = static_cast<int>(block.grid_size());
    if (lane == 0) bids.send(block, round, rank, {std::bit_cast<decltype(PackedCandidate::size)>(best.size), best.row});
    if (lane < size) rows.send(block, round, rank * size + lane, item);

    Pivot seen = Pivot::none();
    int sender = 0;
    for (int slot = lane; slot < blocks; slot += at_once * warp.lanes()) {
      const auto received = bids.template receive<at_once>(block, round, slot, warp.lanes(), blocks);
      TILEWORK_UNROLL
      for (int k = 0; k < at_once; ++k) {
        const Pivot other{std::bit_cast<RealOf<K>>(received[k].size), received[k].row};
        if (slot + k * warp.lanes() < blocks && beats(other, seen)) {
          seen = other;
          sender = slot + k * warp.lanes();
        }
      }
    }
    best = best_in(warp, seen);
    item = rows.receive(block, round, warp.shuffle(sender, lane_with(warp, seen, best)) * size + lane % size);
  }
};

template <Scalar T>
class LuPanel {
  using Kernel = FactorLuLeaf<Number<T>>;
  using Bids = decltype(Kernel::bids);
  using Rows = decltype(Kernel::rows);

 public:
  LuPanel(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges, FailureSlot failure)
      : context_(context),
        a_(a),
        exchanges_(exchanges),
        failure_(failure),
        blocks_(leaf_blocks(a.rows())),
        memory_(context, blocks_ == 1 ? 0 : Bids::words_for(blocks_) + Rows::words_for(blocks_ * leaf_cols)) {}

  /// Factors `count` columns from `first`, which have had the updates of all earlier ones.
  void factor(Index first, Index count) const {
    if (count <= leaf_cols) return factor_leaf(first, count);
    const Index k = balanced_split(count, leaf_cols);
    const auto [a11, a12, a21, a22] = a_.col_range(first, count).rows_from(first).split(k);
    factor(first, k);
    blas::solve_triangular_block(context_, lower(a11, Diagonal::unit), a12);  // U12 = L11⁻¹·A12
    blas::multiply<T>(context_, {-1, a21, a12, 1, a22});                      // A22 −= L21·U12
    factor(first + k, count - k);
  }

 private:
  void factor_leaf(Index first, Index count) const {
    const Exchanges<Index> own = exchanges_.from(first);
    const Index words_of_bids = blocks_ == 1 ? 0 : Bids::words_for(blocks_);
    launch_leaf(context_, a_.rows() - first,
                Kernel{{strided(a_.rows_from(first)), static_cast<int>(first), static_cast<int>(count),
                        strided(own.pivots), own.first_row, failure_.shifted_by(first)},
                       Bids(memory_.data(), blocks_),
                       Rows(memory_.data() + words_of_bids, blocks_ * leaf_cols)});
  }

  const Context& context_;
  MatrixView<T> a_;
  Exchanges<Index> exchanges_;
  FailureSlot failure_;
  int blocks_;
  MailboxMemory memory_;
};

}  // namespace

template <Scalar T>
bool factor_lu_panel(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                     FailureSlot failure) {
  if (!can_cooperate<FactorLuLeaf<Number<T>>>(context, a.rows())) return false;
  LuPanel<T>(context, a, exchanges, failure).factor(0, a.cols());
  return true;
}

TILEWORK_INSTANTIATE(factor_lu_panel)

}  // namespace tilework::linalg::gpu
