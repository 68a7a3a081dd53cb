// What a GPU back end provides. Functions that name no GPU act on the current one. Failures throw Error.
#pragma once

#include <tilework/runtime/gpu.hpp>

namespace tilework::runtime {

struct Location {
  enum class Kind { pageable, pinned, managed, device };
  Kind kind = Kind::pageable;
  int gpu = 0;

  bool is_host() const { return kind == Kind::pageable || kind == Kind::pinned; }
  bool is_reachable_from(Device device) const {
    return kind == Kind::device ? device == Device::gpu(gpu) : kind != Kind::pageable || device.is_cpu();
  }
  Device device() const { return is_host() ? Device::cpu() : Device::gpu(gpu); }
};

/// An ordinary stream synchronizes with the vendor's default stream, and an independent one does not (CUDA:
/// non-blocking). An urgent one is independent and has the highest priority.
enum class StreamKind { ordinary, independent, urgent };

/// An idle pool holds on to at most 1 / `pool_share` of the GPU's memory.
inline constexpr Index pool_share = 8;

class Driver {
 public:
  using Stream = void*;

  virtual ~Driver() = default;

  virtual std::string_view name() const = 0;
  /// The number of GPUs. Throws, saying why, if there is none.
  virtual int count() const = 0;
  virtual GpuInfo describe(int gpu) const = 0;
  /// −1 stands for a thread that has chosen no GPU.
  virtual int current() const = 0;
  virtual void make_current(int gpu) const = 0;
  virtual void check(int status) const = 0;

  virtual std::shared_ptr<void> create_stream(StreamKind kind) const = 0;
  /// Called for each stream that a user passes to a Context. Throws if the stream cannot be used.
  virtual void adopt(Stream /*stream*/) const {}
  virtual void synchronize(Stream stream) const = 0;
  virtual void synchronize_all() const = 0;

  virtual std::shared_ptr<void> record_event(Stream stream) const = 0;
  virtual bool has_happened(void* event) const = 0;
  virtual void wait(void* event) const = 0;
  virtual void precede(void* event, Stream stream) const = 0;

  virtual bool is_recording(Stream stream) const = 0;
  virtual void begin_graph(Stream stream) const = 0;
  virtual std::shared_ptr<void> end_graph(Stream stream) const = 0;
  virtual void launch_graph(void* graph, Stream stream) const = 0;

  // These give null when memory runs out. Pooled memory may be used, and is reused, in the order of its stream.
  virtual void* allocate(Index bytes) const = 0;
  virtual void* allocate_pooled(Index bytes, Stream stream) const = 0;
  virtual void* allocate_pinned(Index bytes) const = 0;
  /// These two need not wait for any work.
  virtual void release(void* memory) const noexcept = 0;
  virtual void release_pinned(void* memory) const noexcept = 0;
  virtual void release_pooled(void* memory, Stream stream) const = 0;

  /// This works without a GPU too, and after a fork.
  virtual Location locate(const void* pointer) const = 0;
  /// `copy` takes pinned memory and the current GPU's; `copy_between` takes the memory of two GPUs.
  virtual void copy(const void* from, Index bytes, void* to, Stream stream) const = 0;
  virtual void copy_between(const void* from, int from_gpu, Index bytes, void* to, int to_gpu, Stream stream) const = 0;
  virtual void zero(void* to, Index bytes, Stream stream) const = 0;
};

/// Each back end defines this; a build without one gives null.
const Driver* find_driver();

/// Throws, saying why, unless the device is the CPU or a GPU that can be used.
void require_device(Device device);

/// Only in a build with a back end.
inline const Driver& driver() { return *find_driver(); }

/// Runs clean-up work on a GPU and ignores its errors: they mean that the GPU has failed, which the next call reports.
template <class Work>
void attempt_on(Device device, const Work& work) noexcept {
  try {
    const detail::CurrentGpu scope(device);
    work();
  } catch (const std::exception&) {
  }
}

/// "is in pageable host memory, which gpu:0 cannot reach", or nothing.
std::optional<std::string> why_unreachable(const Context& context, const void* pointer, Device device);

}  // namespace tilework::runtime
