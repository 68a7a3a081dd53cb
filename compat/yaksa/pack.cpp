// Copies, requests and segments.
#include <tilework/datatype/pack.hpp>
#include <tilework/datatype/segments.hpp>

#include "handles.hpp"

using tilework::Datatype;
using tilework::Error;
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

void require_null(yaksa_request_t request) {
  if (request != YAKSA_REQUEST__NULL) throw Error("no request has the handle " + std::to_string(request));
}

/// Passes on the status of a copy, which is over by now.
int completed(int status, yaksa_request_t* request) {
  if (status == YAKSA_SUCCESS && request != nullptr) *request = YAKSA_REQUEST__NULL;
  return status;
}

}  // namespace

int yaksa_pack(const void* items, uintptr_t count, yaksa_type_t type, uintptr_t offset, void* packed, uintptr_t bytes,
               uintptr_t* done, yaksa_info_t /*info*/, yaksa_op_t op) {
  return run(__func__, {done}, [&] {
    const Datatype& datatype = type_of(type);
    *done = tilework::pack(tilework::default_context(), {items, clamped(count), datatype},
                           {static_cast<std::byte*>(packed), whole_elements(datatype, count, offset, bytes)},
                           {clamped(offset), operation_for(datatype, op)});
  });
}

int yaksa_unpack(const void* packed, uintptr_t bytes, void* items, uintptr_t count, yaksa_type_t type, uintptr_t offset,
                 uintptr_t* done, yaksa_info_t /*info*/, yaksa_op_t op) {
  return run(__func__, {done}, [&] {
    const Datatype& datatype = type_of(type);
    *done = tilework::unpack(tilework::default_context(),
                             {static_cast<const std::byte*>(packed), whole_elements(datatype, count, offset, bytes)},
                             {items, clamped(count), datatype}, {clamped(offset), operation_for(datatype, op)});
  });
}

int yaksa_ipack(const void* items, uintptr_t count, yaksa_type_t type, uintptr_t offset, void* packed, uintptr_t bytes,
                uintptr_t* done, yaksa_info_t info, yaksa_op_t op, yaksa_request_t* request) {
  return completed(yaksa_pack(items, count, type, offset, packed, bytes, done, info, op), request);
}

int yaksa_iunpack(const void* packed, uintptr_t bytes, void* items, uintptr_t count, yaksa_type_t type,
                  uintptr_t offset, uintptr_t* done, yaksa_info_t info, yaksa_op_t op, yaksa_request_t* request) {
  return completed(yaksa_unpack(packed, bytes, items, count, type, offset, done, info, op), request);
}

int yaksa_pack_stream(const void* items, uintptr_t count, yaksa_type_t type, uintptr_t offset, void* packed,
                      uintptr_t bytes, uintptr_t* done, yaksa_info_t info, yaksa_op_t op, void* /*stream*/) {
  return yaksa_pack(items, count, type, offset, packed, bytes, done, info, op);
}

int yaksa_unpack_stream(const void* packed, uintptr_t bytes, void* items, uintptr_t count, yaksa_type_t type,
                        uintptr_t offset, uintptr_t* done, yaksa_info_t info, yaksa_op_t op, void* /*stream*/) {
  return yaksa_unpack(packed, bytes, items, count, type, offset, done, info, op);
}

int yaksa_request_test(yaksa_request_t request, int* is_done) {
  return run(__func__, {is_done}, [&] {
    require_null(request);
    *is_done = 1;
  });
}

int yaksa_request_wait(yaksa_request_t request) {
  return run(__func__, {}, [&] { require_null(request); });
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
