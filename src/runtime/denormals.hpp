#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace tilework::runtime {

/// While one lasts, this thread takes subnormal numbers for zero. On many processors each costs a hundred cycles.
class FlushDenormals {
 public:
  FlushDenormals() { write(saved_ | flags); }
  ~FlushDenormals() { write(saved_); }
  FlushDenormals(const FlushDenormals&) = delete;
  FlushDenormals& operator=(const FlushDenormals&) = delete;

 private:
#if defined(__x86_64__)
  static constexpr std::uint64_t flags = 0x8040;  // MXCSR: flush to zero, and denormals are zero.
  static std::uint64_t read() { return _mm_getcsr(); }
  static void write(std::uint64_t state) { _mm_setcsr(static_cast<unsigned>(state)); }
#else
  static constexpr std::uint64_t flags = 1 << 24;  // FPCR: flush to zero.
  static std::uint64_t read() {
    std::uint64_t state = 0;
    asm volatile("mrs %0, fpcr" : "=r"(state));
    return state;
  }
  static void write(std::uint64_t state) { asm volatile("msr fpcr, %0" : : "r"(state)); }
#endif

  const std::uint64_t saved_ = read();
};

}  // namespace tilework::runtime
