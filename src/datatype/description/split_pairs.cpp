#include <map>

#include "datatype/description/node.hpp"

namespace tilework {
namespace {

using datatype::Blocks, datatype::Description, datatype::Resized, datatype::Strided;

constexpr int first_pair = static_cast<int>(Element::i16_int);

Datatype members_of(Element pair) {
  using enum Element;
  constexpr std::array values{i16, i32, i64, f32, f64, long_double};
  return Datatype::structure({1, 1}, {0, datatype::facts_of(pair).index_offset},
                             {Datatype(values[static_cast<int>(pair) - first_pair]), Datatype(i32)});
}

/// `known` keeps a part that occurs many times from being rebuilt each time.
Datatype split(const Datatype& type, std::map<const Datatype::Node*, Datatype>& known) {
  const Datatype::Node& node = type.node();
  if (node.elements >> first_pair == 0) return type;
  if (const auto found = known.find(&node); found != known.end()) return found->second;
  Description description = node.description;
  if (const auto* const pair = std::get_if<Element>(&description)) return known[&node] = members_of(*pair);
  if (auto* const strided = std::get_if<Strided>(&description)) {
    strided->child = split(strided->child, known);
  } else if (auto* const resized = std::get_if<Resized>(&description)) {
    resized->child = split(resized->child, known);
  } else {
    for (Datatype& child : std::get<Blocks>(description).children) child = split(child, known);
  }
  return known[&node] = datatype::make_datatype(std::move(description), "with_pairs_split");
}

}  // namespace

Datatype detail::with_pairs_split(const Datatype& type) {
  std::map<const Datatype::Node*, Datatype> known;
  return split(type, known);
}

}  // namespace tilework
