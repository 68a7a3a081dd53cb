#include <tilework/linalg/stages/spectra.hpp>

#include "linalg/spectral/schur/balance.hpp"

namespace tilework::stages {

using namespace linalg;

template <Scalar T>
void balance(const Context& context, const MatrixView<T>& a, Balancing<Real<T>>& balancing) {
  const Staged<T> staged(context, a);
  Balance<T> similarity(staged, balancing.permutes);
  using Limits = std::numeric_limits<Real<T>>;
  if (balancing.scales) similarity.even_out(context, Limits::max_exponent - Limits::digits - 3);
  staged.write_back();
  balancing.block = similarity.block();
  similarity.record(balancing.record);
}

template <Scalar T>
void undo_balancing(const Balancing<Real<T>>& balancing, const MatrixView<T>& vectors, Side side) {
  const Range block = balancing.block;
  const Real<T>* const record = balancing.record;
  const bool scales = balancing.scales && block.count > 1 &&
                      std::any_of(record + block.first, record + block.end(), [](Real<T> scale) { return scale != 1; });
  const bool permutes = balancing.permutes && block.count < vectors.rows();
  for (Index j = 0; j < vectors.cols() && (scales || permutes); ++j) {
    const VectorView<T> x = vectors.col(j);
    for (Index i = block.first; scales && side == Side::right && i < block.end(); ++i) x(i) *= record[i];
    for (Index i = block.first; scales && side == Side::left && i < block.end(); ++i) x(i) /= record[i];
    const auto exchange = [&](Index i) { std::swap(x(i), x(static_cast<Index>(record[i]) - 1)); };
    for (Index i = block.first - 1; permutes && i >= 0; --i) exchange(i);
    for (Index i = block.end(); permutes && i < vectors.rows(); ++i) exchange(i);
  }
}

TILEWORK_INSTANTIATE(balance)
TILEWORK_INSTANTIATE(undo_balancing)

}  // namespace tilework::stages
