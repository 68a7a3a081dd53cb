// CUDA's runtime, under the names that the driver shares with HIP.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <fmt/format.h>

#include "runtime/driver.hpp"

namespace tilework::runtime::vendor {

inline constexpr std::string_view name = "cuda";
inline constexpr std::string_view architectures_option = "CMAKE_CUDA_ARCHITECTURES";
inline constexpr bool graphs_own_memory = true;

using Status = cudaError_t;
using Stream = cudaStream_t;
using Event = cudaEvent_t;
using Graph = cudaGraph_t;
using Executable = cudaGraphExec_t;
using Pool = cudaMemPool_t;
using PoolProperties = cudaMemPoolProps;
using PoolAccess = cudaMemAccessDesc;
using Properties = cudaDeviceProp;
using CaptureStatus = cudaStreamCaptureStatus;

inline constexpr auto not_ready = cudaErrorNotReady;
inline constexpr auto out_of_memory = cudaErrorMemoryAllocation;
inline constexpr unsigned non_blocking = cudaStreamNonBlocking;
inline constexpr auto no_timing = cudaEventDisableTiming;
inline constexpr auto any_direction = cudaMemcpyDefault;
inline constexpr auto portable = cudaHostAllocPortable;
inline constexpr auto not_capturing = cudaStreamCaptureStatusNone;
inline constexpr auto relaxed_capture = cudaStreamCaptureModeRelaxed;
inline constexpr auto pinned_allocation = cudaMemAllocationTypePinned;
inline constexpr auto on_device = cudaMemLocationTypeDevice;
inline constexpr auto read_and_write = cudaMemAccessFlagsProtReadWrite;
inline constexpr auto release_threshold = cudaMemPoolAttrReleaseThreshold;
inline constexpr auto reuse_by_waiting = cudaMemPoolReuseAllowInternalDependencies;

inline constexpr auto take_last_error = cudaGetLastError;
inline constexpr auto error_text = cudaGetErrorString;
inline constexpr auto count_devices = cudaGetDeviceCount;
inline constexpr auto get_properties = cudaGetDeviceProperties;
inline constexpr auto get_device = cudaGetDevice;
inline constexpr auto set_device = cudaSetDevice;
inline constexpr auto synchronize_device = cudaDeviceSynchronize;
inline constexpr auto create_stream = cudaStreamCreateWithPriority;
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
inline constexpr auto set_pool_access = cudaMemPoolSetAccess;
inline constexpr auto can_reach_peer = cudaDeviceCanAccessPeer;
inline constexpr auto enable_peer = cudaDeviceEnablePeerAccess;
inline constexpr auto trim_pool = cudaMemPoolTrimTo;
inline constexpr auto release = cudaFree;
inline constexpr auto release_pinned = cudaFreeHost;
inline constexpr auto release_pooled = cudaFreeAsync;
inline constexpr auto copy = cudaMemcpyAsync;
inline constexpr auto copy_between = cudaMemcpyPeerAsync;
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

// The runtime would answer the questions below by first making a context on GPU 0, which takes hundreds of megabytes
// there from every process. The driver answers without starting, or fails if it has not been started.

/// Null without a driver.
template <class Function>
Function* from_driver(const char* symbol) {
  static void* const library = dlopen("libcuda.so.1", RTLD_LAZY);
  return library != nullptr ? reinterpret_cast<Function*>(dlsym(library, symbol)) : nullptr;
}

inline bool has_current() {
  static const auto get = from_driver<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  CUcontext context = nullptr;
  return get != nullptr && get(&context) == CUDA_SUCCESS && context != nullptr;
}

inline void forget_current() {
  static const auto set = from_driver<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
  if (set != nullptr) set(nullptr);
}

inline Location locate(const void* pointer) {
  using enum Location::Kind;
  static const auto get = from_driver<decltype(cuPointerGetAttributes)>("cuPointerGetAttributes");
  unsigned type = 0;
  unsigned is_managed = 0;
  int gpu = 0;
  CUpointer_attribute wanted[]{CU_POINTER_ATTRIBUTE_MEMORY_TYPE, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                               CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL};
  void* found[]{&type, &is_managed, &gpu};
  if (get == nullptr || get(3, wanted, found, reinterpret_cast<CUdeviceptr>(pointer)) != CUDA_SUCCESS) return {};
  if (is_managed != 0) return {managed, gpu};
  return {type == CU_MEMORYTYPE_DEVICE ? device : type == CU_MEMORYTYPE_HOST ? pinned : pageable, gpu};
}

}  // namespace tilework::runtime::vendor
