// What reordering a Schur form and a generalized one share.
#pragma once

#include <vector>

#include "linalg/common/plane_rotation.hpp"
#include "linalg/spectral/schur/schur.hpp"

namespace tilework::linalg {

/// Calls `rotate(i, g)` with the rotations, in rows i and i + 1, of the QR of [X; −I], or if `is_below` of [−I; X]. X
/// is m×n, in column order.
template <RealScalar R, class Rotate>
void rotate_graph_up(const double* x, Index m, Index n, const Rotate& rotate, bool is_below = false) {
  std::array<std::array<double, 4>, 2> basis{};
  for (Index j = 0; j < n; ++j) {
    for (Index i = 0; i < m; ++i) basis.at(j).at(is_below ? n + i : i) = x[i + m * j];
    basis[j][is_below ? j : m + j] = -1;
  }
  for (Index j = 0; j < n; ++j) {
    for (Index i = m + (is_below ? n - 2 : j - 1); i >= j; --i) {
      const Givens<double> g(basis[j][i], basis[j][i + 1]);
      for (Index k = j; k < n; ++k) g.on_left(basis[k][i], basis[k][i + 1]);
      rotate(i, Givens<R>::of(static_cast<R>(g.c), static_cast<R>(g.s)));
    }
  }
}

/// Moves the marked rows of a form to its top, one block at a time. Returns the row of a block that is stuck, or −1.
template <class Form>
Index move_marked_up(const Form& form, std::span<const char> marks) {
  for (Index i = 0, size = 0, top = 0; i < std::ssize(marks); i += size) {
    size = form.size_from(i);
    if (marks[i] == 0) continue;
    if (!move_up(form, {i, size}, top)) return i;
    top += size;
  }
  return -1;
}

/// Brings the selected blocks of the quasi-triangular T to its top, and counts their rows. A few go up together through
/// one window after another, so that the rest of the matrix is updated by products (Kressner, 2006).
/// `reorder(window, marks)` does that for one window, and returns what `move_marked_up` did.
template <Scalar T, class Reorder>
CountedOutcome reorder_by_windows(const MatrixView<T>& t, const VectorView<const bool>& selected,
                                  const Reorder& reorder) {
  constexpr Index together = 32;
  const Index n = t.rows();
  std::vector<char> marks(n);
  for (Index i = 0, size = 0; i < n; i += size) {
    size = block_size_from(t, i);
    std::fill_n(&marks[i], size, selected(i) || selected(i + size - 1));
  }
  const Index total = std::ranges::count(marks, 1);
  for (Index top = 0; top < total;) {
    if (marks[top] != 0) {
      ++top;
      continue;
    }
    Index end = top;
    for (Index count = 0; count < std::min(together, total - top); end += block_size_from(t, end))
      count += marks[end] * block_size_from(t, end);
    for (Index first = end; first > top;) {
      first = std::max(end - 2 * together, top);
      if (block_size_before(t, first + 1) == 2) --first;
      const std::span<char> inside = std::span(marks).subspan(first, end - first);
      if (const Index stuck = reorder(Range{first, end - first}, inside); stuck >= 0)
        return {Outcome(Status::inseparable, first + stuck), total};
      end = first + (std::ranges::partition(inside, std::identity()).begin() - inside.begin());
    }
  }
  return {{}, total};
}

}  // namespace tilework::linalg
