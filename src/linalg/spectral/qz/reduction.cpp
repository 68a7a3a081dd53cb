// Each column of A is zeroed by rotations of neighbouring rows, from the bottom up. They fill B's subdiagonal, which
// rotations of columns clear again. Only what the next column depends on is rotated at once: the rest gets the
// rotations of a whole panel together (Kågström, Kressner, Quintana-Ortí and Quintana-Ortí, 2008).
#include "linalg/spectral/qr_iteration/rotated_columns.hpp"
#include "linalg/spectral/qz/qz.hpp"

namespace tilework::linalg {
namespace {

/// The rotation of columns i and i + 1, as a link of a chain that runs to the left.
template <Scalar T>
ColumnRotation<T> leftward(const Givens<T>& g, Index i) {
  return {conjugate(g.c), -conjugate(g.s), i + 1, i};
}

/// Rows and columns are counted from the panel's first.
template <Scalar T>
class PencilPanel {
  using Rotations = std::span<const ColumnRotation<T>>;

 public:
  PencilPanel(const Equivalence<T>& e, Range rest)
      : e_(e),
        kernel_(runtime::kernels<RotationKernels<T>>(e.context)),
        rest_(rest),
        n_(rest.count),
        a_(e.a.block(rest.first, rest.first, n_, n_)),
        b_(e.b.block(rest.first, rest.first, n_, n_)) {}

  void reduce(Index width) {
    for (Index j = 0; j < width; ++j) {
      const std::size_t done = of_rows_.size();
      zero_column(j);
      rotate_rows_of_b(Rotations(of_rows_).subspan(done), j);
      restore_b(j);
      parallel_for_blocks(threads(j), n_, round_up(divide_up(n_, threads(j)), 16), [&](Index first, Index count) {
        kernel_.rotate_in_place(Rotations(of_cols_).subspan(done), a_.row_range(first, count));
      });
    }
    const Context& context = e_.context;
    rotate_by_strips<T>(context, of_rows_, e_.a.row_range(rest_.first, n_).cols_from(rest_.first + width).transposed());
    rotate_by_strips<T>(context, of_rows_, e_.b.row_range(rest_.first, n_).cols_from(rest_.end()).transposed());
    for (const MatrixView<T>& matrix : {e_.a.row_range(0, rest_.first), e_.b.row_range(0, rest_.first), e_.z})
      rotate_by_strips<T>(context, of_cols_, matrix.col_range(rest_.first, n_));
    for (ColumnRotation<T>& g : of_rows_) g = {conjugate(g.c), conjugate(g.s), g.i, g.j};
    rotate_by_strips<T>(context, of_rows_, e_.q.col_range(rest_.first, n_));
  }

 private:
  int threads(Index j) const { return threads_for(e_.context, static_cast<double>((n_ - j) * (n_ - j)), 20000); }

  void zero_column(Index j) {
    T* const x = a_.pointer(0, j);
    for (const ColumnRotation<T>& g : of_rows_) Givens<T>::of(g.c, g.s).on_right(x[g.i], x[g.j]);
    for (Index i = n_ - 2; i > j; --i) {
      const Givens<T> g = x[i + 1] == T{} ? Givens<T>() : Givens<T>(x[i], x[i + 1]);
      if (std::exchange(x[i + 1], 0) != T{}) x[i] = g.r;
      of_rows_.push_back(leftward(Givens<T>::of(conjugate(g.c), conjugate(g.s)), i));
    }
  }

  /// A strip of columns needs only the rotations that reach its diagonal.
  void rotate_rows_of_b(Rotations chain, Index j) const {
    parallel_for_blocks(threads(j), n_ - j - 1, kernel_.strip_rows, [&](Index first, Index count) {
      const Index rows = std::min(j + 2 + first + count, n_);
      const Scratch<T> strip(e_.context, kernel_.strip_rows * rows);
      kernel_.rotate(chain.subspan(n_ - rows), b_.block(0, j + 1 + first, rows, count).transposed(), strip.data());
    });
  }

  /// A few rotations are found and applied near the diagonal, and then applied together above it.
  void restore_b(Index j) {
    constexpr Index together = 8;
    for (Index end = n_ - 1; end > j + 1; end -= together) {
      const Index top = std::max(end - together, j + 1);
      for (Index i = end - 1; i >= top; --i) {
        const Givens<T> g = b_(i + 1, i) == T{} ? Givens<T>() : clearing_first(b_(i + 1, i), b_(i + 1, i + 1));
        for (Index k = i + 1; k >= top; --k) g.on_right(b_(k, i), b_(k, i + 1));
        b_(i + 1, i) = 0;
        of_cols_.push_back(leftward(g, i));
      }
      kernel_.rotate_in_place(Rotations(of_cols_).last(end - top), b_.row_range(0, top));
    }
  }

  const Equivalence<T>& e_;
  const RotationKernels<T>& kernel_;
  Range rest_;
  Index n_;
  MatrixView<T> a_, b_;
  /// Those of rows are as they act on the columns of the transpose.
  std::vector<ColumnRotation<T>> of_rows_, of_cols_;
};

}  // namespace

template <Scalar T>
void reduce_to_hessenberg_triangular(const Equivalence<T>& e, Range block) {
  constexpr Index panel_width = 12;
  for_each_block({block.first, block.count - 2}, panel_width, [&](Range panel) {
    PencilPanel<T>(e, {panel.first, block.end() - panel.first}).reduce(panel.count);
  });
}

TILEWORK_INSTANTIATE(reduce_to_hessenberg_triangular)

}  // namespace tilework::linalg
