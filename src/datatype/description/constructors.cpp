// The constructors of blocks, and the queries.
#include <fmt/format.h>

#include "datatype/description/node.hpp"
#include "datatype/description/typed_walk.hpp"

namespace tilework {
namespace {

using datatype::Blocks;
using datatype::make_datatype;
using datatype::Strided;
using Numbers = Datatype::Numbers;

Index in_bytes(Index extents, const Datatype& old, const char* constructor) {
  return datatype::narrow(datatype::Wide{extents} * old.extent(), constructor);
}

Numbers in_bytes(Numbers extents, const Datatype& old, const char* constructor) {
  for (Index& number : extents) number = in_bytes(number, old, constructor);
  return extents;
}

void require_one_each(std::size_t count, const char* name, const Numbers& displacements, const char* constructor) {
  if (count == displacements.size()) return;
  throw Error(fmt::format("{}: there are {} {} and {} displacements, but each block needs one of each", constructor,
                          count, name, displacements.size()));
}

Datatype blocks_of(Numbers lengths, Numbers displacements, std::vector<Datatype> types, const char* constructor) {
  require_one_each(lengths.size(), "lengths", displacements, constructor);
  return make_datatype(Blocks{std::move(displacements), std::move(lengths), std::move(types)}, constructor);
}

/// Never destroyed, because other objects' destructors may still call us.
const std::vector<Datatype>& element_types() {
  static const auto* const types = [] {
    auto all = std::make_unique<std::vector<Datatype>>();
    for (int i = 0; i < datatype::element_count; ++i)
      all->push_back(make_datatype(static_cast<Element>(i), "Datatype"));
    return all.release();
  }();
  return *types;
}

}  // namespace

Datatype::Datatype() : Datatype(make_datatype(Blocks{}, "Datatype")) {}

Datatype::Datatype(Element element) {
  datatype::facts_of(element);
  *this = element_types()[static_cast<std::size_t>(element)];
}

Datatype Datatype::contiguous(Index count, const Datatype& old) {
  return make_datatype(Strided{count, 1, old.extent(), old}, "contiguous");
}

Datatype Datatype::vector(Index count, Index length, Index stride, const Datatype& old) {
  return make_datatype(Strided{count, length, count > 1 ? in_bytes(stride, old, "vector") : 0, old}, "vector");
}

Datatype Datatype::hvector(Index count, Index length, Index stride, const Datatype& old) {
  return make_datatype(Strided{count, length, stride, old}, "hvector");
}

Datatype Datatype::indexed(Numbers lengths, Numbers displacements, const Datatype& old) {
  return blocks_of(std::move(lengths), in_bytes(std::move(displacements), old, "indexed"), {old}, "indexed");
}

Datatype Datatype::hindexed(Numbers lengths, Numbers displacements, const Datatype& old) {
  return blocks_of(std::move(lengths), std::move(displacements), {old}, "hindexed");
}

Datatype Datatype::indexed_block(Index length, Numbers displacements, const Datatype& old) {
  return make_datatype(Blocks{in_bytes(std::move(displacements), old, "indexed_block"), {length}, {old}},
                       "indexed_block");
}

Datatype Datatype::hindexed_block(Index length, Numbers displacements, const Datatype& old) {
  return make_datatype(Blocks{std::move(displacements), {length}, {old}}, "hindexed_block");
}

Datatype Datatype::structure(Numbers lengths, Numbers displacements, std::vector<Datatype> types) {
  require_one_each(types.size(), "types", displacements, "structure");
  return blocks_of(std::move(lengths), std::move(displacements), std::move(types), "structure");
}

Datatype Datatype::resized(Index lower_bound, Index extent) const {
  return make_datatype(datatype::Resized{lower_bound, extent, *this}, "resized");
}

Index Datatype::size() const { return node_->size; }
Index Datatype::lower_bound() const { return node_->bounds.low; }
Index Datatype::extent() const { return node_->extent(); }
Index Datatype::true_lower_bound() const { return node_->data.low; }
Index Datatype::true_extent() const { return node_->data.high - node_->data.low; }
Index Datatype::alignment() const { return node_->alignment; }
std::string Datatype::describe() const { return datatype::describe(node_->pattern); }

bool Datatype::supports(Operation operation) const { return !datatype::element_without(*node_, operation); }

Index Datatype::element_start(Index offset) const {
  if (offset < 0) throw Error(fmt::format("element_start: the offset is {}, but may not be negative", offset));
  if (node_->size == 0) return 0;
  Index start = offset;
  datatype::for_each_unmixed(*node_, 0, offset % node_->size, 1,
                             [&](const Node& part, Index /*at*/, Index first, Index /*bytes*/) {
                               start -= first % datatype::facts_of(part.element()).size();
                             });
  return start;
}

}  // namespace tilework
