// Kernels whose blocks all run at once, and so may wait for each other. CUDA and the emulator can start them.
#pragma once

#include <tilework/simt/launch.hpp>

#if defined(__CUDACC__) || defined(TILEWORK_EMULATED_KERNELS)
#define TILEWORK_HAS_COOPERATIVE_LAUNCH 1
#else
#define TILEWORK_HAS_COOPERATIVE_LAUNCH 0
#endif

namespace tilework::simt {

#if TILEWORK_HAS_COOPERATIVE_LAUNCH
/// The most blocks of this kernel that the context's GPU can hold.
template <class Kernel>
Index most_cooperating_blocks(const Context& context) {
  const tilework::detail::CurrentGpu scope(context.device());
  return Index{gpu_info(context.device()).multiprocessors} *
         detail::blocks_per_multiprocessor<typename Kernel::Block, typename Kernel::Shared, Kernel>();
}

/// The GPU starts all the blocks together, or refuses the launch.
template <class Kernel>
void launch_cooperatively(const Context& context, Index blocks, const Kernel& kernel) {
  static_assert(sizeof(typename Kernel::Shared) <= most_shared_bytes && sizeof(Kernel) <= most_kernel_bytes);
  const tilework::detail::CurrentGpu scope(context.device());
  detail::launch<typename Kernel::Block, typename Kernel::Shared>(context.stream(), static_cast<unsigned>(blocks),
                                                                  kernel, 1, true);
  tilework::detail::note_queued_work(context);
}
#endif

/// Slots in global memory through which blocks send each other a T in each of a series of rounds, which count from 1.
/// The memory starts as zeros. Each 32 bits of a message share an atomic 64-bit word with the number of the round, so
/// no fence is needed. Two sets of slots alternate: nobody may send in round r + 2 until everyone has received round r,
/// which holds if each block hears from every other in each round.
template <class T>
class Mailbox {
  static constexpr int parts = (sizeof(T) + 3) / 4;
  /// The words of this many slots are interleaved, so that a warp's accesses coalesce.
  static constexpr int group = 32;

 public:
  static constexpr Index words_for(int slots) { return 2 * blocks_for(slots, group) * group * parts; }

  constexpr Mailbox(std::uint64_t* words, int slots)
      : words_(words), words_in_set_(static_cast<int>(words_for(slots) / 2)) {}

  TILEWORK_DEVICE void send(const Atoms& atoms, std::uint32_t round, int slot, const T& message) const {
    std::uint32_t halves[parts]{};
    __builtin_memcpy(halves, &message, sizeof(T));
    std::uint64_t* const to = first_word(round, slot);
    TILEWORK_UNROLL
    for (int p = 0; p < parts; ++p) atoms.atomic_store(to + p * group, std::uint64_t{round} << 32 | halves[p]);
  }

  /// Waits for the slots `first`, `first + step` and so on, with their loads in flight together. Those from `end` on
  /// are left out, and their messages mean nothing. The step is a multiple of 32.
  template <int N>
  TILEWORK_DEVICE Slots<T, N> receive(const Atoms& atoms, std::uint32_t round, int first, int step, int end) const {
    const std::uint64_t* const from = first_word(round, first);
    std::uint32_t halves[N][parts];
    for (;; atoms.spin()) {
      std::uint64_t words[N][parts];
      TILEWORK_UNROLL
      for (int k = 0; k < N * parts; ++k) {
        const int further = k / parts * step;
        words[k / parts][k % parts] = first + further < end
                                          ? atoms.atomic_load(from + further * parts + k % parts * group)
                                          : std::uint64_t{round} << 32;
      }
      std::uint32_t differences = 0;
      TILEWORK_UNROLL
      for (int k = 0; k < N * parts; ++k) {
        halves[k / parts][k % parts] = static_cast<std::uint32_t>(words[k / parts][k % parts]);
        differences |= static_cast<std::uint32_t>(words[k / parts][k % parts] >> 32) ^ round;
      }
      if (differences == 0) break;
    }
    Slots<T, N> messages;
    TILEWORK_UNROLL
    for (int k = 0; k < N; ++k) __builtin_memcpy(static_cast<void*>(&messages[k]), halves[k], sizeof(T));
    return messages;
  }

  TILEWORK_DEVICE T receive(const Atoms& atoms, std::uint32_t round, int slot) const {
    return receive<1>(atoms, round, slot, 0, slot + 1)[0];
  }

 private:
  constexpr std::uint64_t* first_word(std::uint32_t round, unsigned slot) const {
    return words_ + (round % 2 * words_in_set_ + slot / group * group * parts + slot % group);
  }

  std::uint64_t* words_;
  int words_in_set_;
};

}  // namespace tilework::simt
