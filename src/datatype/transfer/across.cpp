// Transfers in a build with a GPU. The GPU does the work if it can reach the items, and only packed bytes cross.
#include <fmt/format.h>

#include <tilework/runtime/scratch.hpp>

#include "datatype/transfer/gpu_move.hpp"
#include "datatype/transfer/transfer.hpp"
#include "runtime/context_state.hpp"
#include "runtime/driver.hpp"
#include "runtime/staging.hpp"

namespace tilework::datatype {
namespace {

const char* name_of(const Transfer& transfer) { return transfer.direction == Direction::pack ? "pack" : "unpack"; }

void launch(const Context& context, const Transfer& transfer, Operation operation) {
  const Datatype::Node& type = *transfer.type;
  Index smallest = type.size;
  for (std::uint32_t rest = operation == Operation::replace ? 0 : type.elements; rest != 0; rest &= rest - 1) {
    const auto element = static_cast<Element>(std::countr_zero(rest));
    if (element == Element::long_double || element == Element::complex_long_double) {
      throw Error(fmt::format("{}: a GPU has no arithmetic on {} elements", name_of(transfer), to_string(element)));
    }
    smallest = std::min(smallest, facts_of(element).size());
  }

  const GpuPlan& plan = gpu_plan(context, type, operation != Operation::replace);
  const bool is_pack = transfer.direction == Direction::pack;
  const bool is_ordered = !is_pack && !type.plan().is_disjoint(transfer.first + transfer.bytes);
  const GpuMove move{plan.pattern, transfer.base, transfer.packed, transfer.first, transfer.bytes, is_pack, is_ordered};
  if constexpr (TILEWORK_HAS_GPU) {
    if (operation == Operation::replace) {
      move_on_gpu(context, move, plan.offsets);
    } else {
      accumulate_on_gpu(context, move, smallest, operation);
    }
  }
}

/// Lets `work` do the transfer on a copy of the packed bytes.
template <class Work>
void through_copy(const Context& context, Transfer transfer, Operation operation, void* copy, const Work& work) {
  std::byte* const packed = std::exchange(transfer.packed, static_cast<std::byte*>(copy));
  const bool is_pack = transfer.direction == Direction::pack;
  if (!is_pack || operation != Operation::replace) detail::copy_bytes(context, packed, transfer.bytes, copy);
  work(transfer);
  if (is_pack) detail::copy_bytes(context, copy, transfer.bytes, packed);
}

void run_for_host_items(const Context& context, const Transfer& transfer, Operation operation) {
  const Context host = runtime::host_context(context);
  const auto on_host = [&](const Transfer& part) { run_on_cpu(host, part, operation); };
  const auto on_piece = [&](Index first, Index bytes, std::byte* piece) {
    on_host({transfer.type, transfer.direction, transfer.base, piece, transfer.first + first, bytes});
  };
  context.synchronize();  // Earlier work may be writing pinned memory.
  if (runtime::driver().locate(transfer.packed).is_host()) {
    on_host(transfer);
  } else if (operation != Operation::replace) {
    through_copy(context, transfer, operation, ScratchBytes(transfer.bytes).data(), on_host);
  } else if (transfer.direction == Direction::pack) {
    runtime::upload(context, on_piece, transfer.bytes, transfer.packed);
  } else {
    runtime::download(context, transfer.packed, transfer.bytes, on_piece);
  }
}

}  // namespace

void require_reachable(const char* call, const char* what, const void* memory, const Context& context) {
  if (const auto why = runtime::why_unreachable(context, memory, context.device())) {
    throw Error(fmt::format("{}: the first of the {} {}; use a context of that GPU", call, what, *why));
  }
}

void run_near_gpu(const Context& context, const Transfer& transfer, Operation operation) {
  if (transfer.bytes == 0) return;
  const std::byte* const items = pointer_to(transfer.base + transfer.type->data.low);
  if (context.device().is_cpu()) {
    require_reachable(name_of(transfer), "items", items, context);
    require_reachable(name_of(transfer), "packed bytes", transfer.packed, context);
    return run_on_cpu(context, transfer, operation);
  }
  if (runtime::driver().locate(items).kind == runtime::Location::Kind::pageable)
    return run_for_host_items(context, transfer, operation);

  require_reachable(name_of(transfer), "items", items, context);
  if (transfer.is_staged || runtime::driver().locate(transfer.packed).is_reachable_from(context.device()))
    return launch(context, transfer, operation);
  through_copy(context, transfer, operation, ScratchBytes(context, transfer.bytes).data(),
               [&](const Transfer& near) { launch(context, near, operation); });
}

}  // namespace tilework::datatype
