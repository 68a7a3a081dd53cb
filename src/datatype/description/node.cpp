// From a description to its size, its bounds as the MPI standard defines them, and its pattern.
#include "datatype/description/node.hpp"

#include <map>

#include <fmt/format.h>

#include <tilework/base/detail/arithmetic.hpp>

namespace tilework {
namespace datatype {
namespace {

using Node = Datatype::Node;

class Builder {
 public:
  Builder(Node& node, const char* constructor) : node_(node), constructor_(constructor) {}

  void operator()(Element element) {
    const ElementFacts& facts = facts_of(element);
    std::vector<Piece> runs{{0, facts.value_bytes}};
    if (facts.index_offset > 0) runs.push_back({facts.index_offset, size_of<int>});
    node_.size = facts.size();
    node_.data = {0, runs.back().offset + runs.back().bytes};
    node_.alignment = facts.alignment;
    node_.elements = 1U << static_cast<unsigned>(element);
    node_.pattern = join(std::move(runs));
    finish_bounds();
  }

  void operator()(const Strided& strided) {
    const Node& child = strided.child.node();
    require_count("count", strided.count);
    add_blocks(child, strided.length, strided.count, 0, Wide{strided.count - 1} * strided.stride);
    finish_bounds();
    if (node_.size == 0) return;
    node_.pattern = repeat(repeat(child.pattern, strided.length, child.extent()), strided.count, strided.stride);
  }

  void operator()(const Blocks& blocks) {
    const std::size_t count = blocks.displacements.size();
    for (const Datatype& child : blocks.children) nest(child.node());
    for (std::size_t i = 0; i < count; ++i) {
      add_blocks(blocks.child(i).node(), blocks.length(i), 1, blocks.displacements[i], blocks.displacements[i]);
    }
    finish_bounds();
    node_.pattern = join(pieces_of_blocks(blocks));
    if (!node_.is_mixed()) return;
    node_.block_starts.push_back(0);
    for (std::size_t i = 0; i < count; ++i) {
      node_.block_starts.push_back(node_.block_starts.back() + blocks.length(i) * blocks.child(i).size());
    }
  }

  void operator()(const Resized& resized) {
    const Node& child = resized.child.node();
    add_blocks(child, 1, 1, 0, 0);
    node_.depth = child.depth;
    node_.is_resized = true;
    node_.bounds = {fit(resized.lower_bound), fit(Wide{resized.lower_bound} + fit(resized.extent))};
    node_.pattern = child.pattern;
  }

 private:
  Index fit(Wide number) const { return narrow(number, constructor_); }

  void require_count(const char* name, Index count) const {
    if (count < 0) throw Error(fmt::format("{}: a {} is {}, but may not be negative", constructor_, name, count));
  }

  void nest(const Node& child) { node_.depth = std::max(node_.depth, child.depth + 1); }

  /// Accounts for `count` blocks of `length` items, of which the first and the last start at these displacements.
  void add_blocks(const Node& child, Index length, Index count, Wide first, Wide last) {
    require_count("block length", length);
    nest(child);
    if (count == 0 || length == 0 || (child.size == 0 && !child.is_resized)) return;

    const Index across = fit(Wide{length - 1} * child.extent());
    const Wide low = std::min(first, last) + std::min<Index>(across, 0);
    const Wide high = std::max(first, last) + std::max<Index>(across, 0);
    const auto widen = [&](Interval& interval, bool is_set, const Interval& part) {
      const Interval moved{fit(low + part.low), fit(high + part.high)};
      interval = is_set ? Interval{std::min(interval.low, moved.low), std::max(interval.high, moved.high)} : moved;
    };
    if (child.is_resized) widen(node_.bounds, std::exchange(node_.is_resized, true), child.bounds);
    if (child.size == 0) return;
    widen(node_.data, node_.size > 0, child.data);
    node_.size = fit(node_.size + Wide{fit(Wide{child.size} * length)} * count);
    node_.alignment = std::max(node_.alignment, child.alignment);
    node_.elements |= child.elements;
  }

  /// Given bounds prevail. Otherwise the data set them, and the extent is rounded up to the alignment.
  void finish_bounds() {
    const Index span = fit(Wide{node_.data.high} - node_.data.low);
    if (!node_.is_resized) node_.bounds = {node_.data.low, fit(Wide{node_.data.low} + round_up(span, node_.alignment))};
    fit(node_.extent());
  }

  static std::vector<Piece> pieces_of_blocks(const Blocks& blocks) {
    std::vector<Piece> pieces;
    pieces.reserve(blocks.displacements.size());
    std::map<std::pair<const Node*, Index>, std::vector<Piece>> known;
    for (std::size_t i = 0; i < blocks.displacements.size(); ++i) {
      const Node& child = blocks.child(i).node();
      const Index length = blocks.length(i);
      const Index at = blocks.displacements[i];
      if (length == 0 || child.size == 0) continue;
      if (child.pattern.is_run() && (length == 1 || child.extent() == child.size)) {
        pieces.push_back({at + child.pattern.offset, length * child.size});
        continue;
      }
      std::vector<Piece>& block = known[{&child, length}];
      if (block.empty()) block = pieces_of(repeat(child.pattern, length, child.extent()));
      for (const Piece& piece : block) pieces.push_back({at + piece.offset, piece.bytes, piece.part});
    }
    return pieces;
  }

  Node& node_;
  const char* constructor_;
};

}  // namespace

Index narrow(Wide number, const char* constructor) {
  if (number <= -offset_limit || number >= offset_limit) {
    throw Error(fmt::format("{}: a size or an offset overflows; they must stay below 2⁶² bytes", constructor));
  }
  return static_cast<Index>(number);
}

Datatype make_datatype(Description description, const char* constructor) {
  // New bounds replace earlier ones, so that resizing need not count toward the depth.
  if (auto* const outer = std::get_if<Resized>(&description)) {
    if (const auto* const inner = std::get_if<Resized>(&outer->child.node().description)) {
      outer->child = Datatype(inner->child);
    }
  }
  const auto node = std::make_shared<Node>(std::move(description));
  std::visit(Builder(*node, constructor), node->description);
  if (node->depth > max_datatype_depth) {
    throw Error(fmt::format("{}: datatypes may nest at most {} deep", constructor, max_datatype_depth));
  }
  return Datatype(node);
}

}  // namespace datatype

const datatype::Plan& Datatype::Node::make_plan() const {
  // Threads that race each make a plan and all use the first. A lock could be left held by a fork.
  auto fresh = std::make_unique<const datatype::Plan>(pattern, extent());
  const datatype::Plan* first = nullptr;
  return plan_.compare_exchange_strong(first, fresh.get()) ? *fresh.release() : *first;
}

void Datatype::Node::refuse_count(Index count, const char* operation) const {
  if (count < 0) throw Error(fmt::format("{}: the count is {}, but may not be negative", operation, count));
  throw Error(fmt::format("{}: {} items of size {} and extent {} overflow; sizes and offsets must stay below 2⁶² bytes",
                          operation, count, size, extent()));
}

}  // namespace tilework
