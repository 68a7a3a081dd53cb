#include <fmt/format.h>

#include <tilework/base/error.hpp>
#include <tilework/runtime/gpu.hpp>
#include <tilework/runtime/memory.hpp>

#include "runtime/driver.hpp"
#include "runtime/pending_work.hpp"

namespace tilework {

using namespace runtime;

std::string_view gpu_back_end() { return find_driver() != nullptr ? driver().name() : "none"; }

int gpu_count() {
  static const int count = [] {
    try {
      return find_driver() != nullptr ? driver().count() : 0;
    } catch (const Error&) {
      return 0;
    }
  }();
  return count;
}

void runtime::require_device(Device device) {
  if (device.is_cpu()) return;
  if (device.index() < gpu_count()) return;
  std::string reason = "this build has no GPU back end; configure it with -DTILEWORK_GPU=cuda, hip or sycl";
  try {
    if (find_driver() != nullptr) reason = fmt::format("the last GPU is gpu:{}", driver().count() - 1);
  } catch (const Error& error) {
    reason = error.what();
  }
  throw Error(fmt::format("{} is not available: {}", to_string(device), reason));
}

Device current_gpu() {
  require_device(Device::gpu());
  return Device::gpu(std::max(driver().current(), 0));
}

void set_current_gpu(Device device) {
  if (device.is_cpu()) throw Error("set_current_gpu: the device is the CPU, but must be a GPU");
  require_device(device);
  driver().make_current(device.index());
}

GpuInfo gpu_info(Device device) {
  if (device.is_cpu()) throw Error("gpu_info: the device is the CPU, but must be a GPU");
  require_device(device);
  static const auto* const all = [] {  // The driver takes milliseconds to answer.
    auto* const found = new std::vector<GpuInfo>;
    for (int gpu = 0; gpu < gpu_count(); ++gpu) found->push_back(driver().describe(gpu));
    return found;
  }();
  return (*all)[device.index()];
}

Device device_of(const void* pointer) {
  return find_driver() != nullptr ? driver().locate(pointer).device() : Device::cpu();
}

std::optional<std::string> runtime::why_unreachable(const Context& context, const void* pointer, Device device) {
  const Location location = driver().locate(pointer);
  if (location.is_reachable_from(device)) return std::nullopt;
  if (location.is_host() && is_recording(context)) return std::nullopt;  // A graph's own memory is not yet mapped.
  const std::string place = location.is_host() ? "pageable host" : to_string(location.device()) + "'s";
  return fmt::format("is in {} memory, which {} cannot reach", place, to_string(device));
}

std::pmr::memory_resource* pinned_memory() {
  class Pinned : public std::pmr::memory_resource {
    void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
      const auto size = static_cast<Index>(std::max<std::size_t>(bytes, 1));
      void* const memory = driver().allocate_pinned(size);
      if (memory == nullptr) detail::refuse_allocation(Device::cpu(), size);
      return memory;
    }
    void do_deallocate(void* memory, std::size_t /*bytes*/, std::size_t /*alignment*/) override {
      wait_for_pending_work(Device::cpu());
      driver().release_pinned(memory);
    }
    bool do_is_equal(const memory_resource& other) const noexcept override { return this == &other; }
  };
  require_device(Device::gpu());
  static auto* const resource = new Pinned;
  return resource;
}

void synchronize(Device device) {
  if (device.is_cpu()) return;
  require_device(device);
  const detail::CurrentGpu scope(device);
  driver().synchronize_all();
}

Event::Event(const Context& context) : device_(context.device()) {
  if (context.device().is_cpu()) return;
  const detail::CurrentGpu scope(context.device());
  handle_ = driver().record_event(context.stream());
}

bool Event::has_happened() const {
  if (!handle_) return true;
  const detail::CurrentGpu scope(device_);
  return driver().has_happened(handle_.get());
}

void Event::wait() const {
  if (!handle_) return;
  const detail::CurrentGpu scope(device_);
  driver().wait(handle_.get());
}

void Event::precede(const Context& context) const {
  if (!handle_ || context.device().is_cpu()) return wait();
  const detail::CurrentGpu scope(context.device());
  driver().precede(handle_.get(), context.stream());
}

Graph::Graph(const Context& context, FunctionRef<void()> work) : context_(context) {
  if (context.device().is_cpu()) throw Error("Graph: the context runs on the CPU, but must run on a GPU");
  const detail::CurrentGpu scope(context.device());
  driver().begin_graph(context.stream());
  try {
    work();
  } catch (...) {
    attempt_on(context.device(), [&] { driver().end_graph(context.stream()); });
    throw;
  }
  handle_ = driver().end_graph(context.stream());
}

void Graph::launch() const {
  const detail::CurrentGpu scope(context_.device());
  driver().launch_graph(handle_.get(), context_.stream());
  detail::note_queued_work(context_);
}

bool is_recording(const Context& context) {
  if (context.device().is_cpu()) return false;
  const detail::CurrentGpu scope(context.device());
  return driver().is_recording(context.stream());
}

detail::CurrentGpu::CurrentGpu(Device device) : previous_(driver().current()), current_(device.index()) {
  if (current_ != previous_) driver().make_current(current_);
}

detail::CurrentGpu::~CurrentGpu() {
  try {
    if (current_ != previous_) driver().make_current(previous_);
  } catch (const Error&) {  // The GPU has failed, and the next call will say so.
  }
}

void detail::check_launch(int status) {
  if (status != 0) driver().check(status);
}

void detail::copy_within(const Context& context, const void* from, Index bytes, void* to) {
  const CurrentGpu scope(context.device());
  if (bytes > 0) driver().copy(from, bytes, to, context.stream());
  note_queued_work(context);
}

void detail::zero_bytes(const Context& context, void* to, Index bytes) {
  const CurrentGpu scope(context.device());
  if (bytes > 0) driver().zero(to, bytes, context.stream());
  note_queued_work(context);
}

}  // namespace tilework
