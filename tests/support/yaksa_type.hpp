// The types of yaksa.h behind Datatype's constructors.
#pragma once

#include <yaksa.h>

#include <tilework/datatype/datatype.hpp>

namespace tilework::test {

class YaksaType {
 public:
  using Numbers = std::vector<Index>;

  explicit YaksaType(Element element)
      : YaksaType(yaksa_type_create_dup, std::array{YAKSA_TYPE__BYTE,
                                                    YAKSA_TYPE___BOOL,
                                                    YAKSA_TYPE__INT8_T,
                                                    YAKSA_TYPE__INT16_T,
                                                    YAKSA_TYPE__INT32_T,
                                                    YAKSA_TYPE__INT64_T,
                                                    YAKSA_TYPE__UINT8_T,
                                                    YAKSA_TYPE__UINT16_T,
                                                    YAKSA_TYPE__UINT32_T,
                                                    YAKSA_TYPE__UINT64_T,
                                                    YAKSA_TYPE__FLOAT,
                                                    YAKSA_TYPE__DOUBLE,
                                                    YAKSA_TYPE__LONG_DOUBLE,
                                                    YAKSA_TYPE__C_COMPLEX,
                                                    YAKSA_TYPE__C_DOUBLE_COMPLEX,
                                                    YAKSA_TYPE__C_LONG_DOUBLE_COMPLEX,
                                                    YAKSA_TYPE__SHORT_INT,
                                                    YAKSA_TYPE__2INT,
                                                    YAKSA_TYPE__LONG_INT,
                                                    YAKSA_TYPE__FLOAT_INT,
                                                    YAKSA_TYPE__DOUBLE_INT,
                                                    YAKSA_TYPE__LONG_DOUBLE_INT}[static_cast<int>(element)]) {}

  static YaksaType contiguous(Index count, const YaksaType& old) {
    return {yaksa_type_create_contig, count, old.handle()};
  }
  static YaksaType vector(Index count, Index length, Index stride, const YaksaType& old) {
    return {yaksa_type_create_vector, count, length, stride, old.handle()};
  }
  static YaksaType hvector(Index count, Index length, Index stride, const YaksaType& old) {
    return {yaksa_type_create_hvector, count, length, stride, old.handle()};
  }
  static YaksaType indexed(const Numbers& lengths, const Numbers& at, const YaksaType& old) {
    return {yaksa_type_create_indexed, at.size(), lengths.data(), at.data(), old.handle()};
  }
  static YaksaType hindexed(const Numbers& lengths, const Numbers& at, const YaksaType& old) {
    return {yaksa_type_create_hindexed, at.size(), lengths.data(), at.data(), old.handle()};
  }
  static YaksaType indexed_block(Index length, const Numbers& at, const YaksaType& old) {
    return {yaksa_type_create_indexed_block, at.size(), length, at.data(), old.handle()};
  }
  static YaksaType hindexed_block(Index length, const Numbers& at, const YaksaType& old) {
    return {yaksa_type_create_hindexed_block, at.size(), length, at.data(), old.handle()};
  }
  static YaksaType structure(const Numbers& lengths, const Numbers& at, const std::vector<YaksaType>& types) {
    std::vector<yaksa_type_t> handles(types.size());
    std::ranges::transform(types, handles.begin(), &YaksaType::handle);
    return {yaksa_type_create_struct, at.size(), lengths.data(), at.data(), handles.data()};
  }
  static YaksaType subarray(const Numbers& sizes, const Numbers& subsizes, const Numbers& starts, Order order,
                            const YaksaType& old) {
    return {yaksa_type_create_subarray,
            sizes.size(),
            sizes.data(),
            subsizes.data(),
            starts.data(),
            order == Order::row_major ? YAKSA_SUBARRAY_ORDER__C : YAKSA_SUBARRAY_ORDER__FORTRAN,
            old.handle()};
  }
  YaksaType resized(Index lower_bound, Index extent) const {
    return {yaksa_type_create_resized, handle(), lower_bound, extent};
  }

  yaksa_type_t handle() const { return handle_; }

  std::pair<Index, Index> bounds() const {
    std::pair<Index, Index> found;
    yaksa_type_get_extent(handle(), &found.first, &found.second);
    return found;
  }

  void pack(const void* base, Index count, std::span<std::byte> packed, Index offset = 0) const {
    uintptr_t done = 0;
    yaksa_pack(base, count, handle(), offset, packed.data(), packed.size(), &done, nullptr, YAKSA_OP__REPLACE);
  }
  void unpack(std::span<const std::byte> packed, void* base, Index count) const {
    uintptr_t done = 0;
    yaksa_unpack(packed.data(), packed.size(), base, count, handle(), 0, &done, nullptr, YAKSA_OP__REPLACE);
  }

 private:
  YaksaType(auto constructor, auto argument, auto... more) {
    if (constructor(argument, more..., nullptr, &handle_) != YAKSA_SUCCESS) throw Error("a yaksa type was refused");
    owner_ = {nullptr, [handle = handle_](void* /*none*/) { yaksa_type_free(handle); }};
  }

  yaksa_type_t handle_ = YAKSA_TYPE__NULL;
  std::shared_ptr<void> owner_;
};

}  // namespace tilework::test
