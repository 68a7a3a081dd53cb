// A block factors a whole panel, by the method of ../factor.cpp, or solves for one right-hand side.
#include "linalg/common/gpu/teams.hpp"
#include "linalg/ldl/gpu/launches.hpp"

namespace tilework::linalg::gpu {
namespace {

constexpr int threads = 256;

template <class K>
struct Symmetric {
  using R = RealOf<K>;
  using Block = simt::Block<threads>;
  using Team = BlockTeam<K, threads>;
  struct Shared {
    typename Team::Totals totals;
  };
  Strided<K> a;
  bool is_hermitian;

  TILEWORK_DEVICE K mirrored(K x) const { return is_hermitian ? conj(x) : x; }
};

/// Solves with a 2×2 pivot. Its largest elements are off the diagonal, so dividing by them keeps all in range.
template <class K>
TILEWORK_DEVICE void solve_pair(K d11, K d12, K d21, K d22, K& x1, K& x2) {
  const K p = quotient(d11, d12), q = quotient(d22, d21), b1 = quotient(x1, d12), b2 = quotient(x2, d21);
  const K determinant = p * q + number<K>(-1);
  x1 = quotient(q * b1 + negated(b2), determinant);
  x2 = quotient(p * b2 + negated(b1), determinant);
}

template <class K>
struct FactorPanel : Symmetric<K> {
  using Symmetric<K>::a, Symmetric<K>::mirrored;
  using typename Symmetric<K>::Block, typename Symmetric<K>::Shared, typename Symmetric<K>::Team,
      typename Symmetric<K>::R;
  Strided<K> w;
  LdlPanel* panel;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const Team team{block, shared.totals};
    Index k = 0, failed = -1;
    while (k < ldl_panel_width && k < a.rows) {
      const Index pivot = choose_pivot(team, k);
      const PivotBlock step(k, pivot);
      team.for_each({k, step.size}, [&](Index i) { panel->pivots[i] = pivot; });
      if (step.last != step.partner) exchange_rows(team, k, step.last, step.partner);
      if (step.size == 1 && failed < 0 && !(magnitude(w.at(k, k)) > 0)) failed = k;
      team.for_each(between(k, a.rows), [&](Index i) { divide(k, step.size, i); });
      k += step.size;
    }
    if (block.thread() != 0) return;
    panel->count = k;
    panel->failed = failed;
  }

 private:
  /// Puts column j, up to date and from row k down, in column `slot` of W, and finds its largest off the diagonal.
  TILEWORK_DEVICE Candidate<R> fetch(const Team& team, Index k, Index j, Index slot) const {
    return team.fold(between(k, a.rows), Candidate<R>::none(), Better(), [&](Index i) {
      K x = i < j ? mirrored(a.at(j, i)) : a.at(i, j);
      for (Index c = 0; c < k; ++c) x = subtract_times(a.at(i, c), mirrored(w.at(j, c)), x);
      w.at(i, slot) = i == j && this->is_hermitian ? number<K>(real(x)) : x;
      return i == j ? Candidate<R>::none() : Candidate<R>::of(x, i);
    });
  }

  /// Leaves the pivot's columns in W.
  TILEWORK_DEVICE Index choose_pivot(const Team& team, Index k) const {
    constexpr auto threshold = static_cast<R>(ldl_threshold);
    const Candidate<R> in_column = fetch(team, k, k, k);
    const R diagonal = magnitude(w.at(k, k));
    if (!(diagonal < threshold * in_column.size)) return k;

    const Index r = in_column.row;
    const R in_row = fetch(team, k, r, k + 1).size;
    if (diagonal > 0 && diagonal >= threshold * in_column.size * (in_column.size / in_row)) return k;
    if (magnitude(w.at(r, k + 1)) < threshold * in_row) return ~r;
    team.for_each(between(k, a.rows), [&](Index i) { w.at(i, k) = w.at(i, k + 1); });
    return r;
  }

  /// What was in row and column r is in W by now, so those of j only have to move there.
  TILEWORK_DEVICE void exchange_rows(const Team& team, Index k, Index j, Index r) const {
    team.for_each({0, a.rows}, [&](Index i) {
      if (i < k) exchange(a.at(j, i), a.at(r, i));
      if (i <= j) exchange(w.at(j, i), w.at(r, i));
      if (i == j) a.at(r, r) = a.at(j, j);
      if (j < i && i < r) a.at(r, i) = mirrored(a.at(i, j));
      if (r < i) a.at(i, r) = a.at(i, j);
    });
  }

  /// Row i of L, or of D if it is one of the pivot's.
  TILEWORK_DEVICE void divide(Index k, Index size, Index i) const {
    K x = w.at(i, k);
    if (size == 1) {
      a.at(i, k) = i == k || is_zero(w.at(k, k)) ? x : quotient(x, w.at(k, k));
      return;
    }
    K y = w.at(i, k + 1);
    if (i > k + 1) solve_pair(w.at(k, k), w.at(k + 1, k), mirrored(w.at(k + 1, k)), w.at(k + 1, k + 1), x, y);
    a.at(i, k) = x;
    if (i > k) a.at(i, k + 1) = y;
  }
};

/// A thread has a column.
template <class K>
struct UndoExchanges {
  using Block = simt::Block<64>;
  using Shared = simt::NothingShared;
  static_assert(ldl_panel_width < 64);
  Strided<K> a;
  const LdlPanel* panel;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const Index j = block.thread();
    for (Index end = panel->count; end > 0;) {
      end -= panel->pivots[end - 1] < 0 ? 2 : 1;
      const PivotBlock step(end, panel->pivots[end]);
      if (j < end) exchange(a.at(step.last, j), a.at(step.partner, j));
    }
  }
};

template <class K>
struct Solve : Symmetric<K> {
  using Symmetric<K>::a, Symmetric<K>::mirrored;
  using typename Symmetric<K>::Block, typename Symmetric<K>::Shared, typename Symmetric<K>::Team;
  const PivotBlock* blocks;
  Index count;
  Strided<K> b;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const Team team{block, shared.totals};
    const Strided<K> x = b.col(block.index());
    for (Index p = 0; p < count; ++p) {
      const PivotBlock step = blocks[p];
      const Index k = step.last;
      team.for_each({0, 1}, [&](Index) { exchange(x.at(k), x.at(step.partner)); });
      team.for_each(between(k + 1, a.rows), [&](Index i) {
        for (Index c = k + 1 - step.size; c <= k; ++c) x.at(i) = subtract_times(a(i, c), x.at(c), x.at(i));
      });
    }
    team.for_each({0, count}, [&](Index p) {
      const Index k = blocks[p].last;
      if (blocks[p].size == 1) {
        x.at(k) = quotient(x.at(k), a(k, k));
      } else {
        solve_pair(a(k - 1, k - 1), mirrored(a(k, k - 1)), a(k, k - 1), a(k, k), x.at(k - 1), x.at(k));
      }
    });
    for (Index p = count - 1; p >= 0; --p) {
      const PivotBlock step = blocks[p];
      const Index k = step.last;
      for (Index c = k + 1 - step.size; c <= k; ++c) {
        const K sum =
            team.fold(between(k + 1, a.rows), K(), Add(), [&](Index i) { return mirrored(a(i, c)) * x.at(i); });
        if (block.thread() == 0) x.at(c) = x.at(c) + negated(sum);
      }
      team.for_each({0, 1}, [&](Index) { exchange(x.at(k), x.at(step.partner)); });
    }
  }
};

}  // namespace

template <Scalar T>
void factor_ldl_panel(const Context& context, const MatrixView<T>& a, const MatrixView<T>& w, Symmetry symmetry,
                      LdlPanel* panel) {
  simt::launch(context, 1, FactorPanel<Number<T>>{{strided(a), symmetry == Symmetry::hermitian}, strided(w), panel});
}

template <Scalar T>
void undo_later_exchanges(const Context& context, const MatrixView<T>& a, const LdlPanel* panel) {
  simt::launch(context, 1, UndoExchanges<Number<T>>{strided(a), panel});
}

template <Scalar T>
void solve_with_ldl(const Context& context, const MatrixView<const T>& a, const PivotBlock* blocks, Index count,
                    Symmetry symmetry, const MatrixView<T>& b) {
  for_each_block({0, b.cols()}, detail::most_blocks, [&](Range cols) {
    simt::launch(context, cols.count,
                 Solve<Number<T>>{{strided(a), symmetry == Symmetry::hermitian},
                                  blocks,
                                  count,
                                  strided(b.col_range(cols.first, cols.count))});
  });
}

TILEWORK_INSTANTIATE(factor_ldl_panel)
TILEWORK_INSTANTIATE(undo_later_exchanges)
TILEWORK_INSTANTIATE(solve_with_ldl)

}  // namespace tilework::linalg::gpu
