// Copies, requests and segments.
#include <map>
#include <mutex>

#include <tilework/datatype/pack.hpp>
#include <tilework/datatype/segments.hpp>

#include "handles.hpp"

using tilework::Context;
using tilework::Datatype;
using tilework::Device;
using tilework::Error;
using tilework::Event;
using tilework::Index;
using tilework::Operation;
using tilework::yaksa::run;
using tilework::yaksa::type_of;

namespace {

/// Callers pass the largest uintptr_t for "no limit". As a count or an offset, this is refused as too large.
Index clamped(uintptr_t number) { return static_cast<Index>(std::min<uintptr_t>(number, INT64_MAX)); }

Operation combining_operation(const Datatype& type, yaksa_op_t op) {
  using enum Operation;
  static constexpr std::array operations{max,         min,        sum,        product,     logical_and,
                                         bitwise_and, logical_or, bitwise_or, logical_xor, bitwise_xor};
  if (op >= operations.size()) throw Error("no operation has the number " + std::to_string(op));
  if (type.supports(operations[op])) return operations[op];
  throw tilework::yaksa::NotSupported("an element of the type has no " + std::string(to_string(operations[op])));
}

Operation operation_for(const Datatype& type, yaksa_op_t op) {
  return op == YAKSA_OP__REPLACE ? Operation::replace : combining_operation(type, op);
}

/// How many of `bytes` bytes from `offset` on are whole elements of the items. 0 if the engine will refuse the range.
std::size_t whole_elements(const Datatype& type, uintptr_t count, uintptr_t offset, uintptr_t bytes) {
  Index size = 0;
  if (__builtin_mul_overflow(count, type.size(), &size) || std::cmp_greater(offset, size)) return 0;
  if (bytes >= size - offset) return size - offset;
  return std::max<uintptr_t>(type.element_start(static_cast<Index>(offset + bytes)), offset) - offset;
}

/// One copy, as all six functions describe it.
struct Copy {
  const void* items;
  uintptr_t count;
  yaksa_type_t type;
  uintptr_t offset;
  const void* packed;
  uintptr_t bytes;
  yaksa_op_t op;
  bool is_pack;

  [[gnu::always_inline]] uintptr_t start(const Context& context) const {
    const Datatype& datatype = type_of(type);
    if (count == 0) return 0;
    const std::span whole(static_cast<std::byte*>(const_cast<void*>(packed)),
                          whole_elements(datatype, count, offset, bytes));
    if (op == YAKSA_OP__REPLACE) return move(context, datatype, whole);
    return move(context, tilework::detail::with_pairs_split(datatype), whole);  // Each member is combined.
  }

  [[gnu::always_inline]] uintptr_t move(const Context& context, const Datatype& datatype,
                                        std::span<std::byte> whole) const {
    const tilework::PackOptions options{clamped(offset), operation_for(datatype, op)};
    return is_pack ? tilework::pack(context, {items, clamped(count), datatype}, whole, options)
                   : tilework::unpack(context, whole, {const_cast<void*>(items), clamped(count), datatype}, options);
  }

  /// The GPU that holds the items if there is one, and otherwise the device of the packed buffer.
  Device device() const {
    const Index first = reinterpret_cast<Index>(items) + type_of(type).true_lower_bound();
    const Device holder =
        tilework::device_of(reinterpret_cast<const void*>(first));  // NOLINT(performance-no-int-to-ptr)
    return holder.is_gpu() ? holder : tilework::device_of(packed);
  }
};

/// The CPU's default context if the build has no back end for GPUs, and otherwise null.
[[gnu::always_inline]] inline const Context* only_context() {
  static const Context* const only = tilework::gpu_back_end() == "none" ? &tilework::default_context() : nullptr;
  return only;
}

/// The library's default context, for copies that are given no stream.
const Context& context_for(const Copy& copy) {
  return only_context() != nullptr ? *only_context() : tilework::default_context(copy.device());
}

[[gnu::always_inline]] inline int copy_now(const char* function, const Copy& copy, uintptr_t* done) {
  return run(
      function, {done}, [&]() __attribute__((always_inline)) {
        if (const Context* const only = only_context()) {
          *done = copy.start(*only);
          return;
        }
        const Context& context = context_for(copy);
        const uintptr_t bytes = copy.start(context);
        context.synchronize();
        *done = bytes;
      });
}

/// A request is the address of an event.
int start_copy(const char* function, const Copy& copy, uintptr_t* done, yaksa_request_t* request) {
  return run(function, {done, request}, [&] {
    const Context& context = context_for(copy);
    *done = copy.start(context);
    *request = context.device().is_cpu() ? YAKSA_REQUEST__NULL : reinterpret_cast<yaksa_request_t>(new Event(context));
  });
}

int queue_copy(const char* function, const Copy& copy, uintptr_t* done, void* stream) {
  if (stream == nullptr || tilework::gpu_count() == 0) return copy_now(function, copy, done);
  return run(function, {done}, [&] {
    *done = copy.start(Context({.device = Device::gpu(copy.device().index()), .stream = *static_cast<void**>(stream)}));
  });
}

std::unique_ptr<Event> take_event(yaksa_request_t request) {
  if (request == YAKSA_REQUEST__NULL) return std::make_unique<Event>();
  if (request < tilework::yaksa::lowest_address) throw Error("no request has the handle " + std::to_string(request));
  return std::unique_ptr<Event>(reinterpret_cast<Event*>(request));  // NOLINT(performance-no-int-to-ptr)
}

}  // namespace

int yaksa_pack(const void* items, uintptr_t count, yaksa_type_t type, uintptr_t offset, void* packed, uintptr_t bytes,
               uintptr_t* done, yaksa_info_t /*info*/, yaksa_op_t op) {
  return copy_now(__func__, {items, count, type, offset, packed, bytes, op, true}, done);
}

int yaksa_unpack(const void* packed, uintptr_t bytes, void* items, uintptr_t count, yaksa_type_t type, uintptr_t offset,
                 uintptr_t* done, yaksa_info_t /*info*/, yaksa_op_t op) {
  return copy_now(__func__, {items, count, type, offset, packed, bytes, op, false}, done);
}

int yaksa_ipack(const void* items, uintptr_t count, yaksa_type_t type, uintptr_t offset, void* packed, uintptr_t bytes,
                uintptr_t* done, yaksa_info_t /*info*/, yaksa_op_t op, yaksa_request_t* request) {
  return start_copy(__func__, {items, count, type, offset, packed, bytes, op, true}, done, request);
}

int yaksa_iunpack(const void* packed, uintptr_t bytes, void* items, uintptr_t count, yaksa_type_t type,
                  uintptr_t offset, uintptr_t* done, yaksa_info_t /*info*/, yaksa_op_t op, yaksa_request_t* request) {
  return start_copy(__func__, {items, count, type, offset, packed, bytes, op, false}, done, request);
}

int yaksa_pack_stream(const void* items, uintptr_t count, yaksa_type_t type, uintptr_t offset, void* packed,
                      uintptr_t bytes, uintptr_t* done, yaksa_info_t /*info*/, yaksa_op_t op, void* stream) {
  return queue_copy(__func__, {items, count, type, offset, packed, bytes, op, true}, done, stream);
}

int yaksa_unpack_stream(const void* packed, uintptr_t bytes, void* items, uintptr_t count, yaksa_type_t type,
                        uintptr_t offset, uintptr_t* done, yaksa_info_t /*info*/, yaksa_op_t op, void* stream) {
  return queue_copy(__func__, {items, count, type, offset, packed, bytes, op, false}, done, stream);
}

int yaksa_request_test(yaksa_request_t request, int* is_done) {
  return run(__func__, {is_done}, [&] {
    std::unique_ptr<Event> event = take_event(request);
    *is_done = event->has_happened() ? 1 : 0;
    if (*is_done == 0) static_cast<void>(event.release());  // The request lives on.
  });
}

int yaksa_request_wait(yaksa_request_t request) {
  return run(__func__, {}, [&] { take_event(request)->wait(); });
}

int yaksa_iov_len(uintptr_t count, yaksa_type_t type, uintptr_t* segments) {
  return run(__func__, {segments}, [&] { *segments = count_segments(type_of(type), clamped(count)).segments; });
}

int yaksa_iov_len_max(uintptr_t count, yaksa_type_t type, uintptr_t max_bytes, uintptr_t* segments, uintptr_t* bytes) {
  return run(__func__, {segments, bytes}, [&] {
    const tilework::SegmentCount found = count_segments(type_of(type), clamped(count), clamped(max_bytes));
    *segments = found.segments;
    *bytes = found.bytes;
  });
}

int yaksa_iov(const char* items, uintptr_t count, yaksa_type_t type, uintptr_t first, iovec* vectors, uintptr_t most,
              uintptr_t* filled) {
  return run(__func__, {filled}, [&] {
    *filled = tilework::io_vectors({items, clamped(count), type_of(type)}, clamped(first), vectors, clamped(most));
  });
}
