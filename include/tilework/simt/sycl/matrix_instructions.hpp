// SYCL has no matrix instructions of its own, so its products take ordinary multiply-adds.
#pragma once

namespace tilework::simt::experimental {

inline constexpr MatrixUnits compiled_units = MatrixUnits::none;

constexpr bool is_compiled(MatrixUnits units) { return units == compiled_units; }

inline MatrixUnits matrix_units(Device /*device*/) { return compiled_units; }

template <int Bytes>
void store_global_word(const Word<Bytes>& word, Word<Bytes>* to) {
  *to = word;
}

template <class To, class From>
To convert_quickly(From x) {
  return convert<To>(x);
}

}  // namespace tilework::simt::experimental
