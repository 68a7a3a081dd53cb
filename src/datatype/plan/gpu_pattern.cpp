#include "datatype/plan/gpu_pattern.hpp"

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/runtime/gpu.hpp>

#include "datatype/description/node.hpp"
#include "runtime/staging.hpp"

namespace tilework::datatype {
namespace {

class GpuPatternBuilder {
 public:
  /// For any number of a node's items.
  Level level_of(const Datatype::Node& node, bool is_typed) {
    if (is_typed && node.is_mixed()) return level_of_mixed(node);
    Level level = level_of(node.plan().stream, node.plan().stream.loops.size());
    level.element = node.element();
    level.element_bytes = node.is_mixed() ? 0 : static_cast<int>(facts_of(level.element).size());
    return level;
  }

  GpuPlan finish(const Context& context, const Level& first) const {
    const Index level_bytes = std::ssize(levels_) * size_of<Level>;
    const Index word_bytes = std::ssize(words_) * size_of<Index>;
    if (word_bytes > 0) runtime::require_able_to_wait(context);
    detail::Allocation memory =
        detail::allocate(context.device(), level_bytes + word_bytes, detail::Contents::unspecified);
    detail::copy_bytes(context, levels_.data(), level_bytes, memory.get());
    detail::copy_bytes(context, words_.data(), word_bytes, memory.get() + level_bytes);
    const GpuPattern pattern{first, reinterpret_cast<Level*>(memory.get()),
                             reinterpret_cast<Index*>(memory.get() + level_bytes)};
    return {pattern, offsets_, std::move(memory)};
  }

 private:
  /// For a pattern within its innermost `loops` loops.
  Level level_of(const Pattern& pattern, std::size_t loops) {
    Level level{.offset = loops == pattern.loops.size() ? pattern.offset : 0};
    offsets_ |= level.offset;
    for (; loops > 0 && level.loop_count < Level::most_loops; --loops) {
      add_loop(level, pattern.loops[loops - 1].item_bytes, pattern.loops[loops - 1].stride);
    }
    if (loops > 0) {
      add_table(level, {0}, {0, 1}, {keep(level_of(pattern, loops))});
    } else if (const Table* const table = pattern.table.get()) {
      std::vector<Index> parts;
      parts.reserve(table->parts.size());
      for (const auto& part : table->parts) {
        parts.push_back(part ? once(part.get(), [&] { return level_of(*part, part->loops.size()); }) : Level::none);
      }
      add_table(level, table->offsets, table->starts, parts);
    }
    return level;
  }

  /// A pattern forgets the element types, so this follows the description down to parts that have only one.
  Level level_of_mixed(const Datatype::Node& node) {
    const auto part_for = [&](const Datatype& child) {
      return once(&child.node(), [&] { return level_of(child.node(), true); });
    };
    Level level;
    add_loop(level, node.size, node.extent());
    if (const auto* const resized = std::get_if<Resized>(&node.description)) {
      add_table(level, {0}, {0, 1}, {part_for(resized->child)});
    } else if (const auto* const strided = std::get_if<Strided>(&node.description)) {
      add_loop(level, strided->length * strided->child.size(), strided->stride);
      add_table(level, {0}, {0, 1}, {part_for(strided->child)});
    } else {
      const auto& blocks = std::get<Blocks>(node.description);
      std::vector<Index> parts(blocks.displacements.size());
      for (std::size_t i = 0; i < parts.size(); ++i) {
        parts[i] = node.block_starts[i] < node.block_starts[i + 1] ? part_for(blocks.child(i)) : Level::none;
      }
      add_table(level, blocks.displacements, node.block_starts, parts);
    }
    return level;
  }

  void add_loop(Level& level, Index item_bytes, Index stride) {
    level.loops[level.loop_count++] = {simt::Divisor(item_bytes), stride};
    offsets_ |= item_bytes | stride;
  }

  /// The last of the starts is the end, which does not matter for a single piece.
  void add_table(Level& level, const std::vector<Index>& offsets, const std::vector<Index>& starts,
                 const std::vector<Index>& parts) {
    level.pieces = std::ssize(offsets);
    bool is_even = level.pieces > 1;
    for (Index i = 0; i < level.pieces; ++i) {
      offsets_ |= offsets[i] | starts[i];
      is_even &= starts[i + 1] - starts[i] == starts[1];
    }
    if (is_even) level.piece_bytes = simt::Divisor(starts[1]);
    level.offsets = add_column(offsets);
    level.starts = is_even ? Level::none : add_column(starts);
    level.parts = parts.empty() ? Level::none : add_column(parts);
  }

  Index add_column(const std::vector<Index>& column) {
    words_.insert(words_.end(), column.begin(), column.end());
    return std::ssize(words_) - std::ssize(column);
  }

  Index keep(const Level& level) {
    levels_.push_back(level);
    return std::ssize(levels_) - 1;
  }

  /// A part that occurs many times has one level.
  template <class Make>
  Index once(const void* part, const Make& make) {
    if (!known_.contains(part)) known_.emplace(part, keep(make()));
    return known_.at(part);
  }

  std::vector<Level> levels_;
  std::vector<Index> words_;
  std::map<const void*, Index> known_;
  Index offsets_ = 0;
};

}  // namespace

const GpuPlan& gpu_plan(const Context& context, const Datatype::Node& type, bool is_typed) {
  const Plan& plan = type.plan();
  const std::lock_guard lock(plan.gpu_lock);
  std::shared_ptr<const GpuPlan>& made = plan.gpu_plans[{context.device().index(), is_typed && type.is_mixed()}];
  if (!made) {
    GpuPatternBuilder builder;
    made = std::make_shared<const GpuPlan>(builder.finish(context, builder.level_of(type, is_typed)));
  }
  return *made;
}

}  // namespace tilework::datatype
