// A transformer's gated layer, y = silu(x·Gᵀ) ⊙ (x·Uᵀ), as one kernel made from the toolkit. Each tile of x is read
// once for both products, and neither product is ever stored. The same source serves every kind of matrix unit.
//
//   nvcc -std=c++20 --expt-relaxed-constexpr -arch=native gated_layer.cu -ltilework
#include <cstdio>

#include <tilework/simt.hpp>
#include <tilework/tilework.hpp>

namespace tw = tilework;
using namespace tw::simt::experimental;

/// Matrices are row-major. Tokens and outputs come in multiples of 64, and features in multiples of a tile's depth.
template <class Atom>
struct GatedLayer {
  using T = typename Atom::Element;
  using Tile = MatrixTile<T, 64>;
  using Sums = TeamSums<Atom, 32 / Atom::side, 32 / Atom::side>;  // Four teams, each with 32×32.
  static constexpr Major major = Major::terms;

  using Block = tw::simt::Block<4 * Atom::team>;
  struct Shared {
    Tile x[2], gate[2], up[2];
  };

  const T *x, *gate, *up;
  float* y;
  tw::Index features, outputs;

  TILEWORK_DEVICE void operator()([[maybe_unused]] Block block, [[maybe_unused]] Shared& shared) const {
    if constexpr (is_compiled(Atom::units)) {
      const tw::Index token = block.index() / (outputs / 64) * 64, output = block.index() % (outputs / 64) * 64;
      const auto start_copies = [&](tw::Index feature, int stage) {
        shared.x[stage].template start_copy<major>(block, x + token * features + feature, features, 64, Tile::depth);
        shared.gate[stage].template start_copy<major>(block, gate + output * features + feature, features, 64,
                                                      Tile::depth);
        shared.up[stage].template start_copy<major>(block, up + output * features + feature, features, 64, Tile::depth);
      };

      const int team = block.thread() / Atom::team;
      const Place corner{team / 2 * 32, team % 2 * 32};
      Sums gates, ups;
      start_copies(0, 0);
      int stage = 0;
      for (tw::Index next = Tile::depth; next <= features; next += Tile::depth, stage ^= 1) {
        block.wait_for_copies();
        block.barrier();  // This stage is full, and everyone has finished with the other.
        if (next < features) start_copies(next, stage ^ 1);
        gates.template add<major, major>(block, shared.x[stage], shared.gate[stage], corner);
        ups.template add<major, major>(block, shared.x[stage], shared.up[stage], corner);
      }

      const auto write = [&](Place place, float g, float u) {
        y[(token + corner.row + place.row) * outputs + output + corner.col + place.col] = g / (1 + std::exp(-g)) * u;
      };
      gates.for_each(block, major, major, write, ups);
    }
  }
};

/// Returns the largest difference from the library's two separate products on the CPU.
template <class Atom>
float run(const tw::Context& gpu) {
  constexpr tw::Index tokens = 64, features = 192, outputs = 128;
  using T = typename Atom::Element;
  const auto random = [&](tw::Index rows, std::uint64_t seed) {
    tw::Matrix<float> wide(features, rows);  // Column-major, so this is the transpose.
    fill_random(tw::default_context(), wide, seed);
    tw::Matrix<T> narrow(features, rows);
    std::transform(wide.data(), wide.data() + wide.size(), narrow.data(), [](float value) { return T(value); });
    return narrow;
  };
  const tw::Matrix<T> x = random(tokens, 1), gate = random(outputs, 2), up = random(outputs, 3);
  const tw::Matrix<T> x_there = to_array(gpu, x), gate_there = to_array(gpu, gate), up_there = to_array(gpu, up);
  auto y = tw::Matrix<float>::uninitialized({outputs, tokens}, gpu.device());
  tw::simt::launch(gpu, tokens / 64 * (outputs / 64),
                   GatedLayer<Atom>{x_there.data(), gate_there.data(), up_there.data(), y.data(), features, outputs});

  const tw::Matrix<float> found = to_host(gpu, y);
  const tw::Matrix<float> gates = tw::matmul(gate.transposed(), x, {.activation = tw::Activation::silu});
  const tw::Matrix<float> ups = tw::matmul(up.transposed(), x);
  float worst = 0;
  for (tw::Index k = 0; k < y.size(); ++k) {
    const float difference = std::abs(found.data()[k] - gates.data()[k] * ups.data()[k]);
    if (!(difference <= worst) && !std::isnan(worst)) worst = difference;
  }
  return worst;
}

int main() try {
  const tw::Context gpu({.device = tw::Device::gpu()});
#if TILEWORK_HAS_MMA
  using Unit = Mma<tw::Half>;
#elif TILEWORK_HAS_MFMA
  using Unit = Mfma<tw::Half>;
#else
  using Unit = Fma<float>;
#endif
  const float worst = include(matrix_units(gpu.device()), Unit::units) ? run<Unit>(gpu) : run<Fma<float>>(gpu);
  std::printf("The fused layer %s two products: they differ by at most %g\n",
              worst < 1e-2F ? "agrees with" : "departs from", worst);
  return worst < 1e-2F ? 0 : 1;
} catch (const tw::Error& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
