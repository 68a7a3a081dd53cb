// Householder QR of small matrices, and of a tall leaf.
#include "linalg/common/gpu/tall.hpp"
#include "linalg/qr/gpu/launches.hpp"
#include "linalg/qr/gpu/reflector.hpp"

namespace tilework::linalg::gpu {
namespace {

template <Scalar T>
struct FactorQr {
  using K = Number<T>;
  Members<T> matrices, all_scales;

  /// A lane holds a column, so that every inner product is its own.
  template <int N>
  TILEWORK_DEVICE void in_registers(const Lanes<N, K>& team, Index k) const {
    const Strided<K> a = member(matrices, k);
    const int c = team.lane, rows = static_cast<int>(a.rows), steps = static_cast<int>(std::min(a.rows, a.cols));
    const int own_rows = c < a.cols ? rows : 0;
    const Index stride = a.row_stride;
    K* own = a.data + (own_rows > 0 ? c * a.col_stride : 0);
    K column[N];
    TILEWORK_UNROLL
    for (int i = 0; i < N; ++i) column[i] = i < own_rows ? own[i * stride] : K();

    // Each step retires the first row and moves the others up, so that this loop need not be unrolled.
    TILEWORK_UNROLL_BY(1)
    for (int j = 0; j < team.side; ++j) {
      if (c == j && j < steps) {
        TILEWORK_UNROLL
        for (int i = 0; i < N; ++i) team.board[i] = column[i];
      }
      team.warp.barrier();
      const K tau = reflect(team, j < steps);
      if (c == j && j < steps) {
        member(all_scales, k).at(j) = tau;
        TILEWORK_UNROLL
        for (int i = 0; i < N; ++i) column[i] = team.board[i];
      }
      K product = column[0];
      if (c > j && j < steps) {
        TILEWORK_UNROLL
        for (int i = 1; i < N; ++i) product = multiply_add(conj(team.board[i]), column[i], product);
      }
      if (sizeof(column) > 256) team.warp.barrier();  // Or the compiler would keep v in registers too, and spill.
      if (c > j && j < steps) {
        const K weight = conj(tau) * product;
        column[0] = column[0] + negated(weight);
        TILEWORK_UNROLL
        for (int i = 1; i < N; ++i) column[i] = subtract_times(team.board[i], weight, column[i]);
      }
      team.warp.barrier();
      if (j < own_rows) *own = column[0];
      own += stride;
      TILEWORK_UNROLL
      for (int i = 0; i < N; ++i) column[i] = i + 1 < N ? column[(i + 1) % N] : K();
    }
  }

  /// Overwrites the column on the board with β and the rest of v, and returns τ. Here a lane takes one element.
  template <int N>
  TILEWORK_DEVICE static K reflect(const Lanes<N, K>& team, bool has_column) {
    const K x = has_column ? team.board[team.lane] : K();
    const Real<T> unit = unit_for(team.reduce(larger_part(x), Larger()));
    const Reflector<K> h(team.shuffle(x, 0), team.reduce(team.lane > 0 ? square(scaled(x, unit)) : 0, Add()), unit);
    team.board[team.lane] = team.lane == 0 ? h.beta : h.element(x);
    team.warp.barrier();
    return h.tau;
  }

  TILEWORK_DEVICE void in_shared_memory(const PanelTeam<K>& crew, Index k) const {
    const Strided<K> a = member(matrices, k), scales = member(all_scales, k);
    const simt::Warp warp = crew.warp();
    // Reflector p, whose vector is below row p of `v`. A warp takes a column.
    const auto apply = [&](const Strided<K>& v, K tau, Index p, const Strided<K>& panel) {
      const auto element = [&](Index i) { return i == p ? number<K>(1) : v.at(i); };
      for (Index c = warp.index(); c < panel.cols; c += crew.warps()) {
        const K weight =
            conj(tau) * sum_over(warp, between(p, a.rows), [&](Index i) { return conj(element(i)) * panel.at(i, c); });
        for (Index i = p + warp.lane(); i < a.rows; i += warp.lanes())
          panel.at(i, c) = subtract_times(element(i), weight, panel.at(i, c));
      }
      crew.barrier();
    };
    crew.for_each_panel(a, false, [&](const Strided<K>& panel, Index first) {
      for (Index p = 0; p < std::min(first, a.rows); ++p) apply(a.col(p), scales.at(p), p, panel);
      for (Index j = first; j < std::min(first + panel.cols, a.rows); ++j) {
        const K tau = make_reflector(crew, panel.block(j, j - first, a.rows - j, 1));
        if (crew.thread() == 0) scales.at(j) = tau;
        apply(panel.col(j - first), tau, j, panel.cols_from(j - first + 1));
      }
      return true;
    });
  }
};

/// Partial inner products over one block's rows below the diagonal. `with[c]` is that of the next column, scaled by
/// `unit`, with the later column c. The next column's own entry is its squared length after that scaling.
template <class K>
struct Products {
  RealOf<K> unit;
  K with[leaf_cols];
};

template <class K>
struct ReflectColumn : TallStep<K, Products<K>> {
  using Step = TallStep<K, Products<K>>;
  using R = RealOf<K>;
  using Step::a, Step::j, Step::read, Step::written;
  using typename Step::Block;
  struct Shared {
    K weights[leaf_cols];
    typename BlockTeam<K, Block::threads>::Totals totals;
  };
  Strided<K> scales;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const BlockTeam<K, Block::threads> crew{block, shared.totals};
    if (j >= 0) reflect(crew, shared.weights);
    if (j + 1 == a.cols) return;

    const Range below = this->rows_from(block, j + 2);
    const R unit = unit_for(crew.fold(below, R(), Larger(), [&](Index i) { return larger_part(a.at(i, j + 1)); }));
    Products<K>& products = written->of_block[block.index()];
    const simt::Warp warp = block.warp();
    for (Index c = j + 1 + warp.index(); c < a.cols; c += block.warps()) {
      const K product = sum_over(warp, below, [&](Index i) {
        return conj(scaled(a.at(i, j + 1), unit)) * scaled(a.at(i, c), c == j + 1 ? unit : 1);
      });
      if (warp.lane() == 0) products.with[c] = product;
    }
    if (block.thread() == 0) products.unit = unit;
    this->save_next_row(block);
  }

  TILEWORK_DEVICE void reflect(const BlockTeam<K, Block::threads>& crew, K* weights) const {
    const Range blocks{0, crew.grid_size()};
    // Intel's runtime for CPUs makes this load even when j is −1, so the mask keeps it within the row.
    const K first = read->next_row[j & (leaf_cols - 1)];
    const R unit = 1 / crew.fold(blocks, 1 / unit_for(larger_part(first)), Larger(),
                                 [&](Index b) { return 1 / read->of_block[b].unit; });
    const auto product = [&](Index b, Index c) {
      return scaled(read->of_block[b].with[c], unit / read->of_block[b].unit);
    };
    const Reflector<K> h(
        first,
        crew.fold(blocks, R(), Add(), [&](Index b) { return real(product(b, j)) * (unit / read->of_block[b].unit); }),
        unit);
    if (crew.index() == 0 && crew.thread() == 0) scales.at(j) = h.tau;

    const simt::Warp warp = crew.warp();
    for (Index c = j + 1 + warp.index(); c < a.cols; c += crew.warps()) {  // τ̄·vᴴ·A
      const K sum = sum_over(warp, blocks, [&](Index b) { return product(b, c); });
      if (warp.lane() == 0) weights[c] = conj(h.tau) * multiply_add(conj(h.factor), sum, read->next_row[c]);
    }
    crew.barrier();

    crew.for_each(this->rows_from(crew, j), [&](Index i) {
      const K v = i == j ? number<K>(1) : h.element(a.at(i, j));
      a.at(i, j) = i == j ? h.beta : v;
      this->subtract(i, v, weights);
    });
  }
};

}  // namespace

template <Scalar T>
void factor_qr(const Context& context, const Selection& chosen, const Members<T>& a, const Members<T>& scales) {
  for_each_member(context, chosen, FactorQr<T>{a, scales});
}

template <Scalar T>
void factor_qr_leaf(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales) {
  if (fits_one_block(a)) return factor_qr<T>(context, {.side = a.rows()}, a, scales);
  take_steps(context, ReflectColumn<Number<T>>{{strided(a)}, strided(scales)});
}

TILEWORK_INSTANTIATE(factor_qr)
TILEWORK_INSTANTIATE(factor_qr_leaf)

}  // namespace tilework::linalg::gpu
