// LU with partial pivoting of small matrices, and of a tall leaf.
#include "linalg/common/gpu/tall.hpp"
#include "linalg/lu/gpu/launches.hpp"

namespace tilework::linalg::gpu {
namespace {

template <Scalar T>
struct FactorLu {
  using K = Number<T>;
  using Pivot = Candidate<Real<T>>;
  Members<T> matrices;
  Members<Index> all_pivots;
  FailureSlot failures;
  Index first_row;

  /// A lane holds a row throughout. An exchange changes only the place to which it will be written.
  template <int N>
  TILEWORK_DEVICE void in_registers(const Lanes<N, K>& team, Index k) const {
    const Strided<K> a = member(matrices, k);
    const int rows = static_cast<int>(a.rows), cols = static_cast<int>(a.cols), steps = std::min(rows, cols);
    int place = team.lane, pivot = 0, first_zero = -1;
    K row[N];
    TILEWORK_UNROLL
    for (int c = 0; c < N; ++c) row[c] = place < rows && c < cols ? a.at(place, c) : K();

    TILEWORK_UNROLL
    for (int j = 0; j < N; ++j) {
      if (j >= team.side) continue;
      const bool takes_part = j < steps && j <= place && place < rows;
      const auto best =
          static_cast<int>(team.reduce(takes_part ? Pivot::of(row[j], place) : Pivot::none(), Better()).row);
      if (team.lane == j) pivot = best;
      if (takes_part) place = place == best ? j : place == j ? best : place;
      if (takes_part && place == j) {
        TILEWORK_UNROLL
        for (int c = j; c < N; ++c) team.board[c] = row[c];
      }
      team.warp.barrier();
      if (j < steps && is_zero(team.board[j])) {
        if (first_zero < 0) first_zero = j;
      } else if (takes_part && place > j) {
        row[j] = multiplier(row[j], team.board[j]);
        TILEWORK_UNROLL
        for (int c = j + 1; c < N; ++c) row[c] = subtract_times(row[j], team.board[c], row[c]);
      }
      team.warp.barrier();
    }

    TILEWORK_UNROLL
    for (int c = 0; c < N; ++c) {
      if (place < rows && c < cols) a.at(place, c) = row[c];
    }
    if (team.lane < steps) member(all_pivots, k).at(team.lane) = first_row + pivot;
    if (team.lane == 0 && first_zero >= 0) failures.of_member(k).record(first_zero);
  }

  TILEWORK_DEVICE void in_shared_memory(const PanelTeam<K>& crew, Index k) const {
    const Strided<K> a = member(matrices, k);
    const Strided<Index> pivots = member(all_pivots, k);
    crew.for_each_panel(a, false, [&](const Strided<K>& panel, Index first) {
      const Index done = std::min(first, a.rows);
      crew.for_each({0, panel.cols}, [&](Index c) {
        for (Index p = 0; p < done; ++p) exchange(panel.at(p, c), panel.at(pivots.at(p) - first_row, c));
      });
      for (Index p = 0; p < done; p += steps_at_once)
        apply_steps(crew, a.block(p, p, a.rows - p, std::min(done - p, Index{steps_at_once})),
                    panel.block(p, 0, a.rows - p, panel.cols));

      for (Index j = first; j < std::min(first + panel.cols, a.rows); ++j) {
        const Strided<K> column = panel.col(j - first);
        const Index best =
            crew.fold(between(j, a.rows), Pivot::none(), Better(), [&](Index i) { return Pivot::of(column.at(i), i); })
                .row;
        crew.for_each({0, first + panel.cols}, [&](Index c) {
          const Strided<K> any = c < first ? a.col(c) : panel.col(c - first);
          exchange(any.at(j), any.at(best));
        });
        const K pivot = column.at(j);
        if (crew.thread() == 0) pivots.at(j) = first_row + best;
        if (crew.thread() == 0 && is_zero(pivot)) failures.of_member(k).record(j);
        crew.for_each(between(j + 1, a.rows), [&](Index i) {
          if (!is_zero(pivot)) column.at(i) = multiplier(column.at(i), pivot);
        });
        // A step goes only as far as the end of its group, and the whole group is then applied to the rest.
        const Index c = j - first, group = c / steps_at_once * steps_at_once;
        const Index end = std::min(group + steps_at_once, std::min(panel.cols, a.rows - first));
        crew.eliminate(column, j, panel.block(0, c + 1, a.rows, end - c - 1));
        if (c + 1 < end || end == panel.cols) continue;
        const Strided<K> below = panel.block(first + group, 0, a.rows - first - group, panel.cols);
        apply_steps(crew, below.block(0, group, below.rows, end - group), below.cols_from(end));
      }
      return true;
    });
  }

 private:
  static constexpr int steps_at_once = 8;

  /// Applies the steps whose multipliers are below the diagonal of `l` to other columns of the same rows.
  TILEWORK_DEVICE static void apply_steps(const PanelTeam<K>& crew, const Strided<K>& l, const Strided<K>& right) {
    crew.for_each({0, right.cols}, [&](Index c) {  // U12 = L11⁻¹·A12
      for (Index i = 1; i < l.cols; ++i) {
        for (Index p = 0; p < i; ++p) right.at(i, c) = subtract_times(l.at(i, p), right.at(p, c), right.at(i, c));
      }
    });
    crew.for_each(between(l.cols, l.rows), [&](Index i) {  // A22 −= L21·U12
      K multipliers[steps_at_once];
      TILEWORK_UNROLL
      for (int p = 0; p < steps_at_once; ++p) multipliers[p] = p < l.cols ? l.at(i, p) : K();
      for (Index c = 0; c < right.cols; ++c) {
        K x = right.at(i, c);
        TILEWORK_UNROLL
        for (int p = 0; p < steps_at_once; ++p) x = p < l.cols ? subtract_times(multipliers[p], right.at(p, c), x) : x;
        right.at(i, c) = x;
      }
    });
  }
};

/// A block's best row.
template <class K>
struct BlockPivot {
  Candidate<RealOf<K>> candidate;
  K row[leaf_cols];
};

template <class K>
struct EliminateColumn : TallStep<K, BlockPivot<K>> {
  using Step = TallStep<K, BlockPivot<K>>;
  using Pivot = Candidate<RealOf<K>>;
  using Step::a, Step::j, Step::read, Step::written;
  using typename Step::Block;
  struct Shared {
    K pivot_row[leaf_cols];
    typename BlockTeam<K, Block::threads>::Totals totals;
  };
  Strided<Index> pivots;
  Index first_row;
  FailureSlot failure;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const BlockTeam<K, Block::threads> crew{block, shared.totals};
    if (j >= 0) eliminate(crew, shared.pivot_row);
    if (j + 1 == a.cols) return;

    const Pivot best = crew.fold(this->rows_from(block, j + 1), Pivot::none(), Better(),
                                 [&](Index i) { return Pivot::of(a.at(i, j + 1), i); });
    BlockPivot<K>& offer = written->of_block[block.index()];
    if (block.thread() == 0) offer.candidate = best;
    if (block.thread() < a.cols && best.size >= 0) offer.row[block.thread()] = a.at(best.row, block.thread());
    this->save_next_row(block);
  }

  TILEWORK_DEVICE void eliminate(const BlockTeam<K, Block::threads>& crew, K* u) const {
    const Index best =
        crew.fold({0, crew.grid_size()}, Pivot::none(), Better(), [&](Index b) { return read->of_block[b].candidate; })
            .row;
    crew.for_each({0, a.cols},
                  [&](Index c) { u[c] = read->of_block[best / divide_up(a.rows, crew.grid_size())].row[c]; });
    if (crew.index() == 0 && crew.thread() == 0) {
      pivots.at(j) = first_row + best;
      if (is_zero(u[j])) failure.record(j);
    }
    crew.for_each(this->rows_from(crew, j), [&](Index i) {
      if (i == j || i == best) {
        for (int c = 0; c < a.cols; ++c) a.at(i, c) = i == j ? u[c] : read->next_row[c];
      }
      if (i > j && !is_zero(u[j])) this->subtract(i, a.at(i, j) = multiplier(a.at(i, j), u[j]), u);
    });
  }
};

}  // namespace

template <Scalar T>
void factor_lu(const Context& context, const Selection& chosen, const Members<T>& a, const Members<Index>& pivots,
               FailureSlot failures, Index first_row) {
  for_each_member(context, chosen, FactorLu<T>{a, pivots, failures, first_row});
}

template <Scalar T>
void factor_lu_leaf(const Context& context, const MatrixView<T>& a, const Exchanges<Index>& exchanges,
                    FailureSlot failure) {
  if (fits_one_block(a))
    return factor_lu<T>(context, {.side = a.rows()}, a, exchanges.pivots, failure, exchanges.first_row);
  take_steps(context,
             EliminateColumn<Number<T>>{{strided(a)}, strided(exchanges.pivots), exchanges.first_row, failure});
}

TILEWORK_INSTANTIATE(factor_lu)
TILEWORK_INSTANTIATE(factor_lu_leaf)

}  // namespace tilework::linalg::gpu
