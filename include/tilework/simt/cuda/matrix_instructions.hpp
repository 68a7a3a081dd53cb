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

/// One store of a word to global memory. The compiler would split an ordinary assignment into its parts.
template <int Bytes>
__device__ void store_global_word(const Word<Bytes>& word, Word<Bytes>* to) {
  using Vector = std::conditional_t<Bytes == 16, uint4, std::conditional_t<Bytes == 8, uint2, unsigned>>;
  __stwb(reinterpret_cast<Vector*>(to), std::bit_cast<Vector>(word));
}

/// Two 16-bit floats in a word, with the first in its lower half.
template <class To>
__device__ std::uint32_t convert_pair(float first, float second) {
  std::uint32_t word;
  if constexpr (std::same_as<To, Half>) asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(second), "f"(first));
  if constexpr (std::same_as<To, BFloat16>) asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(word) : "f"(second), "f"(first));
  return word;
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

/// A is 16×32 with 2:4 sparsity. The first two lanes of each four give the `positions` of its elements.
template <class T>
__device__ void sparse_mma(const std::uint32_t (&a)[4], const std::uint32_t (&b)[4], std::uint32_t positions,
                           float* d) {
#if CUDA_VERSION >= 12050
#define TILEWORK_SPARSE_FORM "mma.sp::ordered_metadata"
#else
#define TILEWORK_SPARSE_FORM "mma.sp"
#endif
#define TILEWORK_MMA(types)                                                                                         \
  asm volatile(                                                                                                     \
      TILEWORK_SPARSE_FORM ".sync.aligned.m16n8k32.row.col.f32." types                                              \
                           ".f32 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9, %10, %11}, {%0, %1, %2, %3}, %12, 0;" \
      : "+f"(d[0]), "+f"(d[1]), "+f"(d[2]), "+f"(d[3])                                                              \
      : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[0]), "r"(b[1]), "r"(b[2]), "r"(b[3]), "r"(positions))
  if constexpr (std::same_as<T, Half>) TILEWORK_MMA("f16.f16");
  if constexpr (std::same_as<T, BFloat16>) TILEWORK_MMA("bf16.bf16");
#undef TILEWORK_MMA
#undef TILEWORK_SPARSE_FORM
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

// Hopper's clusters of blocks.

__device__ inline int cluster_rank() {
  int rank;
  asm("mov.u32 %0, %%cluster_ctarank;" : "=r"(rank));
  return rank;
}
/// For every thread of the cluster.
__device__ inline void cluster_barrier() {
  asm volatile("barrier.cluster.arrive; barrier.cluster.wait;" : : : "memory");
}

// Hopper's mbarriers, which count arrivals and bytes.

__device__ inline void initialize_barrier(std::uint64_t* barrier, int arrivals) {
  asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" : : "r"(shared_address(barrier)), "r"(arrivals) : "memory");
}
/// Call this after initializing the last mbarrier, and before a barrier of the block or the cluster.
__device__ inline void publish_barriers() {
  asm volatile("fence.mbarrier_init.release.cluster; fence.proxy.async.shared::cta;" : : : "memory");
}
__device__ inline void arrive(std::uint64_t* barrier) {
  asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" : : "r"(shared_address(barrier)) : "memory");
}
/// At the same barrier of another block of the cluster, or of this one.
__device__ inline void arrive_in_block(std::uint64_t* barrier, int rank) {
  asm volatile(
      "{ .reg .b32 there; mapa.shared::cluster.u32 there, %0, %1; mbarrier.arrive.shared::cluster.b64 _, [there]; }"
      :
      : "r"(shared_address(barrier)), "r"(rank)
      : "memory");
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

// Hopper's tensor memory accelerator (TMA), which copies whole boxes.

using TensorMap = CUtensorMap;

/// Three axes, of which the first is contiguous. A box is 128 bytes by some lines by 1, swizzled as a MatrixTile is.
inline TensorMap make_tensor_map(const void* data, int element_bytes, std::array<Index, 3> extents,
                                 std::array<Index, 2> stride_bytes, Box shape = {}) {
  static const auto encode = [] {
    void* found = nullptr;
    tilework::detail::check_launch(
        cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &found, 12000, cudaEnableDefault));
    return reinterpret_cast<decltype(&cuTensorMapEncodeTiled)>(found);
  }();
  const auto sizes = std::bit_cast<std::array<cuuint64_t, 3>>(extents);
  const auto strides = std::bit_cast<std::array<cuuint64_t, 2>>(stride_bytes);
  const cuuint32_t box[]{128 / static_cast<cuuint32_t>(element_bytes), static_cast<cuuint32_t>(shape.lines), 1};
  const cuuint32_t steps[]{1, 1, 1};
  const CUtensorMapDataType type = shape.rounds_to_tf32 ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32
                                   : element_bytes == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8
                                   : element_bytes == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
                                   : element_bytes == 4 ? CU_TENSOR_MAP_DATA_TYPE_UINT32
                                                        : CU_TENSOR_MAP_DATA_TYPE_UINT64;
  if (encode == nullptr) throw Error("make_tensor_map: the driver is too old");
  TensorMap map;
  const auto attempt = [&] {
    return encode(&map, type, 3, const_cast<void*>(data), sizes.data(), strides.data(), box, steps,
                  CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_256B,
                  CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  };
  CUresult status = attempt();
  if (status == CUDA_ERROR_INVALID_CONTEXT) {  // The runtime gives a thread its context only when it needs one itself.
    int device = 0;
    tilework::detail::check_launch(cudaGetDevice(&device));
    tilework::detail::check_launch(cudaSetDevice(device));
    status = attempt();
  }
  if (status != CUDA_SUCCESS)
    throw Error("make_tensor_map: the driver refuses this matrix, with error " + std::to_string(status));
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

/// `start_box_copy` to every block of a cluster of this size. The box and the barrier have the same place in each.
__device__ inline void start_box_multicast(const TensorMap& map, int x, int y, int z, void* shared,
                                           std::uint64_t* barrier, int cluster) {
  asm volatile(
      "cp.async.bulk.tensor.3d.shared::cluster.global.tile.mbarrier::complete_tx::bytes.multicast::cluster "
      "[%0], [%1, {%2, %3, %4}], [%5], %6;"
      :
      : "r"(shared_address(shared)), "l"(&map), "r"(x), "r"(y), "r"(z), "r"(shared_address(barrier)),
        "h"(static_cast<std::uint16_t>((1 << cluster) - 1))
      : "memory");
}

/// Orders this thread's ordinary accesses to shared memory before the bulk copies that start after a barrier.
__device__ inline void fence_for_boxes() { asm volatile("fence.proxy.async.shared::cta;" : : : "memory"); }

/// What lies beyond the matrix is left out, but only in whole chunks of 16 bytes.
__device__ inline void start_box_store(const TensorMap& map, int x, int y, int z, const void* shared) {
  asm volatile(
      "cp.async.bulk.tensor.3d.global.shared::cta.tile.bulk_group [%0, {%1, %2, %3}], [%4]; cp.async.bulk.commit_group;"
      :
      : "l"(&map), "r"(x), "r"(y), "r"(z), "r"(shared_address(shared))
      : "memory");
}

/// Until all but the last few of this thread's stores have read their shared memory.
template <int Pending>
__device__ void wait_for_box_stores() {
  asm volatile("cp.async.bulk.wait_group.read %0;" : : "n"(Pending) : "memory");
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

template <int Count>
__device__ void pin(std::int32_t (&d)[Count]) {
  TILEWORK_UNROLL
  for (std::int32_t& sum : d) asm volatile("" : "+r"(sum) : : "memory");
}

// The sums are operands 3 and up, so that the list for 128 columns begins that for 256.
#define TILEWORK_SUMS_8(as, k) \
  as(d[k]), as(d[k + 1]), as(d[k + 2]), as(d[k + 3]), as(d[k + 4]), as(d[k + 5]), as(d[k + 6]), as(d[k + 7])
#define TILEWORK_SUMS_32(as, k) \
  TILEWORK_SUMS_8(as, k), TILEWORK_SUMS_8(as, k + 8), TILEWORK_SUMS_8(as, k + 16), TILEWORK_SUMS_8(as, k + 24)
#define TILEWORK_SUMS_N128(as) TILEWORK_SUMS_32(as, 0), TILEWORK_SUMS_32(as, 32)
#define TILEWORK_SUMS_N256(as) TILEWORK_SUMS_N128(as), TILEWORK_SUMS_32(as, 64), TILEWORK_SUMS_32(as, 96)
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
#define TILEWORK_WGMMA_OF(n, form, as, tail)                                                           \
  asm volatile("{ .reg .pred adds; setp.ne.b32 adds, %2, 0; wgmma.mma_async.sync.aligned.m64n" #n form \
               " {" TILEWORK_NAMES_N##n "}, %0, %1, adds" tail "; }"                                   \
               : "+l"(a), "+l"(b), "+r"(adds), TILEWORK_SUMS_N##n(as)                                  \
               : "n"(int{OfA == Major::rows}), "n"(int{OfB == Major::rows}))
#define TILEWORK_WGMMA(form, as, tail_128, tail_256)                     \
  if constexpr (Count == 64) TILEWORK_WGMMA_OF(128, form, as, tail_128); \
  if constexpr (Count == 128) TILEWORK_WGMMA_OF(256, form, as, tail_256)

/// 64 rows by 2·Count columns, on 32 bytes of terms. `a` and `b` are descriptors. Unless it `adds`, d is not read.
template <class A, class B, Major OfA, Major OfB, int Count>
__device__ void wgmma(std::uint64_t a, std::uint64_t b, SumOf<A> (&d)[Count], int adds) {
  static_assert(Count == 64 || Count == 128);
  constexpr bool a_is_e4m3 = std::same_as<A, Float8E4M3>, b_is_e4m3 = std::same_as<B, Float8E4M3>;
  if constexpr (std::same_as<A, Half>) {
    TILEWORK_WGMMA("k16.f32.f16.f16", "+f", ", 1, 1, %67, %68", ", 1, 1, %131, %132");
  } else if constexpr (std::same_as<A, BFloat16>) {
    TILEWORK_WGMMA("k16.f32.bf16.bf16", "+f", ", 1, 1, %67, %68", ", 1, 1, %131, %132");
  } else if constexpr (std::same_as<A, float>) {
    TILEWORK_WGMMA("k8.f32.tf32.tf32", "+f", ", 1, 1", ", 1, 1");
  } else if constexpr (std::same_as<A, std::int8_t>) {
    TILEWORK_WGMMA("k32.s32.s8.s8", "+r", "", "");
  } else {
    static_assert(Count == 64);
    if constexpr (a_is_e4m3 && b_is_e4m3) TILEWORK_WGMMA_OF(128, "k32.f32.e4m3.e4m3", "+f", ", 1, 1");
    if constexpr (a_is_e4m3 && !b_is_e4m3) TILEWORK_WGMMA_OF(128, "k32.f32.e4m3.e5m2", "+f", ", 1, 1");
    if constexpr (!a_is_e4m3 && b_is_e4m3) TILEWORK_WGMMA_OF(128, "k32.f32.e5m2.e4m3", "+f", ", 1, 1");
    if constexpr (!a_is_e4m3 && !b_is_e4m3) TILEWORK_WGMMA_OF(128, "k32.f32.e5m2.e5m2", "+f", ", 1, 1");
  }
}

#undef TILEWORK_WGMMA
#undef TILEWORK_WGMMA_OF
#undef TILEWORK_NAMES_N256
#undef TILEWORK_NAMES_N128
#undef TILEWORK_SUMS_N256
#undef TILEWORK_SUMS_N128
#undef TILEWORK_SUMS_32
#undef TILEWORK_SUMS_8

}  // namespace tilework::simt::experimental
