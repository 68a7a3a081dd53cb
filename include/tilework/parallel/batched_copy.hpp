#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>
#include <tilework/parallel/gpu/run.hpp>

namespace tilework {

struct BufferCopy {
  const void* source;
  void* destination;
  Index bytes;
};

namespace detail {
namespace gpu {
struct CopyBuffers;
}
void check_buffers(const CheckedCall& call, const Context& context, std::span<const BufferCopy> copies);
TILEWORK_API void copy_buffers(const CheckedCall& call, const Context& context, std::span<const BufferCopy> copies);
}  // namespace detail

inline namespace TILEWORK_COMPILER {

/// Makes many copies of any sizes at once. A destination may be its own source, and may overlap no other buffer.
template <Readable Copies>
  requires std::same_as<ItemOf<const Copies>, BufferCopy>
void batched_copy(const Context& context, const Copies& copies) {
  const auto all = as_sequence(copies);
  const detail::CheckedCall call("batched_copy", context, {detail::input("copies", all)});
  if (call.is_on_gpu()) {
    using namespace detail::gpu;
    return with_array<BufferCopy, true, false>(
        call, all, [&](const BufferCopy* array) { run_precompiled<CopyBuffers>(call, array, all.size()); });
  }
  const detail::Whole<BufferCopy> array(context, all);
  detail::copy_buffers(call, context, {array.data(), array.data() + all.size()});
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework
