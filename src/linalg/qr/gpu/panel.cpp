// A panel of QR, in leaves of one launch each. A leaf also gives Y = V·T, so that two products apply it.
#include "linalg/common/gpu/cooperative_leaf.hpp"
#include "linalg/common/gpu/scaled_sum.hpp"
#include "linalg/common/work.hpp"
#include "linalg/qr/gpu/launches.hpp"
#include "linalg/qr/gpu/reflector.hpp"

namespace tilework::linalg::gpu {
namespace {

/// A step needs one exchange: of the inner products, below the diagonal, of its column with every column. Those with
/// later columns give the update, that with itself the reflector, and those with finished ones Vᴴ·V.
template <class K>
struct FactorQrLeaf {
  using R = RealOf<K>;
  using Row = LeafRow<K>;
  using Sum = ScaledSum<K>;
  using Block = simt::Block<leaf_threads>;
  static constexpr int resident_blocks = resident_leaf_blocks<K>;
  /// Each group of threads has one thread for each column.
  static constexpr int groups = Block::threads / Row::size;

  struct Shared {
    Sum of_rows[groups][Row::size], of_blocks[groups][Row::size];
    alignas(16) K diagonal_row[Row::size];
    alignas(16) K weights[Row::size];
    simt::Slots<Reflector<K>, 1> reflector;
    /// Row j has the scale of vector j, then its inner products with the later vectors, and then zeros.
    alignas(16) K gram[Row::size][Row::size];
  };

  Strided<K> a, scales;
  /// These have the leaf's shape, or no data. V is written with its zeros and ones.
  Strided<K> v, y;
  std::uint32_t rounds_before;
  /// A row of slots for each block, and then one for the row on the diagonal.
  simt::Mailbox<Sum> mail;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const simt::Warp warp = block.warp();
    const int i = static_cast<int>(block.index()) * Block::threads + block.thread(), steps = static_cast<int>(a.cols);
    const int group = block.thread() / Row::size, column = block.thread() % Row::size;
    Row row(a, i);

    TILEWORK_UNROLL_BY(1)
    for (int j = 0; j < steps; ++j) {
      const int exponent = largest_exponent(warp, i >= j ? row.items[0] : K());
      const R unit = power_of_two<R>(-exponent);
      const K x = i > j ? scaled(row.items[0], unit) : K();
      const K product = transposed_sums<Row::size>(warp, [&](int c) { return conj(x) * (c == 0 ? x : row.items[c]); });
      shared.of_rows[group][column] = Sum::of(product, column == 0 ? 2 * exponent : exponent);
      if (i == j) row.copy_to(shared.diagonal_row);
      block.barrier();
      if (block.grid_size() > 1) exchange(block, shared, rounds_before + j + 1);
      if (warp.index() == 0) reflect(block, shared, j);
      block.barrier();

      const Reflector<K>& h = shared.reflector[0];
      const K element = i == j ? number<K>(1) : h.element(row.items[0]);
      if (i >= j) {
        row.subtract_and_rotate(element, shared.weights, i == j ? h.beta : element);
      } else {
        row.rotate(row.items[0]);
      }
    }

    row.complete_rotation(steps);
    if (i >= a.rows) return;
    row.store(a, i);
    if (v.data != nullptr) store_v_and_y(row, i, shared);
  }

 private:
  /// In a fixed order, so that every block finds the same bits.
  TILEWORK_DEVICE static Sum total_of(const Sum (&sums)[groups][Row::size], int c) {
    static_assert(groups == 8);
    return ((sums[0][c] + sums[1][c]) + (sums[2][c] + sums[3][c])) +
           ((sums[4][c] + sums[5][c]) + (sums[6][c] + sums[7][c]));
  }

  TILEWORK_DEVICE void exchange(Block block, Shared& shared, std::uint32_t round) const {
    constexpr int at_once = 4;
    const int column = block.thread() % Row::size, diagonal_slots = static_cast<int>(block.grid_size()) * Row::size;
    const int own = static_cast<int>(block.index());
    if (block.thread() < Row::size) mail.send(block, round, own * Row::size + column, total_of(shared.of_rows, column));
    if (own == 0 && block.thread() / Row::size == 1)
      mail.send(block, round, diagonal_slots + column, Sum::of(shared.diagonal_row[column], 0));
    block.warp().barrier();

    Sum sum = Sum::zero();
    const int end = diagonal_slots + (own == 0 ? 0 : Row::size);
    for (int first = block.thread(); first < end; first += at_once * Block::threads) {
      const auto received = mail.template receive<at_once>(block, round, first, Block::threads, end);
      TILEWORK_UNROLL
      for (int k = 0; k < at_once; ++k) {
        const int slot = first + k * Block::threads;
        if (slot < diagonal_slots) sum = sum + received[k];
        if (slot >= diagonal_slots && slot < end) shared.diagonal_row[column] = received[k].value();
      }
    }
    shared.of_blocks[block.thread() / Row::size][column] = sum;
    block.barrier();
  }

  /// For one warp, in which a lane has a column.
  TILEWORK_DEVICE void reflect(Block block, Shared& shared, int j) const {
    const simt::Warp warp = block.warp();
    const int c = warp.lane() % Row::size, unfinished = Row::size - j;
    const Sum product = total_of(block.grid_size() > 1 ? shared.of_blocks : shared.of_rows, c);
    const Sum squares = warp.shuffle(product, 0);
    const Reflector<K> h(shared.diagonal_row[0], real(squares.value()), power_of_two<R>(-squares.exponent / 2));
    const K with_v = multiply_add(conj(h.factor), product.value(), shared.diagonal_row[c]);  // vᴴ·column
    if (warp.lane() >= Row::size) return;
    shared.weights[c] = c < unfinished ? conj(h.tau) * with_v : K();
    if (const int earlier = c - unfinished; earlier >= 0) {
      shared.gram[earlier][j - earlier] = conj(with_v);
      shared.gram[j][c] = K();
    }
    if (c != 0) return;
    shared.reflector[0] = h;
    shared.gram[j][0] = h.tau;
    if (block.index() == 0) scales.at(j) = h.tau;
  }

  /// yⱼ = τⱼ·(vⱼ − Σ yₖ·vₖᴴ·vⱼ) over k < j (Bischof and Van Loan, 1987).
  TILEWORK_DEVICE void store_v_and_y(Row& row, int i, const Shared& shared) const {
    TILEWORK_UNROLL
    for (int c = 0; c < Row::size; ++c) row.items[c] = c < i ? row.items[c] : number<K>(c == i ? 1 : 0);
    row.store(v, i);
    TILEWORK_UNROLL_BY(1)
    for (const auto& products : shared.gram) {
      const K element = row.items[0] * products[0];
      row.subtract_and_rotate(element, products, element);
    }
    row.store(y, i);
  }
};

}  // namespace

template <Scalar T>
bool factor_qr_panel(const Context& context, const MatrixView<T>& a, const VectorView<T>& scales) {
  using Kernel = FactorQrLeaf<Number<T>>;
  using Mail = decltype(Kernel::mail);
  if (!can_cooperate<Kernel>(context, a.rows())) return false;
  const int slots = (leaf_blocks(a.rows()) + 1) * leaf_cols;
  const MailboxMemory memory(context, a.rows() <= leaf_threads ? 0 : Mail::words_for(slots));
  const Index widest = a.cols() > leaf_cols ? leaf_cols : 0;
  const Work<T> all_v(context, a.rows(), widest), all_y(context, a.rows(), widest), all_w(context, widest, a.cols());

  for (Index first = 0; first < a.cols(); first += leaf_cols) {
    const MatrixView<T> rest = a.split(first).bottom_right;
    const Index k = std::min(Index{leaf_cols}, rest.cols());
    const MatrixView<T> c = rest.cols_from(k);
    const MatrixView<T> v = c.empty() ? MatrixView<T>() : all_v.rows_from(first);
    const MatrixView<T> y = c.empty() ? MatrixView<T>() : all_y.rows_from(first);
    launch_leaf(context, rest.rows(),
                Kernel{strided(rest.col_range(0, k)), strided(scales.rows_from(first)), strided(v), strided(y),
                       static_cast<std::uint32_t>(first), Mail(memory.data(), slots)});
    if (c.empty()) break;
    const MatrixView<T> w = all_w.col_range(0, c.cols());
    blas::multiply<T>(context, {1, y.adjoint(), c, 0, w});  // W = Tᴴ·Vᴴ·C
    blas::multiply<T>(context, {-1, v, w, 1, c});           // C −= V·W
  }
  return true;
}

TILEWORK_INSTANTIATE(factor_qr_panel)

}  // namespace tilework::linalg::gpu
