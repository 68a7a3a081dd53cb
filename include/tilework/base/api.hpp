#pragma once

/// Marks what the shared library exports. Everything else in it is hidden.
#define TILEWORK_API __attribute__((visibility("default")))

/// Marks a function that GPU kernels call too. Those that are constexpr need no mark.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TILEWORK_HOST_DEVICE __host__ __device__
#else
#define TILEWORK_HOST_DEVICE
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define TILEWORK_IN_GPU_KERNEL 1
#else
#define TILEWORK_IN_GPU_KERNEL 0
#endif
