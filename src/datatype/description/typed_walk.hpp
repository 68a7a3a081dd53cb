// Going through a datatype by its description, for the few jobs that need the element types that its pattern forgets.
#pragma once

#include <optional>

#include <tilework/base/function_ref.hpp>

#include "datatype/description/node.hpp"

namespace tilework::datatype {

/// Cuts a range of the packed bytes of a node's items, which start at `at`, into ranges of parts that each have one
/// element type. Calls `visit(part, at, first, bytes)` for each, in order.
void for_each_unmixed(const Datatype::Node& node, Index at, Index first, Index bytes,
                      FunctionRef<void(const Datatype::Node&, Index, Index, Index)> visit);

/// One of the node's elements that lacks the operation.
std::optional<Element> element_without(const Datatype::Node& node, Operation operation);

}  // namespace tilework::datatype
