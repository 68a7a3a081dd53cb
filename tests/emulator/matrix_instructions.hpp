// Models of the matrix instructions of both vendors, written from the positions that their manuals give and not from
// the kernels that use them.
#pragma once

namespace tilework::simt::experimental {

constexpr bool is_compiled(MatrixUnits /*units*/) { return true; }

/// Hopper's with 32 lanes, and gfx90a's with 64.
inline MatrixUnits matrix_units(Device /*device*/) {
  return emulator::settings().lanes == 32 ? MatrixUnits::wgmma : MatrixUnits::mfma;
}

template <int Bytes>
void store_global_word(const Word<Bytes>& word, Word<Bytes>* to) {
  *to = word;
}

template <class To, class From>
To convert_quickly(From x) {
  return convert<To>(x);
}

template <class To>
std::uint32_t convert_pair(float first, float second) {
  return convert<To>(first).bits | std::uint32_t{convert<To>(second).bits} << 16;
}

namespace model {
TILEWORK_API void load_matrices(bool transposed, const void* row, std::uint32_t* registers);
TILEWORK_API void mma(NumberFormat format, const void* a, const void* b, void* d);
TILEWORK_API void sparse_mma(NumberFormat format, const void* a, const void* b, std::uint32_t positions, float* d);
TILEWORK_API void mfma(NumberFormat format, const void* a, const void* b, void* d);

struct Factor {
  std::uint64_t descriptor;
  NumberFormat format;
  bool is_transposed;
};
TILEWORK_API void wgmma(Factor a, Factor b, void* d, int count, bool adds);
TILEWORK_API void wait_for_box_stores(int pending);
TILEWORK_API void wgmma_wait(int pending);
TILEWORK_API void set_registers(int count);
}  // namespace model

template <bool Transposed>
void load_matrices(const void* row, std::uint32_t (&r)[4]) {
  model::load_matrices(Transposed, row, r);
}

TILEWORK_API std::uint32_t round_to_tf32(std::uint32_t bits);

template <class T>
void mma(const std::uint32_t (&a)[4], std::uint32_t b0, std::uint32_t b1, SumOf<T>* d) {
  const std::uint32_t b[]{b0, b1};
  model::mma(format_of<T>, a, b, d);
}
template <class T>
void sparse_mma(const std::uint32_t (&a)[4], const std::uint32_t (&b)[4], std::uint32_t positions, float* d) {
  model::sparse_mma(format_of<T>, a, b, positions, d);
}
inline void mma(const double (&a)[2], double b, double* d) { model::mma(NumberFormat::f64, a, &b, d); }

template <class T, int Terms>
void mfma(const T (&a)[Terms], const T (&b)[Terms], SumOf<T> (&d)[4]) {
  model::mfma(format_of<T>, a, b, d);
}

TILEWORK_API std::uint32_t shared_address(const void* pointer);

TILEWORK_API int cluster_rank();
TILEWORK_API void cluster_barrier();

TILEWORK_API void initialize_barrier(std::uint64_t* barrier, int arrivals);
inline void publish_barriers() {}
TILEWORK_API void arrive_expecting(std::uint64_t* barrier, int bytes);
inline void arrive(std::uint64_t* barrier) { arrive_expecting(barrier, 0); }
TILEWORK_API void arrive_in_block(std::uint64_t* barrier, int rank);
TILEWORK_API void wait_for_phase(std::uint64_t* barrier, int parity);

struct TensorMap {
  const void* data;
  int element_bytes;
  std::array<Index, 3> extents;
  std::array<Index, 2> stride_bytes;
  Box box;
};

TILEWORK_API TensorMap make_tensor_map(const void* data, int element_bytes, std::array<Index, 3> extents,
                                       std::array<Index, 2> stride_bytes, Box shape = {});
TILEWORK_API void start_box_copy(const TensorMap& map, int x, int y, int z, void* shared, std::uint64_t* barrier);
TILEWORK_API void start_box_multicast(const TensorMap& map, int x, int y, int z, void* shared, std::uint64_t* barrier,
                                      int cluster);
TILEWORK_API void fence_for_boxes();
TILEWORK_API void start_box_store(const TensorMap& map, int x, int y, int z, const void* shared);
template <int Pending>
void wait_for_box_stores() {
  model::wait_for_box_stores(Pending);
}

template <int Count>
void give_up_registers() {
  model::set_registers(Count);
}
template <int Count>
void take_registers() {
  model::set_registers(Count);
}

TILEWORK_API void wgmma_fence();
TILEWORK_API void wgmma_commit();
template <int Pending>
void wgmma_wait() {
  model::wgmma_wait(Pending);
}
template <class Sum, int Count>
void pin(Sum (& /*sums*/)[Count]) {}

template <class A, class B, Major OfA, Major OfB, int Count>
void wgmma(std::uint64_t a, std::uint64_t b, SumOf<A> (&d)[Count], int adds) {
  model::wgmma({a, format_of<A>, OfA == Major::rows}, {b, format_of<B>, OfB == Major::rows}, d, Count, adds != 0);
}

}  // namespace tilework::simt::experimental
