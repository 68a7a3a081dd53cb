// What a merge of divide and conquer does to its vectors, apart from multiplying them.
#include <tilework/runtime/scratch.hpp>

#include "linalg/common/gpu/teams.hpp"
#include "linalg/spectral/divide_and_conquer/gpu/launches.hpp"

namespace tilework::linalg::gpu {
namespace {

template <class Item>
class Uploaded : public Scratch<Item> {
 public:
  Uploaded(const Context& context, std::span<const Item> items) : Scratch<Item>(context, std::ssize(items)) {
    detail::copy_bytes(context, items.data(), static_cast<Index>(items.size_bytes()), this->data());
  }
};

/// A thread takes a row through every rotation.
template <class R>
struct Rotate {
  Strided<R> a;
  const DeflationRotation* rotations;
  Index count;

  TILEWORK_DEVICE void operator()(Index i) const {
    for (Index k = 0; k < count; ++k) {
      const DeflationRotation g = rotations[k];
      const auto c = static_cast<R>(g.c), s = static_cast<R>(g.s);
      const R x = a.at(i, g.x), y = a.at(i, g.y);
      a.at(i, g.x) = multiply_add(c, x, s * y);
      a.at(i, g.y) = multiply_add(c, y, -s * x);
    }
  }
};

/// A block takes a column.
template <class R>
struct Move {
  using Block = simt::Block<256>;
  using Shared = simt::NothingShared;
  Strided<R> from, to;
  const ColumnMove* moves;

  TILEWORK_DEVICE void operator()(Block block, Shared& /*shared*/) const {
    const ColumnMove move = moves[block.index()];
    for (Index i = block.thread(); i < to.rows; i += Block::threads) to.at(i, move.to) = from.at(i, move.from);
  }
};

/// A block takes a root. Its vector has the elements zᵢ/(dᵢ − λ), scaled to length 1.
template <class R>
struct SecularVector {
  using Block = simt::Block<256>;
  using Shared = typename BlockTeam<double, Block::threads>::Totals;
  const double *d, *z;
  const Root* roots;
  Strided<R> w;

  TILEWORK_DEVICE void operator()(Block block, Shared& shared) const {
    const BlockTeam<double, Block::threads> crew{block, shared};
    const Root root = roots[block.index()];
    const auto element = [&](Index i) { return z[i] / (d[i] - root.origin - root.offset); };
    const double scale = 1 / std::sqrt(crew.fold({0, w.rows}, 0.0, Add(), [&](Index i) { return square(element(i)); }));
    crew.for_each({0, w.rows}, [&](Index i) { w.at(i, block.index()) = static_cast<R>(element(i) * scale); });
  }
};

}  // namespace

template <RealScalar R>
void rotate_columns(const Context& context, const MatrixView<R>& a, std::span<const DeflationRotation> rotations) {
  if (rotations.empty()) return;
  const Uploaded there(context, rotations);
  simt::for_each(context, a.rows(), Rotate<R>{strided(a), there.data(), std::ssize(rotations)});
}

template <RealScalar R>
void move_columns(const Context& context, const MatrixView<R>& from, const MatrixView<R>& to,
                  std::span<const ColumnMove> moves) {
  const Uploaded there(context, moves);
  simt::launch(context, std::ssize(moves), Move<R>{strided(from), strided(to), there.data()});
}

template <RealScalar R>
void find_secular_vectors(const Context& context, std::span<const double> d, std::span<const double> z,
                          std::span<const Root> roots, const MatrixView<R>& w) {
  const Uploaded poles(context, d), weights(context, z);
  const Uploaded there(context, roots);
  simt::launch(context, w.cols(), SecularVector<R>{poles.data(), weights.data(), there.data(), strided(w)});
}

TILEWORK_INSTANTIATE_REAL(rotate_columns)
TILEWORK_INSTANTIATE_REAL(move_columns)
TILEWORK_INSTANTIATE_REAL(find_secular_vectors)

}  // namespace tilework::linalg::gpu
