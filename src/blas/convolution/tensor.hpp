// The operands of a convolution, in one form for every number of dimensions and groups.
#pragma once

#include <tilework/blas/convolution.hpp>
#include <tilework/runtime/scratch.hpp>

#include "blas/mixed/problems.hpp"

namespace tilework::blas {

/// Six axes, of which the first five are those of one group.
struct GroupedTensor {
  /// `outer` counts images, or a group's filters.
  enum Axis { channel, x, y, z, outer, group };
  using Axes = std::initializer_list<int>;

  /// `cut` is the axis that the groups share out.
  GroupedTensor(const AnyTensor& tensor, Axis cut, Index groups);

  detail::AnyView view() const { return {data, element_size(format), extents, strides, device, conjugated}; }
  Index size(Axes axes) const;
  /// The stride with which these axes count as one, if there is one.
  std::optional<Index> joint_stride(Axes axes) const;
  /// With a matrix for each group, unless that axis is among the others. A stride that does not exist is 0.
  AnyMatrix as_matrix(Axes rows, Axes cols) const;

  /// Keeps `count` positions along an axis, `step` apart.
  void slice(int axis, Index first, Index count, Index step);
  /// With the channels and the outer axis exchanged.
  GroupedTensor exchanged() const;

  void* data;
  NumberFormat format;
  bool conjugated;
  Device device;
  Indices<6> extents{1, 1, 1, 1, 1, 1}, strides{};
};

/// From the fastest axis to the slowest.
using AxisOrder = std::array<int, 6>;
inline constexpr AxisOrder order_of_images{0, 5, 1, 2, 3, 4}, order_of_filters{0, 1, 2, 3, 4, 5};
inline constexpr AxisOrder groups_first{5, 0, 1, 2, 3, 4};

/// The same extents in other memory, without gaps.
GroupedTensor laid_out(const GroupedTensor& model, void* data, NumberFormat format, const AxisOrder& order);

/// Copies into a tensor without gaps, whose type may differ.
void copy_converting(const Context& context, const GroupedTensor& from, const GroupedTensor& to,
                     const AxisOrder& order);

/// A tensor itself if it is `usable`, and otherwise a stand-in without gaps.
class Arranged {
 public:
  /// For an input, which may become another type.
  static Arranged input(const Context& context, const GroupedTensor& x, bool usable, const AxisOrder& order,
                        std::optional<NumberFormat> format = {}) {
    return {context, x, usable && format.value_or(x.format) == x.format, order, format.value_or(x.format), true};
  }
  static Arranged output(const Context& context, const GroupedTensor& x, bool usable, const AxisOrder& order,
                         bool is_read) {
    return {context, x, usable, order, x.format, is_read};
  }

  const GroupedTensor& operator*() const { return tensor_; }
  const GroupedTensor* operator->() const { return &tensor_; }
  /// Brings what was written to the output that this stands for.
  void deliver(const Context& context, const GroupedTensor& output) const;

 private:
  Arranged(const Context& context, const GroupedTensor& x, bool usable, const AxisOrder& order, NumberFormat format,
           bool is_read);

  ScratchBytes storage_;
  GroupedTensor tensor_;
};

/// Whether it has this order and no gaps.
bool is_dense(const GroupedTensor& x, const AxisOrder& order);

}  // namespace tilework::blas
