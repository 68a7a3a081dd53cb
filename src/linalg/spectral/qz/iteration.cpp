// The QZ iteration, which is the QR iteration on A·B⁻¹ without that matrix. A large block takes many shifts at once,
// with aggressive early deflation (Kågström and Kressner, 2006).
#include <tilework/array/random.hpp>

#include "linalg/qr/householder.hpp"
#include "linalg/spectral/qz/qz.hpp"
#include "linalg/spectral/schur/sweep.hpp"

namespace tilework::linalg {
namespace {

/// Up to this size, aggressive early deflation costs more than it saves.
constexpr Index small = 48;
/// After this many sweeps with no deflation, one uses exceptional shifts, to break any cycle.
constexpr int exceptional_period = 10;
/// After this many, a subdiagonal element need only be negligible beside the whole matrix.
constexpr int patience = 3 * exceptional_period;
/// After this many, the block gets random bases, since its structure is what stalls it.
constexpr int scrambling_period = 3 * patience + 1;

/// The first two columns of A·B⁻¹, for some rows of both from i on.
template <Scalar T>
struct Quotient {
  Quotient(const Equivalence<T>& e, Index i, Index rows) {
    for (Index k = 0; k < rows; ++k) {
      matrix(k, 0) = e.a(i + k, i) / e.b(i, i);
      matrix(k, 1) = (e.a(i + k, i + 1) - times(matrix(k, 0), e.b(i, i + 1))) / e.b(i + 1, i + 1);
    }
  }

  std::array<T, 6> storage{};
  const MatrixView<T> matrix = column_major(storage.data(), 3, 2);
};

template <Scalar T>
void sweep_pencil(const Equivalence<T>& e, Range block, std::span<const ShiftPair<T>> shifts) {
  const auto& kernel = runtime::kernels<SchurKernels<T>>(e.context);
  const Scratch<Step<T>> steps(e.context, 2 * most_steps_in_window);
  Step<T>*const left = steps.data(), *const right = left + most_steps_in_window;
  const auto chase = [&](Index bulge, Range window, Range run, Index taken) {
    const bool is_new = run.first == block.first;
    auto start = is_new ? first_column(Quotient<T>(e, run.first, 3).matrix, shifts[bulge]) : std::array<T, 3>{};
    if (!std::ranges::all_of(start, is_finite<T>))
      start = {};  // An earlier bulge has brought up an infinite eigenvalue.
    kernel.chase_pencil(e.a, e.b, window, block.end(), run, is_new ? start.data() : nullptr, left + taken,
                        right + taken);
  };
  for_each_window(block, std::ssize(shifts), chase, [&](Range window, std::span<const Range> runs) {
    const Range above = e.above(block, window), beside = e.beside(block, window);
    const auto rows_of = [&](const MatrixView<T>& m) {
      return m.block(window.first, beside.first, window.count, beside.count).transposed();
    };
    const auto cols_of = [&](const MatrixView<T>& m) {
      return m.block(above.first, window.first, above.count, window.count);
    };
    replay_outside<T>(e.context, runs,
                      {{rows_of(e.a), left, true},
                       {rows_of(e.b), left, true},
                       {e.q.col_range(window.first, window.count), left},
                       {cols_of(e.a), right},
                       {cols_of(e.b), right},
                       {e.z.col_range(window.first, window.count), right}});
  });
}

/// Rotations of neighbouring rows and columns of an unreduced block, which has at most one bulge.
template <Scalar T>
class BlockRotations {
 public:
  BlockRotations(const Equivalence<T>& e, Range block)
      : e_(e), block_(block), top_(e.above(block, block).first), end_(e.beside(block, block).end()) {}

  void rotate_rows(Index i, const Givens<T>& g) const {
    for (Index j = std::max(i - 1, block_.first); j < end_; ++j) {
      g.on_left(*e_.a.pointer(i, j), *e_.a.pointer(i + 1, j));
      g.on_left(*e_.b.pointer(i, j), *e_.b.pointer(i + 1, j));
    }
    rotate(e_.q, i, g);
  }

  /// Zeros element (i, j) of A or B with the next column.
  void clear(const MatrixView<T>& matrix, Index i, Index j) const {
    const Givens<T> g = clearing_first(matrix(i, j), matrix(i, j + 1));
    rotate(e_.a.row_range(top_, std::min(j + 3, block_.end()) - top_), j, g);
    rotate(e_.b.row_range(top_, j + 2 - top_), j, g);
    rotate(e_.z, j, g);
    matrix(i, j) = 0;
    matrix(i, j + 1) = g.r;
  }

 private:
  static void rotate(const MatrixView<T>& matrix, Index j, Givens<T> g) {
    if (matrix.rows() == 0) return;
    T *const x = matrix.pointer(0, j), *const y = matrix.pointer(0, j + 1);
    for (Index row = 0; row < matrix.rows(); ++row) g.on_right(x[row], y[row]);
  }

  const Equivalence<T>& e_;
  Range block_;
  Index top_, end_;
};

/// Splits off the infinite eigenvalue of a zero at k on B's diagonal: at the top if it is there, or else at the bottom.
template <Scalar T>
void chase_zero(const Equivalence<T>& e, Range block, Index k) {
  const BlockRotations<T> rotations(e, block);
  e.b(k, k) = 0;
  if (k == block.first) {
    rotations.rotate_rows(k, {e.a(k, k), e.a(k + 1, k)});
    e.a(k + 1, k) = 0;
    return;
  }
  for (Index i = k; i + 1 < block.end(); ++i) {
    rotations.rotate_rows(i, {e.b(i, i + 1), e.b(i + 1, i + 1)});
    e.b(i + 1, i + 1) = 0;
    rotations.clear(e.a, i + 1, i - 1);
  }
  rotations.clear(e.a, block.end() - 1, block.end() - 2);
}

/// One step with one shift.
template <Scalar T>
void sweep_by_rotations(const Equivalence<T>& e, Range block, T shift) {
  const BlockRotations<T> rotations(e, block);
  for (Index i = block.first; i + 1 < block.end(); ++i) {
    if (i == block.first) {
      rotations.rotate_rows(i, {e.a(i, i) - times(shift, e.b(i, i)), e.a(i + 1, i)});
    } else {
      const Givens<T> g(e.a(i, i - 1), e.a(i + 1, i - 1));
      rotations.rotate_rows(i, g);
      e.a(i, i - 1) = g.r;
      e.a(i + 1, i - 1) = 0;
    }
    rotations.clear(e.b, i + 1, i);
  }
}

template <Scalar T>
ShiftPair<T> shifts_at(const Equivalence<T>& e, Index end, int stalls) {
  const Quotient<T> corner(e, end - 2, 2);
  if (stalls % exceptional_period != 0) return francis_shifts(corner.matrix, 2);
  const Real<T> size = magnitude(corner.matrix(1, 0)) + magnitude(e.a(end - 2, end - 3) / e.b(end - 3, end - 3));
  const Complex<T> offset = std::polar<Real<T>>(size, static_cast<Real<T>>(stalls) / 11);
  return {corner.matrix(1, 1) + offset, corner.matrix(1, 1) + std::conj(offset)};
}

/// The last rows of a block, with a border above and on the left for the spike that their Schur form makes.
template <Scalar T>
class PencilWindow {
 public:
  PencilWindow(const Equivalence<T>& e, Range block, Index size)
      : outer_(e),
        block_(block),
        rows_{block.end() - size, size},
        storage_(e.context, size + 1, 4 * (size + 1)),
        bordered_{e.context, stored(0), stored(1), stored(2), stored(3), e.negligible},
        inner_{e.context, inside(stored(0)), inside(stored(1)), inside(stored(2)), inside(stored(3)), e.negligible} {
    for (Index k = 0; k < 4; ++k) set_identity(e.context, stored(k));
    unchecked::copy(e.context, in_place(e.a), inner_.a);
    unchecked::copy(e.context, in_place(e.b), inner_.b);
  }

  /// Brings it to Schur form, and splits off the eigenvalues at its bottom whose part of the spike is negligible.
  /// Returns the others, from the bottom up, or nothing if it did not converge.
  std::optional<std::vector<Complex<T>>> deflate() const {
    if (!iterate_to_schur(inner_, {0, rows_.count})) return std::nullopt;
    const T spike = outer_.a(rows_.first, rows_.first - 1);
    Index kept = rows_.count;
    for (Index i = 0; kept > 0; kept = i) {
      i = kept - block_size_before(inner_.a, kept);
      const Real<T> size = largest_part<T>(inner_.a.block(i, i, kept - i, kept - i));
      if (magnitude(spike) * largest_part<T>(inner_.q.block(0, i, 1, kept - i)) >
          ulp<T> * (size > 0 ? size : magnitude(spike)))
        break;
    }
    std::vector<Complex<T>> values;
    for (Index end = kept, size = 0; end > 0; end -= size) {
      size = block_size_before(inner_.a, end);
      const auto [alpha, beta] = eigenvalue_of_block(inner_.a, inner_.b, end - size);
      values.push_back(alpha / std::max(beta, outer_.negligible));
      if (size == 2) values.push_back(std::conj(values.back()));
    }
    if (kept == rows_.count) return values;
    for (Index i = 0; i < kept; ++i) bordered_.a(i + 1, 0) = times(spike, conjugate(inner_.q(0, i)));
    reduce_to_hessenberg_triangular(bordered_, {0, kept + 1});
    outer_.a(rows_.first, rows_.first - 1) = bordered_.a(1, 0);
    put_back();
    return values;
  }

  /// Takes a window that is the whole block to a random orthonormal basis.
  void scramble(int seed) const {
    const Context& context = outer_.context;
    const Work<T> scales(context, rows_.count);
    fill_random(context, inner_.z, seed);
    unchecked::qr_factor(context, inner_.z, scales.col(0));
    unchecked::form_q(context, inner_.z, scales.col(0));
    for (const MatrixView<T>& matrix : {inner_.a, inner_.b}) multiply_on_right(context, matrix, inner_.z);
    reduce_to_hessenberg_triangular(inner_, split_off_infinite(inner_, {0, rows_.count}));
    put_back();
  }

 private:
  MatrixView<T> stored(Index k) const { return storage_.col_range(k * storage_.rows(), storage_.rows()); }
  static MatrixView<T> inside(const MatrixView<T>& matrix) { return matrix.split(1).bottom_right; }
  MatrixView<T> in_place(const MatrixView<T>& matrix) const {
    return matrix.block(rows_.first, rows_.first, rows_.count, rows_.count);
  }

  void put_back() const {
    unchecked::copy(outer_.context, inner_.a, in_place(outer_.a));
    unchecked::copy(outer_.context, inner_.b, in_place(outer_.b));
    outer_.transform_outside(block_, rows_, inner_.q, inner_.z);
  }

  const Equivalence<T>& outer_;
  Range block_, rows_;
  Work<T> storage_;
  Equivalence<T> bordered_, inner_;
};

/// Deflates what it can, and sweeps unless that was enough to make another look worthwhile.
template <Scalar T>
bool deflate_and_sweep(const Equivalence<T>& e, Range block, int stalls) {
  const Index shift_count = std::clamp<Index>(round_up(block.count / 16, 2), 12, 128), size = 3 * shift_count / 2;
  const auto values = PencilWindow<T>(e, block, size).deflate();
  if (!values) return false;
  const Index found = size - std::ssize(*values);
  constexpr Index enough_percent = 25;
  if (100 * found > enough_percent * size) return true;
  block.count -= found;
  std::vector<ShiftPair<T>> shifts = pair_up<T>(*values, shift_count);
  for (Index k = 0; stalls % exceptional_period == 0 && found == 0 && k < std::ssize(shifts); ++k)
    shifts[k] = shifts_at(e, block.end() - 2 * k, stalls);
  sweep_pencil<T>(e, block, shifts);
  return true;
}

}  // namespace

template <Scalar T>
bool iterate_to_schur(const Equivalence<T>& e, Range block) {
  constexpr int most_steps_for_two = exceptional_period - 1;
  constexpr int most_stalls = 10 * scrambling_period;
  const auto is_negligible = [&](Index k, Real<T> floor) {
    return magnitude(e.a(k, k - 1)) <= ulp<T> * std::max(magnitude(e.a(k - 1, k - 1)) + magnitude(e.a(k, k)), floor);
  };
  for (int stalls = 0; block.count > 0;) {
    Index first = block.end() - 1;
    while (first > block.first && !is_negligible(first, stalls < patience ? safe_least<T> / ulp<T> : 1)) --first;
    if (first > block.first) e.a(first, first - 1) = 0;
    const Range active{first, block.end() - first};
    Index zero = first;
    while (zero < active.end() && magnitude(e.b(zero, zero)) > e.negligible) ++zero;

    if (e.prefers_rotations && active.count == 2 && zero == active.end() && stalls < most_steps_for_two) {
      if (const Complex<T> shift = shifts_at(e, active.end(), ++stalls)[0]; shift.imag() == 0 && is_finite(shift)) {
        sweep_by_rotations<T>(e, active, shift.real());
        continue;
      }
    }
    if (active.count == 1 || (active.count == 2 && zero == active.end())) {
      if (active.count == 2) standardize(e, first);
      if (zero == first) e.b(first, first) = 0;
      block.count -= active.count;
      stalls = 0;
    } else if (zero < active.end()) {
      chase_zero(e, active, zero);
    } else if (++stalls > most_stalls) {
      return false;
    } else if (stalls % scrambling_period == 0) {
      PencilWindow<T>(e, active, active.count).scramble(stalls);
    } else if (active.count > small) {
      if (!deflate_and_sweep(e, active, stalls)) return false;
    } else {
      const ShiftPair<T> shifts = shifts_at(e, active.end(), stalls);
      if (e.prefers_rotations && shifts[0].imag() == 0 && stalls < patience) {
        sweep_by_rotations<T>(e, active, shifts[0].real());
      } else {
        sweep_pencil<T>(e, active, {&shifts, 1});
      }
    }
  }
  return true;
}

#define INSTANTIATE(T) template bool iterate_to_schur(const Equivalence<T>&, Range);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::linalg
