// SYCL's devices, and what the driver keeps for each. Memory belongs to a `sycl::context`, and all our work on a GPU is
// in one: that of the first queue that a caller brings, or else the default one of its platform.
#pragma once

#include <vector>

#include "runtime/sycl/pool.hpp"

namespace tilework::runtime {

struct SyclGpu {
  SyclGpu(const sycl::device& its_device, const sycl::context& its_context);

  sycl::queue make_queue(bool is_urgent = false) const;

  sycl::device device;
  sycl::context context;
  sycl::queue default_queue;
  SyclPool pool;
  /// Every queue that has had work of ours since the last wait for all. SYCL cannot wait for a whole device.
  std::vector<sycl::queue> busy;
};

/// The usable devices of the first platform that has any. A CPU counts only if ONEAPI_DEVICE_SELECTOR is set.
const std::vector<sycl::device>& sycl_devices();

/// The first call for a GPU fixes its sycl::context: that of `brought` if given, and otherwise the platform's default.
SyclGpu& sycl_gpu(int index, const sycl::queue* brought = nullptr);

/// The context that a GPU has, or would get by default. Unlike `sycl_gpu`, this does not fix the choice.
sycl::context sycl_context(int index);

}  // namespace tilework::runtime
