// HIP's runtime, under the names that the driver shares with CUDA.
#pragma once

#include <hip/hip_runtime_api.h>

#include "runtime/driver.hpp"

namespace tilework::runtime::vendor {

inline constexpr std::string_view name = "hip";
inline constexpr std::string_view architectures_option = "CMAKE_HIP_ARCHITECTURES";
inline constexpr bool graphs_own_memory = HIP_VERSION_MAJOR >= 6;

using Status = hipError_t;
using Stream = hipStream_t;
using Event = hipEvent_t;
using Graph = hipGraph_t;
using Executable = hipGraphExec_t;
using Pool = hipMemPool_t;
using PoolProperties = hipMemPoolProps;
using PoolAccess = hipMemAccessDesc;
using Properties = hipDeviceProp_t;
using CaptureStatus = hipStreamCaptureStatus;

inline constexpr auto not_ready = hipErrorNotReady;
inline constexpr auto out_of_memory = hipErrorOutOfMemory;
inline constexpr unsigned non_blocking = hipStreamNonBlocking;
inline constexpr auto no_timing = hipEventDisableTiming;
inline constexpr auto any_direction = hipMemcpyDefault;
inline constexpr auto portable = hipHostMallocPortable;
inline constexpr auto not_capturing = hipStreamCaptureStatusNone;
inline constexpr auto relaxed_capture = hipStreamCaptureModeRelaxed;
inline constexpr auto pinned_allocation = hipMemAllocationTypePinned;
inline constexpr auto on_device = hipMemLocationTypeDevice;
inline constexpr auto read_and_write = hipMemAccessFlagsProtReadWrite;
inline constexpr auto release_threshold = hipMemPoolAttrReleaseThreshold;
inline constexpr auto reuse_by_waiting = hipMemPoolReuseAllowInternalDependencies;

inline constexpr auto take_last_error = hipGetLastError;
inline constexpr auto error_text = hipGetErrorString;
inline constexpr auto count_devices = hipGetDeviceCount;
inline constexpr auto get_properties = hipGetDeviceProperties;
inline constexpr auto get_device = hipGetDevice;
inline constexpr auto set_device = hipSetDevice;
inline constexpr auto synchronize_device = hipDeviceSynchronize;
inline constexpr auto create_stream = hipStreamCreateWithPriority;
inline constexpr auto destroy_stream = hipStreamDestroy;
inline constexpr auto synchronize_stream = hipStreamSynchronize;
inline constexpr auto wait_for_event = hipStreamWaitEvent;
inline constexpr auto create_event = hipEventCreateWithFlags;
inline constexpr auto destroy_event = hipEventDestroy;
inline constexpr auto record_event = hipEventRecord;
inline constexpr auto query_event = hipEventQuery;
inline constexpr auto synchronize_event = hipEventSynchronize;
inline constexpr auto query_capture = hipStreamIsCapturing;
inline constexpr auto begin_capture = hipStreamBeginCapture;
inline constexpr auto end_capture = hipStreamEndCapture;
inline constexpr auto exchange_capture_mode = hipThreadExchangeStreamCaptureMode;
inline constexpr auto destroy_graph = hipGraphDestroy;
inline constexpr auto destroy_executable = hipGraphExecDestroy;
inline constexpr auto launch_executable = hipGraphLaunch;
inline constexpr auto create_pool = hipMemPoolCreate;
inline constexpr auto set_pool_attribute = hipMemPoolSetAttribute;
inline constexpr auto set_pool_access = hipMemPoolSetAccess;
inline constexpr auto can_reach_peer = hipDeviceCanAccessPeer;
inline constexpr auto enable_peer = hipDeviceEnablePeerAccess;
inline constexpr auto trim_pool = hipMemPoolTrimTo;
inline constexpr auto release = hipFree;
inline constexpr auto release_pinned = hipHostFree;
inline constexpr auto release_pooled = hipFreeAsync;
inline constexpr auto copy = hipMemcpyAsync;
inline constexpr auto copy_between = hipMemcpyPeerAsync;
inline constexpr auto set_bytes = hipMemsetAsync;

inline Status allocate(void** memory, std::size_t bytes) { return hipMalloc(memory, bytes); }
inline Status allocate_pinned(void** memory, std::size_t bytes) { return hipHostMalloc(memory, bytes, portable); }
inline Status allocate_pooled(void** memory, std::size_t bytes, Pool pool, Stream stream) {
  return hipMallocFromPoolAsync(memory, bytes, pool, stream);
}
inline Status instantiate(Executable* executable, Graph graph) {
  return hipGraphInstantiate(executable, graph, nullptr, nullptr, 0);
}

inline bool lacks_driver(Status status) { return status == hipErrorInsufficientDriver; }
inline bool lacks_kernel(Status status) {
  return status == hipErrorNoBinaryForGpu || status == hipErrorInvalidDeviceFunction;
}
inline std::string architecture(const Properties& gpu) { return gpu.gcnArchName; }

/// In HIP a thread always has a current GPU, and choosing one costs nothing.
inline bool has_current() { return true; }
inline void forget_current() {}

inline Location locate(const void* pointer) {
  using enum Location::Kind;
  hipPointerAttribute_t found{};
  if (hipPointerGetAttributes(&found, pointer) != hipSuccess) {  // That is also how HIP 5 says that it is pageable.
    static_cast<void>(take_last_error());
    return {};
  }
#if HIP_VERSION_MAJOR < 6
  const hipMemoryType type = found.memoryType;
#else
  const hipMemoryType type = found.type;
#endif
  const Location::Kind host = type == hipMemoryTypeHost ? pinned : pageable;
  return {found.isManaged != 0 ? managed : type == hipMemoryTypeDevice ? device : host, found.device};
}

}  // namespace tilework::runtime::vendor
