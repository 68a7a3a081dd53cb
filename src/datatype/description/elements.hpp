// The facts about each element.
#pragma once

#include <tilework/datatype/element.hpp>

namespace tilework::datatype {

inline constexpr int element_count = static_cast<int>(Element::long_double_int) + 1;

struct ElementFacts {
  std::string_view name;
  Index value_bytes;
  Index alignment;
  /// Where a pair keeps its int; 0 in other elements.
  Index index_offset;
  /// One bit for each Operation.
  unsigned operations;

  Index size() const { return value_bytes + (index_offset > 0 ? static_cast<Index>(sizeof(int)) : 0); }
  bool has(Operation operation) const { return (operations >> static_cast<unsigned>(operation) & 1U) != 0; }
};

/// These throw for a number that names nothing.
const ElementFacts& facts_of(Element element);
void require_valid(Operation operation);

}  // namespace tilework::datatype
