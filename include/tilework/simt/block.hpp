// What a kernel is given: its block of threads, and the warps within that. Nothing here is global.
//
// Each back end supplies the atoms, from which all else is built:
// - thread(), index(), grid_size(): this thread's number in the block, the block's in the grid, and the blocks in all.
// - lanes(): the threads in a warp. It is 32 or 64, and not a constant expression.
// - barrier(), warp_barrier(): wait for the block or the warp, and make its writes visible to it.
// - pause(): belongs in every loop that waits for another block, which must have started. Within a block, only barriers
//   wait: SYCL may run its warps one after another. In a cooperative launch spin() takes its place, and does not sleep.
// - shuffle_word, ballot: all lanes of the warp take part. count_bits and lowest_bit are of a LaneMask.
// - atomic_add, atomic_load, atomic_store: whole words, seen by the whole GPU. They order no other access.
// - start_copy: 16 aligned bytes from global to shared memory, or fewer and then zeros. They are there once this thread
//   has called wait_for_copies(), or has ended their batch and waited until only later batches are pending.
// - prefetch: a hint to bring an address into the second-level cache.
// - expect_aligned: states what a wide access needs.
#pragma once

#include <algorithm>
#include <cstring>

#include <tilework/base/api.hpp>

#if defined(__HIPCC__)
#include <tilework/simt/hip/atoms.hpp>
#elif defined(__CUDACC__)
#include <tilework/simt/cuda/atoms.hpp>
#elif defined(SYCL_LANGUAGE_VERSION)
#include <tilework/simt/sycl/atoms.hpp>
#elif defined(TILEWORK_EMULATED_KERNELS)
#include TILEWORK_EMULATED_KERNELS
#else
#error "Kernels need nvcc, hipcc or icpx -fsycl."
#endif

namespace tilework::simt {

inline constexpr int least_lanes = 32;
inline constexpr int most_lanes = 64;

/// Room for N items, in registers or in shared memory. Unlike an array, it needs no default constructor.
template <class T, int N>
union Slots {
  TILEWORK_HOST_DEVICE Slots() {}  // NOLINT(modernize-use-equals-default)

  constexpr T& operator[](int k) { return items[k]; }
  constexpr const T& operator[](int k) const { return items[k]; }

  T items[N];
};

/// The unit of one memory access, of up to 16 bytes.
template <int Bytes>
struct alignas(Bytes) [[gnu::may_alias]] Word {
  using Part =
      std::conditional_t<Bytes == 1, std::uint8_t, std::conditional_t<Bytes == 2, std::uint16_t, std::uint32_t>>;
  Part parts[Bytes / sizeof(Part)];
};

/// Every lane must call each collective. A `count` says how many of the first lanes hold an item; the others pass any
/// value, which no operator sees. Operators need only be associative.
///
/// With a `Width`, which is a power of two up to 32, this is a logical warp: that many neighbouring lanes, whose
/// collectives and masks involve no others. All the logical warps of a warp must still make each call together.
template <int Width = 0>
class LogicalWarp : Atoms {
  static_assert(Width <= least_lanes && (Width & (Width - 1)) == 0, "a logical warp has 1, 2, 4, 8, 16 or 32 lanes");

 public:
  TILEWORK_DEVICE explicit LogicalWarp(const Atoms& atoms) : Atoms(atoms) {}

  TILEWORK_DEVICE int lanes() const { return Width > 0 ? Width : Atoms::lanes(); }
  TILEWORK_DEVICE int lane() const { return thread() & (lanes() - 1); }
  /// Its number in the block.
  TILEWORK_DEVICE int index() const { return static_cast<int>(static_cast<unsigned>(thread()) / lanes()); }
  TILEWORK_DEVICE void barrier() const { warp_barrier(); }

  /// The lanes for which the condition holds.
  TILEWORK_DEVICE LaneMask ballot(bool holds) const {
    if constexpr (Width > 0) return Atoms::ballot(holds) >> first_lane() & all_lanes();
    return Atoms::ballot(holds);
  }

  /// How many of these lanes there are, how many are below this one, and the lowest of at least one.
  TILEWORK_DEVICE int count(LaneMask mask) const { return count_bits(mask); }
  TILEWORK_DEVICE int count_below(LaneMask mask) const { return count_bits(mask & ((LaneMask{1} << lane()) - 1)); }
  TILEWORK_DEVICE int lowest(LaneMask mask) const { return lowest_bit(mask); }

  /// The `x` of lane `source`, which wraps around.
  template <class T>
  TILEWORK_DEVICE T shuffle(T x, int source) const {
    std::uint32_t words[(sizeof(T) + 3) / 4]{};
    __builtin_memcpy(words, &x, sizeof(T));
    TILEWORK_UNROLL
    for (std::uint32_t& word : words) word = shuffle_word(word, first_lane() + (source & (lanes() - 1)));
    __builtin_memcpy(static_cast<void*>(&x), words, sizeof(T));
    return x;
  }

  /// The lanes whose value has the same lowest `Bits` bits as this one's.
  template <int Bits>
  TILEWORK_DEVICE LaneMask match(unsigned value) const {
    LaneMask peers = all_lanes();
    TILEWORK_UNROLL
    for (int bit = 0; bit < Bits; ++bit) peers &= agreeing(value, 1U << bit);
    return peers;
  }

  /// The lanes whose value agrees with this lane's in the bit that the mask `bit` selects.
  template <class Self = Atoms>
  TILEWORK_DEVICE LaneMask agreeing(unsigned value, unsigned bit) const {
    if constexpr (Width == 0 && requires(const Self& atoms) { atoms.agreeing_lanes(value, bit); }) {
      return static_cast<const Self&>(*this).agreeing_lanes(value, bit);
    } else {
      const LaneMask set = ballot((value & bit) != 0);
      return (value & bit) != 0 ? set : Width > 0 ? ~set & all_lanes() : ~set;
    }
  }

  /// Every lane gets the largest. Some GPUs have one instruction for it.
  template <class Self = Atoms>
  TILEWORK_DEVICE std::uint32_t maximum(std::uint32_t x) const {
    if constexpr (Width == 0 && requires(const Self& atoms) { atoms.largest_word(x); }) {
      return static_cast<const Self&>(*this).largest_word(x);
    } else {
      TILEWORK_UNROLL
      for (int step = 1; step < lanes(); step *= 2) x = std::max(x, shuffle(x, lane() ^ step));
      return x;
    }
  }

  /// Every lane gets the total.
  template <class T, class Operator>
  TILEWORK_DEVICE T reduce(T x, const Operator& op, int count = most_lanes) const {
    TILEWORK_UNROLL
    for (int step = 1; step < lanes(); step *= 2) {
      const T later = shuffle(x, lane() + step);
      if ((lane() & (2 * step - 1)) == 0 && lane() + step < count) x = op(x, later);
    }
    return shuffle(x, 0);
  }

  template <class T, class Operator>
  TILEWORK_DEVICE T inclusive_scan(T x, const Operator& op, int count = most_lanes) const {
    TILEWORK_UNROLL
    for (int step = 1; step < lanes(); step *= 2) {
      const T earlier = shuffle(x, lane() - step);
      if (step <= lane() && lane() < count) x = op(earlier, x);
    }
    return x;
  }

  /// Lane k gets the item of rank k, by Batcher's bitonic network. Equal items may change places.
  template <class T, class Less>
  TILEWORK_DEVICE T sort(T x, const Less& less) const {
    for (int run = 2; run <= lanes(); run *= 2) {
      for (int step = run / 2; step > 0; step /= 2) {
        const T other = shuffle(x, lane() ^ step);
        const bool keeps_lesser = ((lane() & step) == 0) == ((lane() & run) == 0);
        if (keeps_lesser ? less(other, x) : less(x, other)) x = other;
      }
    }
    return x;
  }

 private:
  /// Within the hardware's warp.
  TILEWORK_DEVICE int first_lane() const { return Width > 0 ? thread() & (Atoms::lanes() - Width) : 0; }
  TILEWORK_DEVICE LaneMask all_lanes() const { return ~LaneMask{0} >> (8 * sizeof(LaneMask) - lanes()); }
};

/// The hardware's own.
using Warp = LogicalWarp<>;

template <int Threads>
struct Block : Atoms {
  static_assert(Threads > 0 && Threads <= 1024 && Threads % most_lanes == 0, "a block is up to 1,024 threads, in 64s");

  static constexpr int threads = Threads;
  static constexpr int most_warps = Threads / least_lanes;

  TILEWORK_DEVICE Warp warp() const { return Warp(*this); }
  template <int Width>
  TILEWORK_DEVICE LogicalWarp<Width> logical_warp() const {
    return LogicalWarp<Width>(*this);
  }
  TILEWORK_DEVICE int warps() const { return Threads / lanes(); }

  /// One access each, to an address that is a multiple of its size.
  template <int Bytes>
  TILEWORK_DEVICE Word<Bytes> load_word(const void* from) const {
    expect_aligned(from, Bytes);
    return *static_cast<const Word<Bytes>*>(from);
  }
  template <int Bytes>
  TILEWORK_DEVICE void store_word(const Word<Bytes>& word, void* to) const {
    expect_aligned(to, Bytes);
    *static_cast<Word<Bytes>*>(to) = word;
  }
};

}  // namespace tilework::simt
