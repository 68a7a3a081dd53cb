// A panel of LU, by recursion on its columns down to leaves of one launch each.
#include "blas/solve_triangular.hpp"
#include "linalg/gpu/cooperative_leaf.hpp"
#include "linalg/look_ahead.hpp"

namespace tilework::gpu {
namespace {

/// The best of a warp's candidates, in every lane. Sizes that are not negative have the order of their bits.
template <RealScalar R>
TILEWORK_DEVICE Candidate<R> best_in(const simt::Warp& warp, Candidate<R> own) {
  auto words = std::bit_cast<std::array<std::uint32_t, sizeof(R) / 4>>(own.size);
  bool leads = own.size >= 0;
  TILEWORK_UNROLL
  for (int k = sizeof(R) / 4 - 1; k >= 0; --k) {
    const std::uint32_t largest = warp.maximum(leads ? words[k] : 0);
    leads = leads && words[k] == largest;
    words[k] = largest;
  }
  const std::uint32_t inverted_row = warp.maximum(leads ? ~own.row : 0);
  return inverted_row == 0 ? Candidate<R>::none() : Candidate<R>{std::bit_cast<R>(words), ~inverted_row};
}

/// Factors some columns of a panel, and exchanges the rows of all the others too. A thread keeps its row throughout: an
/// exchange changes only the place to which it will be written.
template <class K>
struct FactorLeaf {
  using Pivot = Candidate<RealOf<K>>;
  using Row = LeafRow<K>;
  using Block = simt::Block<leaf_threads>;
  static constexpr int resident_blocks = resident_leaf_blocks<K>;

  /// A candidate without padding.
  struct Bid {
    std::array<std::uint32_t, sizeof(RealOf<K>) / 4> size;
    std::uint32_t row;
  };
  struct Shared {
    /// Of each warp.
    alignas(16) K best_rows[Block::most_warps][Row::size];
    Pivot bests[Block::most_warps];
    alignas(16) K pivot_row[Row::size];
    std::uint32_t pivots[Row::size];
  };

  /// The panel from the leaf's first row down. The leaf has `steps` columns from `first`.
  Strided<K> panel;
  int first, steps;
  Strided<Index> pivots;
  Index first_row;
  FailureSlot failure;
  simt::Mailbox<Bid> bids;
  simt::Mailbox<K> rows;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const simt::Warp warp = block.warp();
    const Strided<K> a = panel.block(0, first, panel.rows, steps);
    auto place = static_cast<std::uint32_t>(block.index() * Block::threads + block.thread());
    const bool has_row = place < a.rows;
    Row row(a, place);

    TILEWORK_UNROLL_BY(1)
    for (std::uint32_t j = 0; j < static_cast<std::uint32_t>(steps); ++j) {
      const bool takes_part = has_row && place >= j;
      const Pivot best = best_in(warp, takes_part ? Pivot::of(row.items[0], place) : Pivot::none());
      if (takes_part && best.row == place) row.copy_to(shared.best_rows[warp.index()]);
      if (warp.lane() == 0) shared.bests[warp.index()] = best;
      block.barrier();
      if (warp.index() == 0) choose_pivot(block, shared, static_cast<int>(j));
      block.barrier();

      const std::uint32_t chosen = shared.pivots[j];
      const K pivot = shared.pivot_row[0];
      place = place == chosen ? j : place == j ? chosen : place;
      if (place > j && !is_zero(pivot)) {
        const K l = multiplier(row.items[0], pivot);
        row.subtract_and_rotate(l, shared.pivot_row, l);
      } else {
        row.rotate(row.items[0]);
      }
    }

    row.complete_rotation(steps);
    if (has_row) row.store(a, place);
    if (block.index() == 0 && block.thread() < steps)
      pivots.at(block.thread()) = first_row + shared.pivots[block.thread()];
    exchange_other_columns(block, shared.pivots);
  }

 private:
  /// One warp offers its block's best row to the others, and fetches the best of all.
  TILEWORK_DEVICE void choose_pivot(Block block, Shared& shared, int j) const {
    const simt::Warp warp = block.warp();
    const int lane = warp.lane(), column = lane % Row::size;
    const int own = static_cast<int>(block.index()), blocks = static_cast<int>(block.grid_size());
    const Pivot of_warp = lane < block.warps() ? shared.bests[lane] : Pivot::none();
    Pivot best = best_in(warp, of_warp);
    K item = shared.best_rows[warp.lowest(warp.ballot(of_warp.row == best.row && of_warp.size == best.size))][column];

    if (blocks > 1) {
      constexpr int at_once = 2;
      const auto round = static_cast<std::uint32_t>(first + j + 1);
      if (lane == 0) bids.send(block, round, own, {std::bit_cast<decltype(Bid::size)>(best.size), best.row});
      if (lane < Row::size) rows.send(block, round, own * Row::size + lane, item);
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
      sender = warp.shuffle(sender, warp.lowest(warp.ballot(seen.row == best.row && seen.size == best.size)));
      item = rows.receive(block, round, sender * Row::size + column);
    }

    if (lane < Row::size) shared.pivot_row[lane] = lane < Row::size - j ? item : K();  // Finished columns stay.
    if (lane == 0) shared.pivots[j] = best.row;
    if (lane == 0 && own == 0 && is_zero(item)) failure.record(j);
  }

  /// A thread traces which row ends up in one of the places that the exchanges touch, and moves it in several columns.
  TILEWORK_DEVICE void exchange_other_columns(Block block, const std::uint32_t* partners) const {
    constexpr int places = 2 * Row::size, groups = Block::threads / places, each = 128 / sizeof(K);
    const int step = block.thread() % Row::size, others = static_cast<int>(panel.cols) - steps;
    const bool is_used = step < steps;
    const std::uint32_t place = !is_used || block.thread() % places < Row::size ? step : partners[step];
    std::uint32_t source = place;
    TILEWORK_UNROLL_BY(8)
    for (int j = steps - 1; j >= 0; --j) {
      const auto upper = static_cast<std::uint32_t>(j);
      source = source == upper ? partners[j] : source == partners[j] ? upper : source;
    }

    const int stride = static_cast<int>(block.grid_size()) * groups;
    const int own = static_cast<int>(block.index()) * groups + block.thread() / places;
    for (int done = 0; done < others; done += each * stride) {
      const auto is_moved = [&](int k) { return is_used && source != place && done + own + k * stride < others; };
      const auto column = [&](int k) {
        const int other = done + own + k * stride;
        return other < first ? other : other + steps;
      };
      K held[each];
      TILEWORK_UNROLL
      for (int k = 0; k < each; ++k) held[k] = is_moved(k) ? panel.at(source, column(k)) : K();
      block.barrier();
      TILEWORK_UNROLL
      for (int k = 0; k < each; ++k) {
        if (is_moved(k)) panel.at(place, column(k)) = held[k];
      }
    }
  }
};

template <Scalar T>
class LuPanel {
  using Kernel = FactorLeaf<Number<T>>;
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
    solve_triangular_block(context_, lower(a11, Diagonal::unit), a12);  // U12 = L11⁻¹·A12
    multiply<T>(context_, {-1, a21, a12, 1, a22});                      // A22 −= L21·U12
    factor(first + k, count - k);
  }

 private:
  void factor_leaf(Index first, Index count) const {
    const Exchanges<Index> own = exchanges_.from(first);
    const Index words_of_bids = blocks_ == 1 ? 0 : Bids::words_for(blocks_);
    launch_leaf(context_, a_.rows() - first,
                Kernel{strided(a_.rows_from(first)), static_cast<int>(first), static_cast<int>(count),
                       strided(own.pivots), own.first_row, failure_.shifted_by(first), Bids(memory_.data(), blocks_),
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
  if (!can_cooperate<FactorLeaf<Number<T>>>(context, a.rows())) return false;
  LuPanel<T>(context, a, exchanges, failure).factor(0, a.cols());
  return true;
}

TILEWORK_INSTANTIATE(factor_lu_panel)

}  // namespace tilework::gpu
