// The implementation of <tilework/parallel/radix_sort.hpp>. The ranks of a key's parts are packed into words of up to
// 64 bits, and those are sorted from the least significant to the most.
#pragma once

#include <tilework/parallel/sort.hpp>
#include <tilework/parallel/transform.hpp>

namespace tilework::detail {

/// An unsigned integer of the number's width, which is the same for numbers that count as equal.
template <class T>
constexpr std::uint64_t rank_of(T x, bool descending) {
  static_assert(Number<T> || std::same_as<T, bool>, "a decomposer must return a tuple of numbers or bools");
  constexpr std::uint64_t all = ~std::uint64_t{0} >> (64 - 8 * sizeof(T));
  constexpr std::uint64_t sign = all / 2 + 1;
  std::uint64_t rank = std::bit_cast<gpu::Bits<sizeof(T)>>(x);
  if constexpr (FloatingNumber<T>) {
    if (is_nan(x)) return all;
    rank = rank > sign ? ~rank & all : rank | sign;
  } else if constexpr (std::is_signed_v<T>) {
    rank ^= sign;
  }
  return descending ? ~rank & all : rank;
}

/// The parts before `End`, as many as fit into one word.
template <class Parts, std::size_t End, class Decomposer>
struct PackedParts {
  template <std::size_t K>
  static constexpr int bits_of = 8 * sizeof(std::remove_cvref_t<std::tuple_element_t<K, Parts>>);

  /// The first part that the word holds, and its bits in all.
  template <std::size_t K = End, int Bits = 0>
  static constexpr std::pair<std::size_t, int> extent() {
    if constexpr (K > 0) {
      if constexpr (Bits + bits_of<K - 1> <= 64) return extent<K - 1, Bits + bits_of<K - 1>>();
    }
    return {K, Bits};
  }
  static constexpr std::size_t first = extent().first;
  static constexpr int bits = extent().second;
  using Word = std::conditional_t<bits <= 32, std::uint32_t, std::uint64_t>;

  Decomposer decomposer;
  bool descending;

  template <class Key>
  constexpr Word word_of(const Key& key) const {
    return static_cast<Word>(pack<End>(decomposer(key)));
  }

 private:
  template <std::size_t K>
  constexpr std::uint64_t pack(const Parts& parts) const {
    const std::uint64_t rank = rank_of(std::get<K - 1>(parts), descending);
    if constexpr (K - 1 > first) return pack<K - 1>(parts) << bits_of<K - 1> | rank;
    return rank;
  }
};

/// From a place to the word of the key there.
template <class Keys, class Packed>
struct WordAt {
  Keys keys;
  Packed packed;

  constexpr auto operator()(Index place) const { return packed.word_of(keys[place]); }
};

template <class S>
struct ItemAt {
  S items;

  constexpr auto operator()(Index place) const { return items[place]; }
};

inline namespace TILEWORK_COMPILER {

/// Sorts `moved` by the word of the key at each of `places`.
template <class Packed, class Keys, class Places, class Moved>
void sort_by_word(const Context& context, const Keys& keys, const Packed& packed, const Places& places,
                  const Moved& moved) {
  const Scratch<typename Packed::Word> scratch(context, keys.size());
  const auto words = stored(scratch.data(), keys.size(), context.device());
  tilework::transform(context, places, words, WordAt<Keys, Packed>{keys, packed});
  tilework::sort_pairs(context, words, moved, {.end_bit = Packed::bits});
}

template <class Parts, std::size_t End, class Keys, class Decomposer>
void sort_places_by_words(const Context& context, const Keys& keys, const Decomposer& decomposer, bool descending,
                          const Stored<Index>& places) {
  using Packed = PackedParts<Parts, End, Decomposer>;
  sort_by_word(context, keys, Packed{decomposer, descending}, places, places);
  if constexpr (Packed::first > 0)
    sort_places_by_words<Parts, Packed::first>(context, keys, decomposer, descending, places);
}

/// `rows` are the keys with all that moves with them.
template <class Keys, class Rows, class Decomposer>
void sort_decomposed(const Context& context, const Keys& keys, const Rows& rows, const Decomposer& decomposer,
                     bool descending) {
  using Parts = std::invoke_result_t<const Decomposer&, const typename Keys::Value&>;
  using Packed = PackedParts<Parts, std::tuple_size_v<Parts>, Decomposer>;
  const Index size = keys.size();
  if constexpr (Packed::first == 0) {
    sort_by_word(context, keys, Packed{decomposer, descending}, counting(size), rows);
  } else {
    const Scratch<Index> order(context, size);
    const auto places = stored(order.data(), size, context.device());
    tilework::transform(context, counting(size), places);
    sort_places_by_words<Parts, std::tuple_size_v<Parts>>(context, keys, decomposer, descending, places);
    const Scratch<typename Rows::Value> gathered(context, size);
    const auto sorted = stored(gathered.data(), size, context.device());
    tilework::transform(context, places, sorted, ItemAt<Rows>{rows});
    tilework::transform(context, sorted, rows);
  }
}

}  // namespace TILEWORK_COMPILER
}  // namespace tilework::detail
