#include "runtime/sycl/pool.hpp"

#include "runtime/driver.hpp"

namespace tilework::runtime {

SyclPool::SyclPool(const sycl::device& device, const sycl::context& context)
    : device_(device),
      context_(context),
      most_idle_bytes_(static_cast<Index>(device.get_info<sycl::info::device::global_mem_size>()) / pool_share) {}

void* SyclPool::allocate_apart(Index bytes) {
  const std::lock_guard guard(lock_);
  return allocate_anew(bytes);
}

void* SyclPool::allocate_anew(Index bytes) {
  constexpr std::size_t alignment = 128;  // The most that every runtime gives.
  if (void* const memory = sycl::aligned_alloc_device(alignment, bytes, device_, context_)) return memory;
  trim(0, true);
  return sycl::aligned_alloc_device(alignment, bytes, device_, context_);
}

// A block of up to twice the size will do, if taking it makes this stream wait for no other.
void* SyclPool::allocate(Index bytes, const sycl::queue& queue) {
  const std::lock_guard guard(lock_);
  for (auto block = idle_.lower_bound(bytes + std::min(bytes, most_idle_bytes_));
       block != idle_.end() && block->first >= bytes; ++block) {
    if (block->second.queue != queue && !is_complete(block->second.last_use)) continue;
    idle_bytes_ -= block->first;
    return idle_.extract(block).mapped().memory;
  }
  void* const memory = allocate_anew(bytes);
  if (memory != nullptr) sizes_[memory] = bytes;
  return memory;
}

void SyclPool::release(void* memory, sycl::queue& queue) {
  const std::lock_guard guard(lock_);
  if (!sizes_.contains(memory)) return;
  idle_.emplace(sizes_.at(memory), Idle{memory, queue, queue.ext_oneapi_submit_barrier()});
  idle_bytes_ += sizes_.at(memory);
  trim(most_idle_bytes_, false);
}

void SyclPool::trim(Index kept_bytes, bool may_wait) {
  for (auto block = idle_.begin(); block != idle_.end() && idle_bytes_ > kept_bytes;) {
    if (!may_wait && !is_complete(block->second.last_use)) {
      ++block;
      continue;
    }
    block->second.last_use.wait();
    sycl::free(block->second.memory, context_);
    sizes_.erase(block->second.memory);
    idle_bytes_ -= block->first;
    block = idle_.erase(block);
  }
}

}  // namespace tilework::runtime
