#pragma once

#include <memory>
#include <span>
#include <vector>

#include <tilework/array/detail/any_view.hpp>
#include <tilework/datatype/element.hpp>
#include <tilework/layout/layout.hpp>

namespace tilework {

/// How deep constructors may nest. `resized` does not count; an array counts once for each axis, a darray twice.
inline constexpr int max_datatype_depth = 256;

/// Which axis of an array is fastest: the last, or the first.
enum class Order { row_major, column_major };

/// How one axis of a global array is dealt out to `processes` processes.
struct Distribution {
  enum class Kind { none, block, cyclic };
  Kind kind = Kind::none;
  Index processes = 1;
  /// 0 is the default: an even share for `block`, and 1 for `cyclic`.
  Index block_size = 0;
};

/// A sequence of elements at byte offsets from a base address, as in the MPI standard, whose constructors and bounds
/// these are. Immutable, cheap to copy, and safe to share among threads. Constructors throw Error for a negative count,
/// for too deep a nesting, and for a size or an offset of 2⁶² or more.
class TILEWORK_API Datatype {
 public:
  using Numbers = std::vector<Index>;

  /// No elements.
  Datatype();
  explicit Datatype(Element element);

  // Declaring the copies removes the moves, so that no datatype is ever left without its node.
  Datatype(const Datatype&) = default;
  Datatype& operator=(const Datatype&) = default;
  ~Datatype() = default;

  // Strides and displacements count extents of `old`; in the forms that start with h, and in `structure`, bytes.

  static Datatype contiguous(Index count, const Datatype& old);
  static Datatype vector(Index count, Index length, Index stride, const Datatype& old);
  static Datatype hvector(Index count, Index length, Index stride, const Datatype& old);
  static Datatype indexed(Numbers lengths, Numbers displacements, const Datatype& old);
  static Datatype hindexed(Numbers lengths, Numbers displacements, const Datatype& old);
  static Datatype indexed_block(Index length, Numbers displacements, const Datatype& old);
  static Datatype hindexed_block(Index length, Numbers displacements, const Datatype& old);
  static Datatype structure(Numbers lengths, Numbers displacements, std::vector<Datatype> types);
  static Datatype subarray(const Numbers& sizes, const Numbers& subsizes, const Numbers& starts, Order order,
                           const Datatype& old);
  /// The part of a global array that `rank` owns. Ranks count through the process grid with its last axis fastest.
  static Datatype darray(Index rank, const Numbers& sizes, const std::vector<Distribution>& distributions, Order order,
                         const Datatype& old);
  Datatype resized(Index lower_bound, Index extent) const;
  Datatype dup() const { return *this; }

  /// `old` at each offset of a layout, in the order of its indices.
  static Datatype from_layout(const layout::Layout& layout, const Datatype& old);

  /// A view's stored elements, from `view.data()`, with the first axis fastest.
  template <ArrayLike A>
  static Datatype from_view(const A& array) {
    return from_strides(array.view(), of<ValueOf<A>>());
  }

  /// A number, an enumeration or an array; a class with `static Datatype datatype()`; any other plain class as bytes.
  template <class T>
    requires std::is_trivially_copyable_v<T>
  static Datatype of() {
    if constexpr (ElementType<T>) {
      return Datatype(element_of<T>);
    } else if constexpr (std::is_enum_v<T>) {
      return of<std::underlying_type_t<T>>();
    } else if constexpr (std::is_array_v<T>) {
      return contiguous(std::extent_v<T>, of<std::remove_cv_t<std::remove_extent_t<T>>>());
    } else if constexpr (requires { Datatype(T::datatype()); }) {
      return Datatype(T::datatype()).resized(0, sizeof(T));
    } else if constexpr (requires(T array) {
                           std::tuple_size<T>::value;
                           array.data();
                         }) {
      return contiguous(std::tuple_size_v<T>, of<typename T::value_type>()).resized(0, sizeof(T));
    } else {
      return contiguous(sizeof(T), Datatype(Element::byte));
    }
  }

  /// Some members of a struct, with the struct's size as the extent: `of_members<Atom>(&Atom::x, &Atom::id)`.
  template <std::default_initializable Struct, class... Member, class... Owner>
  static Datatype of_members(Member Owner::*... members) {
    const auto object = std::make_unique<const Struct>();
    const auto address = [](const auto& part) { return reinterpret_cast<const std::byte*>(std::addressof(part)); };
    return structure(Numbers(sizeof...(members), 1), {(address((*object).*members) - address(*object))...},
                     {of<std::remove_cv_t<Member>>()...})
        .resized(0, sizeof(Struct));
  }

  /// The bytes that one item packs into.
  Index size() const;
  /// Where an item begins, and the distance from one item to the next.
  Index lower_bound() const;
  Index extent() const;
  /// The bytes that an item's elements really span.
  Index true_lower_bound() const;
  Index true_extent() const;
  /// The alignment of the most strictly aligned element.
  Index alignment() const;

  /// Whether every element has the operation.
  bool supports(Operation operation) const;

  /// The packed offset of the element that holds the packed byte at `offset`, in a sequence of items.
  Index element_start(Index offset) const;

  /// The copy plan, such as "128 × stride 1040 of 1024 bytes". For people to read; the wording may change.
  std::string describe() const;

  /// Bytes without pointers, which this and every later version can unflatten, on any machine.
  std::vector<std::byte> flatten() const;
  /// Throws Error if the bytes are cut short or damaged.
  static Datatype unflatten(std::span<const std::byte> bytes);
  /// The length of a flattened datatype, from its first `flattened_header_size` bytes.
  static Index flattened_size(std::span<const std::byte> header);
  static constexpr std::size_t flattened_header_size = 32;

  /// Defined inside the library.
  struct Node;
  explicit Datatype(std::shared_ptr<const Node> node) : node_(std::move(node)) {}
  const Node& node() const { return *node_; }

 private:
  static Datatype from_strides(const detail::AnyView& view, const Datatype& element);

  std::shared_ptr<const Node> node_;
};

/// `count` items of a datatype in memory; T is void or const void. The base may be null if the type holds addresses.
/// It refers to the datatype, so it serves as a function's argument and nothing else.
template <class T>
struct Items {
  T* base;
  Index count;
  const Datatype& type;
};

namespace detail {
/// A datatype of the same bytes, in which each pair element (a value and an int) has become two elements.
TILEWORK_API Datatype with_pairs_split(const Datatype& type);
}  // namespace detail

}  // namespace tilework
