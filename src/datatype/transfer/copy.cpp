// From one datatype straight to another.
#include <fmt/format.h>

#include <tilework/datatype/pack.hpp>
#include <tilework/runtime/parallel.hpp>
#include <tilework/runtime/scratch.hpp>

#include "datatype/plan/walk.hpp"
#include "datatype/transfer/transfer.hpp"

namespace tilework {
namespace datatype {
namespace {

/// Uses each run of one side as the packed bytes of the other.
void copy_run_by_run(const Context& context, const Transfer& runs, Transfer other, Operation operation) {
  for_each_run(runs.type->plan().stream, runs.first, runs.bytes, [&](Index at, Index bytes) {
    other.packed = pointer_to(runs.base + at);
    other.bytes = bytes;
    run_serially(context, other, operation);
    other.first += bytes;
  });
}

/// The two transfers cover the same range, and have no packed bytes of their own.
void copy_range(const Context& context, Transfer from, Transfer to, Operation operation) {
  if (has_long_runs(*from.type)) return copy_run_by_run(context, from, to, operation);
  if (has_long_runs(*to.type)) return copy_run_by_run(context, to, from, operation);

  alignas(cache_line) std::byte stage[stage_bytes];
  from.packed = to.packed = stage;
  for (const Index end = from.first + from.bytes; from.first < end; to.first = from.first += stage_bytes) {
    from.bytes = to.bytes = std::min(stage_bytes, end - from.first);
    move(context, from);
    run_serially(context, to, operation);
  }
}

}  // namespace
}  // namespace datatype

void copy(const Context& context, const Items<const void>& source, const Items<void>& destination,
          Operation operation) {
  using namespace datatype;
  const Datatype::Node& from_type = source.type.node();
  const Datatype::Node& to_type = destination.type.node();
  const Index bytes = from_type.packed_size(source.count, "copy");
  if (const Index room = to_type.packed_size(destination.count, "copy"); room != bytes) {
    throw Error(
        fmt::format("copy: the source has {} bytes and the destination {}, but they must be equal", bytes, room));
  }
  check_items("copy", source.base, source.count, from_type, operation);
  check_items("copy", destination.base, destination.count, to_type, operation);
  if (bytes == 0) return;
  if (operation != Operation::replace && (from_type.is_mixed() || from_type.elements != to_type.elements)) {
    throw Error(fmt::format("copy: {} needs both sides to be of one and the same element", to_string(operation)));
  }

  Transfer from{&from_type, Direction::pack, address_of(source.base), nullptr, 0, bytes};
  Transfer to{&to_type, Direction::unpack, address_of(destination.base), nullptr, 0, bytes};
  const Interval read = from_type.reach(source.count);
  const Interval written = to_type.reach(destination.count);
  if (TILEWORK_HAS_GPU && context.device().is_cpu()) {
    require_reachable("copy", "source's items", pointer_to(from.base + from_type.data.low), context);
    require_reachable("copy", "destination's items", pointer_to(to.base + to_type.data.low), context);
  }
  if (context.device().is_gpu() ||
      (from.base + read.low < to.base + written.high && to.base + written.low < from.base + read.high)) {
    const Scratch<std::byte> packed(context, bytes);
    from.packed = to.packed = packed.data();
    from.is_staged = to.is_staged = true;
    run(context, from, Operation::replace);
    return run(context, to, operation);
  }

  // If one side is a single run, the other is divided among threads as it would be in a pack.
  for (const auto& [single, other] : {std::pair(&from, &to), std::pair(&to, &from)}) {
    const Pattern& stream = single->type->plan().stream;
    if (stream.table || stream.body_bytes < bytes) continue;
    other->packed = pointer_to(single->base + stream.offset);
    return run(context, *other, operation);
  }

  const int threads = threads_for(context, static_cast<double>(bytes), bytes_per_task);
  const bool divides = threads > 1 && to_type.plan().is_disjoint(bytes);
  parallel_for_blocks(divides ? threads : 1, bytes, bytes_per_task, [&](Index first, Index count) {
    copy_range(context, {&from_type, from.direction, from.base, nullptr, first, count},
               {&to_type, to.direction, to.base, nullptr, first, count}, operation);
  });
}

}  // namespace tilework
