// Each matrix atom alone, on one pair of tiles. Like the other atoms' tests, these run first on a new GPU.
#include <gtest/gtest-spi.h>

#include <tilework/simt.hpp>
#if TILEWORK_HAS_MMA
#include <tilework/simt/hopper.hpp>
#endif

#include "gpu/devices.hpp"

namespace tilework::test {
namespace {

using namespace simt::experimental;
using Atom = OnGpu;

/// The tiles are this many rows, and come from matrices with this stride that lack their last few rows and terms.
constexpr int side = 64, stride = 128, missing = 3;

/// Fills two factors, calls `multiply(context, a, b, sums)`, and compares the row-major sums with their definition.
template <class A, class B, class Multiply>
void expect_product(MatrixUnits units, Major of_a, Major of_b, const Multiply& multiply) {
  if (!include(matrix_units(Device::gpu()), units)) return;
  for_each_gpu_trial(1, [&](const Context& context, Dice& dice) {
    std::vector<A> a(stride * stride);
    std::vector<B> b(stride * stride);
    for (A& x : a) x = static_cast<A>(dice.between(-7, 7));
    for (B& x : b) x = static_cast<B>(dice.between(-7, 7));
    Workspace w(context);
    const auto sums = w.room<double>(side * 2 * side);
    multiply(context, w.put(a).data(), w.put(b).data(), sums.data());
    const std::vector<double> found = w.get(sums);
    const auto at = [](const auto& x, Major major, int row, int term) {
      return row >= side - missing
                 ? 0.0
                 : static_cast<double>(x[major == Major::terms ? row * stride + term : term * stride + row]);
    };
    for (int k = 0; k < side * 2 * side; ++k) {
      const int i = k / (2 * side), j = k % (2 * side);
      double sum = 0;
      for (int p = 0; p < MatrixTile<A, side>::depth - missing; ++p) sum += at(a, of_a, i, p) * at(b, of_b, j, p);
      ASSERT_EQ(found[k], sum) << "at (" << i << ", " << j << ") of " << to_string(format_of<A>);
    }
  });
}

template <class Unit, Major OfA, Major OfB>
struct OneTile {
  using T = typename Unit::Element;
  using Sums = TeamSums<Unit, 32 / Unit::side, 32 / Unit::side>;
  using Block = simt::Block<4 * Unit::team>;
  struct Shared {
    MatrixTile<T, side> a, b;
  };
  const T *a, *b;
  double* out;

  TILEWORK_DEVICE void operator()([[maybe_unused]] Block block, [[maybe_unused]] Shared& shared) const {
    if constexpr (is_compiled(Unit::units)) {
      shared.a.template start_copy<OfA>(block, a, stride, side - missing, shared.a.depth - missing);
      block.end_batch_of_copies();
      shared.b.template start_copy<OfB>(block, b, stride, side - missing, shared.b.depth - missing);
      block.end_batch_of_copies();
      block.template wait_for_batches<0>();
      block.barrier();
      const Place corner{block.thread() / Unit::team % 2 * 32, block.thread() / Unit::team / 2 * 32};
      Sums sums;
      sums.template add<OfA, OfB>(block, shared.a, shared.b, corner);
      sums.for_each(block, OfA, OfB, [&](Place place, auto sum) {
        out[(corner.row + place.row) * 2 * side + corner.col + place.col] = sum;
      });
    }
  }
};

template <class Unit>
void expect_atom() {
  using T = typename Unit::Element;
  const auto expect = [&]<Major OfA, Major OfB>() {
    expect_product<T, T>(Unit::units, OfA, OfB, [](const Context& context, const T* a, const T* b, double* out) {
      simt::launch(context, 1, OneTile<Unit, OfA, OfB>{a, b, out});
    });
  };
  constexpr Major other = sizeof(T) == 1 ? Major::terms : Major::rows;
  expect.template operator()<Major::terms, other>();
  expect.template operator()<other, Major::terms>();
}

template <template <class> class Unit>
void expect_atom_of_every_type() {
  if (!include(matrix_units(Device::gpu()), Unit<float>::units)) GTEST_SKIP() << "this GPU has other instructions";
  expect_atom<Unit<Half>>();
  expect_atom<Unit<BFloat16>>();
  expect_atom<Unit<float>>();
  expect_atom<Unit<double>>();
  expect_atom<Unit<std::int8_t>>();
}

TEST_F(Atom, Fma) {
  expect_atom<Fma<float>>();
  expect_atom<Fma<double>>();
}

#if TILEWORK_HAS_MFMA
TEST_F(Atom, Mfma) { expect_atom_of_every_type<Mfma>(); }
#endif

#if TILEWORK_HAS_MMA
TEST_F(Atom, Mma) { expect_atom_of_every_type<Mma>(); }

/// Under the emulator, the faults show that its models are strict.
enum class Fault { none, no_wait_for_copy, no_wait_for_product, wrong_byte_count };

template <class A, class B, Major OfA, Major OfB>
struct OneBox {
  using Block = simt::Block<warpgroup_threads>;
  struct alignas(1024) Stage {
    MatrixTile<A, side> a;
    MatrixTile<B, 2 * side> b;
  };
  struct Shared {
    Stage ring[2];  // So that it is large enough to be dynamic, as in the library's kernel.
    Pipeline<Stage, 2> pipeline;
  };
  TensorMap a, b;
  double* out;
  Fault fault;

  TILEWORK_DEVICE void operator()([[maybe_unused]] Block block, [[maybe_unused]] Shared& shared) const {
    if constexpr (is_compiled(MatrixUnits::wgmma)) {
      Stage& stage = shared.ring[0];
      shared.pipeline.initialize(block, 4);
      if (block.thread() == 0) {
        std::uint64_t* const barrier = shared.pipeline.start_filling({});
        start_tile_copy(a, OfA, 0, 0, 0, stage.a, barrier);
        if (fault != Fault::wrong_byte_count) start_tile_copy(b, OfB, 0, 0, 0, stage.b, barrier);
      }
      block.barrier();
      if (fault != Fault::no_wait_for_copy) shared.pipeline.wait_until_filled({});
      WarpgroupSums<2 * side, SumOf<A>> sums{};
      pin(sums.values);
      sums.template start<A, B, OfA, OfB>(stage.a, 0, stage.b, false);
      if (!TILEWORK_EMULATED || fault != Fault::no_wait_for_product) wgmma_wait<0>();
      pin(sums.values);
      TILEWORK_UNROLL
      for (int k = 0; k < side; ++k) {
        const Place place = sums.place(block.warp().lane(), k);
        out[(16 * block.warp().index() + place.row) * 2 * side + place.col] = sums.values[k];
      }
    }
  }
};

template <class A, class B, Major OfA, Major OfB, Fault Planted = Fault::none>
void expect_wgmma() {
  expect_product<A, B>(MatrixUnits::wgmma, OfA, OfB, [](const Context& context, const A* a, const B* b, double* out) {
    const auto map = [](const void* data, Major major) {
      const Index rows = side - missing, terms = MatrixTile<A, side>::depth - missing;
      return make_tensor_map(data, sizeof(A),
                             {major == Major::terms ? terms : rows, major == Major::terms ? rows : terms, 1},
                             {stride * sizeof(A), 16});
    };
    simt::launch(context, 1, OneBox<A, B, OfA, OfB>{map(a, OfA), map(b, OfB), out, Planted});
  });
}

TEST_F(Atom, WgmmaFedByTma) {
  if (matrix_units(Device::gpu()) != MatrixUnits::wgmma) GTEST_SKIP() << "this GPU has other instructions";
  expect_wgmma<Half, Half, Major::terms, Major::terms>();
  expect_wgmma<Half, Half, Major::rows, Major::terms>();
  expect_wgmma<BFloat16, BFloat16, Major::terms, Major::rows>();
  expect_wgmma<Float8E4M3, Float8E5M2, Major::terms, Major::terms>();
  expect_wgmma<float, float, Major::terms, Major::terms>();
  expect_wgmma<std::int8_t, std::int8_t, Major::terms, Major::terms>();
}

/// Each block of a cluster fetches half of a tile for both, and stores all of it as a matrix of its own.
struct SharedTile {
  using Block = simt::Block<64>;
  static constexpr int cluster = 2;
  struct alignas(1024) Stage {
    MatrixTile<float, 2 * side> tile;
  };
  struct Shared {
    Stage ring[4];
    Pipeline<Stage, 1, cluster> pipeline;
  };
  TensorMap from, to;

  TILEWORK_DEVICE void operator()([[maybe_unused]] Block block, [[maybe_unused]] Shared& shared) const {
    if constexpr (is_compiled(MatrixUnits::wgmma)) {
      auto& tile = shared.ring[0].tile;
      shared.pipeline.initialize(block, 1);
      if (block.thread() == 0) {
        start_tile_copy<cluster>(from, Major::terms, 0, 0, 0, tile, shared.pipeline.start_filling({}));
        shared.pipeline.wait_until_filled({});
        fence_for_boxes();
        start_box_store(to, 0, 0, static_cast<int>(block.index()), &tile);
        wait_for_box_stores<0>();
      }
      block.barrier();
      shared.pipeline.finish();
    }
  }
};

TEST_F(Atom, ClustersMulticastRoundToTf32AndStoreBoxes) {
  if (matrix_units(Device::gpu()) != MatrixUnits::wgmma) GTEST_SKIP() << "this GPU has other instructions";
  for_each_gpu_trial(2, [](const Context& context, Dice& /*dice*/) {
    constexpr int rows = 2 * side, terms = 32, size = rows * terms, blocks = 4;
    std::vector<float> source(size);  // Three quarters of a tf32's last place above 1, 2 and so on.
    for (int k = 0; k < size; ++k) source[k] = std::bit_cast<float>(std::bit_cast<int>(1.0F + k % 997) + 0x1800);
    Workspace w(context);
    const auto out = w.room<float>(blocks * size);
    const std::array<Index, 2> strides{4 * terms, 4 * size};
    simt::launch(context, blocks,
                 SharedTile{make_tensor_map(w.put(source).data(), 4, {terms, rows, 1}, strides, {side, true}),
                            make_tensor_map(out.data(), 4, {terms - 4, rows - missing, blocks}, strides, {rows})});
    const std::vector<float> found = w.get(out);
    for (int k = 0; k < blocks * size; ++k) {
      const bool is_inside = k % terms < terms - 4 && k % size / terms < rows - missing;
      ASSERT_EQ(found[k], is_inside ? std::bit_cast<float>(std::bit_cast<int>(1.0F + k % size % 997) + 0x2000) : 0)
          << k;
    }
  });
}

#if TILEWORK_EMULATED
TEST(PlantedFault, InHoppersPipeline) {
  if (matrix_units(Device::gpu()) != MatrixUnits::wgmma) GTEST_SKIP() << "this GPU has other instructions";
  using enum Major;
  EXPECT_FATAL_FAILURE((expect_wgmma<Half, Half, terms, terms, Fault::no_wait_for_copy>()), "at (0, 0)");
  EXPECT_FATAL_FAILURE((expect_wgmma<Half, Half, terms, terms, Fault::no_wait_for_product>()), "at (0, ");
  EXPECT_THAT((expect_wgmma<Half, Half, terms, terms, Fault::wrong_byte_count>), refuses("deadlock"));
}
#endif
#endif

}  // namespace
}  // namespace tilework::test
