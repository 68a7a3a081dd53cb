// Yaksa's types, with Yaksa's extents, which its callers' buffers are sized by.
//
// The MPI standard pads every extent to the alignment, and lets resized parts overrule the others. Yaksa takes the hull
// of all the parts' bounds, and pads only structs of mixed types. Every type here is a resized one, which gives that
// hull under the standard's own rules.
#include "handles.hpp"

using tilework::Datatype;
using tilework::Error;
using tilework::Index;
using tilework::yaksa::run;
using tilework::yaksa::type_of;

namespace {

template <class Make>
int create(const char* function, yaksa_type_t* made, const Make& make) {
  return run(function, {made}, [&] { *made = tilework::yaksa::new_handle(make()); });
}

template <class T>
std::span<const T> checked(const T* entries, intptr_t count) {
  if (count < 0) throw Error("the count is " + std::to_string(count) + ", but may not be negative");
  if (count > 0 && entries == nullptr) throw Error("the pointer to a list is null");
  return {entries, entries + count};
}

Datatype::Numbers list(const intptr_t* entries, intptr_t count) {
  return {entries, entries + checked(entries, count).size()};
}

Datatype or_null(const Datatype& type) { return type.size() > 0 ? type : type_of(YAKSA_TYPE__NULL); }

/// `vector(length)` has blocks of that length. Empty blocks keep the vector's strides in its extent.
template <class Vector>
Datatype strided(intptr_t count, intptr_t length, const Datatype& old, const Vector& vector) {
  if (length != 0 || count <= 1 || old.size() == 0) return or_null(vector(length));
  const Datatype single = vector(1);
  return Datatype().resized(single.lower_bound() - std::min<Index>(old.extent(), 0),
                            single.extent() - std::abs(old.extent()));
}

Datatype padded(const Datatype& type) {
  const Index excess = type.extent() % type.alignment();
  return excess == 0 ? type : type.resized(type.lower_bound(), type.extent() + type.alignment() - excess);
}

}  // namespace

int yaksa_type_create_contig(intptr_t count, yaksa_type_t old, yaksa_info_t /*info*/, yaksa_type_t* made) {
  return create(__func__, made,
                [&] { return count == 1 ? type_of(old) : or_null(Datatype::contiguous(count, type_of(old))); });
}

int yaksa_type_create_dup(yaksa_type_t old, yaksa_info_t /*info*/, yaksa_type_t* made) {
  return create(__func__, made, [&] { return type_of(old); });
}

int yaksa_type_create_resized(yaksa_type_t old, intptr_t lower_bound, intptr_t extent, yaksa_info_t /*info*/,
                              yaksa_type_t* made) {
  return create(__func__, made, [&] {
    const Datatype& type = type_of(old);
    return lower_bound == type.lower_bound() && extent == type.extent() ? type : type.resized(lower_bound, extent);
  });
}

int yaksa_type_create_vector(intptr_t count, intptr_t length, intptr_t stride, yaksa_type_t old, yaksa_info_t /*info*/,
                             yaksa_type_t* made) {
  return create(__func__, made, [&] {
    return strided(count, length, type_of(old),
                   [&](Index items) { return Datatype::vector(count, items, stride, type_of(old)); });
  });
}

int yaksa_type_create_hvector(intptr_t count, intptr_t length, intptr_t stride, yaksa_type_t old, yaksa_info_t /*info*/,
                              yaksa_type_t* made) {
  return create(__func__, made, [&] {
    return strided(count, length, type_of(old),
                   [&](Index items) { return Datatype::hvector(count, items, stride, type_of(old)); });
  });
}

int yaksa_type_create_indexed_block(intptr_t count, intptr_t length, const intptr_t* displacements, yaksa_type_t old,
                                    yaksa_info_t /*info*/, yaksa_type_t* made) {
  return create(__func__, made,
                [&] { return or_null(Datatype::indexed_block(length, list(displacements, count), type_of(old))); });
}

int yaksa_type_create_hindexed_block(intptr_t count, intptr_t length, const intptr_t* displacements, yaksa_type_t old,
                                     yaksa_info_t /*info*/, yaksa_type_t* made) {
  return create(__func__, made,
                [&] { return or_null(Datatype::hindexed_block(length, list(displacements, count), type_of(old))); });
}

int yaksa_type_create_indexed(intptr_t count, const intptr_t* lengths, const intptr_t* displacements, yaksa_type_t old,
                              yaksa_info_t /*info*/, yaksa_type_t* made) {
  return create(__func__, made, [&] {
    return or_null(Datatype::indexed(list(lengths, count), list(displacements, count), type_of(old)));
  });
}

int yaksa_type_create_hindexed(intptr_t count, const intptr_t* lengths, const intptr_t* displacements, yaksa_type_t old,
                               yaksa_info_t /*info*/, yaksa_type_t* made) {
  return create(__func__, made, [&] {
    return or_null(Datatype::hindexed(list(lengths, count), list(displacements, count), type_of(old)));
  });
}

int yaksa_type_create_struct(intptr_t count, const intptr_t* lengths, const intptr_t* displacements,
                             const yaksa_type_t* types, yaksa_info_t /*info*/, yaksa_type_t* made) {
  return create(__func__, made, [&] {
    std::vector<Datatype> parts;
    for (const yaksa_type_t handle : checked(types, count)) parts.push_back(type_of(handle));
    const bool is_mixed =
        std::ranges::any_of(parts, [&](const Datatype& part) { return &part.node() != &parts[0].node(); });
    const Datatype type = or_null(Datatype::structure(list(lengths, count), list(displacements, count), parts));
    return is_mixed ? padded(type) : type;
  });
}

int yaksa_type_create_subarray(int axes, const intptr_t* sizes, const intptr_t* subsizes, const intptr_t* starts,
                               yaksa_subarray_order_e order, yaksa_type_t old, yaksa_info_t /*info*/,
                               yaksa_type_t* made) {
  using enum tilework::Order;
  return create(__func__, made, [&] {
    const Datatype type = Datatype::subarray(list(sizes, axes), list(subsizes, axes), list(starts, axes),
                                             order == YAKSA_SUBARRAY_ORDER__C ? row_major : column_major, type_of(old));
    return axes > 0 ? type : type_of(YAKSA_TYPE__NULL);
  });
}

int yaksa_type_free(yaksa_type_t type) {
  return run(__func__, {}, [&] { tilework::yaksa::free_handle(type); });
}

int yaksa_type_get_size(yaksa_type_t type, uintptr_t* size) {
  return run(__func__, {size}, [&] { *size = type_of(type).size(); });
}

int yaksa_type_get_extent(yaksa_type_t type, intptr_t* lower_bound, intptr_t* extent) {
  return run(__func__, {lower_bound, extent}, [&] {
    *lower_bound = type_of(type).lower_bound();
    *extent = type_of(type).extent();
  });
}

int yaksa_type_get_true_extent(yaksa_type_t type, intptr_t* lower_bound, intptr_t* extent) {
  return run(__func__, {lower_bound, extent}, [&] {
    *lower_bound = type_of(type).true_lower_bound();
    *extent = type_of(type).true_extent();
  });
}

int yaksa_flatten_size(yaksa_type_t type, uintptr_t* bytes) {
  return run(__func__, {bytes}, [&] { *bytes = type_of(type).flatten().size(); });
}

int yaksa_flatten(yaksa_type_t type, void* flattened) {
  return run(__func__, {flattened},
             [&] { std::ranges::copy(type_of(type).flatten(), static_cast<std::byte*>(flattened)); });
}

int yaksa_unflatten(yaksa_type_t* made, const void* flattened) {
  return run(__func__, {made, flattened}, [&] {
    const auto* const bytes = static_cast<const std::byte*>(flattened);
    const Index size = Datatype::flattened_size({bytes, Datatype::flattened_header_size});
    const Datatype type = Datatype::unflatten({bytes, bytes + size});
    *made = tilework::yaksa::new_handle(type.resized(type.lower_bound(), type.extent()));
  });
}
