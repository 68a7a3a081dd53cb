#include "blas/convolution/tensor.hpp"

#include "blas/mixed/kernels.hpp"

namespace tilework::blas {

GroupedTensor::GroupedTensor(const AnyTensor& tensor, Axis cut, Index groups)
    : data(tensor.data), format(tensor.format), conjugated(tensor.conjugated), device(tensor.device) {
  for (int axis = 0; axis < tensor.rank; ++axis) {
    const int own = axis + 1 == tensor.rank ? outer : axis;
    extents[own] = tensor.extents[axis];
    strides[own] = tensor.strides[axis];
  }
  extents[cut] /= groups;
  extents[group] = groups;
  strides[group] = extents[cut] * strides[cut];
}

Index GroupedTensor::size(Axes axes) const {
  Index count = 1;
  for (const int axis : axes) count *= extents[axis];
  return count;
}

std::optional<Index> GroupedTensor::joint_stride(Axes axes) const {
  std::optional<Index> stride;
  for (Index count = 1; const int axis : axes) {
    if (extents[axis] == 1) continue;
    if (stride && strides[axis] != *stride * count) return std::nullopt;
    stride = stride.value_or(strides[axis]);
    count *= extents[axis];
  }
  return stride.value_or(1);
}

AnyMatrix GroupedTensor::as_matrix(Axes rows, Axes cols) const {
  AnyMatrix matrix = dense_matrix(data, format, size(rows), size(cols), joint_stride(cols).value_or(0));
  matrix.row_stride = joint_stride(rows).value_or(0);
  matrix.conjugated = conjugated;
  matrix.device = device;
  if (std::ranges::count(rows, group) + std::ranges::count(cols, group) == 0) {
    matrix.count = extents[group];
    matrix.batch_stride = strides[group];
  }
  return matrix;
}

void GroupedTensor::slice(int axis, Index first, Index count, Index step) {
  if (data != nullptr && count > 0) data = static_cast<std::byte*>(data) + first * strides[axis] * element_size(format);
  extents[axis] = count;
  strides[axis] *= count > 1 ? step : 1;
}

GroupedTensor GroupedTensor::exchanged() const {
  GroupedTensor result = *this;
  std::swap(result.extents[channel], result.extents[outer]);
  std::swap(result.strides[channel], result.strides[outer]);
  return result;
}

GroupedTensor laid_out(const GroupedTensor& model, void* data, NumberFormat format, const AxisOrder& order) {
  GroupedTensor result = model;
  result.data = data;
  result.format = format;
  result.conjugated = false;
  for (Index stride = 1; const int axis : order)
    result.strides[axis] = std::exchange(stride, stride * model.extents[axis]);
  return result;
}

bool is_dense(const GroupedTensor& x, const AxisOrder& order) {
  return x.joint_stride({order[0], order[1], order[2], order[3], order[4], order[5]}) == 1;
}

void copy_converting(const Context& context, const GroupedTensor& from, const GroupedTensor& to,
                     const AxisOrder& order) {
  if (from.format == to.format) return unchecked::copy(context, from.view(), to.view());
  const Arranged dense = Arranged::input(context, from, is_dense(from, order), order);
  const auto as_run = [&](const GroupedTensor& x) {
    return x.as_matrix({}, {order[0], order[1], order[2], order[3], order[4], order[5]});
  };
  convert_matrix(context, as_run(*dense), as_run(to));
}

Arranged::Arranged(const Context& context, const GroupedTensor& x, bool usable, const AxisOrder& order,
                   NumberFormat format, bool is_read)
    : storage_(context, usable ? 0 : detail::array_bytes(x.extents, element_size(format))), tensor_(x) {
  if (usable) return;
  tensor_ = laid_out(x, storage_.data(), format, order);
  if (is_read) copy_converting(context, x, tensor_, order);
}

void Arranged::deliver(const Context& context, const GroupedTensor& output) const {
  if (tensor_.data != output.data) unchecked::copy(context, tensor_.view(), output.view());
}

}  // namespace tilework::blas
