// The atoms in SYCL, where a block is a work-group and a warp is a sub-group. block.hpp says what each one does.
#pragma once

#include <tilework/runtime/gpu.hpp>
#include <tilework/runtime/sycl/submit.hpp>

namespace tilework::simt {

using LaneMask = std::uint32_t;

struct Atoms {
  int thread() const { return static_cast<int>(item().get_local_id(0)); }
  Index index() const { return static_cast<Index>(item().get_group(0)); }
  Index grid_size() const { return static_cast<Index>(item().get_group_range(0)); }
  int lanes() const { return tilework::detail::sycl_lanes; }

  void barrier() const { sycl::group_barrier(item().get_group()); }
  void warp_barrier() const { sycl::group_barrier(item().get_sub_group()); }
  void pause() const {}
  void spin() const {}

  std::uint32_t shuffle_word(std::uint32_t word, int lane) const {
    return sycl::select_from_group(item().get_sub_group(), word, lane);
  }
  LaneMask ballot(bool vote) const {
    LaneMask mask = 0;
    sycl::ext::oneapi::group_ballot(item().get_sub_group(), vote).extract_bits(mask);
    return mask;
  }
  int count_bits(LaneMask mask) const { return static_cast<int>(sycl::popcount(mask)); }
  int lowest_bit(LaneMask mask) const { return static_cast<int>(sycl::ctz(mask)); }

  template <class Word>
  Word atomic_add(Word* word, std::type_identity_t<Word> n) const {
    return Atomic<Word>(*word).fetch_add(n);
  }
  std::uint64_t atomic_load(const std::uint64_t* word) const {
    return Atomic<std::uint64_t>(*const_cast<std::uint64_t*>(word)).load();
  }
  void atomic_store(std::uint64_t* word, std::uint64_t value) const { Atomic<std::uint64_t>(*word).store(value); }

  void start_copy(const void* global, void* shared, int bytes = 16) const {
    void* const to = __builtin_assume_aligned(shared, 16);
    if (bytes == 16) return static_cast<void>(__builtin_memcpy(to, __builtin_assume_aligned(global, 16), 16));
    TILEWORK_UNROLL_BY(1)
    for (int k = 0; k < 16; ++k) static_cast<char*>(to)[k] = k < bytes ? static_cast<const char*>(global)[k] : 0;
  }
  void end_batch_of_copies() const {}
  template <int Pending>
  void wait_for_batches() const {}
  void wait_for_copies() const {}

  void prefetch(const void* /*global*/) const {}
  void expect_aligned(const void* /*pointer*/, int /*bytes*/) const {}

 private:
  template <class Word>
  using Atomic = sycl::atomic_ref<Word, sycl::memory_order::relaxed, sycl::memory_scope::device>;

  static sycl::nd_item<1> item() { return sycl::ext::oneapi::this_work_item::get_nd_item<1>(); }
};

namespace detail {

/// SYCL would refuse a kernel that is not trivially copyable, and run the constructor of its shared memory.
template <class T>
struct alignas(T) BytesOf {
  unsigned char bytes[sizeof(T)];
};

template <class Block, class Shared, class Kernel>
struct Entry {
  BytesOf<Kernel> kernel;

  [[sycl::reqd_sub_group_size(tilework::detail::sycl_lanes), sycl::reqd_work_group_size(Block::threads)]] void
  operator()(sycl::nd_item<1> item) const {
    const auto memory = sycl::ext::oneapi::group_local_memory_for_overwrite<BytesOf<Shared>>(item.get_group());
    reinterpret_cast<const Kernel&>(kernel)(Block(), reinterpret_cast<Shared&>(*memory));
  }
};

template <class Block, class Shared, class Kernel>
void launch(void* stream, unsigned blocks, const Kernel& kernel) {
  Entry<Block, Shared, Kernel> entry;
  __builtin_memcpy(&entry.kernel, &kernel, sizeof(Kernel));
  const sycl::nd_range<1> range(std::size_t{blocks} * Block::threads, Block::threads);
  tilework::detail::submit(stream, [=](sycl::queue& queue) { queue.parallel_for(range, entry); });
}

}  // namespace detail
}  // namespace tilework::simt
