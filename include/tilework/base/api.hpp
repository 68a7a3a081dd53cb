#pragma once

/// Marks what the shared library exports. Everything else in it is hidden.
#define TILEWORK_API __attribute__((visibility("default")))

/// These mark a function that GPU kernels call too, and one that only they call. Those that are constexpr need no mark.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TILEWORK_HOST_DEVICE __host__ __device__
#define TILEWORK_DEVICE __device__
#define TILEWORK_UNROLL _Pragma("unroll")
#else
#define TILEWORK_HOST_DEVICE
#define TILEWORK_DEVICE
#define TILEWORK_UNROLL
#endif

/// A template that launches kernels means one thing to a compiler that can make them and another to one that cannot.
/// It lives in an inline namespace of this name, so that the linker does not take one for the other.
#if defined(__CUDACC__) || defined(__HIPCC__) || defined(TILEWORK_EMULATED_KERNELS)
#define TILEWORK_COMPILES_KERNELS 1
#define TILEWORK_COMPILER with_kernels
#else
#define TILEWORK_COMPILES_KERNELS 0
#define TILEWORK_COMPILER without_kernels
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__)
#define TILEWORK_IN_GPU_KERNEL 1
#else
#define TILEWORK_IN_GPU_KERNEL 0
#endif
