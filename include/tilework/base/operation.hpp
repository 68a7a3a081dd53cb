#pragma once

#include <array>
#include <string>
#include <string_view>

#include <tilework/base/error.hpp>

namespace tilework {

/// How a new value is combined with an existing one, as with MPI_Op. Integers have every operation, and wrap around.
/// Real numbers have the arithmetic ones, where min and max propagate NaNs; complex numbers have sum and product;
/// booleans have the logical ones, and bytes the bitwise ones.
enum class Operation {
  replace,
  sum,
  product,
  min,
  max,
  logical_and,
  logical_or,
  logical_xor,
  bitwise_and,
  bitwise_or,
  bitwise_xor,
};

/// Throws for a number that names no operation.
inline std::string_view to_string(Operation operation) {
  static constexpr std::array names{"replace",     "sum",         "product",    "min",
                                    "max",         "logical_and", "logical_or", "logical_xor",
                                    "bitwise_and", "bitwise_or",  "bitwise_xor"};
  const auto number = static_cast<std::size_t>(operation);
  if (number >= names.size()) throw Error("no operation has the number " + std::to_string(static_cast<int>(operation)));
  return names[number];
}

}  // namespace tilework
