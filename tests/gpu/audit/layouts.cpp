// Our layouts and the emulator's models beside CuTe's. A kernel and the emulator could share a misreading of NVIDIA's
// manual, but not with NVIDIA's own library.
#include <cute/arch/util.hpp>

#include <tilework/simt.hpp>
#include <tilework/simt/hopper.hpp>

// CuTe's descriptors need addresses in shared memory, which on the host only the emulator has.
namespace cute {
using ::tilework::simt::experimental::shared_address;  // NOLINT(misc-unused-using-decls)
}
#define cast_smem_ptr_to_uint shared_address  // NOLINT(readability-identifier-naming)
#include <cute/tensor.hpp>

#include "gpu/devices.hpp"

namespace tilework::test {
namespace {

using namespace simt::experimental;
using cute::Int;
namespace gmma = cute::GMMA;

template <int Threads, class Memory>
struct Probe {
  using Block = simt::Block<Threads>;
  using Shared = Memory;
  std::function<int(Block, Shared&)> body;
  int* total;

  void operator()(Block block, Shared& shared) const {
    const int own = body(block, shared);
    *total += own;
  }
};

/// Runs `body(block, shared)` in one block on the emulator, and adds up what its threads return.
template <int Threads, class Shared, class Body>
int count_in_block(const Body& body) {
  const Context context = gpu_context();
  int total = 0;
  simt::launch(context, 1, Probe<Threads, Shared>{body, &total});
  context.synchronize();
  return total;
}

/// Small integers that every type holds.
int entry(int seed, int row, int term) { return (row * 37 + term * 11 + row * term * seed + seed) % 13 - 6; }

int product_at(int row, int col, int depth) {
  int sum = 0;
  for (int p = 0; p < depth; ++p) sum += entry(1, row, p) * entry(2, col, p);
  return sum;
}

/// Fills the operands of the emulator's mma.sync as CuTe lays them out, and reads the sums likewise. CuTe numbers the
/// elements of each operand column by column. With `turn`, lanes take their neighbours' places in A: a planted fault.
template <class T, class Operation>
int mma_differences(int turn = 0) {
  using Traits = cute::MMA_Traits<Operation>;
  constexpr int depth = cute::size<2>(typename Traits::Shape_MNK());
  return count_in_block<64, simt::NothingShared>([&](auto block, auto& /*shared*/) {
    const int lane = block.warp().lane();
    T a[depth / 2], b[depth / 4];
    for (int v = 0; v < depth / 2; ++v) {
      const int place = typename Traits::ALayout()(lane ^ turn, v);
      a[v] = static_cast<T>(entry(1, place % 16, place / 16));
    }
    for (int v = 0; v < depth / 4; ++v) {
      const int place = typename Traits::BLayout()(lane, v);
      b[v] = static_cast<T>(entry(2, place % 8, place / 8));
    }
    SumOf<T> d[4]{};
    if constexpr (sizeof(T) == 8) {
      mma(a, b[0], d);
    } else {
      std::uint32_t left[4], right[2];
      std::memcpy(left, a, sizeof(left));
      std::memcpy(right, b, sizeof(right));
      mma<T>(left, right[0], right[1], d);
    }
    int differences = 0;
    for (int v = 0; v < 4; ++v) {
      const int place = typename Traits::CLayout()(lane, v);
      const Place ours = Mma<T>::place(lane, v);
      differences += d[v] != product_at(place % 16, place / 16, depth) || ours.row + 16 * ours.col != place;
    }
    return differences;
  });
}

TEST(Cute, AgreesOnTheFragmentsOfMma) {
  EXPECT_EQ((mma_differences<Half, cute::SM80_16x8x16_F32F16F16F32_TN>()), 0);
  EXPECT_EQ((mma_differences<BFloat16, cute::SM80_16x8x16_F32BF16BF16F32_TN>()), 0);
  EXPECT_EQ((mma_differences<float, cute::SM80_16x8x8_F32TF32TF32F32_TN>()), 0);
  EXPECT_EQ((mma_differences<std::int8_t, cute::SM80_16x8x32_S32S8S8S32_TN>()), 0);
  EXPECT_EQ((mma_differences<double, cute::SM90_16x8x4_F64F64F64F64_TN>()), 0);
  EXPECT_GT((mma_differences<double, cute::SM90_16x8x4_F64F64F64F64_TN>(1)), 0);
}

/// CuTe maps a thread and a bit of its source, or of its registers, to a bit of the whole.
template <bool Transposed, class Operation>
int ldmatrix_differences() {
  using Traits = cute::Copy_Traits<Operation>;
  struct Shared {
    alignas(16) std::uint16_t rows[64][8];
  };
  return count_in_block<64, Shared>([](auto block, Shared& shared) {
    const int lane = block.warp().lane();
    for (int k = 0; k < 8; ++k) shared.rows[block.thread()][k] = typename Traits::SrcLayout()(lane, 16 * k) / 16;
    block.barrier();
    std::uint32_t registers[4];
    load_matrices<Transposed>(shared.rows[block.thread()], registers);
    int differences = 0;
    for (int k = 0; k < 8; ++k)
      differences +=
          static_cast<int>(registers[k / 2] >> k % 2 * 16 & 0xffff) != typename Traits::DstLayout()(lane, 16 * k) / 16;
    return differences;
  });
}

TEST(Cute, AgreesOnLdmatrix) {
  EXPECT_EQ((ldmatrix_differences<false, cute::SM75_U32x4_LDSM_N>()), 0);
  EXPECT_EQ((ldmatrix_differences<true, cute::SM75_U16x8_LDSM_T>()), 0);
  EXPECT_GT((ldmatrix_differences<false, cute::SM75_U16x8_LDSM_T>()), 0);
}

/// CuTe's view of a tile with the 128-byte swizzle, on a type of the same size. A box has all the terms of its rows.
template <Major M, class Bits, int Rows, class T>
auto cute_view(MatrixTile<T, Rows>& tile) {
  const auto shape = cute::make_shape(Int<Rows>(), Int<128 / sizeof(T)>());
  const auto pointer = cute::make_smem_ptr(reinterpret_cast<Bits*>(tile.elements));
  if constexpr (M == Major::terms) {
    return cute::make_tensor(pointer, cute::tile_to_shape(gmma::Layout_K_SW128_Atom<Bits>(), shape));
  } else {
    return cute::make_tensor(
        pointer, cute::tile_to_shape(gmma::Layout_MN_SW128_Atom<Bits>(), shape, cute::Step<Int<2>, Int<1>>()));
  }
}

/// Compares the address of each element, the descriptors, and the sums that the emulator's wgmma makes with CuTe's own
/// descriptors. If CuTe's tile lies another way round than ours, that is a planted fault.
template <class T, class Bits, Major M, Major Theirs = M>
int wgmma_differences() {
  constexpr int cols = 128, depth = 128 / sizeof(T), step = depth / 4;
  constexpr gmma::Major major = Theirs == Major::terms ? gmma::Major::K : gmma::Major::MN;
  struct alignas(1024) Shared {
    MatrixTile<T, cols> a, b;
  };
  return count_in_block<warpgroup_threads, Shared>([](auto block, Shared& shared) {
    const int thread = block.thread();
    const auto a = cute_view<Theirs, Bits>(shared.a), b = cute_view<Theirs, Bits>(shared.b);
    int differences = 0;
    for (int p = 0; p < depth; ++p) {
      differences += static_cast<const void*>(&a(thread, p)) != shared.a.template at<M>(thread, p);
      a(thread, p) = std::bit_cast<Bits>(static_cast<T>(entry(1, thread, p)));
      b(thread, p) = std::bit_cast<Bits>(static_cast<T>(entry(2, thread, p)));
    }
    if (M != Theirs) return differences;
    block.barrier();

    WarpgroupSums<cols, SumOf<T>> by_ours{}, by_theirs{};
    by_ours.template start<T, T, M, M>(shared.a, 64, shared.b, false);
    for (int k = 0; k < 4; ++k) {
      const auto left = cute::local_tile(a, cute::Shape<Int<64>, Int<step>>(), cute::make_coord(1, k));
      const auto right = cute::local_tile(b, cute::Shape<Int<cols>, Int<step>>(), cute::make_coord(0, k));
      const std::uint64_t theirs = gmma::make_gmma_desc<major>(right).desc_;
      differences += theirs != descriptor<M>(shared.b, 0, k * step);
      wgmma<T, T, M, M>(gmma::make_gmma_desc<major>(left).desc_, theirs, by_theirs.values, k > 0);
    }
    wgmma_commit();
    wgmma_wait<0>();
    for (int v = 0; v < cols / 2; ++v) {
      const int place = gmma::CLayout_64x128()(thread, v);
      const Place ours = by_ours.place(thread % 32, v);
      const int expected = product_at(64 + place % 64, place / 64, depth);
      differences += by_ours.values[v] != expected || by_theirs.values[v] != expected ||
                     thread / 32 * 16 + ours.row + 64 * ours.col != place;
    }
    return differences;
  });
}

TEST(Cute, AgreesOnSwizzlesDescriptorsAndTheSumsOfWgmma) {
  EXPECT_EQ((wgmma_differences<BFloat16, std::uint16_t, Major::terms>()), 0);
  EXPECT_EQ((wgmma_differences<BFloat16, std::uint16_t, Major::rows>()), 0);
  EXPECT_EQ((wgmma_differences<float, std::uint32_t, Major::terms>()), 0);
  EXPECT_EQ((wgmma_differences<std::int8_t, std::uint8_t, Major::terms>()), 0);
  EXPECT_EQ((wgmma_differences<Float8E4M3, std::uint8_t, Major::terms>()), 0);
  EXPECT_GT((wgmma_differences<BFloat16, std::uint16_t, Major::terms, Major::rows>()), 0);
}

}  // namespace
}  // namespace tilework::test
