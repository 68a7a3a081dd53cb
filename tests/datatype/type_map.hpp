// A datatype as the MPI standard defines it: a list of every element, and of the markers that resizing leaves.
#pragma once

#include <optional>

#include <tilework/datatype/datatype.hpp>

namespace tilework::test {

/// Has Datatype's constructors, and shares no code with them.
struct TypeMap {
  using Numbers = std::vector<Index>;

  struct Entry {
    Index offset;
    Index bytes;
    Index alignment;
    Element element;
    /// The int of a pair continues its element.
    bool starts_element = true;
  };
  std::vector<Entry> entries;
  std::optional<std::pair<Index, Index>> markers;

  TypeMap() = default;
  explicit TypeMap(Element element) {
    using enum Element;
    const auto is = [&](auto... any) { return ((element == any) || ...); };
    const Index bytes = is(byte, boolean, i8, u8)                ? 1
                        : is(i16, u16, i16_int)                  ? 2
                        : is(i32, u32, f32, i32_int, f32_int)    ? 4
                        : is(long_double, c128, long_double_int) ? 16
                        : is(complex_long_double)                ? 32
                                                                 : 8;
    entries.push_back({0, bytes, is(c64, c128, complex_long_double) ? bytes / 2 : bytes, element});
    if (element >= i16_int) entries.push_back({std::max<Index>(bytes, 4), 4, 4, element, false});
  }

  Index size() const {
    Index sum = 0;
    for (const Entry& entry : entries) sum += entry.bytes;
    return sum;
  }
  Index true_lower_bound() const { return entries.empty() ? 0 : std::ranges::min(entries, {}, &Entry::offset).offset; }
  Index true_extent() const {
    const Index low = true_lower_bound();
    Index span = 0;
    for (const Entry& entry : entries) span = std::max(span, entry.offset + entry.bytes - low);
    return span;
  }
  Index lower_bound() const { return markers ? markers->first : true_lower_bound(); }
  Index extent() const {
    if (markers) return markers->second - markers->first;
    const Index alignment = entries.empty() ? 1 : std::ranges::max(entries, {}, &Entry::alignment).alignment;
    return (true_extent() + alignment - 1) / alignment * alignment;
  }

  TypeMap resized(Index low, Index length) const {
    TypeMap result = *this;
    result.markers = {low, low + length};
    return result;
  }

  static TypeMap structure(const Numbers& lengths, const Numbers& displacements, const std::vector<TypeMap>& types) {
    TypeMap result;
    for (std::size_t i = 0; i < lengths.size(); ++i)
      result.add(types[i], spaced(lengths[i], types[i].extent(), displacements[i]));
    return result;
  }
  static TypeMap hindexed(const Numbers& lengths, const Numbers& displacements, const TypeMap& old) {
    TypeMap result;
    const Index step = old.extent();
    for (std::size_t i = 0; i < lengths.size(); ++i) result.add(old, spaced(lengths[i], step, displacements[i]));
    return result;
  }
  static TypeMap indexed(const Numbers& lengths, Numbers displacements, const TypeMap& old) {
    for (const Index step = old.extent(); Index & displacement : displacements) displacement *= step;
    return hindexed(lengths, displacements, old);
  }
  static TypeMap hindexed_block(Index length, const Numbers& displacements, const TypeMap& old) {
    return hindexed(Numbers(displacements.size(), length), displacements, old);
  }
  static TypeMap indexed_block(Index length, const Numbers& displacements, const TypeMap& old) {
    return indexed(Numbers(displacements.size(), length), displacements, old);
  }
  static TypeMap hvector(Index count, Index length, Index stride, const TypeMap& old) {
    return hindexed_block(length, spaced(count, stride), old);
  }
  static TypeMap vector(Index count, Index length, Index stride, const TypeMap& old) {
    return indexed_block(length, spaced(count, stride), old);
  }
  static TypeMap contiguous(Index count, const TypeMap& old) { return hindexed({count}, {0}, old); }

  static TypeMap subarray(const Numbers& sizes, const Numbers& subsizes, const Numbers& starts, Order order,
                          const TypeMap& old) {
    return part_of_array(sizes, order, old, [&](std::size_t axis, Index i) {
      return starts[axis] <= i && i < starts[axis] + subsizes[axis];
    });
  }

  static TypeMap darray(Index rank, const Numbers& sizes, const std::vector<Distribution>& distributions, Order order,
                        const TypeMap& old) {
    return part_of_array(sizes, order, old, [&](std::size_t axis, Index i) {
      const auto [kind, processes, block_size] = distributions[axis];
      Index place = rank;
      for (std::size_t later = axis + 1; later < sizes.size(); ++later) place /= distributions[later].processes;
      const Index usual = kind == Distribution::Kind::cyclic ? 1 : (sizes[axis] + processes - 1) / processes;
      return i / (block_size > 0 ? block_size : usual) % processes == place % processes;
    });
  }

 private:
  static Numbers spaced(Index count, Index step, Index first = 0) {
    Numbers numbers;
    for (Index i = 0; i < count; ++i) numbers.push_back(first + i * step);
    return numbers;
  }

  void add(const TypeMap& part, const Numbers& offsets) {
    for (const Index at : offsets) {
      for (Entry entry : part.entries) {
        entry.offset += at;
        entries.push_back(entry);
      }
      if (!part.markers) continue;
      const std::pair moved(at + part.markers->first, at + part.markers->second);
      markers =
          markers ? std::pair(std::min(markers->first, moved.first), std::max(markers->second, moved.second)) : moved;
    }
  }

  static TypeMap part_of_array(const Numbers& sizes, Order order, const TypeMap& old, const auto& holds) {
    Index total = 1;
    for (const Index size : sizes) total *= size;
    Numbers held;
    for (Index n = 0; n < total; ++n) {
      bool is_held = true;
      Index rest = n;
      for (std::size_t step = 0; step < sizes.size(); ++step) {
        const std::size_t axis = order == Order::column_major ? step : sizes.size() - 1 - step;
        is_held &= holds(axis, rest % sizes[axis]);
        rest /= sizes[axis];
      }
      if (is_held) held.push_back(n);
    }
    return indexed_block(1, held, old).resized(0, total * old.extent());
  }
};

}  // namespace tilework::test
