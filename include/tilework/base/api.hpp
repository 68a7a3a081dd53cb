#pragma once

/// Marks what the shared library exports. Everything else in it is hidden.
#define TILEWORK_API __attribute__((visibility("default")))

/// These mark a function that GPU kernels call too, and one that only they call. Those that are constexpr need no mark.
#if defined(__CUDACC__) || defined(__HIPCC__)
#define TILEWORK_HOST_DEVICE __host__ __device__
#define TILEWORK_DEVICE __device__
#else
#define TILEWORK_HOST_DEVICE
#define TILEWORK_DEVICE
#endif

/// These unroll a loop: all of it, or part of the way where that would take too many registers.
#if defined(__CUDACC__) || defined(__HIPCC__) || defined(__SYCL_DEVICE_ONLY__)
#define TILEWORK_PRAGMA(text) _Pragma(#text)
#define TILEWORK_UNROLL _Pragma("unroll")
#define TILEWORK_UNROLL_BY(count) TILEWORK_PRAGMA(unroll count)
#else
#define TILEWORK_UNROLL
#define TILEWORK_UNROLL_BY(count)
#endif

/// A template that launches kernels means one thing to a compiler that can make them and another to one that cannot.
/// It lives in an inline namespace of this name, so that the linker does not take one for the other.
#if defined(__CUDACC__) || defined(__HIPCC__) || defined(SYCL_LANGUAGE_VERSION) || defined(TILEWORK_EMULATED_KERNELS)
#define TILEWORK_COMPILES_KERNELS 1
#define TILEWORK_COMPILER with_kernels
#else
#define TILEWORK_COMPILES_KERNELS 0
#define TILEWORK_COMPILER without_kernels
#endif

/// Whose matrix instructions kernels can name. The emulator has both vendors'.
#if defined(__CUDACC__) || defined(TILEWORK_EMULATED_KERNELS)
#define TILEWORK_HAS_MMA 1
#else
#define TILEWORK_HAS_MMA 0
#endif
#if defined(__HIPCC__) || defined(TILEWORK_EMULATED_KERNELS)
#define TILEWORK_HAS_MFMA 1
#else
#define TILEWORK_HAS_MFMA 0
#endif

#if defined(__CUDA_ARCH__) || defined(__HIP_DEVICE_COMPILE__) || defined(__SYCL_DEVICE_ONLY__)
#define TILEWORK_IN_GPU_KERNEL 1
#else
#define TILEWORK_IN_GPU_KERNEL 0
#endif
