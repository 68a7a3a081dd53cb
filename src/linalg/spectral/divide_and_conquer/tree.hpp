// The recursion of divide and conquer, for eigenvalues and singular values alike.
#pragma once

#include <numeric>
#include <vector>

#include <tilework/runtime/parallel.hpp>

#include "blas/gemm/product.hpp"

namespace tilework::linalg {

/// Up to this size the QR iteration is quicker than merging.
inline constexpr Index largest_leaf = 16;

/// Halves `n` rows until no part has more than `most`, leaving `gap` rows out between the halves.
inline std::vector<std::vector<Range>> halve(Index n, Index gap, Index most) {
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
inline bool divide_and_conquer(const Context& context, Index n, Index gap, FunctionRef<bool(Range)> leaf,
                               FunctionRef<void(Range, Index)> join) {
  const std::vector<std::vector<Range>> levels = halve(n, gap, largest_leaf);
  // Threads share the problems of a level while there are enough, and after that the work of each.
  const int threads = threads_for(context, static_cast<double>(n), 2 * largest_leaf);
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
  std::array<double, (largest_leaf + 1) * (largest_leaf + 1)> storage_;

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

inline std::span<double> part_of(std::vector<double>& values, Range range) {
  return {values.data() + range.first, values.data() + range.end()};
}

}  // namespace tilework::linalg
