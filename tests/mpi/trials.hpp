// Random trials on all ranks, with memory of every kind.
#pragma once

#include <tilework/mpi.hpp>

#include "gpu/devices.hpp"

namespace tilework::test {

using Values = std::vector<std::int32_t>;

/// What a rank holds, which any other can work out.
inline Values values_of(int rank, Index count, Index first = 0) {
  Values values(count);
  for (Index i = 0; i < count; ++i) values[i] = static_cast<std::int32_t>((first + i) * 7 + rank * 1009 - 500);
  return values;
}

/// The dice of all ranks fall alike. How each rank arranges its own memory does not.
class Trial {
 public:
  explicit Trial(Dice& dice)
      : dice_(dice),
        own_dice_(dice.between(0, 1 << 20) + mpi::world().rank()),
        context_(gpu_count() > 0 ? gpu_context() : default_context()),
        ranks_(dice.pick({plain(), cramped()}).on(context_)),
        host_(default_context()),
        device_(context_) {}

  const mpi::Communicator& ranks() const { return ranks_; }
  Dice& own_dice() { return own_dice_; }

  /// Contiguous or with gaps, on the host or on the GPU if there is one.
  VectorView<std::int32_t> put(const Values& values) {
    return (own_dice_.one_in(2) ? host_ : device_).put(values, any_gap(own_dice_));
  }
  VectorView<std::int32_t> room(Index count) { return put(Values(count, untouched)); }
  Values get(const VectorView<std::int32_t>& view) { return (view.device().is_cpu() ? host_ : device_).get(view); }

  /// Runs `call(operations)`, blocking or not.
  template <class Call>
  mpi::Status run(const Call& call) {
    return dice_.one_in(2) ? call(ranks_) : call(ranks_.start()).wait();
  }

  static constexpr std::int32_t untouched = -77;

 private:
  static const mpi::Communicator& plain() { return mpi::world(); }
  /// Small limits take short messages down the paths of long ones.
  static const mpi::Communicator& cramped() {
    static const mpi::Communicator ranks = plain().duplicate({.checks = true, .piece_bytes = 64, .largest_count = 100});
    return ranks;
  }

  Dice& dice_;
  Dice own_dice_;
  Context context_;
  mpi::Communicator ranks_;
  Workspace host_, device_;
};

/// Runs `body(trial, dice)`. MPICH's ranks spin while they wait, so more ranks than cores get few trials.
template <class Body>
void for_each_mpi_trial(const Body& body) {
  for_each_seed(mpi::world().size() <= 2 ? 60 : 12, [&](Dice& dice) {
    Trial trial(dice);
    body(trial, dice);
  });
}

}  // namespace tilework::test
