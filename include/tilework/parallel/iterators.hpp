// Sequences that compute their items, or redirect them, so that steps fuse and no array is stored between them.
// Like views, they refer to the memory that they are made from.
#pragma once

#include <functional>
#include <string>
#include <tuple>

#include <tilework/base/error.hpp>
#include <tilework/parallel/detail/unstored.hpp>
#include <tilework/parallel/sequence.hpp>

namespace tilework {

template <class T>
struct Counting : detail::Unstored {
  using Value = T;
  T first;
  T step;

  constexpr T operator[](Index i) const { return static_cast<T>(first + static_cast<T>(i) * step); }
};

/// first, first + step, …
template <class T = Index>
constexpr Counting<T> counting(Index size, T first = 0, std::type_identity_t<T> step = 1) {
  return {{size}, first, step};
}

template <class T>
struct Constant : detail::Unstored {
  using Value = T;
  T item;

  constexpr T operator[](Index /*i*/) const { return item; }
};

template <Item T>
constexpr Constant<T> constant(Index size, const T& item) {
  return {{size}, item};
}

struct Discarded : detail::Unstored {
  struct Value {};

  constexpr void set(Index /*i*/, const auto& /*item*/) const {}
};

/// An output that is not wanted.
constexpr Discarded discarded(Index size) { return {{size}}; }

template <Sequence S, class Function>
struct Transformed {
  using Value = decltype(detail::apply_to(std::declval<Function>(), std::declval<typename S::Value>()));
  S base;
  Function function;

  constexpr Index size() const { return base.size(); }
  constexpr Value operator[](Index i) const { return detail::apply_to(function, base[i]); }
  auto footprints() const { return base.footprints(); }
};

/// The function may be called for an item more than once, and from any thread.
template <Readable S, class Function>
constexpr Transformed<SequenceOf<S>, Function> transformed(S&& items, Function function) {
  return {as_sequence(items), function};
}

/// The items of `base` at `first`, `first` + Step, …
template <Sequence S, Index Step>
struct Subsequence {
  using Value = typename S::Value;
  S base;
  Index first;
  Index count;

  constexpr Index size() const { return count; }
  constexpr Value operator[](Index i) const
    requires Readable<S>
  {
    return base[first + i * Step];
  }
  constexpr void set(Index i, const auto& item) const
    requires Writable<S>
  {
    base.set(first + i * Step, item);
  }
  auto footprints() const {
    auto all = base.footprints();
    for (detail::Footprint& footprint : all) {
      if (count > 0 && footprint.data != nullptr) footprint.data += first * footprint.step;
      footprint.step *= Step;
    }
    return all;
  }
};

template <class S>
constexpr Subsequence<SequenceOf<S>, -1> reversed(S&& items) {
  const auto base = as_sequence(items);
  return {base, base.size() - 1, base.size()};
}

template <Sequence... S>
struct Zipped {
  using Value = std::tuple<typename S::Value...>;
  std::tuple<S...> parts;

  constexpr Index size() const { return std::get<0>(parts).size(); }
  constexpr Value operator[](Index i) const
    requires(Readable<S> && ...)
  {
    return std::apply([i](const S&... part) { return Value(part[i]...); }, parts);
  }
  constexpr void set(Index i, const auto& item) const
    requires(Writable<S> && ...)
  {
    [&]<std::size_t... K>(std::index_sequence<K...>) {
      (std::get<K>(parts).set(i, std::get<K>(item)), ...);
    }(std::index_sequence_for<S...>());
  }
  auto footprints() const {
    std::array<detail::Footprint, (std::tuple_size_v<decltype(std::declval<S>().footprints())> + ...)> all{};
    auto next = all.begin();
    std::apply([&](const S&... part) { ((next = std::ranges::copy(part.footprints(), next).out), ...); }, parts);
    return all;
  }
};

/// Tuples of the items of several sequences of one length, to read or to write.
template <class... S>
constexpr Zipped<SequenceOf<S>...> zipped(S&&... sequences) {
  const Zipped<SequenceOf<S>...> zip{{as_sequence(sequences)...}};
  for (const Index size : {as_sequence(sequences).size()...}) {
    if (size == zip.size()) continue;
    throw Error("zipped: the sequences have " + std::to_string(zip.size()) + " and " + std::to_string(size) +
                " items, but must have one length");
  }
  return zip;
}

/// A primitive that finds a single value, such as a count, returns it, and so must wait for the device. Given a
/// sequence of one item as its last argument instead of this, it writes the value there and returns nothing.
struct Returned : Discarded {
  constexpr Returned() : Discarded{{1}} {}
};

/// An initial value for `reduce` or `exclusive_scan` that lies in memory, where earlier work on the device may have
/// left it. It is read when the primitive runs, so the host need not wait for it.
template <Sequence S>
struct FutureValue {
  /// Of one item.
  S place;
};

template <Readable S>
constexpr FutureValue<SequenceOf<S>> future_value(S&& place) {
  return {as_sequence(place)};
}

namespace detail {

/// Part of a sequence. Stored items stay stored, so that they remain an array.
template <Sequence S>
constexpr Subsequence<S, 1> part_of(const S& items, Index first, Index count) {
  return {items, first, count};
}
template <class T>
constexpr Stored<T> part_of(const Stored<T>& items, Index first, Index count) {
  return {items.view.row_range(first, count)};
}

template <class T, class Otherwise>
struct Undiscarded {
  using Type = std::conditional_t<std::same_as<T, Discarded::Value>, Otherwise, T>;
};
template <class... T, class... Otherwise>
  requires(sizeof...(T) == sizeof...(Otherwise))
struct Undiscarded<std::tuple<T...>, std::tuple<Otherwise...>> {
  using Type = std::tuple<typename Undiscarded<T, Otherwise>::Type...>;
};

/// The type that an output holds, with `Otherwise` standing in for what it discards.
template <class Out, class Otherwise>
using ItemOr = typename Undiscarded<ItemOf<Out>, Otherwise>::Type;

template <class T, class Result>
auto deliver(const T& value, Result& result) {
  if constexpr (std::same_as<std::remove_const_t<Result>, Returned>) {
    return value;
  } else {
    as_sequence(result).set(0, value);
  }
}

}  // namespace detail
}  // namespace tilework
