#include "runtime/sycl/gpus.hpp"

#include <tilework/runtime/sycl/submit.hpp>

namespace tilework::runtime {
namespace {

std::vector<sycl::device> find_devices() {
  const auto is_unusable = [](const sycl::device& device) {
    return (!device.is_gpu() && std::getenv("ONEAPI_DEVICE_SELECTOR") == nullptr) ||
           !device.has(sycl::aspect::usm_device_allocations) ||
           std::ranges::count(device.get_info<sycl::info::device::sub_group_sizes>(), detail::sycl_lanes) == 0;
  };
  for (const sycl::platform& platform : sycl::platform::get_platforms()) {
    std::vector<sycl::device> devices = platform.get_devices();
    std::erase_if(devices, is_unusable);
    if (!devices.empty()) return devices;
  }
  return {};
}

struct Gpus {
  std::vector<sycl::device> devices = find_devices();
  std::mutex lock;
  std::map<int, SyclGpu> in_use;

  sycl::context default_context(int index) const { return devices[index].get_platform().khr_get_default_context(); }
};

Gpus& gpus() {
  static auto* const all = new Gpus;  // Never destroyed: SYCL may end before it.
  return *all;
}

}  // namespace

SyclGpu::SyclGpu(const sycl::device& its_device, const sycl::context& its_context)
    : device(its_device), context(its_context), default_queue(make_queue()), pool(device, context) {}

sycl::queue SyclGpu::make_queue(bool is_urgent) const {
  const auto rethrow = [](const sycl::exception_list& errors) {
    std::ranges::for_each(errors, std::rethrow_exception);
  };
  const sycl::property::queue::in_order in_order;
  if (!is_urgent) return {context, device, rethrow, {in_order}};
  return {context, device, rethrow, {in_order, sycl::ext::oneapi::property::queue::priority_high()}};
}

const std::vector<sycl::device>& sycl_devices() { return gpus().devices; }

SyclGpu& sycl_gpu(int index, const sycl::queue* brought) {
  Gpus& all = gpus();
  const std::lock_guard guard(all.lock);
  if (all.in_use.contains(index)) return all.in_use.at(index);
  const sycl::context context = brought != nullptr ? brought->get_context() : all.default_context(index);
  return all.in_use.try_emplace(index, all.devices[index], context).first->second;
}

sycl::context sycl_context(int index) {
  Gpus& all = gpus();
  const std::lock_guard guard(all.lock);
  return all.in_use.contains(index) ? all.in_use.at(index).context : all.default_context(index);
}

}  // namespace tilework::runtime
