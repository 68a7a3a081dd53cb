// Random trees of constructors. Choices depend on the type map alone, so one seed gives one tree in any implementation.
#pragma once

#include "datatype/type_map.hpp"
#include "support/checks.hpp"

namespace tilework::test {

template <class Type>
struct Described {
  TypeMap map;
  Type type;
};

struct TreeOptions {
  /// The elements to choose from; all, if empty.
  std::vector<Element> elements = {};
  /// Leaves out what implementations of MPI disagree on: empty parts, and extents that are not positive.
  bool is_tame = false;
  Index most_entries = 3000;
  /// Strides, displacements and extents that are given in bytes are multiples of this.
  Index alignment = 1;
};

template <class Type>
class TreeMaker {
 public:
  TreeMaker(Dice& dice, TreeOptions options) : dice_(dice), options_(std::move(options)) {}

  /// Of about `budget` elements at most.
  Described<Type> make(Index depth, Index budget) {
    if (depth == 0 || budget < 2) return element();
    if (dice_.one_in(6)) return structure(depth, budget);
    const Described<Type> old = make(depth - 1, dice_.one_in(3) ? budget / 2 : std::min<Index>(budget / 2, 6));
    const Index room = std::max<Index>(budget / std::max<Index>(std::ssize(old.map.entries), 1), 1);
    const Index length = dice_.one_in(2) ? 1 : amount(std::min<Index>(room, dice_.one_in(8) ? 700 : 9));
    const Index count = amount(std::max<Index>(room / std::max<Index>(length, 1), 1));
    const Index extent = old.map.extent();
    const auto derive = [&](const auto& construct) { return Described<Type>{construct(old.map), construct(old.type)}; };

    switch (dice_.between(0, 10)) {
      case 0:
        return derive([&]<class T>(const T& t) { return T::contiguous(count, t); });
      case 1:
      case 2:
        return derive(
            [&, stride = step(length, 1)]<class T>(const T& t) { return T::vector(count, length, stride, t); });
      case 3:
        return derive([&, stride = aligned(step(length * extent, 3))]<class T>(const T& t) {
          return T::hvector(count, length, stride, t);
        });
      case 4:
        return derive([&, at = places(Numbers(count, length), 1)]<class T>(const T& t) {
          return T::indexed_block(length, at, t);
        });
      case 5:
        return derive([&, at = aligned(places(Numbers(count, length), extent))]<class T>(const T& t) {
          return T::hindexed_block(length, at, t);
        });
      case 6: {
        const bool in_bytes = dice_.one_in(2);
        Numbers lengths(count);
        for (Index& n : lengths) n = amount(length + 1);
        const Numbers at = places(lengths, in_bytes ? extent : 1);
        return derive([&]<class T>(const T& t) {
          return in_bytes ? T::hindexed(lengths, aligned(at), t) : T::indexed(lengths, at, t);
        });
      }
      case 7:
      case 8: {
        // An extent of one element interleaves the items, which is how a transposition is spelled.
        const Index first = old.map.entries.empty() ? 4 : old.map.entries[0].bytes;
        const Index wanted = dice_.one_in(2) ? first : step(old.map.true_extent(), 3);
        const Index new_extent = options_.is_tame ? std::max<Index>(std::abs(wanted), 1) : wanted;
        return derive([&, low = dice_.between(-8, 8)](const auto& t) { return t.resized(low, aligned(new_extent)); });
      }
      default:
        return array(old, room);
    }
  }

 private:
  using Numbers = std::vector<Index>;

  Index aligned(Index bytes) const { return (bytes + options_.alignment - 1) & -options_.alignment; }
  Numbers aligned(Numbers bytes) const {
    for (Index& number : bytes) number = aligned(number);
    return bytes;
  }

  Index amount(Index most) {
    if (!options_.is_tame && dice_.one_in(25)) return 0;
    return dice_.between(1, dice_.one_in(2) ? std::min<Index>(most, 4) : most);
  }

  /// Usually steps over a block, with or without a gap; sometimes backwards, or into it.
  Index step(Index block, Index grain) {
    if (dice_.one_in(15)) return dice_.between(-2, 2);
    return (block + dice_.pick({0, 1, 1, 2, 5}) * dice_.pick<Index>({1, grain, grain + 1})) *
           (dice_.one_in(7) ? -1 : 1);
  }

  /// Displacements for blocks of these lengths: irregular, or periodic, and perhaps out of order.
  Numbers places(const Numbers& lengths, Index unit) {
    const std::size_t period = dice_.one_in(2) ? lengths.size() : dice_.between(1, 3);
    Numbers gaps;
    Numbers at;
    Index next = dice_.between(-9, 9);
    for (std::size_t i = 0; i < lengths.size(); ++i) {
      gaps.push_back(i < period ? dice_.between(0, 4) : gaps[i - period]);
      at.push_back(next);
      next += lengths[i] * unit + gaps[i];
    }
    if (at.size() > 1 && dice_.one_in(4)) std::swap(at[0], at[dice_.between(1, std::ssize(at) - 1)]);
    return at;
  }

  Described<Type> element() {
    const auto& choices = options_.elements;
    const auto chosen = choices.empty()
                            ? static_cast<Element>(dice_.between(0, static_cast<Index>(Element::long_double_int)))
                            : choices[dice_.between(0, std::ssize(choices) - 1)];
    return {TypeMap(chosen), Type(chosen)};
  }

  Described<Type> structure(Index depth, Index budget) {
    const Index count = amount(5);
    Numbers lengths;
    Numbers bytes;
    std::vector<TypeMap> maps;
    std::vector<Type> types;
    for (Index i = 0; i < count; ++i) {
      const Index length = amount(3);
      const Described<Type> part = make(dice_.between(0, depth - 1), budget / count / std::max<Index>(length, 1));
      lengths.push_back(length);
      bytes.push_back(length * part.map.extent());
      maps.push_back(part.map);
      types.push_back(part.type);
    }
    const Numbers at = aligned(places(bytes, 1));
    return {TypeMap::structure(lengths, at, maps), Type::structure(lengths, at, types)};
  }

  Described<Type> array(const Described<Type>& old, Index room) {
    Numbers sizes;
    Numbers subsizes;
    Numbers starts;
    std::vector<Distribution> distributions;
    Index ranks = 1;
    for (Index axes = dice_.between(1, 3); axes > 0; --axes) {
      const Index size = dice_.between(1, std::min<Index>(room, 20));
      room /= size;
      sizes.push_back(size);
      subsizes.push_back(amount(size));
      starts.push_back(dice_.between(0, size - subsizes.back()));
      const auto kind = static_cast<Distribution::Kind>(dice_.between(0, 2));
      const Index processes = kind == Distribution::Kind::none ? 1 : dice_.between(1, 3);
      const Index least = kind == Distribution::Kind::cyclic ? 1 : (size + processes - 1) / processes;
      distributions.push_back({kind, processes, dice_.one_in(2) ? 0 : dice_.between(least, least + 2)});
      ranks *= processes;
    }
    const Order order = dice_.pick({Order::row_major, Order::column_major});
    const Index rank = dice_.between(0, ranks - 1);
    const bool is_distributed = dice_.one_in(2);
    if constexpr (requires { Type::darray(rank, sizes, distributions, order, old.type); }) {
      const TypeMap map = TypeMap::darray(rank, sizes, distributions, order, old.map);
      if (is_distributed && !(options_.is_tame && map.entries.empty())) {
        return {map, Type::darray(rank, sizes, distributions, order, old.type)};
      }
    }
    return {TypeMap::subarray(sizes, subsizes, starts, order, old.map),
            Type::subarray(sizes, subsizes, starts, order, old.type)};
  }

  Dice& dice_;
  TreeOptions options_;
};

template <class Type = Datatype>
Described<Type> random_type(Dice& dice, const TreeOptions& options = {}) {
  const Index depth = dice.between(1, 5);
  return TreeMaker<Type>(dice, options)
      .make(depth, dice.one_in(3) ? std::min<Index>(options.most_entries, 30) : options.most_entries);
}

}  // namespace tilework::test
