#include "numbers.hpp"

#include <tilework/array/copy.hpp>
#include <tilework/parallel/gpu/run.hpp>
#include <tilework/runtime/parallel.hpp>

namespace tilework::python {
namespace {

/// Items that are worth giving to another thread.
constexpr Index task_items = Index{32} * 1024;

template <class T, class Array>
View<T, max_rank> view_of(const Array& array) {
  if (array.ndim() > max_rank || array.itemsize() != sizeof(T))
    throw Error("the arrays have too many axes, or two types");
  Indices<max_rank> extents;
  Indices<max_rank> strides{};
  extents.fill(1);
  std::copy_n(array.shape_ptr(), array.ndim(), extents.begin());
  std::copy_n(array.stride_ptr(), array.ndim(), strides.begin());
  return {static_cast<T*>(array.data()), extents, strides, device_of(array)};
}

template <std::size_t Bytes = 1>
void copy_array(const nb::ndarray<nb::ro>& from, const nb::ndarray<>& to) {
  if constexpr (Bytes < 16) {
    if (from.itemsize() > Bytes) return copy_array<2 * Bytes>(from, to);
  }
  using T = std::array<std::byte, Bytes>;
  copy(default_context(device_of(to)), view_of<const T>(from), view_of<T>(to));
}

/// For GPUs, where NumPy cannot do it.
void convert(const Numbers& from, const NumbersOutput& to) {
  const detail::CheckedCall call("convert", context_for(to), {});
  with_numbers(from, [&](auto items) { with_numbers(to, [&](auto out) { detail::gpu::copy(call, items, out); }); });
}

}  // namespace

Offsets::Offsets(const Context& context, const Flat& offsets)
    : context_(context), on_host_(sequence_of<const Index>(offsets)) {}

Stored<const Index> Offsets::sequence() const {
  if (context_.device().is_cpu()) return on_host_;
  const auto there =
      vector_view(on_gpu_.emplace(context_, on_host_.size()).data(), on_host_.size(), 1, context_.device());
  copy(context_, on_host_.view, there);
  return {there};
}

void for_each_lane(const Context& context, Index lanes, Index size, FunctionRef<void(Index)> work) {
  const int threads = context.device().is_gpu() ? 1 : threads_for(context, static_cast<double>(size), task_items);
  const Index lanes_per_task = std::max<Index>(lanes / (size / task_items + 1), 1);
  parallel_for_blocks(lanes >= 2 * threads ? threads : 1, lanes, lanes_per_task, [&](Index first, Index count) {
    for (Index k = first; k < first + count; ++k) work(k);
  });
}

void bind_numbers(nb::module_& core) {
  nb::enum_<NumberType> types(core, "NumberType");
  int number = 0;
  for (const char* name : {"int8", "int16", "int32", "int64", "uint8", "uint16", "uint32", "uint64", "float16",
                           "float32", "float64", "bfloat16"}) {
    types.value(name, static_cast<NumberType>(number++));
  }
  core.attr("max_rank") = max_rank;
  core.def("copy_array", copy_array<>, without_gil);
  core.def("convert", convert, without_gil);
}

}  // namespace tilework::python
