// The textbook algorithms, with one problem in each SIMD lane.
#include "array/cpu/copy_block.hpp"
#include "linalg/batch/cpu/many.hpp"
#include "linalg/batch/lane_kernels.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {
namespace {

using namespace linalg;

template <Scalar T>
class Problems {
 public:
  HWY_INLINE explicit Problems(const Interleaved<T>& a)
      : rows(a.rows), cols(a.cols), stride(a.stride), data_(reinterpret_cast<Many<T>*>(a.data)) {}

  HWY_INLINE Many<T>& operator()(Index i, Index j) const { return data_[i + j * stride]; }

  const Index rows, cols, stride;

 private:
  Many<T>* data_;
};

template <Scalar T>
HWY_INLINE void record(Mask<T> fails, Index k, PerLane& failures) {
  if (hn::AllFalse(Tag<T>(), fails)) return;
  Real<T> flags[width<T>];
  store<Real<T>>(hn::IfThenElseZero(fails, broadcast<Real<T>>(1)), flags);
  for (Index lane = 0; lane < width<T>; ++lane) {
    if (flags[lane] != 0 && failures[lane] < 0) failures[lane] = static_cast<std::int32_t>(k);
  }
}

/// Calls `move(stored, interleaved)` with real matrices of members by elements, along the members' denser axis.
template <class R, class Element, class Move>
HWY_INLINE void for_each_run(const View<Element, 3>& members, Band band, std::remove_const_t<R>* first, Index stride,
                             const Move& move) {
  using T = std::remove_const_t<Element>;
  const int along = std::abs(members.stride(0)) <= std::abs(members.stride(1)) || members.extent(1) == 1 ? 0 : 1;
  const Indices<2> steps{parts<T> * width<T>, parts<T> * width<T> * stride};
  for (Index k = 0; k < members.extent(1 - along); ++k) {
    const auto [start, count] = (along == 0 ? band : band.transposed()).rows_met(members.extent(along), {k, 1});
    R* const stored =
        reinterpret_cast<R*>(members.data() + k * members.stride(1 - along) + start * members.stride(along));
    for (int p = 0; p < parts<T>; ++p) {
      move(MatrixView<R>(stored + p, {members.extent(2), count},
                         {parts<T> * members.stride(2), parts<T> * members.stride(along)}),
           column_major(first + k * steps[1 - along] + start * steps[along] + p * width<T>, members.extent(2), count,
                        steps[along]));
    }
  }
}

/// The usual case of gathering: a whole group of real matrices, with a contiguous axis that whole blocks cover.
template <RealScalar R>
HWY_INLINE bool gather_by_blocks(const View<const R, 3>& members, R* first, Index stride) {
  const int along = members.stride(0) == 1 ? 0 : 1;
  const Index length = members.extent(along), spacing = members.stride(2);
  if (members.extent(2) != width<R> || members.stride(along) != 1 || length % block_lanes<R> != 0) return false;
  const Index step = (along == 0 ? 1 : stride) * width<R>, across = (along == 0 ? stride : 1) * width<R>;
  for (Index k = 0; k < members.extent(1 - along); ++k) {
    const R* const run = members.data() + k * members.stride(1 - along);
    for (Index i = 0; i < length; i += block_lanes<R>)
      transpose_tile(run + i, spacing, first + k * across + i * step, step);
  }
  return true;
}

template <Scalar T>
void gather(const View<const T, 3>& members, Band band, const Interleaved<T>& a, Index col, Index lane) {
  using R = Real<T>;
  R* const first = a.data + col * a.stride * parts<T> * width<T> + lane;
  if constexpr (RealScalar<T>) {
    if (band.covers(members.extent(0), members.extent(1)) && gather_by_blocks(members, first, a.stride)) return;
  }
  for_each_run<const R>(members, band, first, a.stride,
                        [](const MatrixView<const R>& from, const MatrixView<R>& to) { copy_block(from, to); });
}

template <Scalar T>
void scatter(const View<T, 3>& members, Band band, const Interleaved<T>& a, Index col, Index lane) {
  using R = Real<T>;
  R* const first = a.data + col * a.stride * parts<T> * width<T> + lane;
  for_each_run<R>(members, band, first, a.stride,
                  [](const MatrixView<R>& to, const MatrixView<R>& from) { copy_block<R>(from, to); });
}

template <Scalar T>
HWY_INLINE void exchange_where(Mask<T> mask, Many<T>& x, Many<T>& y) {
  const Many<T> old = x;
  x = x.unless(mask, y);
  y = y.unless(mask, old);
}

/// Finds each lane's pivot in column k, and exchanges its row with row k from column `from` on.
template <Scalar T>
HWY_INLINE void pivot(const Problems<T>& a, Index k, Index from, PerLane* pivots) {
  using R = Real<T>;
  Vec<R> largest = a(k, k).magnitude(), place = zero<R>(), distance = zero<R>();
  for (Index i = k + 1; i < a.rows; ++i) {
    const Vec<R> size = a(i, k).magnitude();
    const Mask<T> is_larger = hn::Gt(size, largest);
    distance = hn::Add(distance, broadcast<R>(1));
    place = hn::IfThenElse(is_larger, distance, place);
    largest = hn::Max(size, largest);
  }
  // With few rows to choose from, it is quicker to visit them all than to move each lane's numbers alone.
  const bool visits_all = a.rows - k <= width<T> + 1;
  for (Index i = k + 1; visits_all && i < a.rows; ++i) {
    const Mask<T> is_pivot = hn::Eq(place, broadcast(static_cast<R>(i - k)));
    for (Index j = from; j < a.cols; ++j) exchange_where(is_pivot, a(k, j), a(i, j));
  }
  if (visits_all && pivots == nullptr) return;

  R places[width<T>];
  store<R>(place, places);
  Index offsets[width<T>];
  for (Index lane = 0; lane < width<T>; ++lane) {
    offsets[lane] = static_cast<Index>(places[lane]) * parts<T> * width<T> + lane;
    if (pivots != nullptr) pivots[k][lane] = static_cast<std::int32_t>(k + static_cast<Index>(places[lane]));
  }
  for (Index j = from; j < a.cols && !visits_all; ++j) {
    for (int p = 0; p < parts<T>; ++p) {
      // As integers, of which a processor can store more at once.
      using Bits __attribute__((may_alias)) = hwy::MakeUnsigned<R>;
      Bits* const row = reinterpret_cast<Bits*>(&a(k, j).part[p]);
      TILEWORK_UNROLL_FULLY
      for (Index lane = 0; lane < width<T>; ++lane) {
        const Bits held = row[lane];
        row[lane] = row[offsets[lane]];
        row[offsets[lane]] = held;
      }
    }
  }
}

/// A panel's rows of U, for this many columns at once, stay in registers while those columns are updated.
template <Scalar T>
constexpr int panel_cols = 4 / parts<T>;
constexpr int cols_together = vector_registers / 8;

template <Scalar T, int Cols = cols_together>
HWY_INLINE void apply_panel(const Problems<T>& a, Index k, Index j) {
  for (; j + Cols <= a.cols; j += Cols) {
    Many<T> u[Cols][panel_cols<T>];
    TILEWORK_UNROLL_FULLY
    for (int c = 0; c < Cols; ++c) {
      TILEWORK_UNROLL_FULLY
      for (int i = 0; i < panel_cols<T>; ++i) {
        u[c][i] = a(k + i, j + c);
        TILEWORK_UNROLL_FULLY
        for (int p = 0; p < i; ++p) u[c][i].subtract_product(a(k + i, k + p), u[c][p]);
        a(k + i, j + c) = u[c][i];
      }
    }
    for (Index i = k + panel_cols<T>; i < a.rows; ++i) {
      Many<T> x[Cols];
      TILEWORK_UNROLL_FULLY
      for (int c = 0; c < Cols; ++c) x[c] = a(i, j + c);
      TILEWORK_UNROLL_FULLY
      for (int p = 0; p < panel_cols<T>; ++p) {
        const Many<T> l = a(i, k + p);
        TILEWORK_UNROLL_FULLY
        for (int c = 0; c < Cols; ++c) x[c].subtract_product(l, u[c][p]);
      }
      TILEWORK_UNROLL_FULLY
      for (int c = 0; c < Cols; ++c) a(i, j + c) = x[c];
    }
  }
  if constexpr (Cols > 1) apply_panel<T, Cols / 2>(a, k, j);
}

/// Rows `rows` of column j −= those of column k, times u.
template <Scalar T>
HWY_INLINE void subtract_column(const Problems<T>& a, Range rows, Index k, Many<T> u, Index j) {
  for (Index i = rows.first; i < rows.end(); ++i) a(i, j).subtract_product(a(i, k), u);
}

template <Scalar T>
void eliminate(const Interleaved<T>& interleaved, PerLane* pivots, PerLane& failures) {
  const Problems<T> a(interleaved);
  const Index n = a.rows;
  failures.fill(-1);
  for (Index first = 0; first < n; first += panel_cols<T>) {
    const bool is_last = first + panel_cols<T> >= n;
    const Index end = is_last ? a.cols : first + panel_cols<T>;
    for (Index k = first; k < std::min(end, n); ++k) {
      pivot(a, k, pivots != nullptr ? 0 : first, pivots);
      const Mask<T> is_zero = hn::Eq(a(k, k).magnitude(), zero<T>());
      record<T>(is_zero, k, failures);
      const Many<T> divisor = a(k, k).unless(is_zero, Many<T>::of(1));
      for (Index i = k + 1; i < n; ++i) a(i, k) = a(i, k).over(divisor);
      for (Index j = k + 1; j < end; ++j) subtract_column(a, {k + 1, n - k - 1}, k, a(k, j), j);
    }
    if (!is_last) apply_panel(a, first, end);
  }
  for (Index k = n - 1; k >= 0; --k) {
    for (Index j = n; j < a.cols; ++j) subtract_column(a, {0, k}, k, a(k, j) = a(k, j).over(a(k, k)), j);
  }
}

/// Takes the earlier columns from `Rows` rows of column j at a time.
template <Scalar T, int Rows = 4>
HWY_INLINE void update_column(const Problems<T>& a, Index i, Index j) {
  for (; i + Rows <= a.rows; i += Rows) {
    Many<T> x[Rows];
    TILEWORK_UNROLL_FULLY
    for (int r = 0; r < Rows; ++r) x[r] = a(i + r, j);
    for (Index k = 0; k < j; ++k) {
      const Many<T> l = a(j, k).conjugated();
      TILEWORK_UNROLL_FULLY
      for (int r = 0; r < Rows; ++r) x[r].subtract_product(a(i + r, k), l);
    }
    TILEWORK_UNROLL_FULLY
    for (int r = 0; r < Rows; ++r) a(i + r, j) = x[r];
  }
  if constexpr (Rows > 1) update_column<T, Rows / 2>(a, i, j);
}

template <Scalar T>
void factor_cholesky(const Interleaved<T>& interleaved, PerLane& failures) {
  const Problems<T> a(interleaved);
  failures.fill(-1);
  for (Index j = 0; j < a.rows; ++j) {
    update_column(a, j, j);
    const Mask<T> fails = hn::Not(hn::Gt(a(j, j).part[0], zero<T>()));
    record<T>(fails, j, failures);
    const Vec<T> root = hn::Sqrt(hn::IfThenElse(fails, broadcast<Real<T>>(1), a(j, j).part[0]));
    (a(j, j) = Many<T>::of(0)).part[0] = root;
    for (Index i = j + 1; i < a.rows; ++i) a(i, j) = a(i, j).over(root);
  }
}

template <Scalar T>
void solve_tridiagonal(const Interleaved<T>& interleaved, PerLane& failures) {
  constexpr Index below = 0, diagonal = 1, above = 2, sides = 3;
  const Problems<T> a(interleaved);
  const Index n = a.rows;
  failures.fill(-1);
  a(n - 1, above) = Many<T>::of(0);
  for (Index k = 0; k + 1 < n; ++k) {
    const Mask<T> exchanges = hn::Gt(a(k, below).magnitude(), a(k, diagonal).magnitude());
    Many<T> fill = Many<T>::of(0);
    exchange_where(exchanges, a(k, diagonal), a(k, below));
    exchange_where(exchanges, a(k, above), a(k + 1, diagonal));
    exchange_where(exchanges, fill, a(k + 1, above));
    record<T>(hn::Eq(a(k, diagonal).magnitude(), zero<T>()), k, failures);
    const Many<T> multiplier = a(k, below).over(a(k, diagonal));
    a(k, below) = fill;
    a(k + 1, diagonal).subtract_product(multiplier, a(k, above));
    a(k + 1, above).subtract_product(multiplier, fill);
    for (Index j = sides; j < a.cols; ++j) {
      exchange_where(exchanges, a(k, j), a(k + 1, j));
      a(k + 1, j).subtract_product(multiplier, a(k, j));
    }
  }
  record<T>(hn::Eq(a(n - 1, diagonal).magnitude(), zero<T>()), n - 1, failures);
  for (Index k = n - 1; k >= 0; --k) {
    for (Index j = sides; j < a.cols; ++j) {
      if (k + 2 < n) a(k, j).subtract_product(a(k, below), a(k + 2, j));
      if (k + 1 < n) a(k, j).subtract_product(a(k, above), a(k + 1, j));
      a(k, j) = a(k, j).over(a(k, diagonal));
    }
  }
}

/// Each lane's largest magnitude in these columns, over the rows before `rows(j)`. A NaN may be dropped.
template <Scalar T, class Rows>
HWY_INLINE Vec<T> largest_in(const Problems<T>& a, Range cols, const Rows& rows) {
  constexpr int chains = 4;  // A maximum must wait for the last one in its chain.
  Vec<T> most[chains]{zero<T>(), zero<T>(), zero<T>(), zero<T>()};
  for (Index j = cols.first; j < cols.end(); ++j) {
    Index i = 0;
    for (; i + chains <= rows(j); i += chains) {
      TILEWORK_UNROLL_FULLY
      for (int k = 0; k < chains; ++k) most[k] = hn::Max(most[k], a(i + k, j).magnitude());
    }
    TILEWORK_UNROLL_FULLY
    for (int k = 0; k < chains - 1; ++k) {
      if (i + k < rows(j)) most[k] = hn::Max(most[k], a(i + k, j).magnitude());
    }
  }
  return hn::Max(hn::Max(most[0], most[1]), hn::Max(most[2], most[3]));
}

template <Scalar T>
void solve_with_probe(const Interleaved<T>& interleaved, const T* probe, PerLane& failures, LaneSizes<T>& sizes) {
  const Problems<T> a(interleaved);
  const Index n = a.rows, last = a.cols - 1;
  for (Index i = 0; i < n; ++i) {
    a(i, last).part[parts<T> - 1] = broadcast(std::imag(probe[i]));
    a(i, last).part[0] = broadcast(std::real(probe[i]));
  }
  const auto all_rows = [n](Index /*j*/) { return n; };
  store(largest_in(a, {0, n}, all_rows), sizes.of_a.data());
  eliminate(interleaved, nullptr, failures);
  store(largest_in(a, {0, n}, [](Index j) { return j + 1; }), sizes.of_u.data());
  store(largest_in(a, {last, 1}, all_rows), sizes.of_probe.data());

  // Back substitution takes every unknown into the first, and so any that is not finite.
  Vec<T> first_unknowns = zero<T>();
  for (Index j = n; j <= last; ++j) first_unknowns = hn::Add(first_unknowns, a(0, j).magnitude());
  store(first_unknowns, sizes.of_x.data());
}

template <Scalar T>
constexpr LaneKernels<T> lane_kernels{
    width<T>, gather<T>, scatter<T>, eliminate<T>, factor_cholesky<T>, solve_tridiagonal<T>, solve_with_probe<T>};

}  // namespace
}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#define PROVIDE(T) TILEWORK_PROVIDE_KERNELS(linalg::LaneKernels<T>, HWY_NAMESPACE::lane_kernels<T>);
TILEWORK_FOR_EACH_SCALAR(PROVIDE)
