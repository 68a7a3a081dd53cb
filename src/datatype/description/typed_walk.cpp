#include "datatype/description/typed_walk.hpp"

#include "datatype/plan/walk.hpp"

namespace tilework::datatype {
namespace {

/// Calls `visit(i, first, bytes)` for the share of a range that falls in each of consecutive units of one size.
void for_each_unit(Index unit, Index first, Index bytes, const auto& visit) {
  Index i = quotient(first, unit);
  for (first -= i * unit; bytes > 0; first = 0) {
    const Index taken = std::min(bytes, unit - first);
    visit(i++, first, taken);
    bytes -= taken;
  }
}

}  // namespace

void for_each_unmixed(const Datatype::Node& node, Index at, Index first, Index bytes,
                      FunctionRef<void(const Datatype::Node&, Index, Index, Index)> visit) {
  if (!node.is_mixed()) return visit(node, at, first, bytes);

  for_each_unit(node.size, first, bytes, [&](Index item, Index from, Index length) {
    const Index start = at + item * node.extent();
    if (const auto* const resized = std::get_if<Resized>(&node.description)) {
      for_each_unmixed(resized->child.node(), start, from, length, visit);
    } else if (const auto* const strided = std::get_if<Strided>(&node.description)) {
      for_each_unit(strided->length * strided->child.size(), from, length, [&](Index block, Index within, Index taken) {
        for_each_unmixed(strided->child.node(), start + block * strided->stride, within, taken, visit);
      });
    } else {
      const auto& blocks = std::get<Blocks>(node.description);
      const std::vector<Index>& starts = node.block_starts;
      const Index end = from + length;
      for (auto i = std::ranges::upper_bound(starts, from) - starts.begin() - 1; from < end; from = starts[++i]) {
        const Index taken = std::min(end, starts[i + 1]) - from;
        if (taken == 0) continue;
        for_each_unmixed(blocks.child(i).node(), start + blocks.displacements[i], from - starts[i], taken, visit);
      }
    }
  });
}

std::optional<Element> element_without(const Datatype::Node& node, Operation operation) {
  require_valid(operation);
  for (std::uint32_t rest = node.elements; rest != 0; rest &= rest - 1) {
    const auto element = static_cast<Element>(std::countr_zero(rest));
    if (!facts_of(element).has(operation)) return element;
  }
  return std::nullopt;
}

}  // namespace tilework::datatype
