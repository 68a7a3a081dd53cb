// The driver for SYCL. A graph is a list of commands that is submitted again, since not every SYCL device has graphs.
#include "runtime/driver.hpp"

#include <fmt/format.h>

#include <tilework/base/error.hpp>
#include <tilework/runtime/sycl/submit.hpp>

#include "runtime/sycl/gpus.hpp"

namespace tilework {

using namespace runtime;

namespace {

using detail::SyclCommand;

template <class Work>
auto translated(const Work& work) {
  try {
    return work();
  } catch (const sycl::exception& error) {
    if (error.code() == sycl::errc::memory_allocation) throw OutOfGpuMemory("out of memory on the GPU");
    throw Error(fmt::format("the GPU failed: {}", error.what()));
  }
}

/// A graph. Running its commands in the order of submission is valid, whichever streams they were submitted to.
struct Recording {
  std::vector<SyclCommand> commands;
  std::vector<std::shared_ptr<void>> memory;
};

struct SyclEvent {
  sycl::event event;
  /// Set if the event is part of a graph. A stream that waits for such an event joins that recording.
  std::weak_ptr<Recording> recording;
};

thread_local int current_gpu_index = -1;

class SyclDriver final : public Driver {
 public:
  std::string_view name() const override { return "sycl"; }

  int count() const override {
    if (translated(sycl_devices).empty())
      throw Error("SYCL's drivers find no GPU; to run its kernels on the CPU, set ONEAPI_DEVICE_SELECTOR=opencl:cpu");
    return static_cast<int>(sycl_devices().size());
  }

  GpuInfo describe(int gpu) const override {
    namespace info = sycl::info::device;
    const sycl::device& device = sycl_devices()[gpu];
    return {device.get_info<info::name>(), "spir64", detail::sycl_lanes,
            static_cast<int>(device.get_info<info::max_compute_units>()),
            static_cast<Index>(device.get_info<info::global_mem_size>())};
  }

  int current() const override { return current_gpu_index; }
  void make_current(int gpu) const override { current_gpu_index = gpu; }
  void check(int /*status*/) const override {}  // SYCL throws instead.

  std::shared_ptr<void> create_stream(StreamKind kind) const override {
    return translated([&] { return std::make_shared<sycl::queue>(gpu().make_queue(kind == StreamKind::urgent)); });
  }
  void adopt(Stream stream) const override {
    const sycl::queue& queue = queue_of(stream);
    if (!queue.is_in_order() || queue.get_device() != sycl_devices()[index()])
      throw Error("Context: its sycl::queue must be in order, and for the device that it names");
    if (queue.get_context() != translated([&] { return sycl_gpu(index(), &queue).context; }))
      throw Error("Context: this GPU is already in use in another sycl::context, so give this queue to Tilework first");
  }
  void synchronize(Stream stream) const override {
    if (is_recording(stream)) throw Error("a stream cannot be waited for while a graph is being recorded");
    translated([&] { queue_of(stream).wait_and_throw(); });
  }
  void synchronize_all() const override {
    const std::lock_guard in_turn(waiting_);
    std::vector<sycl::queue> busy = locked([&] { return std::exchange(gpu().busy, {}); });
    translated([&] { std::ranges::for_each(busy, [](sycl::queue& queue) { queue.wait_and_throw(); }); });
  }

  std::shared_ptr<void> record_event(Stream stream) const override {
    if (const auto recording = recording_of(stream)) return std::make_shared<SyclEvent>(SyclEvent{{}, recording});
    return translated([&] {
      return std::make_shared<SyclEvent>(SyclEvent{queue_of(stream).ext_oneapi_submit_barrier(), {}});
    });
  }
  bool has_happened(void* event) const override {
    return translated([&] { return is_complete(static_cast<SyclEvent*>(event)->event); });
  }
  void wait(void* event) const override {
    translated([&] { static_cast<SyclEvent*>(event)->event.wait_and_throw(); });
  }
  void precede(void* event, Stream stream) const override {
    const SyclEvent& awaited = *static_cast<SyclEvent*>(event);
    if (const auto recording = awaited.recording.lock())
      return locked([&] { recordings_.try_emplace(&queue_of(stream), recording); });
    submit(stream, [event = awaited.event](sycl::queue& queue) { queue.ext_oneapi_submit_barrier({event}); });
  }

  bool is_recording(Stream stream) const override { return recording_of(stream) != nullptr; }
  void begin_graph(Stream stream) const override {
    if (is_recording(stream)) throw Error("Graph: a graph is being recorded on this stream already");
    locked([&] { recordings_[&queue_of(stream)] = std::make_shared<Recording>(); });
  }
  std::shared_ptr<void> end_graph(Stream stream) const override {
    const std::shared_ptr<Recording> recording = recording_of(stream);
    locked([&] { std::erase_if(recordings_, [&](const auto& entry) { return entry.second == recording; }); });
    return std::make_shared<Recording>(std::move(*recording));
  }
  void launch_graph(void* graph, Stream stream) const override {
    for (const SyclCommand& command : static_cast<Recording*>(graph)->commands) submit(stream, command);
  }

  void* allocate(Index bytes) const override {
    return translated([&] { return gpu().pool.allocate_apart(bytes); });
  }
  void* allocate_pooled(Index bytes, Stream stream) const override {
    const auto recording = recording_of(stream);
    if (!recording) return translated([&] { return gpu().pool.allocate(bytes, queue_of(stream)); });
    const auto free = [this, device = Device::gpu(current())](void* memory) {
      attempt_on(device, [&] { release(memory); });
    };
    return recording->memory.emplace_back(allocate(bytes), free).get();
  }
  void* allocate_pinned(Index bytes) const override {
    return translated([&] { return sycl::aligned_alloc_host(128, bytes, gpu().context); });
  }
  void release(void* memory) const noexcept override {
    attempt([&] {
      synchronize_all();
      sycl::free(memory, gpu().context);
    });
  }
  void release_pinned(void* memory) const noexcept override {
    for (int number = 0; number < gpu_count(); ++number) attempt_on(Device::gpu(number), [&] { synchronize_all(); });
    attempt([&] { sycl::free(memory, *context_of(memory)); });
  }
  void release_pooled(void* memory, Stream stream) const noexcept override {
    attempt([&] { gpu().pool.release(memory, queue_of(stream)); });
  }

  Location locate(const void* pointer) const override {
    using enum Location::Kind;
    const std::optional<sycl::context> home = context_of(pointer);
    if (!home) return {pageable};
    const sycl::usm::alloc kind = sycl::get_pointer_type(pointer, *home);
    if (kind == sycl::usm::alloc::host) return {pinned};
    const auto owner = std::ranges::find(sycl_devices(), sycl::get_pointer_device(pointer, *home));
    return {kind == sycl::usm::alloc::shared ? managed : device, static_cast<int>(owner - sycl_devices().begin())};
  }
  void copy(const void* from, Index bytes, void* to, Stream stream) const override {
    submit(stream, [=](sycl::queue& queue) { queue.memcpy(to, from, bytes); });
  }
  void copy_between(const void* from, int /*from_gpu*/, Index bytes, void* to, int /*to_gpu*/,
                    Stream stream) const override {
    copy(from, bytes, to, stream);
  }
  void zero(void* to, Index bytes, Stream stream) const override {
    submit(stream, [=](sycl::queue& queue) { queue.memset(to, 0, bytes); });
  }

  void submit(Stream stream, const SyclCommand& command) const {
    if (const auto recording = recording_of(stream)) return recording->commands.push_back(command);
    sycl::queue& queue = queue_of(stream);
    translated([&] { command(queue); });
    locked([&] {
      if (std::ranges::count(gpu().busy, queue) > 0) return;
      std::erase_if(gpu().busy, [](const sycl::queue& other) { return other.ext_oneapi_empty(); });
      gpu().busy.push_back(queue);
    });
  }

 private:
  static int index() { return std::max(current_gpu_index, 0); }
  static SyclGpu& gpu() { return sycl_gpu(index()); }
  static std::optional<sycl::context> context_of(const void* pointer) {
    for (int number = 0; number < gpu_count(); ++number) {
      if (const sycl::context context = sycl_context(number);
          sycl::get_pointer_type(pointer, context) != sycl::usm::alloc::unknown)
        return context;
    }
    return std::nullopt;
  }
  static sycl::queue& queue_of(Stream stream) {
    return stream != nullptr ? *static_cast<sycl::queue*>(stream) : gpu().default_queue;
  }

  template <class Work>
  static void attempt(const Work& work) noexcept {
    attempt_on(Device::gpu(index()), work);
  }
  template <class Work>
  std::invoke_result_t<Work> locked(const Work& work) const {
    const std::lock_guard guard(lock_);
    return work();
  }
  std::shared_ptr<Recording> recording_of(Stream stream) const {
    return locked(
        [&] { return recordings_.contains(&queue_of(stream)) ? recordings_.at(&queue_of(stream)) : nullptr; });
  }

  mutable std::mutex lock_, waiting_;
  mutable std::map<const sycl::queue*, std::shared_ptr<Recording>> recordings_;
};

}  // namespace

const Driver* runtime::find_driver() {
  static const auto* const found = new SyclDriver;  // Never destroyed: other objects' destructors may still call us.
  return found;
}

void detail::submit(void* stream, const SyclCommand& command) {
  static_cast<const SyclDriver&>(driver()).submit(stream, command);
}

}  // namespace tilework
