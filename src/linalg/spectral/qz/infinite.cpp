// What a singular B does to a pencil.
#include <tilework/linalg/qr.hpp>

#include "linalg/common/grading.hpp"
#include "linalg/common/singularity.hpp"
#include "linalg/spectral/qz/qz.hpp"

namespace tilework::linalg {
namespace {

/// Given the QR factors of B's block in its place, multiplies the rest of the pencil by Qᴴ, and leaves R.
template <Scalar T>
void apply_factor_of_b(const Equivalence<T>& e, Range block, const VectorView<T>& scales) {
  const auto [first, n] = block;
  const MatrixView<T> b = e.b.block(first, first, n, n);
  const Reflectors<T> q{b, scales};
  unchecked::apply_q(e.context, q, e.a.row_range(first, n).cols_from(first), {.transpose = Transpose::adjoint});
  unchecked::apply_q(e.context, q, e.b.row_range(first, n).cols_from(block.end()), {.transpose = Transpose::adjoint});
  unchecked::apply_q(e.context, q, e.q.col_range(first, n), {.side = Side::right});
  clear_band(e.context, b, strictly_lower);
}

/// B·P = Q·R within the block. Returns the rank, and zeros the rows of R that are negligible.
template <Scalar T>
Index triangularize(const Equivalence<T>& e, Range block, Real<T> negligible) {
  const auto [first, n] = block;
  const MatrixView<T> b = e.b.block(first, first, n, n);
  const Work<T> scales(e.context, n);
  std::vector<Index> order(n);
  unchecked::pivoted_qr_factor(e.context, b, scales.col(0), vector_view(order.data(), n));
  for (const MatrixView<T>& matrix : {e.a.row_range(0, block.end()), e.b.row_range(0, first), e.z}) {
    const Work<T> old(e.context, matrix.col_range(first, n));
    for (Index j = 0; j < n; ++j) unchecked::copy(e.context, old.col(order[j]), matrix.col(first + j));
  }
  apply_factor_of_b(e, block, scales.col(0));
  Index rank = 0;
  while (rank < n && std::abs(b(rank, rank)) > negligible) ++rank;
  unchecked::fill(e.context, b.rows_from(rank), 0);
  return rank;
}

/// Makes the block's rows of A from `rank` on triangular, by their RQ factorization.
template <Scalar T>
void compress_rows(const Equivalence<T>& e, Range block, Index rank) {
  const auto [first, n] = block;
  const MatrixView<T> rows = e.a.block(first + rank, first, n - rank, n).reversed(0).reversed(1);
  const Work<T> factors(e.context, rows.adjoint()), scales(e.context, n - rank);
  unchecked::qr_factor<T>(e.context, factors, scales.col(0));
  for (const MatrixView<T>& matrix : {e.a.row_range(0, first + rank), e.b.row_range(0, first + rank), e.z})
    unchecked::apply_q<T>(e.context, {factors, scales.col(0)}, matrix.col_range(first, n).reversed(1),
                          {.side = Side::right});
  clear_band<T>(e.context, factors, strictly_lower);
  unchecked::copy(e.context, factors.adjoint(), rows);
}

}  // namespace

template <Scalar T>
bool is_singular_pencil(const Context& context, const MatrixView<const T>& a, const MatrixView<const T>& b) {
  if (!is_nearly_singular(context, b) || !is_nearly_singular(context, a)) return false;
  return std::ranges::all_of(std::array{0.7548776662, -1.3247179572}, [&](double value) {  // Unlikely eigenvalues.
    const Work<T> shifted(context, a);
    for (Index j = 0; j < a.cols(); ++j)
      unchecked::add_scaled<T>(context, static_cast<Real<T>>(-value), b.col(j), shifted.col(j));
    return is_nearly_singular<T>(context, shifted);
  });
}

// The staircase algorithm (Van Dooren, 1979). Each round takes off one level of the Jordan blocks at infinity, with β
// exactly zero. Any deeper ones are left to the iteration, which has no such cost for each level.
template <Scalar T>
Range split_off_infinite(const Equivalence<T>& e, Range block) {
  constexpr int most_rounds = 4;
  for (int round = 0; block.count > (round == 0 ? 1 : 0); ++round) {
    const Index rank =
        triangularize(e, block, e.negligible * static_cast<Real<T>>(1 + 3 * round));  // Each adds rounding.
    if (rank == block.count || round == most_rounds) break;
    compress_rows(e, block, rank);
    block.count = rank;
  }
  return block;
}

template <Scalar T>
void make_b_triangular(const Equivalence<T>& e, Range block) {
  const Work<T> scales(e.context, block.count);
  unchecked::qr_factor(e.context, e.b.block(block.first, block.first, block.count, block.count), scales.col(0));
  apply_factor_of_b(e, block, scales.col(0));
}

TILEWORK_INSTANTIATE(make_b_triangular)
TILEWORK_INSTANTIATE(is_singular_pencil)
TILEWORK_INSTANTIATE(split_off_infinite)

}  // namespace tilework::linalg
