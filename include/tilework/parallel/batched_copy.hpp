#pragma once

#include <tilework/parallel/detail/checks.hpp>
#include <tilework/parallel/detail/tiles.hpp>

namespace tilework {

struct BufferCopy {
  const void* source;
  void* destination;
  Index bytes;
};

namespace detail {
TILEWORK_API void copy_buffers(const CheckedCall& call, const Context& context, std::span<const BufferCopy> copies);
}  // namespace detail

/// Makes many copies of any sizes at once. A destination may be its own source, and may overlap no other buffer.
template <Readable Copies>
  requires std::same_as<ItemOf<const Copies>, BufferCopy>
void batched_copy(const Context& context, const Copies& copies) {
  const auto all = as_sequence(copies);
  const detail::CheckedCall call("batched_copy", context, {detail::input("copies", all)});
  const detail::Whole<BufferCopy> array(context, all);
  detail::copy_buffers(call, context, {array.data(), array.data() + all.size()});
}

}  // namespace tilework
