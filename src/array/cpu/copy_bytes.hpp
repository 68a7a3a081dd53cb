// Copies of short runs whose length is known only at run time. A loop over many runs of one length is compiled once for
// each class of lengths, and then costs what it would with the length as a constant. A length between two powers of two
// is two moves that overlap. No byte outside a run is touched.
#pragma once

#include <cstdint>
#include <cstring>

#include "runtime/cpu/simd.hpp"

HWY_BEFORE_NAMESPACE();
namespace tilework::HWY_NAMESPACE {

template <Index Size>
struct CopyExactly {
  static constexpr Index bytes = Size;
  HWY_INLINE void operator()(const std::byte* from, std::byte* to) const {
    if constexpr (Size <= 16) {
      std::memcpy(to, from, Size);
    } else {
      const hn::CappedTag<std::uint8_t, Size> d;
      TILEWORK_UNROLL_FULLY
      for (std::size_t i = 0; i < Size; i += hn::MaxLanes(d)) {
        hn::StoreU(hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(from + i)), d,
                   reinterpret_cast<std::uint8_t*>(to + i));
      }
    }
  }
};

/// From Half to 2·Half bytes.
template <Index Half>
struct CopyBothEnds {
  Index bytes;
  HWY_INLINE void operator()(const std::byte* from, std::byte* to) const {
    CopyExactly<Half>()(from, to);
    CopyExactly<Half>()(from + bytes - Half, to + bytes - Half);
  }
};

/// More than a cache line. Between the two ends, each store fills a whole line.
struct CopyLong {
  /// Past this the C library's copy, which knows the caches' sizes, is the faster.
  static constexpr Index longest = 4 * kib;

  Index bytes;
  HWY_INLINE void operator()(const std::byte* from, std::byte* to) const {
    if (bytes > longest) return static_cast<void>(std::memcpy(to, from, bytes));
    const CopyExactly<cache_line> copy_line;
    const Index last = bytes - cache_line;
    copy_line(from, to);
    const Index skew = static_cast<Index>(reinterpret_cast<std::uintptr_t>(to) % cache_line);
    for (Index i = cache_line - skew; i < last; i += cache_line) copy_line(from + i, to + i);
    copy_line(from + last, to + last);
  }
};

/// Calls `loop(copy)` with the quickest way to copy `bytes` > 0 bytes.
template <Index Size = 1, class Loop>
HWY_INLINE void with_copier(Index bytes, const Loop& loop) {
  if (bytes == Size) return loop(CopyExactly<Size>());
  if constexpr (Size > 1) {
    if (bytes < 2 * Size) return loop(CopyBothEnds<Size>{bytes});
  }
  if constexpr (Size < cache_line) {
    with_copier<2 * Size>(bytes, loop);
  } else {
    loop(CopyLong{bytes});
  }
}

/// One run of `bytes` > 0 bytes.
HWY_INLINE void copy_bytes(const std::byte* from, std::byte* to, Index bytes) {
  if (bytes > cache_line) return CopyLong{bytes}(from, to);
  if constexpr (!HWY_MEM_OPS_MIGHT_FAULT && HWY_MAX_BYTES == cache_line) {
    const hn::ScalableTag<std::uint8_t> d;
    store_lanes(load_lanes(d, reinterpret_cast<const std::uint8_t*>(from), bytes), d,
                reinterpret_cast<std::uint8_t*>(to), bytes);
  } else if (bytes >= 16) {
    if (bytes >= 32) {
      CopyBothEnds<32>{bytes}(from, to);
    } else {
      CopyBothEnds<16>{bytes}(from, to);
    }
  } else if (bytes >= 4) {
    if (bytes >= 8) {
      CopyBothEnds<8>{bytes}(from, to);
    } else {
      CopyBothEnds<4>{bytes}(from, to);
    }
  } else {
    if (bytes >= 2) {
      CopyBothEnds<2>{bytes}(from, to);
    } else {
      CopyExactly<1>()(from, to);
    }
  }
}

}  // namespace tilework::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
