// The check that all ranks hold the same array.
#include <tilework/array/array.hpp>
#include <tilework/base/number_format.hpp>

#include "step.hpp"

namespace tilework::python {
namespace {

/// Ranks may reach the same numbers by other roundings, so they may differ by a few, of the largest finite one.
template <class T>
bool agree_to_rounding(std::span<const std::byte> own_bytes, std::span<const std::byte> other_bytes, double tolerance) {
  const std::span own(reinterpret_cast<const T*>(own_bytes.data()), own_bytes.size() / sizeof(T));
  const auto* const other = reinterpret_cast<const T*>(other_bytes.data());
  double largest = 0, difference = 0;
  for (std::size_t i = 0; i < own.size(); ++i) {
    const auto x = convert<double>(own[i]), y = convert<double>(other[i]);
    if (std::isfinite(x) && std::isfinite(y)) {
      largest = std::max(largest, std::abs(x));
      difference = std::max(difference, std::abs(x - y));
    } else if (x != y && !(std::isnan(x) && std::isnan(y))) {
      return false;
    }
  }
  return difference <= tolerance * largest;
}

bool agree(mpi::Number number, std::span<const std::byte> own, std::span<const std::byte> first) {
  using enum mpi::Number;
  if (number == f64 || number == c128) return agree_to_rounding<double>(own, first, 0x1p-40);
  if (number == f32 || number == c64) return agree_to_rounding<float>(own, first, 0x1p-16);
  if (number == f16) return agree_to_rounding<Half>(own, first, 0x1p-8);
  if (number == bf16) return agree_to_rounding<BFloat16>(own, first, 0x1p-6);
  return std::ranges::equal(own, first);
}

}  // namespace

Step compare_step(SharedRanks ranks, Cells cells, std::string complaint) {
  return [cells, ranks = std::move(ranks), complaint = std::move(complaint)](const Operands& operands) {
    const mpi::Communicator communicator = communicator_for(*ranks, operands);
    Vector<std::byte> fetched;
    std::span<const std::byte> own = operands.input;
    if (operands.context.device().is_gpu()) {
      fetched = to_host(operands.context, view_of(operands.context, own));
      own = {fetched.data(), own.size()};
    }

    // Usually the bits are the same, which a hash shows with a short message.
    const std::uint64_t hash = hash_of(own);
    std::array extremes{hash, ~hash};
    communicator.all_reduce(extremes, extremes, Operation::max);
    if (extremes[0] != ~extremes[1]) {
      std::vector<std::byte> first(own.begin(), own.end());
      communicator.broadcast(first, 0);
      std::array all_agree{agree(cells.number, own, first)};
      if (!all_agree[0]) mpi::abort_job(complaint);
      communicator.all_reduce(all_agree, all_agree, Operation::logical_and);  // No rank goes on with a wrong value.
    }
    copy_input(operands);
  };
}

}  // namespace tilework::python
