// Filters that are packed once: as the weights of a product, or for a depthwise convolution with the groups first.
#include "blas/convolution/convolution.hpp"
#include "blas/mixed/kernels.hpp"
#include "blas/weights/state.hpp"
#include "runtime/context_state.hpp"

namespace tilework::blas {

using enum GroupedTensor::Axis;

std::shared_ptr<const Filters::State> pack_filters(const Context& context, const AnyTensor& filters, Index groups) {
  const GroupedTensor given(filters, outer, groups);
  const auto state = std::make_shared<Filters::State>(Filters::State{filters, given, context.isa()});
  state->shape.data = nullptr;
  state->shape.conjugated = false;
  const Index size = element_size(given.format);
  if (is_depthwise(given)) {
    state->storage = Vector<std::byte>::uninitialized({detail::array_bytes(given.extents, size)}, context.device());
    state->tensor = laid_out(given, state->storage.data(), given.format, groups_first);
    state->tensor.device = context.device();
    unchecked::copy(context, given.view(), state->tensor.view());
    context.synchronize();
    return state;
  }

  const Index height = find_packed_kernel(runtime::host_context(context), given.format, given.format).tile.rows;
  GroupedTensor padded = given;
  if (context.device().is_cpu()) padded.extents[outer] = round_up(given.extents[outer], height);
  Vector<std::byte> zeros(detail::array_bytes(padded.extents, size));
  padded = laid_out(padded, zeros.data(), given.format, order_of_filters);
  padded.device = Device::cpu();
  GroupedTensor filled = padded;
  filled.extents = given.extents;
  unchecked::copy(context, given.view(), filled.view());
  state->weights.emplace(context, padded.as_matrix({channel, x, y, z}, {outer, group}));
  state->tensor.data = nullptr;
  state->tensor.device = context.device();
  return state;
}

Operand operand_of(const Filters::State& filters) {
  Operand operand = filters.weights->state().operand;
  AnyMatrix& matrix = operand.matrix;
  matrix.count = filters.tensor.extents[group];
  matrix.batch_stride = matrix.rows / matrix.count * matrix.row_stride;
  matrix.rows = filters.tensor.extents[outer];
  return operand;
}

}  // namespace tilework::blas
