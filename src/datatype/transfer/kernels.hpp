// The kernels for irregular and for very short runs. Regular runs go through the strided copy of `array`.
#pragma once

#include <cstddef>
#include <cstdint>

#include <tilework/datatype/element.hpp>

namespace tilework::datatype {

/// Moves several passes of a loop with one load, one permutation and one store. Vectors of 16 bytes are permuted in
/// bytes, and wider ones in 4-byte words.
struct Shuffle {
  Index items = 0;
  /// A vector starts at least this many items before the loop's end, and so stays within the loop's bytes.
  Index spare_items = 0;
  /// Where the vector lies, from its first item.
  Index window = 0;
  Index memory_step = 0;
  Index packed_step = 0;
  /// For each lane of the result, the lane that it comes from.
  std::uint8_t from_memory[16]{};
  std::uint8_t from_packed[16]{};
  /// The lanes of memory that hold items.
  std::uint64_t written = 0;
};

enum class Direction { pack, unpack };

/// The side that is only read is not const, so that one function serves both directions.
struct Buffers {
  std::byte* memory;
  std::byte* packed;
};

/// `count` runs of `bytes` bytes each, all of them `passes` times over.
struct EqualRuns {
  const std::int32_t* offsets;
  Index count;
  Index bytes;
  Index passes = 1;
  Index stride = 0;
};

struct MoveKernels {
  void (*equal_runs)(Buffers buffers, const EqualRuns& runs);
  /// Run i has starts[i + 1] − starts[i] bytes.
  void (*any_runs)(Buffers buffers, const Index* offsets, const Index* starts, Index count);
  /// Null where the processor cannot store part of a vector.
  void (*shuffle_bytes)(Buffers buffers, const Shuffle& shuffle, Index vectors);
  void (*shuffle_words)(Buffers buffers, const Shuffle& shuffle, Index vectors);
};

struct DatatypeKernels {
  Index vector_bytes;
  MoveKernels pack;
  MoveKernels unpack;
};

/// into[i] = operation(into[i], from[i]) over `bytes` bytes, at any alignment.
using Combine = void (*)(std::byte* into, const std::byte* from, Index bytes);

struct CombineKernels {
  /// The element must have the operation.
  Combine (*find)(Element element, Operation operation);
};

}  // namespace tilework::datatype
