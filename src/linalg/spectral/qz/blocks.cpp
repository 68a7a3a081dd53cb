// The blocks on the diagonal of a generalized Schur form: their standard shape, their eigenvalues, and exchanging
// neighbours.
#include "linalg/common/small_system.hpp"
#include "linalg/spectral/qz/qz.hpp"
#include "linalg/spectral/schur/reorder.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {
namespace {

/// For the 2×2 blocks at i, where B's is diagonal and positive. Left eigenvectors need it to round alike if both axes
/// are reversed.
template <Scalar T>
Quadratic<T> quadratic_of(const MatrixView<T>& a, const MatrixView<T>& b, Index i) {
  const Real<T> first = std::real(b(i, i)), second = std::real(b(i + 1, i + 1));
  const Real<T> mean = std::sqrt(first) * std::sqrt(second);
  return {a(i, i) / first, a(i, i + 1) / mean, a(i + 1, i) / mean, a(i + 1, i + 1) / second};
}

/// A copy of up to four rows of the diagonals, and the products of the rotations that it has been through.
template <Scalar T>
class PencilCorner {
  using R = Real<T>;

 public:
  PencilCorner(const Equivalence<T>& e, Range rows) : e_(e), rows_(rows) {
    for (Index j = 0; j < rows.count; ++j) {
      std::copy_n(&e.a(rows.first, rows.first + j), rows.count, &a(0, j));
      std::copy_n(&e.b(rows.first, rows.first + j), rows.count, &b(0, j));
      q_(j, j) = z_(j, j) = 1;
    }
  }

  void rotate_rows(Index i, const Givens<T>& g) const {
    for (Index k = 0; k < rows_.count; ++k) {
      g.on_left(a(i, k), a(i + 1, k));
      g.on_left(b(i, k), b(i + 1, k));
      g.on_right(q_(k, i), q_(k, i + 1));
    }
  }

  void rotate_cols(Index j, const Givens<T>& g) const {
    for (const MatrixView<T>& matrix : {a, b, z_}) {
      for (Index k = 0; k < rows_.count; ++k) g.on_right(matrix(k, j), matrix(k, j + 1));
    }
  }

  /// Makes the 2×2 block at i triangular, with the eigenvalue α/β first. Its vector becomes the first column, in
  /// which A and B are then parallel. The rows are rotated by the one in which the error of that is smaller.
  void deflate(Index i, T alpha, T beta) const {
    const auto shifted = [&](Index p, Index q) { return times(beta, a(p, q)) - times(alpha, b(p, q)); };
    const auto size_of_row = [&](Index p) { return magnitude(shifted(p, i)) + magnitude(shifted(p, i + 1)); };
    const Index row = size_of_row(i) >= size_of_row(i + 1) ? i : i + 1;
    // If any vector would do, the other eigenvalue may be 0/0, and the second column is the one that has α/β.
    const bool is_free = size_of_row(row) == 0 && (alpha != T{} || beta != T{});
    rotate_cols(i, is_free ? Givens<T>::of(0, 1) : clearing_first(shifted(row, i), shifted(row, i + 1)));
    const auto size_of_block = [&](const MatrixView<T>& matrix) { return largest_part<T>(matrix.block(i, i, 2, 2)); };
    const R of_a = size_of_block(a);
    const MatrixView<T>& guide = of_a > 0 && magnitude(alpha) * size_of_block(b) >= magnitude(beta) * of_a ? a : b;
    rotate_rows(i, {guide(i, i), guide(i + 1, i)});
    a(i + 1, i) = b(i + 1, i) = 0;
  }

  void standardize(Index i) const {
    diagonalize_b(i);
    if (const R least = std::min(std::real(b(i, i)), std::real(b(i + 1, i + 1))); least <= e_.negligible) {
      const Index k = std::real(b(i, i)) == least ? i : i + 1;
      b(k, k) = 0;
      deflate(i, 1, 0);
      b(i, i) = 0;
    } else if (const Quadratic<T> quadratic = quadratic_of(a, b, i); !quadratic.has_pair()) {
      deflate(i, a(i + 1, i + 1) / b(i + 1, i + 1) + quadratic.offsets()[1], 1);
    }
  }

  void apply() const {
    const auto [first, n] = rows_;
    const auto multiply = runtime::kernels<SchurKernels<T>>(e_.context).multiply;
    for (const auto& [whole, part] : {std::pair(e_.a, a), std::pair(e_.b, b)}) {
      for (Index j = 0; j < n; ++j) std::copy_n(&part(0, j), n, &whole(first, first + j));
      if (!e_.wants_form) continue;
      multiply(whole.block(0, first, first, n), z_);
      multiply(whole.row_range(first, n).cols_from(first + n).transposed(), q_.conjugated());
    }
    multiply(e_.q.col_range(first, n), q_);
    multiply(e_.z.col_range(first, n), z_);
  }

 private:
  /// Multiplies a column by the phase that makes its element of B in row i real and not negative.
  void turn_column(Index i, Index j) const {
    if (b(i, j) == T{}) return;
    const T phase = conjugate(Givens<T>(b(i, j), 0).c);
    for (const MatrixView<T>& matrix : {a, b, z_}) {
      for (Index k = 0; k < rows_.count; ++k) matrix(k, j) = times(matrix(k, j), phase);
    }
    b(i, j) = std::real(b(i, j));
  }

  /// The SVD of B's 2×2 block. One rotation makes it Hermitian, once it is real, and Jacobi's makes that diagonal.
  void diagonalize_b(Index i) const {
    rotate_rows(i, {b(i, i), b(i + 1, i)});
    b(i + 1, i) = 0;
    if constexpr (ComplexScalar<T>) {  // The second row takes the phase of the element above its diagonal.
      if (b(i, i + 1) != T{} && b(i + 1, i + 1) != T{})
        rotate_rows(i, Givens<T>::of(std::polar<R>(1, (std::arg(b(i, i + 1)) - std::arg(b(i + 1, i + 1))) / 2), 0));
      turn_column(i, i);
      turn_column(b(i, i + 1) != T{} ? i : i + 1, i + 1);
    }
    rotate_rows(i, {std::real(b(i, i) + b(i + 1, i + 1)), -std::real(b(i, i + 1))});
    if (const R off = std::real(b(i, i + 1)); off != 0) {
      const R half_gap = std::real(b(i, i) - b(i + 1, i + 1)) / 2;
      const Givens<T> jacobi(1, off / (half_gap + std::copysign(std::hypot(half_gap, off), half_gap)));
      rotate_rows(i, jacobi);
      rotate_cols(i, jacobi);
    }
    b(i, i + 1) = b(i + 1, i) = 0;
    turn_column(i, i);
    turn_column(i + 1, i + 1);
  }

  MatrixView<T> stored(Index k) { return column_major(storage_[k].data(), rows_.count, rows_.count); }

  const Equivalence<T>& e_;
  Range rows_;
  std::array<std::array<T, 16>, 4> storage_{};
  const MatrixView<T> q_ = stored(0), z_ = stored(1);

 public:
  const MatrixView<T> a = stored(2), b = stored(3);
};

/// With A11·X − Y·A22 = A12 and the same for B, [X; −I] and [Y; −I] span the deflating subspaces of the second block
/// (Kågström, 1993). If X is large, rounding leaves too much below the exchanged blocks. The same equations for that
/// remainder then give a correction.
template <RealScalar R>
bool exchange_blocks(const PencilCorner<R>& corner, Index m, Index n) {
  constexpr int most_corrections = 2;
  const auto size_of = [](const MatrixView<R>& matrix) {
    return std::max(largest_part<R>(matrix), std::numeric_limits<R>::min());
  };
  const std::array parts{std::pair(corner.a, size_of(corner.a)), std::pair(corner.b, size_of(corner.b))};
  const auto is_split = [&](const auto& part) {
    return largest_part<R>(part.first.block(n, 0, m, n)) <= 20 * unit_roundoff<R> * part.second;
  };
  for (int corrections = 0; corrections == 0 || !std::ranges::all_of(parts, is_split); ++corrections) {
    if (corrections > most_corrections) return false;
    const bool is_below = corrections > 0;
    const Index sinking = is_below ? n : 0, rising = is_below ? 0 : m;  // Where the two blocks are.
    SmallSystem<double, 8> system(2 * m * n);
    for (Index equation = 0; const auto& [matrix, size] : parts) {
      for (Index j = 0; j < n; ++j) {
        for (Index i = 0; i < m; ++i, ++equation) {
          for (Index k = 0; k < m; ++k) system(equation, k + m * j) = double{matrix(sinking + i, sinking + k)} / size;
          for (Index k = 0; k < n; ++k)
            system(equation, m * n + i + m * k) = -double{matrix(rising + k, rising + j)} / size;
          system.side(equation) = double{matrix(sinking + i, rising + j)} / size;
        }
      }
    }
    constexpr double least = unit_roundoff<double> * unit_roundoff<R>;
    const std::array<double, 8> x = system.solve(least, least);
    rotate_graph_up<R>(
        x.data(), m, n, [&](Index i, const Givens<R>& g) { corner.rotate_cols(i, g); }, is_below);
    rotate_graph_up<R>(
        x.data() + m * n, m, n, [&](Index i, const Givens<R>& g) { corner.rotate_rows(i, g); }, is_below);
  }
  for (Index j = 0; j < n; ++j) {
    std::fill_n(&corner.a(n, j), m, 0);
    std::fill_n(&corner.b(n, j), m, 0);
  }
  if (n == 2) corner.standardize(0);
  if (m == 2) corner.standardize(n);
  return true;
}

}  // namespace

template <Scalar T>
Eigenvalue<T> eigenvalue_of_block(const MatrixView<T>& a, const MatrixView<T>& b, Index i) {
  if (block_size_from(a, i) == 1) {
    const Givens<T> polar(b(i, i), 0);
    return {times(a(i, i), conjugate(polar.c)), polar.r};
  }
  const Quadratic<T> quadratic = quadratic_of(a, b, i);
  const Real<T> beta = std::sqrt(std::abs(b(i, i))) * std::sqrt(std::abs(b(i + 1, i + 1)));
  const Real<T> real = std::real(a(i, i) / b(i, i) + a(i + 1, i + 1) / b(i + 1, i + 1)) / 2;
  const Real<T> imaginary = quadratic.size * std::sqrt(magnitude(quadratic.discriminant)) * beta;
  return {{real * beta, std::max(imaginary, std::numeric_limits<Real<T>>::denorm_min())}, beta};
}

template <Scalar T>
void standardize(const Equivalence<T>& e, Index i) {
  const PencilCorner<T> corner(e, {i, 2});
  corner.standardize(0);
  corner.apply();
}

template <Scalar T>
bool move_up(const Equivalence<T>& e, Range block, Index to) {
  while (block.first > to) {
    const Index passed = block_size_before(e.a, block.first), last = passed + block.count - 1;
    block.first -= passed;
    const PencilCorner<T> corner(e, {block.first, last + 1});
    const bool sinks_infinite = corner.b(0, 0) == T{}, lifts_infinite = corner.b(last, last) == T{};
    if (last == 1) {
      corner.deflate(0, corner.a(1, 1), corner.b(1, 1));
    } else if constexpr (RealScalar<T>) {
      if (!exchange_blocks(corner, passed, block.count)) return false;
    }
    const auto keep_infinite = [&](Index i) {
      if (magnitude(corner.b(i, i)) <= 8 * e.negligible && block_size_from(corner.a, std::min(i, last - 1)) == 1)
        corner.b(i, i) = 0;
    };
    if (lifts_infinite) keep_infinite(0);
    if (sinks_infinite) keep_infinite(last);
    corner.apply();
  }
  return true;
}

TILEWORK_INSTANTIATE(eigenvalue_of_block)
#define INSTANTIATE(T)                                     \
  template void standardize(const Equivalence<T>&, Index); \
  template bool move_up(const Equivalence<T>&, Range, Index);
TILEWORK_FOR_EACH_SCALAR(INSTANTIATE)

}  // namespace tilework::linalg
