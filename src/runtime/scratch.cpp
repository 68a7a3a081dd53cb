#include "runtime/scratch.hpp"

#include <array>
#include <utility>

#include <pthread.h>

#if TILEWORK_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(address, size)
#define ASAN_UNPOISON_MEMORY_REGION(address, size)
#endif

namespace tilework {
namespace {

/// A thread keeps no larger block: whatever needs one runs long enough not to notice the allocation.
constexpr Index largest_kept = 16 * mib;

/// Scratch is borrowed and returned in nested scopes, so a thread keeps one block for each depth of nesting.
struct Shelf {
  std::array<detail::Allocation, 6> blocks;
  std::size_t depth = 0;
};

// The shelf is owned through a pthread key because a thread_local object would be destroyed before the main thread
// runs static destructors, which may still call us.
Shelf& this_threads_shelf() {
  thread_local Shelf* shelf = nullptr;
  if (shelf == nullptr) {
    static const pthread_key_t owner = [] {
      pthread_key_t key{};
      pthread_key_create(&key, [](void*) { delete std::exchange(shelf, nullptr); });
      return key;
    }();
    shelf = new Shelf;
    pthread_setspecific(owner, shelf);
  }
  return *shelf;
}

}  // namespace

void ScratchBytes::borrow(const Context& context, Index bytes) {
  Shelf& shelf = this_threads_shelf();
  if (shelf.depth < shelf.blocks.size()) block_ = std::move(shelf.blocks[shelf.depth]);
  if (!block_ || block_.get_deleter().bytes < bytes) {
    block_.reset();
    block_ = detail::allocate(context.device(), bytes, detail::Contents::unspecified);
  }
  ++shelf.depth;
  ASAN_UNPOISON_MEMORY_REGION(block_.get(), bytes);
}

void ScratchBytes::give_back() noexcept {
  Shelf& shelf = this_threads_shelf();
  const Index bytes = block_.get_deleter().bytes;
  if (--shelf.depth < shelf.blocks.size() && bytes <= largest_kept) {
    ASAN_POISON_MEMORY_REGION(block_.get(), bytes);
    shelf.blocks[shelf.depth] = std::move(block_);
  }
}

}  // namespace tilework
