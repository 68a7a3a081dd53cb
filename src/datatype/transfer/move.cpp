// Choosing a kernel for each stretch of a pattern.
#include <cstring>

#include "array/kernels.hpp"
#include "datatype/plan/walk.hpp"
#include "datatype/transfer/transfer.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::datatype {
namespace {

/// Fewer vectors do not repay setting up a shuffle, and leaving its last items to another kernel.
constexpr Index least_shuffled_vectors = 16;
/// A table of at most this many runs is moved a run at a time over many passes, each run with a loop of its own length.
constexpr Index most_columns = 12;
constexpr Index least_column_passes = 16;

template <Direction Way>
class Mover {
 public:
  Mover(const Context& context, const Plan& plan, std::byte* packed)
      : context_(context), plan_(plan), kernels_(runtime::kernels<DatatypeKernels>(context)), packed_(packed) {}

  void run(Index at, Index bytes) {
    if (packing) {
      std::memcpy(packed_, pointer_to(at), bytes);
    } else {
      std::memcpy(pointer_to(at), packed_, bytes);
    }
    packed_ += bytes;
  }

  bool runs(const Table& table, Index first, Index count, Index at) {
    if (table.near_offsets.empty()) {
      moves().any_runs({pointer_to(at), packed_}, &table.offsets[first], &table.starts[first], count);
    } else {
      moves().equal_runs({pointer_to(at), packed_}, {&table.near_offsets[first], count, table.bytes(0)});
    }
    packed_ += table.starts[first + count] - table.starts[first];
    return true;
  }

  bool passes(const Pattern& pattern, std::size_t level, Index count, Index at) {
    Loop loop = pattern.loops[level - 1];
    loop.count = count;
    if (level == 1) return innermost(pattern, loop, at);
    if (pattern.table || shuffle_for(pattern, pattern.loops[0].count).kernel != nullptr) return false;

    // A loop that is denser than all inside it makes a transposition, which is tiled.
    const bool transposes =
        std::all_of(&pattern.loops[0], &pattern.loops[level - 1],
                    [&](const Loop& inner) { return std::abs(loop.stride) < std::abs(inner.stride); }) &&
        may_reorder(pattern, level, count);
    if (!transposes && level > 2) return false;
    planes(pattern, level - 1, loop, transposes, {pointer_to(at), packed_});
    packed_ += count * loop.item_bytes;
    return true;
  }

 private:
  static constexpr bool packing = Way == Direction::pack;

  struct ChosenShuffle {
    const Shuffle* shuffle = nullptr;
    void (*kernel)(Buffers, const Shuffle&, Index) = nullptr;
  };

  const MoveKernels& moves() const { return packing ? kernels_.pack : kernels_.unpack; }

  static bool may_reorder(const Pattern& pattern, std::size_t level, Index count) {
    return packing || pattern.is_disjoint(level, count);
  }

  ChosenShuffle shuffle_for(const Pattern& pattern, Index count) const {
    if (&pattern != &plan_.unrolled) return {};
    for (const ChosenShuffle choice :
         {ChosenShuffle{&plan_.shuffles[kernels_.vector_bytes / 32], moves().shuffle_words},
          ChosenShuffle{&plan_.shuffles[0], moves().shuffle_bytes}}) {
      const Shuffle& shuffle = *choice.shuffle;
      const bool pays = shuffle.items > 0 && count >= shuffle.spare_items + least_shuffled_vectors * shuffle.items;
      if (pays && choice.kernel != nullptr) return choice;
    }
    return {};
  }

  bool innermost(const Pattern& pattern, Loop loop, Index at) {
    if (const auto [shuffle, kernel] = shuffle_for(pattern, loop.count); kernel != nullptr) {
      const Index vectors = quotient(loop.count - shuffle->spare_items, shuffle->items);
      kernel({pointer_to(at), packed_}, *shuffle, vectors);
      at += vectors * shuffle->memory_step;
      packed_ += vectors * shuffle->packed_step;
      loop.count -= vectors * shuffle->items;
    }
    if (!pattern.table) {
      plane(pattern.body_bytes, loop, {1, 0, 0}, {pointer_to(at), packed_});
      packed_ += loop.count * loop.item_bytes;
    } else if (const Table& table = *pattern.table; table.parts.empty() && table.size() <= most_columns &&
                                                    loop.count >= least_column_passes &&
                                                    may_reorder(pattern, 1, loop.count)) {
      columns(table, loop, at);
    } else if (!table.near_offsets.empty()) {
      moves().equal_runs({pointer_to(at), packed_},
                         {table.near_offsets.data(), table.size(), table.bytes(0), loop.count, loop.stride});
      packed_ += loop.count * loop.item_bytes;
    } else {
      for (Index i = 0; i < loop.count; ++i) walk_table(table, at + i * loop.stride, 0, loop.item_bytes, *this);
    }
    return true;
  }

  /// Blocks of passes are short enough to stay in cache from the first run to the last.
  void columns(const Table& table, const Loop& loop, Index at) {
    const Index block = std::max(least_column_passes, stage_bytes / std::max(std::abs(loop.stride), loop.item_bytes));
    for (Index first = 0; first < loop.count; first += block) {
      const Loop passes{std::min(block, loop.count - first), loop.stride, loop.item_bytes};
      for (Index i = 0; i < table.size(); ++i) {
        plane(table.bytes(i), passes, {1, 0, 0},
              {pointer_to(at + first * loop.stride + table.offsets[i]), packed_ + table.starts[i]});
      }
      packed_ += passes.count * loop.item_bytes;
    }
  }

  /// Moves planes of the innermost loop and `outer`, for every pass of the loops between them, below `level`.
  void planes(const Pattern& pattern, std::size_t level, const Loop& outer, bool transposes, Buffers buffers) const {
    const Loop& loop = pattern.loops[level - 1];
    if (level == 1) {
      const bool swaps = transposes && !packing;  // A plane's inner axis is the denser one in its destination.
      return plane(pattern.body_bytes, swaps ? outer : loop, swaps ? loop : outer, buffers);
    }
    for (Index i = 0; i < loop.count; ++i) {
      planes(pattern, level - 1, outer, transposes,
             {buffers.memory + i * loop.stride, buffers.packed + i * loop.item_bytes});
    }
  }

  void plane(Index bytes, const Loop& inner, const Loop& outer, Buffers buffers) const {
    const auto axis = [](const Loop& loop) {
      return packing ? array::CopyAxis{loop.count, loop.stride, loop.item_bytes}
                     : array::CopyAxis{loop.count, loop.item_bytes, loop.stride};
    };
    runtime::kernels<array::ArrayKernels>(context_).copy_plane(
        {.source = packing ? buffers.memory : buffers.packed,
         .destination = packing ? buffers.packed : buffers.memory,
         .element_size = bytes,
         .conjugate = false,
         .inner = axis(inner),
         .outer = axis(outer)});
  }

  const Context& context_;
  const Plan& plan_;
  const DatatypeKernels& kernels_;
  std::byte* packed_;
};

template <Direction Way>
void move_one_way(const Context& context, const Transfer& transfer) {
  const Plan& plan = transfer.type->plan();
  const Pattern& pattern = plan.unrolled;
  const Index at = transfer.base + pattern.offset;
  Mover<Way> mover(context, plan, transfer.packed);
  // Most small messages are one run or one whole table, for which a walk would take longer than the copy.
  if (pattern.is_run()) return mover.run(at + transfer.first, transfer.bytes);
  if (const Table* const table = pattern.table.get();
      table != nullptr && transfer.first == 0 && transfer.bytes == pattern.body_bytes && table->parts.empty()) {
    return static_cast<void>(mover.runs(*table, 0, table->size(), at));
  }
  walk(pattern, pattern.loops.size(), at, transfer.first, transfer.bytes, mover);
}

}  // namespace

void move(const Context& context, const Transfer& transfer) {
  if (transfer.direction == Direction::pack) return move_one_way<Direction::pack>(context, transfer);
  move_one_way<Direction::unpack>(context, transfer);
}

}  // namespace tilework::datatype
