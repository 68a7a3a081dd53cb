#include <array>
#include <utility>

#include <pthread.h>

#include <tilework/base/detail/arithmetic.hpp>
#include <tilework/base/error.hpp>
#include <tilework/runtime/gpu.hpp>
#include <tilework/runtime/scratch.hpp>

#include "runtime/context_state.hpp"
#include "runtime/driver.hpp"

#if TILEWORK_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace tilework {

using namespace runtime;

namespace {

/// A thread keeps no larger block: whatever needs one runs long enough not to notice the allocation.
constexpr Index largest_kept = 16 * mib;

/// Scratch is borrowed and returned in nested scopes, so a thread keeps one block for each depth of nesting.
struct BlockCache {
  std::array<detail::Allocation, 12> blocks;
  std::size_t depth = 0;
};

// The shelf is owned through a pthread key because a thread_local object would be destroyed before the main thread
// runs static destructors, which may still call us.
BlockCache& this_threads_shelf() {
  thread_local BlockCache* shelf = nullptr;
  if (shelf == nullptr) {
    static const pthread_key_t owner = [] {
      pthread_key_t key{};
      pthread_key_create(&key, [](void*) { delete std::exchange(shelf, nullptr); });
      return key;
    }();
    shelf = new BlockCache;
    pthread_setspecific(owner, shelf);
  }
  return *shelf;
}

}  // namespace

void ScratchBytes::borrow(const Context& context, Index bytes) {
  const Context::State& state = context.state();
  if (state.scratch != nullptr) {
    try {
      const std::lock_guard lock(state.scratch_lock);
      data_ = state.scratch->allocate(bytes, cache_line);
    } catch (const std::bad_alloc&) {
      throw OutOfMemory("out of memory: the context's scratch memory cannot give " +
                        detail::format_bytes(static_cast<double>(bytes)));
    }
  } else if (state.device.is_gpu()) {
    const detail::CurrentGpu scope(state.device);
    // A pool that tried for more than there is would take all the GPU's memory from other programs before it failed.
    if (bytes < 1024 * mib || bytes <= gpu_info(state.device).memory_bytes)
      data_ = driver().allocate_pooled(bytes, state.stream);
    if (data_ == nullptr) detail::refuse_allocation(state.device, bytes);
  } else {
    return borrow_from_thread(bytes);
  }
  bytes_ = bytes;
  lender_ = &state;
}

void ScratchBytes::borrow_from_thread(Index bytes) {
  BlockCache& shelf = this_threads_shelf();
  detail::Allocation block;
  if (shelf.depth < shelf.blocks.size()) block = std::move(shelf.blocks[shelf.depth]);
  if (!block || block.get_deleter().bytes < bytes) {
    block.reset();
    block = detail::allocate(Device::cpu(), bytes, detail::Contents::unspecified);
  }
  ++shelf.depth;
  bytes_ = block.get_deleter().bytes;
  data_ = block.release();
  ASAN_UNPOISON_MEMORY_REGION(data_, bytes);
}

void ScratchBytes::give_back() noexcept {
  if (lender_ != nullptr && lender_->scratch == nullptr) {
    return attempt_on(lender_->device, [&] { driver().release_pooled(data_, lender_->stream); });
  }
  if (lender_ != nullptr) {
    const std::lock_guard lock(lender_->scratch_lock);
    return lender_->scratch->deallocate(data_, bytes_, cache_line);
  }
  BlockCache& shelf = this_threads_shelf();
  detail::Allocation block(static_cast<std::byte*>(data_), {Device::cpu(), bytes_});
  if (--shelf.depth < shelf.blocks.size() && bytes_ <= largest_kept) {
    ASAN_POISON_MEMORY_REGION(data_, bytes_);
    shelf.blocks[shelf.depth] = std::move(block);
  }
}

}  // namespace tilework
