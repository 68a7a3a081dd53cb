// The QR iteration on a Hessenberg matrix: Francis's double shift for small ones, and for others many shifts at once
// with aggressive early deflation (Braman, Byers and Mathias, 2002).
#include <tilework/array/random.hpp>

#include "linalg/spectral/reduction/reductions.hpp"
#include "linalg/spectral/schur/sweep.hpp"

namespace tilework::linalg {
namespace {

/// Up to this size, aggressive early deflation costs more than it saves.
constexpr Index small = 64;
/// After this many sweeps with no deflation, one sweep uses exceptional shifts, to break any cycle.
constexpr int exceptional_period = 8;
/// After this many, a subdiagonal element need only be negligible beside the whole matrix: bulges cannot pass it.
constexpr int patience = 5 * exceptional_period;
/// After this many, the block gets a random change of basis, since its structure is what stalls it (as when two
/// conjugate pairs nearly coincide).
constexpr int scrambling_period = 4 * patience + 1;

template <Scalar T>
constexpr Real<T> tiny = std::numeric_limits<Real<T>>::min() / ulp<T>;

/// Ahues and Tisseur (1997): the element left of (k, k) must be small beside the gap between its neighbours too.
template <Scalar T>
bool is_negligible(const MatrixView<T>& h, Range block, Index k) {
  const Real<T> below = magnitude(h(k, k - 1));
  Real<T> nearby = magnitude(h(k - 1, k - 1)) + magnitude(h(k, k));
  if (below <= tiny<T>) return true;
  if (nearby == 0)
    nearby =
        (k - 2 >= block.first ? magnitude(h(k - 1, k - 2)) : 0) + (k + 1 < block.end() ? magnitude(h(k + 1, k)) : 0);
  if (below > ulp<T> * nearby) return false;
  const auto [less, more] = std::minmax({below, magnitude(h(k - 1, k))});
  const auto [least, most] = std::minmax({magnitude(h(k, k)), magnitude(h(k - 1, k - 1) - h(k, k))});
  return less * (more / (more + most)) <= std::max(tiny<T>, ulp<T> * least * (most / (more + most)));
}

/// From row i, in a direction that is never the same twice.
template <Scalar T>
ShiftPair<T> exceptional_shifts(const MatrixView<T>& h, Index i, int stalls) {
  const Real<T> size = magnitude(h(i, i - 1)) + magnitude(h(i - 1, i - 2));
  const Complex<T> offset = std::polar<Real<T>>(1, static_cast<Real<T>>(stalls) / 11);
  return {h(i, i) + size * offset, h(i, i) + size * std::conj(offset)};
}

/// Francis's shifts stall midway between two eigenvalues, whose distance is unknown. So each nudge has another size.
template <Scalar T>
ShiftPair<T> nudged(const ShiftPair<T>& shifts, int turn) {
  constexpr int sizes = 8, bits_between = std::numeric_limits<Real<T>>::digits / (2 * sizes) + 1;
  const Real<T> offset = std::ldexp(std::abs(shifts[0]), -1 - turn % sizes * bits_between);
  return {shifts[0] + offset, shifts[1] + offset};
}

/// Pairs up to `count` of the eigenvalues of a Schur form, from the top.
template <Scalar T>
std::vector<ShiftPair<T>> shifts_from(const MatrixView<T>& t, Index count) {
  std::vector<Complex<T>> values(t.rows());
  read_eigenvalues(t, vector_view(values.data(), t.rows()));
  return pair_up<T>(values, count);
}

/// Multiplies what lies outside a window by its Q. What lies outside the block too has products of its own, so that
/// the eigenvalues' bits do not depend on whether it is wanted.
template <Scalar T>
void transform_outside(const Similarity<T>& s, Range block, Range window, const MatrixView<T>& q) {
  const MatrixView<T> cols = s.h.col_range(window.first, window.count),
                      rows = s.h.row_range(window.first, window.count);
  multiply_on_right(s.context, cols.row_range(block.first, window.first - block.first), q);
  if (s.wants_form) {
    multiply_on_right(s.context, cols.row_range(0, block.first), q);
    multiply_on_left(s.context, rows.cols_from(block.end()), q);
  }
  multiply_on_right(s.context, s.z.col_range(window.first, window.count), q);
}

/// The last rows of a block in Schur form. That turns the one element on their left into a column, the spike, and each
/// eigenvalue whose part of the spike is negligible has converged.
template <Scalar T>
class Window {
 public:
  Window(const Similarity<T>& s, Range block, Index size)
      : outer_(s),
        block_(block),
        rows_{block.end() - size, size},
        bordered_(s.context, size + 1, size + 1),
        q_(s.context, size, size),
        inner_{s.context, bordered_.split(1).bottom_right, q_},
        spike_(size < block.count ? s.h(rows_.first, rows_.first - 1) : T{}) {
    unchecked::copy(s.context, in_place(), inner_.h);
    set_identity<T>(s.context, q_);
  }

  Index size() const { return rows_.count; }
  bool converges() const { return iterate_to_schur(inner_, {0, rows_.count}); }

  /// Gathers the eigenvalues that have not converged at the top, those from the bottom first, and returns their form.
  MatrixView<T> sort_out() const {
    Index end = rows_.count;
    for (Index kept = 0; kept < end;) {
      const Index size = std::min(inner_.size_before(end), end - kept);
      if (has_converged({end - size, size})) {
        end -= size;
      } else {
        kept = move_up(inner_, {end - size, size}, kept) ? kept + size : end;
      }
    }
    return inner_.h.block(0, 0, end, end);
  }

  /// Takes a window that is the whole block to a random orthonormal basis.
  void scramble(int seed) const {
    const Context& context = outer_.context;
    const Work<T> scales(context, size()), product(context, size(), size());
    fill_random(context, q_.view(), seed);
    unchecked::qr_factor(context, q_.view(), scales.col(0));
    unchecked::form_q(context, q_.view(), scales.col(0));
    blas::multiply<T>(context, {1, inner_.h, q_, 0, product});
    blas::multiply<T>(context, {1, q_.adjoint(), product, 0, inner_.h});
    put_back(size());
  }

  /// Makes the first `kept` rows and their spike a Hessenberg matrix again, and puts the window back.
  void put_back(Index kept) const {
    const Context& context = outer_.context;
    unchecked::fill(context, bordered_.row(0), 0);
    for (Index i = 0; i < rows_.count; ++i) bordered_(i + 1, 0) = i < kept ? times(spike_, conjugate(q_(0, i))) : T{};
    if (kept > 1) {
      const MatrixView<T> head = bordered_.block(0, 0, kept + 1, kept + 1);
      const Work<T> scales(context, kept + 1);
      reduce_to_hessenberg(context, head, scales.col(0));
      const Reflectors<T> p = below_diagonal(head, scales.col(0));
      unchecked::apply_q(context, p, inner_.h.row_range(0, kept).cols_from(kept), {.transpose = Transpose::adjoint});
      unchecked::apply_q(context, p, q_.col_range(0, kept), {.side = Side::right});
      clear_band(context, head, {.lowest = 2});
    }
    if (rows_.first > block_.first) outer_.h(rows_.first, rows_.first - 1) = bordered_(1, 0);
    unchecked::copy(context, inner_.h, in_place());
    transform_outside<T>(outer_, block_, rows_, q_);
  }

 private:
  MatrixView<T> in_place() const { return outer_.h.block(rows_.first, rows_.first, rows_.count, rows_.count); }

  bool has_converged(Range rows) const {
    const Index i = rows.first, j = rows.end() - 1;
    Real<T> size = magnitude(inner_.h(j, j));
    if (i != j) size += std::sqrt(magnitude(inner_.h(j, i))) * std::sqrt(magnitude(inner_.h(i, j)));
    if (size == 0) size = magnitude(spike_);
    return magnitude(spike_) * std::max(magnitude(q_(0, i)), magnitude(q_(0, j))) <= std::max(tiny<T>, ulp<T> * size);
  }

  const Similarity<T>& outer_;
  Range block_, rows_;
  /// The window, with a row above and the spike on its left.
  Work<T> bordered_, q_;
  Similarity<T> inner_;
  T spike_;
};

/// Deflates what it can, and sweeps unless that was enough to make another look worthwhile.
template <Scalar T>
bool deflate_and_sweep(const Similarity<T>& s, Range block, int stalls) {
  const Index shift_count = std::clamp<Index>(round_up(block.count / 16, 2), 12, 256);
  const Index wanted = 3 * shift_count / 2 * (1 + std::min(stalls / 4, 3));
  const Window<T> window(s, block, block.count <= small ? block.count : std::min(wanted, block.count / 2));
  if (!window.converges()) return false;
  const MatrixView<T> left = window.sort_out();
  const Index found = window.size() - left.rows();
  std::vector<ShiftPair<T>> shifts = shifts_from(left, shift_count);
  if (found > 0) window.put_back(left.rows());
  constexpr Index enough_percent = 14;
  if (100 * found > enough_percent * window.size()) return true;

  block.count -= found;
  for (Index k = 0; stalls % exceptional_period == 0 && k < std::ssize(shifts); ++k) {
    shifts[k] = exceptional_shifts(s.h, block.end() - 1 - 2 * k, stalls);
  }
  sweep<T>(s, block, shifts);
  return true;
}

}  // namespace

template <Scalar T>
bool iterate_to_schur(const Similarity<T>& s, Range block) {
  const Index most_stalls = 30 * std::clamp<Index>(block.count, 20, small);
  for (int stalls = 0; block.count > 0;) {
    Index first = block.end() - 1;
    const Real<T> floor =
        stalls < patience ? 0 : ulp<T> * largest_part<T>(s.h.block(block.first, block.first, block.count, block.count));
    while (first > block.first && magnitude(s.h(first, first - 1)) > floor && !is_negligible(s.h, block, first))
      --first;
    if (first > block.first) s.h(first, first - 1) = 0;
    const Range active{first, block.end() - first};
    if (active.count <= 2) {
      if (active.count == 2) standardize(s, first);
      block.count -= active.count;
      stalls = 0;
    } else if (++stalls > most_stalls) {
      return false;
    } else if (stalls % scrambling_period == 0) {
      Window<T>(s, active, active.count).scramble(stalls);
    } else if (s.h.rows() > small) {
      if (!deflate_and_sweep(s, active, stalls)) return false;
    } else {
      const Index row = stalls % (2 * exceptional_period) == 0 ? first + 2 : active.end() - 1;
      ShiftPair<T> shifts = francis_shifts(s.h, active.end());
      if (stalls % exceptional_period == 0) {
        const int turn = stalls / exceptional_period;
        shifts = stalls < patience || turn % 3 == 0 ? exceptional_shifts(s.h, row, stalls) : nudged<T>(shifts, turn);
      }
      sweep<T>(s, active, {&shifts, 1});
    }
  }
  return true;
}

TILEWORK_INSTANTIATE(iterate_to_schur)

}  // namespace tilework::linalg
