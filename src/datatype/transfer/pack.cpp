// Pack and unpack: their checks, and their division among threads.
#include <cstring>

#include <fmt/format.h>

#include <tilework/datatype/pack.hpp>
#include <tilework/runtime/parallel.hpp>

#include "datatype/description/typed_walk.hpp"
#include "datatype/plan/walk.hpp"
#include "datatype/transfer/transfer.hpp"

namespace tilework {
namespace datatype {
namespace {

/// Linux never maps the first page.
constexpr Index lowest_address = 4 * kib;

template <class... Arguments>
[[noreturn, gnu::cold, gnu::noinline]] void refuse(const char* call, fmt::format_string<Arguments...> cause,
                                                   Arguments... arguments) {
  throw Error(fmt::format("{}: {}", call, fmt::vformat(cause, fmt::make_format_args(arguments...))));
}

bool may_overlap_packed(const Transfer& transfer, Index count) {
  const Index low = address_of(transfer.packed) - transfer.base;
  const Interval reach = transfer.type->reach(count);
  return reach.low < low + transfer.bytes && low < reach.high;
}

/// The packed bytes may lie in a gap between the items, so every run is looked at.
bool overlaps_packed(const Transfer& transfer) {
  const Index low = address_of(transfer.packed) - transfer.base;
  bool overlaps = false;
  for_each_run(transfer.type->plan().stream, transfer.first, transfer.bytes,
               [&](Index at, Index bytes) { overlaps |= at < low + transfer.bytes && low < at + bytes; });
  return overlaps;
}

template <Direction Way, class T>
Transfer checked_transfer(const Items<T>& items, std::span<const std::byte> packed, const PackOptions& options) {
  const char* const call = Way == Direction::pack ? "pack" : "unpack";
  const Datatype::Node& type = items.type.node();
  const Index size = type.packed_size(items.count, call);
  const auto [offset, operation] = options;
  if (operation != Operation::replace || items.base == nullptr)
    check_items(call, items.base, items.count, type, operation);
  if (offset < 0 || offset > size) refuse(call, "offset {} is outside the {} packed bytes", offset, size);
  Index bytes = static_cast<Index>(std::min<std::size_t>(packed.size(), size - offset));
  if (Way == Direction::unpack && std::cmp_less(bytes, packed.size())) {
    refuse(call, "{} bytes at offset {} run past the end of the {} packed bytes", packed.size(), offset, size);
  }
  if (operation != Operation::replace) {
    if (items.type.element_start(offset) != offset) {
      refuse(call, "offset {} is inside an element, but {} needs whole ones", offset, to_string(operation));
    }
    bytes = items.type.element_start(offset + bytes) - offset;
  }
  const Transfer transfer{&type, Way, address_of(items.base), const_cast<std::byte*>(packed.data()), offset, bytes};
  if (bytes == 0) return transfer;
  if (packed.data() == nullptr) refuse(call, "the pointer to the packed bytes is null");
  if (may_overlap_packed(transfer, items.count) && overlaps_packed(transfer)) {
    refuse(call, "the packed bytes overlap the items; give them memory of their own");
  }
  return transfer;
}

/// The commonest small message is the whole of one run of bytes, for which the general checks would take longer than
/// the copy. Returns its size, or 0 if this is another transfer, or one to refuse.
template <Direction Way, class T>
[[gnu::always_inline]] inline Index move_if_one_run(const Items<T>& items, std::span<const std::byte> packed,
                                                    const PackOptions& options) {
  if (TILEWORK_HAS_GPU || options.offset != 0 || options.operation != Operation::replace) return 0;
  const Datatype::Node& type = items.type.node();
  const Plan& plan = type.plan();
  if (!plan.unrolled.is_run() || items.count < 0 || items.count > plan.max_count) return 0;
  const Index bytes = items.count * type.size;
  if (bytes > bytes_per_task || bytes != std::ssize(packed) || items.base == nullptr || packed.data() == nullptr)
    return 0;
  const Index run = address_of(items.base) + plan.unrolled.offset;
  if (std::abs(run - address_of(packed.data())) < bytes) return 0;
  auto* const buffer = const_cast<std::byte*>(packed.data());
  std::memcpy(Way == Direction::pack ? buffer : pointer_to(run), Way == Direction::pack ? pointer_to(run) : buffer,
              bytes);
  return bytes;
}

template <Direction Way, class T>
[[gnu::noinline]] Index check_and_move(const Context& context, const Items<T>& items, std::span<const std::byte> packed,
                                       const PackOptions& options) {
  const Transfer transfer = checked_transfer<Way>(items, packed, options);
  run(context, transfer, options.operation);
  return transfer.bytes;
}

/// A transposition needs enough passes of its dense loop in one task to use whole cache lines.
Index task_bytes(const Pattern& pattern) {
  const auto densest =
      std::ranges::min_element(pattern.loops, {}, [](const Loop& loop) { return std::abs(loop.stride); });
  if (densest == pattern.loops.begin()) return bytes_per_task;
  const Index passes = std::min(densest->count, cache_line);
  return round_up(bytes_per_task, passes * densest->item_bytes);
}

Request start(const Context& context, const Datatype& type, const Transfer& transfer, Operation operation) {
  // The copy of the datatype keeps the transfer's node alive.
  const auto work = [context, type, transfer, operation] {
    run(context, transfer, operation);
    return transfer.bytes;
  };
  if (context.device().is_cpu() && transfer.bytes >= bytes_per_task)
    return Request(std::async(std::launch::async, work));
  std::promise<Index> done;
  done.set_value(work());
  return Request(done.get_future(), Event(context));
}

}  // namespace

void check_items(const char* call, const void* base, Index count, const Datatype::Node& type, Operation operation) {
  if (operation != Operation::replace) {
    if (const auto element = element_without(type, operation)) {
      refuse(call, "{} elements have no {}", to_string(*element), to_string(operation));
    }
  }
  if (base == nullptr && count > 0 && type.size > 0 && type.reach(count).low < lowest_address) {
    refuse(call, "the base is null, but the datatype does not hold addresses");
  }
}

void run_in_parallel(const Context& context, const Transfer& transfer, Operation operation) {
  const int threads = detail::usable_threads(context);
  // Tasks are cut at a multiple of the element's size, which mixed elements do not have.
  if (threads == 1 || (operation != Operation::replace && transfer.type->is_mixed()) ||
      (transfer.direction == Direction::unpack &&
       !transfer.type->plan().is_disjoint(transfer.first + transfer.bytes))) {
    return run_serially(context, transfer, operation);
  }
  parallel_for_blocks(threads, transfer.bytes, task_bytes(transfer.type->plan().unrolled),
                      [&](Index first, Index bytes) { run_serially(context, transfer.part(first, bytes), operation); });
}

}  // namespace datatype

using datatype::checked_transfer;
using datatype::Direction;
using datatype::start;

Index pack(const Context& context, const Items<const void>& source, std::span<std::byte> packed,
           const PackOptions& options) {
  if (const Index bytes = datatype::move_if_one_run<Direction::pack>(source, packed, options)) return bytes;
  return datatype::check_and_move<Direction::pack>(context, source, packed, options);
}

Index unpack(const Context& context, std::span<const std::byte> packed, const Items<void>& destination,
             const PackOptions& options) {
  if (const Index bytes = datatype::move_if_one_run<Direction::unpack>(destination, packed, options)) return bytes;
  return datatype::check_and_move<Direction::unpack>(context, destination, packed, options);
}

Vector<std::byte> pack(const Items<const void>& source) {
  auto packed = Vector<std::byte>::uninitialized({source.type.node().packed_size(source.count, "pack")});
  pack(default_context(), source, std::span(packed.data(), packed.size()));
  return packed;
}

Request pack_async(const Context& context, const Items<const void>& source, std::span<std::byte> packed,
                   const PackOptions& options) {
  return start(context, source.type, checked_transfer<Direction::pack>(source, packed, options), options.operation);
}

Request unpack_async(const Context& context, std::span<const std::byte> packed, const Items<void>& destination,
                     const PackOptions& options) {
  return start(context, destination.type, checked_transfer<Direction::unpack>(destination, packed, options),
               options.operation);
}

}  // namespace tilework
