// The atoms in the emulator. tilework/simt/block.hpp says what each one does.
#pragma once

#include <bit>

#include "emulator.hpp"

namespace tilework::simt {

using LaneMask = std::uint64_t;

struct TILEWORK_API Atoms {
  int thread() const;
  Index index() const;
  Index grid_size() const;
  int lanes() const;

  void barrier(int line = __builtin_LINE()) const;
  void warp_barrier() const;
  void pause() const;
  void spin() const;

  std::uint32_t shuffle_word(std::uint32_t word, int lane) const;
  LaneMask ballot(bool vote) const;
  std::uint32_t largest_word(std::uint32_t word) const;
  int count_bits(LaneMask mask) const { return std::popcount(mask); }
  int lowest_bit(LaneMask mask) const { return std::countr_zero(mask); }

  template <class Word>
  Word atomic_add(Word* word, std::type_identity_t<Word> n) const {
    before_atomic_write();
    return (*word += n) - n;
  }
  std::uint64_t atomic_load(const std::uint64_t* word) const { return *word; }
  void atomic_store(std::uint64_t* word, std::uint64_t value) const {
    before_atomic_write();
    *word = value;
  }

  void start_copy(const void* global, void* shared, int bytes = 16) const;
  void end_batch_of_copies() const;
  template <int Pending>
  void wait_for_batches() const {
    wait_for_batches(Pending);
  }
  void wait_for_copies() const;

  void prefetch(const void* /*global*/) const {}
  void expect_aligned(const void* pointer, int bytes) const;

 private:
  void before_atomic_write() const;
  void wait_for_batches(int pending) const;
};

namespace detail {

template <class Block, class Shared, class Kernel>
void launch(void* stream, unsigned blocks, const Kernel& kernel, int cluster = 1, bool is_cooperative = false) {
  const auto enter = [kernel](void* shared) { kernel(Block(), *static_cast<Shared*>(shared)); };
  emulator::enqueue(stream, {blocks, Block::threads, sizeof(Shared), enter, cluster, is_cooperative});
}

template <class Block, class Shared, class Kernel>
int blocks_per_multiprocessor() {
  return emulator::cooperating_per_multiprocessor;
}

}  // namespace detail
}  // namespace tilework::simt
