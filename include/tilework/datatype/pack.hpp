// Moving the memory that datatypes describe. Every argument is checked before anything is written.
//
// Writing never touches a byte between the elements. Reading may load, and ignore, gaps of under 64 bytes. If items
// that are written overlap each other, their elements are applied in order, on one thread.
//
// With a GPU context the items may be on that GPU or the host, and the packed bytes anywhere. A move within that GPU's
// own memory and pinned memory is queued, and any other is over when it returns.
#pragma once

#include <future>

#include <tilework/array/array.hpp>
#include <tilework/datatype/datatype.hpp>
#include <tilework/runtime/gpu.hpp>

namespace tilework {

struct PackOptions {
  /// Where to start, in packed bytes. With `replace` this may be any byte; otherwise an element must start there.
  Index offset = 0;
  /// How the moved elements are combined with those in the destination.
  Operation operation = Operation::replace;
};

/// Packs as much as fits, and returns the number of bytes. An operation other than `replace` stops at a whole element.
TILEWORK_API Index pack(const Context& context, const Items<const void>& source, std::span<std::byte> packed,
                        const PackOptions& options = {});

/// Unpacks all of `packed`, which may not run past the last item, and returns the number of bytes. An operation other
/// than `replace` stops at a whole element.
TILEWORK_API Index unpack(const Context& context, std::span<const std::byte> packed, const Items<void>& destination,
                          const PackOptions& options = {});

/// All the items, as new bytes.
TILEWORK_API Vector<std::byte> pack(const Items<const void>& source);

/// Has the effect of packing one and unpacking the other, so the two may share memory. Their packed sizes must be
/// equal; for an operation other than `replace`, both must be of one and the same element.
TILEWORK_API void copy(const Context& context, const Items<const void>& source, const Items<void>& destination,
                       Operation operation = Operation::replace);

/// A move that may still be running. Until it is over its memory must stay as it is; its datatype need not be kept.
/// Destroying the last copy of a request for the CPU waits for it.
class [[nodiscard]] Request {
 public:
  explicit Request(std::shared_future<Index> bytes, Event end = {}) : bytes_(std::move(bytes)), end_(std::move(end)) {}

  bool is_done() const {
    return bytes_.wait_for(std::chrono::seconds(0)) == std::future_status::ready && end_.has_happened();
  }

  /// Waits, and returns the number of bytes that were moved.
  Index wait() const {
    end_.wait();
    return bytes_.get();
  }

 private:
  std::shared_future<Index> bytes_;
  Event end_;
};

/// These check their arguments at once, and move in the background whatever is large enough to be worth it.
TILEWORK_API Request pack_async(const Context& context, const Items<const void>& source, std::span<std::byte> packed,
                                const PackOptions& options = {});
TILEWORK_API Request unpack_async(const Context& context, std::span<const std::byte> packed,
                                  const Items<void>& destination, const PackOptions& options = {});

}  // namespace tilework
