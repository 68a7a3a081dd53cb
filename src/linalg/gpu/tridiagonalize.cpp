// The steps of a panel in the reduction to tridiagonal form. ../tridiagonalize.cpp has the method.
#include <tilework/runtime/scratch.hpp>

#include "linalg/gpu/reflector.hpp"

namespace tilework::gpu {
namespace {

/// y −= P·w, where w(c) is the partner of c in `weights`: V's columns meet W's, and W's meet V's.
template <class K>
struct Correct {
  Strided<K> p, weights, y;

  TILEWORK_DEVICE void operator()(Index i) const {
    K x = y.at(i);
    TILEWORK_UNROLL_BY(8)
    for (Index c = 0; c < p.cols; ++c) x = subtract_times(p.at(i, c), weights(c ^ 1), x);
    y.at(i) = x;
  }
};

/// w = Aᴴ·v and weights = Pᴴ·v, with a warp for each column of either. This is where the time goes.
template <class K>
struct Project {
  using Block = simt::Block<128>;
  using Shared = simt::NothingShared;
  Strided<K> a, p, v, w;
  K* weights;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const simt::Warp warp = block.warp();
    for (Index c = block.index() * block.warps() + warp.index(); c < a.cols + p.cols;
         c += block.grid_size() * block.warps()) {
      const Strided<K> column = c < a.cols ? a.col(c) : p.col(c - a.cols);
      const K product = sum_over(warp, {0, v.rows}, [&](Index i) { return conj(column.at(i)) * v.at(i); });
      if (warp.lane() == 0) (c < a.cols ? w.at(c) : weights[c - a.cols]) = product;
    }
  }
};

template <class K>
struct OneBlock {
  using Block = simt::Block<256>;
  using Shared = typename Crew<K, Block::threads>::Totals;
  Strided<K> v, other;
  K* tau;
};

/// From the column `other`.
template <class K>
struct MakeV : OneBlock<K> {
  TILEWORK_DEVICE void operator()(typename MakeV::Block block, typename MakeV::Shared& shared) const {
    const Crew<K, MakeV::Block::threads> crew{block, shared};
    const K scale = make_reflector(crew, this->other);
    if (block.thread() == 0) *this->tau = scale;
    crew.for_each({0, this->v.rows}, [&](Index i) { this->v.at(i) = i == 0 ? number<K>(1) : this->other.at(i); });
  }
};

/// w = τ·y − ½·|τ|²·(vᴴ·y)·v, in the place of y = A·v, which is `other`.
template <class K>
struct MakeW : OneBlock<K> {
  TILEWORK_DEVICE void operator()(typename MakeW::Block block, typename MakeW::Shared& shared) const {
    const Crew<K, MakeW::Block::threads> crew{block, shared};
    const Strided<K>&x = this->v, &y = this->other;
    const K scale = *this->tau;
    const K weight =
        scaled(crew.fold({0, x.rows}, K(), Add(), [&](Index i) { return conj(y.at(i)) * x.at(i); }), square(scale) / 2);
    crew.for_each({0, x.rows}, [&](Index i) { y.at(i) = subtract_times(weight, x.at(i), scale * y.at(i)); });
  }
};

}  // namespace

template <Scalar T>
void reduce_panel(const Context& context, const MatrixView<T>& a, const MatrixView<T>& p, const VectorView<T>& scales) {
  using K = Number<T>;
  const Scratch<T> storage(context, p.cols());
  const Strided<K> weights = strided(vector_view(storage.data(), p.cols()));
  for (Index j = 0; j < p.cols() / 2; ++j) {
    const Index m = a.rows() - j - 1;
    const MatrixView<T> done = p.col_range(0, 2 * j);
    if (j > 0)
      simt::for_each(
          context, m + 1,
          Correct<K>{strided(done.rows_from(j)), strided(done.row(j).conjugated()), strided(a.col(j).rows_from(j))});
    if (m == 0) return;

    const Strided<K> earlier = strided(done.rows_from(j + 1)), v = strided(p.col(2 * j).rows_from(j + 1)),
                     w = strided(p.col(2 * j + 1).rows_from(j + 1));
    K* const tau = strided(scales.rows_from(j)).data;
    simt::launch(context, 1, MakeV<K>{{v, strided(a.col(j).rows_from(j + 1)), tau}});
    simt::launch(context, simt::blocks_for(m + earlier.cols, Project<K>::Block::most_warps),
                 Project<K>{strided(a.split(j + 1).bottom_right), earlier, v, w, weights.data});
    if (j > 0) simt::for_each(context, m, Correct<K>{earlier, weights, w});
    simt::launch(context, 1, MakeW<K>{{v, w, tau}});
  }
}

TILEWORK_INSTANTIATE(reduce_panel)

}  // namespace tilework::gpu
