#include <tilework/linalg/stages/spectra.hpp>
#include <tilework/runtime/parallel.hpp>

#include "linalg/stages/schur_copy.hpp"

namespace tilework::stages {

using namespace linalg;

template <Scalar T>
void find_schur_vectors(const Context& context, const MatrixView<const T>& t, Side side,
                        const std::vector<Range>& selected, const MatrixView<T>& x, bool multiplies) {
  // Left vectors are the right ones of the flipped form, in the opposite order.
  const Index n = t.rows();
  const bool is_flipped = side == Side::left;
  const SchurCopy<T> form(context, t, is_flipped);
  if (!bring_into_range<T>(context, form))
    return unchecked::fill(context, x, std::numeric_limits<Real<T>>::quiet_NaN());
  std::vector<Range> blocks = selected;
  for (Index i = 0; selected.empty() && i < n; i = blocks.back().end()) blocks.push_back({i, block_size_from(t, i)});
  if (is_flipped) std::ranges::reverse(blocks);
  std::vector<Range> cols;
  for (Range& block : blocks) {
    if (is_flipped) block.first = n - block.end();
    cols.push_back({cols.empty() ? 0 : cols.back().end(), block.count});
  }

  const MatrixView<T> ordered = is_flipped ? x.reversed(1) : x;
  const Staged<T> y(context, is_flipped && !multiplies ? ordered.reversed(0) : ordered,
                    multiplies ? Staged<T>::kept : Staged<T>::discarded);
  const bool runs_backward = y.col_stride() < 0;
  const Work<T> forward(context, runs_backward ? y.view() : y.col_range(0, 0));
  const MatrixView<T> z = runs_backward ? forward.view() : y.view();
  if (multiplies) {
    multiply_by_eigenvectors<T>(context, form, z);
  } else {
    unchecked::fill(context, z, 0);
    parallel_for(threads_for(context, static_cast<double>(z.size()), 5000), std::ssize(blocks), [&](Index k) {
      find_eigenvector<T>(context, form, z.block(0, cols[k].first, blocks[k].end(), cols[k].count));
    });
  }
  for (const auto [first, count] : cols) normalize_by_largest(z.col_range(first, count));
  if (runs_backward) unchecked::copy(context, z, y.view());
  y.write_back();
}

TILEWORK_INSTANTIATE(find_schur_vectors)

}  // namespace tilework::stages
