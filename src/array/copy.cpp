// The strided copy. Any copy is reduced to planes: the axis along which the destination is densest, and the one along
// which the source is. A plane is then a loop of runs or a tiled transposition.
#include <tilework/array/copy.hpp>
#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/runtime/parallel.hpp>

#include "array/checks.hpp"
#include "array/copy_plan.hpp"
#include "runtime/context_state.hpp"
#include "runtime/dispatch.hpp"

namespace tilework {

using namespace array;

namespace {

/// About 10 µs of copying: enough to repay handing it to another thread.
constexpr Index bytes_per_task = 256 * kib;

void narrow(CopyPlane& plane, CopyAxis& axis, Index first, Index count) {
  plane.source += first * axis.source_step;
  plane.destination += first * axis.destination_step;
  axis.extent = std::min(count, axis.extent - first);
}

/// Makes a short run the element, where it would leave planes too small to repay a call each. Returns its size.
Index fold_short_run(CopyPlan& plan, Index element_size) {
  const auto [extent, source_step, destination_step] = plan.axes[0];
  if (plan.rank == 2 || source_step != element_size || destination_step != element_size ||
      extent * element_size > cache_line) {
    return element_size;
  }
  std::shift_left(plan.axes.begin(), plan.axes.begin() + static_cast<Index>(plan.rank--), 1);
  return extent * element_size;
}

}  // namespace

CopyPlan array::plan_copy(const detail::AnyView& source, const detail::AnyView& destination) {
  CopyPlan sorted;
  for (std::size_t i = 0; i < source.extents.size(); ++i) {
    if (source.extents[i] == 1) continue;
    const CopyAxis axis{source.extents[i], source.strides[i] * source.element_size,
                        destination.strides[i] * source.element_size};
    std::size_t place = sorted.rank++;
    for (; place > 0 && std::abs(sorted.axes[place - 1].destination_step) > std::abs(axis.destination_step); --place) {
      sorted.axes[place] = sorted.axes[place - 1];
    }
    sorted.axes[place] = axis;
  }

  CopyPlan plan{.axes = {sorted.axes[0]}, .rank = 1};
  for (std::size_t i = 1; i < sorted.rank; ++i) {
    CopyAxis& last = plan.axes[plan.rank - 1];
    const CopyAxis& axis = sorted.axes[i];
    if (axis.source_step == last.extent * last.source_step &&
        axis.destination_step == last.extent * last.destination_step) {
      last.extent *= axis.extent;
    } else {
      plan.axes[plan.rank++] = axis;
    }
  }
  plan.rank = std::max<std::size_t>(plan.rank, 2);

  const auto others = std::span(plan.axes).subspan(1, plan.rank - 1);
  std::swap(others[0], *std::ranges::min_element(others, {}, [](CopyAxis a) { return std::abs(a.source_step); }));
  return plan;
}

void detail::require_valid(const Context& context, const AnyView& a) {
  CallChecker("require_valid", context).reads({{"an operand", a}});
}

void detail::copy_view(const Context& context, const AnyView& source, const AnyView& destination) {
  const CallChecker call("copy", context);
  call.require(std::ranges::equal(source.extents, destination.extents), {"source", source},
               {"destination", destination}, "their shapes must be equal");
  const Device device = context.device();
  const bool crosses = device.is_gpu() && (source.device == device || destination.device == device);
  call.require_on({"source", source}, crosses ? source.device : device);
  call.require_on({"destination", destination}, crosses ? destination.device : device);
  call.require_apart({"destination", destination}, {{"source", source}});
  unchecked::copy(context, source, destination);
}

void detail::fill_view(const Context& context, const AnyView& value, const AnyView& destination) {
  const CallChecker call("fill", context);
  call.require_on({"destination", destination}, context.device());
  call.require_apart({"destination", destination});
  unchecked::copy(context, value, destination);
}

void unchecked::copy(const Context& context, const detail::AnyView& source, const detail::AnyView& destination) {
  Index bytes = source.element_size;
  for (const Index extent : source.extents) bytes *= extent;
  if (bytes == 0) return;
  if (context.state().device.is_gpu()) return copy_with_gpu(context, source, destination);

  CopyPlan plan = plan_copy(source, destination);
  const Index element_size = source.conjugated ? source.element_size : fold_short_run(plan, source.element_size);
  const CopyPlane whole{.source = source.data,
                        .destination = const_cast<std::byte*>(destination.data),
                        .element_size = element_size,
                        .conjugate = source.conjugated,
                        .inner = plan.axes[0],
                        .outer = plan.axes[1]};
  const auto copy_plane = runtime::kernels<ArrayKernels>(context).copy_plane;
  if (plan.rank == 2 && bytes <= bytes_per_task) return copy_plane(whole);

  // A piece is wide enough along `outer` that a transposition reads whole cache lines.
  constexpr Index least_outer = 64;
  const Index elements = divide_up(bytes_per_task, element_size);
  const Index outer_block =
      std::min(whole.outer.extent, round_up(divide_up(elements, whole.inner.extent), least_outer));
  const Index inner_block = even_block(whole.inner.extent, divide_up(4 * elements, outer_block), least_outer);
  const Index inner_pieces = divide_up(whole.inner.extent, inner_block);
  const Index outer_pieces = divide_up(whole.outer.extent, outer_block);
  const Index planes = bytes / element_size / whole.inner.extent / whole.outer.extent;
  const Index pieces = inner_pieces * outer_pieces * planes;

  const int threads = threads_for(context, static_cast<double>(bytes), bytes_per_task);
  const Index pieces_per_task = divide_up(pieces, divide_up(bytes, bytes_per_task));
  parallel_for_blocks(threads, pieces, pieces_per_task, [&](Index first, Index count) {
    for (Index number = first; number < first + count; ++number) {
      Index rest = number;
      const auto next_digit = [&](Index base) { return std::exchange(rest, rest / base) % base; };
      CopyPlane piece = whole;
      narrow(piece, piece.inner, next_digit(inner_pieces) * inner_block, inner_block);
      narrow(piece, piece.outer, next_digit(outer_pieces) * outer_block, outer_block);
      for (CopyAxis axis : std::span(plan.axes).subspan(2, plan.rank - 2)) {
        narrow(piece, axis, next_digit(axis.extent), 1);
      }
      copy_plane(piece);
    }
  });
}

}  // namespace tilework
