#include "linalg/divide_and_conquer.hpp"

#include <numeric>

#include <tilework/runtime/parallel.hpp>

#include "linalg/gpu_kernels.hpp"
#include "linalg/implicit_qr.hpp"
#include "linalg/merge.hpp"
#include "linalg/plane_rotation.hpp"
#include "runtime/context_state.hpp"

namespace tilework {
namespace {

/// Up to this size the QR iteration is quicker than merging.
constexpr Index leaf_size = 16;

/// Halves `n` rows until no part has more than `most`, leaving `gap` rows out between the halves.
std::vector<std::vector<Range>> halve(Index n, Index gap, Index most) {
  std::vector<std::vector<Range>> levels{{{0, n}}};
  while (levels.back()[0].count > most) {
    std::vector<Range> halves;
    for (const auto [first, count] : levels.back()) {
      const Index half = (count - gap + 1) / 2;
      halves.insert(halves.end(), {{first, half}, {first + half + gap, count - half - gap}});
    }
    levels.push_back(std::move(halves));
  }
  return levels;
}

/// Calls `leaf(rows)` for each of the smallest parts, and then from the bottom up `join(rows, size of the first half)`.
bool divide_and_conquer(const Context& context, Index n, Index gap, FunctionRef<bool(Range)> leaf,
                        FunctionRef<void(Range, Index)> join) {
  const std::vector<std::vector<Range>> levels = halve(n, gap, leaf_size);
  // Threads share the problems of a level while there are enough, and after that the work of each.
  const int threads = threads_for(context, static_cast<double>(n), 2 * leaf_size);
  std::atomic<bool> converged = true;
  parallel_for(threads, std::ssize(levels.back()), [&](Index k) {
    if (!leaf(levels.back()[k])) converged = false;
  });
  for (Index depth = std::ssize(levels) - 2; depth >= 0 && converged; --depth) {
    const Index count = std::ssize(levels[depth]);
    parallel_for(count >= threads ? threads : 1, count,
                 [&](Index k) { join(levels[depth][k], levels[depth + 1][2 * k].count); });
  }
  return converged;
}

/// The vectors of a leaf, which start as the identity.
class LeafBasis {
 public:
  explicit LeafBasis(Index n) : view(column_major(storage_.data(), n, n)) {
    std::fill_n(storage_.data(), n * n, 0);
    for (Index i = 0; i < n; ++i) view(i, i) = 1;
  }

  /// Fills whole columns of `basis`, with these on its diagonal.
  template <RealScalar R>
  void store(const MatrixView<R>& basis, Index first) const {
    for (Index j = 0; j < view.cols(); ++j) {
      std::fill_n(&basis(0, first + j), basis.rows(), R{});
      std::copy_n(&view(0, j), view.rows(), &basis(first, first + j));
    }
  }

 private:
  std::array<double, (leaf_size + 1) * (leaf_size + 1)> storage_;

 public:
  const MatrixView<double> view;
};

/// Sorts the values, and the columns of each basis with them.
template <RealScalar R, class Order>
void sort_with_vectors(const Context& context, std::vector<double>& values, Order order,
                       std::initializer_list<MatrixView<R>> bases) {
  const Index n = std::ssize(values);
  std::vector<Index> source(n);
  std::iota(source.begin(), source.end(), 0);
  std::ranges::stable_sort(source, order, [&](Index j) { return values[j]; });
  std::ranges::stable_sort(values, order);

  constexpr Index run = 4 * kib / size_of<R>;
  for (const MatrixView<R>& basis : bases) {
    parallel_for_blocks(detail::usable_threads(context), basis.rows(), run, [&](Index first, Index count) {
      std::vector<bool> placed(n);
      std::array<R, run> held;
      for (Index start = 0; start < n; ++start) {  // Each cycle of the permutation in turn.
        if (placed[start] || source[start] == start) continue;
        std::copy_n(&basis(first, start), count, held.data());
        for (Index j = start; !placed[j]; j = source[j]) {
          std::copy_n(source[j] == start ? held.data() : &basis(first, source[j]), count, &basis(first, j));
          placed[j] = true;
        }
      }
    });
  }
}

std::span<double> part_of(std::vector<double>& values, Range range) {
  return {values.data() + range.first, values.data() + range.end()};
}

// T = diag(T1, T2) + |e|·w·wᵀ, where e joins the halves, w is 1 and sign(e) there, and each half's corner has lost |e|.

/// Returns the diagonal of a part, once its corners have lost what joins it to its neighbours.
std::span<double> tear(TwoDiagonals& t, Range rows) {
  const std::span<double> d = part_of(t.main, rows);
  if (rows.first > 0) d.front() -= std::abs(t.off[rows.first - 1]);
  d.back() -= std::abs(t.off[rows.end() - 1]);
  return d;
}

/// `seam` lies on the host, and has the rows of the halves' vectors on either side of the tear.
template <RealScalar R>
void join_halves(const Context& context, TwoDiagonals& t, Range rows, Index half, const MatrixView<R>& v,
                 const MatrixView<R>& seam) {
  const double e = t.off[rows.first + half - 1], root = std::sqrt(std::abs(e));
  std::vector<double> w(rows.count);
  for (Index j = 0; j < rows.count; ++j) w[j] = j < half ? root * seam(0, j) : std::copysign(root, e) * seam(1, j);
  merge<R>(context, {part_of(t.main, rows), std::move(w), half, v});
}

/// The host's threads solve the small parts, and the secular equations of the others. The vectors stay on the GPU.
template <RealScalar R>
bool decompose_on_gpu(const Context& context, TwoDiagonals& t, const MatrixView<R>& z) {
  const Context host = host_side(context);
  const Index n = t.size();
  const std::vector<std::vector<Range>> levels = halve(n, 0, largest_part_on_host);
  const std::vector<Range>& leaves = levels.back();
  const Work<R> side_by_side(host, leaves[0].count, n);
  const auto vectors_of = [](const MatrixView<R>& all, Range rows) {
    return all.block(0, rows.first, rows.count, rows.count);
  };
  std::atomic<bool> converged = true;
  parallel_for(detail::usable_threads(host), std::ssize(leaves), [&](Index k) {
    const std::span<double> d = tear(t, leaves[k]);
    TwoDiagonals part(leaves[k].count);
    std::ranges::copy(d, part.main.begin());
    std::copy_n(&t.off[leaves[k].first], part.size() - 1, part.off.begin());
    if (!decompose_tridiagonal(host, part, vectors_of(side_by_side, leaves[k]))) converged = false;
    std::ranges::copy(part.main, d.begin());
  });
  if (!converged) return false;

  const auto block_of = [&](Range rows) { return z.block(rows.first, rows.first, rows.count, rows.count); };
  const Work<R> uploaded(context, side_by_side.view());
  unchecked::fill(context, z, 0);
  for (const Range rows : leaves) unchecked::copy(context, vectors_of(uploaded, rows), block_of(rows));
  for (Index depth = std::ssize(levels) - 2; depth >= 0; --depth) {
    for (Index k = 0; k < std::ssize(levels[depth]); ++k) {
      const Range rows = levels[depth][k];
      const Index half = levels[depth + 1][2 * k].count;
      const Work<R> seam(host, 2, rows.count);
      unchecked::copy(context, block_of(rows).row_range(half - 1, 2), seam.view());
      join_halves<R>(context, t, rows, half, block_of(rows), seam);
    }
  }

  std::vector<ColumnMove> moves(n);
  for (Index j = 0; j < n; ++j) moves[j].from = j;
  std::ranges::stable_sort(moves, {}, [&](ColumnMove move) { return t.main[move.from]; });
  for (Index j = 0; j < n; ++j) moves[j].to = j;
  std::ranges::sort(t.main);
  gpu::move_columns<R>(context, Work<R>(context, z), z, moves);
  return true;
}

}  // namespace

template <RealScalar R>
bool decompose_tridiagonal(const Context& context, TwoDiagonals& t, const MatrixView<R>& z, Accuracy accuracy) {
  if (TILEWORK_ON_GPU(context)) return decompose_on_gpu(context, t, z);
  const auto leaf = [&](Range rows) {
    const LeafBasis basis(rows.count);
    if (!iterate_on_tridiagonal(context, tear(t, rows), part_of(t.off, rows), basis.view)) return false;
    basis.store(z, rows.first);
    return true;
  };
  const auto join = [&](Range rows, Index half) {
    const MatrixView<R> v = z.block(rows.first, rows.first, rows.count, rows.count);
    join_halves(context, t, rows, half, v, v.row_range(half - 1, 2));
  };
  if (z.empty() || accuracy == Accuracy::relative) {
    if (!z.empty()) set_identity(context, z);
    if (!iterate_on_tridiagonal(context, t.main, t.off, z)) return false;
  } else if (!divide_and_conquer(context, t.size(), 0, leaf, join)) {
    return false;
  }
  sort_with_vectors<R>(context, t.main, std::less(), {z});
  return true;
}

// One row is left out between the halves. Every part but the last has one more column than rows, and so a null vector.
template <RealScalar R>
bool decompose_bidiagonal(const Context& context, TwoDiagonals& b, const MatrixView<R>& u, const MatrixView<R>& v,
                          Accuracy accuracy) {
  const auto cols_of = [&](Range rows) { return rows.count + (rows.end() < b.size() ? 1 : 0); };
  const auto leaf = [&](Range rows) {
    const LeafBasis left(rows.count), right(cols_of(rows));
    if (!iterate_on_bidiagonal(context, part_of(b.main, rows), part_of(b.off, rows), left.view, right.view))
      return false;
    left.store(u, rows.first);
    right.store(v, rows.first);
    if (rows.end() < b.size()) LeafBasis(1).store(u, rows.end());
    return true;
  };
  const auto join = [&](Range rows, Index half) {
    const auto [first, n] = rows;
    const MatrixView<R> right = v.block(first, first, cols_of(rows), cols_of(rows));
    const double d = std::exchange(b.main[first + half], 0), e = b.off[first + half];
    std::vector<double> z(right.cols());
    for (Index j = 0; j < right.cols(); ++j) z[j] = j <= half ? d * right(half, j) : e * right(half + 1, j);
    if (right.cols() > n) {  // The halves' null vectors are turned so that one is the whole's.
      const Givens<double> g(z[half], z[n]);
      const R c = static_cast<R>(g.c), s = static_cast<R>(g.s);
      unchecked::rotate<R>(context, {c, s, -s, c}, right.col(half), right.col(n));
      z[half] = g.r;
      z.pop_back();
    }
    merge<R>(context,
             {part_of(b.main, rows), std::move(z), half + 1, right.col_range(0, n), u.block(first, first, n, n)});
  };
  if (u.empty() && v.empty()) {
    if (!iterate_by_dqds(b.main, b.off) && !iterate_on_bidiagonal(context, b.main, b.off, u, v)) return false;
  } else if (accuracy == Accuracy::relative) {
    set_identity(context, u);
    set_identity(context, v);
    if (!iterate_on_bidiagonal(context, b.main, b.off, u, v)) return false;
  } else if (!divide_and_conquer(context, b.size(), 1, leaf, join)) {
    return false;
  }
  sort_with_vectors<R>(context, b.main, std::greater(), {u, v});
  return true;
}

TILEWORK_INSTANTIATE_REAL(decompose_tridiagonal)
TILEWORK_INSTANTIATE_REAL(decompose_bidiagonal)

}  // namespace tilework
