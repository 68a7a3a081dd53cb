// Patterns that applications pack, each as a datatype and as the loop that one would write for it.
#pragma once

#include <array>
#include <cstring>
#include <functional>
#include <numeric>
#include <random>

#include <tilework/datatype/datatype.hpp>

namespace tilework::bench {

using Loop = std::function<void(std::byte* memory, std::byte* packed)>;

template <class Type>
struct Pattern {
  Type type;
  int count;
  Index memory_bytes;
  Index packed_bytes;
  Loop pack;
  Loop unpack;
};

/// `visit(move)` calls `move(index, length)` for each run of Ts. It is inlined, so its bounds stay constants.
template <class T, class Type, class Visit>
Pattern<Type> pattern(const Type& type, int count, const Visit& visit) {
  Index end = 0;
  Index total = 0;
  visit([&](Index at, Index length) {
    end = std::max(end, at + length);
    total += length;
  });
  const auto loop = [visit]<bool Packs>(std::bool_constant<Packs>) {
    return [visit](std::byte* __restrict memory, std::byte* __restrict packed) __attribute__((flatten)) {
      visit([&](Index at, Index length) {
        std::byte* const run = memory + at * sizeof(T);
        std::memcpy(Packs ? packed : run, Packs ? run : packed, length * sizeof(T));
        packed += length * sizeof(T);
      });
    };
  };
  return {
      type, count, end * Index{sizeof(T)}, total * Index{sizeof(T)}, loop(std::true_type()), loop(std::false_type())};
}

/// Calls `move(at, Length)` in nested loops, given as count and stride from the outermost in.
template <Index Length, Index Count = 0, Index Stride = 0, Index... Inner>
struct Nest {
  void operator()(const auto& move, Index at = 0) const {
    if constexpr (Count == 0) {
      move(at, Length);
    } else {
      for (Index i = 0; i < Count; ++i) Nest<Length, Inner...>()(move, at + i * Stride);
    }
  }
};

template <class Type>
Pattern<Type> find_pattern(std::string_view name) {
  const Type f64(Element::f64);
  const auto corner = [&](const std::vector<Index>& sizes, const std::vector<Index>& part) {
    return Type::subarray(sizes, part, std::vector<Index>(sizes.size()), Order::row_major, f64);
  };
  const auto face = [&](Index z, Index y, Index x) { return corner({130, 130, 130}, {z, y, x}); };

  if (name == "x-face") return pattern<double>(face(128, 128, 1), 1, Nest<1, 128, 130 * 130, 128, 130>());
  if (name == "y-face") return pattern<double>(face(128, 1, 128), 1, Nest<128, 128, 130 * 130>());
  if (name == "z-face") return pattern<double>(face(1, 128, 128), 1, Nest<128, 128, 130>());
  if (name == "every-second") return pattern<double>(Type::vector(131072, 1, 2, f64), 1, Nest<1, 131072, 2>());
  if (name == "three-of-eight")
    return pattern<float>(Type::vector(16384, 3, 8, Type(Element::f32)), 1, Nest<3, 16384, 8>());
  if (name == "transpose")
    return pattern<double>(Type::vector(512, 1, 512, f64).resized(0, 8), 512, Nest<1, 512, 1, 512, 512>());
  if (name == "subarray")
    return pattern<double>(corner({32, 32, 32, 32}, {16, 16, 16, 16}), 1, Nest<16, 16, 32768, 16, 1024, 16, 32>());
  if (name == "small-strided") return pattern<double>(Type::vector(8, 1, 2, f64), 1, Nest<1, 8, 2>());
  if (name == "small-contiguous") return pattern<double>(f64, 8, Nest<8>());

  if (name == "nested") {
    Type type = Type::vector(4, 2, 3, f64);
    for (const Index stride : {13, 57, 461, 3701}) type = Type::hvector(stride == 13 ? 4 : 8, 1, 8 * stride, type);
    return pattern<double>(type, 1, Nest<2, 8, 3701, 8, 461, 8, 57, 4, 13, 4, 3>());
  }
  if (name == "struct") {
    const Type type = Type::structure({3, 1, 1}, {0, 24, 28}, {f64, Type(Element::i32), Type(Element::i8)});
    return pattern<char>(type.resized(0, 32), 8192, Nest<29, 8192, 32>());
  }
  if (name == "triangle") {
    constexpr Index n = 512;
    std::vector<Index> lengths;
    std::vector<Index> starts;
    for (Index j = 0; j < n; ++j) {
      lengths.push_back(n - j);
      starts.push_back(j * n + j);
    }
    return pattern<double>(Type::indexed(lengths, starts, f64), 1, [](const auto& move) {
      for (Index j = 0; j < n; ++j) move(j * n + j, n - j);
    });
  }
  if (name == "indexed") {
    std::vector<int> picks(262144);
    std::iota(picks.begin(), picks.end(), 0);
    std::ranges::shuffle(picks, std::mt19937(1));
    picks.resize(32768);
    return pattern<double>(Type::indexed_block(1, {picks.begin(), picks.end()}, f64), 1, [picks](const auto& move) {
      for (const int at : picks) move(at, 1);
    });
  }
  throw Error("no pattern is called " + std::string(name));
}

}  // namespace tilework::bench
