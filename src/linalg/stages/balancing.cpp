#include <tilework/linalg/detail/spectral_stages.hpp>

#include "linalg/spectral/schur/balance.hpp"

namespace tilework::stages {

using namespace linalg;

template <Scalar T>
void balance(const Context& context, const MatrixView<T>& a, Balancing<Real<T>>& balancing) {
  const Staged<T> staged(context, a);
  Balance<T> similarity(staged, balancing.permutes);
  using Limits = std::numeric_limits<Real<T>>;
  if (balancing.scales) similarity.even_out(context, Limits::max_exponent - Limits::digits - 2);
  staged.write_back();
  balancing.block = similarity.block();
  similarity.record(balancing.record);
}

template <Scalar T>
void undo_balancing(const Balancing<Real<T>>& balancing, const MatrixView<T>& vectors, Side side) {
  const Range block = balancing.block;
  const Real<T>* const record = balancing.record;
  for (Index j = 0; j < vectors.cols(); ++j) {
    const auto element = [&](Index i) -> T& { return *vectors.pointer(i, j); };
    if (balancing.scales && block.count > 1) {
      for (Index i = block.first; i < block.end() && side == Side::right; ++i) element(i) *= record[i];
      for (Index i = block.first; i < block.end() && side == Side::left; ++i) element(i) /= record[i];
    }
    if (!balancing.permutes) continue;
    const auto exchange = [&](Index i) { std::swap(element(i), element(static_cast<Index>(record[i]) - 1)); };
    for (Index i = block.first - 1; i >= 0; --i) exchange(i);
    for (Index i = block.end(); i < vectors.rows(); ++i) exchange(i);
  }
}

TILEWORK_INSTANTIATE(balance)
TILEWORK_INSTANTIATE(undo_balancing)

}  // namespace tilework::stages
