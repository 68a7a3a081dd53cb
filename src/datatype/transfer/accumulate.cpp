// Moves that combine with the destination. Long runs are combined where they lie. Short ones are packed into a stage,
// combined there with whole vectors, and unpacked again, so that they need no kernels of their own.
#include "datatype/description/typed_walk.hpp"
#include "datatype/plan/walk.hpp"
#include "datatype/transfer/transfer.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::datatype {
namespace {

void combine_run_by_run(const Transfer& transfer, Combine combine) {
  std::byte* packed = transfer.packed;
  for_each_run(transfer.type->plan().stream, transfer.first, transfer.bytes, [&](Index at, Index bytes) {
    std::byte* const memory = pointer_to(transfer.base + at);
    if (transfer.direction == Direction::pack) {
      combine(packed, memory, bytes);
    } else {
      combine(memory, packed, bytes);
    }
    packed += bytes;
  });
}

void combine_in_stages(const Context& context, const Transfer& transfer, Combine combine) {
  alignas(cache_line) std::byte stage[stage_bytes];
  for (Index done = 0; done < transfer.bytes; done += stage_bytes) {
    const Index bytes = std::min(stage_bytes, transfer.bytes - done);
    Transfer staged{transfer.type, Direction::pack, transfer.base, stage, transfer.first + done, bytes};
    move(context, staged);
    if (transfer.direction == Direction::pack) {
      combine(transfer.packed + done, stage, bytes);
    } else {
      combine(stage, transfer.packed + done, bytes);
      staged.direction = Direction::unpack;
      move(context, staged);
    }
  }
}

}  // namespace

void accumulate(const Context& context, const Transfer& transfer, Operation operation) {
  std::byte* packed = transfer.packed;
  const auto accumulate_part = [&](const Datatype::Node& type, Index base, Index first, Index bytes) {
    const Transfer part{&type, transfer.direction, base, std::exchange(packed, packed + bytes), first, bytes};
    const Combine combine = runtime::kernels<CombineKernels>(context).find(type.element(), operation);
    // An element that occurs twice must see its first update.
    const bool stages =
        !has_long_runs(type) && (part.direction == Direction::pack || type.plan().is_disjoint(first + bytes));
    if (stages) {
      combine_in_stages(context, part, combine);
    } else {
      combine_run_by_run(part, combine);
    }
  };
  for_each_unmixed(*transfer.type, transfer.base, transfer.first, transfer.bytes, accumulate_part);
}

}  // namespace tilework::datatype
