// The lengths and the exchanges of QR with column pivoting.
#include "linalg/qr/gpu/reflector.hpp"

namespace tilework::linalg::gpu {
namespace {

constexpr int threads = 128;

template <class K>
struct Step {
  using R = RealOf<K>;
  using Block = simt::Block<threads>;
  using Team = BlockTeam<K, threads>;

  Strided<K> a, v, f;
  Strided<R> lengths;
  Strided<Index> order;
  Index j;
};

template <Scalar T>
Step<Number<T>> step_of(const Pivoting<T>& state, Index j) {
  const Strided<Index> order{state.order.data(), state.order.size(), 1, state.order.stride(0), 0};
  return {strided(state.a), strided(state.v), strided(state.f), strided(state.lengths), order, j};
}

/// A thread downdates each length, and the whole block measures those that lost too much (Drmač and Bujanović, 2008).
template <class K>
struct Shorten : Step<K> {
  using Step<K>::a, Step<K>::j, Step<K>::lengths;
  using typename Step<K>::Block, typename Step<K>::Team, typename Step<K>::R;
  static constexpr int cols = 16;
  struct Shared {
    typename Team::Totals totals;
    bool is_stale[cols];
  };

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const Team team{block, shared.totals};
    const Index first = j + 1 + block.index() * cols, count = std::min(Index{cols}, a.cols - first);
    team.for_each({0, count}, [&](Index k) {
      if (j < 0) this->order.at(first + k) = first + k;
      shared.is_stale[k] = j < 0 || !downdate(first + k);
    });
    for (Index k = 0; k < count; ++k) {
      if (shared.is_stale[k]) measure(team, first + k);
    }
  }

 private:
  TILEWORK_DEVICE bool downdate(Index c) const {
    const R now = lengths.at(c, 0);
    if (now == 0) return true;
    const R left = 1 - square(divided(a.at(j, c), now)), drift = now / lengths.at(c, 1);
    if (!(left * drift * drift > std::sqrt(std::numeric_limits<R>::epsilon()))) return false;
    lengths.at(c, 0) = now * std::sqrt(left);
    return true;
  }

  /// It first brings the column up to date, so that later steps see the numbers that were measured.
  TILEWORK_DEVICE void measure(const Team& team, Index c) const {
    const Range rows = between(j + 1, a.rows);
    const R unit = unit_for(team.fold(rows, R(), Larger(), [&](Index i) {
      K x = a.at(i, c);
      for (Index p = 0; p < this->v.cols; ++p) x = subtract_times(this->v.at(i, p), conj(this->f.at(c, p)), x);
      a.at(i, c) = x;
      return larger_part(x);
    }));
    if (team.thread() < this->f.cols) this->f.at(c, team.thread()) = K();
    const R squares = team.fold(rows, R(), Add(), [&](Index i) { return square(scaled(a.at(i, c), unit)); });
    if (team.thread() == 0) lengths.at(c, 0) = lengths.at(c, 1) = std::sqrt(squares) / unit;
  }
};

template <class K>
struct BringForward : Step<K> {
  using Step<K>::a, Step<K>::f, Step<K>::j, Step<K>::lengths;
  using typename Step<K>::Block, typename Step<K>::Team, typename Step<K>::R;
  struct Shared {
    typename Team::Totals totals;
  };

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const Team team{block, shared.totals};
    const auto candidate = [&](Index c) { return Candidate<R>::of(lengths.at(c, 0), c); };
    const Index p = team.fold(between(j, a.cols), Candidate<R>::none(), Better(), candidate).row;
    if (p == j) return;
    team.for_each({0, a.rows}, [&](Index i) { exchange(a.at(i, j), a.at(i, p)); });
    team.for_each({0, f.cols}, [&](Index c) { exchange(f.at(j, c), f.at(p, c)); });
    team.for_each({0, 2}, [&](Index c) { lengths.at(p, c) = lengths.at(j, c); });
    if (block.thread() == 0) exchange(this->order.at(j), this->order.at(p));
  }
};

}  // namespace

template <Scalar T>
void shorten_columns(const Context& context, const Pivoting<T>& state, Index row) {
  using Kernel = Shorten<Number<T>>;
  simt::launch(context, simt::blocks_for(state.a.cols() - row - 1, Kernel::cols), Kernel{step_of(state, row)});
}

template <Scalar T>
void bring_longest_forward(const Context& context, const Pivoting<T>& state, Index j) {
  simt::launch(context, 1, BringForward<Number<T>>{step_of(state, j)});
}

TILEWORK_INSTANTIATE(shorten_columns)
TILEWORK_INSTANTIATE(bring_longest_forward)

}  // namespace tilework::linalg::gpu
