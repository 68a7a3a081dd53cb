// Solves with small triangles, and with tridiagonal matrices.
#include <tilework/runtime/scratch.hpp>

#include "linalg/batch/gpu/launches.hpp"
#include "linalg/common/gpu/teams.hpp"

namespace tilework::linalg::gpu {
namespace {

template <Scalar T>
struct Substitute {
  using K = Number<T>;
  Substitution<T> problem;
  /// The most columns that any B has.
  Index sides;

  TILEWORK_DEVICE bool is_upper() const { return problem.triangle == Triangle::upper; }
  TILEWORK_DEVICE bool is_unit() const { return problem.diagonal == Diagonal::unit; }
  TILEWORK_DEVICE bool permutes(Direction direction) const { return problem.pivots && problem.direction == direction; }
  TILEWORK_DEVICE K times_alpha(K x) const {
    return problem.alpha[0] == 1 && problem.alpha[1] == 0 ? x : number<K>(problem.alpha[0], problem.alpha[1]) * x;
  }

  /// With the unknowns in reverse order, an upper triangle is a lower one.
  TILEWORK_DEVICE Strided<K> as_lower(const Strided<K>& a) const {
    return is_upper() ? a.upside_down().transposed().upside_down().transposed() : a;
  }

  /// Row i as a candidate, ranked so that the first zero on the diagonal wins.
  TILEWORK_DEVICE Candidate<Real<T>> zero_at(const Strided<K>& a, Index i) const {
    return {i < a.rows && !is_unit() && is_zero(a.at(i, i)) ? Real<T>{1} : Real<T>{-1}, static_cast<std::uint32_t>(i)};
  }

  /// A lane holds a row of the triangle, and one unknown.
  template <int N>
  TILEWORK_DEVICE void in_registers(const Lanes<N, K>& team, Index k) const {
    const Strided<K> a = member(problem.a, k), l = as_lower(a), b = member(problem.b, k);
    const int i = team.lane, n = static_cast<int>(a.rows), own = is_upper() ? n - 1 - i : i;
    if (problem.failures.data() != nullptr) {
      const auto zero = team.reduce(zero_at(a, i), Better());
      if (i == 0 && zero.size > 0) problem.failures.of_member(k).record(zero.row);
    }

    int moved = own;  // Row `own` of P·B is this row of B.
    bool is_valid = true;
    for (int p = problem.pivots ? n - 1 : -1; p >= 0; --p) {
      const Index partner = member(*problem.pivots, k).at(p);
      is_valid = is_valid && 0 <= partner && partner < n;
      moved = moved == p ? static_cast<int>(partner) : moved == partner ? p : moved;
    }
    if (!is_valid) moved = own;

    K row[N];
    TILEWORK_UNROLL
    for (int j = 0; j < N; ++j) row[j] = j < i && i < n ? l(i, j) : K();
    const K diagonal = i < n && !is_unit() ? l(i, i) : number<K>(1);

    TILEWORK_UNROLL_BY(1)
    for (Index c = 0; c < sides; ++c) {
      const bool exists = i < n && c < b.cols;
      K x = exists ? times_alpha(b.at(permutes(Direction::forward) ? moved : own, c)) : K();
      TILEWORK_UNROLL
      for (int j = 0; j < N; ++j) {
        if (j >= team.side) continue;
        if (i == j && !is_unit()) x = quotient(x, diagonal);
        const K known = team.shuffle(x, j);
        if (i > j) x = subtract_times(row[j], known, x);
      }
      team.warp.barrier();
      if (exists) b.at(permutes(Direction::backward) ? moved : own, c) = is_valid ? x : not_a_number<K>();
    }
  }

  TILEWORK_DEVICE void in_shared_memory(const PanelTeam<K>& crew, Index k) const {
    const Strided<K> a = member(problem.a, k), l = as_lower(a);
    const Index n = a.rows;
    if (problem.failures.data() != nullptr) {
      const auto zero = crew.fold({0, n}, Candidate<Real<T>>::none(), Better(), [&](Index i) { return zero_at(a, i); });
      if (crew.thread() == 0 && zero.size > 0) problem.failures.of_member(k).record(zero.row);
    }
    crew.for_each_panel(member(problem.b, k), false, [&](const Strided<K>& panel, Index /*first*/) {
      const auto permute = [&](Direction direction) {
        crew.for_each({0, permutes(direction) ? panel.cols : 0}, [&](Index c) {
          for (Index step = 0; step < n; ++step) {
            const Index p = direction == Direction::forward ? step : n - 1 - step,
                        partner = member(*problem.pivots, k).at(p);
            if (partner < 0 || partner >= n)
              panel.at(p, c) = not_a_number<K>();
            else
              exchange(panel.at(p, c), panel.at(partner, c));
          }
        });
      };
      const Strided<K> x = is_upper() ? panel.upside_down() : panel;
      crew.for_each({0, n}, {0, x.cols}, [&](Index i, Index c) { x.at(i, c) = times_alpha(x.at(i, c)); });
      permute(Direction::forward);
      for (Index j = 0; j < n; ++j) {
        if (!is_unit()) crew.for_each({0, x.cols}, [&](Index c) { x.at(j, c) = quotient(x.at(j, c), l(j, j)); });
        crew.eliminate(l.col(j), j, x);
      }
      permute(Direction::backward);
      return true;
    });
  }
};

/// A thread takes a system, by elimination with partial pivoting.
template <Scalar T>
struct SolveTridiagonal {
  using K = Number<T>;
  Members<T> all_below, diagonals, all_above, sides;
  Selection chosen;
  FailureSlot failures;
  /// The three diagonals of each U, with those of neighbouring threads side by side.
  K* factors;

  TILEWORK_DEVICE void operator()(Index place) const {
    const Index k = chosen[place];
    const Strided<K> below = member(all_below, k), diagonal = member(diagonals, k), above = member(all_above, k),
                     b = member(sides, k);
    const Index n = diagonal.rows;
    const Strided<K> u{factors + place, n, 3, 3 * chosen.count, chosen.count};
    if (n == 0) return;

    K row[3]{diagonal(0), n > 1 ? above(0) : K(), K()};
    for (Index i = 0; i < n; ++i) {
      const bool is_last = i + 1 == n;
      K next[3]{is_last ? K() : below(i), is_last ? K() : diagonal(i + 1), i + 2 < n ? above(i + 1) : K()};
      const bool exchanges = magnitude(next[0]) > magnitude(row[0]);
      TILEWORK_UNROLL
      for (int d = 0; d < 3; ++d) {
        if (exchanges) exchange(row[d], next[d]);
        u.at(i, d) = row[d];
      }
      if (is_zero(row[0])) return failures.of_member(k).record(i);
      const K l = quotient(next[0], row[0]);
      row[0] = subtract_times(l, row[1], next[1]);
      row[1] = subtract_times(l, row[2], next[2]);
      row[2] = K();
      for (Index c = 0; c < b.cols && !is_last; ++c) {
        if (exchanges) exchange(b.at(i, c), b.at(i + 1, c));
        b.at(i + 1, c) = subtract_times(l, b.at(i, c), b.at(i + 1, c));
      }
    }
    for (Index c = 0; c < b.cols; ++c) {
      K later[2]{};
      for (Index i = n - 1; i >= 0; --i) {
        const K rest = subtract_times(u.at(i, 1), later[0], subtract_times(u.at(i, 2), later[1], b.at(i, c)));
        later[1] = later[0];
        b.at(i, c) = later[0] = quotient(rest, u.at(i, 0));
      }
    }
  }
};

}  // namespace

template <Scalar T>
void substitute(const Context& context, const Selection& chosen, const Substitution<T>& problem) {
  for_each_member(context, chosen, Substitute<T>{problem, problem.b.most_cols()});
}

template <Scalar T>
void solve_tridiagonal(const Context& context, const Selection& chosen, const Members<T>& below,
                       const Members<T>& diagonal, const Members<T>& above, const Members<T>& b, FailureSlot failures) {
  const Scratch<Number<T>> factors(context, 3 * chosen.side * chosen.count);
  simt::for_each(context, chosen.count,
                 SolveTridiagonal<T>{below, diagonal, above, b, chosen, failures, factors.data()});
}

TILEWORK_INSTANTIATE(substitute)
TILEWORK_INSTANTIATE(solve_tridiagonal)

}  // namespace tilework::linalg::gpu
