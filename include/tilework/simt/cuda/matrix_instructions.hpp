// NVIDIA's matrix instructions, one function for each. The PTX manual defines them.
#pragma once

#include <atomic>
#include <vector>

#include <cuda.h>

namespace tilework::simt::experimental {

#if defined(__CUDA_ARCH_FEAT_SM90_ALL)
inline constexpr MatrixUnits compiled_units = MatrixUnits::wgmma;
#elif __CUDA_ARCH__ >= 800
inline constexpr MatrixUnits compiled_units = MatrixUnits::mma;
#else
inline constexpr MatrixUnits compiled_units = MatrixUnits::none;
#endif

constexpr bool is_compiled(MatrixUnits units) { return include(compiled_units, units); }

/// Never launched. Its bound tells the host which version of this file the driver has picked for a GPU.
template <int = 0>
__global__ void __launch_bounds__(32 * (1 + static_cast<int>(compiled_units))) units_probe() {}

template <int Unused = 0>
MatrixUnits matrix_units(Device device) {
  static std::vector<std::atomic<int>> bounds(gpu_count());
  if (bounds[device.index()] == 0) {
    const tilework::detail::CurrentGpu scope(device);
    cudaFuncAttributes attributes{};
    tilework::detail::check_launch(cudaFuncGetAttributes(&attributes, units_probe<Unused>));
    bounds[device.index()] = attributes.maxThreadsPerBlock;
  }
  return static_cast<MatrixUnits>(bounds[device.index()] / 32 - 1);
}

/// `tilework::convert`, by one instruction where there is one.
template <class To, class From>
__device__ To convert_quickly(From x) {
  To y;
  if constexpr (std::same_as<From, Half> && std::same_as<To, float>) {
    asm("cvt.f32.f16 %0, %1;" : "=f"(y) : "h"(x.bits));
  } else if constexpr (std::same_as<From, float> && std::same_as<To, Half>) {
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(y.bits) : "f"(x));
  } else if constexpr (std::same_as<From, float> && std::same_as<To, BFloat16> && is_compiled(MatrixUnits::mma)) {
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(y.bits) : "f"(x));
  } else {
    y = convert<To>(x);
  }
  return y;
}

__device__ inline std::uint32_t shared_address(const void* pointer) {
  return static_cast<std::uint32_t>(__cvta_generic_to_shared(pointer));
}

// For a warp.

template <bool Transposed>
__device__ void load_matrices(const void* row, std::uint32_t (&r)[4]) {
#define TILEWORK_LDMATRIX(form)                                                           \
  asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
               : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3])                           \
               : "r"(shared_address(row))                                                 \
               : "memory")
  if constexpr (Transposed) TILEWORK_LDMATRIX(".trans");
  if constexpr (!Transposed) TILEWORK_LDMATRIX("");
#undef TILEWORK_LDMATRIX
}

__device__ inline std::uint32_t round_to_tf32(std::uint32_t bits) {
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(bits) : "f"(__uint_as_float(bits)));
  return bits;
}

template <class T>
__device__ void mma(const std::uint32_t (&a)[4], std::uint32_t b0, std::uint32_t b1, SumOf<T>* d) {
#define TILEWORK_MMA(form, sum)                                                                            \
  asm volatile("mma.sync.aligned." form " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
               : sum(d[0]), sum(d[1]), sum(d[2]), sum(d[3])                                                \
               : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1))
  if constexpr (std::same_as<T, Half>) TILEWORK_MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f");
  if constexpr (std::same_as<T, BFloat16>) TILEWORK_MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f");
  if constexpr (std::same_as<T, float>) TILEWORK_MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f");
  if constexpr (std::same_as<T, std::int8_t>) TILEWORK_MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r");
#undef TILEWORK_MMA
}

__device__ inline void mma(const double (&a)[2], double b, double* d) {
#if __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k4.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5}, {%6}, {%0, %1, %2, %3};"
               : "+d"(d[0]), "+d"(d[1]), "+d"(d[2]), "+d"(d[3])
               : "d"(a[0]), "d"(a[1]), "d"(b));
#else
  TILEWORK_UNROLL
  for (int half = 0; half < 2; ++half) {
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                 : "+d"(d[2 * half]), "+d"(d[2 * half + 1])
                 : "d"(a[half]), "d"(b));
  }
#endif
}

// Hopper's barriers, which count arrivals and bytes.

__device__ inline void initialize_barrier(std::uint64_t* barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1; fence.proxy.async;"
               :
               : "r"(shared_address(barrier)), "r"(arrivals)
               : "memory");
}
__device__ inline void arrive(std::uint64_t* barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(shared_address(barrier)) : "memory");
}
__device__ inline void arrive_expecting(std::uint64_t* barrier, int bytes) {
  asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
               :
               : "r"(shared_address(barrier)), "r"(bytes)
               : "memory");
}
__device__ inline void wait_for_phase(std::uint64_t* barrier, int parity) {
  asm volatile("{ .reg .pred over; again: mbarrier.try_wait.parity.shared::cta.b64 over, [%0], %1; @!over bra again; }"
               :
               : "r"(shared_address(barrier)), "r"(parity)
               : "memory");
}

// Hopper's copies of whole boxes.

using TensorMap = CUtensorMap;

/// Three axes, of which the first is contiguous. A box is 128 bytes by 64 by 1, and is swizzled as a MatrixTile is.
inline TensorMap make_tensor_map(const void* data, int element_bytes, std::array<Index, 3> extents,
                                 std::array<Index, 2> stride_bytes) {
  static const auto encode = [] {
    void* found = nullptr;
    tilework::detail::check_launch(
        cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault));
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(found);
  }();
  const auto sizes = std::bit_cast<std::array<cuuint64_t, 3>>(extents);
  const auto strides = std::bit_cast<std::array<cuuint64_t, 2>>(stride_bytes);
  const cuuint32_t box[]{128 / static_cast<cuuint32_t>(element_bytes), 64, 1};
  const cuuint32_t steps[]{1, 1, 1};
  TensorMap map;
  if (encode == nullptr ||
      encode(&map, element_bytes == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8 : CU_TENSOR_MAP_DATA_TYPE_UINT16, 3,
             const_cast<void*>(data), sizes.data(), strides.data(), box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
             CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
             CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) != CUDA_SUCCESS) {
    throw Error("make_tensor_map: the driver refuses this matrix");
  }
  return map;
}

/// The map must be part of the kernel's value.
__device__ inline void start_box_copy(const TensorMap& map, int x, int y, int z, void* shared, std::uint64_t* barrier) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::bytes [%0], [%1, {%2, %3, %4}], [%5];"
      :
      : "r"(shared_address(shared)), "l"(&map), "r"(x), "r"(y), "r"(z), "r"(shared_address(barrier))
      : "memory");
}

// For a warpgroup of four warps.

template <int Count>
__device__ void give_up_registers() {
  asm volatile("setmaxnreg.dec.sync.aligned.u32 %0;" : : "n"(Count));
}
template <int Count>
__device__ void take_registers() {
  asm volatile("setmaxnreg.inc.sync.aligned.u32 %0;" : : "n"(Count));
}

__device__ inline void wgmma_fence() { asm volatile("wgmma.fence.sync.aligned;" : : : "memory"); }
__device__ inline void wgmma_commit() { asm volatile("wgmma.commit_group.sync.aligned;" : : : "memory"); }
template <int Pending>
__device__ void wgmma_wait() {
  asm volatile("wgmma.wait_group.sync.aligned %0;" : : "n"(Pending) : "memory");
}

/// Keeps the compiler from moving a use of the sums across a fence or a wait.
template <int Count>
__device__ void pin(float (&d)[Count]) {
  TILEWORK_UNROLL
  for (float& sum : d) asm volatile("" : "+f"(sum) : : "memory");
}

// The sums are operands 3 and up, so that the list for 128 columns begins that for 256.
#define TILEWORK_SUMS_8(k)                                                                                    \
  "+f"(d[k]), "+f"(d[k + 1]), "+f"(d[k + 2]), "+f"(d[k + 3]), "+f"(d[k + 4]), "+f"(d[k + 5]), "+f"(d[k + 6]), \
      "+f"(d[k + 7])
#define TILEWORK_SUMS_32(k) TILEWORK_SUMS_8(k), TILEWORK_SUMS_8(k + 8), TILEWORK_SUMS_8(k + 16), TILEWORK_SUMS_8(k + 24)
#define TILEWORK_SUMS_N128 TILEWORK_SUMS_32(0), TILEWORK_SUMS_32(32)
#define TILEWORK_SUMS_N256 TILEWORK_SUMS_N128, TILEWORK_SUMS_32(64), TILEWORK_SUMS_32(96)
#define TILEWORK_NAMES_N128                                                          \
  "%3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, "        \
  "%19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, " \
  "%35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, " \
  "%51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63, %64, %65, %66"
#define TILEWORK_NAMES_N256                                                                         \
  TILEWORK_NAMES_N128                                                                               \
  ", "                                                                                              \
  "%67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, %80, %81, %82, "                \
  "%83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, %97, %98, "                \
  "%99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, %113, %114, " \
  "%115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127, %128, %129, %130"
#define TILEWORK_WGMMA(n, form, tail)                                                                  \
  asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %2, 0; wgmma.mma_async.sync.aligned.m64n" #n form \
               " {" TILEWORK_NAMES_N##n "}, %0, %1, adds, 1, 1" tail "; }"                             \
               : "+l"(a), "+l"(b), "+r"(adds), TILEWORK_SUMS_N##n                                      \
               : "n"(int{OfA == Major::rows}), "n"(int{OfB == Major::rows}))

/// 64 rows by 2·Count columns, on 32 bytes of terms. `a` and `b` are descriptors. Unless it `adds`, d is not read.
template <class A, class B, Major OfA, Major OfB, int Count>
__device__ void wgmma(std::uint64_t a, std::uint64_t b, float (&d)[Count], int adds) {
  constexpr bool a_is_e4m3 = std::same_as<A, Float8E4M3>, b_is_e4m3 = std::same_as<B, Float8E4M3>;
  if constexpr (Count == 128) {
    if constexpr (std::same_as<A, Half>) TILEWORK_WGMMA(256, "k16.f32.f16.f16", ", %131, %132");
    if constexpr (std::same_as<A, BFloat16>) TILEWORK_WGMMA(256, "k16.f32.bf16.bf16", ", %131, %132");
  } else if constexpr (sizeof(A) == 2) {
    if constexpr (std::same_as<A, Half>) TILEWORK_WGMMA(128, "k16.f32.f16.f16", ", %67, %68");
    if constexpr (std::same_as<A, BFloat16>) TILEWORK_WGMMA(128, "k16.f32.bf16.bf16", ", %67, %68");
  } else {
    if constexpr (a_is_e4m3 && b_is_e4m3) TILEWORK_WGMMA(128, "k32.f32.e4m3.e4m3", "");
    if constexpr (a_is_e4m3 && !b_is_e4m3) TILEWORK_WGMMA(128, "k32.f32.e4m3.e5m2", "");
    if constexpr (!a_is_e4m3 && b_is_e4m3) TILEWORK_WGMMA(128, "k32.f32.e5m2.e4m3", "");
    if constexpr (!a_is_e4m3 && !b_is_e4m3) TILEWORK_WGMMA(128, "k32.f32.e5m2.e5m2", "");
  }
  static_assert(Count == 64 || (Count == 128 && sizeof(A) == 2));
}

#undef TILEWORK_WGMMA
#undef TILEWORK_NAMES_N256
#undef TILEWORK_NAMES_N128
#undef TILEWORK_SUMS_N256
#undef TILEWORK_SUMS_N128
#undef TILEWORK_SUMS_32
#undef TILEWORK_SUMS_8

}  // namespace tilework::simt::experimental
