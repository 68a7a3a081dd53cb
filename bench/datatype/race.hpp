#pragma once

#include "datatype/patterns.hpp"
#include "measure.hpp"

namespace tilework::bench {

/// Times `move(memory, packed)`, in packed GB/s, after checking that it does what the pattern's loop does.
template <class Type, class Move>
double rate_of(const Pattern<Type>& pattern, bool packs, const Move& move, bool is_checked = true) {
  const auto filled = [](Index bytes, std::uint64_t seed) { return random_input<float>(bytes / 4 + 1, 1, seed); };
  const auto bytes_of = [](Matrix<float>& array) { return reinterpret_cast<std::byte*>(array.data()); };
  std::array ours{filled(pattern.memory_bytes, 1), filled(pattern.packed_bytes, 2)};
  std::array loops{filled(pattern.memory_bytes, 1), filled(pattern.packed_bytes, 2)};
  std::byte* const memory = bytes_of(ours[0]);
  const std::span packed(bytes_of(ours[1]), pattern.packed_bytes);

  move(memory, packed);
  (packs ? pattern.pack : pattern.unpack)(bytes_of(loops[0]), bytes_of(loops[1]));
  const bool agrees = std::memcmp(memory, loops[0].data(), pattern.memory_bytes) == 0 &&
                      std::memcmp(packed.data(), loops[1].data(), packed.size()) == 0;
  require(agrees || !is_checked, "the answer is wrong");
  return 1e-9 * static_cast<double>(packed.size()) / best_time_of([&] {
           move(memory, packed);
           asm volatile("" ::: "memory");  // Repeated copies are not to be merged.
         });
}

/// For a type that has `pack` and `unpack`.
template <class Type>
double rate_of_library(const std::string& name, bool packs) {
  const Pattern<Type> pattern = find_pattern<Type>(name);
  return rate_of(pattern, packs, [&](std::byte* memory, std::span<std::byte> packed) {
    if (packs) {
      pattern.type.pack(memory, pattern.count, packed);
    } else {
      pattern.type.unpack(packed, memory, pattern.count);
    }
  });
}

}  // namespace tilework::bench
