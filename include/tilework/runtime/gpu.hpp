// The machine's GPUs, and ordering work on them. An operation on a GPU context is queued on the context's stream, and
// returns before it has run.
#pragma once

#include <string_view>

#include <tilework/base/function_ref.hpp>
#include <tilework/base/scalar.hpp>
#include <tilework/runtime/context.hpp>

namespace tilework {

/// What this build runs kernels on: "cuda", "hip", "sycl", "emulated" or "none".
TILEWORK_API std::string_view gpu_back_end();

/// 0 without a back end or a driver. Making a context for a GPU then says which is missing.
TILEWORK_API int gpu_count();

/// The calling thread's current GPU, as with cudaGetDevice. Tilework's operations use their context's GPU instead.
TILEWORK_API Device current_gpu();
TILEWORK_API void set_current_gpu(Device device);

struct GpuInfo {
  std::string name;
  /// Such as "sm_90" or "gfx90a".
  std::string architecture;
  int warp_lanes;
  int multiprocessors;
  Index memory_bytes;
};

TILEWORK_API GpuInfo gpu_info(Device device);

/// The device whose memory this is. Pinned memory is the CPU's. Asking does not start CUDA.
TILEWORK_API Device device_of(const void* pointer);

/// Host memory that every GPU can reach, for example for a `std::pmr::vector`. Allocating it takes milliseconds.
TILEWORK_API std::pmr::memory_resource* pinned_memory();

/// Waits for the work of every stream on a GPU.
TILEWORK_API void synchronize(Device device);

/// The moment at which all the work that a context has been given so far is over. On the CPU that is now.
class TILEWORK_API Event {
 public:
  Event() = default;
  explicit Event(const Context& context);

  bool has_happened() const;
  /// Blocks the calling thread.
  void wait() const;
  /// Makes the later work of `context` wait. For a GPU that does not block the calling thread.
  void precede(const Context& context) const;

 private:
  Device device_;
  std::shared_ptr<void> handle_;
};

/// Work that is recorded once, and then queued again and again at the cost of one launch.
class TILEWORK_API Graph {
 public:
  /// Records, and does not run, what `work` queues on a GPU context. It may not wait for that context.
  Graph(const Context& context, FunctionRef<void()> work);

  void launch() const;

 private:
  Context context_;
  std::shared_ptr<void> handle_;
};

/// Whether the context's stream is being recorded, by a Graph or by the caller.
TILEWORK_API bool is_recording(const Context& context);

namespace detail {

/// Makes a GPU the calling thread's current one until the end of the scope.
class TILEWORK_API CurrentGpu {
 public:
  explicit CurrentGpu(Device device);
  ~CurrentGpu();
  CurrentGpu(const CurrentGpu&) = delete;
  CurrentGpu& operator=(const CurrentGpu&) = delete;

 private:
  int previous_;
  int current_;
};

/// Throws for a status of the vendor's runtime that is not success.
TILEWORK_API void check_launch(int status);

/// Call this after each launch or copy, with the context's GPU current, so that freeing memory can wait for that work.
TILEWORK_API void note_queued_work(const Context& context);

// These two are queued on a GPU context's stream, and act on that GPU's memory.

TILEWORK_API void zero_bytes(const Context& context, void* to, Index bytes);
TILEWORK_API void copy_within(const Context& context, const void* from, Index bytes, void* to);

/// One side may be on another device, and then this waits until the copy is over.
TILEWORK_API void copy_bytes(const Context& context, const void* from, Index bytes, void* to);

}  // namespace detail
}  // namespace tilework
