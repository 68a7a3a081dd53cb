// CUDA's runtime, under the names that the driver shares with HIP.
#pragma once

#include <cuda_runtime_api.h>
#include <fmt/format.h>

#include "runtime/driver.hpp"

namespace tilework::vendor {

inline constexpr std::string_view name = "cuda";
inline constexpr std::string_view architectures_option = "CMAKE_CUDA_ARCHITECTURES";

using Status = cudaError_t;
using Stream = cudaStream_t;
using Event = cudaEvent_t;
using Graph = cudaGraph_t;
using Executable = cudaGraphExec_t;
using Pool = cudaMemPool_t;
using PoolProperties = cudaMemPoolProps;
using Properties = cudaDeviceProp;
using CaptureStatus = cudaStreamCaptureStatus;

inline constexpr auto not_ready = cudaErrorNotReady;
inline constexpr auto out_of_memory = cudaErrorMemoryAllocation;
inline constexpr auto no_timing = cudaEventDisableTiming;
inline constexpr auto any_direction = cudaMemcpyDefault;
inline constexpr auto portable = cudaHostAllocPortable;
inline constexpr auto not_capturing = cudaStreamCaptureStatusNone;
inline constexpr auto relaxed_capture = cudaStreamCaptureModeRelaxed;
inline constexpr auto pinned_allocation = cudaMemAllocationTypePinned;
inline constexpr auto on_device = cudaMemLocationTypeDevice;
inline constexpr auto release_threshold = cudaMemPoolAttrReleaseThreshold;

inline constexpr auto take_last_error = cudaGetLastError;
inline constexpr auto error_text = cudaGetErrorString;
inline constexpr auto count_devices = cudaGetDeviceCount;
inline constexpr auto get_properties = cudaGetDeviceProperties;
inline constexpr auto get_device = cudaGetDevice;
inline constexpr auto set_device = cudaSetDevice;
inline constexpr auto synchronize_device = cudaDeviceSynchronize;
inline constexpr auto create_stream = cudaStreamCreate;
inline constexpr auto destroy_stream = cudaStreamDestroy;
inline constexpr auto synchronize_stream = cudaStreamSynchronize;
inline constexpr auto wait_for_event = cudaStreamWaitEvent;
inline constexpr auto create_event = cudaEventCreateWithFlags;
inline constexpr auto destroy_event = cudaEventDestroy;
inline constexpr auto record_event = cudaEventRecord;
inline constexpr auto query_event = cudaEventQuery;
inline constexpr auto synchronize_event = cudaEventSynchronize;
inline constexpr auto query_capture = cudaStreamIsCapturing;
inline constexpr auto begin_capture = cudaStreamBeginCapture;
inline constexpr auto end_capture = cudaStreamEndCapture;
inline constexpr auto exchange_capture_mode = cudaThreadExchangeStreamCaptureMode;
inline constexpr auto destroy_graph = cudaGraphDestroy;
inline constexpr auto destroy_executable = cudaGraphExecDestroy;
inline constexpr auto launch_executable = cudaGraphLaunch;
inline constexpr auto create_pool = cudaMemPoolCreate;
inline constexpr auto set_pool_attribute = cudaMemPoolSetAttribute;
inline constexpr auto trim_pool = cudaMemPoolTrimTo;
inline constexpr auto release = cudaFree;
inline constexpr auto release_pooled = cudaFreeAsync;
inline constexpr auto copy = cudaMemcpyAsync;
inline constexpr auto set_bytes = cudaMemsetAsync;

inline Status allocate(void** memory, std::size_t bytes) { return cudaMalloc(memory, bytes); }
inline Status allocate_pinned(void** memory, std::size_t bytes) { return cudaHostAlloc(memory, bytes, portable); }
inline Status allocate_pooled(void** memory, std::size_t bytes, Pool pool, Stream stream) {
  return cudaMallocFromPoolAsync(memory, bytes, pool, stream);
}
inline Status instantiate(Executable* executable, Graph graph) {
  return cudaGraphInstantiateWithFlags(executable, graph, 0);
}

inline bool lacks_driver(Status status) {
  return status == cudaErrorInsufficientDriver || status == cudaErrorStubLibrary;
}
inline bool lacks_kernel(Status status) {
  return status == cudaErrorNoKernelImageForDevice || status == cudaErrorUnsupportedPtxVersion;
}
inline std::string architecture(const Properties& gpu) { return fmt::format("sm_{}{}", gpu.major, gpu.minor); }

inline Status locate(const void* pointer, Location& location) {
  using enum Location::Kind;
  cudaPointerAttributes found{};
  const Status status = cudaPointerGetAttributes(&found, pointer);
  const Location::Kind host = found.type == cudaMemoryTypeHost ? pinned : pageable;
  location = {found.type == cudaMemoryTypeDevice    ? device
              : found.type == cudaMemoryTypeManaged ? managed
                                                    : host,
              found.device};
  return status;
}

}  // namespace tilework::vendor
