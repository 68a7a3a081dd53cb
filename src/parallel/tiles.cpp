// What the primitives' templates need from inside the library.
#include <fmt/format.h>

#include <tilework/parallel/detail/chained_scan.hpp>

#include "parallel/kernels.hpp"
#include "runtime/spin.hpp"

namespace tilework::detail {

using parallel::TileKernels;

const FoldKernels& fold_kernels(const Context& context, NumberType type, Operation operation, const char* call) {
  if (const FoldKernels* const found = runtime::kernels<parallel::FoldTable>(context).find(type, operation))
    return *found;
  throw Error(fmt::format("{}: {} is not an operation for these numbers", call, to_string(operation)));
}

void convert(const Context& context, NumberType from, const void* items, Index count, NumberType to, void* out) {
  runtime::kernels<TileKernels>(context).convert(from, items, count, to, out);
}

Index count_marks(const Context& context, const std::uint8_t* marks, Index count, Marks wanted) {
  return runtime::kernels<TileKernels>(context).count_marks(marks, count, wanted);
}

Index compress(const Context& context, const void* items, Index item_bytes, const std::uint8_t* marks, Index count,
               Marks wanted, void* out, Lead lead) {
  return runtime::kernels<TileKernels>(context).compress(items, item_bytes, marks, count, wanted, out, lead);
}

void stream(const Context& context, const void* from, Index bytes, void* to) {
  runtime::kernels<TileKernels>(context).stream(static_cast<const std::byte*>(from), bytes,
                                                static_cast<std::byte*>(to));
}

void TileOrder::wait_for(Index tile) const {
  runtime::wait_until([&] { return next.load(std::memory_order_acquire) == tile || has_failed; });
  if (has_failed) throw Abandoned();
}

}  // namespace tilework::detail
