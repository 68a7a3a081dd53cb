// Random memory for the items of a type map, and moving its bytes one element at a time.
#pragma once

#include <cstring>

#include "datatype/type_map.hpp"
#include "support/checks.hpp"
#include "support/guarded.hpp"

namespace tilework::test {

using Bytes = std::vector<std::byte>;

inline Bytes bytes_of(std::span<const std::byte> bytes) { return {bytes.begin(), bytes.end()}; }

inline Guarded random_bytes(Index size, Dice& dice) {
  Guarded memory(size, dice.one_in(2));
  std::uint64_t state = dice.between(1, 1 << 30);
  for (std::byte& byte : memory.bytes())
    byte = static_cast<std::byte>((state = state * 6364136223846793005U + 1) >> 56);
  return memory;
}

/// Holds exactly the bytes that `count` items span.
class Memory {
 public:
  Memory(const TypeMap& item, Index count, Dice& dice)
      : all_(TypeMap::contiguous(count, item)),
        low_(all_.true_lower_bound()),
        memory_(random_bytes(all_.true_extent(), dice)) {}

  const std::vector<TypeMap::Entry>& entries() const { return all_.entries; }
  Index packed_size() const { return all_.size(); }
  std::byte* base() const { return memory_.data() - low_; }
  /// With the rest of the pages around it.
  Bytes contents() const { return bytes_of(memory_.pages()); }
  void restore(const Bytes& contents) const { std::ranges::copy(contents, memory_.pages().begin()); }

  Bytes pack() const {
    Bytes packed;
    for (const auto& entry : entries())
      packed.insert(packed.end(), base() + entry.offset, base() + entry.offset + entry.bytes);
    return packed;
  }

  /// The contents as they would be after an unpack.
  Bytes unpacked(std::span<const std::byte> packed, Index offset = 0) const {
    Bytes result = contents();
    const Index origin = base() - memory_.pages().data();
    Index position = -offset;
    for (const auto& entry : entries()) {
      for (Index k = 0; k < entry.bytes; ++k, ++position) {
        if (0 <= position && position < std::ssize(packed)) result[origin + entry.offset + k] = packed[position];
      }
    }
    return result;
  }

 private:
  TypeMap all_;
  Index low_;
  Guarded memory_;
};

/// Enough items to enter the kernels for long loops, without making the oracle slow.
inline Index random_count(const TypeMap& item, Dice& dice) {
  const Index most = std::min(4000 / (std::ssize(item.entries) + 1), (1 << 20) / (std::abs(item.extent()) + 1)) + 1;
  return dice.one_in(2) ? dice.between(0, 2) : dice.between(1, most);
}

inline testing::AssertionResult same_bytes(std::span<const std::byte> found, std::span<const std::byte> expected) {
  if (found.size() != expected.size())
    return testing::AssertionFailure() << found.size() << " bytes, not " << expected.size();
  if (found.empty() || std::memcmp(found.data(), expected.data(), found.size()) == 0)
    return testing::AssertionSuccess();
  return testing::AssertionFailure() << "byte " << std::ranges::mismatch(found, expected).in1 - found.begin()
                                     << " differs";
}

/// Size, lower bound, extent, true lower bound and true extent.
std::array<Index, 5> measures_of(const auto& type) {
  return {type.size(), type.lower_bound(), type.extent(), type.true_lower_bound(), type.true_extent()};
}

}  // namespace tilework::test
