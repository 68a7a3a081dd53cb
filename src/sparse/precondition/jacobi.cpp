#include <tilework/linalg/lu.hpp>
#include <tilework/sparse/preconditioners.hpp>

#include "sparse/iteration/space.hpp"
#include "sparse/matrix/checks.hpp"
#include "sparse/precondition/diagonal.hpp"

namespace tilework {
namespace sparse {
namespace {

template <Scalar T>
Index size_of_node(const Rows<T>& a, Index first) {
  constexpr Index largest_node = 16;
  Index size = 1;
  while (size < largest_node && first + size < a.rows() && have_one_pattern(a, first + size - 1, 2)) ++size;
  return size;
}

/// Fills `inverse` for the diagonal block that starts at `first`. Returns false if that block is singular.
template <Scalar T>
bool invert_block(const Context& host, const Rows<T>& a, Index first, const MatrixView<T>& inverse) {
  const Index size = inverse.rows();
  const Work<T> block(host, size, size);
  const Work<Index> pivots(host, size);
  unchecked::fill(host, block.view(), 0);
  for (Index i = 0; i < size; ++i) {
    a.for_each_in_row(first + i, [&](Id j, T value) {
      if (j >= first && j < first + size) block(i, j - first) = value;
    });
  }
  if (!unchecked::lu_factor<T>(host, block, pivots.col(0)).ok()) return false;
  linalg::set_identity(host, inverse);
  unchecked::lu_solve<T>(host, {block, pivots.col(0)}, inverse);
  return std::isfinite(linalg::largest_part<T>(inverse));
}

}  // namespace

template <Scalar T>
std::vector<T> inverse_diagonal(const Rows<T>& a) {
  constexpr Real<T> least = std::numeric_limits<Real<T>>::min();
  std::vector<T> diagonal = diagonal_of(a);
  for (Index i = 0; i < a.rows(); ++i) {
    if (magnitude(diagonal[i]) < least) {
      Real<T> largest = 0;
      a.for_each_in_row(i, [&](Id /*col*/, T value) { largest = std::max(largest, std::abs(value)); });
      diagonal[i] = largest < least ? 1 : largest;
    }
    diagonal[i] = T{1} / diagonal[i];
  }
  return diagonal;
}

template <Scalar T>
std::vector<Real<T>> unit_diagonal_scales(const Rows<T>& a) {
  std::vector<Real<T>> scales(a.rows());
  std::ranges::transform(inverse_diagonal(a), scales.begin(), [](T value) { return std::sqrt(std::abs(value)); });
  return scales;
}

TILEWORK_INSTANTIATE(inverse_diagonal)
TILEWORK_INSTANTIATE(unit_diagonal_scales)

}  // namespace sparse

using namespace sparse;

template <Scalar T>
LinearOperator<T> jacobi(const Context& context, const SparseView<T>& a, bool is_definite) {
  std::vector<T> weights = inverse_diagonal(square_rows("jacobi", a));
  for (T& weight : weights) weight = is_definite ? std::abs(weight) : weight;
  return diagonal_operator(context, weights);
}

template <Scalar T>
LinearOperator<T> block_jacobi(const Context& context, const SparseView<T>& a, Index block_size) {
  if (block_size < 0)
    throw Error(fmt::format("block_jacobi: the block size is {}, but must not be negative", block_size));
  const Rows<T> rows = square_rows("block_jacobi", a);
  const Index n = rows.rows();
  const Context host = runtime::host_context(context);
  const std::vector<T> weights = inverse_diagonal(rows);
  RowBuilder<T> inverses;
  for (Index first = 0; first < n;) {
    const Index size = block_size == 0 ? size_of_node(rows, first) : std::min(block_size, n - first);
    const Work<T> inverse(host, size, size);
    const bool is_inverted = size > 1 && invert_block(host, rows, first, inverse.view());
    for (Index i = 0; i < size; ++i) {
      if (!is_inverted) inverses.add(first + i, weights[first + i]);
      for (Index j = 0; j < size && is_inverted; ++j) inverses.add(first + j, inverse(i, j));
      inverses.end_row();
    }
    first += size;
  }
  return operator_of(context, std::move(inverses).finish(n));
}

TILEWORK_INSTANTIATE(jacobi)
TILEWORK_INSTANTIATE(block_jacobi)

}  // namespace tilework
