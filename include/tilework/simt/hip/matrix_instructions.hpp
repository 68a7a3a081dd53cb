// AMD's matrix instructions. The CDNA2 and CDNA3 manuals define them.
#pragma once

namespace tilework::simt::experimental {

#if defined(__gfx90a__) || defined(__gfx942__)
inline constexpr MatrixUnits compiled_units = MatrixUnits::mfma;
#else
inline constexpr MatrixUnits compiled_units = MatrixUnits::none;
#endif

constexpr bool is_compiled(MatrixUnits units) { return include(compiled_units, units); }

inline MatrixUnits matrix_units(Device device) {
  const std::string architecture = gpu_info(device).architecture;
  return architecture.starts_with("gfx90a") || architecture.starts_with("gfx942") ? MatrixUnits::mfma
                                                                                  : MatrixUnits::none;
}

template <int Bytes>
__device__ void store_global_word(const Word<Bytes>& word, Word<Bytes>* to) {
  *to = word;
}

/// `tilework::convert`, by one instruction where there is one.
template <class To, class From>
__device__ To convert_quickly(From x) {
  if constexpr (std::same_as<From, Half> && std::same_as<To, float>) {
    return std::bit_cast<_Float16>(x);
  } else if constexpr (std::same_as<From, float> && std::same_as<To, Half>) {
    return std::bit_cast<Half>(static_cast<_Float16>(x));
  } else {
    return convert<To>(x);
  }
}

template <class T>
using Four __attribute__((ext_vector_type(4))) = T;

template <class T, int Terms>
__device__ void mfma([[maybe_unused]] const T (&a)[Terms], [[maybe_unused]] const T (&b)[Terms],
                     [[maybe_unused]] SumOf<T> (&d)[4]) {
#if defined(__gfx90a__) || defined(__gfx942__)
  using Operand = std::conditional_t<
      Terms == 1, T,
      std::conditional_t<sizeof(T) == 1, int, Four<std::conditional_t<std::same_as<T, Half>, _Float16, short>>>>;
  Operand x, y;
  __builtin_memcpy(&x, a, sizeof(x));
  __builtin_memcpy(&y, b, sizeof(y));
  Four<SumOf<T>> sums{d[0], d[1], d[2], d[3]};
  if constexpr (std::same_as<T, double>) sums = __builtin_amdgcn_mfma_f64_16x16x4f64(x, y, sums, 0, 0, 0);
  if constexpr (std::same_as<T, float>) sums = __builtin_amdgcn_mfma_f32_16x16x4f32(x, y, sums, 0, 0, 0);
  if constexpr (std::same_as<T, Half>) sums = __builtin_amdgcn_mfma_f32_16x16x16f16(x, y, sums, 0, 0, 0);
  if constexpr (std::same_as<T, BFloat16>) sums = __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(x, y, sums, 0, 0, 0);
#if defined(__gfx942__)  // It takes eight bytes from each lane. The last four are zeros.
  if constexpr (std::same_as<T, std::int8_t>)
    sums = __builtin_amdgcn_mfma_i32_16x16x32_i8(static_cast<unsigned>(x), static_cast<unsigned>(y), sums, 0, 0, 0);
#else
  if constexpr (std::same_as<T, std::int8_t>) sums = __builtin_amdgcn_mfma_i32_16x16x16i8(x, y, sums, 0, 0, 0);
#endif
  TILEWORK_UNROLL
  for (int k = 0; k < 4; ++k) d[k] = sums[k];
#endif
}

}  // namespace tilework::simt::experimental
