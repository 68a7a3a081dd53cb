// The two ways in which threads share one member of a batch: a few lanes that hold it in their registers (`Lanes`), and
// a block that passes it through shared memory (`PanelTeam`). Each operation has a function for each way.
#pragma once

#include <tilework/simt/fold.hpp>

#include "linalg/common/gpu/launches.hpp"
#include "linalg/common/gpu/numbers.hpp"

namespace tilework::linalg::gpu {

/// Member k of a batch, or an empty matrix if k is negative.
template <class T>
TILEWORK_DEVICE Strided<Number<T>> member(const Members<T>& batch, Index k) {
  if (k < 0) return {nullptr, 0, 0, 0, 0};
  Strided<Number<T>> a = batch.list != nullptr ? strided(batch.list[k]) : strided(batch.first);
  a.data = batch.pointers != nullptr ? reinterpret_cast<Number<T>*>(const_cast<T*>(batch.pointers[k * batch.spacing]))
                                     : a.data + k * batch.spacing;
  a.is_conjugated = a.is_conjugated != batch.is_conjugated;
  return batch.is_transposed ? a.transposed() : a;
}

/// N neighbouring lanes. The teams of a warp go through every collective together, whatever their members' sizes.
template <int N, class K>
struct Lanes {
  simt::Warp warp;
  /// This thread's index within the team.
  int lane;
  /// No member in the launch is larger. Loops skip the later steps, since hipcc cannot unroll one that breaks.
  int side;
  /// N + 1 elements of shared memory.
  K* board;

  template <class X>
  TILEWORK_DEVICE X shuffle(X x, int source) const {
    return warp.shuffle(x, warp.lane() - lane + source);
  }

  /// For an operator that commutes.
  template <class X, class Operator>
  TILEWORK_DEVICE X reduce(X x, const Operator& op) const {
    TILEWORK_UNROLL
    for (int step = N / 2; step > 0; step /= 2) x = op(x, warp.shuffle(x, warp.lane() ^ step));
    return x;
  }
};

template <int N, class Operation>
struct InRegisters {
  using K = typename Operation::K;
  using Block = simt::Block<128>;
  static constexpr int teams = Block::threads / N;
  struct Shared {
    /// Each starts on 16 bytes, so that a lane can read several elements at once.
    alignas(16) K boards[teams][N + 4];
  };
  Operation operation;
  Selection chosen;
  Index start;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const int team = block.thread() / N;
    const Index place = start + block.index() * teams + team;
    operation.in_registers(
        Lanes<N, K>{block.warp(), block.thread() % N, static_cast<int>(chosen.side), shared.boards[team]},
        place < chosen.count ? chosen[place] : -1);
  }
};

/// A row that may become the pivot.
template <RealScalar R>
struct Candidate {
  /// NaN counts as the largest, so that it spreads.
  template <class K>
  TILEWORK_DEVICE static Candidate of(K x, Index row) {
    const R size = magnitude(x);
    return {size == size ? size : std::numeric_limits<R>::infinity(), static_cast<std::uint32_t>(row)};
  }
  constexpr static Candidate none() { return {-1, 0}; }

  R size;
  std::uint32_t row;
};

/// The larger wins, and of equals the first.
template <class R>
constexpr bool beats(Candidate<R> x, Candidate<R> y) {
  return x.size > y.size || (x.size == y.size && x.row < y.row);
}

/// Exactly 1 for an element that equals the pivot, so that equal rows cancel.
template <class K>
TILEWORK_DEVICE K multiplier(K x, K pivot) {
  return is_pair<K> && is_zero(x + negated(pivot)) ? number<K>(1) : quotient(x, pivot);
}

struct Better {
  template <class R>
  constexpr Candidate<R> operator()(Candidate<R> x, Candidate<R> y) const {
    return beats(y, x) ? y : x;
  }
};

/// A block, with room for its reductions.
template <class K, int Threads>
struct BlockTeam : simt::Block<Threads> {
  using R = RealOf<K>;
  union Totals {
    simt::WarpTotals<R, Threads> reals;
    simt::WarpTotals<K, Threads> numbers;
    simt::WarpTotals<Candidate<R>, Threads> candidates;
  };
  Totals& totals;

  /// Combines `term(i)` for each i in the range, and gives every thread the total.
  template <class X, class Operator, class Term>
  TILEWORK_DEVICE X fold(Range range, X start, const Operator& op, const Term& term) const {
    for (Index i = range.first + this->thread(); i < range.end(); i += Threads) start = op(start, term(i));
    const X total = simt::reduce(*this, start, op, reinterpret_cast<simt::WarpTotals<X, Threads>&>(totals));
    this->barrier();
    return total;
  }

  // These end with a barrier.

  template <class Body>
  TILEWORK_DEVICE void for_each(Range range, const Body& body) const {
    for (Index i = range.first + this->thread(); i < range.end(); i += Threads) body(i);
    this->barrier();
  }

  template <class Body>
  TILEWORK_DEVICE void for_each(Range rows, Range cols, const Body& body) const {
    constexpr int down = 32;
    for (Index i = rows.first + this->thread() % down; i < rows.end(); i += down) {
      for (Index j = cols.first + this->thread() / down; j < cols.end(); j += Threads / down) body(i, j);
    }
    this->barrier();
  }
};

/// The range from `first` to before `end`.
constexpr Range between(Index first, Index end) { return {first, end - first}; }

/// A block that works on panels of columns in shared memory. Its factorizations look left: a panel gets the steps of
/// all earlier ones, which are only read, and then takes its own. A member that fits is a single panel.
template <class K>
struct PanelTeam : BlockTeam<K, 256> {
  static constexpr Index capacity = shared_bytes / size_of<K>;
  K* memory;

  /// Calls `work(panel, first)` on each panel of `a` until that returns false. With `is_lower`, only the lower triangle
  /// is moved, and a panel starts at the row of its first column.
  template <class Work>
  TILEWORK_DEVICE void for_each_panel(const Strided<K>& a, bool is_lower, const Work& work) const {
    bool goes_on = a.rows > 0;
    for (Index first = 0; first < a.cols && goes_on;) {
      const Index top = is_lower ? first : 0, rows = a.rows - top;
      const Strided<K> panel{memory, rows, std::min(capacity / (rows | 1), a.cols - first), 1, rows | 1};
      const Strided<K> home = a.block(top, first, rows, panel.cols);
      this->for_each({0, rows}, {0, panel.cols}, [&](Index i, Index j) {
        if (!is_lower || i >= j) panel.at(i, j) = home.at(i, j);
      });
      goes_on = work(panel, first);
      this->for_each({0, rows}, {0, panel.cols}, [&](Index i, Index j) {
        if (!is_lower || i >= j) home.at(i, j) = panel.at(i, j);
      });
      first += panel.cols;
    }
  }

  /// Takes multiples of row p from the rows below it.
  TILEWORK_DEVICE void eliminate(const Strided<K>& multipliers, Index p, const Strided<K>& panel) const {
    this->for_each(between(p + 1, panel.rows), {0, panel.cols}, [&](Index i, Index j) {
      panel.at(i, j) = subtract_times(multipliers(i), panel.at(p, j), panel.at(i, j));
    });
  }
};

template <class Operation>
struct InSharedMemory {
  using K = typename Operation::K;
  using Block = simt::Block<PanelTeam<K>::threads>;
  struct Shared {
    K memory[PanelTeam<K>::capacity];
    typename PanelTeam<K>::Totals totals;
  };
  Operation operation;
  Selection chosen;
  Index start;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    operation.in_shared_memory(PanelTeam<K>{{block, shared.totals}, shared.memory}, chosen[start + block.index()]);
  }
};

template <class Kernel>
void cover(const Context& context, Index members_per_block, Kernel kernel) {
  const Index most = detail::most_blocks * members_per_block;
  for (; kernel.start < kernel.chosen.count; kernel.start += most)
    simt::launch(context, simt::blocks_for(std::min(most, kernel.chosen.count - kernel.start), members_per_block),
                 kernel);
}

/// What a lane can hold of a member without spilling. hipcc keeps far more addresses in registers, and on Intel's
/// GPUs a lane of 32 may have only 128 bytes of them.
#if defined(SYCL_LANGUAGE_VERSION)
inline constexpr std::size_t most_bytes_in_a_lane = 64;
#elif defined(__HIPCC__)
inline constexpr std::size_t most_bytes_in_a_lane = 256;
#else
inline constexpr std::size_t most_bytes_in_a_lane = 512;
#endif

/// Runs the operation on each chosen member, with the smallest team that holds the largest.
template <int N = 8, class Operation>
void for_each_member(const Context& context, const Selection& chosen, const Operation& operation) {
  if constexpr (N > most_in_registers || N * sizeof(typename Operation::K) > most_bytes_in_a_lane) {
    cover(context, 1, InSharedMemory<Operation>{operation, chosen, 0});
  } else if (chosen.side <= N) {
    cover(context, InRegisters<N, Operation>::teams, InRegisters<N, Operation>{operation, chosen, 0});
  } else {
    for_each_member<2 * N>(context, chosen, operation);
  }
}

template <class X>
TILEWORK_DEVICE void exchange(X& x, X& y) {
  const X held = x;
  x = y;
  y = held;
}

/// What a solution is filled with if its pivots are not rows.
template <class K>
constexpr K not_a_number() {
  return number<K>(std::numeric_limits<RealOf<K>>::quiet_NaN());
}

}  // namespace tilework::linalg::gpu
