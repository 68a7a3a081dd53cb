// The memory that a message comes from or goes to. It travels as its packed bytes, so the two ends need agree only on
// the sequence of elements. A view's elements are packed with the first axis fastest.
#pragma once

#include <optional>
#include <ranges>

#include <tilework/base/small_float.hpp>
#include <tilework/datatype/datatype.hpp>

namespace tilework::mpi {

/// The elements that can be reduced, and `other` for those that can only be moved.
enum class Number : std::uint8_t {
  other,
  boolean,
  i8,
  i16,
  i32,
  i64,
  u8,
  u16,
  u32,
  u64,
  f16,
  bf16,
  f32,
  f64,
  c64,
  c128
};

TILEWORK_API std::string_view to_string(Number number);
TILEWORK_API Number number_from(Element element);

template <class T>
Number number_of() {
  if constexpr (ElementType<T>) return number_from(element_of<T>);
  return std::same_as<T, Half> ? Number::f16 : std::same_as<T, BFloat16> ? Number::bf16 : Number::other;
}

/// A std::vector, std::span or the like.
template <class R>
concept PlainRange =
    !ArrayLike<R> && std::ranges::contiguous_range<R> && std::is_trivially_copyable_v<std::ranges::range_value_t<R>>;

/// What Input and Output have in common. It refers to the memory, but keeps its own description of it.
struct TILEWORK_API Buffer {
  Buffer() = default;
  Buffer(const void* first, Index count, Index element_size, Number its_number, Device where = {});
  Buffer(const detail::AnyView& view, Number its_number, bool is_written);
  Buffer(const Items<const void>& items, Device where);

  std::byte* base = nullptr;
  /// The packed size.
  Index bytes = 0;
  /// The bytes in one unit of `Counts`: an element, or an item of a datatype.
  Index unit = 1;
  /// Where the elements lie, as `repeats` items. Without it they follow each other from the base.
  std::optional<Datatype> type;
  Index repeats = 0;
  /// If the elements lie in memory exactly as they are packed, their offset from `base`.
  std::optional<Index> contiguous_from = 0;
  Number number = Number::other;
  Device device;
  bool conjugated = false;
};

// NOLINTBEGIN(google-explicit-constructor)
struct Input : Buffer {
  Input() = default;
  explicit Input(Buffer buffer) : Buffer(std::move(buffer)) {}
  template <ArrayLike A>
  Input(const A& array) : Buffer(array.view(), number_of<ValueOf<A>>(), false) {}
  template <PlainRange R, class T = std::ranges::range_value_t<R>>
  Input(const R& range) : Buffer(std::ranges::data(range), std::ranges::ssize(range), sizeof(T), number_of<T>()) {}
  Input(const void* first, Index count, const Datatype& its_type, Device where = {})
      : Buffer({first, count, its_type}, where) {}
};

struct Output : Buffer {
  Output() = default;
  explicit Output(Buffer buffer) : Buffer(std::move(buffer)) {}
  template <WritableArray A>
  Output(A&& array) : Buffer(array.view(), number_of<ValueOf<A>>(), true) {}
  template <PlainRange R, class T = std::ranges::range_value_t<R>>
    requires std::ranges::output_range<R, T>
  Output(R&& range) : Buffer(std::ranges::data(range), std::ranges::ssize(range), sizeof(T), number_of<T>()) {}
  Output(void* first, Index count, const Datatype& its_type, Device where = {})
      : Buffer({first, count, its_type}, where) {}
};
// NOLINTEND(google-explicit-constructor)

}  // namespace tilework::mpi
