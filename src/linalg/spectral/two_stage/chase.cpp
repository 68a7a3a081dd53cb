// The second stage. Sweep s makes column or row s final. Its reflector makes a bulge, of which each further step
// zeros only the first column or row: the rest is left for later sweeps.
#include "linalg/common/columns.hpp"
#include "linalg/spectral/two_stage/two_stage.hpp"
#include "runtime/spin.hpp"

namespace tilework::linalg {
namespace {

constexpr Index width = stage_bandwidth;
/// A triangle is updated in rectangles of so many columns, which spill over its diagonal.
constexpr Index spill = 8;

/// I − τ·v·vᴴ, of at most `width` rows.
template <Scalar T>
struct ShortReflector {
  /// Becomes the one that zeros all of x but its first element, and does so. For a row, it acts on the right.
  void annihilate(const Context& context, const VectorView<T>& x, bool is_row) {
    size = x.size();
    for (Index i = 0; i < size; ++i) v[i] = is_row ? conjugate(std::exchange(x(i), 0)) : std::exchange(x(i), 0);
    tau = make_reflector(context, size, v.data());
    x(0) = std::exchange(v[0], 1);
  }

  /// A = Hᴴ·A
  void on_left(const Columns<T>& columns, const MatrixView<T>& a) const {
    std::array<T, width> w;
    columns.project(a, v.data(), w.data());
    columns.add_outer(-conjugate(tau), v.data(), w.data(), a);
  }

  /// A = A·H
  void on_right(const Columns<T>& columns, const MatrixView<T>& a) const {
    std::array<T, width> w{};
    columns.add(a, v.data(), w.data());
    columns.add_outer(-tau, w.data(), v.data(), a);
  }

  /// A = Hᴴ·A·H, in the lower triangle.
  void on_both_sides(const Context& context, const Columns<T>& columns, const MatrixView<T>& a) const {
    std::array<T, width> w{};
    runtime::kernels<FusedKernels<T>>(context).add_hermitian(a, v.data(), w.data());
    columns.scale(size, tau, w.data());
    columns.add_scaled(size, times(tau, columns.inner(size, w.data(), v.data())) / Real<T>{-2}, v.data(), w.data());
    for_each_block({0, size}, spill, [&](Range cols) {
      const MatrixView<T> part = a.block(cols.first, cols.first, size - cols.first, cols.count);
      columns.add_outer(-1, &v[cols.first], &w[cols.first], part);
      columns.add_outer(-1, &w[cols.first], &v[cols.first], part);
    });
  }

  std::span<const T> vector() const { return std::span(v).first(size); }

  std::array<T, width> v;
  Index size = 0;
  T tau = 0;
};

/// Calls `step(sweep, k, previous, rows, reflector)` for every step, where `rows` are those of its reflectors, and
/// `previous` those of the step before. Each sweep keeps one reflector from step to step.
///
/// A step must follow the next step of the sweep before. A thread takes a few sweeps down the band together, so that
/// each block is fetched once for them all. The groups are claimed in order, so the one that another waits for is
/// running.
template <Scalar T>
void run_sweeps(const Context& context, Index n,
                FunctionRef<void(Index, Index, Range, Range, ShortReflector<T>&)> step) {
  constexpr Index together = 2 * Diamond<T>::width, groups_per_poll = 32;
  const Index groups = divide_up(n - 1, together);
  std::vector<std::atomic<Index>> steps_done(groups);  // By each group's last sweep.
  const auto run_group = [&](Index group) {
    std::array<ShortReflector<T>, together> reflectors;
    const Index first = group * together;
    for (Index turn = 0; turn < divide_up(n - 1 - first, width) + together; ++turn) {
      if (group > 0) runtime::wait_until([&] { return steps_done[group - 1] >= turn + 2; });
      for (Index s = 0; s < std::min(together, turn + 1); ++s) {
        const Index sweep = first + s, k = turn - s, top = sweep + 1 + k * width;
        const Range previous = k == 0 ? Range{sweep, 1} : Range{top - width, width};
        if (top < n) step(sweep, k, previous, {top, std::min(width, n - top)}, reflectors[s]);
      }
      steps_done[group].store(turn + 2 - together, std::memory_order_release);
    }
    steps_done[group] = std::numeric_limits<Index>::max();
  };
  for_each_block({0, groups}, groups_per_poll, [&](Range some) {
    runtime::poll(context);  // A group that threw would leave the next one waiting.
    parallel_for(detail::usable_threads(context), some.count, [&](Index k) { run_group(some.first + k); });
  });
}

/// A copy of a band, with room for so many diagonals above and below the main one.
template <Scalar T>
class BandCopy : private Work<T> {
 public:
  BandCopy(const Context& context, const MatrixView<const T>& a, Band band, Index above, Index below)
      : Work<T>(context, above + below + 1, a.cols()),
        matrix(this->pointer(above, 0), a.extents(), {1, this->col_stride() - 1}) {
    unchecked::fill<T>(context, this->view(), 0);
    copy_band(context, a, matrix, band);
  }

  TwoDiagonals diagonals(Triangle triangle) const {
    TwoDiagonals result(matrix.cols());
    for (Index j = 0; j < matrix.cols(); ++j) {
      result.main[j] = std::real(matrix(j, j));
      if (j > 0) result.off[j - 1] = std::real(triangle == Triangle::lower ? matrix(j, j - 1) : matrix(j - 1, j));
    }
    return result;
  }

  const MatrixView<T> matrix;
};

template <Scalar T>
MatrixView<T> block_at(const MatrixView<T>& a, Range rows, Range cols) {
  return a.block(rows.first, cols.first, rows.count, cols.count);
}

}  // namespace

template <Scalar T>
TwoDiagonals chase_to_tridiagonal(const Context& context, const MatrixView<const T>& a, const ChaseReflectors<T>& q) {
  const Columns<T> columns(context);
  const BandCopy<T> band(context, a, {0, width}, spill, 2 * width - 1);
  run_sweeps<T>(context, a.rows(), [&](Index sweep, Index k, Range previous, Range rows, ShortReflector<T>& h) {
    const MatrixView<T> bulge = block_at(band.matrix, rows, previous);
    if (k > 0) h.on_right(columns, bulge);
    h.annihilate(context, bulge.col(0), false);
    h.on_left(columns, bulge.cols_from(1));
    h.on_both_sides(context, columns, block_at(band.matrix, rows, rows));
    q.record(sweep, k, h.vector(), h.tau);
  });
  return band.diagonals(Triangle::lower);
}

template <Scalar T>
TwoDiagonals chase_to_bidiagonal(const Context& context, const MatrixView<const T>& a, const ChaseReflectors<T>& q,
                                 const ChaseReflectors<T>& conjugate_p) {
  const Columns<T> columns(context);
  const BandCopy<T> band(context, a, {-width, 0}, 2 * width - 1, width - 1);
  run_sweeps<T>(context, a.rows(), [&](Index sweep, Index k, Range previous, Range rows, ShortReflector<T>& h) {
    const MatrixView<T> above = block_at(band.matrix, previous, rows), square = block_at(band.matrix, rows, rows);
    if (k > 0) h.on_left(columns, above);
    h.annihilate(context, above.row(0), true);
    const T first = above(0, 0);  // Whole columns are quicker, so the finished row is changed too, and then restored.
    h.on_right(columns, above);
    for (Index j = 0; j < rows.count; ++j) above(0, j) = j == 0 ? first : T{};
    h.on_right(columns, square);
    conjugate_p.record(sweep, k, h.vector(), h.tau, true);

    h.annihilate(context, square.col(0), false);
    h.on_left(columns, square.cols_from(1));
    q.record(sweep, k, h.vector(), h.tau);
  });
  return band.diagonals(Triangle::upper);
}

TILEWORK_INSTANTIATE(chase_to_tridiagonal)
TILEWORK_INSTANTIATE(chase_to_bidiagonal)

}  // namespace tilework::linalg
