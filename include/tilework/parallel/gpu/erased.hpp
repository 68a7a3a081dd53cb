// The few forms in which the library's precompiled kernels take sequences and operators. A compiler that makes its own
// kernels keeps the caller's forms.
#pragma once

#include <tilework/parallel/detail/fold.hpp>

namespace tilework::detail::gpu {

/// Ts at any stride. Without memory, it discards what is written.
template <class T>
struct Plain {
  using Value = T;
  T* data;
  Index count;
  Index stride = 1;

  constexpr Index size() const { return count; }
  constexpr T operator[](Index i) const { return data[i * stride]; }
  constexpr void set(Index i, const T& item) const {
    if (data != nullptr) data[i * stride] = item;
  }
  constexpr T* array() const { return stride == 1 ? data : nullptr; }
};

/// Numbers of a type that is known at run time, read and written as Ts. The conversions are calls, so that an unrolled
/// loop does not hold twelve of them for each item.
template <class T>
struct Converted {
  using Value = T;
  char* data;
  Index count;
  Index step;
  NumberType type;
  /// If true, `type` is u8, and anything but 0 is stored as 1.
  bool holds_booleans = false;

  constexpr Index size() const { return count; }
  TILEWORK_HOST_DEVICE T operator[](Index i) const {
    const void* const at = data + i * step;
    return type == number_type<T> ? *static_cast<const T*>(at) : read(at, type);
  }
  TILEWORK_HOST_DEVICE void set(Index i, T item) const {
    if (data == nullptr) return;
    void* const at = data + i * step;
    if (holds_booleans) {
      *static_cast<bool*>(at) = item != 0;
    } else if (type == number_type<T>) {
      *static_cast<T*>(at) = item;
    } else {
      write(item, at, type);
    }
  }
  TILEWORK_HOST_DEVICE T* array() const {
    return type == number_type<T> && !holds_booleans && step == sizeof(T) ? reinterpret_cast<T*>(data) : nullptr;
  }

 private:
  // NOLINTBEGIN(bugprone-signed-char-misuse): an int8 is a number.
  [[gnu::noinline]] TILEWORK_HOST_DEVICE static T read(const void* at, NumberType from) {
    return with_number_type(from,
                            [at](auto number) { return static_cast<T>(*static_cast<const decltype(number)*>(at)); });
  }
  [[gnu::noinline]] TILEWORK_HOST_DEVICE static void write(T item, void* at, NumberType to) {
    with_number_type(to,
                     [=](auto number) { *static_cast<decltype(number)*>(at) = static_cast<decltype(number)>(item); });
  }
  // NOLINTEND(bugprone-signed-char-misuse)
};

template <class T>
struct RuntimeFold {
  using Value = T;
  Operation operation;

  constexpr T operator()(T a, T b) const { return combine(operation, a, b); }
};

template <class T, Operation TheOperation>
struct FixedFold {
  using Value = T;

  constexpr T operator()(T a, T b) const { return combine(TheOperation, a, b); }
};

template <class T, class Argument, class Operator>
struct OwnFold {
  using Value = T;
  Operator op;

  TILEWORK_DEVICE T operator()(const T& a, const T& b) const {
    return item_cast<T>(op(static_cast<Argument>(a), static_cast<Argument>(b)));
  }
};

struct RuntimeOrder {
  bool is_descending;

  template <class T>
  constexpr bool operator()(T a, T b) const {
    return is_descending ? Descending()(a, b) : Ascending()(a, b);
  }
};

/// Offsets, in the GPU's memory. Without any, there is one segment that holds everything.
struct Segments {
  const Index* offsets = nullptr;
  Index count = 0;

  constexpr bool contain(Index i) const { return offsets == nullptr || (offsets[0] <= i && i < offsets[count]); }
  /// The segment that holds item i: −1 before them all, and `count` after.
  constexpr Index find(Index i) const {
    Index low = 0;
    for (Index high = count + 1; low < high;) {
      const Index middle = low + (high - low) / 2;
      if (offsets[middle] <= i) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low - 1;
  }
};

/// An initial value, if there is one: given by the host, or lying in the GPU's memory.
template <class T>
struct Seed {
  std::optional<T> given = std::nullopt;
  const T* stored = nullptr;

  constexpr explicit operator bool() const { return given.has_value() || stored != nullptr; }
  constexpr T operator*() const { return stored != nullptr ? *stored : *given; }
};

/// A choice of no items.
struct Never {};

template <std::size_t Bytes>
using Bits = std::conditional_t<
    Bytes == 1, std::uint8_t,
    std::conditional_t<Bytes == 2, std::uint16_t, std::conditional_t<Bytes == 4, std::uint32_t, std::uint64_t>>>;

/// The library has kernels for `long` but not `long long`, and for `signed char` but not `char`.
template <class T>
struct FixedWidth {
  using Type = T;
};
template <class T>
  requires(Number<T> && std::integral<T>)
struct FixedWidth<T> {
  using Type = std::conditional_t<std::is_signed_v<T>, std::make_signed_t<Bits<sizeof(T)>>, Bits<sizeof(T)>>;
};
template <class T>
struct FixedWidth<T*> {
  using Type = std::conditional_t<std::is_const_v<T>, T, typename FixedWidth<T>::Type>*;
};
template <template <class> class Holder, Number T>
  requires std::is_default_constructible_v<Holder<T>>
struct FixedWidth<Holder<T>> {
  using Type = Holder<typename FixedWidth<T>::Type>;
};

inline namespace TILEWORK_COMPILER {

template <class S>
concept Erasable = !TILEWORK_COMPILES_KERNELS && requires(S sequence) {
  Stored(sequence);
  sequence.view;
};
template <class S>
concept ErasableSink = !TILEWORK_COMPILES_KERNELS && std::same_as<S, Discarded>;

template <class T, class U>
T* address_of(const Stored<U>& items) {
  return static_cast<T*>(const_cast<void*>(static_cast<const void*>(items.view.data())));
}

/// For a kernel that computes in T.
template <class T, class S>
auto as(const S& sequence) {
  constexpr bool has_kernels = Number<T>;
  if constexpr (has_kernels && ErasableSink<S>) {
    return Converted<T>{nullptr, sequence.size(), 0, {}};
  } else if constexpr (has_kernels && Erasable<S>) {
    using U = std::conditional_t<std::same_as<typename S::Value, bool>, std::uint8_t, typename S::Value>;
    if constexpr (Number<U>) {
      return Converted<T>{address_of<char>(sequence), sequence.size(), sequence.view.stride(0) * Index{sizeof(U)},
                          number_type<U>, std::same_as<typename S::Value, bool>};
    } else {
      return sequence;
    }
  } else {
    return sequence;
  }
}

/// For a kernel that only moves Ts, or compares them as `Kept`s.
template <class T, class Kept = Bits<sizeof(T)>, class S>
auto moved(const S& sequence) {
  constexpr bool has_kernels = sizeof(T) == sizeof(Kept) && alignof(T) == sizeof(T);
  if constexpr (has_kernels && ErasableSink<S>) {
    return Plain<Kept>{nullptr, sequence.size()};
  } else if constexpr (has_kernels && Erasable<S> && requires { requires std::same_as<typename S::Value, T>; }) {
    return Plain<Kept>{address_of<Kept>(sequence), sequence.size(), sequence.view.stride(0)};
  } else {
    return sequence;
  }
}

template <class T, class S>
auto compared(const S& sequence) {
  return moved<T, std::conditional_t<std::same_as<T, bool>, std::uint8_t, T>>(sequence);
}

template <class T, class Less>
auto order(const Less& less) {
  if constexpr (is_known_order<Less, T>) {
    return RuntimeOrder{is_descending<Less, T>};
  } else {
    return less;
  }
}

/// The fold that combines `Items` into a `Result`.
template <class Result, class Items, class Operator>
auto make_fold(const CheckedCall& call, const Operator& op) {
  using T = typename decltype(detail::make_fold<Result, Items>(call, call.context(), op))::Value;
  detail::make_fold<Result, Items>(call, call.context(), op);  // Refuses an operation that the type lacks.
  if constexpr (std::same_as<Operator, Operation>) {
    return RuntimeFold<T>{op};
  } else if constexpr (!Number<T> || !known_operation<Operator, T>.has_value()) {
    return OwnFold<T, ArgumentOf<Operator, Result>, Operator>{op};
  } else if constexpr (TILEWORK_COMPILES_KERNELS) {
    return FixedFold<T, *known_operation<Operator, T>>();
  } else {
    return RuntimeFold<T>{*known_operation<Operator, T>};
  }
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework::detail::gpu
