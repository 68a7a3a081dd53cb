// The atoms on NVIDIA's GPUs. block.hpp says what each one does.
#pragma once

#include <cuda_runtime.h>

#include <tilework/runtime/gpu.hpp>

namespace tilework::simt {

using LaneMask = std::uint32_t;

struct Atoms {
  __device__ int thread() const { return static_cast<int>(threadIdx.x); }
  __device__ Index index() const { return blockIdx.x; }
  __device__ Index grid_size() const { return gridDim.x; }
  __device__ int lanes() const { return 32; }

  __device__ void barrier() const { __syncthreads(); }
  __device__ void warp_barrier() const { __syncwarp(); }
  __device__ void pause() const { __nanosleep(100); }
  __device__ void spin() const {}

  __device__ std::uint32_t shuffle_word(std::uint32_t word, int lane) const { return __shfl_sync(~0U, word, lane); }
  __device__ LaneMask ballot(bool vote) const { return __ballot_sync(~0U, vote); }
  /// From C++, nvcc makes twice the instructions.
  __device__ LaneMask agreeing_lanes(std::uint32_t word, std::uint32_t bit) const {
    LaneMask lanes;
    asm volatile(
        "{ .reg .pred is_set; .reg .b32 own; and.b32 own, %1, %2; setp.ne.u32 is_set, own, 0;"
        "vote.sync.ballot.b32 %0, is_set, 0xffffffff; @!is_set not.b32 %0, %0; }"
        : "=r"(lanes)
        : "r"(word), "r"(bit));
    return lanes;
  }
#if __CUDA_ARCH__ >= 800
  __device__ std::uint32_t largest_word(std::uint32_t word) const { return __reduce_max_sync(~0U, word); }
#endif
  __device__ int count_bits(LaneMask mask) const { return __popc(mask); }
  __device__ int lowest_bit(LaneMask mask) const { return __ffs(static_cast<int>(mask)) - 1; }

  __device__ std::uint32_t atomic_add(std::uint32_t* word, std::uint32_t n) const { return atomicAdd(word, n); }
  __device__ std::uint64_t atomic_add(std::uint64_t* word, std::uint64_t n) const {
    return atomicAdd(reinterpret_cast<unsigned long long*>(word), n);
  }
  __device__ std::uint64_t atomic_load(const std::uint64_t* word) const {
    std::uint64_t value;
    asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(value) : "l"(word) : "memory");
    return value;
  }
  __device__ void atomic_store(std::uint64_t* word, std::uint64_t value) const {
    asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(word), "l"(value) : "memory");
  }

  __device__ void start_copy(const void* global, void* shared, int bytes = 16) const {
    // cp.async could read fewer bytes itself, but compute-sanitizer would report that as a read of all 16.
    if (bytes < 16) {
      *static_cast<uint4*>(shared) = uint4{};
#pragma unroll 1
      for (int k = 0; k < bytes; ++k) static_cast<char*>(shared)[k] = static_cast<const char*>(global)[k];
      return;
    }
#if __CUDA_ARCH__ >= 800
    const auto to = static_cast<std::uint32_t>(__cvta_generic_to_shared(shared));
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;"
                 :
                 : "r"(to), "l"(__cvta_generic_to_global(global))
                 : "memory");
#else
    *static_cast<uint4*>(shared) = *static_cast<const uint4*>(global);
#endif
  }
  __device__ void end_batch_of_copies() const {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.commit_group;" : : : "memory");
#endif
  }
  template <int Pending>
  __device__ void wait_for_batches() const {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_group %0;" : : "n"(Pending) : "memory");
#endif
  }
  __device__ void wait_for_copies() const {
#if __CUDA_ARCH__ >= 800
    asm volatile("cp.async.wait_all;" : : : "memory");
#endif
  }

  __device__ void prefetch(const void* global) const { asm volatile("prefetch.L2 [%0];" : : "l"(global)); }
  __device__ void expect_aligned(const void* /*pointer*/, int /*bytes*/) const {}
};

namespace detail {

template <class Kernel>
inline constexpr int resident_blocks = 1;
template <class Kernel>
  requires(Kernel::resident_blocks > 0)
inline constexpr int resident_blocks<Kernel> = Kernel::resident_blocks;

/// More than 48 KiB must be asked for at the launch.
template <class Shared>
inline constexpr int dynamic_bytes = sizeof(Shared) > 48 * 1024 ? sizeof(Shared) : 0;

/// The size is part of its name, so that tools which read machine code can see it.
template <class Block, class Shared, class Kernel, int SharedBytes = sizeof(Shared)>
__global__ void __launch_bounds__(Block::threads, resident_blocks<Kernel>)
    enter(const __grid_constant__ Kernel kernel) {
  if constexpr (dynamic_bytes<Shared> == 0) {
    __shared__ alignas(Shared) unsigned char memory[sizeof(Shared)];
    kernel(Block(), *reinterpret_cast<Shared*>(memory));
  } else {
    extern __shared__ __align__(1024) unsigned char dynamic_memory[];
    kernel(Block(), *reinterpret_cast<Shared*>(dynamic_memory));
  }
}

template <class Block, class Shared, class Kernel>
const void* prepared_entry() {
  const void* const entry = reinterpret_cast<const void*>(&enter<Block, Shared, Kernel>);
  if constexpr (dynamic_bytes<Shared> > 0) {
    tilework::detail::check_launch(
        cudaFuncSetAttribute(entry, cudaFuncAttributeMaxDynamicSharedMemorySize, dynamic_bytes<Shared>));
  }
  return entry;
}

template <class Block, class Shared, class Kernel>
void launch(void* stream, unsigned blocks, const Kernel& kernel, int cluster = 1, bool is_cooperative = false) {
  cudaLaunchAttribute attribute{};
  if (is_cooperative) {
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
  } else if (cluster > 1) {
    attribute.id = cudaLaunchAttributeClusterDimension;
    attribute.val.clusterDim = {static_cast<unsigned>(cluster), 1, 1};
  }
  const cudaLaunchConfig_t configuration{dim3(blocks),
                                         dim3(Block::threads),
                                         dynamic_bytes<Shared>,
                                         static_cast<cudaStream_t>(stream),
                                         &attribute,
                                         is_cooperative || cluster > 1 ? 1U : 0U};
  // After <<<>>>, the last error could be an old one of the caller's.
  void* arguments[]{const_cast<Kernel*>(&kernel)};
  tilework::detail::check_launch(
      cudaLaunchKernelExC(&configuration, prepared_entry<Block, Shared, Kernel>(), arguments));
}

/// On the current GPU.
template <class Block, class Shared, class Kernel>
int blocks_per_multiprocessor() {
  int blocks = 0;
  tilework::detail::check_launch(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
      &blocks, prepared_entry<Block, Shared, Kernel>(), Block::threads, dynamic_bytes<Shared>));
  return blocks;
}

}  // namespace detail
}  // namespace tilework::simt
