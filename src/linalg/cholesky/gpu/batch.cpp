// Cholesky of small matrices.
#include "linalg/cholesky/gpu/launches.hpp"
#include "linalg/common/gpu/teams.hpp"

namespace tilework::linalg::gpu {
namespace {

template <Scalar T>
struct FactorCholesky {
  using K = Number<T>;
  Members<T> matrices;
  FailureSlot failures;

  /// A lane holds a row.
  template <int N>
  TILEWORK_DEVICE void in_registers(const Lanes<N, K>& team, Index k) const {
    const Strided<K> a = member(matrices, k);
    const int i = team.lane, n = static_cast<int>(a.rows);
    int steps = n;
    K row[N];
    TILEWORK_UNROLL
    for (int c = 0; c < N; ++c) row[c] = c <= i && i < n ? a.at(i, c) : K();

    TILEWORK_UNROLL
    for (int j = 0; j < N; ++j) {
      if (j >= team.side) continue;
      const Real<T> pivot = team.shuffle(real(row[j]), j);
      if (j < steps && !(pivot > 0)) steps = j;
      if (j < steps) team.board[i] = row[j] = i == j ? number<K>(std::sqrt(pivot)) : divided(row[j], std::sqrt(pivot));
      team.warp.barrier();
      if (j < steps) {
        TILEWORK_UNROLL
        for (int c = j + 1; c < N; ++c) row[c] = subtract_times(row[j], conj(team.board[c]), row[c]);
      }
      team.warp.barrier();
    }

    TILEWORK_UNROLL
    for (int c = 0; c < N; ++c) {
      if (c <= i && i < n) a.at(i, c) = row[c];
    }
    if (i == 0 && steps < n) failures.of_member(k).record(steps);
  }

  TILEWORK_DEVICE void in_shared_memory(const PanelTeam<K>& crew, Index k) const {
    const Strided<K> a = member(matrices, k);
    crew.for_each_panel(a, true, [&](const Strided<K>& panel, Index first) {
      crew.for_each({0, panel.rows}, {0, panel.cols}, [&](Index i, Index c) {
        if (i < c) return;
        K x = panel.at(i, c);
        for (Index p = 0; p < first; ++p) x = subtract_times(a.at(first + i, p), conj(a.at(first + c, p)), x);
        panel.at(i, c) = x;
      });

      for (Index j = 0; j < panel.cols; ++j) {
        const Real<T> pivot = real(panel.at(j, j));
        if (!(pivot > 0)) {
          if (crew.thread() == 0) failures.of_member(k).record(first + j);
          return false;
        }
        const Real<T> root = std::sqrt(pivot);
        crew.for_each(between(j + 1, panel.rows), [&](Index i) { panel.at(i, j) = divided(panel.at(i, j), root); });
        if (crew.thread() == 0) panel.at(j, j) = number<K>(root);
        crew.for_each(between(j + 1, panel.rows), between(j + 1, panel.cols), [&](Index i, Index c) {
          if (i >= c) panel.at(i, c) = subtract_times(panel.at(i, j), conj(panel.at(c, j)), panel.at(i, c));
        });
      }
      return true;
    });
  }
};

}  // namespace

template <Scalar T>
void factor_cholesky(const Context& context, const Selection& chosen, const Members<T>& a, FailureSlot failures) {
  for_each_member(context, chosen, FactorCholesky<T>{a, failures});
}

TILEWORK_INSTANTIATE(factor_cholesky)

}  // namespace tilework::linalg::gpu
