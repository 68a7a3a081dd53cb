// A panel of the reduction to tridiagonal form, in three launches for each column. ../tridiagonalize.cpp has the
// method. Each launch leaves partial sums, which the next adds in a fixed order.
#include <tilework/runtime/scratch.hpp>

#include "linalg/common/gpu/scaled_sum.hpp"
#include "linalg/qr/gpu/reflector.hpp"
#include "linalg/spectral/reduction/gpu/launches.hpp"

namespace tilework::linalg::gpu {
namespace {

constexpr int threads = 256, team = 32, teams = threads / team;
/// The product with A is cut into squares of this side.
constexpr int tile = 128;
static_assert(reduction_width < tile, "every step starts in the first square");

/// The step for column j.
template <class K>
struct Step {
  using Block = simt::Block<threads>;

  Strided<K> a, p, scales;
  int j;
  /// Partial sums of squares of the column below its subdiagonal, one from each block of StartColumn.
  ScaledSum<K>* squares;
  /// A·v is the sum of these columns, one for each square.
  Strided<K> parts;
  /// Pᴴ·v
  K* projections;
  Reflector<K>* reflector;
  /// y = A·v for the matrix as it stands, and from each block of FinishProduct a part of yᴴ·v.
  K *y, *y_with_v;

  constexpr int size() const { return static_cast<int>(a.rows); }
  constexpr int starting_blocks() const { return static_cast<int>(simt::blocks_for(a.rows, threads)); }
  constexpr int finishing_blocks() const { return static_cast<int>(simt::blocks_for(a.rows, team)); }

  TILEWORK_DEVICE K element_of_v(const Reflector<K>& h, int i) const {
    return i > j + 1 && i < size() ? h.element(a.at(i, j)) : number<K>(i == j + 1 ? 1 : 0);
  }
};

/// Finishes the w of the step before, takes that step out of column j, and measures the column. A thread has a row.
template <class K>
struct StartColumn : Step<K> {
  using Step<K>::a, Step<K>::p, Step<K>::j, Step<K>::y;
  using typename Step<K>::Block;
  struct Shared {
    typename BlockTeam<K, threads>::Totals totals;
    simt::WarpTotals<ScaledSum<K>, threads> squares;
  };

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const int i = static_cast<int>(block.index()) * threads + block.thread();
    const bool has_row = i >= j && i < this->size(), is_in_panel = 2 * j < p.cols;
    K x = has_row && is_in_panel ? a.at(i, j) : K();
    if (j > 0) {  // w = τ·y − ½·|τ|²·(yᴴ·v)·v
      // Intel's CPU runtime hoists a load that all threads share out of its branch, so the index must stay in range.
      const K tau = this->scales.at((j + p.cols / 2 - 1) % (p.cols / 2)), v = has_row ? p.at(i, 2 * j - 2) : K(),
              own = has_row ? y[i] : K();
      const K first = y[j];
      const K product_with_v = BlockTeam<K, threads>{block, shared.totals}.fold(
          {0, this->finishing_blocks()}, K(), Add(), [&](Index b) { return this->y_with_v[b]; });
      const K weight = scaled(product_with_v, square(tau) / 2);
      const K w = subtract_times(weight, v, tau * own), first_w = tau * first + negated(weight);
      x = subtract_times(v, conj(first_w), x + negated(w));
      if (has_row) p.at(i, 2 * j - 1) = w;
      if (has_row && is_in_panel) a.at(i, j) = x;
    }
    if (!is_in_panel) return;

    const simt::Warp warp = block.warp();
    const int exponent = largest_exponent(warp, i > j ? x : K());
    const RealOf<K> sum = warp.reduce(i > j + 1 ? square(scaled(x, power_of_two<RealOf<K>>(-exponent))) : 0, Add());
    if (warp.lane() == 0) shared.squares[warp.index()] = ScaledSum<K>::of(number<K>(sum), 2 * exponent);
    block.barrier();
    if (block.thread() != 0) return;
    ScaledSum<K> total = shared.squares[0];
    for (int w = 1; w < block.warps(); ++w) total = total + shared.squares[w];
    this->squares[block.index()] = total;
  }
};

/// Multiplies v by the matrix as it is stored, reading each element of the lower triangle once for both its uses. This
/// is where the time goes. The first blocks each multiply v by a column of P instead.
template <class K>
struct Multiply : Step<K> {
  using Step<K>::a, Step<K>::p, Step<K>::j;
  using typename Step<K>::Block;
  /// A team takes some columns of the square, a few at a time, and a lane some rows.
  static constexpr int team_cols = tile / teams, at_once = sizeof(K) <= 8 ? 8 : 4, lane_rows = tile / team;
  static constexpr int resident_blocks = is_pair<K> ? 1 : 2;
  struct Shared {
    /// For the square's rows, and then for its columns.
    K v[2 * tile];
    K row_sums[teams][tile], col_sums[tile];
    typename BlockTeam<K, threads>::Totals totals;
  };

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const int index = static_cast<int>(block.index());
    if (index < 2 * j)
      return project(block, shared, std::min(index, static_cast<int>(p.cols) - 1));  // Clamped as in StartColumn.
    // The order alternates, so that a step starts with what the last has left in the cache.
    const int number = j % 2 == 0 ? index - 2 * j : static_cast<int>(block.grid_size()) - 1 - index;
    int down = static_cast<int>(std::sqrt(2.0F * static_cast<float>(number)));
    while (down * (down + 1) / 2 > number) --down;
    multiply_square(block, shared, down, number - down * (down + 1) / 2);
  }

 private:
  /// Every warp finds it for itself.
  TILEWORK_DEVICE Reflector<K> find_reflector(const simt::Warp& warp) const {
    const K first = a.at(j + 1, j);
    ScaledSum<K> sum = ScaledSum<K>::zero();
    for (int b = warp.lane(); b < this->starting_blocks(); b += warp.lanes()) sum = sum + this->squares[b];
    sum = warp.reduce(sum, Add());
    return {first, real(sum.value()), power_of_two<RealOf<K>>(-sum.exponent / 2)};
  }

  TILEWORK_DEVICE void project(Block block, Shared& shared, int c) const {
    const Reflector<K> h = find_reflector(block.warp());
    K sum{};
    TILEWORK_UNROLL_BY(8)
    for (int i = j + 2 + block.thread(); i < this->size(); i += threads)
      sum = multiply_add(conj(p.at(i, c)), h.element(a.at(i, j)), sum);
    sum = simt::reduce(block, sum, Add(), shared.totals.numbers);
    if (block.thread() == 0) this->projections[c] = sum + conj(p.at(j + 1, c));
  }

  TILEWORK_DEVICE void multiply_square(Block block, Shared& shared, int down, int across) const {
    const simt::Warp warp = block.warp();
    const int thread = block.thread(), lane = thread % team, top = down * tile + lane;
    K row_sums[lane_rows]{};
    [[maybe_unused]] constexpr int unrolled = sizeof(K) <= 8 ? 2 : 1;
    TILEWORK_UNROLL_BY(unrolled)
    for (int batch = 0; batch < team_cols; batch += at_once) {
      const int left = thread / team * team_cols + batch, first_col = across * tile + left;
      const K* const corner = a.data + top + first_col * a.col_stride;
      K x[at_once][lane_rows];
      TILEWORK_UNROLL
      for (int k = 0; k < at_once * lane_rows; ++k) {
        const int c = k / lane_rows, r = k % lane_rows, i = top + r * team;
        x[c][r] = i < this->size() && i >= first_col + c ? corner[c * a.col_stride + r * team] : K();
      }
      if (batch == 0) {  // This overlaps the loads.
        const Reflector<K> h = find_reflector(warp);
        shared.v[thread] = this->element_of_v(h, (thread < tile ? down : across) * tile + thread % tile);
        if (down == 0 && thread == 0) *this->reflector = h;
        block.barrier();
      }

      TILEWORK_UNROLL
      for (int k = 0; k < at_once * lane_rows; ++k) {
        const int c = k / lane_rows, r = k % lane_rows;
        if (top + r * team == first_col + c) x[c][r] = number<K>(real(x[c][r]) / 2);  // Both uses meet the diagonal.
        row_sums[r] = multiply_add(x[c][r], shared.v[tile + left + c], row_sums[r]);
      }
      const K col_sum = transposed_sums<at_once>(warp, [&](int c) {
        K sum{};
        TILEWORK_UNROLL
        for (int r = 0; r < lane_rows; ++r) sum = multiply_add(conj(x[c][r]), shared.v[lane + r * team], sum);
        return sum;
      });
      if (lane < at_once) shared.col_sums[left + lane] = col_sum;
    }
    TILEWORK_UNROLL
    for (int r = 0; r < lane_rows; ++r) shared.row_sums[thread / team][lane + r * team] = row_sums[r];
    block.barrier();

    if (thread < tile) {
      K sum = down == across ? shared.col_sums[thread] : K();
      TILEWORK_UNROLL
      for (int t = 0; t < teams; ++t) sum = sum + shared.row_sums[t][thread];
      this->parts.at(down * tile + thread, across) = sum;
    } else if (down != across) {
      this->parts.at(across * tile + thread - tile, down) = shared.col_sums[thread - tile];
    }
  }
};

/// Stores v, and finds y from the parts and the panel's earlier steps. While it has those it also takes them out of the
/// next column. A block has 32 rows, and each of its teams adds some of their terms.
template <class K>
struct FinishProduct : Step<K> {
  using Step<K>::a, Step<K>::p, Step<K>::j;
  using typename Step<K>::Block;
  struct Shared {
    K products[teams][team], corrections[teams][team];
  };

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const int lane = block.thread() % team, own = block.thread() / team;
    const int i = static_cast<int>(block.index()) * team + lane;
    const bool has_row = i > j && i < this->size(), has_next = 2 * j + 2 < p.cols;
    const Reflector<K> h = *this->reflector;
    const K v = own == 0 ? this->element_of_v(h, i) : K();
    K product{}, correction = own == 0 && has_row && has_next ? a.at(i, j + 1) : K();
    if (has_row) {
      TILEWORK_UNROLL_BY(8)
      for (int s = own; s < this->parts.cols; s += teams) product = product + this->parts.at(i, s);
      TILEWORK_UNROLL_BY(4)
      for (int c = own; c < 2 * j; c += teams) {  // V's columns meet W's, and W's meet V's.
        const K x = p.at(i, c);
        product = subtract_times(x, this->projections[c ^ 1], product);
        correction = subtract_times(x, conj(p.at(j + 1, c ^ 1)), correction);
      }
    }
    shared.products[own][lane] = product;
    shared.corrections[own][lane] = correction;
    block.barrier();
    if (block.warp().index() != 0) return;

    if (own == 0 && has_row) {
      TILEWORK_UNROLL
      for (int t = 1; t < teams; ++t) {
        product = product + shared.products[t][lane];
        correction = correction + shared.corrections[t][lane];
      }
      this->y[i] = product;
      p.at(i, 2 * j) = v;
      a.at(i, j) = i == j + 1 ? h.beta : v;
      if (has_next) a.at(i, j + 1) = correction;
      if (i == j + 1) this->scales.at(j) = h.tau;
    }
    const K product_with_v = block.warp().reduce(conj(product) * v, Add(), team);
    if (block.thread() == 0) this->y_with_v[block.index()] = product_with_v;
  }
};

}  // namespace

template <Scalar T>
void reduce_panel(const Context& context, const MatrixView<T>& a, const MatrixView<T>& p, const VectorView<T>& scales) {
  using K = Number<T>;
  const Index m = a.rows(), squares = divide_up(m, Index{tile}), width = p.cols() / 2;
  const Scratch<ScaledSum<K>> sums(context, divide_up(m, Index{threads}));
  const Scratch<Reflector<K>> reflector(context, 1);
  const Scratch<K> parts(context, squares * squares * tile), projections(context, p.cols());
  const Scratch<K> y(context, m), y_with_v(context, divide_up(m, Index{team}));
  Step<K> step{strided(a),         strided(p),
               strided(scales),    0,
               sums.data(),        {parts.data(), m, squares, 1, squares * tile},
               projections.data(), reflector.data(),
               y.data(),           y_with_v.data()};
  for (;; ++step.j) {
    simt::launch(context, step.starting_blocks(), StartColumn<K>{step});
    if (step.j == width || step.j == m - 1) return;
    simt::launch(context, 2 * step.j + squares * (squares + 1) / 2, Multiply<K>{step});
    simt::launch(context, step.finishing_blocks(), FinishProduct<K>{step});
  }
}

TILEWORK_INSTANTIATE(reduce_panel)

}  // namespace tilework::linalg::gpu
