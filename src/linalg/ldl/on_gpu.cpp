#include "linalg/ldl/format.hpp"
#include "linalg/ldl/gpu/launches.hpp"
#include "runtime/dispatch.hpp"

namespace tilework::linalg {
namespace {

template <class Item>
auto bytes_of(Item* items, Index count, Device device) {
  using Byte = std::conditional_t<std::is_const_v<Item>, const std::byte, std::byte>;
  return vector_view(reinterpret_cast<Byte*>(items), count * size_of<Item>, 1, device);
}

/// The host waits once for each panel, because the last pivot decides its width.
template <Scalar T>
Index factor_panel_on_gpu(const Context& context, const MatrixView<T>& a, Symmetry symmetry, Index* pivots,
                          FailureSlot failure) {
  const Work<T> w(context, a.rows(), ldl_panel_width + 1);
  const Scratch<gpu::LdlPanel> there(context, 1);
  gpu::factor_ldl_panel<T>(context, a, w, symmetry, there.data());
  gpu::LdlPanel panel{};
  unchecked::copy(context, bytes_of(there.data(), 1, context.device()), bytes_of(&panel, 1, Device::cpu()));
  if (panel.count < a.rows()) update_after_panel<T>(context, a, w, panel.count, symmetry);
  gpu::undo_later_exchanges(context, a, there.data());
  std::copy_n(panel.pivots, panel.count, pivots);
  if (panel.failed >= 0) failure.record(panel.failed);
  return panel.count;
}

template <Scalar T>
void queue_solve(const Context& context, const MatrixView<const T>& a, std::span<const PivotBlock> blocks,
                 Symmetry symmetry, const MatrixView<T>& b) {
  const Index count = std::ssize(blocks);
  const Scratch<PivotBlock> there(context, count);
  unchecked::copy(context, bytes_of(blocks.data(), count, Device::cpu()),
                  bytes_of(there.data(), count, context.device()));
  gpu::solve_with_ldl(context, a, there.data(), count, symmetry, b);
}

}  // namespace

template <Scalar T>
constinit const LdlKernels<T> LdlKernels<T>::on_gpu{.factor_panel = factor_panel_on_gpu<T>};
template <Scalar T>
constinit const LdlSolveKernels<T> LdlSolveKernels<T>::on_gpu{.solve = queue_solve<T>};

TILEWORK_INSTANTIATE_TABLE(LdlKernels, on_gpu)
TILEWORK_INSTANTIATE_TABLE(LdlSolveKernels, on_gpu)

}  // namespace tilework::linalg
