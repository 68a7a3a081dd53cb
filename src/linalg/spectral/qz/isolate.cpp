// The eigenvalues that permutations alone reveal, and reveal exactly (Ward, 1981). Unlike those of a matrix, the rows
// and columns of a pencil need not move together.
#include <tilework/blas/vector.hpp>

#include "linalg/spectral/qz/qz.hpp"

namespace tilework::linalg {

template <Scalar T>
Range isolate_eigenvalues(const Equivalence<T>& e) {
  const Index n = e.a.rows();
  const auto has_element = [&](Index i, Index j) { return e.a(i, j) != T{} || e.b(i, j) != T{}; };
  std::vector<Index> in_row(n), in_col(n);  // The elements within the block.
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < n; ++i) {
      const Index counts = has_element(i, j) ? 1 : 0;
      in_row[i] += counts;
      in_col[j] += counts;
    }
  }
  set_identity(e.context, e.q);
  set_identity(e.context, e.z);

  Range block{0, n};
  const auto move_out = [&](Index i, Index j, Index place) {
    for (const MatrixView<T>& matrix : {e.a.transposed(), e.b.transposed(), e.q}) {
      if (i != place) unchecked::swap_elements(e.context, matrix.col(i), matrix.col(place));
    }
    for (const MatrixView<T>& matrix : {e.a, e.b, e.z}) {
      if (j != place) unchecked::swap_elements(e.context, matrix.col(j), matrix.col(place));
    }
    std::swap(in_row[i], in_row[place]);
    std::swap(in_col[j], in_col[place]);
    block = {block.first + (place == block.first ? 1 : 0), block.count - 1};
    for (Index k = block.first; k < block.end(); ++k) {
      in_row[k] -= has_element(k, place);
      in_col[k] -= has_element(place, k);
    }
  };
  // A row with at most one element goes to the bottom, and then such a column to the top.
  for (Index i = n - 1; i >= 0 && block.count > 1; --i) {
    if (in_row[i] > 1) continue;
    Index j = 0;
    while (j + 1 < block.end() && !has_element(i, j)) ++j;
    move_out(i, j, block.end() - 1);
    i = block.end();
  }
  for (Index j = 0; j < block.end() && block.count > 1; ++j) {
    if (in_col[j] > 1) continue;
    Index i = block.first;
    while (i + 1 < block.end() && !has_element(i, j)) ++i;
    move_out(i, j, block.first);
    j = block.first - 1;
  }
  return block;
}

TILEWORK_INSTANTIATE(isolate_eigenvalues)

}  // namespace tilework::linalg
