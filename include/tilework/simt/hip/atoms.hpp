// The atoms on AMD's GPUs. block.hpp says what each one does.
#pragma once

#include <hip/hip_runtime.h>

#include <tilework/runtime/gpu.hpp>

namespace tilework::simt {

using LaneMask = std::uint64_t;

struct Atoms {
  __device__ int thread() const { return static_cast<int>(threadIdx.x); }
  __device__ Index index() const { return blockIdx.x; }
  __device__ Index grid_size() const { return gridDim.x; }
  __device__ int lanes() const { return warpSize; }

  /// HIP 5's `__syncthreads` calls a function that newer device libraries lack.
  __device__ void barrier() const {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
    __builtin_amdgcn_s_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
  }
  /// A wavefront runs in step, so only the compiler must be kept from reordering.
  __device__ void warp_barrier() const {
    __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
    __builtin_amdgcn_wave_barrier();
    __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
  }
  __device__ void pause() const { __builtin_amdgcn_s_sleep(2); }
  __device__ void spin() const {}

  __device__ std::uint32_t shuffle_word(std::uint32_t word, int lane) const { return __shfl(word, lane); }
  __device__ LaneMask ballot(bool vote) const { return __ballot(vote) & (~LaneMask{0} >> (64 - lanes())); }
  __device__ int count_bits(LaneMask mask) const { return __builtin_popcountll(mask); }
  __device__ int lowest_bit(LaneMask mask) const { return __builtin_ctzll(mask); }

  template <class Word>
  __device__ Word atomic_add(Word* word, std::type_identity_t<Word> n) const {
    return __hip_atomic_fetch_add(word, n, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
  __device__ std::uint64_t atomic_load(const std::uint64_t* word) const {
    return __hip_atomic_load(word, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }
  __device__ void atomic_store(std::uint64_t* word, std::uint64_t value) const {
    __hip_atomic_store(word, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);
  }

  __device__ void start_copy(const void* global, void* shared, int bytes = 16) const {
    void* const to = __builtin_assume_aligned(shared, 16);
    if (bytes == 16) return static_cast<void>(__builtin_memcpy(to, __builtin_assume_aligned(global, 16), 16));
    __builtin_memset(to, 0, 16);
#pragma unroll 1
    for (int k = 0; k < bytes; ++k) static_cast<char*>(to)[k] = static_cast<const char*>(global)[k];
  }
  __device__ void end_batch_of_copies() const {}
  template <int Pending>
  __device__ void wait_for_batches() const {}
  __device__ void wait_for_copies() const {}

  __device__ void prefetch(const void* /*global*/) const {}
  __device__ void expect_aligned(const void* /*pointer*/, int /*bytes*/) const {}
};

namespace detail {

template <class Block, class Shared, class Kernel>
__global__ void __launch_bounds__(Block::threads) enter(const Kernel kernel) {
  alignas(Shared) __shared__ unsigned char memory[sizeof(Shared)];
  kernel(Block(), *reinterpret_cast<Shared*>(memory));
}

template <class Block, class Shared, class Kernel>
void launch(void* stream, unsigned blocks, const Kernel& kernel) {
  // After <<<>>>, the last error could be an old one of the caller's.
  void* arguments[]{const_cast<Kernel*>(&kernel)};
  tilework::detail::check_launch(hipLaunchKernel(reinterpret_cast<const void*>(&enter<Block, Shared, Kernel>),
                                                 dim3(blocks), dim3(Block::threads), arguments, 0,
                                                 static_cast<hipStream_t>(stream)));
}

}  // namespace detail
}  // namespace tilework::simt
