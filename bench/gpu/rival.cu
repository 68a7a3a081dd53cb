#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include <tilework/array/array.hpp>
#include <tilework/runtime/gpu.hpp>

#include "gpu/functors.hpp"
#include "gpu/rival.hpp"

namespace tilework::bench {
namespace {

/// CUB's scratch memory is allocated once, off the clock.
template <class Call>
Work prepared(const Context& context, const Call& call) {
  const auto stream = static_cast<cudaStream_t>(context.stream());
  std::size_t bytes = 0;
  detail::check_launch(call(nullptr, bytes, stream));
  const auto scratch =
      std::make_shared<Vector<char>>(Vector<char>::uninitialized({static_cast<Index>(bytes)}, context.device()));
  return [=]() mutable { detail::check_launch(call(scratch->data(), bytes, stream)); };
}

}  // namespace

template <class T>
Work Cub<T>::reduce(const Context& context, const T* items, int size, T* total) {
  return prepared(context, [=](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceReduce::Sum(scratch, bytes, items, total, size, stream);
  });
}

template <class T>
Work Cub<T>::scan(const Context& context, const T* items, int size, T* out) {
  return prepared(context, [=](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, items, out, size, stream);
  });
}

template <class T>
Work Cub<T>::select(const Context& context, const T* items, int size, T* out, std::int64_t* count) {
  return prepared(context, [=](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    return cub::DeviceSelect::If(scratch, bytes, items, out, count, size, IsPositive(), stream);
  });
}

template <class T>
Work Cub<T>::sort(const Context& context, T* keys, int size, T* spare) {
  return prepared(context, [=](void* scratch, std::size_t& bytes, cudaStream_t stream) {
    cub::DoubleBuffer<T> buffers(keys, spare);
    return cub::DeviceRadixSort::SortKeys(scratch, bytes, buffers, size, 0, 8 * sizeof(T), stream);
  });
}

template struct Cub<float>;
template struct Cub<std::int32_t>;

}  // namespace tilework::bench
